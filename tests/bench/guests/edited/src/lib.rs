//! A component of about 100 KB, built twice as if its author had edited it in between.

use mcp_wasm_sdk::prelude::*;

/// Say which build this is.
#[tool]
fn version(text: String) -> String {
    if cfg!(feature = "second") {
        format!("second build, with {} words in {text}", text.split_whitespace().count())
    } else {
        format!("first build: {text}")
    }
}

/// Shout a text.
#[tool]
fn shout(text: String, times: u32) -> String {
    text.to_uppercase().repeat(times as usize)
}

/// Sort the parts of a text.
#[tool]
fn sort(text: String, separator: String) -> String {
    let mut parts: Vec<_> = text.split(&separator).map(str::trim).collect();
    parts.sort();
    parts.join(&separator)
}
