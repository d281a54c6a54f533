//! What each JSON Schema keyword holds, and how older dialects and OpenAPI spell it.

use std::collections::HashSet;

use referencing::Draft;
use serde_json::{Map, Value, json};

use super::SchemaError;
use super::number::{Decimal, MAX_DIGITS, MAX_EXPONENT};

const MAX_DEPTH: usize = 100;
const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

/// One schema object.
pub type Keywords = Map<String, Value>;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Holds {
    Schema,
    Schemas,
    SchemasByName,
    SchemasByPattern,
    /// For each name, a schema or a list of other names.
    Dependencies,
    Reference,
    Pattern,
    Types,
    Names,
    Number,
    Divisor,
    Count,
    Flag,
    Values,
    Anything,
    /// Has no bearing on validity.
    Annotation,
}

/// The keyword's name in the normal form, and what it holds. `None` for one to leave out.
pub fn classify<'k>(name: &'k str, value: &Value, schema: &Keywords) -> Option<(&'k str, Holds)> {
    let is_tuple = || schema.get("items").is_some_and(Value::is_array);
    let is_set = |flag| schema.get(flag) == Some(&Value::Bool(true));
    let holds = match name {
        "const" => Holds::Anything,
        "default" => Holds::Annotation,
        // Generators write null for a keyword that they have no value for.
        _ if value.is_null() => return None,
        "items" | "prefixItems" if value.as_array().is_some_and(Vec::is_empty) => return None,
        "items" if is_tuple() => return Some(("prefixItems", Holds::Schemas)),
        "additionalItems" if is_tuple() => return Some(("items", Holds::Schema)),
        "minimum" if is_set("exclusiveMinimum") => return Some(("exclusiveMinimum", Holds::Number)),
        "maximum" if is_set("exclusiveMaximum") => return Some(("exclusiveMaximum", Holds::Number)),
        "exclusiveMinimum" | "exclusiveMaximum" | "required" if value.is_boolean() => return None,
        "dependencies" | "dependentSchemas" | "dependentRequired" => {
            return Some(("dependentSchemas", Holds::Dependencies));
        }
        "$ref" | "$dynamicRef" | "$recursiveRef" => return Some(("$ref", Holds::Reference)),
        "items" | "contains" | "additionalProperties" | "propertyNames" | "not" | "if" | "then" | "else" => {
            Holds::Schema
        }
        "unevaluatedItems" | "unevaluatedProperties" => Holds::Schema,
        "allOf" | "anyOf" | "oneOf" | "prefixItems" => Holds::Schemas,
        "properties" => Holds::SchemasByName,
        "patternProperties" => Holds::SchemasByPattern,
        "pattern" => Holds::Pattern,
        "type" if value == "any" => return None,
        "type" => Holds::Types,
        "required" => Holds::Names,
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" => Holds::Number,
        "multipleOf" => Holds::Divisor,
        "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties" | "maxProperties" => Holds::Count,
        "minContains" | "maxContains" => Holds::Count,
        "uniqueItems" => Holds::Flag,
        "enum" => Holds::Values,
        "title" | "description" | "format" | "contentEncoding" | "contentMediaType" if value.is_string() => {
            Holds::Annotation
        }
        "deprecated" | "readOnly" | "writeOnly" if value.is_boolean() => Holds::Annotation,
        "examples" if value.is_array() => Holds::Annotation,
        "x-mcp-header" => Holds::Annotation,
        _ => return None,
    };
    Some((name, holds))
}

impl Holds {
    /// The normal form of a value that holds no schemas, if it is well formed.
    pub fn read(self, value: &Value) -> Option<Value> {
        let number = || Decimal::parse(value.as_number()?.as_str());
        match self {
            Self::Types => {
                let types = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                distinct_names(types).filter(|types| !types.is_empty() && types.iter().all(|t| TYPES.contains(t)))
            }
            .map(Value::from),
            Self::Names => distinct_names(value.as_array()?).map(Value::from),
            Self::Count => number().filter(|n| n.is_whole())?.to_integer().parse::<u64>().ok().map(Value::from),
            Self::Number => value.is_number().then(|| value.clone()),
            Self::Divisor => value.as_f64().is_some_and(|divisor| divisor > 0.0).then(|| value.clone()),
            Self::Flag => value.as_bool().map(Value::from),
            Self::Values => value.is_array().then(|| value.clone()),
            _ => Some(value.clone()),
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Schemas => "a list of one or more schemas",
            Self::SchemasByName | Self::SchemasByPattern | Self::Dependencies => "an object of schemas",
            Self::Reference => "a string",
            Self::Pattern => "a valid regular expression",
            Self::Types => "null, boolean, integer, number, string, array or object, or a list of those",
            Self::Names => "a list of names",
            Self::Number => "a number",
            Self::Divisor => "a number above 0",
            Self::Count => "a whole number, 0 or more",
            Self::Flag => "true or false",
            Self::Values => "a list of values",
            Self::Schema | Self::Anything | Self::Annotation => "a JSON value",
        }
    }
}

fn distinct_names(values: &[Value]) -> Option<Vec<&str>> {
    let mut names = values.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?;
    if names.len() > 1 {
        let mut seen = HashSet::new();
        names.retain(|name| seen.insert(*name));
    }
    Some(names)
}

/// Applies draft 3's `required: true` and OpenAPI's `nullable: true`.
pub fn modernize(declared: &Keywords, normal: &mut Keywords) {
    let properties = declared.get("properties").and_then(Value::as_object).into_iter().flatten();
    let flagged: Vec<_> = properties.filter(|(_, schema)| schema["required"] == true).map(|(name, _)| name).collect();
    if !flagged.is_empty() && normal.contains_key("properties") {
        also(normal, json!({ "required": flagged }));
    }
    if declared.get("nullable") == Some(&Value::Bool(true)) {
        let (annotations, rules): (Keywords, Keywords) = std::mem::take(normal)
            .into_iter()
            .partition(|(name, value)| matches!(classify(name, value, declared), Some((_, Holds::Annotation))));
        *normal = annotations;
        normal.insert("anyOf".to_owned(), json!([rules, { "type": ["null"] }]));
    }
}

/// Adds a further schema that must hold.
pub fn also(normal: &mut Keywords, schema: Value) {
    if let Value::Array(all) = normal.entry("allOf").or_insert_with(|| json!([])) {
        all.push(schema);
    }
}

pub fn names_integers(normal: &Keywords) -> bool {
    let listed = |keyword| normal.get(keyword).and_then(Value::as_array).into_iter().flatten();
    listed("type").any(|name| name == "integer") || listed("enum").chain(normal.get("const")).any(Value::is_number)
}

/// The elements of a keyword that holds a list, or none.
pub fn list<'s>(schema: &'s Value, keyword: &str) -> &'s [Value] {
    schema.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// The entries of a keyword that holds an object, or none.
pub fn entries<'s>(schema: &'s Value, keyword: &str) -> impl Iterator<Item = (&'s String, &'s Value)> + use<'s> {
    schema.get(keyword).and_then(Value::as_object).into_iter().flatten()
}

/// A dialect that we do not know is read as 2020-12.
pub fn dialect(declared: &Value) -> Draft {
    match declared.get("$schema").and_then(Value::as_str).map(Draft::from_schema_uri) {
        None | Some(Draft::Unknown) => Draft::Draft202012,
        Some(draft) => draft,
    }
}

pub fn has_references(declared: &Value) -> bool {
    any_member(declared, &mut |name, _| matches!(name, "$ref" | "$dynamicRef" | "$recursiveRef"))
}

/// Whether a dynamic reference could lead to different places, depending on the way there.
pub fn repeats_dynamic_anchor(declared: &Value) -> bool {
    let mut anchors = HashSet::new();
    any_member(declared, &mut |name, anchor| {
        let is_anchor =
            (name == "$dynamicAnchor" && anchor.is_string()) || (name == "$recursiveAnchor" && anchor == true);
        is_anchor && !anchors.insert(anchor.to_string())
    })
}

/// A bound on the bytes of all identifiers and references once they are absolute: each may hold every `$id`.
pub fn resolved_bytes(declared: &Value) -> usize {
    let (mut count, mut id_bytes) = (0_usize, 0);
    any_member(declared, &mut |name, value| {
        let id = value.as_str().filter(|_| matches!(name, "$id" | "id"));
        count += usize::from(id.is_some() || name.starts_with('$'));
        id_bytes += id.map_or(0, str::len);
        false
    });
    count.saturating_mul(id_bytes)
}

fn any_member(value: &Value, test: &mut impl FnMut(&str, &Value) -> bool) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| any_member(item, test)),
        Value::Object(members) => members.iter().any(|(name, value)| test(name, value) || any_member(value, test)),
        _ => false,
    }
}

/// About how long the value is as text. Refuses what is nested too deep, and numbers too wide to compute with.
pub fn measure(value: &Value) -> Result<usize, SchemaError> {
    fn at(depth: usize, value: &Value) -> Result<usize, SchemaError> {
        let bytes: Result<usize, SchemaError> = match value {
            _ if depth > MAX_DEPTH => Err(SchemaError::TooComplex(format!("more than {MAX_DEPTH} levels"))),
            Value::Null | Value::Bool(_) => Ok(3),
            Value::String(text) => Ok(text.len()),
            Value::Number(number) => Decimal::parse(number.as_str()).map(Decimal::width).ok_or_else(|| {
                SchemaError::TooComplex(format!(
                    "a number of more than {MAX_DIGITS} characters, or with an exponent beyond {MAX_EXPONENT}"
                ))
            }),
            Value::Array(items) => items.iter().map(|item| at(depth + 1, item)).sum(),
            Value::Object(members) => members.iter().map(|(name, v)| Ok(name.len() + 3 + at(depth + 1, v)?)).sum(),
        };
        Ok(bytes? + 2)
    }
    at(0, value)
}
