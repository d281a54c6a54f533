//! Takes granted values out of text that leaves a guest by accident.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

/// Replacing anything shorter, such as `1`, would garble every message and hide nothing.
const MIN_LENGTH: usize = 4;

#[derive(Default)]
pub struct Redactor {
    /// Longest first, so that a value inside another leaves no remainder.
    spellings: Vec<String>,
}

impl Redactor {
    pub fn new<'a>(values: impl Iterator<Item = &'a String>) -> Self {
        let mut spellings: Vec<String> = values.flat_map(|value| spellings_of(value)).collect();
        spellings.retain(|spelling| spelling.len() >= MIN_LENGTH);
        spellings.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        spellings.dedup();
        Self { spellings }
    }

    pub fn redact(&self, mut text: String) -> String {
        for spelling in &self.spellings {
            if text.contains(spelling) {
                text = text.replace(spelling, "[redacted]");
            }
        }
        text
    }

    /// For the end of a longer text, which may begin in the middle of a value.
    pub(super) fn redact_tail(&self, text: String) -> String {
        let text = self.redact(text);
        text[text.ceil_char_boundary(self.spellings.first().map_or(0, String::len))..].to_owned()
    }
}

/// As it is, and as it appears in a host name, a URL, a quoted string, or one line at a time.
fn spellings_of(value: &str) -> Vec<String> {
    const URL_UNRESERVED: &percent_encoding::AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    let quoted = serde_json::Value::from(value).to_string();
    let mut spellings = vec![
        value.to_owned(),
        value.to_lowercase(),
        utf8_percent_encode(value, URL_UNRESERVED).to_string(),
        url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
        quoted[1..quoted.len() - 1].to_owned(),
    ];
    spellings.retain(|_| value.len() >= MIN_LENGTH);
    spellings.extend(value.lines().map(|line| line.trim().to_owned()));
    spellings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_hidden_however_it_is_spelled() {
        let redactor = Redactor::new([&"Se/cret \"x\"".to_owned(), &"1".to_owned()].into_iter());
        let text = r#"1 Se/cret "x" ?k=Se%2Fcret%20%22x%22 "Se/cret \"x\"""#;
        assert_eq!(redactor.redact(text.into()), r#"1 [redacted] ?k=[redacted] "[redacted]""#);
        assert!(!redactor.redact_tail(r#"cret "x" and then a good deal more"#.into()).contains("cret"));
    }
}
