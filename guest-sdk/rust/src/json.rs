//! Joins pieces of JSON text.
//!
//! `serde_json::Value` would do, but it brings a hash map and a source of random numbers into every component.

use serde::Serialize;

/// A JSON object whose values are already JSON text. Keys keep their order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object(Vec<(String, String)>);

impl Object {
    pub fn of(members: &[(&str, &str)]) -> Self {
        members.iter().fold(Self::default(), |object, (key, json)| object.with(key, (*json).to_owned()))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == key).map(|(_, json)| json.as_str())
    }

    pub fn set(&mut self, key: &str, json: String) {
        match self.0.iter_mut().find(|(known, _)| known == key) {
            Some((_, old)) => *old = json,
            None => self.0.push((key.to_owned(), json)),
        }
    }

    pub fn with(mut self, key: &str, json: String) -> Self {
        self.set(key, json);
        self
    }

    pub fn with_text(self, key: &str, text: &str) -> Self {
        self.with(key, quote(text))
    }

    pub fn merge(&mut self, other: Self) {
        other.0.into_iter().for_each(|(key, json)| self.set(&key, json));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn to_json(&self) -> String {
        let mut text = String::with_capacity(self.0.iter().map(|(key, json)| key.len() + json.len() + 5).sum());
        text.push('{');
        for (index, (key, json)) in self.0.iter().enumerate() {
            text.extend([if index == 0 { "" } else { "," }, &quote(key), ":", json]);
        }
        text.push('}');
        text
    }

    /// The form that `extra` takes in the contract.
    pub fn to_json_unless_empty(&self) -> Option<String> {
        (!self.is_empty()).then(|| self.to_json())
    }
}

pub fn array(items: &mut dyn Iterator<Item = String>) -> String {
    let mut text = String::from("[");
    for (index, item) in items.enumerate() {
        text.extend([if index == 0 { "" } else { "," }, &item]);
    }
    text + "]"
}

pub fn quote(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

pub fn encode<T: Serialize + ?Sized>(value: &T) -> Result<String, String> {
    serde_json::to_string(value).map_err(|error| format!("the value cannot be written as JSON: {error}"))
}
