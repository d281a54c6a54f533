//! One folder, host or variable that a component may use.

use std::fmt;
use std::path::{Component, Path, PathBuf};

use super::EditError;
use crate::config::{Access, ComponentConfig, GrantError, HostPattern, expand_home};
use crate::tool::NeedKind;
use crate::tool::text::shell_word;

#[derive(Debug, Clone)]
pub enum Grant {
    /// The path is absolute, or starts with `~`.
    Folder(Access, PathBuf),
    Net(HostPattern),
    Env(String),
}

impl Grant {
    /// A grant as a person types it. A folder may be relative to the working directory.
    pub fn new(kind: NeedKind, typed: &str) -> Result<Self, EditError> {
        match kind {
            NeedKind::Read => Self::folder(Access::Read, typed),
            NeedKind::Write => Self::folder(Access::Write, typed),
            NeedKind::Net => Ok(Self::Net(typed.parse()?)),
            NeedKind::Env | NeedKind::Secret => check_variable(typed).map(|()| Self::Env(typed.to_owned())),
            NeedKind::Unknown => Err(EditError::UnknownNeed),
        }
    }

    fn folder(access: Access, typed: &str) -> Result<Self, EditError> {
        let expanded = expand_home(Path::new(typed));
        let path = if expanded.components().any(|part| part == Component::ParentDir) {
            dunce::canonicalize(&expanded)
        } else if expanded.is_absolute() {
            Ok(typed.into())
        } else {
            std::path::absolute(&expanded)
        };
        let path = path.map_err(|_| GrantError::Missing(typed.into()))?;
        Ok(Self::Folder(access, path.components().collect()))
    }

    pub fn all_in(entry: &ComponentConfig) -> Vec<Self> {
        let read = entry.read.iter().map(|path| Self::Folder(Access::Read, path.clone()));
        let write = entry.write.iter().map(|path| Self::Folder(Access::Write, path.clone()));
        let (net, env) = (entry.net.iter().cloned().map(Self::Net), entry.env.iter().cloned().map(Self::Env));
        read.chain(write).chain(net).chain(env).collect()
    }

    /// The grants as flags, for a sentence.
    pub fn list(grants: &[Self]) -> String {
        if grants.is_empty() {
            return "no grants".to_owned();
        }
        grants.iter().map(Self::to_string).collect::<Vec<_>>().join(" ")
    }

    /// Its key in the configuration, which is also its flag.
    pub fn key(&self) -> &'static str {
        let kind = match self {
            Self::Folder(Access::Read, _) => NeedKind::Read,
            Self::Folder(Access::Write, _) => NeedKind::Write,
            Self::Net(_) => NeedKind::Net,
            Self::Env(_) => NeedKind::Env,
        };
        kind.as_str()
    }

    pub fn value(&self) -> String {
        match self {
            Self::Folder(_, path) => path.display().to_string(),
            Self::Net(host) => host.to_string(),
            Self::Env(name) => name.clone(),
        }
    }

    /// Whether a value under [`Self::key`] is this grant, however it is spelled.
    pub fn is_written_as(&self, written: &str) -> bool {
        match self {
            Self::Folder(_, path) => expand_home(path) == expand_home(Path::new(written)),
            Self::Net(host) => written.parse::<HostPattern>().is_ok_and(|written| written == *host),
            Self::Env(name) => name == written,
        }
    }

    /// Also true of two paths to one folder, so that revoking either closes both.
    pub(super) fn reaches_same(&self, other: &Self) -> bool {
        let target = |grant: &Self| match grant {
            Self::Folder(_, path) => dunce::canonicalize(expand_home(path)).ok(),
            _ => None,
        };
        let has_same_target = || target(self).is_some_and(|place| Some(place) == target(other));
        self.key() == other.key() && (self.is_written_as(&other.value()) || has_same_target())
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{} {}", self.key(), shell_word(&self.value()))
    }
}

/// The error leaves out what follows an `=`, which is probably a secret.
pub fn check_variable(name: &str) -> Result<(), EditError> {
    let is_foreign = |c: char| c.is_whitespace() || c.is_control() || "=,$%{}".contains(c);
    if name.is_empty() || name.starts_with('-') || name.contains(is_foreign) {
        let shown = name.split_once('=').map_or(name.to_owned(), |(name, _)| format!("{name}=…"));
        return Err(EditError::NotAVariable(shown));
    }
    Ok(())
}
