//! Writes an event as one line of text or JSON.
//!
//! Every call logs one, and tracing-subscriber's formatters take a tenth of a small call's time for it.

use std::fmt::{Debug, Write};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;
use tracing::Event;
use tracing::field::{Field, Visit};

use super::Format;
use crate::tool::text::printable;

pub fn of(event: &Event<'_>, format: Format) -> String {
    let time = humantime::format_rfc3339_micros(SystemTime::now().max(UNIX_EPOCH));
    let (level, target) = (event.metadata().level().as_str(), event.metadata().target());
    let mut line = Line { text: String::with_capacity(512), format };
    match format {
        Format::Text => {
            _ = write!(line.text, "{time}");
            line.push([if level.len() < "ERROR".len() { "  " } else { " " }, level]);
            event.record(&mut line);
            line.push(["\n"]);
        }
        Format::Json => {
            _ = write!(line.text, r#"{{"timestamp":"{time}"#);
            line.push([r#"","level":""#, level, "\""]);
            event.record(&mut line);
            line.push([r#","target":""#, target, "\"}\n"]);
        }
    }
    line.text
}

struct Line {
    text: String,
    format: Format,
}

/// Whether it needs no escaping in either format. With no early exit, this compiles to vector instructions.
fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~') & (byte != b'"') & (byte != b'\\'))
}

impl Line {
    #[inline(always)]
    fn push<const N: usize>(&mut self, parts: [&str; N]) {
        parts.into_iter().for_each(|part| self.text.push_str(part));
    }

    fn begin(&mut self, field: &Field) {
        match (self.format, field.name()) {
            (Format::Text, "message") => self.push([" "]),
            (Format::Text, name) => self.push([" ", name, "="]),
            (Format::Json, name) => self.push([",\"", name, "\":"]),
        }
    }

    /// The message, and values given with `%` or `?`. Text has them without quotes.
    fn push_formatted(&mut self, value: &dyn Debug) {
        let start = self.text.len();
        _ = write!(self.text, "{value:?}");
        match (self.format, is_plain(&self.text[start..])) {
            (Format::Text, true) => {}
            (Format::Json, true) => {
                self.text.insert(start, '"');
                self.text.push('"');
            }
            (Format::Text, false) => {
                let value = self.text.split_off(start);
                self.text.push_str(&printable(&value).replace('\n', "\\n"));
            }
            (Format::Json, false) => {
                let value = self.text.split_off(start);
                self.push_json(value);
            }
        }
    }

    /// JSON itself lets through some characters that a terminal obeys.
    fn push_json(&mut self, value: impl Into<Value>) {
        self.text.push_str(&printable(&value.into().to_string()));
    }
}

impl Visit for Line {
    fn record_str(&mut self, field: &Field, value: &str) {
        self.begin(field);
        match self.format {
            _ if is_plain(value) => self.push(["\"", value, "\""]),
            Format::Text => _ = write!(self.text, "{value:?}"),
            Format::Json => self.push_json(value),
        }
    }

    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.begin(field);
        self.push_formatted(value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.begin(field);
        self.text.push_str(itoa::Buffer::new().format(value));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.begin(field);
        self.push_json(value);
    }

    fn record_f64(&mut self, field: &Field, value: f64) {
        self.begin(field);
        self.push_json(value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.begin(field);
        self.push_json(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_cannot_break_its_line_or_drive_a_terminal() {
        let message = "two\nlines\r \"quoted\" \u{1b}[2J \u{9b}2J \u{202e}é";
        let [text, json] = [Format::Text, Format::Json].map(|format| {
            let mut line = Line { text: String::new(), format };
            line.push_formatted(&format_args!("{message}"));
            assert!(!line.text.contains(|c: char| c.is_control() || c == '\u{202e}'), "{:?}", line.text);
            line.text
        });
        assert!(text.starts_with(r"two\nlines") && text.ends_with('é'), "{text}");
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), message);
    }
}
