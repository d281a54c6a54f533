//! Writes files that are the user's to read and share, unlike those of `config::disk`.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

/// Replaces a file at once, so that a running server never loads half of it. Makes its folder.
pub fn replace_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    std::fs::create_dir_all(folder).map_err(naming(folder))?;
    // The temporary name starts with a dot, which a server skips.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path)).map_err(naming(&path))?;
    file.write_all(bytes).and_then(|()| Ok(file.persist(&path).map(drop)?)).map_err(naming(&path))
}

/// Makes other commands wait until the returned file is dropped.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = File::options().create(true).append(true).read(true).open(path).map_err(naming(path))?;
    file.lock()?;
    Ok(file)
}

/// Adds the path to an error, which the system's own messages leave out.
pub fn naming(path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{path:?}: {error}"))
}
