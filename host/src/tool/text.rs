//! Keeps text from users and tools harmless and short.

use std::borrow::Cow;

/// Escapes the characters that could drive a terminal or reorder what it shows. Lines and tabs stay.
/// The escapes are JSON's, so JSON text stays valid and means the same.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_harmful = |c: char| {
        (c.is_control() && c != '\n' && c != '\t') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_harmful) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_harmful(c) { escaped.push_str(&format!("\\u{:04x}", u32::from(c))) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// At most `bytes` of the text, with an ellipsis if that is not all of it.
pub fn shortened(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("{}…", &text[..text.floor_char_boundary(bytes)]))
}

/// One argument of a command that we suggest to a person.
pub fn shell_word(word: &str) -> String {
    let word = printable(word).replace('\n', "\\n");
    if cfg!(windows) {
        // PowerShell's quoting.
        let is_plain = word.chars().all(|c| c.is_alphanumeric() || r"\/:._-".contains(c));
        return if is_plain { word } else { format!("'{}'", word.replace('\'', "''")) };
    }
    shlex::try_quote(&word).expect("NUL is escaped above").into_owned()
}

pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
