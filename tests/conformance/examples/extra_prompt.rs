//! Changes the list of prompts, and no other, by coming or going.

use mcp_wasm_sdk::prelude::*;

/// Exist for a while.
#[prompt]
fn extra_prompt() -> &'static str {
    "Say hello."
}
