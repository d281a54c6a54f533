//! The configuration file, as written.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Auth, Folder, FolderGrant, HostPattern, Http, LimitOverrides, Server, disk};
use crate::tool::InstanceKind;

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("cannot read {0:?}: {1}")]
    Unreadable(PathBuf, io::Error),
    #[error("the configuration file {0:?} does not exist; check the path after --config")]
    Missing(PathBuf),
    #[error("the configuration file {0:?} is not valid: {1}")]
    Invalid(PathBuf, String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Config {
    /// The format of this file; 1 if left out.
    pub version: Option<u32>,
    /// A `redis://` URL that replaces the embedded store.
    pub store: Option<String>,
    pub limits: LimitOverrides,
    pub server: Server,
    pub http: Http,
    pub auth: Option<Auth>,
    /// By lower-case name.
    pub components: BTreeMap<String, ComponentConfig>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct ComponentConfig {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub net: Vec<HostPattern>,
    pub env: Vec<String>,
    pub instance: Option<InstanceKind>,
    pub limits: LimitOverrides,
    /// A caller needs one of these to see the component. If there are none, every caller sees it.
    pub scopes: Vec<String>,
}

impl Config {
    pub fn load(folder: &Folder) -> Result<Self, ConfigError> {
        let path = folder.config_file();
        match disk::read_text(&path) {
            Ok(Some(text)) => Self::parse(&text, &path),
            Ok(None) if folder.explicit_config.is_some() => Err(ConfigError::Missing(path)),
            Ok(None) => Ok(Self::default()),
            Err(error) => Err(ConfigError::Unreadable(path, error)),
        }
    }

    /// `path` only names the file in an error.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        let config = toml::from_str::<Self>(text).map_err(|error| describe(&error, text));
        config.and_then(Self::checked).map_err(|reason| ConfigError::Invalid(path.into(), reason))
    }

    /// Whether the parts that are read only at start are the same.
    pub fn serves_like(&self, other: &Self) -> bool {
        (&self.store, &self.server, &self.http, &self.auth) == (&other.store, &other.server, &other.http, &other.auth)
    }

    fn checked(mut self) -> Result<Self, String> {
        if let Some(version) = self.version.filter(|version| *version != 1) {
            return Err(format!("it has `version = {version}`, but this host reads version 1; upgrade mcp-wasm-host"));
        }
        for (name, component) in std::mem::take(&mut self.components) {
            component.check().map_err(|reason| format!("in [components.{name}], {reason}"))?;
            if self.components.insert(name.to_lowercase(), component).is_some() {
                return Err(format!("[components.{name}] appears twice, in different letter case; merge the two"));
            }
        }
        Ok(self)
    }
}

impl ComponentConfig {
    pub fn check(&self) -> Result<(), String> {
        for path in self.read.iter().chain(&self.write) {
            FolderGrant::absolute(path).map_err(|error| error.to_string())?;
        }
        // Without the value, which is probably a secret.
        match self.env.iter().find(|name| name.is_empty() || name.contains(['=', '\0'])) {
            Some(entry) => Err(format!(
                "the `env` entry {:?} must be a variable's name alone; `mcp-wasm-host secret set` stores a value",
                entry.split('=').next().unwrap_or_default()
            )),
            None => Ok(()),
        }
    }
}

/// The place and the key, but not the line's value, which may hold a password.
fn describe(error: &toml::de::Error, text: &str) -> String {
    let Some(before) = error.span().and_then(|span| text.get(..span.start)) else { return error.message().into() };
    let line = before.rsplit('\n').next().unwrap_or_default();
    let key = line.split_once('=').map(|(key, _)| format!(" (`{}`)", key.trim())).unwrap_or_default();
    let hint = if line.contains(":\\") { "; write a Windows path in single quotes" } else { "" };
    let (row, column) = (before.matches('\n').count() + 1, line.chars().count() + 1);
    format!("line {row}, column {column}{key}: {}{hint}", error.message())
}
