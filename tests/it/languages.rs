//! `new`, `build`, `setup` and `dev`, with each language's real toolchain.

mod dev;
mod each;
mod go;
mod mistakes;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::harness::*;

/// A setup with the toolchains that `make fixtures` fetched, and their caches.
fn workshop() -> Setup {
    let mut setup = Setup::empty();
    let work = setup.home().join("cache/toolchains");
    fs::create_dir_all(&work).unwrap();
    for interpreter in ["python", "js"] {
        // Another test may have linked it already.
        let _ = std::os::unix::fs::symlink(toolchain(interpreter), work.join(interpreter));
    }
    // Compilers and package managers keep their settings in the real home.
    for (name, value) in std::env::vars().filter(|(name, _)| name == "HOME" || name.to_uppercase().ends_with("_PROXY"))
    {
        setup = setup.env(&name, value);
    }
    let fetched = ["go/bin", "zig/ziglang", "node/bin"].map(toolchain);
    let inherited: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    let rustflags = run(Command::new(repository("scripts/cargo-wasm")).arg("--rustflags"));
    setup
        .env("PATH", std::env::join_paths(fetched.into_iter().chain(inherited)).unwrap())
        .env("CARGO_TARGET_DIR", repository("target/guests"))
        .env("CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS", rustflags.success().trim())
}

/// Runs `new`, then `build`, for a component named after its language.
fn scaffold_and_build(language: &str) -> Setup {
    let setup = workshop();
    setup.run(["new", language, "--lang", language]).success();
    setup.run(["build", language]).success();
    setup
}

/// Starts a server once its tools are compiled. Until then it would list none.
fn serve(setup: &Setup) -> TestHost {
    setup.run(["list"]).success();
    setup.start()
}

/// Replaces text in a file of the tools folder.
#[track_caller]
fn edit(setup: &Setup, file: &str, old: &str, new: &str) {
    let text = fs::read_to_string(setup.dir().join(file)).unwrap();
    assert_mentions(&text, [old]);
    setup.put(file, text.replace(old, new));
}
