//! Turns WebAssembly into native code, from the cache or in a child process.
//!
//! wasmtime does not promise that compiling ends or stays small, so it happens where it can be killed. Each way,
//! the pipe carries a length and then that many bytes.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Stdio};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::OptionFuture;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use wasmtime::component::Component;
use wasmtime::{Engine, Module};

use super::cache::Cache;
use super::engine::{self, Layout};
use super::function_cache::FunctionCache;
use crate::config::{Home, Span, disk};
use crate::tool::text::shortened;

/// The first argument of the child, which is this same executable.
pub const CHILD_ARGUMENT: &str = "__compile";
/// Large files take turns in a lane of their own, so that a small one never waits seconds behind them.
const SMALL_FILE: usize = 1 << 20;
const MAX_ARTIFACT_BYTES: u64 = 1 << 30;

#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    #[error("it is not WebAssembly, or is only partly written; build it again")]
    NotWasm,
    #[error("it is not valid WebAssembly, or is only partly written ({0}); build it again")]
    Invalid(String),
    #[error("it did not compile within {0}; make it smaller, or raise `server.compile_timeout`")]
    Slow(Span),
    #[error("the compiler died ({0}), probably out of memory; make the component smaller")]
    Died(String),
    #[error("cannot start the compiler: {0}")]
    Spawn(#[from] io::Error),
    #[error("the WebAssembly engine cannot start on this machine: {0}")]
    Engine(String),
    #[error("it does not fit the sandbox: {0}")]
    Unfit(String),
    #[error("it needs an import that this host lacks ({0}); remove the import, or compose it in")]
    Import(String),
    #[error("it exports no tools; {0}")]
    NoTools(String),
}

pub enum Artifact {
    Component(Component),
    Module(Module),
}

#[derive(Clone, Copy)]
pub enum Kind {
    Component,
    Module,
}

impl Kind {
    fn of(wasm: &[u8]) -> Result<Self, CompileError> {
        match wasm {
            [0, b'a', b's', b'm', _, _, 0, 0, ..] => Ok(Self::Module),
            [0, b'a', b's', b'm', _, _, 1, 0, ..] => Ok(Self::Component),
            _ => Err(CompileError::NotWasm),
        }
    }

    fn map(self, engine: &Engine, file: &Path) -> wasmtime::Result<Artifact> {
        // SAFETY: only the host writes to the cache, which is private, and it replaces entries by renaming.
        unsafe {
            match self {
                Self::Component => Component::deserialize_file(engine, file).map(Artifact::Component),
                Self::Module => Module::deserialize_file(engine, file).map(Artifact::Module),
            }
        }
    }

    fn copy(self, engine: &Engine, code: &[u8]) -> wasmtime::Result<Artifact> {
        // SAFETY: the bytes come straight from our own child.
        unsafe {
            match self {
                Self::Component => Component::deserialize(engine, code).map(Artifact::Component),
                Self::Module => Module::deserialize(engine, code).map(Artifact::Module),
            }
        }
    }
}

pub struct Compiler {
    layout: Layout,
    pub cache: Option<Cache>,
    timeout: Span,
    small_lane: Semaphore,
    large_lane: Semaphore,
}

impl Compiler {
    pub fn new(engine: &Engine, layout: Layout, home: &Home, timeout: Span) -> Self {
        let cache = Cache::open(home, engine).inspect_err(|error| warn_uncached(&home.cache, error)).ok();
        Self { layout, cache, timeout, small_lane: Semaphore::new(4), large_lane: Semaphore::new(1) }
    }

    /// Nothing for an entry that is missing, truncated or another engine's.
    pub fn cached(&self, engine: &Engine, kind: Kind, digest: &str) -> Option<Artifact> {
        let file = self.cache.as_ref()?.code_file(digest);
        kind.map(engine, &file).ok().inspect(|_| _ = Cache::touch(&file))
    }

    pub async fn artifact(
        &self,
        engine: &Engine,
        name: &str,
        digest: &str,
        wasm: Bytes,
    ) -> Result<Artifact, CompileError> {
        let kind = Kind::of(&wasm)?;
        let file = self.cache.as_ref().map(|cache| cache.code_file(digest));
        if let Some(artifact) = self.cached(engine, kind, digest) {
            return Ok(artifact);
        }
        let _turn = if wasm.len() <= SMALL_FILE { &self.small_lane } else { &self.large_lane }.acquire().await;
        // Clients start a server twice. The second waits for the first's result instead of halving its speed.
        let claim = OptionFuture::from(file.as_deref().map(|file| Cache::claim(file, self.timeout.0))).await;
        if let Some(artifact) = self.cached(engine, kind, digest) {
            return Ok(artifact);
        }
        tracing::debug!(component = name, bytes = wasm.len(), "compiling");
        let code = tokio::time::timeout(self.timeout.0, self.run_child(name, wasm)).await;
        let code = code.map_err(|_| CompileError::Slow(self.timeout))??;
        let (engine, cache) = (engine.clone(), self.cache.clone());
        let loaded = spawn_blocking(move || {
            let is_saved = |file: &PathBuf| {
                disk::write_private(file, &code).inspect_err(|error| warn_uncached(file, error)).is_ok()
            };
            let mapped = file.filter(is_saved).and_then(|file| kind.map(&engine, &file).ok());
            drop(claim);
            spawn_blocking(move || cache.map(|cache| cache.prune()));
            mapped.map_or_else(|| kind.copy(&engine, &code), Ok)
        });
        loaded.await.map_err(io::Error::from)?.map_err(|error| CompileError::Unfit(format!("{error:#}")))
    }

    async fn run_child(&self, name: &str, wasm: Bytes) -> Result<Vec<u8>, CompileError> {
        // On Linux this still names the running version after an upgrade has replaced the file.
        let executable = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
        let mut command = Command::new(executable);
        command
            .args([CHILD_ARGUMENT, self.layout.as_str()])
            .args(self.cache.as_ref().map(|cache| cache.functions_file(name)));
        command.env("RUST_BACKTRACE", "0").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        if let Ok(code) = exchange(&mut child, wasm).await {
            tokio::spawn(async move { child.wait().await });
            return Ok(code);
        }
        let output = child.wait_with_output().await?;
        let reason = shortened(String::from_utf8_lossy(&output.stderr).trim(), 500).into_owned();
        Err(match output.status.code() {
            Some(1) if !reason.is_empty() => CompileError::Invalid(reason),
            _ => CompileError::Died(format!("{} {reason}", output.status).trim().to_owned()),
        })
    }
}

fn warn_uncached(path: &Path, error: &io::Error) {
    tracing::warn!(?path, error = error.to_string(), "cannot write to the cache, so each start will compile again");
}

/// The child ends when its stdin closes early, so dropping this future, or the death of this process, stops it.
async fn exchange(child: &mut Child, wasm: Bytes) -> io::Result<Vec<u8>> {
    let (Some(mut stdin), Some(mut stdout)) = (child.stdin.take(), child.stdout.take()) else { unreachable!("piped") };
    stdin.write_u64(wasm.len() as u64).await?;
    stdin.write_all(&wasm).await?;
    stdin.flush().await?;
    drop(wasm);
    let mut code = vec![0; stdout.read_u64().await? as usize];
    stdout.read_exact(&mut code).await?;
    Ok(code)
}

/// The child's whole life. Its arguments are the layout and, if there is a cache, the file of functions.
pub fn compile_for_parent(mut arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let is_checked = arguments.next().is_some_and(|layout| layout == Layout::Checked.as_str());
    let layout = if is_checked { Layout::Checked } else { Layout::Guarded };
    #[cfg(unix)]
    {
        // Both are a courtesy to running calls and to the machine; macOS enforces no such limit.
        _ = rustix::process::nice(5);
        _ = rlimit::Resource::DATA.set(6 << 30, 6 << 30);
    }
    match compile(layout, arguments.next().map(PathBuf::from)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

fn compile(layout: Layout, functions_file: Option<PathBuf>) -> wasmtime::Result<()> {
    static FINISHING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let mut length = [0; 8];
    io::stdin().read_exact(&mut length)?;
    let mut wasm = vec![0; u64::from_be_bytes(length) as usize];
    io::stdin().read_exact(&mut wasm)?;
    std::thread::spawn(|| {
        _ = io::stdin().read(&mut [0]);
        let _not_finishing = FINISHING.lock();
        std::process::exit(2);
    });

    let functions = Arc::new(functions_file.as_deref().map(FunctionCache::read).unwrap_or_default());
    let engine = Engine::new(engine::config(layout).enable_incremental_compilation(functions.clone())?)?;
    let code = match Kind::of(&wasm)? {
        Kind::Component => engine.precompile_component(&wasm)?,
        Kind::Module => engine.precompile_module(&wasm)?,
    };
    wasmtime::ensure!(code.len() as u64 <= MAX_ARTIFACT_BYTES, "its native code is larger than 1 GiB");

    // The parent goes on as soon as it has the code. Saving the functions is for next time.
    let _finishing = FINISHING.lock();
    let mut stdout = io::stdout().lock();
    stdout.write_all(&(code.len() as u64).to_be_bytes())?;
    stdout.write_all(&code)?;
    stdout.flush()?;
    _ = functions_file.map(|file| functions.write(&file));
    Ok(())
}
