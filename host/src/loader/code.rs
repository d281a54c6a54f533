//! Reads a file, and those that go with it, into code that can run. No grant plays a part yet.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::remembered::{MAX_WAITING_BYTES, Place, Remembered};
use super::source::{read_bytes, read_text};
use super::{LoadError, Loader, Source};
use crate::config::{FolderGrant, Size};
use crate::sandbox::{Descriptions, LazyProgram};

pub const MAX_WASM: Size = Size::mib(256);

pub struct Code {
    pub name: Arc<str>,
    /// The file's SHA-256.
    pub digest: String,
    /// Equal for two versions that would behave alike.
    pub identity: String,
    pub(super) program: Arc<LazyProgram>,
    pub(super) script: Option<Value>,
    pub(super) library: Option<FolderGrant>,
    pub(super) descriptions: Descriptions,
    /// Where its definitions may be remembered, and those that were.
    pub(super) place: Option<Place>,
    pub(super) remembered: Mutex<Option<Remembered>>,
}

pub(super) fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub(super) fn read_wasm(path: &Path) -> Result<(Vec<u8>, String), LoadError> {
    let wasm = read_bytes(path, MAX_WASM)?;
    let digest = digest(&wasm);
    if wasm.is_empty() { Err(LoadError::Empty) } else { Ok((wasm, digest)) }
}

impl Loader {
    pub async fn read(&self, source: &Source) -> Result<Arc<Code>, LoadError> {
        Ok(Arc::new(match source.language {
            Some(language) => self.read_script(source, language).await?,
            None => self.read_component(source).await?,
        }))
    }

    async fn read_component(&self, source: &Source) -> Result<Code, LoadError> {
        let (wasm, digest) = read_wasm(&source.path)?;
        let embedded = super::descriptions::embedded(&wasm);
        let may_wait = wasm.len() <= MAX_WAITING_BYTES && source.descriptions.is_none();
        let place = may_wait.then(|| Place::of(&self.sandbox, &source.file, &digest)).flatten();
        let remembered = place.as_ref().filter(|_| !self.is_thorough).and_then(Place::read);
        let remembered = remembered.filter(|_| self.sandbox.has_compiled(&digest));
        let program = self.shared_program(&source.name, &digest, wasm);
        let needs_descriptions = remembered.is_none() && !program.load(&self.sandbox).await?.describes_itself();
        let descriptions = source.descriptions.as_deref().filter(|_| needs_descriptions).map(read_text).transpose()?;
        let descriptions = descriptions.or(embedded).unwrap_or_default();
        Ok(Code {
            name: source.name.as_str().into(),
            identity: format!("{}/{digest}/{descriptions}", source.file),
            descriptions: toml::from_str(&descriptions).map_err(|error| {
                // No line is quoted: the file may be a link to something private.
                let line = error.span().map_or(0, |span| descriptions[..span.start].matches('\n').count()) + 1;
                let file = source.descriptions.as_ref().unwrap_or(&source.path).clone();
                LoadError::Descriptions(file, format!("line {line}: {}", error.message()))
            })?,
            digest,
            program,
            script: None,
            library: None,
            place,
            remembered: remembered.into(),
        })
    }

    fn shared_program(&self, name: &str, digest: &str, wasm: Vec<u8>) -> Arc<LazyProgram> {
        let mut programs = self.programs.lock();
        programs.get(digest).and_then(|program| program.upgrade()).unwrap_or_else(|| {
            let program = LazyProgram::new(name, digest.into(), wasm);
            programs.retain(|_, program| program.strong_count() > 0);
            programs.insert(digest.into(), Arc::downgrade(&program));
            program
        })
    }
}
