//! Adds this server to an MCP client's configuration file, and takes it out again.

mod client;
mod entry;
mod file;
mod probe;
pub mod record;

use std::path::{Path, PathBuf};

pub use client::{Client, Machine};
pub use entry::Entry;
pub use file::{ClientFile, ClientFileError};
pub use probe::{ProbeError, probe};

use super::user_file::{self, FileError};
use crate::config::{Folder, Home};
use crate::tool::legal_name;

pub const DEFAULT_NAME: &str = "mcp-wasm-host";

#[derive(Debug, thiserror::Error)]
pub enum InstallError {
    #[error(transparent)]
    ClientFile(#[from] ClientFileError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the entry {name:?} in {file:?} starts another program; choose a different --name, or edit it yourself")]
    Foreign { name: String, file: PathBuf },
    #[error("{file:?} has several entries of this host, {names:?}; choose one with --name or --dir")]
    Several { file: PathBuf, names: Vec<String> },
}

/// An entry that is ready to be proved and written.
#[derive(Debug)]
pub struct Plan {
    pub name: String,
    pub entry: Entry,
    /// The entry for another folder that has this name now.
    pub displaced: Option<Entry>,
}

impl Plan {
    /// Updates the entry that already serves the folder, if there is one, and keeps what a person added to it.
    pub fn new(file: &ClientFile, wanted: Entry, folder: &Folder, name: Option<&str>) -> Result<Self, InstallError> {
        let ours = file.our_entries();
        let find = |name: &str| ours.iter().find(|(other, _)| other == name).map(|(_, entry)| entry);
        let name = match (name, ours.iter().find(|(_, entry)| entry.serves(folder))) {
            (Some(name), _) if file.has(name) && find(name).is_none() => return Err(file.foreign(name)),
            (Some(name), _) => name.to_owned(),
            (None, Some((name, _))) => name.clone(),
            (None, None) => {
                let is_free = |name: &String| !file.has(name) || find(name).is_some_and(Entry::is_stray);
                let short = legal_name(&folder.dir.file_name().unwrap_or_default().to_string_lossy());
                let names = [DEFAULT_NAME.to_owned(), format!("{DEFAULT_NAME}-{short}")];
                let numbered = (2..).map(|number| format!("{DEFAULT_NAME}-{short}-{number}"));
                names.into_iter().chain(numbered).find(is_free).expect("a file holds only so many names")
            }
        };
        // Another folder's flags are not kept, since `--profile` and `--allow` would hand over its grants.
        Ok(match find(&name) {
            Some(old) if old.serves(folder) => Self { entry: wanted.keeping(old), displaced: None, name },
            other => Self { entry: wanted, displaced: other.cloned(), name },
        })
    }
}

#[derive(Debug, PartialEq, Eq)]
pub enum Saved {
    Unchanged,
    Created,
    Replaced { backup: PathBuf },
}

/// Reads the file afresh, since the client may have written to it while the entry was being proved.
pub fn install(client: Client, path: &Path, plan: &Plan, folder: &Folder) -> Result<Saved, InstallError> {
    let _lock = user_file::lock(&folder.home)?;
    let file = ClientFile::open(client, path)?;
    let mut installs = record::load(&folder.home)?;
    file.set(&plan.name, &plan.entry);
    let saved = file.save()?;
    installs.retain(|old| old.file != path || (old.name != plan.name && old.dir != folder.dir));
    installs.push(record::Install { client, file: path.into(), name: plan.name.clone(), dir: folder.dir.clone() });
    record::save(&folder.home, &installs)?;
    Ok(saved)
}

/// Removes the entries of this host that match `name` and `folder`. With neither, there must be at most one.
pub fn uninstall(
    client: Client,
    path: &Path,
    name: Option<&str>,
    folder: Option<&Folder>,
    home: &Home,
) -> Result<(Vec<String>, Saved), InstallError> {
    let _lock = user_file::lock(home)?;
    let file = ClientFile::open(client, path)?;
    let mut ours = file.our_entries();
    if let Some(name) = name.filter(|name| file.has(name) && !ours.iter().any(|(other, _)| other == name)) {
        return Err(file.foreign(name));
    }
    let is_named = |other: &str| name.is_none_or(|name| name == other);
    ours.retain(|(other, entry)| is_named(other) && folder.is_none_or(|folder| entry.serves(folder)));
    let names: Vec<_> = ours.into_iter().map(|(name, _)| name).collect();
    if names.len() > 1 && folder.is_none() {
        return Err(InstallError::Several { file: path.into(), names });
    }
    let mut installs = record::load(home)?;
    names.iter().for_each(|name| file.remove(name));
    let saved = if names.is_empty() { Saved::Unchanged } else { file.save()? };
    installs
        .retain(|old| old.file != path || !is_named(&old.name) || folder.is_some_and(|folder| folder.dir != old.dir));
    record::save(home, &installs)?;
    Ok((names, saved))
}
