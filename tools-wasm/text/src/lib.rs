//! Tools that work on text alone, and so need no grant.

mod format_json;

use mcp_wasm_sdk::prelude::*;

#[data]
struct Stats {
    lines: usize,
    /// Runs of characters between white space.
    words: usize,
    /// Unicode characters, line breaks included.
    characters: usize,
    characters_without_spaces: usize,
    average_word_length: f64,
    /// Without the line break.
    average_line_length: f64,
}

/// Count the lines, words and characters of a text, and give the average word and line length.
#[tool(read_only, open_world = false)]
fn text_stats(
    /// The text to measure.
    text: &str,
) -> Stats {
    let (lines, characters_in_lines) = count_and_length(text.lines());
    let (words, characters_without_spaces) = count_and_length(text.split_whitespace());
    Stats {
        lines,
        words,
        characters: text.chars().count(),
        characters_without_spaces,
        average_word_length: average(characters_without_spaces, words),
        average_line_length: average(characters_in_lines, lines),
    }
}

fn count_and_length<'text>(pieces: impl Iterator<Item = &'text str>) -> (usize, usize) {
    pieces.fold((0, 0), |(count, length), piece| (count + 1, length + piece.chars().count()))
}

/// To two decimals, and 0 when there is nothing to average.
fn average(total: usize, count: usize) -> f64 {
    (total as f64 * 100.0 / count.max(1) as f64).round() / 100.0
}

/// Count the Unicode characters of a text, as is usual for Chinese and Japanese. For words, use text_stats.
#[tool(read_only, open_world = false)]
fn word_count(
    /// The text to count.
    #[arg(max_length = 20_000)]
    text: &str,
) -> usize {
    text.chars().count()
}
