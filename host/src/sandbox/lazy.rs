//! A program that is compiled, or mapped from the cache, only when it is first needed.

use std::sync::Arc;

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
        if let Some(program) = self.loaded.get() {
            return Ok(program);
        }
        // Boxed, so that it does not enlarge the future of every call.
        Box::pin(self.loaded.get_or_try_init(|| async {
            let (machine, wasm) = (sandbox.start()?, self.wasm.lock().clone());
            let artifact = machine.compiler.artifact(&machine.engine, &self.name, &self.digest, wasm).await?;
            Program::link(machine, artifact).inspect(|_| *self.wasm.lock() = Bytes::new())
        }))
        .await
    }

    /// A command is always loaded before it is served.
    pub fn is_command(&self) -> bool {
        self.loaded.get().is_some_and(Program::is_command)
    }
}
