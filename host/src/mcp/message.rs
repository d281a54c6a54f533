//! JSON-RPC: reads any bytes into a message or a rejection, and writes messages.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::framing::Outline;

/// What serde_json will parse, less the levels that the host may add.
const MAX_DEPTH: usize = 120;
const MAX_BATCH: usize = 256;

pub type Raw = Box<RawValue>;

/// The JSON text of a string or a number, exactly as it was sent.
#[derive(Debug, Clone, Serialize)]
pub struct Id(Raw);

impl Id {
    pub fn new(raw: Raw) -> Option<Self> {
        raw.get().starts_with(|c: char| c == '"' || c == '-' || c.is_ascii_digit()).then_some(Self(raw))
    }

    pub fn as_json(&self) -> &str {
        self.0.get()
    }
}

/// One string may be escaped in two ways.
impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        let text = |id: &Self| serde_json::from_str::<String>(id.as_json()).ok();
        let is_escaped = self.as_json().contains('\\') || other.as_json().contains('\\');
        self.as_json() == other.as_json() || (is_escaped && text(self).is_some_and(|own| Some(own) == text(other)))
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct RpcError {
    pub code: i32,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<Value>>,
}

impl RpcError {
    pub const PARSE: i32 = -32700;
    pub const INVALID_REQUEST: i32 = -32600;
    pub const UNKNOWN_METHOD: i32 = -32601;
    pub const INVALID_PARAMS: i32 = -32602;
    pub const INTERNAL: i32 = -32603;
    /// Until 2025-11-25.
    pub const NO_RESOURCE: i32 = -32002;
    pub const HEADER_MISMATCH: i32 = -32020;
    pub const MISSING_CAPABILITY: i32 = -32021;
    pub const UNSUPPORTED_VERSION: i32 = -32022;

    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), data: None }
    }

    pub fn invalid_params(message: impl Into<String>) -> Self {
        Self::new(Self::INVALID_PARAMS, message)
    }

    pub fn too_long(limit: impl fmt::Display) -> Self {
        let message = format!("The request is too large: the limit is {limit}. Send less, or raise `server.request`.");
        Self::new(Self::INVALID_REQUEST, message)
    }

    pub fn with_data(self, data: Value) -> Self {
        Self { data: Some(data.into()), ..self }
    }
}

/// The members of `params` that any method reads. A `null` counts as absent.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Params {
    #[serde(rename = "_meta")]
    pub meta: Option<Raw>,
    pub name: Option<Raw>,
    pub arguments: Option<Raw>,
    pub uri: Option<Raw>,
    pub input_responses: Option<Raw>,
    pub request_state: Option<Raw>,
    pub protocol_version: Option<Raw>,
    pub capabilities: Option<Raw>,
    pub cursor: Option<Raw>,
    pub level: Option<Raw>,
    pub notifications: Option<Raw>,
    pub request_id: Option<Raw>,
    pub task_id: Option<Raw>,
    #[serde(rename = "ref")]
    pub reference: Option<Raw>,
    pub argument: Option<Raw>,
    pub context: Option<Raw>,
}

/// A tree of small values takes a hundred times its text. Commas bound their number without a parse.
pub fn has_too_many_values(json: &str) -> bool {
    memchr::memchr_iter(b',', json.as_bytes()).nth(100_000).is_some()
}

/// A member of `params`, or an error that names it and says what it should be.
pub fn optional<'a, T: Deserialize<'a>>(
    raw: &'a Option<Raw>,
    name: &str,
    expected: &str,
) -> Result<Option<T>, RpcError> {
    if raw.as_ref().is_some_and(|raw| has_too_many_values(raw.get())) {
        return Err(wrong_member(name, "smaller: it may hold 100,000 commas at most"));
    }
    raw.as_ref().map(|raw| serde_json::from_str(raw.get())).transpose().map_err(|_| wrong_member(name, expected))
}

pub fn required<'a, T: Deserialize<'a>>(raw: &'a Option<Raw>, name: &str, expected: &str) -> Result<T, RpcError> {
    optional(raw, name, expected)?.ok_or_else(|| wrong_member(name, expected))
}

pub fn wrong_member(name: &str, expected: &str) -> RpcError {
    RpcError::invalid_params(format!("`{name}` must be {expected}."))
}

#[derive(Debug)]
pub struct Request {
    pub id: Id,
    pub method: String,
    pub params: Box<Params>,
}

#[derive(Debug)]
pub enum Incoming {
    Request(Request),
    Notification {
        method: String,
        params: Box<Params>,
    },
    /// The client's result or error for one of our requests.
    Response {
        id: Option<Id>,
        outcome: Result<Raw, Raw>,
    },
    Rejected {
        id: Option<Id>,
        error: RpcError,
    },
    Batch(Vec<Incoming>),
    Blank,
}

/// Derived `Deserialize` would also fill a struct from an array.
pub struct FromObject<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for FromObject<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Members<T> {
            type Value = T;
            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }
            fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(members))
            }
        }
        deserializer.deserialize_map(Members(PhantomData)).map(Self)
    }
}

#[derive(Deserialize)]
struct Fields<'a, P> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(default, deserialize_with = "even_if_null")]
    id: Option<Raw>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    params: Option<P>,
    #[serde(default, deserialize_with = "even_if_null")]
    result: Option<Raw>,
    error: Option<Raw>,
}

fn even_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Raw>, D::Error> {
    Raw::deserialize(deserializer).map(Some)
}

impl Incoming {
    pub fn parse(bytes: &[u8]) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
        let text = match std::str::from_utf8(bytes) {
            Ok("") => return Self::Blank,
            Ok(text) => text,
            Err(error) => return Self::rejected(None, RpcError::PARSE, format!("The message is not UTF-8: {error}.")),
        };
        if let Some(outline) = too_deep(bytes) {
            let message = format!("The message is nested more than {MAX_DEPTH} levels deep; flatten it.");
            let code = if serde_json::from_str::<IgnoredAny>(text).is_ok() {
                RpcError::INVALID_REQUEST
            } else {
                RpcError::PARSE
            };
            return Self::rejected(outline.id.and_then(id_from_bytes), code, message);
        }
        if !text.starts_with('[') {
            return Self::parse_one(text);
        }
        match serde_json::from_str::<Vec<&RawValue>>(text) {
            Ok(batch) if (1..=MAX_BATCH).contains(&batch.len()) => {
                Self::Batch(batch.iter().map(|one| Self::parse_one(one.get())).collect())
            }
            Ok(_) => {
                Self::rejected(None, RpcError::INVALID_REQUEST, format!("A batch must hold 1 to {MAX_BATCH} messages."))
            }
            Err(error) => Self::not_json(&error),
        }
    }

    /// How many of its messages ask for work. Those that cancel or answer only end some.
    pub fn requests(&self) -> usize {
        match self {
            Self::Request(request) => usize::from(request.method != "tasks/cancel"),
            Self::Rejected { .. } => 1,
            Self::Batch(batch) => batch.iter().map(Self::requests).sum(),
            Self::Notification { .. } | Self::Response { .. } | Self::Blank => 0,
        }
    }

    pub fn too_long(id: Option<Vec<u8>>, limit: impl fmt::Display) -> Self {
        Self::Rejected { id: id.and_then(id_from_bytes), error: RpcError::too_long(limit) }
    }

    /// One pass for a good message. Only a bad one is read again, to tell what is wrong with it.
    fn parse_one(text: &str) -> Self {
        if let Ok(FromObject(mut fields)) = serde_json::from_str::<FromObject<Fields<FromObject<Box<Params>>>>>(text) {
            let params = fields.params.take().map_or_else(Box::default, |params| params.0);
            return Self::classify(fields, Some(params));
        }
        if let Ok(FromObject(fields)) = serde_json::from_str::<FromObject<Fields<IgnoredAny>>>(text) {
            return Self::classify(fields, None);
        }
        match serde_json::from_str::<IgnoredAny>(text) {
            Ok(_) => {
                Self::rejected(None, RpcError::INVALID_REQUEST, "A message must be an object, with each key once.")
            }
            Err(error) => Self::not_json(&error),
        }
    }

    fn classify<P>(fields: Fields<'_, P>, params: Option<Box<Params>>) -> Self {
        let text = |raw: Option<&RawValue>| serde_json::from_str::<String>(raw?.get()).ok();
        let (has_id, id) = (fields.id.is_some(), fields.id.and_then(Id::new));
        // Answering a response, even a bad one, could start an endless exchange.
        if fields.method.is_none()
            && let Some(outcome) = fields.error.map(Err).or(fields.result.map(Ok))
        {
            return Self::Response { id, outcome };
        }
        if text(fields.jsonrpc).as_deref() != Some("2.0") {
            return Self::rejected(id, RpcError::INVALID_REQUEST, r#"`jsonrpc` must be "2.0"."#);
        }
        let Some(method) = text(fields.method) else {
            return Self::rejected(id, RpcError::INVALID_REQUEST, "`method` must be a string.");
        };
        match (id, params) {
            (None, _) if has_id => {
                Self::rejected(None, RpcError::INVALID_REQUEST, "`id` must be a string or a number.")
            }
            (None, params) => Self::Notification { method, params: params.unwrap_or_default() },
            (Some(id), Some(params)) => Self::Request(Request { id, method, params }),
            (id, None) => {
                Self::rejected(id, RpcError::INVALID_PARAMS, "`params` must be an object, with each key once.")
            }
        }
    }

    fn not_json(error: &serde_json::Error) -> Self {
        Self::rejected(None, RpcError::PARSE, format!("The message is not JSON: {error}."))
    }

    fn rejected(id: Option<Id>, code: i32, message: impl Into<String>) -> Self {
        Self::Rejected { id, error: RpcError::new(code, message) }
    }
}

fn id_from_bytes(json: Vec<u8>) -> Option<Id> {
    Id::new(serde_json::from_slice(&json).ok()?)
}

/// Counting brackets is far faster than following them, and rules out almost every message.
fn too_deep(bytes: &[u8]) -> Option<Outline> {
    memchr::memchr2_iter(b'{', b'[', bytes).nth(MAX_DEPTH)?;
    let mut outline = Outline::default();
    outline.scan(bytes);
    (outline.deepest > MAX_DEPTH).then_some(outline)
}

/// `result` is JSON text.
pub fn success(id: &Id, result: &str) -> String {
    let parts = [r#"{"jsonrpc":"2.0","id":"#, id.as_json(), r#","result":"#, result, "}"];
    // With room for a transport's newline.
    let mut message = String::with_capacity(parts.iter().map(|part| part.len()).sum::<usize>() + 1);
    message.extend(parts);
    message
}

pub fn failure(id: Option<&Id>, error: &RpcError) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{},"error":{}}}"#, id.map_or("null", Id::as_json), to_json(error))
}

pub fn notification(method: &str, params: &impl Serialize) -> String {
    format!(r#"{{"jsonrpc":"2.0","method":"{method}","params":{}}}"#, to_json(params))
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("JSON serializes")
}
