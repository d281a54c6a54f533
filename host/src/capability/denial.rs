//! Remembers what a guest was refused, so that a failed call can say which grant it lacked.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::Redactor;
use crate::config::{Access, Folder, FolderGrant, GrantError, Settings, expand_home};
use crate::tool::text::shortened;

/// The latest are kept: a runtime may probe for many files before the access that matters.
const REMEMBERED: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Denial {
    /// A host path outside the grants, or one that is granted only for reading.
    Path(String, Access),
    /// A host, with its port if that is not the scheme's own.
    Host(String),
    /// A granted host that leads to an address which is not public, and that address with its port.
    Address(String, String),
    /// A path that no grant would open, and why.
    Forbidden(String, &'static str),
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path, Access::Read) => write!(f, "reading {path}"),
            Self::Path(path, Access::Write) => write!(f, "writing {path}"),
            Self::Host(host) => write!(f, "connecting to {host}"),
            Self::Address(host, address) => {
                write!(f, "connecting to {host} at {address}, which is not a public address")
            }
            Self::Forbidden(path, reason) => write!(f, "using {path}: {reason}"),
        }
    }
}

impl Denial {
    /// A sentence for the model, with the command that a person would run.
    pub fn explain(&self, component: &str, settings: &Settings, folder: &Folder) -> String {
        let grant = |flag, value: &str| {
            format!(" The user can allow it with: {}", folder.command("grant", &[component, flag, value]))
        };
        let remedy = match self {
            // Even looking at a network path would make Windows sign in to a server that the guest chose.
            Self::Path(path, access) if path.starts_with(r"\\") => grant(access.flag(), path),
            Self::Path(path, access) => {
                let path = expand_home(Path::new(path));
                let wanted = folder_to_grant(&path, *access);
                let refusal = settings.refused.iter().find(|(granted, _)| path.starts_with(granted));
                match (refusal, FolderGrant::check(folder, &wanted, *access)) {
                    (Some((_, reason)), _) => format!(" Its grant is not in force: {reason}"),
                    (None, Err(error @ GrantError::Protected { .. })) => format!(" No grant can allow that: {error}"),
                    (None, _) => grant(access.flag(), &wanted.to_string_lossy()),
                }
            }
            Self::Host(destination) | Self::Address(_, destination) => grant("--net", destination),
            Self::Forbidden(..) => String::new(),
        };
        format!("The sandbox denied {self}.{remedy}")
    }

    fn redacted(self, redactor: &Redactor) -> Self {
        let clean = |text| shortened(&redactor.redact(text), 1024).into_owned();
        match self {
            Self::Path(path, access) => Self::Path(clean(path), access),
            Self::Host(host) => Self::Host(clean(host)),
            Self::Address(host, address) => Self::Address(clean(host), clean(address)),
            Self::Forbidden(path, reason) => Self::Forbidden(clean(path), reason),
        }
    }
}

/// A file's folder. A path that may be a mistyped folder is not widened.
fn folder_to_grant(path: &Path, access: Access) -> PathBuf {
    let is_file = path.is_file() || (!path.exists() && (access == Access::Write || path.extension().is_some()));
    path.parent().filter(|parent| is_file && parent.parent().is_some()).unwrap_or(path).into()
}

#[derive(Clone, Default)]
pub struct Denials(Arc<Mutex<Vec<Denial>>>);

impl Denials {
    pub fn record(&self, denial: Denial) {
        let mut denials = self.0.lock();
        denials.retain(|earlier| *earlier != denial);
        if denials.len() == REMEMBERED {
            denials.remove(0);
        }
        denials.push(denial);
    }

    pub fn take(&self, redactor: &Redactor) -> Vec<Denial> {
        self.0.lock().drain(..).map(|denial| denial.redacted(redactor)).collect()
    }
}
