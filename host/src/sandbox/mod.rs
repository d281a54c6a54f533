//! Compiles, caches, instantiates, limits and calls WebAssembly. wasmtime's types stop here.

mod bindings;
mod cache;
mod compiler;
mod engine;
mod fault;
mod function_cache;
mod imports;
mod instance;
mod kept;
mod lazy;
mod machine;
mod memory;
mod plain;
mod program;
mod runner;
mod scheduler;
mod standby;
mod wit_json;

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

pub use compiler::{CHILD_ARGUMENT, CompileError, compile_for_parent};
pub use fault::Fault;
pub use instance::{Allowance, Invocation, Usage};
pub use lazy::LazyProgram;
pub use plain::Descriptions;
pub use program::Program;
pub use runner::{Outcome, Runner, Turn};
pub use scheduler::{off_io_thread, on_any_thread};

use crate::config::{Config, Home, Size, disk};
use cache::Cache;
use compiler::Kind;
use kept::KeptInstances;
use machine::Machine;
use memory::Budget;
use standby::Spares;

/// JSON text. The bindings take it by reference to this type.
pub type Json = String;

type Started = wasmtime::Result<Machine>;

pub struct Sandbox {
    machine: LazyLock<Started, Box<dyn FnOnce() -> Started + Send>>,
    budget: Arc<Budget>,
    kept: KeptInstances,
    spares: Spares,
}

impl Sandbox {
    /// How many components may load at once. Each has an instance while it describes itself.
    pub const CONCURRENT_DESCRIBES: usize = 8;

    pub fn new(home: &Home, config: &Config) -> Arc<Self> {
        let server = &config.server;
        // Twice the spares, since each may have a spent instance beside it.
        let others = (Self::CONCURRENT_DESCRIBES + 2 * standby::MAX_SPARES) as u32;
        let instances = server.calls.get().saturating_add(server.kept_instances.get()).saturating_add(others);
        let (home, compile_timeout) = (home.clone(), server.compile_timeout);
        let sandbox = Arc::new(Self {
            machine: LazyLock::new(Box::new(move || Machine::new(&home, instances, compile_timeout))),
            budget: Arc::new(Budget::new(server.memory)),
            kept: KeptInstances::new(server.kept_instances.get() as usize),
            spares: Spares::default(),
        });
        // These are the longest steps of a start, so they run beside the rest. With no thread, the first user does them.
        let shared = sandbox.clone();
        _ = std::thread::Builder::new().name("engine".into()).spawn(move || _ = shared.start().map(Machine::linker));
        sandbox
    }

    /// Notes the digest of the component file that has this stamp.
    pub fn remember(&self, stamp: u64, digest: &str) {
        _ = self.cache().map(|cache| disk::write_private(&cache.digest_file(stamp), digest.as_bytes()));
    }

    /// The cached program of a remembered file, without reading it.
    pub fn recall(&self, stamp: u64) -> Option<Arc<LazyProgram>> {
        let digest = std::fs::read_to_string(self.cache()?.digest_file(stamp)).ok()?;
        let machine = self.machine();
        let artifact = machine.compiler.cached(&machine.engine, Kind::Component, &digest)?;
        Some(LazyProgram::ready(Program::link(machine, artifact).ok()?, digest))
    }

    /// Also marks it as used, so that it is not pruned while it waits for a call.
    pub fn has_compiled(&self, digest: &str) -> bool {
        self.cache().is_some_and(|cache| Cache::touch(&cache.code_file(digest)).is_ok())
    }

    pub fn definitions_file(&self, key: &str) -> Option<PathBuf> {
        self.cache().map(|cache| cache.definitions_file(key))
    }

    pub fn memory_limit(&self) -> Size {
        self.budget.limit
    }

    /// By all guests together.
    pub fn memory_used(&self) -> usize {
        self.budget.used()
    }

    fn start(&self) -> Result<&Machine, CompileError> {
        self.machine.as_ref().map_err(|error| CompileError::Engine(format!("{error:#}")))
    }

    fn cache(&self) -> Option<&Cache> {
        self.start().ok()?.compiler.cache.as_ref()
    }

    /// For whoever has compiled code, or has found some in the cache.
    fn machine(&self) -> &Machine {
        self.machine.as_ref().expect("only an engine that has started has code")
    }
}
