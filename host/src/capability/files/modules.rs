//! Guards the path functions of WASI preview 1, as `components` does for WASI 0.2.

use wasmtime::{AsContextMut, Caller, Linker};
use wasmtime_wasi::p1::types::{Errno, Filetype, Lookupflags, Oflags, Rights};
use wasmtime_wasi::p1::wasi_snapshot_preview1::{self as wasi, WasiSnapshotPreview1};
use wiggle::{GuestMemory, GuestPtr};

use super::{MAX_PATH_BYTES, NO_SPECIAL_FILES, NO_SYMLINKS, Target};
use crate::capability::{Capabilities, HasCapabilities};
use crate::config::Access;

/// An open folder, and the address and length of a path below it.
type RawPath = (i32, i32, i32);

pub fn guard_modules<T: HasCapabilities>(linker: &mut Linker<T>) -> wasmtime::Result<()> {
    macro_rules! shadow {
        ($name:literal, |$call:ident, $($argument:ident: $type:ty),*| $body:expr) => {
            linker.func_wrap_async("wasi_snapshot_preview1", $name, |mut caller: Caller<'_, T>, ($($argument,)*): ($($type,)*)| {
                Box::new(async move {
                    let mut $call = Call::of(&mut caller)?;
                    wasmtime::Result::<i32>::Ok($body)
                })
            })?
        };
    }
    shadow!("path_open", |call,
                          at: i32,
                          follow: i32,
                          path: i32,
                          length: i32,
                          how: i32,
                          rights: i64,
                          inherited: i64,
                          flags: i32,
                          out: i32| {
        let target = call.target((at, path, length));
        let writes =
            rights as u64 & Rights::FD_WRITE.bits() != 0 || how as u16 & (Oflags::CREAT | Oflags::TRUNC).bits() != 0;
        let access = if writes { Access::Write } else { Access::Read };
        use Filetype::{Directory, RegularFile, SymbolicLink};
        match call.kind((at, path, length), follow).await {
            _ if target.is_outside_grants => call.checked(&target, access, Errno::Perm as i32),
            _ if !call.guest.has_room_for(&target) => Errno::Mfile as i32,
            None | Some(Directory | RegularFile | SymbolicLink) => {
                let Call { guest, memory } = &mut call;
                let code = wasi::path_open(
                    &mut guest.wasi,
                    memory,
                    at,
                    follow,
                    path,
                    length,
                    how,
                    rights,
                    inherited,
                    flags,
                    out,
                )
                .await?;
                if code == 0 {
                    guest.note_opened(memory.read(GuestPtr::new(out as u32))?, &target);
                }
                call.checked(&target, access, code)
            }
            Some(_) => call.forbid(&target, NO_SPECIAL_FILES),
        }
    });
    shadow!("path_filestat_get", |call, at: i32, follow: i32, path: i32, length: i32, out: i32| {
        let code =
            wasi::path_filestat_get(&mut call.guest.wasi, &mut call.memory, at, follow, path, length, out).await?;
        call.checked(&call.target((at, path, length)), Access::Read, code)
    });
    shadow!("path_create_directory", |call, at: i32, path: i32, length: i32| {
        let code = wasi::path_create_directory(&mut call.guest.wasi, &mut call.memory, at, path, length).await?;
        call.checked(&call.target((at, path, length)), Access::Write, code)
    });
    shadow!("path_unlink_file", |call, at: i32, path: i32, length: i32| {
        let code = wasi::path_unlink_file(&mut call.guest.wasi, &mut call.memory, at, path, length).await?;
        call.checked(&call.target((at, path, length)), Access::Write, code)
    });
    shadow!("path_rename", |call, at: i32, path: i32, length: i32, to: i32, new_path: i32, new_length: i32| {
        let Some(target) = call.movable((at, path, length), (to, new_path, new_length)).await else {
            return Ok(DENIED);
        };
        let code =
            wasi::path_rename(&mut call.guest.wasi, &mut call.memory, at, path, length, to, new_path, new_length)
                .await?;
        call.checked(&target, Access::Write, code)
    });
    shadow!("path_link", |call,
                          at: i32,
                          follow: i32,
                          path: i32,
                          length: i32,
                          to: i32,
                          new_path: i32,
                          new_length: i32| {
        let Some(target) = call.movable((at, path, length), (to, new_path, new_length)).await else {
            return Ok(DENIED);
        };
        let Call { guest, memory } = &mut call;
        let code = wasi::path_link(&mut guest.wasi, memory, at, follow, path, length, to, new_path, new_length).await?;
        call.checked(&target, Access::Write, code)
    });
    shadow!("path_symlink", |call, _contents: i32, _contents_length: i32, at: i32, path: i32, length: i32| {
        let call = &mut call;
        call.forbid(&call.target((at, path, length)), NO_SYMLINKS)
    });
    Ok(())
}

const DENIED: i32 = Errno::Acces as i32;

struct Call<'a> {
    guest: &'a mut Capabilities,
    memory: GuestMemory<'a>,
}

impl<'a> Call<'a> {
    fn of<T: HasCapabilities>(caller: &'a mut Caller<'_, T>) -> wasmtime::Result<Self> {
        let memory = caller.get_export("memory").and_then(|export| export.into_memory());
        let memory = memory.ok_or_else(|| wasmtime::format_err!("the module exports no memory"))?;
        let fuel = caller.as_context_mut().hostcall_fuel();
        let (bytes, data) = memory.data_and_store_mut(caller);
        let guest = data.capabilities();
        guest.wasi.set_hostcall_fuel(fuel);
        Ok(Self { guest, memory: GuestMemory::Unshared(bytes) })
    }

    /// wasmtime reports a bad pointer itself, when it is called with it.
    fn target(&self, (at, path, length): RawPath) -> Target {
        let path = GuestPtr::<str>::new((path as u32, (length as u32).min(MAX_PATH_BYTES as u32)));
        self.guest.target(at as u32, &self.memory.as_cow_str(path).unwrap_or_default())
    }

    async fn kind(&mut self, (at, path, length): RawPath, follow: i32) -> Option<Filetype> {
        let (follow, path) =
            (Lookupflags::from_bits_truncate(follow as u32), GuestPtr::new((path as u32, length as u32)));
        self.guest
            .wasi
            .path_filestat_get(&mut self.memory, at.into(), follow, path)
            .await
            .ok()
            .map(|stat| stat.filetype)
    }

    async fn movable(&mut self, source: RawPath, destination: RawPath) -> Option<Target> {
        if self.kind(source, 0).await == Some(Filetype::SymbolicLink) {
            self.forbid(&self.target(source), NO_SYMLINKS);
            return None;
        }
        Some(self.guest.blamed(self.target(source), self.target(destination)))
    }

    fn checked(&self, target: &Target, access: Access, code: i32) -> i32 {
        if code != 0 && (target.is_outside_grants || code == Errno::Perm as i32) {
            self.guest.deny(target, access);
            return DENIED;
        }
        code
    }

    fn forbid(&self, target: &Target, reason: &'static str) -> i32 {
        self.guest.forbid(target, reason);
        DENIED
    }
}
