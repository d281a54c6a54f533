//! Bounds the files and connections that one component holds open, over all of its calls, so that it cannot use up
//! the process's descriptors.

use std::any::Any;
use std::sync::{Arc, LazyLock, Weak};

use parking_lot::Mutex;
use wasmtime::component::ResourceTable;
use wasmtime_wasi::filesystem::Descriptor;

pub const TOO_MANY: &str = "the component holds too many open files and connections; its author must close them";

static SHARE: LazyLock<usize> = LazyLock::new(|| {
    // Each loaded component keeps one too, and macOS starts a process with 256.
    let limit = rlimit::increase_nofile_limit(65_536).unwrap_or(1024);
    (limit / 4).min(4096) as usize
});

/// Gives the process as many descriptors as it may have.
pub fn raise_descriptor_limit() {
    LazyLock::force(&SHARE);
}

#[derive(Default)]
pub struct Descriptors(Mutex<Vec<Weak<dyn Any + Send + Sync>>>);

impl Descriptors {
    pub fn has_room(&self) -> bool {
        let mut open = self.0.lock();
        if open.len() >= 64.min(*SHARE) {
            open.retain(|descriptor| descriptor.strong_count() > 0);
        }
        open.len() < *SHARE
    }

    /// Counts a connection for as long as the result lives.
    pub fn connection(&self) -> Option<Arc<()>> {
        let connection = self.has_room().then(|| Arc::new(()))?;
        self.0.lock().push(Arc::downgrade(&connection) as _);
        Some(connection)
    }

    /// Counts the files that were just opened. A stream keeps its file open, and so counted, after the handle is gone.
    pub fn count_files(&self, table: &mut ResourceTable) {
        let files = table.iter_mut().filter_map(|entry| match entry.downcast_ref()? {
            Descriptor::File(file) => Some(&file.file),
            Descriptor::Dir(folder) => Some(&folder.dir),
        });
        self.0.lock().extend(files.filter(|file| Arc::weak_count(file) == 0).map(|file| Arc::downgrade(file) as _));
    }
}
