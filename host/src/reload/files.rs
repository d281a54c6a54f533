//! What the reloader knows about one name in the tools folder.

use std::sync::Arc;
use std::time::Instant;

use tokio::task::AbortHandle;

use crate::catalog::Entry;
use crate::loader::{Component, LoadError, Source};

/// Dropping it stops the job, and the result of one that had just finished is ignored.
pub struct Job(pub AbortHandle);

impl Drop for Job {
    fn drop(&mut self) {
        self.0.abort();
    }
}

#[derive(Default)]
pub struct FileState {
    /// As last seen. More than one is an error.
    pub sources: Vec<Source>,
    pub serving: Option<Arc<Component>>,
    pub error: Option<LoadError>,
    /// Loads the newest version of the file.
    pub load: Option<Job>,
    /// Applies new grants to the version that serves. It is apart from `load`, which may compile for minutes.
    pub regrant: Option<Job>,
    pub missing_since: Option<Instant>,
    /// Whether the first scan still waits for this file.
    pub is_awaited: bool,
}

impl FileState {
    pub fn file(&self) -> &str {
        &self.sources[0].file
    }

    pub fn entry(&self) -> Entry {
        Entry {
            name: self.sources[0].name.as_str().into(),
            file: self.file().into(),
            component: self.serving.clone(),
            error: self.error.as_ref().map(|error| error.to_string().into()),
        }
    }
}
