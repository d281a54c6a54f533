//! The promises of a store. Those in `on_both!` run on SQLite, and on Redis under `make team-test`.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::try_join_all;

use super::*;

type TestResult = Result<(), Box<dyn std::error::Error>>;

const ROOMY: usize = 1 << 30;

struct Site {
    folder: Folder,
    url: Option<String>,
    redis: Option<Child>,
    root: tempfile::TempDir,
}

impl Site {
    fn sqlite() -> Self {
        let root = tempfile::tempdir().unwrap();
        let mut folder = Folder::new(&root.path().join("tools"), None, None).unwrap();
        folder.home.data = root.path().join("data");
        Self { folder, url: None, redis: None, root }
    }

    async fn redis() -> Self {
        let mut site = Self::sqlite();
        site.url = Some(format!("redis+unix://{}/socket", site.root.path().display()));
        site.start_redis().await;
        site
    }

    async fn start_redis(&mut self) {
        let mut command = Command::new("redis-server");
        command.args(["--port", "0", "--unixsocket", "socket", "--appendonly", "yes"]).current_dir(&self.root);
        self.redis = Some(command.stdout(Stdio::null()).spawn().expect("redis-server is installed"));
        let started = Instant::now();
        while let Err(error) = self.bucket(ROOMY).exists("probe".into()).await {
            assert!(started.elapsed() < Duration::from_secs(60), "{error}");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    fn stop_redis(&mut self) {
        if let Some(mut redis) = self.redis.take() {
            redis.kill().unwrap();
            redis.wait().unwrap();
        }
    }

    /// As another server would see them.
    fn stores(&self) -> Stores {
        Stores::new(&self.folder, self.url.as_deref()).unwrap()
    }

    fn bucket(&self, quota: usize) -> Bucket {
        self.stores().bucket("notes", None, "", quota).unwrap()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.stop_redis();
    }
}

fn pair(key: &str, value: impl Into<Vec<u8>>) -> (String, Vec<u8>) {
    (key.into(), value.into())
}

#[track_caller]
fn assert_refused<T>(result: Result<T, StoreError>, words: &str) {
    let message = result.err().expect("a refusal").to_string();
    assert!(message.contains(words), "{message}");
}

macro_rules! on_both {
    ($($promise:ident),* $(,)?) => {
        mod on_sqlite {
            $(#[tokio::test]
            async fn $promise() -> super::TestResult {
                super::$promise(super::Site::sqlite()).await
            })*
        }
        mod on_redis {
            $(#[tokio::test]
            #[ignore = "needs redis-server; `make team-test` runs it"]
            async fn $promise() -> super::TestResult {
                super::$promise(super::Site::redis().await).await
            })*
        }
    };
}

on_both!(
    random_operations_agree_with_a_map,
    components_callers_and_buckets_are_apart,
    the_quota_spans_buckets_and_a_lowered_one_allows_shrinking,
    counters_are_exact_to_64_bits,
    servers_that_start_at_once_lose_no_increment,
    a_listing_survives_deletion_between_pages,
    sizes_are_bounded,
    a_dropped_batch_is_all_or_nothing,
    erasing_a_component_reaches_all_its_callers_and_no_other_component,
);

async fn random_operations_agree_with_a_map(site: Site) -> TestResult {
    const QUOTA: usize = 400_000;
    let (bucket, mut random) = (site.bucket(QUOTA), fastrand::Rng::with_seed(4));
    let names = ["", "a", "A", "a\0b", "é", "'; DROP TABLE entries; --", "1", "1.0", "a:b"];
    let mut model = indexmap::IndexMap::<String, Vec<u8>>::new();
    let mut refusals = 0;
    for _ in 0..400 {
        let keys: Vec<_> = (0..random.usize(..4)).map(|_| random.choice(names).unwrap().to_owned()).collect();
        if random.u8(..3) == 0 {
            model.retain(|key, _| !keys.contains(key));
            bucket.delete_many(keys).await?;
        } else {
            let mut value = || vec![random.u8(..); random.choice([0, 1, 300, 150_000]).unwrap()];
            let pairs: Vec<_> = keys.iter().map(|key| pair(key, value())).collect();
            let mut after = model.clone();
            after.extend(pairs.clone());
            let fits = after.iter().map(|(key, value)| 64 + key.len() + value.len()).sum::<usize>() <= QUOTA;
            assert_eq!(bucket.set_many(pairs).await.is_ok(), fits);
            if fits { model = after } else { refusals += 1 }
        }
        let expected = names.map(|name| model.get(name).map(|value| pair(name, value.clone())));
        assert!(bucket.get_many(names.map(String::from).into()).await? == expected);
        assert_eq!(bucket.list_keys(None).await?, (model.keys().cloned().collect(), None));
        assert_eq!(bucket.exists("a".into()).await?, model.contains_key("a"));
    }
    assert!(refusals > 0);
    Ok(())
}

async fn components_callers_and_buckets_are_apart(site: Site) -> TestResult {
    let places = [("a", None, ""), ("b", None, ""), ("a", None, "x"), ("a", Some("x"), "")];
    let lookalikes = [("a", Some("x:y"), "z"), ("a", Some("x"), "y:z"), ("a", Some("x%3Ay"), "z")];
    let stores = site.stores();
    for (component, caller, name) in places.into_iter().chain(lookalikes) {
        assert_eq!(stores.bucket(component, caller, name, ROOMY)?.increment("n".into(), 1).await?, 1);
    }
    assert_eq!(site.stores().bucket("A", None, "default", ROOMY)?.get("n".into()).await?, Some(b"1".into()));
    let mut other = Folder::new(&site.folder.dir, Some("other".into()), None)?;
    other.home = site.folder.home.clone();
    assert!(!Stores::new(&other, site.url.as_deref())?.bucket("a", None, "", ROOMY)?.exists("n".into()).await?);
    Ok(())
}

async fn the_quota_spans_buckets_and_a_lowered_one_allows_shrinking(site: Site) -> TestResult {
    let stores = site.stores();
    site.bucket(1000).set("k".into(), vec![0; 1000 - 65]).await?;
    assert_refused(stores.bucket("notes", None, "other", 1000)?.set("".into(), vec![]).await, "limits.store");
    assert_refused(site.bucket(1000).increment("n".into(), 1).await, "limits.store");
    stores.bucket("notes", Some("ada"), "", 1000)?.set("k".into(), vec![0; 900]).await?;
    site.bucket(100).set("k".into(), vec![0; 500]).await?;
    site.bucket(100).delete("k".into()).await?;
    site.bucket(100).set("k".into(), vec![0; 35]).await?;
    Ok(())
}

async fn counters_are_exact_to_64_bits(site: Site) -> TestResult {
    let bucket = site.bucket(ROOMY);
    let mut total = 0;
    for delta in [0, 9_999_999_999, 1, 1 << 53, 1, 1 << 63] {
        total += delta;
        assert_eq!(bucket.increment("n".into(), delta).await?, total);
        assert_eq!(bucket.get("n".into()).await?, Some(total.to_string().into()));
    }
    assert_eq!(bucket.increment("n".into(), u64::MAX - total).await?, u64::MAX);
    assert_refused(bucket.increment("n".into(), 1).await, "would pass");
    for text in ["", "-1", "+1", "1.0", "1e3", " 1", "000000000000000000001"] {
        bucket.set("n".into(), text.into()).await?;
        assert_refused(bucket.increment("n".into(), 1).await, "not a counter");
    }
    Ok(())
}

async fn servers_that_start_at_once_lose_no_increment(site: Site) -> TestResult {
    let count = async |bucket: Bucket| try_join_all((0..200).map(|_| bucket.increment("n".into(), 1))).await;
    let mut counts = try_join_all((0..6).map(|_| count(site.bucket(ROOMY)))).await?.concat();
    counts.sort_unstable();
    assert!(counts.into_iter().eq(1..=1200));
    Ok(())
}

async fn a_listing_survives_deletion_between_pages(site: Site) -> TestResult {
    let bucket = site.bucket(ROOMY);
    let keys: Vec<_> = (0..2 * bounds::PAGE_KEYS).map(|n| n.to_string()).collect();
    bucket.set_many(keys.iter().map(|key| pair(key, "")).collect()).await?;
    let (first, cursor) = bucket.list_keys(None).await?;
    bucket.delete_many(first.clone()).await?;
    let (second, end) = bucket.list_keys(cursor).await?;
    assert_eq!(([first, second].concat(), cursor.is_some(), end), (keys, true, None));
    assert_eq!(bucket.list_keys(Some(u64::MAX)).await?, (vec![], None));
    Ok(())
}

async fn sizes_are_bounded(site: Site) -> TestResult {
    let (bucket, key) = (site.bucket(ROOMY), "k".repeat(bounds::KEY_BYTES));
    bucket.set(key.clone(), vec![7; bounds::VALUE.0]).await?;
    assert!(bucket.get(key.clone()).await? == Some(vec![7; bounds::VALUE.0]));
    assert_refused(bucket.get_many(vec![key.clone(); 3]).await, "smaller batches");
    assert_refused(bucket.set_many(vec![pair("k", vec![0; bounds::VALUE.0]); 3]).await, "smaller batches");
    assert_refused(bucket.delete_many(vec![String::new(); bounds::BATCH_KEYS + 1]).await, "smaller batches");
    assert_refused(bucket.set("k".into(), vec![0; bounds::VALUE.0 + 1]).await, "split it");
    assert_refused(bucket.get(key.clone() + "k").await, "shorter key");
    assert_refused(site.stores().bucket("notes", None, &key, ROOMY), "shorter name");
    Ok(())
}

async fn a_dropped_batch_is_all_or_nothing(site: Site) -> TestResult {
    let bucket = site.bucket(ROOMY);
    let keys: Vec<_> = (0..200).map(|n| n.to_string()).collect();
    for round in 0..20 {
        bucket.set_many(keys.iter().map(|key| pair(key, [round])).collect()).now_or_never();
        let values: Vec<_> = bucket.get_many(keys.clone()).await?.into_iter().map(|pair| Some(pair?.1)).collect();
        assert!(values.iter().all(|value| *value == values[0]));
    }
    Ok(())
}

async fn erasing_a_component_reaches_all_its_callers_and_no_other_component(site: Site) -> TestResult {
    let (serving, command) = (site.stores(), site.stores());
    command.erase("é[s]").await?;
    assert!(!command.holds_data("é[s]").await? && !site.folder.data_dir().exists());
    let bucket = |component| serving.bucket(component, Some("ada"), "b", 100);
    for component in ["é[s]", "és", "é[s]2"] {
        bucket(component)?.increment("n".into(), 1).await?;
    }
    assert!(command.holds_data("É[s]").await?);
    command.erase("é[s]").await?;
    assert!(!command.holds_data("é[s]").await?);
    assert!(command.holds_data("és").await? && command.holds_data("é[s]2").await?);
    assert_eq!(bucket("é[s]")?.increment("m".into(), 1).await?, 1);
    assert_eq!(bucket("é[s]")?.list_keys(None).await?.0, ["m"]);
    Ok(())
}

#[tokio::test]
async fn another_programs_lock_is_awaited_without_blocking_the_thread() -> TestResult {
    let site = Site::sqlite();
    let bucket = site.bucket(ROOMY);
    bucket.increment("n".into(), 1).await?;
    let other = rusqlite::Connection::open(site.folder.store_file("notes"))?;
    other.execute_batch("BEGIN IMMEDIATE")?;
    let mut waiting = Box::pin(bucket.increment("n".into(), 1));
    assert!((&mut waiting).now_or_never().is_none());
    other.execute_batch("COMMIT")?;
    assert_eq!(waiting.await?, 2);
    Ok(())
}

#[tokio::test]
async fn a_damaged_or_newer_file_is_refused_and_left_alone() -> TestResult {
    let site = Site::sqlite();
    let path = site.folder.store_file("notes");
    site.bucket(ROOMY).set("k".into(), vec![]).await?;
    rusqlite::Connection::open(&path)?.pragma_update(None, "user_version", 2)?;
    assert_refused(site.bucket(ROOMY).get("k".into()).await, "upgrade mcp-wasm-host");

    let path = site.folder.store_file("other");
    std::fs::write(&path, [b'x'; 5000])?;
    let bucket = site.stores().bucket("other", None, "", ROOMY)?;
    assert_refused(bucket.set("k".into(), vec![]).await, "damaged");
    assert_eq!(std::fs::read(&path)?, [b'x'; 5000]);
    std::fs::remove_file(&path)?;
    Ok(bucket.set("k".into(), vec![]).await?)
}

#[tokio::test]
async fn files_are_made_on_first_use_and_few_stay_open() -> TestResult {
    let site = Site::sqlite();
    let stores = site.stores();
    let first = stores.bucket("first", None, "", ROOMY)?;
    assert!(!site.folder.data_dir().exists());
    first.increment("n".into(), 1).await?;
    for n in 0..database::OPEN_FILES {
        stores.bucket(&n.to_string(), None, "", ROOMY)?.exists("n".into()).await?;
    }
    assert_eq!(first.increment("n".into(), 1).await?, 2);
    assert!(matches!(&stores.0, Backend::Sqlite(files) if files.open_files() == database::OPEN_FILES));
    Ok(())
}

#[tokio::test]
async fn the_log_is_private_and_does_not_grow_with_use() -> TestResult {
    let site = Site::sqlite();
    let bucket = site.bucket(ROOMY);
    for round in 0..600 {
        bucket.set("k".into(), vec![round as u8; 50_000]).await?;
    }
    let log = site.folder.store_file("notes").with_extension("sqlite-wal").metadata()?;
    assert!(log.len() < 10_000_000, "{}", log.len());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&log) & 0o777, 0o600);
    Ok(())
}

#[test]
fn a_bad_url_is_refused_without_quoting_it() {
    let error = Stores::new(&Site::sqlite().folder, Some("postgres://ada:hunter2@db")).err().unwrap().to_string();
    assert!(error.contains("redis://") && !error.contains("hunter2"), "{error}");
}

#[tokio::test]
#[ignore = "needs redis-server; `make team-test` runs it"]
async fn with_redis_down_calls_fail_clearly_and_then_recover() -> TestResult {
    let mut site = Site::redis().await;
    let bucket = site.bucket(ROOMY);
    bucket.increment("n".into(), 1).await?;
    site.stop_redis();
    for _ in 0..3 {
        assert_refused(bucket.increment("n".into(), 1).await, "Redis does not answer");
    }
    site.start_redis().await;
    assert_eq!(bucket.increment("n".into(), 1).await?, 2);
    Ok(())
}
