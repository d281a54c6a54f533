//! The JSON Schema of a WIT value type.

use serde_json::{Map, Value, json};

use super::shape::{Cases, Shape, integer_range};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    Out,
}

pub fn of(shape: &Shape, direction: Direction) -> Value {
    let inner = |shape| of(shape, direction);
    match shape {
        Shape::Bool => json!({ "type": "boolean" }),
        // Clients round 64-bit bounds, and some models refuse them. Decoding enforces them.
        Shape::Integer { bits: 64, signed: true } => json!({ "type": "integer" }),
        Shape::Integer { bits: 64, signed: false } => json!({ "type": "integer", "minimum": 0 }),
        Shape::Integer { bits, signed } => {
            let (minimum, maximum) = integer_range(*bits, *signed);
            json!({ "type": "integer", "minimum": minimum, "maximum": maximum })
        }
        Shape::Float32 | Shape::Float64 if direction == Direction::In => json!({ "type": "number" }),
        Shape::Float32 | Shape::Float64 => {
            json!({ "anyOf": [{ "type": "number" }, { "type": "string", "enum": ["NaN", "Infinity", "-Infinity"] }] })
        }
        Shape::Char => json!({ "type": "string", "minLength": 1, "maxLength": 1 }),
        Shape::String => json!({ "type": "string" }),
        Shape::List(item) | Shape::Map(item) => json!({ "type": "array", "items": inner(item) }),
        Shape::FixedList(item, length) => {
            json!({ "type": "array", "items": inner(item), "minItems": length, "maxItems": length })
        }
        Shape::Tuple(items) => {
            let positions: Vec<_> = items.iter().map(inner).collect();
            json!({ "type": "array", "prefixItems": positions, "minItems": items.len(), "maxItems": items.len() })
        }
        Shape::Record(fields) => object(fields.iter().map(|(name, field)| (&**name, inner(field), !field.is_option()))),
        Shape::Variant(cases) | Shape::Result(cases) => union(cases, direction),
        Shape::Enum(names) => json!({ "type": "string", "enum": names }),
        Shape::Flags(names) => json!({ "type": "array", "items": { "type": "string", "enum": names } }),
        // Null alone could not tell `none` from `some(none)`.
        Shape::Option(some) if some.is_option() => {
            json!({ "anyOf": [object([("some", inner(some), true)]), { "type": "null" }] })
        }
        Shape::Option(some) => json!({ "anyOf": [inner(some), { "type": "null" }] }),
    }
}

/// Takes each property's name, its schema and whether it is required.
fn object<'n>(fields: impl IntoIterator<Item = (&'n str, Value, bool)>) -> Value {
    let (mut properties, mut required) = (Map::new(), Vec::new());
    for (name, schema, is_required) in fields {
        properties.insert(name.to_owned(), schema);
        required.extend(is_required.then_some(name));
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

/// A case is its name, or `{name: payload}`.
fn union(cases: &Cases, direction: Direction) -> Value {
    let bare: Vec<_> = cases.iter().filter(|(_, payload)| payload.is_none()).map(|(name, _)| name).collect();
    let bare = (!bare.is_empty()).then(|| json!({ "type": "string", "enum": bare }));
    let loaded = cases.iter().filter_map(|(name, payload)| Some((&**name, of(payload.as_ref()?, direction), true)));
    json!({ "anyOf": bare.into_iter().chain(loaded.map(|case| object([case]))).collect::<Vec<_>>() })
}
