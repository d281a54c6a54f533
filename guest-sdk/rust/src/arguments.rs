//! Reads a call's arguments into a function's parameters.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use serde::Deserialize;

use crate::scalar::{Read, Scalar};

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a tool",
    label = "not readable from JSON",
    note = "put `#[data]` on your type, as in `#[data] struct Point {{ x: f64, y: f64 }}`"
)]
pub trait Argument<'json>: Deserialize<'json> {}

#[diagnostic::do_not_recommend]
impl<'json, T: Deserialize<'json>> Argument<'json> for T {}

/// One argument's value, once it is read.
pub struct Slot<'json, T> {
    pub value: Option<T>,
    /// If so, a null counts as left out.
    is_optional: bool,
    read: fn(&'json str) -> Read<'json, T>,
}

impl<'json, T> Slot<'json, T> {
    pub fn scalar(is_optional: bool) -> Self
    where
        T: Scalar<'json>,
    {
        Self { value: None, is_optional, read: T::read }
    }

    pub fn any(is_optional: bool) -> Self
    where
        T: Deserialize<'json>,
    {
        let read = |json: &'json str| {
            let mut values = serde_json::Deserializer::from_str(json).into_iter();
            let value = values.next().ok_or("expected a value")?.map_err(without_position)?;
            Ok((value, json.get(values.byte_offset()..).unwrap_or_default()))
        };
        Self { value: None, is_optional, read }
    }
}

pub trait Fill<'json> {
    /// Takes the value that `json` starts with, and returns what follows it.
    fn fill(&mut self, json: &'json str) -> Result<&'json str, String>;
}

impl<'json, T> Fill<'json> for Slot<'json, T> {
    fn fill(&mut self, json: &'json str) -> Result<&'json str, String> {
        if let Some(rest) = json.strip_prefix("null").filter(|_| self.is_optional) {
            return Ok(rest);
        }
        let (value, rest) = (self.read)(json)?;
        self.value = Some(value);
        Ok(rest)
    }
}

/// A position within one value of a message that the caller never sees would only mislead.
fn without_position(error: serde_json::Error) -> String {
    let text = error.to_string();
    text.strip_suffix(&format!(" at line {} column {}", error.line(), error.column())).unwrap_or(&text).to_owned()
}

/// Fills the slots from a JSON object in one pass. Every tool shares this code, where a derived struct for each
/// would make the component grow with every tool.
pub fn read_arguments<'json>(json: &'json str, slots: &mut [(&str, &mut dyn Fill<'json>)]) -> Result<(), String> {
    const MALFORMED: &str = "the arguments are not a JSON object";
    let after = |text: &'json str, mark: &str| text.trim_ascii_start().strip_prefix(mark).map(str::trim_ascii_start);
    let mut rest = after(json, "{").ok_or(MALFORMED)?;
    while after(rest, "}").is_none() {
        let (key, after_key) = Cow::read(rest).map_err(|_| MALFORMED)?;
        let (_, slot) =
            slots.iter_mut().find(|(name, _)| *name == key).ok_or_else(|| format!("there is no argument `{key}`"))?;
        rest = slot.fill(after(after_key, ":").ok_or(MALFORMED)?).map_err(|cause| invalid(&key, &cause))?;
        rest = after(rest, ",").unwrap_or(rest);
    }
    Ok(())
}

/// For a tool with a hand-written schema, whose one parameter takes the whole object.
pub fn read_whole<'json, T: Argument<'json>>(json: &'json str) -> Result<T, String> {
    serde_json::from_str(json).map_err(|error| format!("the arguments are invalid: {}", without_position(error)))
}

pub fn required<T>(value: Option<T>, name: &str) -> Result<T, String> {
    value.ok_or_else(|| format!("the argument `{name}` is required"))
}

fn invalid(name: &str, cause: &dyn Display) -> String {
    format!("the argument `{name}` is invalid: {cause}")
}

#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an argument of a prompt or a resource",
    label = "not readable from text",
    note = "MCP sends these as text: use `String`, a number, or a type that implements `FromStr`"
)]
pub trait FromText: Sized {
    fn from_text(text: &str) -> Result<Self, String>;
}

#[diagnostic::do_not_recommend]
impl<T: FromStr<Err: Display>> FromText for T {
    fn from_text(text: &str) -> Result<Self, String> {
        text.parse().map_err(|error: T::Err| error.to_string())
    }
}

/// The arguments of a prompt, or the variables of a resource's URI.
#[derive(Default, Deserialize)]
pub struct Texts(BTreeMap<String, String>);

impl Texts {
    pub fn get<T: FromText>(&self, name: &str) -> Result<Option<T>, String> {
        self.0.get(name).map(|text| T::from_text(text).map_err(|cause| invalid(name, &cause))).transpose()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(json: &str) -> Result<(Option<String>, Option<u8>), String> {
        let (mut text, mut count) = (Slot::any(false), Slot::scalar(true));
        read_arguments(json, &mut [("text", &mut text), ("count", &mut count)])?;
        Ok((text.value, count.value))
    }

    #[test]
    fn any_spelling_of_an_object_is_read() {
        assert_eq!(read("{}"), Ok((None, None)));
        assert_eq!(read(r#"{"count":null}"#), Ok((None, None)));
        assert_eq!(read(r#"{"count":7,"text":"}é,\""}"#), Ok((Some("}é,\"".into()), Some(7))));
        assert_eq!(read(" {\n\"t\\u0065xt\" : \"a\" , \"count\" : 7 } "), Ok((Some("a".into()), Some(7))));
    }

    #[test]
    fn a_refusal_names_the_argument() {
        assert_eq!(read(r#"{"other":1}"#).unwrap_err(), "there is no argument `other`");
        let too_large = read(r#"{"count":256}"#).unwrap_err();
        assert_eq!(too_large, "the argument `count` is invalid: expected an integer from 0 to 255");
    }

    #[test]
    fn an_object_cut_anywhere_is_refused() {
        let whole = r#"{"text":"abc","count":12}"#;
        (0..whole.len()).for_each(|end| assert!(read(&whole[..end]).is_err(), "{}", &whole[..end]));
    }
}
