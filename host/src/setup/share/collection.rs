//! Adds, restores, updates and removes the components that a tools folder takes from elsewhere.
//!
//! Nothing changes until the download is whole, has the right digest and loads.

use std::path::PathBuf;
use std::sync::Arc;

use super::bindings::{Binding, Bindings};
use super::download::download;
use super::lock_file::{Entry, LockFile};
use super::{Digest, ShareError, Source, check_name, file_named};
use crate::capability::store::Stores;
use crate::config::{ConfigError, Folder, Overrides, Policy, Secrets};
use crate::loader::{Component, Loader};
use crate::setup::files::{lock, naming, replace_file};
use crate::setup::grants::{self, Grant};

pub struct Request {
    pub name: String,
    pub source: Source,
    /// Without one, whatever the source holds now.
    pub digest: Option<Digest>,
    /// A person has said that this source may have what the name already has.
    pub is_trusted: bool,
}

pub struct Installed {
    pub file: PathBuf,
    pub digest: Digest,
    /// `None` if the folder already had this very file.
    pub component: Option<Arc<Component>>,
    /// Where an edited file went, to make room.
    pub set_aside: Option<PathBuf>,
}

pub struct Removed {
    pub file: Option<PathBuf>,
    pub set_aside: Option<PathBuf>,
    /// Which of grants, secrets and a store the name had.
    pub belongings: Vec<&'static str>,
}

/// The file that has a name now.
struct Present {
    path: PathBuf,
    digest: Digest,
}

pub struct Collection {
    pub folder: Folder,
    pub policy: Policy,
    stores: Stores,
    lock_file: LockFile,
    bindings: Bindings,
    _turn: std::fs::File,
}

impl Collection {
    /// Waits for any other command that is changing this folder's collection.
    pub fn open(folder: Folder) -> Result<Self, ShareError> {
        let _turn = lock(&folder.create_data_dir()?.join("sources.lock"))?;
        let policy = Policy::load(&folder, Overrides::default())?;
        let stores = Stores::new(&folder, policy.config.store.as_deref())?;
        let (lock_file, bindings) = (LockFile::load(&folder.dir)?, Bindings::load(&folder)?);
        Ok(Self { folder, policy, stores, lock_file, bindings, _turn })
    }

    /// What the lock file asks for under these names, or with none under every name.
    pub fn locked(&self, names: &[String]) -> Result<Vec<Request>, ShareError> {
        let request = |(name, entry): (&String, &Entry)| Request {
            name: name.clone(),
            source: entry.source.clone(),
            digest: Some(entry.digest.clone()),
            is_trusted: false,
        };
        if names.is_empty() {
            return Ok(self.lock_file.components.iter().map(request).collect());
        }
        names.iter().map(|name| self.lock_file.get(name).map(request).ok_or_else(|| self.not_added(name))).collect()
    }

    pub async fn install(&mut self, request: &Request) -> Result<Installed, ShareError> {
        let Request { name, source, digest: wanted, .. } = request;
        check_name(name)?;
        let present = self.present(name)?;
        let (is_bound, locked) = (self.bindings.get(name).is_some(), self.lock_file.get(name));
        let is_locked = |file: &&Present| locked.is_some_and(|(_, entry)| entry.digest == file.digest);
        let locked_file = present.as_ref().filter(is_locked);
        match (self.check_claim(request).await, locked_file) {
            // The folder came with its files, and was granted things since. No code changes, and no source gains.
            (Err(ShareError::OtherSource { .. }), Some(file)) if !is_bound && wanted.as_ref() == Some(&file.digest) => {
                let (file, digest) = (file.path.clone(), file.digest.clone());
                return Ok(Installed { file, digest, component: None, set_aside: None });
            }
            (claim, _) => claim?,
        }
        if let Some(file) = present.as_ref().filter(|_| !is_bound && locked_file.is_none() && !request.is_trusted) {
            return Err(ShareError::NameTaken(file.path.clone()));
        }

        let installed = match present {
            Some(Present { path, digest }) if wanted.as_ref() == Some(&digest) => {
                Installed { file: path, digest, component: None, set_aside: None }
            }
            present => self.replace(request, present).await?,
        };
        self.bind(request, &installed.digest)?;
        let entry = Entry { source: source.clone(), digest: installed.digest.clone() };
        // A restore leaves the lock file alone, since it may be read-only.
        if self.lock_file.get(name).is_none_or(|(_, locked)| *locked != entry) {
            self.lock_file.remove(name);
            self.lock_file.components.insert(name.clone(), entry);
            self.lock_file.save(&self.folder.dir)?;
        }
        Ok(installed)
    }

    async fn replace(&mut self, request: &Request, present: Option<Present>) -> Result<Installed, ShareError> {
        let Request { name, source, digest: wanted, .. } = request;
        let bytes = download(source, wanted.as_ref()).await?;
        let digest = Digest::of(&bytes);
        if let Some(same) = present.as_ref().filter(|file| file.digest == digest) {
            return Ok(Installed { file: same.path.clone(), digest, component: None, set_aside: None });
        }
        let file_name = format!("{name}.{}", source.name_and_extension().1);
        let component = self.prove(name, &file_name, &bytes).await?;

        let set_aside = present.as_ref().map(|old| self.keep_if_edited(name, old)).transpose()?.flatten();
        // Before the file, so that a crash never leaves code without its source.
        self.bind(request, &digest)?;
        let file = self.folder.dir.join(file_name);
        if let Some(old) = present.filter(|old| old.path != file) {
            std::fs::remove_file(&old.path).map_err(naming(&old.path))?;
        }
        replace_file(&file, &bytes)?;
        Ok(Installed { file, digest, component: Some(component), set_aside })
    }

    /// Loads the file as a server would, but from outside the folder.
    async fn prove(&self, name: &str, file_name: &str, bytes: &[u8]) -> Result<Arc<Component>, ShareError> {
        let scratch = tempfile::tempdir()?;
        let staged = scratch.path().join(file_name);
        std::fs::write(&staged, bytes)?;
        let loader = Loader::thorough(self.folder.clone(), &self.policy.config)?;
        let loaded = loader.load_file(&staged, self.policy.settings(name)).await;
        loaded.map_err(|error| ShareError::DoesNotLoad(error.to_string()))
    }

    /// Grants, secrets and the store stay, for the same source to find again, unless `purge` is set.
    pub async fn remove(&mut self, name: &str, purge: bool) -> Result<Removed, ShareError> {
        let (present, belongings) = (self.present(name)?, self.belongings(name).await?);
        let is_added = self.lock_file.get(name).is_some() || self.bindings.get(name).is_some();
        if !is_added && (!purge || present.is_some() || belongings.is_empty()) {
            return Err(self.not_added(name));
        }
        let set_aside = present.as_ref().map(|file| self.keep_if_edited(name, file)).transpose()?.flatten();
        if let Some(file) = &present {
            std::fs::remove_file(&file.path).map_err(naming(&file.path))?;
        }
        if self.lock_file.get(name).is_some() {
            self.lock_file.remove(name);
            self.lock_file.save(&self.folder.dir)?;
        }
        if purge {
            grants::revoke(&self.folder, name, &[])?;
            for key in self.secrets(name)? {
                grants::secrets::remove(&self.folder, name, &key)?;
            }
            self.stores.erase(name).await?;
            self.bindings.set(&self.folder, name, None)?;
        }
        Ok(Removed { file: present.map(|file| file.path), set_aside, belongings })
    }

    /// A name goes to a new source only when it has nothing to inherit. One that had another source may have
    /// grants that we cannot see, in another `--config` file or a client's `--allow`, so it stays taken until purged.
    async fn check_claim(&self, request: &Request) -> Result<(), ShareError> {
        let Request { name, source, is_trusted, .. } = request;
        let claim = match self.bindings.get(name) {
            _ if *is_trusted => return Ok(()),
            Some(binding) if binding.origin == source.origin() => return Ok(()),
            Some(binding) => format!("belongs to {}", binding.origin),
            None => match self.belongings(name).await?.as_slice() {
                [] => return Ok(()),
                belongings => format!("already has {}", belongings.join(" and ")),
            },
        };
        Err(ShareError::OtherSource {
            name: name.clone(),
            claim,
            purge: self.folder.command("remove", &["--purge", name]),
            trust: self.folder.command("add", &["--trust", "--name", name, &source.to_string()]),
        })
    }

    async fn belongings(&self, name: &str) -> Result<Vec<&'static str>, ShareError> {
        let entry = self.policy.config.components.get(&name.to_lowercase());
        let kinds = [
            ("grants", entry.is_some_and(|entry| !Grant::all_in(entry).is_empty())),
            ("secrets", !self.secrets(name)?.is_empty()),
            ("a store", self.stores.holds_data(name).await?),
        ];
        Ok(kinds.into_iter().filter_map(|(kind, is_held)| is_held.then_some(kind)).collect())
    }

    fn secrets(&self, name: &str) -> Result<Vec<String>, ConfigError> {
        let unreadable = |error| ConfigError::Unreadable(self.folder.secrets_file(), error);
        let mut secrets = Secrets::load(&self.folder).map_err(unreadable)?;
        Ok(secrets.components.remove(&name.to_lowercase()).unwrap_or_default().into_keys().collect())
    }

    fn present(&self, name: &str) -> Result<Option<Present>, ShareError> {
        let Some(path) = file_named(&self.folder.dir, name) else { return Ok(None) };
        Ok(Some(Present { digest: Digest::of(&std::fs::read(&path).map_err(naming(&path))?), path }))
    }

    /// Copies a file that we did not install, or that was changed since, to a name that is not served.
    fn keep_if_edited(&self, name: &str, file: &Present) -> Result<Option<PathBuf>, ShareError> {
        if self.bindings.get(name).is_some_and(|binding| binding.digest == file.digest) {
            return Ok(None);
        }
        let copy = file.path.with_added_extension(format!("{}.bak", file.digest.short()));
        replace_file(&copy, &std::fs::read(&file.path)?)?;
        Ok(Some(copy))
    }

    fn bind(&mut self, request: &Request, digest: &Digest) -> Result<(), ShareError> {
        let binding = Binding { origin: request.source.origin(), digest: digest.clone() };
        Ok(self.bindings.set(&self.folder, &request.name, Some(binding))?)
    }

    fn not_added(&self, name: &str) -> ShareError {
        ShareError::NotAdded { name: name.into(), lock_file: LockFile::path(&self.folder.dir) }
    }
}
