//! Opens each component's SQLite file, and chooses the thread for each operation.
//!
//! A small operation takes less time than a change of threads, so it runs where it was called. Whatever may
//! be slow (opening, another program's lock, a checkpoint's fsync, much data) is redone on a blocking thread.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode};

use super::entries::{Entries, FORMAT_VERSION, SCHEMA, Stop};
use super::{Place, StoreError};
use crate::config::{Folder, disk};

/// Each holds three descriptors and up to 2 MB of cache. Files in use stay open beyond this.
pub(super) const OPEN_FILES: usize = 32;
/// In the bytes of [`Entries::allowance`]: a few dozen rows, or one value of about this size.
const INLINE_WORK: usize = 128 << 10;
/// A small write counts 4 KiB and adds one to four pages to the log.
const WORK_BETWEEN_CHECKPOINTS: usize = 8 << 20;
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

type Slot = Arc<tokio::sync::Mutex<Option<Database>>>;

pub struct Databases {
    folder: Arc<Folder>,
    /// By component, with the time of last use.
    slots: parking_lot::Mutex<HashMap<String, (Slot, Instant)>>,
}

pub trait Operation<T>: Fn(&mut Entries) -> Result<T, Stop> + Send + 'static {}
impl<T, F: Fn(&mut Entries) -> Result<T, Stop> + Send + 'static> Operation<T> for F {}

impl Databases {
    pub fn new(folder: Folder) -> Self {
        Self { folder: Arc::new(folder), slots: Default::default() }
    }

    pub fn has_file(&self, place: &Place) -> bool {
        // When in doubt, opening it gives the reason.
        self.folder.store_file(&place.component).try_exists().unwrap_or(true)
    }

    pub async fn read<T: Send + 'static>(&self, place: &Arc<Place>, work: impl Operation<T>) -> Result<T, StoreError> {
        self.run(place, Access::Read, work).await
    }

    pub async fn write<T: Send + 'static>(&self, place: &Arc<Place>, work: impl Operation<T>) -> Result<T, StoreError> {
        self.run(place, Access::Write, work).await
    }

    async fn run<T: Send + 'static>(
        &self,
        place: &Arc<Place>,
        access: Access,
        work: impl Operation<T>,
    ) -> Result<T, StoreError> {
        let mut slot = self.slot(&place.component).lock_owned().await;
        if let Some(database) = slot.as_mut().filter(|database| !database.needs_checkpoint(access)) {
            match database.transact(place, access, INLINE_WORK, &work) {
                Ok(done) => return Ok(done),
                Err(Stop::Refused(error)) => return Err(error),
                Err(_) => {}
            }
        }
        let (folder, place) = (self.folder.clone(), place.clone());
        // The thread owns the lock, so an operation whose caller has gone still ends before the next begins.
        let patient = tokio::task::spawn_blocking(move || {
            let path = folder.store_file(&place.component);
            let done = outwait_locks(|| {
                let database = match &mut *slot {
                    Some(database) => database,
                    closed => closed.insert(Database::open(&folder, &path)?),
                };
                if database.needs_checkpoint(access) {
                    database.checkpoint()?;
                }
                database.transact(&place, access, usize::MAX, &work)
            });
            if matches!(done, Err(Stop::Sqlite(_))) {
                // The next operation then meets the file as it is, perhaps restored.
                *slot = None;
            }
            done.map_err(|stop| explain(stop, path))
        });
        match patient.await {
            Ok(done) => done,
            Err(failure) if failure.is_panic() => std::panic::resume_unwind(failure.into_panic()),
            // The runtime is shutting down, and will drop this future.
            Err(_) => std::future::pending().await,
        }
    }

    fn slot(&self, component: &str) -> Slot {
        let mut slots = self.slots.lock();
        if let Some((slot, used)) = slots.get_mut(component) {
            *used = Instant::now();
            return slot.clone();
        }
        while slots.len() >= OPEN_FILES {
            let idle = slots.iter().filter(|(_, (slot, _))| Arc::strong_count(slot) == 1);
            let Some(oldest) = idle.min_by_key(|(_, (_, used))| *used).map(|(name, _)| name.clone()) else { break };
            let closing = slots.remove(&oldest);
            // Closing makes a checkpoint.
            tokio::task::spawn_blocking(move || drop(closing));
        }
        slots.entry(component.into()).or_insert((Slot::default(), Instant::now())).0.clone()
    }

    #[cfg(test)]
    pub fn open_files(&self) -> usize {
        self.slots.lock().len()
    }
}

struct Database {
    connection: Connection,
    work_until_checkpoint: usize,
}

impl Database {
    fn open(folder: &Folder, path: &Path) -> Result<Self, Stop> {
        folder.create_data_dir()?;
        path.parent().map(disk::create_private_dir).transpose()?;
        let connection = Connection::open(path)?;
        // By path: closing a descriptor of our own would release SQLite's locks. The log inherits the mode.
        #[cfg(unix)]
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        connection.busy_timeout(Duration::ZERO)?;
        // A commit hands its pages to the system without an fsync: it survives the death of this process,
        // and a power cut can lose the latest commits but cannot damage the file.
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
             PRAGMA wal_autocheckpoint = 0; PRAGMA journal_size_limit = 33554432;",
        )?;
        let version = || connection.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0));
        if version()? == 0 {
            connection.execute_batch("BEGIN IMMEDIATE")?;
            // Another server may have been first.
            if version()? == 0 {
                connection.execute_batch(SCHEMA)?;
                connection.pragma_update(None, "user_version", FORMAT_VERSION)?;
            }
            connection.execute_batch("COMMIT")?;
        }
        match version()? {
            FORMAT_VERSION => Ok(Self { connection, work_until_checkpoint: 0 }),
            other => Err(StoreError::NewerFormat(path.into(), other).into()),
        }
    }

    /// The write that starts a log also does an fsync, so checkpoints come just before a write, on its thread.
    fn needs_checkpoint(&self, access: Access) -> bool {
        access == Access::Write && self.work_until_checkpoint == 0
    }

    fn checkpoint(&mut self) -> Result<(), Stop> {
        // Another server's transaction is soon over. Someone's long read is not worth waiting for.
        self.connection.busy_timeout(Duration::from_millis(100))?;
        let done = self.connection.query_row("PRAGMA wal_checkpoint(RESTART)", [], |_| Ok(()));
        self.connection.busy_timeout(Duration::ZERO)?;
        self.work_until_checkpoint = WORK_BETWEEN_CHECKPOINTS;
        Ok(done?)
    }

    fn transact<T>(
        &mut self,
        place: &Place,
        access: Access,
        allowance: usize,
        work: &impl Operation<T>,
    ) -> Result<T, Stop> {
        let connection = &self.connection;
        let execute = |sql| connection.prepare_cached(sql)?.execute([]);
        execute(if access == Access::Write { "BEGIN IMMEDIATE" } else { "BEGIN" })?;
        let mut entries = Entries { connection, place, allowance };
        let done = work(&mut entries).and_then(|done| Ok(execute("COMMIT").map(|_| done)?));
        if !connection.is_autocommit() {
            execute("ROLLBACK")?;
        } else if access == Access::Write {
            self.work_until_checkpoint = self.work_until_checkpoint.saturating_sub(allowance - entries.allowance);
        }
        done
    }
}

fn code(stop: &Stop) -> Option<ErrorCode> {
    if let Stop::Sqlite(error) = stop { error.sqlite_error_code() } else { None }
}

/// SQLite's own busy handler is not called when two programs turn on WAL mode at once, so we retry instead.
fn outwait_locks<T>(mut attempt: impl FnMut() -> Result<T, Stop>) -> Result<T, Stop> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(stop) if code(&stop) == Some(ErrorCode::DatabaseBusy) && started.elapsed() < LOCK_PATIENCE => {
                std::thread::sleep((started.elapsed() / 4).min(Duration::from_millis(5)));
            }
            done => return done,
        }
    }
}

fn explain(stop: Stop, path: PathBuf) -> StoreError {
    match (code(&stop), stop) {
        (_, Stop::Refused(error)) => error,
        (Some(ErrorCode::DatabaseBusy), _) => StoreError::Locked(path),
        (Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase), stop) => {
            StoreError::Damaged(path, stop.to_string())
        }
        (_, stop) => StoreError::Disk(path, stop.to_string()),
    }
}
