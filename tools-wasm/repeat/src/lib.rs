use mcp_wasm_sdk::prelude::*;

/// Repeat a phrase.
#[tool(read_only)]
fn repeat(
    /// The phrase to repeat.
    phrase: String,
    /// How many times; twice if left out.
    times: Option<usize>,
) -> String {
    phrase.repeat(times.unwrap_or(2))
}
