//! Reads and writes the host's own small files.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::tool::text::without_bom;

/// Creates a folder, and its parents, that only the user may enter. On Windows the profile's folders already are.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

fn private_file_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let parent = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    create_private_dir(parent)?;
    tempfile::NamedTempFile::new_in(parent)
}

/// A private file beside `path`, holding `bytes`, ready to be renamed.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let mut file = private_file_beside(path)?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

/// Replaces a file at once, so that a reader or a crash never meets half of it. Only the user can read it.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.persist(path)?;
    Ok(())
}

/// For what can be made again. It does not wait for the disk, and a checksum shows what a power cut left.
pub fn write_checked(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = private_file_beside(path)?;
    file.write_all(bytes)?;
    file.write_all(&Sha256::digest(bytes))?;
    file.persist(path)?;
    Ok(())
}

/// Nothing for a file that is missing or damaged.
pub fn read_checked(path: &Path) -> Option<Vec<u8>> {
    let mut bytes = std::fs::read(path).ok()?;
    let sum = bytes.split_off(bytes.len().checked_sub(Sha256::output_size())?);
    (Sha256::digest(&bytes)[..] == sum).then_some(bytes)
}

/// The file's text, or nothing if there is no file.
pub fn read_text(path: &Path) -> io::Result<Option<String>> {
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(without_bom(&text).to_owned())),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == io::ErrorKind::InvalidData => {
            Err(io::Error::new(error.kind(), "it is not UTF-8 text; save it as UTF-8"))
        }
        Err(error) => Err(error),
    }
}

/// 128 bits in hex.
pub fn random_id() -> String {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of random numbers");
    hex::encode(bytes)
}

/// A random key that is made on first use. Two servers that start at once end up with the same one.
pub fn read_or_create_key(path: &Path) -> io::Result<String> {
    if !path.exists()
        && let Err(failure) = stage(path, (random_id() + &random_id()).as_bytes())?.persist_noclobber(path)
        && failure.error.kind() != io::ErrorKind::AlreadyExists
    {
        return Err(failure.error);
    }
    let key = read_text(path)?.unwrap_or_default().trim().to_owned();
    if key.len() < 32 {
        return Err(io::Error::other("it holds fewer than 32 characters; delete it to have a new key made"));
    }
    Ok(key)
}

#[derive(Serialize, serde::Deserialize)]
struct Versioned<T> {
    version: u32,
    entries: T,
}

/// The entries of a JSON file that [`write_json`] made, or none if there is no file.
pub fn read_json<T: DeserializeOwned + Default>(path: &Path) -> io::Result<T> {
    let Some(text) = read_text(path)? else { return Ok(T::default()) };
    // The parser's own message may quote a secret.
    let file: Versioned<T> = serde_json::from_str(&text)
        .map_err(|error| io::Error::other(format!("it is damaged at line {}", error.line())))?;
    match file.version {
        1 => Ok(file.entries),
        newer => Err(io::Error::other(format!("it has format version {newer}; upgrade mcp-wasm-host"))),
    }
}

pub fn write_json<T: Serialize>(path: &Path, entries: &T) -> io::Result<()> {
    write_private(path, &serde_json::to_vec_pretty(&Versioned { version: 1, entries })?)
}
