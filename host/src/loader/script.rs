//! Source files, which a shared interpreter component runs.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use serde_json::json;

use super::code::{digest, read_wasm};
use super::source::{self, LIBRARY_FOLDER, read_text, stamp, tree_stamp};
use super::{Code, Language, LoadError, Loader, Source};
use crate::capability::LIBRARY_MOUNT;
use crate::config::{Access, FolderGrant, resolved};
use crate::sandbox::{Descriptions, LazyProgram};

type Loaded = Result<Arc<LazyProgram>, LoadError>;

#[derive(Clone)]
pub(super) struct Interpreter {
    stamp: u64,
    loaded: Shared<BoxFuture<'static, Loaded>>,
}

impl Loader {
    pub(super) async fn read_script(&self, source: &Source, language: Language) -> Result<Code, LoadError> {
        // A syntax error quotes its line, so a link may lead to source code but not to just any file.
        if source.is_symlink
            && source.path.exists()
            && Language::of(&resolved(&source.path).to_string_lossy()) != Some(language)
        {
            inside(&resolved(source.path.parent().unwrap_or(Path::new("."))), &source.path)?;
        }
        let text = read_text(&source.path)?;
        // An editor empties a file before it writes it.
        if text.trim().is_empty() {
            return Err(LoadError::Empty);
        }
        let dir = resolved(source.path.parent().unwrap_or(Path::new(".")));
        let library = Some(dir.join(LIBRARY_FOLDER)).filter(|path| path.is_dir());
        let library = library.map(|path| library_grant(&dir, path)).transpose()?;
        let mut script = json!({ "file": source.file, "source": text, "helpers": helpers(&dir, &text, language)? });
        if library.is_some() {
            script["lib"] = LIBRARY_MOUNT.into();
        }
        let program = self.interpreter(language)?.await?;
        let packages = library.as_ref().map(|library| tree_stamp(&library.resolved));
        Ok(Code {
            name: source.name.as_str().into(),
            digest: digest(&text),
            identity: digest(format!("{}{packages:?}{script}", program.digest)),
            program,
            script: Some(script),
            library,
            descriptions: Descriptions::default(),
            place: None,
            remembered: None.into(),
        })
    }

    /// It loads in a task of its own, so that saving a script again does not restart a long compile.
    fn interpreter(&self, language: Language) -> Result<Shared<BoxFuture<'static, Loaded>>, LoadError> {
        let file = self.services.folder.home.find_interpreter(language.name());
        let file = file.ok_or(LoadError::NoInterpreter(language.name()))?;
        let stamp = stamp(&file);
        let mut interpreters = self.interpreters.lock();
        let is_usable = |known: &&Interpreter| known.stamp == stamp && !matches!(known.loaded.peek(), Some(Err(_)));
        if let Some(known) = interpreters.get(&language).filter(is_usable) {
            return Ok(known.loaded.clone());
        }
        let sandbox = self.sandbox.clone();
        let task = tokio::spawn(async move {
            // Reading and hashing tens of megabytes would be most of a warm start.
            if let Some(program) = sandbox.recall(stamp) {
                return Ok(program);
            }
            let (wasm, digest) = read_wasm(&file)?;
            let program = LazyProgram::new(language.name(), digest, wasm);
            program.load(&sandbox).await?;
            if stamp == source::stamp(&file) {
                sandbox.remember(stamp, &program.digest);
            }
            Ok(program)
        });
        let loaded = task.map(|joined| joined.expect("loading does not panic")).boxed().shared();
        interpreters.insert(language, Interpreter { stamp, loaded: loaded.clone() });
        Ok(loaded)
    }
}

/// A link to somewhere else would let a stranger's folder read the user's files.
fn inside(dir: &Path, path: &Path) -> Result<PathBuf, LoadError> {
    Some(resolved(path))
        .filter(|target| target.starts_with(dir) && target != dir)
        .ok_or(LoadError::Escapes(path.into()))
}

fn library_grant(dir: &Path, path: PathBuf) -> Result<FolderGrant, LoadError> {
    Ok(FolderGrant { resolved: inside(dir, &path)?, path, access: Access::Read, identity: None })
}

/// The helpers that the script names, directly or through another. Editing any other leaves the script's state alone.
fn helpers(dir: &Path, script: &str, language: Language) -> Result<BTreeMap<String, String>, LoadError> {
    let entries = std::fs::read_dir(dir).map_err(|error| LoadError::Unreadable(dir.into(), error.into()))?;
    let files = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let mut unnamed: Vec<_> =
        files.filter(|file| file.starts_with('_') && Language::of(file) == Some(language)).collect();
    let (mut helpers, mut unsearched) = (BTreeMap::new(), vec![script.to_owned()]);
    while let Some(text) = unsearched.pop() {
        let is_named = |file: &mut String| file.rsplit_once('.').is_some_and(|(stem, _)| text.contains(stem));
        for file in unnamed.extract_if(.., is_named) {
            let source = read_text(&inside(dir, &dir.join(&file))?)?;
            unsearched.push(source.clone());
            helpers.insert(file, source);
        }
    }
    Ok(helpers)
}
