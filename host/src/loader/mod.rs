//! Turns a file and its settings into a component that is ready to serve, or into a reason.

mod code;
mod component;
pub mod descriptions;
mod offers;
mod remembered;
mod script;
mod source;
mod tools;

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, broadcast};

pub use code::{Code, MAX_WASM};
pub use component::Component;
pub use offers::{Prompt, Resource};
pub use source::{LIBRARY_FOLDER, Language, Source, list_sources};
pub use tools::Tool;

use crate::capability::Services;
use crate::capability::store::{StoreError, Stores};
use crate::config::{Config, Folder, Settings, Size};
use crate::sandbox::{CompileError, Fault, LazyProgram, Sandbox};
use script::Interpreter;

#[derive(Debug, thiserror::Error)]
pub enum StartError {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot start a thread: {0}")]
    Thread(#[from] io::Error),
}

/// Each message follows the file's name and a colon.
#[derive(Debug, Clone, thiserror::Error)]
pub enum LoadError {
    #[error("cannot read {0:?}: {1}")]
    Unreadable(PathBuf, Arc<io::Error>),
    #[error("{0:?} is not a regular file; remove or rename it")]
    NotAFile(PathBuf),
    #[error("it is empty; if it is still being written, it will load when it is complete")]
    Empty,
    #[error("{0:?} is larger than {1}, the most that the host loads")]
    TooLarge(PathBuf, Size),
    #[error("{0:?} is not UTF-8 text; save it as UTF-8")]
    NotText(PathBuf),
    #[error("it is not a .wasm, .py, .js or .ts file")]
    UnknownKind,
    #[error("{0} have the same name, and would share grants and a store; rename or remove all but one")]
    SameName(String),
    #[error("{0:?} leads out of the tools folder, which cannot grant access; copy it in instead")]
    Escapes(PathBuf),
    #[error("its interpreter is not set up; run `mcp-wasm-host setup {0}`")]
    NoInterpreter(&'static str),
    #[error("the descriptions in {0:?} are not valid: {1}")]
    Descriptions(PathBuf, String),
    #[error(transparent)]
    Compile(Arc<CompileError>),
    #[error("{reason}")]
    Describe { reason: String, fault: Option<Fault> },
}

impl From<CompileError> for LoadError {
    fn from(error: CompileError) -> Self {
        Self::Compile(error.into())
    }
}

impl LoadError {
    /// Whether the same file may well load a moment later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreadable(..) | Self::Describe { fault: Some(Fault::ServerMemory(_) | Fault::PoolFull(_)), .. } => {
                true
            }
            Self::Compile(error) => matches!(**error, CompileError::Spawn(_)),
            _ => false,
        }
    }
}

pub struct Loader {
    pub services: Arc<Services>,
    pub sandbox: Arc<Sandbox>,
    raw_schemas: bool,
    is_thorough: bool,
    /// By digest, so that equal files share one compile and one copy of the code.
    programs: Mutex<HashMap<String, Weak<LazyProgram>>>,
    interpreters: Mutex<HashMap<Language, Interpreter>>,
    describes: Semaphore,
}

impl Loader {
    pub fn new(folder: Folder, config: &Config, raw_schemas: bool) -> Result<Self, StartError> {
        let stores = Stores::new(&folder, config.store.as_deref())?;
        Ok(Self {
            sandbox: Sandbox::new(&folder.home, config),
            services: Arc::new(Services { folder, stores, updates: broadcast::Sender::new(256) }),
            raw_schemas,
            is_thorough: false,
            programs: Mutex::default(),
            interpreters: Mutex::default(),
            describes: Semaphore::new(Sandbox::CONCURRENT_DESCRIBES),
        })
    }

    /// For commands that vouch for components: each really runs, whatever is remembered of it.
    pub fn thorough(folder: Folder, config: &Config) -> Result<Self, StartError> {
        Ok(Self { is_thorough: true, ..Self::new(folder, config, false)? })
    }

    pub async fn load_file(&self, path: &Path, settings: &Settings) -> Result<Arc<Component>, LoadError> {
        let source = Source::at(path.to_owned()).ok_or(LoadError::UnknownKind)?;
        self.describe(self.read(&source).await?, settings).await
    }
}
