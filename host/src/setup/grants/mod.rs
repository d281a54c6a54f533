//! Records what a person grants to a component, and takes it back.

mod document;
mod grant;
pub mod needs;
pub mod secrets;

use std::path::PathBuf;

pub use grant::{Grant, check_variable};

use self::document::Document;
use super::user_file::{self, FileError, cannot};
use crate::config::{Config, ConfigError, Folder, FolderGrant, GrantError, PatternError, Pins, disk};

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Folder(#[from] GrantError),
    #[error(transparent)]
    Host(#[from] PatternError),
    #[error("{0:?} must be a variable's name alone; `mcp-wasm-host secret set` asks for a value and stores it")]
    NotAVariable(String),
    #[error("this host does not understand the need; upgrade mcp-wasm-host, or tell the component's author")]
    UnknownNeed,
    #[error("there is no component {name:?} {place}; {hint}")]
    UnknownComponent { name: String, place: String, hint: String },
    #[error("{component:?} has no grant `{grant}`, so nothing was revoked; it has {held}")]
    NotGranted { component: String, grant: String, held: String },
}

/// The one of `known` that `name` means. `place` completes "there is no component NAME …".
pub fn find_component(name: &str, known: &[String], place: String) -> Result<String, EditError> {
    let lower = name.to_lowercase();
    if let Some(found) = known.iter().find(|candidate| candidate.to_lowercase() == lower) {
        return Ok(found.clone());
    }
    let similarity = |candidate: &&String| strsim::jaro_winkler(&candidate.to_lowercase(), &lower);
    let closest = known.iter().max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    let hint = match closest {
        None => "check --dir, --profile and --config".to_owned(),
        Some(closest) if similarity(&closest) > 0.8 => format!("did you mean {closest:?}?"),
        Some(_) => format!("a component is named after its file, not its tools; choose from {known:?}"),
    };
    Err(EditError::UnknownComponent { name: name.to_owned(), place, hint })
}

/// Adds all of the grants or none. Gives every grant that the component then has.
pub fn grant(folder: &Folder, component: &str, grants: &[Grant]) -> Result<Vec<Grant>, EditError> {
    let _lock = user_file::lock(&folder.home)?;
    let mut file = ConfigFile::open(folder)?;
    let mut pins = Pins::load(folder).map_err(cannot("read the granted paths in", folder.data_dir()))?;
    for grant in grants {
        if let Grant::Folder(access, path) = grant {
            pins.pin(&FolderGrant::check(folder, path, *access)?);
        }
        file.document.add(component, grant);
    }
    // The pins go first, since a running server reads them as soon as the configuration changes.
    folder.create_data_dir().and_then(|_| pins.save(folder)).map_err(cannot("write to", folder.data_dir()))?;
    Ok(file.save()?.components.get(&component.to_lowercase()).map(Grant::all_in).unwrap_or_default())
}

#[derive(Debug)]
pub struct Revoked {
    pub removed: Vec<Grant>,
    pub remaining: Vec<Grant>,
}

/// Removes these grants, or with none all of the component's. Its limits, scopes, secrets and store stay.
pub fn revoke(folder: &Folder, component: &str, grants: &[Grant]) -> Result<Revoked, EditError> {
    let _lock = user_file::lock(&folder.home)?;
    let mut file = ConfigFile::open(folder)?;
    let held = Grant::all_in(file.config.components.get(&component.to_lowercase()).unwrap_or(&Default::default()));
    if let Some(absent) = grants.iter().find(|grant| !held.iter().any(|other| grant.reaches_same(other))) {
        return Err(EditError::NotGranted {
            component: component.to_owned(),
            grant: absent.to_string(),
            held: Grant::list(&held),
        });
    }
    let is_revoked = |old: &Grant| grants.is_empty() || grants.iter().any(|grant| grant.reaches_same(old));
    let (removed, remaining): (Vec<_>, Vec<_>) = held.into_iter().partition(is_revoked);
    if !removed.is_empty() {
        removed.iter().for_each(|grant| file.document.remove(component, grant));
        file.save()?;
    }
    Ok(Revoked { removed, remaining })
}

struct ConfigFile {
    path: PathBuf,
    before: Option<String>,
    config: Config,
    document: Document,
}

impl ConfigFile {
    fn open(folder: &Folder) -> Result<Self, EditError> {
        let path = folder.config_file();
        let before = disk::read_text(&path).map_err(cannot("read", &path))?;
        if before.is_none() && folder.explicit_config.is_some() && !path.with_file_name("").is_dir() {
            return Err(ConfigError::Missing(path).into());
        }
        let heading = format!("# Grants and limits for the tools in {:?}.\nversion = 1\n", folder.dir);
        let text = before.as_deref().unwrap_or(&heading);
        let config = Config::parse(text, &path)?;
        let document = Document::parse(text).map_err(|error| ConfigError::Invalid(path.clone(), error))?;
        Ok(Self { path, before, config, document })
    }

    fn save(self) -> Result<Config, EditError> {
        let text = self.document.text();
        let config = Config::parse(&text, &self.path)?;
        if self.before.as_ref() != Some(&text) {
            user_file::replace(&self.path, &text)?;
        }
        Ok(config)
    }
}
