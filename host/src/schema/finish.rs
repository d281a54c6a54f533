//! The last pass over a published schema, once its parts are merged: one type to a schema, and no gaps.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::expected::type_of;
use super::keywords::Keywords;
use super::merge::{both, either};

/// Keywords that bear on one type only.
fn belongs_to(keyword: &str, kind: &str) -> bool {
    match kind {
        "string" => matches!(keyword, "minLength" | "maxLength" | "pattern" | "format"),
        "integer" | "number" => {
            matches!(keyword, "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf")
        }
        "array" => matches!(keyword, "items" | "minItems" | "maxItems" | "uniqueItems"),
        "object" => {
            matches!(keyword, "properties" | "required" | "additionalProperties" | "minProperties" | "maxProperties")
        }
        _ => false,
    }
}

/// Turns a list of types into a union, with each keyword in the branch that it bears on.
pub fn split_types(schema: &mut Keywords) {
    let Some(Value::Array(types)) = schema.get("type").cloned() else { return };
    schema.shift_remove("type");
    if schema.contains_key("anyOf") {
        return;
    }
    let has_numbers = types.iter().any(|kind| kind == "number");
    let kinds: Vec<_> = types.iter().filter_map(Value::as_str).filter(|k| !(has_numbers && *k == "integer")).collect();
    let listed = schema.shift_remove("enum");
    let mut branches = Vec::new();
    for kind in &kinds {
        let mut branch = json!({ "type": kind });
        if let Some(Value::Array(values)) = &listed {
            let is_of_kind = |value: &&Value| match *kind {
                "integer" | "number" => value.is_number(),
                _ => type_of(value).as_str() == *kind,
            };
            match values.iter().filter(is_of_kind).collect::<Vec<_>>() {
                values if values.is_empty() => continue,
                _ if *kind == "null" => {}
                values => branch["enum"] = json!(values),
            }
        }
        let own: Vec<_> = schema.keys().filter(|keyword| belongs_to(keyword, kind)).cloned().collect();
        own.iter().for_each(|keyword| branch[keyword] = schema.shift_remove(keyword).into());
        branches.push(branch);
    }
    both(schema, either(branches));
}

/// Visits the schemas directly inside a published one, with the keyword that holds each.
pub fn for_each_inner(schema: &mut Keywords, mut visit: impl FnMut(&str, &mut Keywords)) {
    for (keyword, value) in schema {
        let inner: Vec<&mut Value> = match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().collect(),
            ("anyOf", Value::Array(schemas)) => schemas.iter_mut().collect(),
            ("items" | "additionalProperties", schema) => vec![schema],
            _ => continue,
        };
        inner.into_iter().filter_map(Value::as_object_mut).for_each(|inner| visit(keyword, inner));
    }
}

/// Fills the gaps that clients refuse in an input schema, and hides null where leaving a property out says the same.
pub fn input(schema: &mut Keywords) {
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let required: Vec<&str> = required.iter().filter_map(Value::as_str).collect();
    let is_object = schema.get("type").is_some_and(|kind| kind == "object");
    if is_object && !required.is_empty() {
        let properties = schema.entry("properties").or_insert_with(|| json!({}));
        for name in required.iter().filter(|name| properties.get(name).is_none()).collect::<Vec<_>>() {
            properties[*name] = json!({});
        }
    }
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        let required: HashSet<_> = required.into_iter().collect();
        let optional = properties.iter_mut().filter(|(name, _)| !required.contains(name.as_str()));
        optional.filter_map(|(_, property)| property.as_object_mut()).for_each(hide_null);
    }
    if schema.get("type").is_some_and(|kind| kind == "array") {
        schema.entry("items").or_insert_with(|| json!({}));
    }
    for_each_inner(schema, |_, inner| input(inner));
}

fn hide_null(schema: &mut Keywords) {
    let is_null = |branch: &Value| branch["type"] == "null";
    if let Some(Value::Array(branches)) = schema.get_mut("anyOf")
        && branches.iter().any(is_null)
        && !branches.iter().all(is_null)
    {
        let mut rest = either(branches.drain(..).filter(|branch| !is_null(branch)));
        schema.shift_remove("anyOf");
        // The branch's keywords come first, but the property's own description wins.
        rest.append(schema);
        *schema = rest;
    }
    if schema.get("default") == Some(&Value::Null) && schema.get("type").is_some_and(|kind| kind != "null") {
        schema.shift_remove("default");
    }
}
