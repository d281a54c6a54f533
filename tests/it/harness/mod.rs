//! Runs the real binary as a client or a person would.
//!
//! A test builds a [`Setup`] (a temporary tools folder and home), then starts a [`TestHost`] or runs a
//! command in it. Anything unexpected panics, quoting the server's log.

mod client;
mod http;
mod mailbox;
mod mirror;
mod mock;
mod outcome;
mod probe;
mod server;
mod setup;
mod usage;

use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use client::{Client, Peer};
pub use http::{HttpReply, http};
pub use mirror::{Mirror, burn_fuel, mirror, says};
pub use mock::{Mock, Request, respond};
pub use outcome::{Finished, ToolResult, run, run_with_input};
pub use probe::{UNLIMITED, every_client, probe, probe_with, slow_to_compile};
pub use serde_json::{Value, json};
pub use server::{Server, TestHost, Transport};
pub use setup::Setup;
pub use usage::{assert_stops_working, files_under, is_running, signal_compiler};

/// The newest revision that begins with `initialize`.
pub const LEGACY: &str = "2025-11-25";
/// The stateless revision.
pub const MODERN: &str = "2026-07-28";
pub const ERAS: [&str; 2] = [LEGACY, MODERN];
pub const REVISIONS: [&str; 5] = ["2024-11-05", "2025-03-26", "2025-06-18", LEGACY, MODERN];

/// How long any wait lasts before the test fails. Long, because a cold compile may share two cores with many others.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// A path in the repository.
pub fn repository(path: impl AsRef<Path>) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// The binary under test.
pub fn binary() -> PathBuf {
    std::env::var_os("MCP_WASM_HOST_BIN").map_or_else(|| repository("target/release/mcp-wasm-host"), PathBuf::from)
}

/// A program of the Node installation that `make node-tools` prepares, or of the Python one from `make python-tools`.
pub fn toolchain(path: &str) -> PathBuf {
    std::env::var_os("TOOLCHAINS").map_or_else(|| repository("target/toolchains"), PathBuf::from).join(path)
}

/// The bytes of a built example or fixture.
pub fn component(name: &str) -> Vec<u8> {
    ["target/fixtures", "tools-wasm"]
        .iter()
        .find_map(|folder| std::fs::read(repository(folder).join(format!("{name}.wasm"))).ok())
        .unwrap_or_else(|| panic!("{name}.wasm is not built; run `make guests fixtures`"))
}

/// Polls until `check` holds. For changes that no event announces.
#[track_caller]
pub fn eventually(what: &str, mut check: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    let mut pause = Duration::from_millis(2);
    while !check() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(100));
    }
}

/// Asserts that `text` holds every phrase.
#[track_caller]
pub fn assert_mentions<S: AsRef<str> + Debug>(text: &str, phrases: impl IntoIterator<Item = S>) {
    for phrase in phrases {
        assert!(text.contains(phrase.as_ref()), "expected {phrase:?} in: {}", tail(text));
    }
}

/// The end of a text that may be too long for a failure message.
pub fn tail(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(3000))..]
}

/// The strings under `key` in an array of objects.
pub fn strings(items: &Value, key: &str) -> Vec<String> {
    let items = items.as_array().unwrap_or_else(|| panic!("not an array: {items}"));
    items.iter().map(|item| item[key].as_str().unwrap_or_else(|| panic!("no `{key}` in {item}")).to_owned()).collect()
}
