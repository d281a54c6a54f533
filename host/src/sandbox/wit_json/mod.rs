//! Presents any component function as a tool: its WIT types as JSON Schema, and its values as JSON.

mod decode;
mod encode;
#[cfg(any(test, fuzzing))]
pub mod promises;
mod schema;
mod shape;

use serde_json::{Value, json};
use wasmtime::component::Val;
use wasmtime::component::types::ComponentFunc;

use shape::{Reader, Shape};

/// Why a function cannot be a tool.
#[derive(Debug, thiserror::Error)]
pub enum Unsupported {
    #[error("it takes or returns {0}, which JSON cannot carry; export a function of plain values")]
    Handle(&'static str),
    #[error("its types are too large or too deeply nested to describe; simplify them")]
    TooLarge,
}

/// Arguments that do not fit the function's parameters.
#[derive(Debug, thiserror::Error)]
#[error("`{field}` must be {expected}")]
pub struct ConvertError {
    field: String,
    expected: String,
}

/// What a call gave, as a tool result.
#[derive(Debug, PartialEq)]
pub enum Returned {
    Nothing,
    Text(String),
    /// Always an object, and one that satisfies the output schema.
    Structured(Value),
    Error(String),
}

#[derive(Debug)]
pub struct Signature {
    /// A record of them.
    parameters: Shape,
    result: Option<Shape>,
}

impl Signature {
    pub fn new(func: &ComponentFunc) -> Result<Self, Unsupported> {
        let mut reader = Reader::default();
        let parameters = Shape::Record(reader.fields(func.params(), 0)?);
        let result = func.results().next().map(|result| reader.read(&result, 0)).transpose()?;
        Ok(Self { parameters, result })
    }

    pub fn input_schema(&self) -> Value {
        schema::of(&self.parameters, schema::Direction::In)
    }

    /// `None` when a success is text or nothing.
    pub fn output_schema(&self) -> Option<Value> {
        match self.success()? {
            Shape::String => None,
            record @ Shape::Record(_) => Some(schema::of(record, schema::Direction::Out)),
            other => {
                let result = schema::of(other, schema::Direction::Out);
                Some(json!({ "type": "object", "properties": { "result": result }, "required": ["result"] }))
            }
        }
    }

    pub fn arguments(&self, json: &str) -> Result<Vec<Val>, ConvertError> {
        match decode::value(&self.parameters, json).map_err(ConvertError::at_root)? {
            Val::Record(fields) => Ok(fields.into_iter().map(|(_, value)| value).collect()),
            other => Ok(vec![other]),
        }
    }

    pub fn result_count(&self) -> usize {
        usize::from(self.result.is_some())
    }

    pub fn returned(&self, mut results: Vec<Val>) -> Returned {
        let success = match results.pop() {
            Some(Val::Result(Ok(value))) => value.map(|value| *value),
            Some(Val::Result(Err(error))) => {
                return Returned::Error(match error.map(|error| encode::value(*error)) {
                    None => "the function returned an error, without details".to_owned(),
                    Some(Value::String(message)) => message,
                    Some(details) => details.to_string(),
                });
            }
            other => other,
        };
        match success {
            None => Returned::Nothing,
            Some(Val::String(text)) => Returned::Text(text),
            Some(record @ Val::Record(_)) => Returned::Structured(encode::value(record)),
            Some(other) => Returned::Structured([("result", encode::value(other))].into_iter().collect()),
        }
    }

    fn success(&self) -> Option<&Shape> {
        match self.result.as_ref()? {
            Shape::Result(cases) => cases[0].1.as_ref(),
            other => Some(other),
        }
    }
}

impl ConvertError {
    fn new(expected: impl Into<String>) -> Self {
        Self { field: String::new(), expected: expected.into() }
    }

    /// Adds a step, such as `.name` or `[2]`, to the front of the path.
    fn within(self, step: std::fmt::Arguments) -> Self {
        Self { field: format!("{step}{}", self.field), ..self }
    }

    fn at_root(self) -> Self {
        Self { field: self.field.strip_prefix('.').unwrap_or("arguments").to_owned(), ..self }
    }
}
