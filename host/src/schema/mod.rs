//! A tool's JSON Schema: checks and repairs arguments, checks results, and publishes what every client accepts.
//!
//! A declared schema is first put in one normal form, so that nothing after that knows about dialects.

mod aliases;
mod cost;
mod expected;
mod finish;
mod headers;
mod json;
mod keywords;
mod merge;
mod meter;
mod metered;
mod normal;
mod number;
mod pattern;
mod problems;
mod publish;
mod repair;
#[cfg(test)]
mod tests;
mod validator;

use std::borrow::Cow;

use serde_json::Value;

use aliases::Aliases;
use cost::Cost;
use json::Document;
use meter::Meter;
use normal::Normal;
use problems::Problems;
use validator::Validator;

/// Why a declared schema cannot be served.
#[derive(Debug, thiserror::Error)]
pub enum SchemaError {
    #[error("`{at}` must be {expected}; correct the schema")]
    Malformed { at: String, expected: String },
    #[error("the reference `{0}` leads nowhere; define it in the schema's own `$defs`, since nothing is fetched")]
    Unresolved(String),
    #[error("a `$ref` leads back to itself without passing through a property or an item; remove the loop")]
    Loop,
    #[error("the schema has {0}; simplify it")]
    TooComplex(String),
}

/// Arguments that break the schema and cannot be repaired.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidArguments(Problems);

/// Structured content that breaks the output schema.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct InvalidResult(Problems);

/// A schema as clients see it, and what its author should know about the difference.
#[derive(Debug)]
pub struct Published {
    pub schema: Value,
    pub warnings: Vec<String>,
}

/// A declared schema that is known to be well formed and of bounded cost.
#[derive(Debug)]
pub struct Schema {
    declared: Value,
    normal: Normal,
    cost: Cost,
    aliases: Aliases,
    validator: Validator,
}

impl Schema {
    pub fn compile(declared: Value) -> Result<Self, SchemaError> {
        let normal = Normal::new(&declared)?;
        let cost = Cost::of(&normal)?;
        let aliases = normal.has_illegal_names.then(|| Aliases::new(&publish::input(&normal).schema));
        Ok(Self { declared, normal, cost, aliases: aliases.unwrap_or_default(), validator: Validator::default() })
    }

    pub fn declared(&self) -> &Value {
        &self.declared
    }

    /// Returns the text to give the guest. Whatever is not repaired stays as it was sent, byte for byte.
    pub fn check_arguments<'a>(&self, json: &'a str) -> Result<Cow<'a, str>, InvalidArguments> {
        self.repair_and_check(json).map_err(InvalidArguments)
    }

    /// False when a check may take more than about a millisecond, and so belongs off the I/O thread.
    pub fn is_cheap(&self, argument_bytes: usize) -> bool {
        self.cost.is_cheap(argument_bytes) && (self.validator.is_built() || self.normal.is_quick_to_build())
    }

    pub fn check_result(&self, structured: &Value) -> Result<(), InvalidResult> {
        let json = structured.to_string();
        let check = || self.check(&Document::parse(&json)?, &self.cost.meter(json.len()), "the result");
        check().map_err(InvalidResult)
    }

    pub fn publish_input(&self) -> Published {
        let mut published = publish::input(&self.normal);
        self.aliases.publish(&mut published.schema, &mut published.warnings);
        published
    }

    /// `None` when the schema does not describe an object, which is all that clients accept.
    pub fn publish_output(&self) -> Option<Published> {
        publish::output(&self.normal)
    }

    fn repair_and_check<'a>(&self, json: &'a str) -> Result<Cow<'a, str>, Problems> {
        let meter = self.cost.meter(json.len());
        let mut json = self.aliases.restore(json)?;
        // One repair can rule out a branch of a union, and so leave no doubt about another.
        while let Some(repaired) = self.repair_once(&json, &meter)? {
            meter.charge(repaired.len());
            json = repaired.into();
        }
        Ok(json)
    }

    /// `None` when the arguments are valid as they are.
    fn repair_once(&self, json: &str, meter: &Meter) -> Result<Option<String>, Problems> {
        let sent = Document::parse(json)?;
        let may_respell = sent.has_whole_fraction && self.normal.has_integers;
        if !may_respell && self.validator.accepts(&self.normal, &sent.root, meter)? {
            return Ok(None);
        }
        match repair::repair(&self.normal, &sent.root, json, meter) {
            None => self.check(&sent, meter, "the arguments").map(|()| None),
            repaired => Ok(repaired),
        }
    }

    fn check(&self, document: &Document, meter: &Meter, whole: &str) -> Result<(), Problems> {
        if self.validator.accepts(&self.normal, &document.root, meter)? {
            return Ok(());
        }
        Err(self.validator.explain(&self.normal, &document.root, meter, whole))
    }
}

/// Pages in the validator's code, for a thread that has time before the first call does.
pub fn warm_up() {
    let schema =
        serde_json::json!({ "type": "object", "properties": { "a": { "type": "string" } }, "required": ["a"] });
    _ = Schema::compile(schema).map(|schema| schema.check_arguments(r#"{"a":""}"#).is_ok());
}

/// The start of a text that came from a client or a tool, short enough for a message and free of control characters.
fn excerpt(text: &str, characters: usize) -> String {
    let mut rest = text.chars();
    let mut start: String = rest.by_ref().take(characters).map(|c| if c.is_control() { ' ' } else { c }).collect();
    start.extend(rest.next().map(|_| '…'));
    start
}
