//! Hands components to others, and takes theirs into a tools folder.

mod bindings;
mod collection;
mod download;
mod lock_file;
mod registry;
mod source;

use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
pub use collection::{Collection, Installed, Removed, Request};
pub use source::{Digest, Source, SourceError, parse_reference};

use super::files::naming;
use super::grants;
use crate::capability::store::StoreError;
use crate::config::{ConfigError, Folder, Size, disk};
use crate::loader::{StartError, descriptions};

#[derive(Debug, thiserror::Error)]
pub enum ShareError {
    #[error("the name {0:?} must be 1 to 64 letters, digits, `-` or `_`, and not start with `_`")]
    BadName(String),
    #[error("{0:?} is not valid; mend it, or restore it from version control: {1}")]
    BadLockFile(PathBuf, String),
    #[error("{0:?} has format version {1}; upgrade mcp-wasm-host")]
    NewerLockFile(PathBuf, u32),
    #[error("{name:?} is not in {lock_file:?}, which lists only what `add` put in the folder")]
    NotAdded { name: String, lock_file: PathBuf },
    #[error(
        "the name {name:?} {claim}, and code from another source does not inherit that. Choose one:\n  \
         use another name, with --name\n  \
         delete the name's grants, secrets and store: {purge}\n  \
         give them to this source, if it is the same component: {trust}"
    )]
    OtherSource { name: String, claim: String, purge: String, trust: String },
    #[error("the name {name:?} belongs to {origin}; choose another, or free it with: {purge}")]
    Reserved { name: String, origin: String, purge: String },
    #[error("{0:?} already has that name, and `add` did not put it there; move it away, or choose another --name")]
    NameTaken(PathBuf),
    #[error("{0}")]
    Network(String),
    #[error("{0} refused access; check the name, and sign in with `docker login {0}`")]
    Denied(String),
    #[error("the registry does not have it; check the name and the tag")]
    NotInRegistry,
    #[error("it has {0} WebAssembly layers where a component has one; is it a container image?")]
    NotOneLayer(usize),
    #[error("it is larger than the {0} that the host loads")]
    TooLarge(Size),
    #[error("the download was interrupted after {0}, and nothing was changed; try again ({1})")]
    Interrupted(ByteSize, String),
    #[error("its digest is {actual}, not {wanted}: it is damaged, or its source has changed. Nothing was changed")]
    WrongDigest { wanted: Digest, actual: Digest },
    #[error("it does not load, so nothing was changed: {0}")]
    DoesNotLoad(String),
    #[error("it is not WebAssembly; `mcp-wasm-host build` makes a .wasm file of a source file ({0})")]
    NotWasm(String),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Start(#[from] StartError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Grants(#[from] grants::EditError),
    #[error(transparent)]
    Secrets(#[from] grants::secrets::SecretError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Uploads a .wasm file. Gives the digest that `add` will record.
pub async fn push(file: &Path, reference: &oci_client::Reference) -> Result<Digest, ShareError> {
    let mut wasm = std::fs::read(file).map_err(naming(file))?;
    if !wasm.starts_with(b"\0asm") {
        return Err(ShareError::NotWasm("it does not begin as one".into()));
    }
    // Only the .wasm file travels, so the `NAME.toml` beside it goes inside.
    let sidecar = file.with_extension("toml");
    if let Some(toml) = disk::read_text(&sidecar).map_err(naming(&sidecar))? {
        descriptions::embed(&mut wasm, &toml);
    }
    let digest = Digest::of(&wasm);
    registry::Registry::sign_in(reference, oci_client::RegistryOperation::Push).await?.push(wasm).await?;
    Ok(digest)
}

/// Refuses a name that `add` gave to a source, so that local code does not inherit from that source either.
pub fn check_unreserved(folder: &Folder, name: &str) -> Result<(), ShareError> {
    match bindings::Bindings::load(folder)?.get(name) {
        None => Ok(()),
        Some(binding) => Err(ShareError::Reserved {
            name: name.into(),
            origin: binding.origin.clone(),
            purge: folder.command("remove", &["--purge", name]),
        }),
    }
}

/// The file that the folder serves under this name.
pub fn file_named(dir: &Path, name: &str) -> Option<PathBuf> {
    let has_name = |path: &PathBuf| path.file_stem().is_some_and(|stem| stem.eq_ignore_ascii_case(name));
    let files = std::fs::read_dir(dir).ok()?.flatten().map(|entry| entry.path());
    files.filter(has_name).find(|path| servable_extension(path).is_some())
}

fn servable_extension(path: &Path) -> Option<&'static str> {
    let extension = path.extension()?;
    ["wasm", "py", "js", "ts"].into_iter().find(|servable| extension.eq_ignore_ascii_case(servable))
}

fn check_name(name: &str) -> Result<(), ShareError> {
    let is_served = crate::tool::legal_name(name) == name && !name.starts_with('_');
    if is_served { Ok(()) } else { Err(ShareError::BadName(name.into())) }
}
