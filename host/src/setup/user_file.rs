//! Replaces a file that belongs to a person or to another program.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::config::{Home, disk};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Debug, thiserror::Error)]
#[error("cannot {action} {path:?}: {cause}")]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    cause: io::Error,
}

/// For `map_err`: says what could not be done to which file.
pub fn cannot(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> FileError {
    move |cause| FileError { action, path: path.into(), cause }
}

/// Makes other commands wait until the result is dropped, so that none overwrites another's edit.
pub fn lock(home: &Home) -> Result<File, FileError> {
    let locked = disk::create_private_dir(&home.data).and_then(|()| super::files::lock(&home.data.join("edit.lock")));
    locked.map_err(cannot("lock", &home.data))
}

/// Replaces the file at once. A symlink stays a symlink, and the file keeps its owner and permissions.
pub fn replace(path: &Path, text: &str) -> Result<(), FileError> {
    let follow = |link: &PathBuf| fs::read_link(link).ok().map(|target| link.with_file_name("").join(target));
    let target = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last();
    replace_target(target.as_deref().unwrap_or(path), text).map_err(cannot("write", path))
}

fn replace_target(path: &Path, text: &str) -> io::Result<()> {
    let Ok(before) = fs::metadata(path) else { return disk::write_private(path, text.as_bytes()) };
    if before.permissions().readonly() {
        // A rename would succeed, against the owner's wish.
        return Err(io::Error::other("it is read-only; make it writable, or edit it yourself"));
    }
    let mut staged = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    staged.write_all(text.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and it is under `sudo` that the owner would change.
        let _ = fchown(&staged, Some(before.uid()), Some(before.gid()));
    }
    staged.as_file().set_permissions(before.permissions())?;
    staged.as_file().sync_data()?;
    staged.persist(path)?;
    Ok(())
}
