//! Runs the jsonschema library on a normal form, under a meter.

use std::sync::{Arc, OnceLock};

use jsonschema::json::Node as _;
use jsonschema::{Draft, Keyword, PatternOptions, Registry, ValidationError};
use serde_json::json;

use super::excerpt;
use super::json::Json;
use super::meter::Meter;
use super::metered::{Metered, Node};
use super::normal::Normal;
use super::pattern::Pattern;
use super::problems::Problems;

/// Built on first use, since most tools are never called.
#[derive(Debug, Default)]
pub struct Validator(OnceLock<Result<jsonschema::Validator<Metered>, String>>);

impl Validator {
    pub fn is_built(&self) -> bool {
        self.0.get().is_some()
    }

    pub fn accepts(&self, normal: &Normal, json: &Json, meter: &Meter) -> Result<bool, Problems> {
        let validator = self.built(normal)?;
        let mut is_valid = validator.is_valid(Node::new(json, meter));
        // A pattern that cannot be run must not refuse a value from under `not` or `oneOf` either.
        if !is_valid && meter.has_guessed.get() {
            meter.guess.set(false);
            is_valid = validator.is_valid(Node::new(json, meter));
            meter.guess.set(true);
        }
        if meter.is_spent() { Err(Problems::too_costly()) } else { Ok(is_valid) }
    }

    pub fn explain(&self, normal: &Normal, json: &Json, meter: &Meter, whole: &str) -> Problems {
        match self.built(normal) {
            Ok(validator) => Problems::new(validator.iter_errors(Node::new(json, meter)), normal, whole),
            Err(problems) => problems,
        }
    }

    fn built(&self, normal: &Normal) -> Result<&jsonschema::Validator<Metered>, Problems> {
        self.0.get_or_init(|| build(normal)).as_ref().map_err(|reason| Problems::broken_schema(reason))
    }
}

fn build(normal: &Normal) -> Result<jsonschema::Validator<Metered>, String> {
    const NAME: &str = "urn:schema";
    let resource = Draft::Draft202012.create_resource_ref(&normal.root);
    let registry = Registry::new().add(NAME, resource).and_then(|registry| registry.prepare());
    let registry = registry.map_err(|error| error.to_string())?;
    let patterns = normal.patterns.clone();
    patterns.values().flatten().for_each(|pattern| pattern.prepare());
    jsonschema::options_for::<Metered>()
        .with_registry(&registry)
        // The library always checks the root against its meta-schema, and that of 2020-12 takes milliseconds to
        // load. The normal form is already known to be well formed, so it goes behind a draft 4 reference.
        .with_draft(Draft::Draft4)
        .should_validate_formats(false)
        .with_pattern_options(PatternOptions::regex())
        .with_keyword("pattern", move |_, source, _| {
            let source = source.as_str().unwrap_or_default();
            let pattern = patterns.get(source).cloned().flatten();
            Ok(Box::new(Matches { pattern, rule: format!("must match the pattern `{}`", excerpt(source, 200)) }))
        })
        .build(&json!({ "$ref": NAME }))
        .map_err(|error| error.to_string())
}

/// The `pattern` keyword, paid for before it runs.
struct Matches {
    pattern: Option<Arc<Pattern>>,
    rule: String,
}

impl<'i> Keyword<'i, Metered> for Matches {
    fn validate(&self, value: Node<'i>) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) { Ok(()) } else { Err(ValidationError::custom(&self.rule)) }
    }

    fn is_valid(&self, value: Node<'i>) -> bool {
        let Some(text) = value.as_string() else { return true };
        self.pattern.as_ref().and_then(|pattern| pattern.is_match(&text, value.meter)).unwrap_or_else(|| {
            value.meter.has_guessed.set(true);
            value.meter.guess.get()
        })
    }
}
