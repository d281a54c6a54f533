//! Remembers the entries that `install` wrote, so that `doctor` can tell when a client has dropped one.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Client;
use crate::config::{Home, disk};
use crate::setup::user_file::{FileError, cannot};

#[derive(Debug, Serialize, Deserialize)]
pub struct Install {
    pub client: Client,
    /// The client's configuration file.
    pub file: PathBuf,
    pub name: String,
    /// The tools folder.
    pub dir: PathBuf,
}

fn path(home: &Home) -> PathBuf {
    home.data.join("installs.json")
}

pub fn load(home: &Home) -> Result<Vec<Install>, FileError> {
    disk::read_json(&path(home)).map_err(cannot("read", path(home)))
}

pub fn save(home: &Home, installs: &[Install]) -> Result<(), FileError> {
    disk::write_json(&path(home), &installs).map_err(cannot("write", path(home)))
}
