//! Decides whether a folder may be granted.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};

use super::folder::resolved;
use super::{Folder, disk};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

impl Access {
    pub fn flag(self) -> &'static str {
        match self {
            Self::Read => "--read",
            Self::Write => "--write",
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum GrantError {
    #[error("{0:?} is not an absolute path; start it with `/`, a drive or `~`, and leave out `..`")]
    NotAbsolute(PathBuf),
    #[error("the folder {0:?} does not exist; check its spelling, or create it")]
    Missing(PathBuf),
    #[error("{0:?} is a file; grant the folder that holds it")]
    NotAFolder(PathBuf),
    #[error("{path:?} overlaps {what} ({protected:?}), which no tool may {verb}; grant a narrower folder")]
    Protected { path: PathBuf, what: &'static str, protected: PathBuf, verb: &'static str },
    #[error(
        "{path:?} led to {then:?} when it was granted, but now resolves to {now:?}; if you meant that, grant it again"
    )]
    Moved { path: PathBuf, then: PathBuf, now: PathBuf },
}

/// A folder that passed every check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FolderGrant {
    /// As the person wrote it, which is where the guest sees it.
    pub path: PathBuf,
    pub resolved: PathBuf,
    pub access: Access,
    /// Tells a folder from one that is later made in its place. Nothing while it is missing.
    pub identity: Option<u64>,
}

impl FolderGrant {
    pub fn check(folder: &Folder, written: &Path, access: Access) -> Result<Self, GrantError> {
        let path = Self::absolute(written)?;
        let grant = Self { resolved: resolved(&path), path, access, identity: None };
        grant.refuse_protected(folder)?;
        match std::fs::metadata(&grant.resolved) {
            Ok(metadata) if metadata.is_dir() => Ok(Self { identity: Some(identity(&metadata)), ..grant }),
            Ok(_) => Err(GrantError::NotAFolder(grant.path)),
            Err(_) => Err(GrantError::Missing(grant.path)),
        }
    }

    pub(super) fn absolute(written: &Path) -> Result<PathBuf, GrantError> {
        let path = expand_home(written);
        if !path.is_absolute() || path.components().any(|part| part == Component::ParentDir) {
            return Err(GrantError::NotAbsolute(written.into()));
        }
        Ok(path.components().collect())
    }

    fn refuse_protected(&self, folder: &Folder) -> Result<(), GrantError> {
        let mut protected = vec![
            ("the host's configuration", folder.home.config.clone(), "read or change"),
            ("the host's configuration", folder.config_file(), "read or change"),
            ("the host's secrets and stores", folder.home.data.clone(), "read or change"),
            ("the host's cache", folder.home.cache.clone(), "read or change"),
        ];
        protected.extend(folder.sealing_key_file.clone().map(|key| ("the sealing key", key, "read or change")));
        if cfg!(target_os = "linux") {
            protected.push(("the host's memory and environment", "/proc".into(), "read or change"));
        }
        if self.access == Access::Write {
            protected.push(("the tools folder", folder.dir.clone(), "change"));
            protected.extend(std::env::current_exe().map(|exe| ("the host's executable", exe, "change")));
        }
        for (what, path, verb) in protected {
            // A link on the way to a protected place matters as much as the place: replacing it redirects the host.
            let target = resolved(&path);
            let holds_the_way = path.ancestors().any(|step| resolved(step).starts_with(&self.resolved));
            if holds_the_way || self.resolved.starts_with(&target) {
                return Err(GrantError::Protected { path: self.path.clone(), what, protected: path, verb });
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn identity(folder: &std::fs::Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(folder)
}

/// Windows cannot remove a folder while an instance has it open.
#[cfg(not(unix))]
fn identity(_: &std::fs::Metadata) -> u64 {
    0
}

/// Where each granted path led when it was first seen, so that a link put there later grants nothing.
#[derive(Debug, Default)]
pub struct Pins {
    resolved: BTreeMap<PathBuf, PathBuf>,
    changed: bool,
}

impl Pins {
    pub(super) fn file(folder: &Folder) -> PathBuf {
        folder.data_dir().join("granted-paths.json")
    }

    pub fn load(folder: &Folder) -> io::Result<Self> {
        Ok(Self { resolved: disk::read_json(&Self::file(folder))?, changed: false })
    }

    /// Records that a person has just granted this path, wherever it leads.
    pub fn pin(&mut self, grant: &FolderGrant) {
        self.resolved.insert(grant.path.clone(), grant.resolved.clone());
        self.changed = true;
    }

    pub(super) fn check(&mut self, written: &Path) -> Result<(), GrantError> {
        let path = FolderGrant::absolute(written)?;
        let now = resolved(&path);
        let then = self.resolved.entry(path.clone()).or_insert_with(|| {
            self.changed = true;
            now.clone()
        });
        if *then == now { Ok(()) } else { Err(GrantError::Moved { path, then: then.clone(), now }) }
    }

    pub fn save(&mut self, folder: &Folder) -> io::Result<()> {
        if std::mem::take(&mut self.changed) {
            folder.create_data_dir()?;
            disk::write_json(&Self::file(folder), &self.resolved)?;
        }
        Ok(())
    }
}

pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
