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
mod memory;
mod plain;
mod program;
mod runner;
mod scheduler;
mod standby;
mod wit_json;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use wasmtime::Engine;

pub use compiler::{CHILD_ARGUMENT, CompileError, compile_for_parent};
pub use fault::Fault;
pub use instance::{Allowance, Invocation, Usage};
pub use lazy::LazyProgram;
pub use plain::Descriptions;
pub use program::Program;
pub use runner::{Outcome, Runner, Turn};
pub use scheduler::{off_io_thread, on_any_thread};

use crate::config::{Config, Home, disk};
use cache::Cache;
use compiler::{Compiler, Kind};
use instance::State;
use kept::KeptInstances;
use memory::Budget;
use scheduler::Ticker;
use standby::Spares;

/// JSON text. The bindings take it by reference to this type.
pub type Json = String;

#[derive(Debug, thiserror::Error)]
#[error("cannot start the WebAssembly engine: {0}")]
pub struct EngineError(String);

pub struct Sandbox {
    engine: Engine,
    linker: OnceLock<wasmtime::component::Linker<State>>,
    compiler: Compiler,
    budget: Arc<Budget>,
    ticker: Ticker,
    kept: KeptInstances,
    spares: Spares,
}

impl Sandbox {
    /// How many components may load at once. Each has an instance while it describes itself.
    pub const CONCURRENT_DESCRIBES: usize = 8;

    pub fn new(home: &Home, config: &Config) -> Result<Arc<Self>, EngineError> {
        let server = &config.server;
        // Twice the spares, since each may have a spent instance beside it.
        let others = (Self::CONCURRENT_DESCRIBES + 2 * standby::MAX_SPARES) as u32;
        let instances = server.calls.get().saturating_add(server.kept_instances.get()).saturating_add(others);
        let (engine, layout) = engine::for_running(instances).map_err(|error| EngineError(format!("{error:#}")))?;
        Ok(Arc::new(Self {
            compiler: Compiler::new(&engine, layout, home, server.compile_timeout),
            ticker: Ticker::start(engine.clone()).map_err(|error| EngineError(error.to_string()))?,
            engine,
            linker: OnceLock::new(),
            budget: Arc::new(Budget::new(server.memory)),
            kept: KeptInstances::new(server.kept_instances.get() as usize),
            spares: Spares::default(),
        }))
    }

    /// Notes the digest of the component file that has this stamp.
    pub fn remember(&self, stamp: u64, digest: &str) {
        _ = self.compiler.cache.as_ref().map(|cache| disk::write_private(&cache.digest_file(stamp), digest.as_bytes()));
    }

    /// The cached program of a remembered file, without reading it.
    pub fn recall(&self, stamp: u64) -> Option<Arc<LazyProgram>> {
        let digest = std::fs::read_to_string(self.compiler.cache.as_ref()?.digest_file(stamp)).ok()?;
        let artifact = self.compiler.cached(&self.engine, Kind::Component, &digest)?;
        Some(LazyProgram::ready(Program::link(self, artifact).ok()?, digest))
    }

    /// Also marks it as used, so that it is not pruned while it waits for a call.
    pub fn has_compiled(&self, digest: &str) -> bool {
        self.compiler.cache.as_ref().is_some_and(|cache| Cache::touch(&cache.code_file(digest)).is_ok())
    }

    pub fn definitions_file(&self, key: &str) -> Option<PathBuf> {
        self.compiler.cache.as_ref().map(|cache| cache.definitions_file(key))
    }

    /// By all guests together.
    pub fn memory_used(&self) -> usize {
        self.budget.used()
    }

    /// Does now what the first load would otherwise do last.
    pub fn warm_up(&self) {
        self.linker();
    }

    fn linker(&self) -> &wasmtime::component::Linker<State> {
        self.linker.get_or_init(|| imports::for_components(&self.engine).expect("the host's imports are consistent"))
    }
}
