//! Rewrites a normal form in the small part of JSON Schema that every client and model accepts.
//!
//! An input schema is advice to a model, since arguments are checked against the original. An output schema is
//! enforced by clients, each with its own validator, so it must allow every result that the original allows.

use serde_json::{Value, json};

use super::expected::{listed_values, type_of};
use super::keywords::{self, Keywords, entries, list};
use super::merge::{both, describe_forms, dissolve_union, drop_repeats, either, remark};
use super::normal::Normal;
use super::{Published, finish, headers, pattern};

/// How much following references may add to a schema, in bytes.
const MAX_GROWTH: usize = 64_000;
/// Clients' JSON parsers stop at about 128 levels, and each schema takes two or more.
const MAX_DEPTH: usize = 24;

const COPIED: &[&str] = &[
    "title",
    "description",
    "default",
    "examples",
    "deprecated",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
];
/// Validators disagree about these, or assert what we take as a remark.
const COPIED_TO_INPUT: &[&str] = &["multipleOf", "uniqueItems", "contentEncoding", "contentMediaType", "x-mcp-header"];
const FORMATS: &[&str] = &["date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uri", "uuid"];
const UNPUBLISHED: &[&str] = &["not", "if", "dependentSchemas", "contains", "propertyNames"];

pub fn input(normal: &Normal) -> Published {
    let (root, mut warnings) = publish(normal, true);
    let mut root = root.unwrap_or_else(|| {
        warnings.push("the input schema must describe an object, or no call can succeed".to_owned());
        object_root(Keywords::new())
    });
    finish::input(&mut root);
    headers::drop_invalid(&mut root, &mut warnings);
    Published { schema: root.into(), warnings }
}

pub fn output(normal: &Normal) -> Option<Published> {
    let (root, warnings) = publish(normal, false);
    Some(Published { schema: root?.into(), warnings })
}

fn publish(normal: &Normal, is_input: bool) -> (Option<Keywords>, Vec<String>) {
    // Following fewer references in a row trims a large schema evenly, where stopping would starve its last fields.
    let mut hops = MAX_DEPTH;
    loop {
        let room = 2 * normal.bytes + MAX_GROWTH;
        let warnings = normal.warnings.clone();
        let mut writer = Writer { normal, is_input, hops, room, open: vec![&normal.root], warnings };
        let root = writer.root();
        if writer.room > 0 || hops == 0 {
            return (root, writer.warnings);
        }
        hops /= 2;
    }
}

fn object_root(rest: Keywords) -> Keywords {
    let mut root = Keywords::from_iter([("type".to_owned(), json!("object"))]);
    both(&mut root, rest);
    root.entry("properties").or_insert_with(|| json!({}));
    root
}

struct Writer<'s> {
    normal: &'s Normal,
    is_input: bool,
    /// How many references may be followed in a row.
    hops: usize,
    room: usize,
    /// The root and the targets being written.
    open: Vec<&'s Value>,
    warnings: Vec<String>,
}

impl<'s> Writer<'s> {
    fn root(&mut self) -> Option<Keywords> {
        let mut root = self.write(&self.normal.root, 0)?;
        if let Some(branches) = dissolve_union(&mut root, !self.is_input) {
            branches.first()?;
            if self.is_input && branches.len() > 1 {
                self.warn("the union at the root is published as one object, but arguments must still satisfy it");
                remark(&mut root, &describe_forms(&branches));
            }
        }
        root.shift_remove("enum");
        root.get("type").is_none_or(|kind| kind == "object").then(|| object_root(root))
    }

    /// `None` for a schema that allows nothing.
    fn write(&mut self, schema: &'s Value, depth: usize) -> Option<Keywords> {
        let Value::Object(keywords) = schema else { return (*schema == true).then(Keywords::new) };
        let mut published = self.outline(schema)?;
        if depth > MAX_DEPTH {
            self.warn("the most deeply nested parts are published without detail");
            finish::split_types(&mut published);
            return Some(published);
        }
        for (keyword, value) in keywords {
            let keyword = keyword.as_str();
            let is_copied = match keyword {
                "format" => self.is_input && value.as_str().is_some_and(|format| FORMATS.contains(&format)),
                "pattern" => self.is_input && value.as_str().is_some_and(pattern::is_portable),
                _ => COPIED.contains(&keyword) || (self.is_input && COPIED_TO_INPUT.contains(&keyword)),
            };
            if is_copied {
                self.spend(value);
                published.insert(keyword.to_owned(), value.clone());
            } else if self.is_input && UNPUBLISHED.contains(&keyword) {
                self.warn(&format!("`{keyword}` is enforced but not published; explain the rule in a description"));
            }
        }
        self.object(schema, &mut published, depth);
        self.array(schema, &mut published, depth);
        self.compose(schema, &mut published, depth)?;
        if let (true, Some(Value::String(source))) = (self.is_input, keywords.get("pattern"))
            && !published.contains_key("pattern")
        {
            self.spend(&keywords["pattern"]);
            remark(&mut published, &format!("Must match the pattern {source}"));
        }
        finish::split_types(&mut published);
        Some(published)
    }

    /// Merges in the other schemas that apply to the same value.
    fn compose(&mut self, schema: &'s Value, published: &mut Keywords, depth: usize) -> Option<()> {
        let mut parts = Vec::new();
        if let Some(target) = self.normal.target(schema) {
            parts.push(self.follow(target, depth)?);
        }
        for part in list(schema, "allOf") {
            parts.push(self.write(part, depth + 1)?);
        }
        for branches in [list(schema, "anyOf"), list(schema, "oneOf")].into_iter().filter(|b| !b.is_empty()) {
            let branches = self.write_all(branches, depth);
            branches.first()?;
            parts.push(either(branches));
        }
        for mut part in parts {
            if published.contains_key("anyOf") {
                dissolve_union(&mut part, !self.is_input);
            }
            both(published, part);
        }
        // A model must hear of a property even if it applies only sometimes.
        let conditional = ["then", "else"].into_iter().filter_map(|keyword| schema.get(keyword));
        let conditional = conditional.chain(entries(schema, "dependentSchemas").map(|(_, schema)| schema));
        let is_input = self.is_input;
        for part in self.write_all(conditional.filter(|_| is_input), depth) {
            for (name, property) in entries(&part, "properties") {
                if published.get("properties").is_none_or(|known| known.get(name).is_none()) {
                    published.entry("properties").or_insert_with(|| json!({}))[name] = property.clone();
                }
            }
        }
        Some(())
    }

    fn write_all(&mut self, schemas: impl IntoIterator<Item = &'s Value>, depth: usize) -> Vec<Value> {
        schemas.into_iter().filter_map(|schema| self.write(schema, depth + 1)).map(Value::from).collect()
    }

    /// The type and the listed values. Some models refuse a list of types, `const`, and `enum` without a type.
    fn outline(&mut self, schema: &Value) -> Option<Keywords> {
        self.room = self.room.saturating_sub(16);
        let mut types = list(schema, "type").to_vec();
        let mut outline = Keywords::new();
        if let Some(values) = listed_values(schema) {
            values.first()?;
            let mut values = values.to_vec();
            drop_repeats(&mut values);
            if types.is_empty() {
                types = values.iter().map(|value| type_of(value).as_str().into()).collect();
                drop_repeats(&mut types);
            }
            outline.insert("enum".to_owned(), values.into());
            self.spend(&outline["enum"]);
        }
        if !types.is_empty() {
            outline.shift_insert(0, "type".to_owned(), if types.len() == 1 { types.remove(0) } else { types.into() });
        }
        Some(outline)
    }

    fn follow(&mut self, target: &'s Value, depth: usize) -> Option<Keywords> {
        let is_recursive = self.open.iter().any(|open| std::ptr::eq(*open, target));
        if is_recursive || self.open.len() > self.hops || self.room == 0 {
            let mut outline = Keywords::new();
            if let [only] = list(target, "type") {
                outline.insert("type".to_owned(), only.clone());
            }
            if is_recursive {
                self.warn("a recursive reference is published one level deep");
                remark(&mut outline, "Has the same form as the value that contains it.");
            } else {
                self.warn("the schema is too large with its references written out, so the deepest lack detail");
            }
            return Some(outline);
        }
        self.open.push(target);
        let published = self.write(target, depth);
        self.open.pop();
        published
    }

    fn object(&mut self, schema: &'s Value, published: &mut Keywords, depth: usize) {
        if schema.get("properties").is_some() {
            let mut properties = Keywords::new();
            for (name, property) in entries(schema, "properties") {
                self.room = self.room.saturating_sub(name.len());
                properties.extend(self.write(property, depth + 1).map(|property| (name.clone(), property.into())));
            }
            published.insert("properties".to_owned(), properties.into());
        }
        if !list(schema, "required").is_empty() {
            self.spend(&schema["required"]);
            published.insert("required".to_owned(), schema["required"].clone());
        }
        if let Some(other) = schema.get("additionalProperties") {
            let others = self.write_all(entries(schema, "patternProperties").map(|(_, s)| s).chain([other]), depth);
            let others = match others.is_empty() {
                true => Value::Bool(false),
                false => Some(either(others)).filter(|other| !other.is_empty()).map_or(Value::Bool(true), Value::from),
            };
            published.insert("additionalProperties".to_owned(), others);
        }
    }

    /// A tuple becomes a list of any of its items, since dialects disagree on how to write one.
    fn array(&mut self, schema: &'s Value, published: &mut Keywords, depth: usize) {
        let positions = self.write_all(list(schema, "prefixItems"), depth);
        let length = list(schema, "prefixItems").len();
        let rest = match schema.get("items") {
            _ if length > 0 && schema["maxItems"].as_u64().is_some_and(|most| most <= length as u64) => None,
            Some(items) => self.write(items, depth + 1),
            None if length > 0 => Some(Keywords::new()),
            None => return,
        };
        if rest.is_none() {
            published.entry("maxItems").or_insert(length.into());
        }
        if self.is_input && positions.windows(2).any(|pair| pair[0] != pair[1]) {
            let names: Vec<_> = positions.iter().map(|item| item["type"].as_str().unwrap_or("value")).collect();
            remark(published, &format!("Items in order: {}.", names.join(", ")));
        }
        published.insert("items".to_owned(), either(positions.into_iter().chain(rest.map(Value::from))).into());
    }

    fn spend(&mut self, copied: &Value) {
        self.room = self.room.saturating_sub(keywords::measure(copied).unwrap_or(usize::MAX));
    }

    fn warn(&mut self, warning: &str) {
        if !self.warnings.iter().any(|given| given == warning) {
            self.warnings.push(warning.to_owned());
        }
    }
}
