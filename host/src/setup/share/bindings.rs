//! Which source each name of a tools folder belongs to.
//!
//! Grants, secrets and stores go by name. This record is kept with them, in the data folder, where nobody who
//! supplies the tools folder or its lock file can change it.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Digest;
use crate::config::{Folder, disk};
use crate::setup::files::naming;

#[derive(Serialize, Deserialize)]
pub struct Binding {
    pub origin: String,
    /// Of the file that was last installed.
    pub digest: Digest,
}

/// By lower-case name.
pub struct Bindings(BTreeMap<String, Binding>);

impl Bindings {
    fn path(folder: &Folder) -> PathBuf {
        folder.data_dir().join("sources.json")
    }

    pub fn load(folder: &Folder) -> io::Result<Self> {
        let path = Self::path(folder);
        disk::read_json(&path).map(Self).map_err(naming(&path))
    }

    pub fn get(&self, name: &str) -> Option<&Binding> {
        self.0.get(&name.to_lowercase())
    }

    /// Saves at once. `None` frees the name.
    pub fn set(&mut self, folder: &Folder, name: &str, binding: Option<Binding>) -> io::Result<()> {
        match binding {
            Some(binding) => self.0.insert(name.to_lowercase(), binding),
            None => self.0.remove(&name.to_lowercase()),
        };
        disk::write_json(&Self::path(folder), &self.0)
    }
}
