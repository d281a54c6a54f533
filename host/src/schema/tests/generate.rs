//! Makes schemas, and values that nearly fit them, from a stream of choices: seeded in tests, bytes in the fuzzer.

use serde_json::{Map, Value, json};

const NAMES: [&str; 4] = ["a", "b", "c", "k.d"];
const TYPES: [&str; 7] = ["integer", "string", "number", "boolean", "null", "array", "object"];
const SCALARS: [&str; 18] = [
    "null",
    "true",
    "0",
    "5",
    "-3",
    "5.0",
    "1e2",
    "2.5",
    "9007199254740993",
    "123456789012345678901234567890",
    r#""""#,
    r#""x""#,
    r#""y""#,
    r#""007""#,
    r#""5""#,
    r#""null""#,
    r#""[1]""#,
    r#""é\n😀""#,
];

/// Holds a function that picks a number below its argument.
pub struct Generator<F>(pub F);

impl<F: FnMut(usize) -> usize> Generator<F> {
    /// A schema for objects, with one definition that it may refer to.
    pub fn root(&mut self) -> Value {
        let mut root = self.object(3);
        if self.one_in(4) {
            root[self.pick(&["anyOf", "oneOf", "allOf"])] = self.several(|this| this.object(2)).into();
        }
        root["$defs"] = json!({ "d": self.schema(2) });
        root
    }

    /// Mostly follows the schema, with the mistakes that models make.
    pub fn value(&mut self, schema: &Value, root: &Value, depth: usize) -> Value {
        if depth == 0 || self.one_in(20) {
            return self.scalar();
        }
        if self.one_in(12) {
            return self.value(schema, root, depth - 1).to_string().into();
        }
        if schema.get("$ref").is_some() {
            return self.value(&root["$defs"]["d"], root, depth - 1);
        }
        if let Some(values) = schema["enum"].as_array() {
            return self.pick(values);
        }
        let branches = ["anyOf", "oneOf", "allOf"].iter().find_map(|keyword| schema[keyword].as_array());
        if let Some(branches) = branches.filter(|_| !self.one_in(4)) {
            let branch = self.pick(branches);
            return self.value(&branch, root, depth - 1);
        }
        let kind = schema["type"].as_array().map_or_else(|| schema["type"].clone(), |types| self.pick(types));
        match kind.as_str().unwrap_or_default() {
            "object" => self.arguments(schema, root, depth),
            "array" => {
                let item = |index: usize| schema["prefixItems"].get(index).unwrap_or(&schema["items"]);
                (0..(self.0)(4)).map(|index| self.value(item(index), root, depth - 1)).collect()
            }
            "integer" | "number" => self.pick(&SCALARS[2..10]).parse().unwrap(),
            "string" => self.pick(&SCALARS[10..]).parse().unwrap(),
            "boolean" => self.one_in(2).into(),
            "null" => Value::Null,
            _ => schema.get("const").cloned().unwrap_or_else(|| self.scalar()),
        }
    }

    pub fn arguments(&mut self, schema: &Value, root: &Value, depth: usize) -> Value {
        let mut members = Map::new();
        for name in NAMES.iter().rev() {
            let declared = schema["properties"].get(name);
            if self.one_in(5) == declared.is_none() {
                let schema = declared.unwrap_or(&schema["additionalProperties"]);
                let value = if self.one_in(10) { Value::Null } else { self.value(schema, root, depth - 1) };
                members.insert((*name).to_owned(), value);
            }
        }
        members.into()
    }

    fn schema(&mut self, depth: usize) -> Value {
        let below = depth.saturating_sub(1);
        let mut schema = match (self.0)(if depth == 0 { 9 } else { 18 }) {
            0..=3 => json!({ "type": self.pick(&TYPES) }),
            4 => json!({ "type": [self.pick(&TYPES[..3]), self.pick(&TYPES[3..])] }),
            5 => json!({ "enum": self.several(Self::scalar) }),
            6 => json!({ "const": self.scalar() }),
            7 => json!({ "$ref": "#/$defs/d" }),
            8 => return (!self.one_in(4)).into(),
            9..=11 => self.object(depth),
            12 => json!({ "type": "array", "items": self.schema(below) }),
            13 => json!({ "type": "array", "prefixItems": self.several(|this| this.schema(below)) }),
            14 => json!({ "anyOf": [self.schema(below), { "type": "null" }] }),
            _ => json!({ self.pick(&["anyOf", "oneOf", "allOf"]): self.several(|this| this.schema(below)) }),
        };
        if self.one_in(3) {
            let (keyword, value) = self.rule(depth);
            schema[keyword] = value;
        }
        schema
    }

    fn rule(&mut self, depth: usize) -> (&'static str, Value) {
        match (self.0)(if depth == 0 { 6 } else { 10 }) {
            0 => (self.pick(&["minimum", "maximum", "exclusiveMinimum", "multipleOf"]), json!(1 + (self.0)(5))),
            1 => (self.pick(&["minLength", "maxLength", "minItems", "maxItems", "maxProperties"]), json!((self.0)(4))),
            2 => ("pattern", self.pick(&["^[a-z]*$", r"\d", "^(?!x).*"]).into()),
            3 => ("uniqueItems", true.into()),
            4 => ("type", json!([self.pick(&TYPES[..5]), self.pick(&TYPES[5..])])),
            5 => ("$ref", "#/$defs/d".into()),
            6 => ("patternProperties", json!({ "^[ab]": self.schema(depth - 1) })),
            7 => ("dependentRequired", json!({ "a": ["b"] })),
            _ => {
                let keywords = ["items", "not", "if", "then", "contains", "propertyNames", "unevaluatedProperties"];
                (self.pick(&keywords), self.schema(depth - 1))
            }
        }
    }

    fn object(&mut self, depth: usize) -> Value {
        let properties = self.several(|this| (this.pick(&NAMES), this.schema(depth - 1)));
        let required: Vec<_> = NAMES.iter().filter(|_| self.one_in(8)).collect();
        let mut object = json!({ "type": "object", "properties": Value::from_iter(properties), "required": required });
        if self.one_in(3) {
            object["additionalProperties"] = if self.one_in(2) { false.into() } else { self.schema(depth - 1) };
        }
        object
    }

    fn scalar(&mut self) -> Value {
        self.pick(&SCALARS).parse().unwrap()
    }

    fn several<T>(&mut self, mut make: impl FnMut(&mut Self) -> T) -> Vec<T> {
        (0..=(self.0)(3)).map(|_| make(self)).collect()
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[(self.0)(choices.len())].clone()
    }

    fn one_in(&mut self, chances: usize) -> bool {
        (self.0)(chances) == chances - 1
    }
}
