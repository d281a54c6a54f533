//! What applies to each component, once the file, the flags, the secrets and the disk have been consulted.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::folder::resolved;
use super::{
    Access, ComponentConfig, Config, ConfigError, Folder, FolderGrant, GrantError, HostPattern, LimitOverrides, Limits,
    Pins, Secrets, expand_home,
};
use crate::tool::{InstanceKind, Need, NeedKind};

/// What the command line adds to the file.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    pub limits: LimitOverrides,
    /// By lower-case name. Only the grants are used.
    pub components: BTreeMap<String, ComponentConfig>,
}

/// Has no `Debug`, since `env` holds secrets.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settings {
    pub limits: Limits,
    pub folders: Vec<FolderGrant>,
    /// Granted folders that are not in force, each with the reason.
    pub refused: Vec<(PathBuf, String)>,
    pub net: Vec<HostPattern>,
    pub env: BTreeMap<String, String>,
    pub instance: Option<InstanceKind>,
    pub scopes: Vec<String>,
}

impl Settings {
    pub fn meets(&self, need: &Need) -> bool {
        let wanted = need.value.as_deref();
        match need.kind {
            NeedKind::Read | NeedKind::Write => self.folders.iter().any(|grant| {
                (need.kind == NeedKind::Read || grant.access == Access::Write)
                    && wanted.is_none_or(|path| expand_home(Path::new(path)).starts_with(&grant.path))
            }),
            NeedKind::Net => self
                .net
                .iter()
                .any(|grant| wanted.is_none_or(|host| host.parse().is_ok_and(|host| grant.covers(&host)))),
            NeedKind::Env | NeedKind::Secret => wanted.is_some_and(|name| self.env.contains_key(name)),
            NeedKind::Unknown => false,
        }
    }

    /// Whether an instance made under `earlier` has all that it would get now, and no more.
    pub fn has_grants_of(&self, earlier: &Self) -> bool {
        // A folder that goes missing changes nothing. One that appears must be opened anew.
        let is_same = |(now, then): (&FolderGrant, &FolderGrant)| {
            FolderGrant { identity: now.identity.or(then.identity), ..now.clone() } == *then
        };
        (self.folders.len(), &self.net, &self.env, self.instance)
            == (earlier.folders.len(), &earlier.net, &earlier.env, earlier.instance)
            && self.folders.iter().zip(&earlier.folders).all(is_same)
    }

    /// Whether a guest that runs under `earlier` has nothing that these settings deny.
    pub fn grants_all_of(&self, earlier: &Self) -> bool {
        let has_folder = |old: &FolderGrant| {
            let suffices = |new: &FolderGrant| new.access == Access::Write || old.access == Access::Read;
            self.folders.iter().any(|new| old.resolved.starts_with(&new.resolved) && suffices(new))
        };
        earlier.folders.iter().all(has_folder)
            && earlier.net.iter().all(|host| self.net.contains(host))
            && earlier.env.iter().all(|(name, value)| self.env.get(name) == Some(value))
    }
}

/// Everything that a person has decided about one tools folder.
#[derive(Clone)]
pub struct Policy {
    pub config: Config,
    secrets: Secrets,
    overrides: Overrides,
    settings: BTreeMap<String, Settings>,
    unlisted: Settings,
}

impl Policy {
    pub fn load(folder: &Folder, overrides: Overrides) -> Result<Self, ConfigError> {
        let (config, secrets) = (Config::load(folder)?, load_secrets(folder)?);
        let mut policy = Self { config, secrets, overrides, settings: BTreeMap::new(), unlisted: Settings::default() };
        policy.resolve(folder, load_pins(folder)?);
        Ok(policy)
    }

    /// Reads the files again. One that is broken keeps its last good contents, and the others still apply.
    pub fn refresh(&mut self, folder: &Folder) -> Result<(), ConfigError> {
        let config = Config::load(folder).map(|config| self.config = config);
        let secrets = load_secrets(folder).map(|secrets| self.secrets = secrets);
        self.resolve(folder, load_pins(folder)?);
        config.and(secrets)
    }

    pub fn settings(&self, component: &str) -> &Settings {
        self.settings.get(&component.to_lowercase()).unwrap_or(&self.unlisted)
    }

    fn resolve(&mut self, folder: &Folder, mut pins: Pins) {
        let key = self.config.server.sealing_key_file.as_deref().map(expand_home);
        let folder = &mut folder.clone();
        folder.sealing_key_file = key.and_then(|key| std::path::absolute(key).ok());
        let limits = Limits::default().with(&self.config.limits).with(&self.overrides.limits);
        self.unlisted = Settings { limits, ..Settings::default() };
        let tables = [&self.config.components, &self.overrides.components];
        let names: BTreeSet<_> =
            tables.iter().flat_map(|table| table.keys()).chain(self.secrets.components.keys()).collect();
        self.settings.clear();
        for name in names {
            let mut settings = self.unlisted.clone();
            for entry in tables.iter().filter_map(|table| table.get(name)) {
                add_entry(&mut settings, entry, folder, &mut pins);
            }
            settings.env.extend(self.secrets.components.get(name).cloned().unwrap_or_default());
            self.settings.insert(name.clone(), settings);
        }
        if let Err(error) = pins.save(folder) {
            tracing::debug!(%error, "cannot record where the granted paths lead");
        }
    }
}

fn add_entry(settings: &mut Settings, entry: &ComponentConfig, folder: &Folder, pins: &mut Pins) {
    settings.limits = settings.limits.with(&entry.limits);
    settings.instance = entry.instance.or(settings.instance);
    settings.scopes.extend(entry.scopes.iter().cloned());
    settings.net.extend(entry.net.iter().cloned());
    settings.env.extend(entry.env.iter().filter_map(|name| Some((name.clone(), std::env::var(name).ok()?))));
    for (paths, access) in [(&entry.write, Access::Write), (&entry.read, Access::Read)] {
        for path in paths {
            match pins.check(path).and_then(|()| FolderGrant::check(folder, path, access)) {
                // The guest's libc picks the longest match, so a read grant would hide the write grant around it.
                Ok(grant) if settings.folders.iter().any(|wider| includes(wider, &grant)) => {}
                Ok(grant) => settings.folders.push(grant),
                Err(error) => {
                    // It stays granted, so that its absence disturbs no running call. Opening it will fail.
                    if let GrantError::Missing(path) = &error
                        && !settings.folders.iter().any(|wider| {
                            path.starts_with(&wider.path) && (wider.access == Access::Write || access == Access::Read)
                        })
                    {
                        settings.folders.push(FolderGrant {
                            resolved: resolved(path),
                            path: path.clone(),
                            access,
                            identity: None,
                        });
                    }
                    settings.refused.push((expand_home(path), error.to_string()));
                }
            }
        }
    }
}

/// Whether `wider` already reaches `grant`, by the same path and with as much access.
fn includes(wider: &FolderGrant, grant: &FolderGrant) -> bool {
    (wider.access == Access::Write || grant.access == Access::Read)
        && grant.path.strip_prefix(&wider.path).is_ok_and(|rest| wider.resolved.join(rest) == grant.resolved)
}

fn load_secrets(folder: &Folder) -> Result<Secrets, ConfigError> {
    Secrets::load(folder).map_err(|error| ConfigError::Unreadable(folder.secrets_file(), error))
}

fn load_pins(folder: &Folder) -> Result<Pins, ConfigError> {
    Pins::load(folder).map_err(|error| ConfigError::Unreadable(Pins::file(folder), error))
}
