//! Builds a Go module: a component if it uses the SDK, and otherwise a command.

use std::path::Path;

use super::component::World;
use super::program::{Program, run};
use super::{BuildError, Project};

const GO: Program = Program { names: &["go"], advice: "install Go 1.24 or later from https://go.dev/dl" };

pub fn build(project: &Project, output: &Path) -> Result<Vec<u8>, BuildError> {
    let uses_sdk = project.mentions("go.mod", "mcpwasm");
    let mut go = GO.command()?;
    go.args(["build", "-trimpath", "-buildvcs=false", "-ldflags=-s"]).args(uses_sdk.then_some("-buildmode=c-shared"));
    run(go.arg("-o").arg(output).current_dir(&project.path).envs([("GOOS", "wasip1"), ("GOARCH", "wasm")]))?;
    let module = std::fs::read(output)?;
    // A Go command traps under the adapter, so it stays a core module.
    if uses_sdk { World::contract()?.wrap(module) } else { Ok(module) }
}
