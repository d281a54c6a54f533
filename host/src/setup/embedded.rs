//! The contract, the SDKs and the templates, as build.rs put them into the binary.

use std::io;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::files::replace_file;

/// Each file's path, as in the repository, and its contents.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// The files whose paths start with one of `prefixes`.
pub fn files(prefixes: &[&str]) -> impl Iterator<Item = (&'static str, &'static [u8])> {
    FILES.iter().copied().filter(move |(path, _)| prefixes.iter().any(|prefix| path.starts_with(prefix)))
}

/// Changes when any of those files does.
pub fn digest(prefixes: &[&str]) -> String {
    let mut hasher = Sha256::new();
    for (path, contents) in files(prefixes) {
        hasher.update(format!("{path} {}\n", contents.len()));
        hasher.update(contents);
    }
    hex::encode(&hasher.finalize()[..8])
}

/// Writes those files under `root`. One that is already right keeps its time, so that a compiler's cache holds.
pub fn unpack(prefixes: &[&str], root: &Path) -> io::Result<()> {
    for (path, contents) in files(prefixes) {
        let path = root.join(path);
        if !std::fs::read(&path).is_ok_and(|present| present == contents) {
            replace_file(&path, contents)?;
        }
    }
    Ok(())
}
