//! Mends the mistakes that models commonly make in arguments, where the schema leaves no doubt.
//!
//! A value is touched only if its type cannot be right, and only its own span of the text is replaced.

use std::ops::Range;

use jsonschema::{JsonType, JsonTypeSet};
use serde::de::IgnoredAny;

use super::expected::{Expected, Reader};
use super::json::{Document, Json, Kind, MAX_DEPTH, Member, span};
use super::keywords::list;
use super::meter::Meter;
use super::normal::Normal;

/// Recursive unions multiply the alternatives at each level. Among thousands there is doubt, so repair stops there.
const MAX_ALTERNATIVES_COST: usize = 100_000;

/// The repaired text, or `None` if there was nothing to repair. `root` must have been parsed from `text`.
pub fn repair(normal: &Normal, root: &Json, text: &str, meter: &Meter) -> Option<String> {
    let reader = Reader { normal, meter };
    let mut editor = Editor { reader, text, edited: String::new(), copied: 0, depth: 0 };
    editor.value(root, &reader.read(&normal.root));
    editor.finish()
}

struct Editor<'s, 't> {
    reader: Reader<'s>,
    text: &'t str,
    edited: String,
    /// How much of `text` is accounted for in `edited`.
    copied: usize,
    /// Of the current value, counting the levels around any string that it was decoded from.
    depth: usize,
}

impl<'s> Editor<'s, '_> {
    fn value(&mut self, json: &Json, expected: &Expected<'s>) {
        let meter = self.reader.meter;
        if expected.is_anything() || meter.is_spent() || self.depth > MAX_DEPTH {
            return;
        }
        let size = expected.size();
        if !meter.charge_value(self.depth, 4 * size) || size * (meter.rates.per_value + 20) > MAX_ALTERNATIVES_COST {
            return;
        }
        let types = expected.types();
        let replacement = match &json.kind {
            Kind::Object(members) => return self.object(members, expected),
            Kind::Array(items) => return self.array(items, expected),
            Kind::Number if types.contains(JsonType::Integer) && !types.contains(JsonType::Number) => {
                json.as_decimal().filter(|number| number.is_whole_fraction()).map(|number| number.to_integer())
            }
            Kind::String { .. } if !types.contains(JsonType::String) => self.decode(json, expected, types),
            _ => None,
        };
        if let Some(replacement) = replacement {
            meter.charge(replacement.len());
            self.replace(span(self.text, json.text), &replacement);
        }
    }

    fn inner(&mut self, json: &Json, expected: &Expected<'s>) {
        self.depth += 1;
        self.value(json, expected);
        self.depth -= 1;
    }

    fn object(&mut self, members: &[Member], expected: &Expected<'s>) {
        let object = self.reader.narrow(expected, members);
        let mut has_kept = false;
        for (index, member) in members.iter().enumerate() {
            if self.reader.meter.is_spent() {
                return;
            }
            let expected = self.reader.member(&object, &member.name);
            if !means_absent(member, &expected, &object) {
                has_kept = true;
                self.inner(&member.value, &expected);
                continue;
            }
            // One comma goes with it: the one before, unless it has become the first member.
            let (start, end) = (span(self.text, member.key).start, span(self.text, member.value.text).end);
            let removed = match has_kept {
                true => span(self.text, members[index - 1].value.text).end..end,
                false => start..members.get(index + 1).map_or(end, |next| span(self.text, next.key).start),
            };
            self.replace(removed, "");
        }
    }

    fn array(&mut self, items: &[Json], expected: &Expected<'s>) {
        let mut item = self.reader.item(expected, 0);
        let mut is_positional = true;
        for (index, json) in items.iter().enumerate() {
            if is_positional && index > 0 && !self.reader.meter.is_spent() {
                item = self.reader.item(expected, index);
                is_positional = expected.mentions(&|schema| list(schema, "prefixItems").len() > index);
            }
            self.inner(json, &item);
        }
    }

    /// Reads a string as the JSON that it holds, once.
    fn decode(&self, json: &Json, expected: &Expected<'s>, types: JsonTypeSet) -> Option<String> {
        self.reader.meter.charge(json.text.len()).then_some(())?;
        let decoded = serde_json::from_str::<String>(json.text).ok()?;
        let text = match decoded.trim_matches([' ', '\t', '\r', '\n']) {
            "True" => "true",
            "False" => "false",
            text => text,
        };
        serde_json::from_str::<IgnoredAny>(text).ok()?;
        let inner = Document::parse(text).ok()?.root;
        let is_integer = inner.as_decimal().is_some_and(|number| number.is_whole());
        types.contains(if is_integer { JsonType::Integer } else { inner.kind.json_type() }).then_some(())?;
        let mut editor = Editor { text, edited: String::new(), copied: 0, ..*self };
        editor.value(&inner, expected);
        Some(editor.finish().unwrap_or_else(|| text.to_owned()))
    }

    fn replace(&mut self, span: Range<usize>, replacement: &str) {
        self.edited.push_str(&self.text[self.copied..span.start]);
        self.edited.push_str(replacement);
        self.copied = span.end;
    }

    fn finish(self) -> Option<String> {
        (self.copied > 0).then(|| self.edited + &self.text[self.copied..])
    }
}

/// Null for a declared, optional property that cannot be null. In a free-form map it may mean something else.
fn means_absent(member: &Member, expected: &Expected, object: &Expected) -> bool {
    let is_null = match member.value.text {
        "null" => true,
        "\"null\"" => !expected.types().contains(JsonType::String),
        _ => false,
    };
    is_null
        && !expected.types().contains(JsonType::Null)
        && object.mentions(&|schema| schema["properties"].get(&*member.name).is_some())
        && !object.requires(&member.name)
}
