//! Folders that a component may open.
//!
//! wasmtime confines each path to its granted folder. This adds what it leaves open: guests can make no symlinks
//! and open no FIFOs or devices. It also mounts an empty `/`, since without one the guest's libc fails a path
//! outside the grants by itself, and the host never learns what to suggest.

mod components;
mod modules;
mod paths;

use std::collections::HashMap;
use std::path::PathBuf;

use wasmtime_wasi::{FsPerms, WasiCtxBuilder, WasiView};

pub use components::guard_components;
pub use modules::guard_modules;
pub use paths::guest_path;

use super::{Capabilities, Denial, descriptors};
use crate::config::{Access, FolderGrant, Home, disk};

pub const LIBRARY_MOUNT: &str = "/.lib";
const ROOT: &str = "/";
const MAX_PATH_BYTES: usize = 4096;

const NO_SYMLINKS: &str = "a tool may not create, move or link symlinks";
const NO_SPECIAL_FILES: &str = "it is a FIFO, socket or device, and a tool may open only files and folders";
const NO_WAY_OUT: &str = "it leads out of the granted folder by `..` or a symlink, or the system refuses it";

pub struct Files {
    /// By the path that the guest sees.
    mounts: Vec<(String, FolderGrant)>,
    empty_folder: PathBuf,
    /// Whether a component's file operations run on its own thread. Sending each to another costs fifty times more.
    pub are_inline: bool,
}

impl Files {
    pub fn new(grants: &[FolderGrant], library: Option<FolderGrant>, home: &Home) -> Self {
        let granted = grants.iter().map(|grant| (guest_path(&grant.path), grant.clone()));
        let mounts = granted.chain(library.map(|library| (LIBRARY_MOUNT.to_owned(), library))).collect();
        Self { mounts, empty_folder: home.cache.join("empty"), are_inline: !grants.is_empty() }
    }

    /// Opens the folders as they are now, and names those that opened, in order.
    fn attach(&self, wasi: &mut WasiCtxBuilder) -> Vec<String> {
        let mut attached = Vec::new();
        _ = disk::create_private_dir(&self.empty_folder);
        if wasi.preopened_dir(&self.empty_folder, ROOT, FsPerms::ReadOnly).is_ok() {
            attached.push(ROOT.to_owned());
        }
        for (mount, grant) in &self.mounts {
            let is_in_place = dunce::canonicalize(&grant.path).is_ok_and(|now| now == grant.resolved);
            let perms = if grant.access == Access::Write { FsPerms::ReadWrite } else { FsPerms::ReadOnly };
            if is_in_place && wasi.preopened_dir(&grant.resolved, mount, perms).is_ok() {
                attached.push(mount.clone());
            }
        }
        attached
    }

    fn grant_of(&self, path: &str) -> Option<&FolderGrant> {
        let holding = self.mounts.iter().filter(|(mount, _)| paths::is_within(path, mount));
        holding.max_by_key(|(mount, _)| mount.len()).map(|(_, grant)| grant)
    }

    /// Whether a guest that walks down to one of its folders passes this path.
    fn is_on_the_way(&self, path: &str) -> bool {
        self.mounts.iter().any(|(mount, _)| path != mount && paths::is_within(mount, path))
    }
}

/// The guest's path of each folder that it has open, by handle.
#[derive(Default)]
pub struct OpenFolders(HashMap<u32, String>);

/// A path as a guest passes it: relative to an open folder.
#[derive(Clone)]
struct Target {
    /// Absolute, with `..` applied.
    path: String,
    is_outside_grants: bool,
}

/// For work under `off_io_thread` with `may_block`, which moves to the disk pool when it first waits.
pub async fn move_to_disk_thread() {
    tokio::task::yield_now().await;
}

impl Capabilities {
    /// Whether the guest could block its thread on the disk without first asking for its folders.
    pub fn holds_granted_folders(&self) -> bool {
        self.grants.files.are_inline && !self.folders.0.is_empty()
    }

    /// Opening waits until a guest asks, so that one that uses no files pays nothing.
    async fn open_folders(&mut self, are_inline: bool) -> Vec<String> {
        // Some C libraries ask as they start. With no folder granted, the answer never changes.
        if !self.grants.files.mounts.is_empty() {
            self.witness.note_look();
        }
        if self.grants.may_block() {
            move_to_disk_thread().await;
        }
        let grants = self.grants.clone();
        let open = move || {
            let mut builder = WasiCtxBuilder::new();
            builder.allow_blocking_current_thread(are_inline);
            (grants.files.attach(&mut builder), std::mem::take(builder.build().filesystem()))
        };
        // A granted folder may be a share that does not answer, or wait for the user's consent.
        let (attached, filesystem) = match are_inline || self.grants.files.mounts.is_empty() {
            true => open(),
            false => wasmtime_wasi::runtime::spawn_blocking(open).await,
        };
        *self.wasi.ctx().ctx.filesystem() = filesystem;
        attached
    }

    /// A preview 1 module has its folders from the start, after its three standard streams.
    pub async fn open_module_folders(&mut self) {
        // Never inline: wasmtime would then also sleep inline, past any timeout.
        self.folders = OpenFolders((3..).zip(self.open_folders(false).await).collect());
    }

    fn target(&self, folder: u32, relative: &str) -> Target {
        let base = self.folders.0.get(&folder).map_or("", String::as_str);
        let relative = &relative[..relative.floor_char_boundary(MAX_PATH_BYTES)];
        Target { path: paths::join(base, relative), is_outside_grants: base == ROOT }
    }

    /// Records the denial if there is none.
    fn has_room_for(&self, target: &Target) -> bool {
        let has_room = self.grants.descriptors.has_room();
        if !has_room {
            self.forbid(target, descriptors::TOO_MANY);
        }
        has_room
    }

    fn note_opened(&mut self, handle: u32, target: &Target) {
        self.grants.descriptors.count_files(self.wasi.ctx().table);
        self.folders.0.insert(handle, target.path[..target.path.floor_char_boundary(MAX_PATH_BYTES)].to_owned());
    }

    fn deny(&self, target: &Target, access: Access) {
        let path = paths::host_path(&target.path);
        match self.grants.files.grant_of(&target.path).filter(|_| !target.is_outside_grants) {
            _ if paths::is_within(&target.path, LIBRARY_MOUNT) => {}
            Some(grant) if grant.access == Access::Write || access == Access::Read => self.forbid(target, NO_WAY_OUT),
            _ => self.denials.record(Denial::Path(path, access)),
        }
    }

    /// Of the two ends of a rename, the one that lacks a write grant.
    fn blamed(&self, source: Target, destination: Target) -> Target {
        let is_writable = self.grants.files.grant_of(&source.path).is_some_and(|grant| grant.access == Access::Write);
        if is_writable { destination } else { source }
    }

    fn forbid(&self, target: &Target, reason: &'static str) {
        self.denials.record(Denial::Forbidden(paths::host_path(&target.path), reason));
    }
}
