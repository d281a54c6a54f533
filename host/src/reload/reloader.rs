//! The one task that looks at the folder, starts loads, and publishes catalogs.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use tokio::sync::watch;
use tokio::task::{self, JoinSet};
use tokio::time::sleep_until;

use super::files::{FileState, Job};
use super::watcher::Watcher;
use crate::catalog::{Catalog, Change, Progress};
use crate::config::{Config, Policy, Settings};
use crate::loader::{Component, Language, LoadError, Loader, Source, list_sources};
use crate::sandbox::Runner;
use crate::schema;

/// Clients give up on a list at about 60 s.
const FIRST_LIST_WAIT: Duration = Duration::from_secs(45);
const UNPROMPTED_LOOK: Duration = Duration::from_secs(2);
/// Some editors and linkers remove a file just before they write its next version.
const REMOVAL_GRACE: Duration = Duration::from_millis(150);
const REMEMBERED_CHANGES: usize = 50;

/// No component means that the file is the same as the version that serves.
type Loaded = Result<Option<Arc<Component>>, LoadError>;

struct Finished {
    name: String,
    loaded: Loaded,
    started: Instant,
}

pub struct Reloader {
    loader: Arc<Loader>,
    policy: watch::Sender<Policy>,
    catalogs: watch::Sender<Arc<Catalog>>,
    files: BTreeMap<String, FileState>,
    jobs: JoinSet<Finished>,
    /// Every version that a call may still be running, with its grants.
    versions: Vec<(Weak<Runner>, Settings)>,
    config_blank_since: Option<Instant>,
    problems: Vec<String>,
    changes: VecDeque<Change>,
    change_counts: HashMap<&'static str, u64>,
    progress: Progress,
    is_dirty: bool,
}

impl Reloader {
    pub fn new(loader: Arc<Loader>, policy: Policy, catalogs: watch::Sender<Arc<Catalog>>) -> Self {
        let (files, jobs, versions, problems, changes, change_counts, progress) = Default::default();
        let policy = watch::Sender::new(policy);
        Self {
            loader,
            policy,
            catalogs,
            files,
            jobs,
            versions,
            problems,
            changes,
            change_counts,
            progress,
            config_blank_since: None,
            is_dirty: true,
        }
    }

    pub async fn run(mut self, should_watch: bool) {
        let overdue = Instant::now() + FIRST_LIST_WAIT;
        self.problems = self.look_at_folder(&HashSet::new()).into_iter().collect();
        self.files.values_mut().for_each(|file| file.is_awaited = file.load.is_some());
        schema::warm_up();
        let mut watcher = Watcher::default();
        // Setting up watches competes with the first loads, so it waits a moment. Stamps catch what it misses.
        let mut next_look = Instant::now() + Duration::from_millis(60);
        let mut is_watching = !should_watch;
        loop {
            // A catalog costs time in proportion to its tools, so many loads share one.
            if self.jobs.len() > 8 {
                _ = tokio::time::timeout(Duration::from_millis(10), self.finish_all()).await;
            }
            self.publish();
            let touched = tokio::select! {
                Some(joined) = self.jobs.join_next_with_id() => {
                    let ready = std::iter::from_fn(|| self.jobs.try_join_next_with_id()).collect::<Vec<_>>();
                    [joined].into_iter().chain(ready).flatten().for_each(|(id, finished)| self.finish(id, finished));
                    continue;
                }
                () = sleep_until(overdue.into()), if self.progress == Progress::Scanning => {
                    (self.progress, self.is_dirty) = (Progress::Overdue, true);
                    continue;
                }
                () = watcher.hinted() => watcher.settled().await,
                () = sleep_until(next_look.into()) => HashSet::new(),
                () = self.catalogs.closed() => return,
            };
            if !std::mem::replace(&mut is_watching, true) {
                watcher = Watcher::start();
            }
            let looked = Instant::now();
            self.look(&touched);
            let folder = &self.loader.services.folder;
            let links = self.files.values().flat_map(|file| &file.sources).filter(|source| source.is_symlink);
            let interpreters = Language::ALL.map(|language| folder.home.interpreter_file(language.name()));
            let others = [folder.config_file(), folder.secrets_file()].into_iter().chain(interpreters);
            let may_have_missed = watcher.follow(&folder.dir, others.chain(links.map(|source| source.path.clone())));
            let removals = self.files.values().filter_map(|file| file.missing_since);
            let removals = removals.chain(self.config_blank_since.filter(|since| *since + REMOVAL_GRACE > looked));
            let removals = removals.map(|since| since + REMOVAL_GRACE);
            next_look = removals
                .fold(Instant::now() + if may_have_missed { Duration::ZERO } else { UNPROMPTED_LOOK }, Instant::min);
        }
    }

    fn look(&mut self, touched: &HashSet<OsString>) {
        let problems = self.look_at_policy().into_iter().chain(self.look_at_folder(touched)).collect();
        self.is_dirty |= std::mem::replace(&mut self.problems, problems) != self.problems;
    }

    fn look_at_policy(&mut self) -> Option<String> {
        let mut policy = self.policy.borrow().clone();
        // An editor empties or removes the file to save it. That must not revoke everything for a moment.
        let is_blank =
            std::fs::metadata(self.loader.services.folder.config_file()).map_or(true, |file| file.len() == 0);
        let was_in_use = policy.config != Config::default();
        self.config_blank_since =
            (is_blank && was_in_use).then(|| self.config_blank_since.unwrap_or_else(Instant::now));
        if self.config_blank_since.is_some_and(|since| since.elapsed() < REMOVAL_GRACE) {
            return None;
        }
        let refreshed = policy.refresh(&self.loader.services.folder);
        let earlier = self.policy.send_replace(policy.clone());
        if !policy.config.serves_like(&earlier.config) {
            tracing::warn!("`store`, [server], [http] and [auth] are read at start; restart to apply their change");
        }
        let changed = self.files.keys().filter(|name| policy.settings(name) != earlier.settings(name));
        for name in changed.cloned().collect::<Vec<_>>() {
            self.apply_settings(&name);
            // What it lacked may be what has just been granted.
            if self.files[&name].error.is_some() {
                self.start_load(&name);
            }
        }
        self.versions.retain(|(runner, granted)| {
            let Some(runner) = runner.upgrade() else { return false };
            let is_revoked = !policy.settings(&runner.grants.component).grants_all_of(granted);
            if is_revoked {
                runner.revoke();
            }
            !is_revoked
        });
        refreshed.err().map(|error| format!("{error}. The last good configuration stays in force"))
    }

    fn look_at_folder(&mut self, touched: &HashSet<OsString>) -> Option<String> {
        let folder = &self.loader.services.folder;
        let (mut listed, problem) = match list_sources(&folder.dir, &folder.home) {
            Ok(listed) => (listed, None),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => (
                BTreeMap::new(),
                Some(format!("the tools folder {:?} is gone; it will be served when it is back", folder.dir)),
            ),
            // Probably out of descriptors, which says nothing about the files.
            Err(error) => return Some(format!("cannot read the tools folder {:?}: {error}", folder.dir)),
        };
        let is_gone = |name: &String, file: &mut FileState| {
            file.missing_since = (!listed.contains_key(name)).then(|| file.missing_since.unwrap_or_else(Instant::now));
            file.missing_since.is_some_and(|since| since.elapsed() >= REMOVAL_GRACE)
        };
        for (_, file) in self.files.extract_if(.., is_gone).collect::<Vec<_>>() {
            self.record(file.file().to_owned(), "removed", 0, Instant::now());
        }
        // An event is believed over the stamp, which two quick writes can share.
        listed.retain(|name, sources| {
            let is_touched =
                sources.iter().filter_map(|source| source.path.file_name()).any(|file| touched.contains(file));
            let should_retry =
                |file: &FileState| file.load.is_none() && file.error.as_ref().is_some_and(LoadError::is_transient);
            is_touched || self.files.get(name).is_none_or(|file| file.sources != *sources || should_retry(file))
        });
        let mut changed: Vec<_> = listed.into_iter().collect();
        changed.sort_by_key(|(_, sources)| sources[0].bytes);
        for (name, sources) in changed {
            self.is_dirty |= !self.files.contains_key(&name);
            self.files.entry(name.clone()).or_default().sources = sources;
            self.start_load(&name);
        }
        problem
    }

    fn start_load(&mut self, name: &str) {
        let file = &self.files[name];
        let (loader, policy, sources) = (self.loader.clone(), self.policy.subscribe(), file.sources.clone());
        let serving = file.serving.as_ref().map(|component| component.code.identity.clone());
        let job = self.spawn(name, load(loader, policy, sources, serving));
        self.file(name).load = Some(job);
    }

    /// Brings the version that serves in line with the current settings.
    fn apply_settings(&mut self, name: &str) {
        let settings = self.policy.borrow().settings(name).clone();
        let Some(serving) = self.files[name].serving.clone() else { return };
        if settings.has_grants_of(&serving.settings) && !serving.is_superseded() {
            self.is_dirty |= settings != serving.settings;
            self.file(name).serving = Some(serving.with_limits(&settings));
            return;
        }
        serving.supersede();
        let loader = self.loader.clone();
        let job = self.spawn(name, async move { loader.describe(serving.code.clone(), &settings).await.map(Some) });
        self.file(name).regrant = Some(job);
    }

    fn spawn(&mut self, name: &str, job: impl Future<Output = Loaded> + Send + 'static) -> Job {
        let (name, started) = (name.to_owned(), Instant::now());
        Job(self.jobs.spawn(async move {
            let bug = |_| {
                Err(LoadError::Describe { reason: "the host met a bug of its own; see its log".into(), fault: None })
            };
            Finished { name, started, loaded: AssertUnwindSafe(job).catch_unwind().await.unwrap_or_else(bug) }
        }))
    }

    async fn finish_all(&mut self) {
        while let Some(joined) = self.jobs.join_next_with_id().await {
            joined.into_iter().for_each(|(id, finished)| self.finish(id, finished));
        }
    }

    fn finish(&mut self, id: task::Id, Finished { name, loaded, started }: Finished) {
        let Some(file) = self.files.get_mut(&name) else { return };
        let is_regrant = file.regrant.take_if(|job| job.0.id() == id).is_some();
        if !is_regrant && file.load.take_if(|job| job.0.id() == id).is_none() {
            return;
        }
        self.is_dirty |= std::mem::take(&mut file.is_awaited);
        let (component, outcome) = match loaded {
            Ok(None) => return self.is_dirty |= file.error.take().is_some(),
            Ok(component) if is_regrant => (component, "regranted"),
            Ok(component) => {
                (file.error, file.regrant) = (None, None);
                (component, if file.serving.is_some() { "reloaded" } else { "loaded" })
            }
            Err(error) => {
                let message = error.to_string();
                if file
                    .error
                    .replace(error)
                    .is_some_and(|earlier| earlier.is_transient() && earlier.to_string() == message)
                    && !is_regrant
                {
                    return;
                }
                let is_serving = file.serving.is_some();
                tracing::error!(
                    file = file.file(),
                    error = message,
                    last_good_version_serves = is_serving,
                    "cannot load"
                );
                // The last good version covers code only. The current grants always apply.
                let earlier = file.serving.as_ref().filter(|_| is_regrant);
                (earlier.map(|earlier| self.loader.regrant(earlier, self.policy.borrow().settings(&name))), "failed")
            }
        };
        if let Some(component) = component {
            log_warnings(&component);
            self.versions.push((Arc::downgrade(&component.runner), component.settings.clone()));
            file.serving = Some(component);
        }
        let (path, tools) =
            (file.file().to_owned(), file.serving.as_ref().map_or(0, |component| component.tools.len()));
        if file.regrant.is_none() {
            self.apply_settings(&name);
        }
        self.record(path, outcome, tools, started);
    }

    fn record(&mut self, file: String, outcome: &'static str, tools: usize, started: Instant) {
        let milliseconds = started.elapsed().as_micros() as f64 / 1000.0;
        if outcome != "failed" {
            tracing::info!(file, tools, milliseconds, "{outcome}");
        }
        if self.changes.len() == REMEMBERED_CHANGES {
            self.changes.pop_front();
        }
        *self.change_counts.entry(outcome).or_default() += 1;
        self.changes.push_back(Change { time: jiff::Timestamp::now(), file, outcome, tools, milliseconds });
        self.is_dirty = true;
    }

    fn publish(&mut self) {
        if !std::mem::take(&mut self.is_dirty) {
            return;
        }
        if !self.files.values().any(|file| file.is_awaited) {
            self.progress = Progress::Scanned;
        }
        let earlier = self.catalogs.borrow().clone();
        let entries = self.files.values().map(FileState::entry).collect();
        let mut catalog = earlier.next(entries, self.problems.clone(), self.changes.clone(), self.progress);
        catalog.change_counts.clone_from(&self.change_counts);
        let known: HashSet<_> = earlier.problems.iter().collect();
        for problem in catalog.problems.iter().filter(|problem| !known.contains(problem)) {
            tracing::warn!(problem, "needs attention");
        }
        self.catalogs.send_replace(Arc::new(catalog));
    }

    fn file(&mut self, name: &str) -> &mut FileState {
        self.files.get_mut(name).expect("the caller has just seen it")
    }
}

async fn load(
    loader: Arc<Loader>,
    policy: watch::Receiver<Policy>,
    sources: Vec<Source>,
    serving: Option<String>,
) -> Loaded {
    let [source] = sources.as_slice() else {
        return Err(LoadError::SameName(
            sources.iter().map(|source| source.file.as_str()).collect::<Vec<_>>().join(" and "),
        ));
    };
    let code = loader.read(source).await?;
    if serving.as_ref() == Some(&code.identity) {
        return Ok(None);
    }
    // Read after the compile, which may have been long.
    let settings = policy.borrow().settings(&source.name).clone();
    loader.describe(code, &settings).await.map(Some)
}

fn log_warnings(component: &Component) {
    let refusals = component.settings.refused.iter().map(|(_, reason)| reason);
    for warning in component.warnings.iter().chain(refusals) {
        tracing::warn!(component = &**component.name(), warning, "needs attention");
    }
}
