//! Builds C and Zig with `zig`, which brings its own C library for WASI.

use std::path::Path;

use super::component::World;
use super::program::{Program, run};
use super::{BuildError, GENERATED, Project};
use crate::config::disk;
use crate::loader::descriptions;

const ZIG: Program = Program {
    names: &["zig", "python-zig"],
    advice: "install Zig from https://ziglang.org/download, or with `pip install ziglang`",
};

/// A component if the project has WIT, and otherwise a command.
pub fn build_c(project: &Project, output: &Path) -> Result<Vec<u8>, BuildError> {
    let mut zig = ZIG.command()?;
    zig.args(["cc", "-target", "wasm32-wasi", "-O2", "-s", "-Wall", "-o"]).arg(output);
    zig.args(project.sources().map(|file| file.into_path()).filter(|file| file.extension() == Some("c".as_ref())));
    let Some(world) = World::of(project)? else {
        run(&mut zig)?;
        return Ok(std::fs::read(output)?);
    };
    let generated = project.path.join(GENERATED);
    run(zig.arg("-mexec-model=reactor").arg("-I").arg(&generated).arg(generated.join("tool.c")))?;
    let mut component = world.wrap(std::fs::read(output)?)?;
    descriptions::embed(&mut component, &world.descriptions().to_string());
    Ok(component)
}

/// A command, described by the `//!` comment at the top of its source.
pub fn build_zig(project: &Project, output: &Path) -> Result<Vec<u8>, BuildError> {
    let source = if project.path.is_dir() { project.path.join("main.zig") } else { project.path.clone() };
    let mut zig = ZIG.command()?;
    zig.args(["build-exe", "-target", "wasm32-wasi", "-O", "ReleaseSmall"]).arg(&source);
    run(zig.arg(format!("-femit-bin={}", output.display())))?;

    let mut module = std::fs::read(output)?;
    let text = disk::read_text(&source)?.unwrap_or_default();
    let comment: Vec<_> = text.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim).collect();
    if !comment.is_empty() {
        descriptions::embed(&mut module, &format!("description = {}", toml::Value::from(comment.join("\n"))));
    }
    Ok(module)
}
