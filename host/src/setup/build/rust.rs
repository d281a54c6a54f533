//! Builds a Rust crate with cargo.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::program::{Program, run};
use super::{BuildError, Project};

const TARGET: &str = "wasm32-wasip2";
const CARGO: Program = Program {
    names: &["cargo"],
    advice: "install Rust from https://rustup.rs, then run `rustup target add wasm32-wasip2`",
};

/// A line of cargo's JSON that announces built files.
#[derive(serde::Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

pub fn build(project: &Project) -> Result<Vec<u8>, BuildError> {
    let mut cargo = CARGO.command()?;
    cargo.args(["build", "--release", "--target", TARGET, "--message-format=json-render-diagnostics"]);
    let messages = run(cargo.current_dir(&project.path).stdout(Stdio::piped()))
        .map_err(|failure| if lacks_target(&project.path) { BuildError::NoRustTarget } else { failure })?;

    let artifacts = messages.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
    let own = artifacts.filter(|artifact: &Artifact| artifact.manifest_path.parent() == Some(&project.path));
    let files = own.flat_map(|artifact| artifact.filenames);
    match &files.filter(|file| file.extension() == Some("wasm".as_ref())).collect::<Vec<_>>()[..] {
        [file] => Ok(std::fs::read(file)?),
        files => Err(BuildError::NotOneArtifact(files.len())),
    }
}

fn lacks_target(project: &Path) -> bool {
    // These may name another sysroot.
    let flags = std::env::var("CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS").unwrap_or_default();
    let mut rustc = Command::new("rustc");
    rustc.args(["--print", "target-libdir", "--target", TARGET]).args(flags.split_whitespace()).current_dir(project);
    let is_missing = |printed: &[u8]| !Path::new(String::from_utf8_lossy(printed).trim()).exists();
    rustc.output().is_ok_and(|output| output.status.success() && is_missing(&output.stdout))
}
