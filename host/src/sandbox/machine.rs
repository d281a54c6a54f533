//! The engine, and what cannot be made before it.

use std::sync::OnceLock;

use wasmtime::Engine;
use wasmtime::component::Linker;

use super::compiler::Compiler;
use super::instance::State;
use super::scheduler::Ticker;
use super::{engine, imports};
use crate::config::{Home, Span};

pub struct Machine {
    pub engine: Engine,
    pub compiler: Compiler,
    pub ticker: Ticker,
    linker: OnceLock<Linker<State>>,
}

impl Machine {
    pub fn new(home: &Home, instances: u32, compile_timeout: Span) -> wasmtime::Result<Self> {
        let (engine, layout) = engine::for_running(instances)?;
        Ok(Self {
            compiler: Compiler::new(&engine, layout, home, compile_timeout),
            ticker: Ticker::start(engine.clone())?,
            engine,
            linker: OnceLock::new(),
        })
    }

    pub fn linker(&self) -> &Linker<State> {
        self.linker.get_or_init(|| imports::for_components(&self.engine).expect("the host's imports are consistent"))
    }
}
