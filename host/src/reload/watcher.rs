//! Turns file events into hints to look again.
//!
//! A watch ends when its folder is deleted or swapped, and some file systems send nothing at all, so the reloader
//! renews the watches after each look, and looks now and then without a hint.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::config::resolved;

/// A save is several events. Look when they pause for this long, or after `MAX_PAUSES` such waits.
const PAUSE: Duration = Duration::from_millis(2);
const MAX_PAUSES: usize = 25;

#[derive(Default)]
struct Shared {
    /// The tools folder, resolved. Everything directly in it matters.
    folder: PathBuf,
    /// Other paths that matter, as do the folders that lead to them.
    paths: BTreeSet<PathBuf>,
    touched: HashSet<OsString>,
    are_watches_stale: bool,
}

#[derive(Default)]
pub struct Watcher {
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    shared: Arc<Mutex<Shared>>,
    hint: Arc<Notify>,
}

impl Watcher {
    pub fn start() -> Self {
        let mut this = Self::default();
        let (shared, hint) = (this.shared.clone(), this.hint.clone());
        let handle = move |event: notify::Result<notify::Event>| {
            if event.ok().is_none_or(|event| shared.lock().note(&event)) {
                hint.notify_one();
            }
        };
        // Opening a file is an event by default, and a look would then cause the next.
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        let warn = |error: &notify::Error| {
            tracing::warn!(error = error.to_string(), "cannot watch files, so changes take seconds")
        };
        this.watcher = RecommendedWatcher::new(handle, config).inspect_err(warn).ok();
        this
    }

    /// Watches the tools folder and `others`. Returns whether a watch is new, and so may have missed a change.
    pub fn follow(&mut self, folder: &Path, others: impl IntoIterator<Item = PathBuf>) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        // Both the link and its target, for a path that is a symlink.
        let both_ends = |path: PathBuf| {
            [path.parent().zip(path.file_name()).map(|(dir, name)| resolved(dir).join(name)), Some(resolved(&path))]
        };
        let paths: BTreeSet<_> = others.into_iter().chain([folder.to_owned()]).flat_map(both_ends).flatten().collect();
        let folder = resolved(folder);
        let nearest_folder =
            |path: &PathBuf| path.ancestors().skip(1).find(|parent| parent.is_dir()).map(Path::to_owned);
        let wanted: BTreeSet<_> =
            paths.iter().filter_map(nearest_folder).chain(folder.is_dir().then(|| folder.clone())).collect();
        let are_stale = {
            let mut shared = self.shared.lock();
            (shared.folder, shared.paths) = (folder, paths);
            std::mem::take(&mut shared.are_watches_stale)
        };
        for gone in self.watched.extract_if(.., |path| are_stale || !wanted.contains(path)) {
            // It fails if the folder, and its watch with it, is gone already.
            _ = watcher.unwatch(&gone);
        }
        let mut is_any_new = false;
        for path in wanted {
            if !self.watched.contains(&path) && watcher.watch(&path, RecursiveMode::NonRecursive).is_ok() {
                is_any_new |= self.watched.insert(path);
            }
        }
        is_any_new
    }

    pub async fn hinted(&self) {
        self.hint.notified().await;
    }

    /// Waits for a burst of events to end, and returns the names of the files that it touched.
    pub async fn settled(&self) -> HashSet<OsString> {
        for _ in 0..MAX_PAUSES {
            if tokio::time::timeout(PAUSE, self.hint.notified()).await.is_err() {
                break;
            }
        }
        std::mem::take(&mut self.shared.lock().touched)
    }
}

impl Shared {
    /// Returns whether the event matters.
    fn note(&mut self, event: &notify::Event) -> bool {
        let mut matters = event.need_rescan();
        for path in &event.paths {
            if path.parent() == Some(&self.folder) {
                self.touched.extend(path.file_name().map(OsString::from));
                matters = true;
            } else if let Some(next) = self.paths.range(path.clone()..).next().filter(|next| next.starts_with(path)) {
                let is_folder = next != path || *path == self.folder;
                self.are_watches_stale |=
                    is_folder && !matches!(event.kind, notify::EventKind::Modify(notify::event::ModifyKind::Any));
                matters = true;
            }
        }
        matters
    }
}
