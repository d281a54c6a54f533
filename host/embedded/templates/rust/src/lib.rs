use mcp_wasm_sdk::prelude::*;

/// Repeat a phrase.
#[tool(read_only)]
fn repeat(
    /// The phrase to repeat.
    phrase: String,
    /// How many times; twice if left out.
    times: Option<usize>,
) -> Result<String> {
    let times = times.unwrap_or(2);
    ensure!(times <= 100, "times must be at most 100");
    Ok(phrase.repeat(times))
}

#[cfg(test)]
mod tests {
    #[test]
    fn repeats_twice_unless_told() {
        assert_eq!(super::repeat("ha".into(), None).unwrap(), "haha");
    }
}
