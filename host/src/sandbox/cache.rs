//! Compiled code on disk, by content. Loading it is running it, so the folder must be the user's alone.

use std::fs::{File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use sha2::{Digest, Sha256};
use wasmtime::Engine;

use crate::config::{Home, disk};

const MAX_BYTES: u64 = 2 << 30;
const MAX_ENTRIES: usize = 4096;
const DAY: Duration = Duration::from_secs(24 * 3600);
const MAX_UNUSED: Duration = DAY.saturating_mul(60);

pub struct Claim {
    path: PathBuf,
    _lock: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.path);
    }
}

#[derive(Clone)]
pub struct Cache {
    dir: PathBuf,
    engine: String,
}

impl Cache {
    pub fn open(home: &Home, engine: &Engine) -> io::Result<Self> {
        let dir = home.cache.join("code");
        disk::create_private_dir(&dir)?;
        #[cfg(unix)]
        for folder in [&home.cache, &dir] {
            use std::os::unix::fs::MetadataExt;
            let metadata = std::fs::metadata(folder)?;
            if metadata.uid() != rustix::process::geteuid().as_raw() || metadata.mode() & 0o002 != 0 {
                return Err(io::Error::other(format!("other users can write to {folder:?}; delete it")));
            }
        }
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Ok(Self { dir, engine: format!("{:016x}", hasher.finish()) })
    }

    pub fn code_file(&self, digest: &str) -> PathBuf {
        self.dir.join(format!("{digest}-{}.cwasm", self.engine))
    }

    pub fn digest_file(&self, stamp: u64) -> PathBuf {
        self.dir.join(format!("{stamp:016x}.digest"))
    }

    pub fn definitions_file(&self, key: &str) -> PathBuf {
        self.dir.join(format!("{key}.definitions"))
    }

    /// Holds the functions of the last version of `component` that was compiled.
    pub fn functions_file(&self, component: &str) -> PathBuf {
        self.dir.join(format!("{}-{}.functions", hex::encode(&Sha256::digest(component)[..16]), self.engine))
    }

    /// Waits, for at most `patience`, until no other process is compiling this entry. The claim only saves work,
    /// so going on without one is safe.
    pub async fn claim(entry: &Path, patience: Duration) -> Option<Claim> {
        let path = entry.with_extension("lock");
        let file = File::create(&path).ok()?;
        let started = Instant::now();
        while matches!(file.try_lock(), Err(TryLockError::WouldBlock)) && started.elapsed() < patience {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        Some(Claim { path, _lock: file })
    }

    /// Marks an entry as used, so that pruning takes others first.
    pub fn touch(file: &Path) -> io::Result<()> {
        if std::fs::metadata(file)?.modified()?.elapsed().is_ok_and(|age| age > DAY) {
            File::options().write(true).open(file)?.set_modified(SystemTime::now())?;
        }
        Ok(())
    }

    /// Removes the least recently used entries beyond the limits, and what a killed process left half-written.
    pub fn prune(&self) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in std::fs::read_dir(&self.dir)?.flatten() {
            let Ok(metadata) = entry.metadata() else { continue };
            entries.push((metadata.modified()?.elapsed().unwrap_or_default(), metadata.len(), entry));
        }
        entries.sort_by_key(|(age, ..)| *age);
        let (mut bytes, mut count) = (0, 0);
        for (age, length, entry) in entries {
            let is_abandoned = entry.file_name().as_encoded_bytes().starts_with(b".tmp") && age > DAY / 24;
            if is_abandoned || age > MAX_UNUSED || bytes + length > MAX_BYTES || count == MAX_ENTRIES {
                // Windows refuses while another server has it mapped.
                _ = std::fs::remove_file(entry.path());
            } else {
                (bytes, count) = (bytes + length, count + 1);
            }
        }
        Ok(())
    }
}
