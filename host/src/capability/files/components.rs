//! Guards the path functions of `wasi:filesystem`, by shadowing wasmtime's and calling through to them.

use wasmtime::StoreContextMut;
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi::filesystem::{Descriptor, WasiFilesystemView};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::preopens::Host as _;
use wasmtime_wasi::p2::bindings::filesystem::types::{
    DescriptorFlags, DescriptorStat, DescriptorType, ErrorCode, HostDescriptor, MetadataHashValue, OpenFlags, PathFlags,
};

use super::{NO_SPECIAL_FILES, NO_SYMLINKS, Target};
use crate::capability::{Capabilities, HasCapabilities};
use crate::config::Access;

type Handle = Resource<Descriptor>;
type Checked<T> = wasmtime::Result<Result<T, ErrorCode>>;

pub fn guard_components<T: HasCapabilities>(linker: &mut Linker<T>) -> wasmtime::Result<()> {
    let mut preopens = linker.instance("wasi:filesystem/preopens@0.2.12")?;
    preopens.func_wrap_async("get-directories", |mut store: StoreContextMut<'_, T>, (): ()| {
        Box::new(async move {
            let guest = store.data_mut().capabilities();
            // Asking again gives the same descriptors, so it cannot be used to hoard them.
            if guest.folders.0.is_empty() {
                guest.open_folders(guest.grants.files.are_inline).await;
            }
            let folders = guest.filesystem().get_directories()?;
            guest.folders.0.extend(folders.iter().map(|(handle, path)| (handle.rep(), path.clone())));
            Ok((folders,))
        })
    })?;

    let mut types = linker.instance("wasi:filesystem/types@0.2.12")?;
    macro_rules! shadow {
        ($name:literal, $method:ident($($argument:ident: $type:ty),*)) => {
            types.func_wrap_async(concat!("[method]descriptor.", $name), |mut store, ($($argument,)*): ($($type,)*)| {
                Box::new(async move { Ok((store.data_mut().capabilities().$method($($argument),*).await?,)) })
            })?
        };
    }
    shadow!("open-at", open(at: Handle, follow: PathFlags, path: String, how: OpenFlags, flags: DescriptorFlags));
    shadow!("stat-at", stat(at: Handle, follow: PathFlags, path: String));
    shadow!("metadata-hash-at", identify(at: Handle, follow: PathFlags, path: String));
    shadow!("readlink-at", read_link(at: Handle, path: String));
    shadow!("create-directory-at", create_directory(at: Handle, path: String));
    shadow!("remove-directory-at", remove_directory(at: Handle, path: String));
    shadow!("unlink-file-at", unlink(at: Handle, path: String));
    shadow!("rename-at", rename(at: Handle, path: String, to: Handle, new_path: String));
    shadow!("link-at", link(at: Handle, follow: PathFlags, path: String, to: Handle, new_path: String));
    shadow!("symlink-at", symlink(at: Handle, contents: String, path: String));
    Ok(())
}

impl Capabilities {
    /// Turns wasmtime's refusal, or any failure outside the grants, into a recorded denial.
    fn checked<T>(&self, target: &Target, access: Access, result: FsResult<T>) -> Checked<T> {
        let code = match result {
            Ok(value) => return Ok(Ok(value)),
            Err(error) => error.downcast()?,
        };
        if target.is_outside_grants || code == ErrorCode::NotPermitted {
            self.deny(target, access);
            return Ok(Err(ErrorCode::Access));
        }
        Ok(Err(code))
    }

    async fn kind(&mut self, at: &Handle, follow: PathFlags, path: &str) -> Option<DescriptorType> {
        let stat = self.filesystem().stat_at(Resource::new_borrow(at.rep()), follow, path.to_owned()).await;
        stat.ok().map(|stat| stat.type_)
    }

    /// The parents of a granted folder look like the empty root, so that `realpath` and `mkdir -p` work.
    fn visible_path(&self, target: &Target, path: String) -> String {
        if target.is_outside_grants && self.grants.files.is_on_the_way(&target.path) { ".".into() } else { path }
    }

    async fn open(
        &mut self,
        at: Handle,
        follow: PathFlags,
        path: String,
        how: OpenFlags,
        flags: DescriptorFlags,
    ) -> Checked<Handle> {
        let target = self.target(at.rep(), &path);
        let writes = flags.contains(DescriptorFlags::WRITE) || how.intersects(OpenFlags::CREATE | OpenFlags::TRUNCATE);
        let access = if writes { Access::Write } else { Access::Read };
        if target.is_outside_grants {
            return self.checked(&target, access, Err(ErrorCode::Access.into()));
        }
        if !self.has_room_for(&target) {
            return Ok(Err(ErrorCode::Quota));
        }
        // Opening a FIFO would block a host thread for good.
        let kind = self.kind(&at, follow, &path).await;
        use DescriptorType::{Directory, RegularFile, SymbolicLink};
        if !matches!(kind, None | Some(Directory | RegularFile | SymbolicLink)) {
            self.forbid(&target, NO_SPECIAL_FILES);
            return Ok(Err(ErrorCode::Access));
        }
        let opened = self.filesystem().open_at(at, follow, path, how, flags).await;
        if let Ok(handle) = &opened {
            self.note_opened(handle.rep(), &target);
        }
        self.checked(&target, access, opened)
    }

    async fn stat(&mut self, at: Handle, follow: PathFlags, path: String) -> Checked<DescriptorStat> {
        let target = self.target(at.rep(), &path);
        let path = self.visible_path(&target, path);
        let result = self.filesystem().stat_at(at, follow, path).await;
        self.checked(&target, Access::Read, result)
    }

    async fn identify(&mut self, at: Handle, follow: PathFlags, path: String) -> Checked<MetadataHashValue> {
        let target = self.target(at.rep(), &path);
        let path = self.visible_path(&target, path);
        let result = self.filesystem().metadata_hash_at(at, follow, path).await;
        self.checked(&target, Access::Read, result)
    }

    async fn read_link(&mut self, at: Handle, path: String) -> Checked<String> {
        let target = self.target(at.rep(), &path);
        if target.is_outside_grants && self.grants.files.is_on_the_way(&target.path) {
            return Ok(Err(ErrorCode::Invalid));
        }
        let result = self.filesystem().readlink_at(at, path).await;
        self.checked(&target, Access::Read, result)
    }

    async fn create_directory(&mut self, at: Handle, path: String) -> Checked<()> {
        let target = self.target(at.rep(), &path);
        if target.is_outside_grants && self.grants.files.is_on_the_way(&target.path) {
            return Ok(Err(ErrorCode::Exist));
        }
        let result = self.filesystem().create_directory_at(at, path).await;
        self.checked(&target, Access::Write, result)
    }

    async fn remove_directory(&mut self, at: Handle, path: String) -> Checked<()> {
        let target = self.target(at.rep(), &path);
        let result = self.filesystem().remove_directory_at(at, path).await;
        self.checked(&target, Access::Write, result)
    }

    async fn unlink(&mut self, at: Handle, path: String) -> Checked<()> {
        let target = self.target(at.rep(), &path);
        let result = self.filesystem().unlink_file_at(at, path).await;
        self.checked(&target, Access::Write, result)
    }

    /// The end to blame if a rename or link fails, or nothing if its source is a symlink. A relative one
    /// points somewhere else from its new place.
    async fn movable(&mut self, at: &Handle, path: &str, to: &Handle, new_path: &str) -> Option<Target> {
        let source = self.target(at.rep(), path);
        if self.kind(at, PathFlags::empty(), path).await == Some(DescriptorType::SymbolicLink) {
            self.forbid(&source, NO_SYMLINKS);
            return None;
        }
        Some(self.blamed(source, self.target(to.rep(), new_path)))
    }

    async fn rename(&mut self, at: Handle, path: String, to: Handle, new_path: String) -> Checked<()> {
        let Some(target) = self.movable(&at, &path, &to, &new_path).await else { return Ok(Err(ErrorCode::Access)) };
        let result = self.filesystem().rename_at(at, path, to, new_path).await;
        self.checked(&target, Access::Write, result)
    }

    async fn link(&mut self, at: Handle, follow: PathFlags, path: String, to: Handle, new_path: String) -> Checked<()> {
        let Some(target) = self.movable(&at, &path, &to, &new_path).await else { return Ok(Err(ErrorCode::Access)) };
        let result = self.filesystem().link_at(at, follow, path, to, new_path).await;
        self.checked(&target, Access::Write, result)
    }

    async fn symlink(&mut self, at: Handle, _contents: String, path: String) -> Checked<()> {
        self.forbid(&self.target(at.rep(), &path), NO_SYMLINKS);
        Ok(Err(ErrorCode::Access))
    }
}
