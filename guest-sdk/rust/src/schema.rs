//! Makes JSON Schemas from Rust types.
//!
//! Strings, numbers and lists of them are described directly, so that a component that uses only those does not
//! carry `schemars`.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::json::{self, Object};

pub struct Schema {
    keywords: Object,
    /// Recursive types, which must end up under `$defs` at the root.
    definitions: Object,
    may_be_object: bool,
}

impl Schema {
    fn plain(keywords: Object) -> Self {
        Self { keywords, definitions: Object::default(), may_be_object: false }
    }

    fn has_type(&self, name: &str) -> bool {
        self.keywords.get("type") == Some(&json::quote(name))
    }

    /// Structured content is an object, so any other value is sent as `{"result": …}`.
    pub fn for_output(self) -> String {
        let own = self.keywords.to_json();
        let wrapped = object(&Object::default().with("result", own.clone()), r#"["result"]"#.into());
        let root = if self.has_type("object") {
            self.keywords
        } else if self.may_be_object {
            Object::default().with_text("type", "object").with("anyOf", format!("[{own},{}]", wrapped.to_json()))
        } else {
            wrapped
        };
        with_definitions(root, &self.definitions)
    }
}

fn object(properties: &Object, required: String) -> Object {
    Object::default().with_text("type", "object").with("properties", properties.to_json()).with("required", required)
}

fn with_definitions(mut root: Object, definitions: &Object) -> String {
    if let Some(definitions) = definitions.to_json_unless_empty() {
        root.set("$defs", definitions);
    }
    root.to_json()
}

/// A type that needs no `schemars`.
pub trait Plain {
    fn schema() -> Schema;
}

macro_rules! plain {
    ($($($rust:ty),+ => $kind:literal $(, $key:literal: $value:literal)*;)+) => {
        $(plain!(@each [("type", concat!('"', $kind, '"')) $(, ($key, $value))*] $($rust),+);)+
    };
    (@each $keywords:tt $($rust:ty),+) => {
        $(impl Plain for $rust {
            fn schema() -> Schema {
                Schema::plain(Object::of(&$keywords))
            }
        })+
    };
}

plain! {
    String, &str, std::path::PathBuf => "string";
    bool => "boolean";
    f32, f64 => "number";
    i32, i64, isize => "integer";
    u32, u64, usize => "integer", "minimum": "0";
    u8 => "integer", "minimum": "0", "maximum": "255";
    u16 => "integer", "minimum": "0", "maximum": "65535";
}

impl<T: Plain> Plain for Vec<T> {
    fn schema() -> Schema {
        Schema::plain(Object::default().with_text("type", "array").with("items", T::schema().keywords.to_json()))
    }
}

pub fn derived<T: JsonSchema>(settings: SchemaSettings) -> Schema {
    let (keywords, definitions) = generate::<T>(settings);
    let as_text = |members: &Map<String, Value>| {
        members.iter().fold(Object::default(), |object, (key, value)| object.with(key, value.to_string()))
    };
    Schema { may_be_object: may_be_object(&keywords), keywords: as_text(&keywords), definitions: as_text(&definitions) }
}

/// The type's own keywords, and the definitions that they refer to.
fn generate<T: JsonSchema>(settings: SchemaSettings) -> (Map<String, Value>, Map<String, Value>) {
    let mut generator = settings.with(|settings| settings.inline_subschemas = true).into_generator();
    let mut schema = generator.subschema_for::<T>();
    schema.insert("$defs".into(), generator.take_definitions(false).into());
    RecursiveTransform(simplify).transform(&mut schema);
    let mut keywords = std::mem::take(schema.ensure_object());
    let definitions = keywords.shift_remove("$defs").and_then(|found| found.as_object().cloned());
    (keywords, definitions.unwrap_or_default())
}

/// Rewrites what `schemars` says in ways that clients warn about or cannot show.
fn simplify(schema: &mut schemars::Schema) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let format = keywords.get("format").and_then(Value::as_str).unwrap_or_default();
    if ["int", "uint", "float", "double"].iter().any(|rust_number| format.starts_with(rust_number)) {
        keywords.shift_remove("format");
    }

    // An enum with documented variants arrives as a union of constants.
    let Some(variants) = keywords.get("oneOf").and_then(Value::as_array) else { return };
    let mut names = Vec::new();
    let mut lines: Vec<String> =
        keywords.get("description").and_then(Value::as_str).map(Into::into).into_iter().collect();
    for variant in variants {
        match (&variant["const"], &variant["enum"]) {
            (Value::String(name), _) => {
                names.push(json!(name));
                lines.extend(variant["description"].as_str().map(|meaning| format!("{name}: {meaning}")));
            }
            (_, Value::Array(more)) if variant["type"] == "string" => names.extend_from_slice(more),
            _ => return,
        }
    }
    keywords.shift_remove("oneOf");
    keywords.extend([("type".into(), json!("string")), ("enum".into(), names.into())]);
    if !lines.is_empty() {
        keywords.insert("description".into(), lines.join("\n").into());
    }
}

fn may_be_object(keywords: &Map<String, Value>) -> bool {
    match (keywords.get("type"), keywords.get("anyOf").or(keywords.get("oneOf"))) {
        (Some(Value::Array(types)), _) => types.contains(&json!("object")),
        (Some(only), _) => only == "object",
        (None, Some(Value::Array(variants))) => variants.iter().any(|one| one.as_object().is_none_or(may_be_object)),
        (None, _) => true,
    }
}

/// The schema of an elicitation form, which is flat and has no nulls: an optional field is simply not required.
pub fn form<T: JsonSchema>() -> Result<Value, String> {
    let (mut keywords, _) = generate::<T>(SchemaSettings::default());
    let unfit = |what: &str| format!("{what}; a form is a struct of strings, numbers, booleans and enums");
    if keywords.get("type") != Some(&json!("object")) {
        return Err(unfit(&format!("`{}` is not a struct", T::schema_name())));
    }
    let mut properties = keywords.shift_remove("properties").unwrap_or(json!({}));
    for (name, field) in properties.as_object_mut().into_iter().flatten() {
        field.as_object_mut().map(drop_null);
        let is_choice = field["items"]["enum"].is_array();
        if !(is_choice || matches!(field["type"].as_str(), Some("string" | "number" | "integer" | "boolean"))) {
            return Err(unfit(&format!("the field `{name}` of `{}` cannot be shown", T::schema_name())));
        }
    }
    Ok(
        json!({ "type": "object", "properties": properties, "required": keywords.get("required").unwrap_or(&json!([])) }),
    )
}

fn drop_null(field: &mut Map<String, Value>) {
    if let Some(Value::Array(variants)) = field.shift_remove("anyOf") {
        for (key, value) in variants.first().and_then(Value::as_object).into_iter().flatten() {
            field.entry(key).or_insert(value.clone());
        }
    }
    if let Some(first) = field.get("type").and_then(|types| types.get(0)).cloned() {
        field.insert("type".into(), first);
    }
    if let Some(Value::Array(names)) = field.get_mut("enum") {
        names.retain(|name| !name.is_null());
    }
    field.retain(|_, value| !value.is_null());
}

/// One parameter of a tool's function.
pub struct Parameter<'a> {
    pub name: &'static str,
    pub required: bool,
    pub schema: Schema,
    pub description: &'static str,
    /// From `#[arg(…)]`, as JSON text.
    pub keywords: &'a [(&'a str, &'a str)],
}

/// The value of a constraint or a default, as JSON text.
pub fn keyword<T: Serialize>(value: T) -> Result<String, String> {
    json::encode(&value)
}

pub fn input_schema(parameters: Vec<Parameter>) -> Result<String, String> {
    let required = json::array(&mut parameters.iter().filter(|one| one.required).map(|one| json::quote(one.name)));
    let (mut properties, mut definitions) = (Object::default(), Object::default());
    for Parameter { name, mut schema, description, keywords, .. } in parameters {
        for (key, _) in keywords {
            // A validator ignores a constraint of another type, so the author would believe in a check that never runs.
            let (fits, kind) = match *key {
                "minLength" | "maxLength" | "pattern" => (schema.has_type("string"), "strings"),
                "minItems" | "maxItems" => (schema.has_type("array"), "lists"),
                "minimum" | "maximum" => (schema.has_type("integer") || schema.has_type("number"), "numbers"),
                _ => continue,
            };
            if !fits {
                return Err(format!("`{key}` constrains only {kind}; remove it from the argument `{name}`"));
            }
        }
        if !description.is_empty() {
            // An enum's description lists its variants, so it stays, after the parameter's.
            let own = json::quote(description);
            let variants = schema.keywords.get("enum").and(schema.keywords.get("description"));
            let joined = own.strip_suffix('"').zip(variants.and_then(|text| text.strip_prefix('"')));
            let description = joined.map(|(first, second)| format!("{first}\\n{second}"));
            schema.keywords.set("description", description.unwrap_or(own));
        }
        schema.keywords.merge(Object::of(keywords));
        properties.set(name, schema.keywords.to_json());
        definitions.merge(schema.definitions);
    }
    Ok(with_definitions(object(&properties, required).with("additionalProperties", "false".into()), &definitions))
}
