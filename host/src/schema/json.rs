//! A JSON tree that points into its source text.
//!
//! `serde_json::Value` would copy every string, hide repeated keys and forget how a value was written.
//! Here a repair can replace one span of the text and leave every other byte alone.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use super::excerpt;
use super::number::{Decimal, MAX_DIGITS, MAX_EXPONENT};

pub const MAX_DEPTH: usize = 128;
/// Holds the tree to about 100 MB.
const MAX_VALUES: usize = 1_000_000;
/// A guest that uses serde_json would read an object with such a key as some other, unchecked value.
const RESERVED_PREFIX: &str = "$serde_json::private::";

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("the text is not valid JSON")]
    Syntax,
    #[error("values may nest at most {MAX_DEPTH} deep")]
    TooDeep,
    #[error("there may be at most {MAX_VALUES} values; send fewer at a time")]
    TooMany,
    #[error(
        "`{0}` must be a JSON number of at most {MAX_DIGITS} characters, with an exponent of at most {MAX_EXPONENT}"
    )]
    Number(String),
    #[error("`{0}` is given twice in one object; give it once")]
    Repeated(String),
    #[error("`{0}` is a reserved name; use another")]
    Reserved(String),
}

#[derive(Debug)]
pub struct Document<'a> {
    pub root: Json<'a>,
    /// Whether an integer is written like `5.0` anywhere.
    pub has_whole_fraction: bool,
}

#[derive(Debug)]
pub struct Json<'a> {
    /// The value exactly as written.
    pub text: &'a str,
    pub kind: Kind<'a>,
}

#[derive(Debug)]
pub enum Kind<'a> {
    Null,
    Boolean(bool),
    Number,
    String { escaped: bool },
    Array(Vec<Json<'a>>),
    Object(Vec<Member<'a>>),
}

#[derive(Debug)]
pub struct Member<'a> {
    pub name: Cow<'a, str>,
    /// The name as written, with its quotes.
    pub key: &'a str,
    pub value: Json<'a>,
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Unreadable> {
        let mut parser = Parser { text, at: 0, values: 0, has_whole_fraction: false };
        let root = parser.value(0, "")?;
        match parser.peek() {
            None => Ok(Self { root, has_whole_fraction: parser.has_whole_fraction }),
            Some(_) => Err(Unreadable::Syntax),
        }
    }
}

impl<'a> Json<'a> {
    /// Decoded only on demand: most large strings are never looked into.
    pub fn as_string(&self) -> Option<Cow<'a, str>> {
        let Kind::String { escaped } = self.kind else { return None };
        let inner = &self.text[1..self.text.len() - 1];
        Some(if escaped { Cow::Owned(unescape(inner)) } else { Cow::Borrowed(inner) })
    }

    pub fn as_decimal(&self) -> Option<Decimal<'a>> {
        Decimal::parse(self.text)
    }

    /// A text that is the same for two values exactly when they are equal.
    pub fn canonical(&self) -> String {
        match &self.kind {
            Kind::Null | Kind::Boolean(_) => self.text.to_owned(),
            Kind::Number => self.as_decimal().map(Decimal::canonical).unwrap_or_default(),
            Kind::String { .. } => format!("{:?}", self.as_string().unwrap_or_default()),
            Kind::Array(items) => format!("[{}]", items.iter().map(Json::canonical).collect::<Vec<_>>().join(",")),
            Kind::Object(members) => {
                let mut pairs: Vec<_> =
                    members.iter().map(|m| format!("{:?}:{}", m.name, m.value.canonical())).collect();
                pairs.sort_unstable();
                format!("{{{}}}", pairs.join(","))
            }
        }
    }

    pub fn to_value(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Null,
            Kind::Boolean(value) => Value::Bool(*value),
            Kind::Number => self.text.parse().map_or(Value::Null, Value::Number),
            Kind::String { .. } => self.as_string().into(),
            Kind::Array(items) => items.iter().map(Json::to_value).collect(),
            Kind::Object(members) => members.iter().map(|member| (&*member.name, member.value.to_value())).collect(),
        }
    }
}

/// Where `part`, a slice of `text`, lies in it.
pub fn span(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    values: usize,
    has_whole_fraction: bool,
}

impl<'a> Parser<'a> {
    /// `field` is the nearest enclosing name, for errors.
    fn value(&mut self, depth: usize, field: &str) -> Result<Json<'a>, Unreadable> {
        self.values += 1;
        if self.values > MAX_VALUES {
            return Err(Unreadable::TooMany);
        }
        let first = self.peek().ok_or(Unreadable::Syntax)?;
        let start = self.at;
        let kind = match first {
            b'{' | b'[' if depth == MAX_DEPTH => return Err(Unreadable::TooDeep),
            b'{' => Kind::Object(distinct(self.list(b'}', |parser| parser.member(depth + 1))?)?),
            b'[' => Kind::Array(self.list(b']', |parser| parser.value(depth + 1, field))?),
            b'"' => self.string()?,
            _ => self.word(field)?,
        };
        Ok(Json { text: &self.text[start..self.at], kind })
    }

    fn list<T>(&mut self, end: u8, item: impl Fn(&mut Self) -> Result<T, Unreadable>) -> Result<Vec<T>, Unreadable> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat(end) {
            if !items.is_empty() && !self.eat(b',') {
                return Err(Unreadable::Syntax);
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn member(&mut self, depth: usize) -> Result<Member<'a>, Unreadable> {
        if self.peek() != Some(b'"') {
            return Err(Unreadable::Syntax);
        }
        let start = self.at;
        let key = Json { kind: self.string()?, text: &self.text[start..self.at] };
        let name = key.as_string().filter(|_| self.eat(b':')).ok_or(Unreadable::Syntax)?;
        if name.starts_with(RESERVED_PREFIX) {
            return Err(Unreadable::Reserved(excerpt(&name, 60)));
        }
        Ok(Member { value: self.value(depth, &name)?, key: key.text, name })
    }

    /// Finds the string's end. Whoever read the text has already checked its escapes.
    fn string(&mut self) -> Result<Kind<'a>, Unreadable> {
        let bytes = self.text.as_bytes();
        let mut escaped = false;
        self.at += 1;
        loop {
            let rest = bytes.get(self.at..).ok_or(Unreadable::Syntax)?;
            self.at += memchr::memchr2(b'"', b'\\', rest).ok_or(Unreadable::Syntax)? + 1;
            if bytes[self.at - 1] == b'"' {
                return Ok(Kind::String { escaped });
            }
            escaped = true;
            self.at += 1;
        }
    }

    fn word(&mut self, field: &str) -> Result<Kind<'a>, Unreadable> {
        let rest = &self.text[self.at..];
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte)).count();
        self.at += length;
        Ok(match &rest[..length] {
            "" => return Err(Unreadable::Syntax),
            "null" => Kind::Null,
            "true" => Kind::Boolean(true),
            "false" => Kind::Boolean(false),
            word => {
                let number = Decimal::parse(word).ok_or_else(|| Unreadable::Number(excerpt(field, 60)))?;
                self.has_whole_fraction |= number.is_whole_fraction();
                Kind::Number
            }
        })
    }

    fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        while matches!(bytes.get(self.at), Some(b' ' | b'\t' | b'\r' | b'\n')) {
            self.at += 1;
        }
        bytes.get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }
}

/// Parsers disagree on which of two equal keys counts, so the guest might use the one that was not checked.
fn distinct(members: Vec<Member>) -> Result<Vec<Member>, Unreadable> {
    let mut names = members.iter().map(|member| &member.name).enumerate();
    let repeated = if members.len() <= 16 {
        names.find(|&(index, name)| members[..index].iter().any(|earlier| earlier.name == *name))
    } else {
        let mut seen = HashSet::with_capacity(members.len());
        names.find(|&(_, name)| !seen.insert(name))
    };
    match repeated {
        Some((_, name)) => Err(Unreadable::Repeated(excerpt(name, 60))),
        None => Ok(members),
    }
}

/// Unlike serde_json, reads half a surrogate pair as one replacement character: JavaScript clients do send them.
fn unescape(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = memchr::memchr(b'\\', rest.as_bytes()) {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with("\\u") && code_unit(rest).is_some() {
            let units = std::iter::from_fn(|| code_unit(rest).inspect(|_| rest = &rest[6..]));
            text.extend(char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)));
            continue;
        }
        let mut after = rest[1..].chars();
        text.extend(after.next().map(|escape| match escape {
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        }));
        rest = after.as_str();
    }
    text + rest
}

fn code_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}
