//! The driver makes distinct components by overwriting `zzz`.

use mcp_wasm_sdk::prelude::*;

/// Return the text.
#[tool(name = "zzz-echo")]
fn echo(text: String) -> String {
    text
}
