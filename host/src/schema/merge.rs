//! Combines published schemas into one. The result allows at least what the combination allows.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::excerpt;
use super::keywords::{Keywords, entries, list};

/// Makes `schema` say what `other` says too. Where both have a keyword that cannot be joined, the first stands.
pub fn both(schema: &mut Keywords, other: Keywords) {
    for (keyword, theirs) in other {
        match (keyword.as_str(), schema.get_mut(&keyword), theirs) {
            (_, None, theirs) => _ = schema.insert(keyword, theirs),
            ("properties", Some(Value::Object(ours)), Value::Object(theirs)) => {
                for (name, property) in theirs {
                    if let (Value::Object(ours), Value::Object(theirs)) =
                        (ours.entry(name).or_insert(json!({})), property)
                    {
                        both(ours, theirs);
                    }
                }
            }
            ("required", Some(Value::Array(ours)), Value::Array(theirs)) => {
                ours.extend(theirs);
                drop_repeats(ours);
            }
            _ => {}
        }
    }
}

/// A schema that allows what any of the branches allows.
pub fn either(branches: impl IntoIterator<Item = Value>) -> Keywords {
    let mut flat = Vec::new();
    for mut branch in branches {
        match branch.as_object().map_or(0, Keywords::len) {
            0 => return Keywords::new(),
            1 if let Some(Value::Array(inner)) = branch.get_mut("anyOf") => flat.append(inner),
            _ => flat.push(branch),
        }
    }
    drop_repeats(&mut flat);
    let is_plain_list = |branch: &Value| {
        branch.get("enum").is_some()
            && branch["type"] == flat[0]["type"]
            && branch.as_object().is_some_and(|keywords| keywords.keys().all(|k| k == "enum" || k == "type"))
    };
    if flat.len() > 1 && flat.iter().all(is_plain_list) {
        let mut values = flat.iter().filter_map(|branch| branch["enum"].as_array()).flatten().cloned().collect();
        drop_repeats(&mut values);
        flat.truncate(1);
        flat[0]["enum"] = values.into();
    }
    match &mut flat[..] {
        [] => Keywords::new(),
        [Value::Object(only)] => std::mem::take(only),
        _ => Keywords::from_iter([("anyOf".to_owned(), flat.into())]),
    }
}

/// Replaces the schema's union, if it has one, by what its branches say of objects. Returns the branches.
pub fn dissolve_union(schema: &mut Keywords, is_strict: bool) -> Option<Vec<Value>> {
    let Value::Array(mut branches) = schema.shift_remove("anyOf")? else { return None };
    branches.retain(|branch| branch.get("type").is_none_or(|kind| kind == "object"));
    for branch in branches.iter_mut().filter_map(Value::as_object_mut) {
        dissolve_union(branch, is_strict);
    }
    both(schema, flatten(&branches, is_strict));
    Some(branches)
}

/// One object schema in place of a union of them.
///
/// A branch that does not declare a property allows anything there. With `is_strict` that is honoured; without,
/// the property keeps the schemas that were declared for it, which tells a model more.
fn flatten(branches: &[Value], is_strict: bool) -> Keywords {
    let mut declared = IndexMap::<&String, Vec<Value>>::new();
    let mut required = IndexMap::<&str, usize>::new();
    let is_open = |branch: &Value| branch["additionalProperties"] != false;
    let mut open_declaring = HashMap::<&String, usize>::new();
    for branch in branches {
        for (name, schema) in entries(branch, "properties") {
            declared.entry(name).or_default().push(schema.clone());
            *open_declaring.entry(name).or_default() += usize::from(is_open(branch));
        }
        for name in list(branch, "required").iter().filter_map(Value::as_str) {
            *required.entry(name).or_default() += 1;
        }
    }
    let open = branches.iter().filter(|branch| is_open(branch)).count();
    let properties = declared.into_iter().map(|(name, schemas)| {
        let is_free = is_strict && open_declaring[name] < open;
        (name.clone(), if is_free { json!({}) } else { either(schemas).into() })
    });
    let mut flat = Keywords::from_iter([("properties".to_owned(), properties.collect())]);
    for name in required.keys() {
        flat["properties"].as_object_mut().map(|properties| properties.entry(*name).or_insert_with(|| json!({})));
    }
    required.retain(|_, count| *count == branches.len());
    if !required.is_empty() {
        flat.insert("required".to_owned(), required.into_keys().collect());
    }
    flat
}

/// Says in words what cannot be said in keywords.
pub fn remark(schema: &mut Keywords, text: &str) {
    let description = match schema.get("description").and_then(Value::as_str) {
        _ if text.is_empty() => return,
        Some(description) => format!("{description}\n{text}"),
        None => text.to_owned(),
    };
    schema.insert("description".to_owned(), description.into());
}

pub fn drop_repeats(values: &mut Vec<Value>) {
    let mut seen = HashSet::new();
    values.retain(|value| seen.insert(value.to_string()));
}

/// Such as `Give one of: kind = "circle" and radius; or kind = "square" and side.`
pub fn describe_forms(branches: &[Value]) -> String {
    let form = |branch: &Value| {
        let names = list(branch, "required").iter().filter_map(Value::as_str);
        let parts = names.map(|name| match list(&branch["properties"][name], "enum") {
            [tag] => format!("{name} = {tag}"),
            _ => name.to_owned(),
        });
        Some(parts.collect::<Vec<_>>().join(" and ")).filter(|form| !form.is_empty())
    };
    let forms: Option<Vec<_>> = branches.iter().map(form).collect();
    forms.map(|forms| format!("Give one of: {}.", excerpt(&forms.join("; or "), 1_000))).unwrap_or_default()
}
