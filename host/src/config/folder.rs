//! Where the host keeps things, for all tools folders and for one.

use std::io;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use sha2::{Digest, Sha256};

use super::{disk, expand_home};
use crate::tool::legal_name;
use crate::tool::text::shell_word;

#[derive(Debug, thiserror::Error)]
pub enum FolderError {
    #[error("cannot find your home folder; set MCP_WASM_HOST_HOME to where the host may keep its files")]
    NoHome,
    #[error("cannot resolve the path {0:?}: {1}")]
    Unresolved(PathBuf, io::Error),
    #[error("the profile {0:?} must be 1 to 64 letters, digits, `-` or `_`")]
    BadProfile(String),
}

/// The host's own folders.
#[derive(Debug, Clone)]
pub struct Home {
    pub config: PathBuf,
    pub data: PathBuf,
    pub cache: PathBuf,
}

impl Home {
    pub fn locate() -> Result<Self, FolderError> {
        if let Some(root) = std::env::var_os("MCP_WASM_HOST_HOME").filter(|root| !root.is_empty()) {
            let root = absolute(Path::new(&root))?;
            return Ok(Self { config: root.join("config"), data: root.join("data"), cache: root.join("cache") });
        }
        let base = etcetera::base_strategy::choose_native_strategy().map_err(|_| FolderError::NoHome)?;
        let ours = |base: PathBuf| base.join("mcp-wasm-host");
        Ok(Self { config: ours(base.config_dir()), data: ours(base.data_dir()), cache: ours(base.cache_dir()) })
    }

    /// Where `setup` puts the interpreter of `language`, which is `python` or `js`.
    pub fn interpreter_file(&self, language: &str) -> PathBuf {
        self.data.join("interpreters").join(format!("{language}.wasm"))
    }

    /// The interpreter in use. One beside the executable comes first, since a bundle was tested with its own.
    pub fn find_interpreter(&self, language: &str) -> Option<PathBuf> {
        let bundled = std::env::current_exe().map(|exe| exe.with_file_name("interpreters"));
        let bundled = bundled.map(|folder| folder.join(format!("{language}.wasm")));
        bundled.into_iter().chain([self.interpreter_file(language)]).find(|file| file.is_file())
    }

    /// Holds one [`Folder::data_dir`] for each tools folder or profile.
    pub fn folders_dir(&self) -> PathBuf {
        self.data.join("folders")
    }
}

/// A tools folder, and the files outside it that belong to it.
#[derive(Debug, Clone)]
pub struct Folder {
    /// Absolute, with every part but the last resolved, so that a symlink can be swapped.
    pub dir: PathBuf,
    pub profile: Option<String>,
    /// The file given by `--config`.
    pub explicit_config: Option<PathBuf>,
    pub home: Home,
    /// `server.sealing_key_file`, once the configuration has been read.
    pub(super) sealing_key_file: Option<PathBuf>,
    key: String,
}

impl Folder {
    /// The file in [`Self::data_dir`] that holds the path of the tools folder.
    pub const ORIGIN_FILE: &str = "origin";

    pub fn new(dir: &Path, profile: Option<String>, config: Option<&Path>) -> Result<Self, FolderError> {
        let dir = absolute(dir)?;
        let dir = match (dir.parent(), dir.file_name()) {
            (Some(parent), Some(name)) => resolved(parent).join(name),
            _ => resolved(&dir),
        };
        let key = match &profile {
            Some(name) if legal_name(name) != *name => return Err(FolderError::BadProfile(name.clone())),
            Some(name) => format!("profile.{}", name.to_lowercase()),
            None => {
                let digest = Sha256::digest(dir.as_os_str().as_encoded_bytes());
                let name = legal_name(&dir.file_name().unwrap_or_default().to_string_lossy());
                format!("{name}-{}", hex::encode(&digest[..8]))
            }
        };
        Ok(Self {
            dir,
            profile,
            explicit_config: config.map(absolute).transpose()?,
            home: Home::locate()?,
            sealing_key_file: None,
            key,
        })
    }

    /// Names this folder or profile among all of the user's.
    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn config_file(&self) -> PathBuf {
        self.explicit_config.clone().unwrap_or_else(|| self.home.config.join(format!("{}.toml", self.key)))
    }

    pub fn data_dir(&self) -> PathBuf {
        self.home.folders_dir().join(&self.key)
    }

    /// Makes [`Self::data_dir`], and records whose it is so that `doctor` can tell when that folder is gone.
    pub fn create_data_dir(&self) -> io::Result<PathBuf> {
        let origin = self.data_dir().join(Self::ORIGIN_FILE);
        if !origin.exists() {
            disk::write_private(&origin, self.dir.to_string_lossy().as_bytes())?;
        }
        Ok(self.data_dir())
    }

    pub fn secrets_file(&self) -> PathBuf {
        self.data_dir().join("secrets.json")
    }

    pub fn store_file(&self, component: &str) -> PathBuf {
        self.data_dir().join("stores").join(format!("{}.sqlite", component.to_lowercase()))
    }

    /// The arguments that make another command mean this folder.
    pub fn arguments(&self) -> Vec<String> {
        let mut arguments = vec!["--dir".to_owned(), self.dir.display().to_string()];
        if let Some(profile) = &self.profile {
            arguments.extend(["--profile".to_owned(), profile.clone()]);
        }
        if let Some(config) = &self.explicit_config {
            arguments.extend(["--config".to_owned(), config.display().to_string()]);
        }
        arguments
    }

    /// A command line for a person to run, such as `mcp-wasm-host grant --dir D files --read P`.
    pub fn command(&self, subcommand: &str, rest: &[&str]) -> String {
        let arguments = self.arguments();
        let words: Vec<_> = arguments.iter().map(String::as_str).chain(rest.iter().copied()).map(shell_word).collect();
        format!("mcp-wasm-host {subcommand} {}", words.join(" "))
    }
}

/// Clients start the host with no shell, so `~` is ours to expand.
fn absolute(path: &Path) -> Result<PathBuf, FolderError> {
    std::path::absolute(expand_home(path)).map_err(|error| FolderError::Unresolved(path.into(), error))
}

/// Resolves as much of an absolute path as exists.
pub fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.into(),
    })
}
