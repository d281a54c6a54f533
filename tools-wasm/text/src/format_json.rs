//! Re-indents JSON. Only the white space between tokens changes, so no number is rounded and no key moves or merges.

use mcp_wasm_sdk::prelude::*;
use mcp_wasm_sdk::serde::de::IgnoredAny;
use mcp_wasm_sdk::serde_json;

/// Indentation makes the output grow with the square of the depth.
const MAX_DEPTH: usize = 500;

/// Check and pretty-print JSON, keeping its key order, numbers and text exactly.
#[tool(read_only, open_world = false)]
fn format_json(
    /// The JSON text.
    json_string: &str,
    /// Spaces for each level; 0 puts everything on one line.
    #[arg(default = 2, max = 16)]
    indent: usize,
) -> Result<String> {
    let json = json_string.trim_start_matches('\u{feff}');
    check(json)?;

    let mut formatted = String::with_capacity(json.len() * 2);
    let mut depth = 0;
    let mut previous = "";
    for token in tokens(json) {
        let (was_opened, closes) = (matches!(previous, "{" | "["), matches!(token, "}" | "]"));
        depth = depth + usize::from(was_opened) - usize::from(closes);
        if indent > 0 && (was_opened != closes || previous == ",") {
            ensure!(depth <= MAX_DEPTH, "the JSON is nested more than {MAX_DEPTH} levels deep; use indent 0");
            formatted.push('\n');
            formatted.extend(std::iter::repeat_n(' ', depth * indent));
        } else if indent > 0 && previous == ":" {
            formatted.push(' ');
        }
        formatted.push_str(token);
        previous = token;
    }
    Ok(formatted)
}

fn check(json: &str) -> Result<()> {
    let Err(error) = serde_json::from_str::<IgnoredAny>(json) else { return Ok(()) };
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    // The parser counts bytes, where an editor counts characters.
    let line = json.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let column = line.char_indices().take_while(|(at, _)| *at < error.column()).count().max(1);
    bail!("invalid JSON at line {}, column {column}: {cause}", error.line())
}

/// Splits JSON that is known to be valid.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let bytes = rest.as_bytes();
        let length = match bytes.first()? {
            b'{' | b'}' | b'[' | b']' | b',' | b':' => 1,
            b'"' => {
                let mut at = 1;
                while bytes[at] != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
                at + 1
            }
            _ => bytes.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        Some(token)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_layout_is_that_of_serde_json() {
        let value =
            json!({ "b": [1, [], {}, [[{ "x": null }]]], "a": { "s": "\\\"{[,: é\n" }, "e": -1.5e300, "t": true });
        let (compact, pretty) = (value.to_string(), format!("{value:#}"));
        assert_eq!(format_json(&compact, 2).unwrap(), pretty);
        assert_eq!(format_json(&format!("\u{feff} {}\r\n", pretty.replace('\n', "\r\n")), 0).unwrap(), compact);
    }

    #[test]
    fn nesting_past_the_limit_is_refused_unless_compact() {
        let deep = "[".repeat(10_000) + &"]".repeat(10_000);
        assert!(format_json(&deep, 2).unwrap_err().to_string().contains("500 levels"));
        assert_eq!(format_json(&deep, 0).unwrap(), deep);
    }
}
