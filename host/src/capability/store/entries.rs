//! The SQLite format of a store, and each operation on it.

use rusqlite::{Connection, OptionalExtension, params};

use super::{Place, StoreError, bounds};
use crate::config::Size;

pub const FORMAT_VERSION: i64 = 1;

/// An `id` lasts as long as its key, so it serves as the cursor of a listing.
pub const SCHEMA: &str = "
    CREATE TABLE entries (
        id INTEGER PRIMARY KEY,
        caller TEXT NOT NULL,
        bucket TEXT NOT NULL,
        key TEXT NOT NULL,
        value BLOB NOT NULL,
        UNIQUE (caller, bucket, key)
    ) STRICT;
    CREATE INDEX entries_by_age ON entries (caller, bucket);
    CREATE TABLE usage (caller TEXT PRIMARY KEY, bytes INTEGER NOT NULL) STRICT, WITHOUT ROWID;
";

/// Finding a row takes about as long as copying this many bytes.
const ROW_WORK: usize = 4096;

/// Why an operation stopped. Its transaction is then rolled back.
#[derive(Debug, thiserror::Error)]
pub enum Stop {
    #[error("the operation needs more than its allowance of work")]
    TooMuchWork,
    #[error(transparent)]
    Refused(#[from] StoreError),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// One bucket, inside a transaction.
pub struct Entries<'a> {
    pub connection: &'a Connection,
    pub place: &'a Place,
    /// The work, in bytes, that the operation may still do on this thread.
    pub allowance: usize,
}

impl Entries<'_> {
    pub fn exists(&mut self, key: &str) -> Result<bool, Stop> {
        Ok(self.find(key)?.is_some())
    }

    pub fn get(&mut self, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, Stop> {
        let mut room = bounds::BATCH.0;
        let mut get = |key: &String| {
            let value = self.value(key)?;
            room = room.checked_sub(value.as_ref().map_or(0, Vec::len)).ok_or(StoreError::BatchTooLarge)?;
            Ok(value)
        };
        keys.iter().map(&mut get).collect()
    }

    pub fn set(&mut self, pairs: &[(String, Vec<u8>)]) -> Result<(), Stop> {
        let growth = pairs.iter().map(|(key, value)| self.put(key, value)).sum::<Result<_, _>>()?;
        self.account(growth)
    }

    pub fn delete(&mut self, keys: &[String]) -> Result<(), Stop> {
        let mut growth = 0;
        for key in keys {
            if let Some((id, size)) = self.find(key)? {
                self.spend(size)?;
                self.connection.prepare_cached("DELETE FROM entries WHERE id = ?")?.execute([id])?;
                growth -= self.cost(key, size);
            }
        }
        self.account(growth)
    }

    pub fn increment(&mut self, key: &str, delta: u64) -> Result<u64, Stop> {
        let digits = self.value(key)?.unwrap_or_else(|| b"0".into());
        if digits.is_empty() || digits.len() > 20 || !digits.iter().all(u8::is_ascii_digit) {
            return Err(StoreError::NotACounter(key.into()).into());
        }
        let count = String::from_utf8_lossy(&digits).parse::<u64>().ok().and_then(|count| count.checked_add(delta));
        let count = count.ok_or_else(|| StoreError::CounterOverflow(key.into()))?;
        let growth = self.put(key, count.to_string().as_bytes())?;
        self.account(growth)?;
        Ok(count)
    }

    /// Keys with their positions.
    pub fn keys(&mut self, after: i64, count: usize) -> Result<Vec<(String, i64)>, Stop> {
        let sql = "SELECT key, id FROM entries WHERE caller = ? AND bucket = ? AND id > ? ORDER BY id";
        let mut statement = self.connection.prepare_cached(sql)?;
        let rows = statement.query_map(params![self.place.caller, self.place.bucket, after], |row| row.try_into())?;
        rows.take(count).map(|row| self.spend(ROW_WORK / 8).and(row.map_err(Stop::from))).collect()
    }

    pub fn any_in_file(&mut self) -> Result<bool, Stop> {
        Ok(self.connection.prepare("SELECT 1 FROM entries")?.exists([])?)
    }

    pub fn erase_file(&mut self) -> Result<(), Stop> {
        self.spend(usize::MAX)?;
        let sql = "PRAGMA secure_delete = ON; DELETE FROM entries; DELETE FROM usage; PRAGMA secure_delete = OFF";
        Ok(self.connection.execute_batch(sql)?)
    }

    fn spend(&mut self, work: usize) -> Result<(), Stop> {
        self.allowance = self.allowance.checked_sub(work).ok_or(Stop::TooMuchWork)?;
        Ok(())
    }

    fn cost(&self, key: &str, value_size: usize) -> i64 {
        (self.place.entry_overhead() + key.len() + value_size) as i64
    }

    /// The row's id and the size of its value, which SQLite knows without reading the value.
    fn find(&mut self, key: &str) -> Result<Option<(i64, usize)>, Stop> {
        self.spend(ROW_WORK)?;
        let sql = "SELECT id, length(value) FROM entries WHERE caller = ? AND bucket = ? AND key = ?";
        let names = params![self.place.caller, self.place.bucket, key];
        let row = |row: &rusqlite::Row| Ok((row.get(0)?, row.get::<_, u32>(1)? as usize));
        Ok(self.connection.prepare_cached(sql)?.query_row(names, row).optional()?)
    }

    fn value(&mut self, key: &str) -> Result<Option<Vec<u8>>, Stop> {
        let Some((id, size)) = self.find(key)? else { return Ok(None) };
        self.spend(size)?;
        let mut statement = self.connection.prepare_cached("SELECT value FROM entries WHERE id = ?")?;
        Ok(Some(statement.query_row([id], |row| row.get(0))?))
    }

    /// Returns how much the usage grows.
    fn put(&mut self, key: &str, value: &[u8]) -> Result<i64, Stop> {
        self.spend(value.len())?;
        let Some((id, old_size)) = self.find(key)? else {
            let sql = "INSERT INTO entries (caller, bucket, key, value) VALUES (?, ?, ?, ?)";
            self.connection.prepare_cached(sql)?.execute(params![self.place.caller, self.place.bucket, key, value])?;
            return Ok(self.cost(key, value.len()));
        };
        self.spend(old_size)?;
        self.connection.prepare_cached("UPDATE entries SET value = ? WHERE id = ?")?.execute(params![value, id])?;
        Ok(self.cost(key, value.len()) - self.cost(key, old_size))
    }

    /// A write that frees room is always allowed, so that a store can get back under a lowered quota.
    fn account(&mut self, growth: i64) -> Result<(), Stop> {
        if growth == 0 {
            return Ok(());
        }
        let caller = &self.place.caller;
        let mut read = self.connection.prepare_cached("SELECT bytes FROM usage WHERE caller = ?")?;
        let used = growth + read.query_row([caller], |row| row.get::<_, i64>(0)).optional()?.unwrap_or(0);
        if growth > 0 && usize::try_from(used).is_ok_and(|used| used > self.place.quota) {
            return Err(StoreError::Full(Size(self.place.quota)).into());
        }
        self.connection.prepare_cached("REPLACE INTO usage VALUES (?, ?)")?.execute(params![caller, used])?;
        Ok(())
    }
}
