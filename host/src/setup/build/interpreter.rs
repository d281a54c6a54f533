//! Builds the Python and JavaScript interpreters, bare for `setup` or with a script inside for `build`.
//!
//! Each SDK has a build program, which fetches its pinned toolchain into the host's cache.

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::program::{Program, run};
use super::{BuildError, Language};
use crate::config::{Config, Home, disk};
use crate::sandbox::{LazyProgram, Sandbox};
use crate::setup::embedded;
use crate::setup::files::replace_file;

pub struct Interpreter {
    /// As in `setup NAME`.
    pub name: &'static str,
    runtime: Program,
    sdk: &'static str,
    build_program: &'static str,
}

pub const PYTHON: Interpreter = Interpreter {
    name: "python",
    runtime: Program {
        // On Windows, `python3` is often only a link to the Store.
        names: if cfg!(windows) { &["py", "python"] } else { &["python3"] },
        advice: "install Python from https://www.python.org/downloads",
    },
    sdk: "guest-sdk/python/",
    build_program: "build.py",
};

pub const JS: Interpreter = Interpreter {
    name: "js",
    runtime: Program { names: &["node"], advice: "install Node.js from https://nodejs.org" },
    sdk: "guest-sdk/js/",
    build_program: "build.mjs",
};

impl Interpreter {
    pub fn of(language: Language) -> Option<&'static Self> {
        match language {
            Language::Python => Some(&PYTHON),
            Language::JavaScript | Language::TypeScript => Some(&JS),
            _ => None,
        }
    }

    pub fn build(&self, home: &Home, script: Option<&Path>) -> Result<Vec<u8>, BuildError> {
        let mut command = self.runtime.command()?;
        let work = home.cache.join("toolchains").join(self.name);
        disk::create_private_dir(&work)?;
        // The JavaScript toolchain cannot read through a symlink.
        let work = dunce::canonicalize(work)?;

        let scratch = tempfile::tempdir_in(&work)?;
        let output = scratch.path().join("tool.wasm");
        embedded::unpack(&self.sources(), scratch.path())?;
        command.arg(scratch.path().join(self.sdk).join(self.build_program));
        command.arg("--work").arg(work).arg("--out").arg(&output);
        if let Some(script) = script {
            command.arg("--script").arg(script);
        }
        run(&mut command)?;
        Ok(std::fs::read(output)?)
    }

    /// Whether the installed interpreter was built from this host's SDK.
    pub fn is_current(&self, home: &Home) -> bool {
        let stamp = std::fs::read_to_string(self.stamp_file(home));
        home.interpreter_file(self.name).is_file()
            && stamp.is_ok_and(|stamp| stamp == embedded::digest(&self.sources()))
    }

    pub async fn install(&self, home: &Home) -> Result<(), BuildError> {
        let wasm = self.build(home, None)?;
        // Now rather than when a client first starts the server, and before it replaces one that works.
        eprintln!("Compiling it for this machine");
        let sandbox = Sandbox::new(home, &Config::default());
        let program = LazyProgram::new(self.name, hex::encode(Sha256::digest(&wasm)), wasm.clone());
        program.load(&sandbox).await.map_err(|error| BuildError::Compile(error.to_string()))?;
        disk::write_private(&home.interpreter_file(self.name), &wasm)?;
        Ok(replace_file(&self.stamp_file(home), embedded::digest(&self.sources()).as_bytes())?)
    }

    fn sources(&self) -> [&str; 2] {
        [self.sdk, "wit/"]
    }

    fn stamp_file(&self, home: &Home) -> PathBuf {
        home.interpreter_file(self.name).with_extension("sdk")
    }
}
