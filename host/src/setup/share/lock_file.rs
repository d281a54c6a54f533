//! `mcp-wasm.lock`: what to download into a tools folder. It travels with the folder, so it decides nothing else.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Digest, ShareError, Source, check_name};
use crate::config::disk;
use crate::setup::files::{naming, replace_file};

const VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub source: Source,
    pub digest: Digest,
}

#[derive(Serialize, Deserialize)]
pub struct LockFile {
    version: u32,
    #[serde(default)]
    pub components: BTreeMap<String, Entry>,
}

impl LockFile {
    pub fn path(dir: &Path) -> PathBuf {
        dir.join("mcp-wasm.lock")
    }

    pub fn load(dir: &Path) -> Result<Self, ShareError> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }

        let path = Self::path(dir);
        let Some(text) = disk::read_text(&path).map_err(naming(&path))? else {
            return Ok(Self { version: VERSION, components: BTreeMap::new() });
        };
        let invalid = |error: toml::de::Error| ShareError::BadLockFile(path.clone(), error.to_string());
        let Header { version } = toml::from_str(&text).map_err(invalid)?;
        if version != VERSION {
            return Err(ShareError::NewerLockFile(path, version));
        }
        let file: Self = toml::from_str(&text).map_err(invalid)?;
        // Names become paths.
        let names = file.components.keys().try_for_each(|name| check_name(name));
        names.map_err(|error| ShareError::BadLockFile(path, error.to_string()))?;
        Ok(file)
    }

    pub fn save(&self, dir: &Path) -> io::Result<()> {
        let entries = toml::to_string(self).map_err(io::Error::other)?;
        let text = format!("# `mcp-wasm-host add --dir FOLDER` downloads what is listed here.\n{entries}");
        replace_file(&Self::path(dir), text.as_bytes())
    }

    pub fn get(&self, name: &str) -> Option<(&String, &Entry)> {
        self.components.iter().find(|(listed, _)| listed.eq_ignore_ascii_case(name))
    }

    pub fn remove(&mut self, name: &str) {
        self.components.retain(|listed, _| !listed.eq_ignore_ascii_case(name));
    }
}
