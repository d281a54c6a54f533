//! Finds and reads files in the folders that the user has granted.

mod listing;
mod read;
mod search;

use std::io;
use std::path::{Component, Path, PathBuf};

use mcp_wasm_sdk::Error;
use mcp_wasm_sdk::prelude::*;

needs!(read, reason = "The folder to search and read");

/// A component has no working directory, so a relative path could only be a guess.
fn absolute(written: &str) -> Result<PathBuf> {
    let path = ctx::path(written);
    // Without a grant `~` stays as it is. Opening it is refused, and the host then says how to grant it.
    if path.is_absolute() || path.starts_with("~") {
        return Ok(path);
    }
    let folder = ctx::folders().into_iter().next().unwrap_or_else(|| "/path/to".into());
    let example: PathBuf = folder.join(&path).components().collect();
    bail!("{written:?} is a relative path; give the absolute path, such as {example:?}, or start it with ~/")
}

/// Says why a path did not open. Called only after a real attempt, which is what makes the host add the grant.
fn explain(path: &Path, error: io::Error) -> Error {
    let folders = ctx::folders();
    if folders.is_empty() {
        return anyhow!("cannot open {path:?}: no folder has been granted to this tool");
    }
    if !folders.iter().any(|folder| without_parent_steps(path).starts_with(folder)) {
        return anyhow!("cannot open {path:?}: it is outside the granted folders, which are {folders:?}");
    }
    match error.kind() {
        io::ErrorKind::NotFound => anyhow!("{path:?} does not exist; search_files lists what a folder holds"),
        io::ErrorKind::NotADirectory => anyhow!("{path:?} is not a folder, or lies under a file"),
        _ => anyhow!("cannot open {path:?}: {error}"),
    }
}

fn without_parent_steps(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut resolved, step| {
        match step {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(step),
        }
        resolved
    })
}
