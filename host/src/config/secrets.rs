//! Values that a person stored for components, in a file that only that person can read.

use std::collections::BTreeMap;
use std::io;

use super::{Folder, disk};

/// Has no `Debug`, so that it cannot reach a log.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Secrets {
    /// By lower-case component name, then by variable.
    pub components: BTreeMap<String, BTreeMap<String, String>>,
}

impl Secrets {
    pub fn load(folder: &Folder) -> io::Result<Self> {
        Ok(Self { components: disk::read_json(&folder.secrets_file())? })
    }

    pub fn save(&self, folder: &Folder) -> io::Result<()> {
        folder.create_data_dir()?;
        disk::write_json(&folder.secrets_file(), &self.components)
    }
}
