//! Shows our JSON tree to the validator, and charges for every look at it.
//!
//! The validator cannot be interrupted. Once the meter runs out, containers appear empty and strings blank, so it
//! finishes at once, and its verdict is thrown away.

use std::borrow::Cow;

use jsonschema::JsonType;
use jsonschema::json::{self as view, NodeIdentity};
use jsonschema_value::LazyInstance;
use serde_json::{Number, Value};

use super::excerpt;
use super::json::{Json, Kind, Member};
use super::meter::Meter;
use super::number::{Decimal, arithmetic_cost};

/// Names this representation to the validator.
#[derive(Debug)]
pub struct Metered;

#[derive(Clone, Copy)]
pub struct Node<'a> {
    json: &'a Json<'a>,
    pub meter: &'a Meter,
    depth: usize,
    /// Set for a property name that is being checked as a string.
    name: Option<&'a str>,
}

pub struct Children<'a, T> {
    rest: &'a [T],
    parent: Node<'a>,
}

pub struct Digits<'a>(&'a str);

impl<'a> Node<'a> {
    pub fn new(json: &'a Json<'a>, meter: &'a Meter) -> Self {
        Self { json, meter, depth: 0, name: None }
    }

    fn child(&self, json: &'a Json<'a>, steps: usize) -> Option<Self> {
        let depth = self.depth + 1;
        self.meter.charge_value(depth, steps).then_some(Self { json, depth, ..*self })
    }

    fn kind(&self) -> &'a Kind<'a> {
        self.meter.charge(1);
        &self.json.kind
    }

    /// How a message refers to the value.
    fn summary(&self) -> String {
        match (&self.json.kind, self.name) {
            (_, Some(name)) => format!("`{}`", excerpt(name, 40)),
            (Kind::Array(_), _) => "an array".to_owned(),
            (Kind::Object(_), _) => "an object".to_owned(),
            (Kind::String { .. }, _) => format!("the string {}", excerpt(self.json.text, 40)),
            _ => excerpt(self.json.text, 40),
        }
    }
}

impl view::Json for Metered {
    type Node<'a> = Node<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = ();
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>((): &mut (), name: &str, check: impl FnOnce(Node<'_>) -> T) -> T {
        // The caller's meter is out of reach, but it has paid for the name's length.
        let json = Json { text: "\"\"", kind: Kind::String { escaped: false } };
        check(Node { name: Some(name), ..Node::new(&json, &Meter::flat(usize::MAX)) })
    }
}

impl<'a> view::Node<'a, Metered> for Node<'a> {
    type Object = Children<'a, Member<'a>>;
    type Array = Children<'a, Json<'a>>;
    type Number = Digits<'a>;

    fn as_object(&self) -> Option<Self::Object> {
        let Kind::Object(members) = self.kind() else { return None };
        Some(Children { rest: members, parent: *self })
    }

    fn as_array(&self) -> Option<Self::Array> {
        let Kind::Array(items) = self.kind() else { return None };
        Some(Children { rest: items, parent: *self })
    }

    fn as_string(&self) -> Option<Cow<'a, str>> {
        let Kind::String { escaped } = self.kind() else { return None };
        if !self.meter.charge(self.json.text.len() / if *escaped { 4 } else { 32 }) {
            return Some(Cow::Borrowed(""));
        }
        self.name.map(Cow::Borrowed).or_else(|| self.json.as_string())
    }

    fn as_number(&self) -> Option<Digits<'a>> {
        let Kind::Number = self.kind() else { return None };
        let is_affordable = self.meter.charge(arithmetic_cost(self.json.text) + self.meter.rates.per_number);
        Some(Digits(if is_affordable { self.json.text } else { "0" }))
    }

    fn as_boolean(&self) -> Option<bool> {
        let Kind::Boolean(value) = self.kind() else { return None };
        Some(*value)
    }

    fn is_null(&self) -> bool {
        matches!(self.kind(), Kind::Null)
    }

    fn is_number(&self) -> bool {
        matches!(self.kind(), Kind::Number)
    }

    fn json_type(&self) -> JsonType {
        self.kind().json_type()
    }

    fn equals_value(&self, expected: &Value) -> bool {
        let child = |json| Node::new(json, self.meter);
        match (self.kind(), expected) {
            _ if self.meter.is_spent() => false,
            (Kind::Null, Value::Null) => true,
            (Kind::Boolean(value), Value::Bool(expected)) => value == expected,
            (Kind::String { .. }, Value::String(expected)) => self.as_string().is_some_and(|text| text == **expected),
            (Kind::Number, Value::Number(expected)) => {
                self.meter.charge(4 + (self.json.text.len() + expected.as_str().len()) / 2);
                let exact = |text| Decimal::parse(text).map(Decimal::canonical);
                // Doubles tell most numbers apart quickly.
                self.json.text.parse::<f64>() == expected.as_str().parse()
                    && (self.json.text == expected.as_str() || exact(self.json.text) == exact(expected.as_str()))
            }
            (Kind::Array(items), Value::Array(expected)) => {
                items.len() == expected.len() && items.iter().zip(expected).all(|(a, b)| child(a).equals_value(b))
            }
            (Kind::Object(members), Value::Object(expected)) => {
                let same = |m: &'a Member| expected.get(&*m.name).is_some_and(|e| child(&m.value).equals_value(e));
                members.len() == expected.len() && members.iter().all(same)
            }
            _ => false,
        }
    }

    fn to_value(&self) -> Cow<'a, Value> {
        Cow::Owned(match self.name {
            _ if !self.meter.charge(self.json.text.len()) => Value::Null,
            Some(name) => name.into(),
            None => self.json.to_value(),
        })
    }

    /// An error holds a summary rather than a copy of the value. Null marks one raised after the meter ran out.
    fn lazy_value(&self) -> LazyInstance<'a> {
        LazyInstance::Ready(Cow::Owned(if self.meter.charge_error() { self.summary().into() } else { Value::Null }))
    }

    fn identity(&self) -> Option<NodeIdentity> {
        self.name.is_none().then(|| NodeIdentity::new(std::ptr::from_ref(self.json).addr()))
    }
}

impl Kind<'_> {
    pub fn json_type(&self) -> JsonType {
        match self {
            Kind::Null => JsonType::Null,
            Kind::Boolean(_) => JsonType::Boolean,
            Kind::Number => JsonType::Number,
            Kind::String { .. } => JsonType::String,
            Kind::Array(_) => JsonType::Array,
            Kind::Object(_) => JsonType::Object,
        }
    }
}

impl<'a> view::Object<'a, Metered> for Children<'a, Member<'a>> {
    type Node = Node<'a>;
    type MemberName = &'a str;
    type MembersIter = Self;

    fn len(&self) -> usize {
        self.rest.len()
    }

    fn get(&self, key: &Box<str>) -> Option<Node<'a>> {
        self.parent.meter.charge(1 + self.rest.len() / 4).then_some(())?;
        self.parent.child(&self.rest.iter().find(|member| *member.name == **key)?.value, 0)
    }

    fn members(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a> Iterator for Children<'a, Member<'a>> {
    type Item = (&'a str, Node<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let Member { name, value, .. } = self.rest.split_off_first()?;
        let steps = (name.len() + 1).saturating_mul(self.parent.meter.rates.per_name_byte);
        Some((name, self.parent.child(value, steps.saturating_add(name.len() / 16))?))
    }
}

impl<'a> view::Array<'a, Metered> for Children<'a, Json<'a>> {
    type Node = Node<'a>;
    type ElementsIter = Self;

    fn len(&self) -> usize {
        self.rest.len()
    }

    fn elements(&self) -> Self {
        Self { ..*self }
    }

    /// The library hashes numbers as doubles, so close big integers would take quadratic time.
    fn is_unique(&self) -> bool {
        let mut seen = std::collections::HashSet::new();
        self.elements().all(|item| !item.meter.charge(item.json.text.len() * 2) || seen.insert(item.json.canonical()))
    }
}

impl<'a> Iterator for Children<'a, Json<'a>> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        self.parent.child(self.rest.split_off_first()?, 0)
    }
}

impl view::JsonNumber for Digits<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.0.parse().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.parse().ok()
    }

    fn as_f64(&self) -> Option<f64> {
        self.0.parse().ok().filter(|number: &f64| number.is_finite())
    }

    fn as_str(&self) -> Cow<'_, str> {
        Cow::Borrowed(self.0)
    }

    fn to_number(&self) -> Cow<'_, Number> {
        Cow::Owned(self.0.parse().unwrap_or_else(|_| 0.into()))
    }

    fn is_integer(&self) -> bool {
        self.as_i64().is_some() || Decimal::parse(self.0).is_some_and(Decimal::is_whole)
    }
}
