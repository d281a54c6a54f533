//! Changes the list of tools, and no other, by coming or going.

use mcp_wasm_sdk::prelude::*;

/// Exist for a while.
#[tool]
fn extra_tool() {}
