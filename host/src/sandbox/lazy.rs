//! A program that is compiled, or mapped from the cache, only when it is first needed.

use std::sync::Arc;
use std::task::Poll;

use bytes::Bytes;
use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::{CompileError, Program, Sandbox};

pub struct LazyProgram {
    loaded: OnceCell<Program>,
    name: String,
    pub digest: String,
    /// Held until it has loaded, since by then both the file and the cache may be gone.
    wasm: Mutex<Bytes>,
}

impl LazyProgram {
    /// `name` groups the versions of one component, which share most of their functions.
    pub fn new(name: &str, digest: String, wasm: Vec<u8>) -> Arc<Self> {
        Arc::new(Self { loaded: OnceCell::new(), name: name.into(), digest, wasm: Mutex::new(wasm.into()) })
    }

    pub(super) fn ready(program: Program, digest: String) -> Arc<Self> {
        Arc::new(Self { loaded: program.into(), name: String::new(), digest, wasm: Mutex::default() })
    }

    pub async fn load(&self, sandbox: &Sandbox) -> Result<&Program, CompileError> {
        let load = || async {
            let (machine, wasm) = (sandbox.start()?, self.wasm.lock().clone());
            let artifact = machine.compiler.artifact(&machine.engine, &self.name, &self.digest, wasm).await?;
            Program::link(machine, artifact).inspect(|_| *self.wasm.lock() = Bytes::new())
        };
        self.loaded.get_or_try_init(load).await
    }

    /// A compile goes on when its call ends, or calls with a short timeout would never get past it.
    pub(super) async fn load_for_call(self: &Arc<Self>, sandbox: &Arc<Sandbox>) -> Result<&Program, CompileError> {
        if !self.loaded.initialized() {
            let (program, sandbox) = (self.clone(), sandbox.clone());
            let mut loading = Box::pin(async move { program.load(&sandbox).await.map(drop) });
            match futures_util::poll!(&mut loading) {
                Poll::Ready(loaded) => loaded?,
                Poll::Pending => tokio::spawn(loading).await.map_err(std::io::Error::from)??,
            }
        }
        Ok(self.loaded.get().expect("it has loaded"))
    }

    /// A command is always loaded before it is served.
    pub fn is_command(&self) -> bool {
        self.loaded.get().is_some_and(Program::is_command)
    }
}
