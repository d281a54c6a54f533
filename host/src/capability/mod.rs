//! What a guest can reach: files, HTTP, environment, its store, and captured output.
//!
//! [`Grants`] are checked once for each version of a component. [`Capabilities`] attach them to one instance.

mod capture;
mod denial;
mod descriptors;
mod files;
mod network;
mod notices;
mod redact;
pub mod store;
mod witness;

use std::sync::Arc;

use tokio::sync::broadcast;
use wasmtime::component::Linker;
use wasmtime_wasi::p1::WasiP1Ctx;
use wasmtime_wasi::p2::pipe::MemoryInputPipe;
use wasmtime_wasi::{WasiCtxBuilder, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtx, WasiHttpCtxView, WasiHttpView};

pub use capture::Printed;
pub use denial::Denial;
pub use descriptors::raise_descriptor_limit;
pub use files::{LIBRARY_MOUNT, guest_path, move_to_disk_thread};
pub use network::http_client;
pub use notices::ResourceUpdate;
pub use redact::Redactor;

use crate::config::{Folder, FolderGrant, Settings};
use crate::tool::{Caller, NoticeSink};
use capture::Capture;
use denial::Denials;
use descriptors::Descriptors;
use files::{Files, OpenFolders};
use network::{Network, Outgoing};
use notices::Notices;
use store::{Bucket, StoreError, Stores};
use witness::Witness;

pub const MAX_HANDLES: usize = 4096;
/// As many as an ordinary guest has. Beyond them, each handle counts as the most headers that it could hold.
const FREE_HANDLES: usize = 64;
const MAX_HEADER_BYTES: usize = 32 << 10;
const MAX_RANDOM_BYTES: u64 = 1 << 20;

/// What all components of one server share.
pub struct Services {
    pub folder: Folder,
    pub stores: Stores,
    pub updates: broadcast::Sender<ResourceUpdate>,
}

pub struct Grants {
    pub component: Arc<str>,
    pub redactor: Redactor,
    pub services: Arc<Services>,
    env: Vec<(String, String)>,
    files: Files,
    network: Network,
    descriptors: Descriptors,
}

impl Grants {
    /// `library` is the folder of packages that a source file may import.
    pub fn new(
        component: Arc<str>,
        settings: &Settings,
        library: Option<FolderGrant>,
        services: Arc<Services>,
    ) -> Self {
        Self {
            component,
            redactor: Redactor::new(settings.env.values()),
            env: settings.env.clone().into_iter().collect(),
            files: Files::new(&settings.folders, library, &services.folder.home),
            network: Network::new(settings.net.clone()),
            descriptors: Descriptors::default(),
            services,
        }
    }

    /// Whether a guest may block its thread on the disk, and so must not share one.
    pub fn may_block(&self) -> bool {
        self.files.are_inline
    }

    pub fn has_variables(&self) -> bool {
        !self.env.is_empty()
    }
}

/// One instance's view of the world.
pub struct Capabilities {
    grants: Arc<Grants>,
    /// Holds the context and the handle table of WASI 0.2 as well.
    wasi: WasiP1Ctx,
    http: WasiHttpCtx,
    outgoing: Outgoing,
    folders: OpenFolders,
    capture: Capture,
    denials: Denials,
    notices: Notices,
    caller: Option<Arc<Caller>>,
    store_quota: usize,
    witness: Witness,
}

impl Capabilities {
    pub fn new(grants: Arc<Grants>) -> Self {
        let (capture, denials, witness) = (Capture::default(), Denials::default(), Witness::default());
        let mut wasi = builder(&grants, &capture, &witness).build_p1();
        wasi.ctx().table.set_max_capacity(MAX_HANDLES);
        let mut http = WasiHttpCtx::new();
        http.set_field_size_limit(MAX_HEADER_BYTES);
        Self {
            outgoing: Outgoing::new(grants.clone(), denials.clone()),
            grants,
            wasi,
            http,
            folders: OpenFolders::default(),
            capture,
            denials,
            notices: Notices::default(),
            caller: None,
            store_quota: 0,
            witness,
        }
    }

    pub fn begin_call(&mut self, caller: Option<Arc<Caller>>, sink: Option<NoticeSink>, store_quota: usize) {
        self.caller = caller;
        self.notices = Notices::to(sink);
        self.store_quota = store_quota;
    }

    /// What the guest printed and what it was denied, redacted. Nothing is sent to the client after this.
    pub fn end_call(&mut self) -> (Printed, Vec<Denial>) {
        self.notices = Notices::default();
        (self.capture.take(&self.grants.redactor), self.denials.take(&self.grants.redactor))
    }

    /// Whether the guest has read the date, or asked for its folders, the network or its store.
    pub fn has_looked(&self) -> bool {
        self.witness.saw_a_look()
    }

    /// An estimate of the host's memory that the guest's handles hold.
    pub fn held_bytes(&mut self) -> usize {
        self.wasi.ctx().table.iter_mut().count().saturating_sub(FREE_HANDLES) * MAX_HEADER_BYTES
    }

    /// Gives a WASI command its arguments and input, and keeps the first `stdout_limit` bytes that it prints.
    pub fn prepare_command(&mut self, args: &[String], stdin: String, stdout_limit: usize) {
        self.capture.keep_stdout(stdout_limit);
        let mut builder = builder(&self.grants, &self.capture, &self.witness);
        *self.wasi.ctx().ctx =
            builder.arg(&*self.grants.component).args(args).stdin(MemoryInputPipe::new(stdin)).build();
    }

    pub fn take_command_stdout(&mut self) -> String {
        self.capture.take_kept_stdout()
    }

    pub fn peek_stderr(&self) -> String {
        self.capture.peek_stderr(&self.grants.redactor)
    }

    /// Resolved for each operation, so that a handle can never outlast its caller's turn.
    pub fn bucket(&self, name: &str) -> Result<Bucket, StoreError> {
        self.witness.note_look();
        let caller = self.caller.as_ref().map(|caller| caller.id.as_str());
        self.grants.services.stores.bucket(&self.grants.component, caller, name, self.store_quota)
    }
}

/// Sockets and name lookup are off in a new builder, and stdin is empty.
fn builder(grants: &Grants, capture: &Capture, witness: &Witness) -> WasiCtxBuilder {
    let mut builder = WasiCtxBuilder::new();
    builder.envs(&grants.env).stdout(capture.stdout()).stderr(capture.stderr()).max_random_size(MAX_RANDOM_BYTES);
    builder.wall_clock(witness.clone());
    builder
}

/// Implemented by the data of a store.
pub trait HasCapabilities: WasiView + WasiHttpView + 'static {
    fn capabilities(&mut self) -> &mut Capabilities;
}

impl WasiView for Capabilities {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        self.wasi.ctx()
    }
}

impl WasiHttpView for Capabilities {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        self.witness.note_look();
        WasiHttpCtxView { hooks: &mut self.outgoing, table: self.wasi.ctx().table, ctx: &mut self.http }
    }
}

pub fn link_components<T: HasCapabilities>(linker: &mut Linker<T>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)?;
    wasmtime_wasi_http::p2::add_only_http_to_linker_async(linker)?;
    linker.allow_shadowing(true);
    files::guard_components(linker)?;
    network::guard_requests(linker)
}

pub fn link_modules<T: HasCapabilities>(linker: &mut wasmtime::Linker<T>) -> wasmtime::Result<()> {
    wasmtime_wasi::p1::add_to_linker_async(linker, |data: &mut T| &mut data.capabilities().wasi)?;
    linker.allow_shadowing(true);
    // wasmtime's own takes a status above 125 for a crash, but `exit(-1)` is ordinary in C.
    let exit = |status: i32| -> wasmtime::Result<()> { Err(wasmtime_wasi::I32Exit(status).into()) };
    linker.func_wrap("wasi_snapshot_preview1", "proc_exit", exit)?;
    files::guard_modules(linker)
}
