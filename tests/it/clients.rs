//! `install`, `uninstall` and `doctor`, and real clients that use what they wrote.

mod doctor;
mod install;
mod real;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::harness::*;

/// Relative to the tests' `HOME`.
const DESKTOP_FILE: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/Claude/claude_desktop_config.json"
} else {
    ".config/Claude/claude_desktop_config.json"
};

fn greeter() -> Setup {
    Setup::empty().file("greeter.wasm", says("greet", "hello")).env("CLAUDE_CONFIG_DIR", "")
}

fn desktop_file(setup: &Setup) -> PathBuf {
    setup.files().join(DESKTOP_FILE)
}

pub fn read_json(file: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap_or_else(|error| panic!("{file:?}: {error}"))
}

/// Starts an entry as a desktop client does: in `/`, on sockets, with little in its environment.
pub fn launch(setup: &Setup, entry: &Value) -> TestHost {
    let text = |value: &Value| value.as_str().unwrap_or_else(|| panic!("not an entry: {entry}")).to_owned();
    let mut command = Command::new(text(&entry["command"]));
    command.args(entry["args"].as_array().unwrap().iter().map(text)).current_dir("/").stderr(Stdio::piped());
    command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", setup.files());
    command.envs(entry["env"].as_object().into_iter().flatten().map(|(name, value)| (name, text(value))));
    let host = TestHost::spawn_command(&setup.clone().transport(Transport::Sockets), command);
    host.handshake();
    host
}

/// Runs a script, such as a package's program, under Node.
pub fn node(setup: &Setup, script: &str) -> Command {
    let mut command = setup.program(toolchain("node/bin/node"));
    command.arg(repository("tests").join(script));
    command
}
