//! Ranks tools for a query by their names and descriptions, with BM25.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;

/// A word in a name counts as this many in a description.
const NAME_WEIGHT: f32 = 4.0;
/// The worth of a word that only starts with what was asked.
const PREFIX_WEIGHT: f32 = 0.5;
const MAX_QUERY_WORDS: usize = 64;
/// BM25's usual constants: how soon repeats stop counting, and how much a long text is discounted.
const SATURATION: f32 = 1.2;
const LENGTH_DISCOUNT: f32 = 0.75;
const FILLER: &[&str] = &["a", "an", "and", "for", "in", "is", "it", "of", "on", "or", "that", "the", "to", "with"];

#[derive(Debug, Default)]
pub struct SearchIndex {
    names: Vec<String>,
    /// For each word, the tools that have it and how strongly.
    postings: BTreeMap<String, Vec<(usize, f32)>>,
}

impl SearchIndex {
    /// Takes each tool's name and description.
    pub fn new<'a>(tools: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let tools: Vec<_> = tools.into_iter().map(|(name, text)| (name, words(name), words(text))).collect();
        let mean_length = tools.iter().map(|tool| tool.2.len()).sum::<usize>() as f32 / tools.len().max(1) as f32;
        let mut index = Self::default();
        for (tool, (name, name_words, text_words)) in tools.into_iter().enumerate() {
            let in_name = NAME_WEIGHT / discount(name_words.len(), 2.0);
            let in_text = 1.0 / discount(text_words.len(), mean_length);
            let mut counts = HashMap::<String, f32>::new();
            // "github" should find `GitHub`, which is also two words.
            let joined = name_words.windows(2).map(|pair| (pair.concat(), in_name / 2.0)).collect::<Vec<_>>();
            let name_words = name_words.into_iter().map(|word| (word, in_name));
            for (word, weight) in name_words.chain(joined).chain(text_words.into_iter().map(|word| (word, in_text))) {
                *counts.entry(stem(word)).or_default() += weight;
            }
            for (word, count) in counts {
                index.postings.entry(word).or_default().push((tool, count / (count + SATURATION)));
            }
            index.names.push(name.to_owned());
        }
        index
    }

    /// Positions of the matching tools, best first. An empty query matches every tool, in order.
    pub fn search(&self, query: &str, limit: usize) -> Vec<usize> {
        let query = query.trim();
        let mut asked: Vec<_> = words(&query[..query.floor_char_boundary(4_096)]).into_iter().map(stem).collect();
        if asked.iter().any(|word| !FILLER.contains(&word.as_str())) {
            asked.retain(|word| !FILLER.contains(&word.as_str()));
        }
        asked.truncate(MAX_QUERY_WORDS);
        if asked.is_empty() {
            return (0..self.names.len()).take(limit).collect();
        }
        let mut scores = vec![0.0; self.names.len()];
        for word in &asked {
            let found = self.find(word);
            let rarity = (1.0 + self.names.len() as f32 / found.len() as f32).ln();
            found.into_iter().for_each(|(tool, strength)| scores[tool] += rarity * strength);
        }
        let exactness = |tool: usize| (self.names[tool] == query, letters(&self.names[tool]).eq(letters(query)));
        let mut ranked: Vec<_> = (0..scores.len()).map(|tool| (exactness(tool), scores[tool], tool)).collect();
        ranked.retain(|&((_, is_named), score, _)| is_named || score > 0.0);
        ranked.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
        ranked.into_iter().take(limit).map(|(_, _, tool)| tool).collect()
    }

    /// Each tool's best match for the word, whole or as a prefix.
    fn find(&self, word: &str) -> HashMap<usize, f32> {
        let mut found = HashMap::new();
        let from_word = self.postings.range::<str, _>((Bound::Included(word), Bound::Unbounded));
        let is_match = |known: &str| known == word || (word.len() >= 3 && known.starts_with(word));
        for (known, tools) in from_word.take_while(|(known, _)| is_match(known)) {
            for &(tool, strength) in tools {
                let best = found.entry(tool).or_insert(0.0_f32);
                *best = best.max(strength * if known == word { 1.0 } else { PREFIX_WEIGHT });
            }
        }
        found
    }
}

fn discount(length: usize, mean: f32) -> f32 {
    1.0 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * length as f32 / mean.max(1.0)
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Splits at punctuation and changes of case. Chinese and Japanese have no spaces, so each character is a word.
fn words(text: &str) -> Vec<String> {
    let is_ideograph = |character| matches!(character, '\u{3040}'..='\u{9fff}');
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        // The `S` of `HTTPServer` starts a word, but the `L` of `URLs` does not.
        let starts_lower = characters.peek().is_some_and(|next| next.is_lowercase() && *next != 's');
        let starts_word = !previous.is_alphanumeric()
            || is_ideograph(previous)
            || is_ideograph(character)
            || (character.is_uppercase() && (!previous.is_uppercase() || starts_lower));
        match words.last_mut() {
            _ if !character.is_alphanumeric() => {}
            Some(word) if !starts_word => word.extend(character.to_lowercase()),
            _ => words.push(character.to_lowercase().collect()),
        }
        previous = character;
    }
    words
}

/// Strips English endings, so that `files` meets `file` and `creating` meets `create`.
fn stem(mut word: String) -> String {
    let is_plural = !word.ends_with("ss") && !word.ends_with("us");
    for (ending, replacement) in [("ies", "y"), ("s", ""), ("ing", ""), ("ed", ""), ("e", "")] {
        if word.ends_with(ending) && word.len() >= ending.len() + 3 && (ending != "s" || is_plural) {
            word.replace_range(word.len() - ending.len().., replacement);
        }
    }
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOOLS: [(&str, &str); 8] = [
        ("read_file_lines", "Read some lines of a file, to read a large file in parts."),
        ("read_file", "Return the text at a path."),
        ("listDirectory", "Show the entries of a folder."),
        ("fetch-url", "Download a page from the web."),
        ("GitHub_create_issue", "Open a ticket."),
        ("getHTTPStatus", "Check a server."),
        ("weather", "查询天气"),
        ("query", "Run SQL on a database file."),
    ];

    fn found(query: &str, limit: usize) -> Vec<&'static str> {
        SearchIndex::new(TOOLS).search(query, limit).into_iter().map(|tool| TOOLS[tool].0).collect()
    }

    #[test]
    fn the_tool_that_was_meant_comes_first() {
        for (query, best) in [
            ("read_file", "read_file"),
            ("Read File", "read_file"),
            ("list directories", "listDirectory"),
            ("dir", "listDirectory"),
            ("downloading web pages", "fetch-url"),
            ("URLs", "fetch-url"),
            ("github", "GitHub_create_issue"),
            ("creating issues", "GitHub_create_issue"),
            ("http status", "getHTTPStatus"),
            ("天气", "weather"),
            ("queries", "query"),
        ] {
            assert_eq!(found(query, 1), [best], "{query}");
        }
    }

    #[test]
    fn a_name_outranks_a_description_and_other_tools_are_left_out() {
        assert_eq!(found("the files", 10)[2..], ["query"]);
        assert!(found("zebra", 10).is_empty());
        assert_eq!(found(" ", 2), ["read_file_lines", "read_file"]);
    }
}
