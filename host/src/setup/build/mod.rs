//! Turns a tool's source into one .wasm file, with that language's own toolchain.

mod component;
mod go;
pub mod interpreter;
mod program;
mod project;
mod rust;
mod zig;

use std::io;
use std::path::{Path, PathBuf};

pub use project::{Language, Project};

use super::embedded;
use super::files::replace_file;
use crate::config::Home;

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error("{0:?} does not exist; `mcp-wasm-host new` starts a tool")]
    Missing(PathBuf),
    #[error(
        "cannot tell the language of {0:?}; give a .py, .js, .ts, .c or .zig file, or a folder that holds \
         Cargo.toml, go.mod, main.zig or .c files"
    )]
    UnknownLanguage(PathBuf),
    #[error("`{program}` is not on PATH; {advice}")]
    NoToolchain { program: &'static str, advice: &'static str },
    #[error("`{program}` failed ({status}); its messages are above")]
    Failed { program: String, status: std::process::ExitStatus },
    #[error("Rust cannot build for WebAssembly yet; run `rustup target add wasm32-wasip2`")]
    NoRustTarget,
    #[error(
        "cargo made {0} .wasm files where one was expected; give the crate `crate-type = [\"cdylib\"]` or one binary"
    )]
    NotOneArtifact(usize),
    #[error("the WIT is not valid: {0}")]
    Wit(String),
    #[error("cannot make a component: {0}")]
    Component(String),
    #[error("the interpreter does not load: {0}")]
    Compile(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// In a project, the folder for the SDK and generated bindings. It can be deleted at any time.
const GENERATED: &str = ".mcp-wasm";

/// Builds a project. The toolchain writes its progress and errors to stderr.
pub fn build(project: &Project, home: &Home) -> Result<Vec<u8>, BuildError> {
    prepare(project)?;
    let scratch = tempfile::tempdir()?;
    let output = scratch.path().join("tool.wasm");
    match project.language {
        Language::Rust => rust::build(project),
        Language::Go => go::build(project, &output),
        Language::C => zig::build_c(project, &output),
        Language::Zig => zig::build_zig(project, &output),
        Language::Python => interpreter::PYTHON.build(home, Some(&project.path)),
        Language::JavaScript | Language::TypeScript => interpreter::JS.build(home, Some(&project.path)),
    }
}

/// Gives a project the SDK or the bindings that it uses, so that editors and compilers find them.
pub fn prepare(project: &Project) -> Result<(), BuildError> {
    let generated = project.path.join(GENERATED);
    match project.language {
        Language::Rust if project.mentions("Cargo.toml", GENERATED) => unpack_sdk("guest-sdk/rust/", &generated)?,
        Language::Go if project.mentions("go.mod", GENERATED) => unpack_sdk("guest-sdk/go/", &generated)?,
        Language::C if let Some(world) = component::World::of(project)? => world.write_c_bindings(&generated)?,
        _ => return Ok(()),
    }
    Ok(replace_file(&generated.join(".gitignore"), b"*\n")?)
}

fn unpack_sdk(sdk: &str, generated: &Path) -> io::Result<()> {
    // Go compiles every file that it finds, so none may remain from another version.
    let (stamp, digest) = (generated.join("version"), embedded::digest(&[sdk]));
    if std::fs::read_to_string(&stamp).is_ok_and(|unpacked| unpacked != digest) {
        std::fs::remove_dir_all(generated)?;
    }
    embedded::unpack(&[sdk], generated)?;
    replace_file(&stamp, digest.as_bytes())
}
