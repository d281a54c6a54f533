//! Writes a WIT value as JSON, in the form that its schema describes.

use serde_json::Value;
use wasmtime::component::Val;

pub fn value(val: Val) -> Value {
    match val {
        Val::Bool(flag) => flag.into(),
        Val::S8(number) => number.into(),
        Val::U8(number) => number.into(),
        Val::S16(number) => number.into(),
        Val::U16(number) => number.into(),
        Val::S32(number) => number.into(),
        Val::U32(number) => number.into(),
        Val::S64(number) => number.into(),
        Val::U64(number) => number.into(),
        Val::Float32(number) => non_finite(number.into()).map_or_else(|| number.into(), Value::from),
        Val::Float64(number) => non_finite(number).map_or_else(|| number.into(), Value::from),
        Val::Char(character) => character.to_string().into(),
        Val::String(text) | Val::Enum(text) => text.into(),
        Val::List(items) | Val::FixedLengthList(items) | Val::Tuple(items) => items.into_iter().map(value).collect(),
        Val::Map(entries) => entries.into_iter().map(|(key, entry)| vec![value(key), value(entry)]).collect(),
        Val::Record(fields) => fields.into_iter().map(|(name, field)| (name, value(field))).collect(),
        Val::Variant(name, payload) => case(name, payload),
        Val::Result(Ok(payload)) => case("ok".to_owned(), payload),
        Val::Result(Err(payload)) => case("err".to_owned(), payload),
        Val::Flags(names) => names.into(),
        Val::Option(Some(some)) if matches!(*some, Val::Option(_)) => case("some".to_owned(), Some(some)),
        Val::Option(some) => some.map_or(Value::Null, |some| value(*some)),
        // A function with any of these has no `Signature`.
        Val::Resource(_) | Val::Future(_) | Val::Stream(_) | Val::ErrorContext(_) => Value::Null,
    }
}

/// JSON has no such numbers, and null would hide which one it was.
fn non_finite(number: f64) -> Option<&'static str> {
    match number {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        _ => number.is_nan().then_some("NaN"),
    }
}

fn case(name: String, payload: Option<Box<Val>>) -> Value {
    match payload {
        Some(payload) => [(name, value(*payload))].into_iter().collect(),
        None => name.into(),
    }
}
