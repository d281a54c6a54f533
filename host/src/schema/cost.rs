//! How much work a schema can cause: refuses loops and fans of references, and sets the meter for each check.

use std::collections::HashMap;

use serde_json::{Number, Value};

use super::SchemaError;
use super::keywords::{entries, list};
use super::meter::{Meter, Rates};
use super::normal::Normal;
use super::number::arithmetic_cost;
use super::pattern::Pattern;

/// Subschemas that apply to one value, with references followed.
const MAX_FAN: usize = 20_000;
/// How deep those may nest.
const MAX_CHAIN: usize = 32;
/// Validation recurses along such a chain at each level of a value. This many calls fit a thread's stack with ease.
const MAX_RECURSION: usize = 512;

const BASE_STEPS: usize = 1_000_000;
const STEPS_PER_BYTE: usize = 100;
const MAX_STEPS: usize = 200_000_000;
const CHEAP_STEPS: usize = 50_000;

#[derive(Debug)]
pub struct Cost {
    /// An estimate of the steps for one byte of arguments; the meter is what enforces a bound.
    weight: usize,
    rates: Rates,
}

impl Cost {
    pub fn of(normal: &Normal) -> Result<Self, SchemaError> {
        let (fans, weights) = Default::default();
        let mut survey = Survey { normal, fans, weights, widest: 1, longest: 0, per_name_byte: 0, per_number: 0 };
        survey.visit(&normal.root)?;
        entries(&normal.root, "$defs").try_for_each(|(_, target)| survey.visit(target))?;
        let rates = Rates {
            // Subschemas that never look at a value cost time too, so each value pays a share of the widest fan.
            per_value: 1 + survey.widest / 16,
            per_name_byte: survey.per_name_byte,
            per_number: survey.per_number,
            max_depth: MAX_RECURSION / (survey.longest + 1),
        };
        Ok(Self { weight: survey.weight(&normal.root, 0), rates })
    }

    pub fn is_cheap(&self, bytes: usize) -> bool {
        bytes.max(1).saturating_mul(self.weight) <= CHEAP_STEPS
    }

    pub fn meter(&self, bytes: usize) -> Meter {
        let steps = bytes.saturating_mul(STEPS_PER_BYTE).saturating_add(BASE_STEPS).min(MAX_STEPS);
        Meter::new(steps, self.rates)
    }
}

/// Subschemas that apply to the same value as `schema`.
fn beside<'s>(normal: &'s Normal, schema: &'s Value) -> impl Iterator<Item = &'s Value> {
    let lists = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|keyword| list(schema, keyword));
    let singles = ["not", "if", "then", "else"].into_iter().filter_map(|keyword| schema.get(keyword));
    lists.chain(singles).chain(entries(schema, "dependentSchemas").map(|(_, s)| s)).chain(normal.target(schema))
}

/// Subschemas of which at most one applies to each part of the value.
fn exclusive(schema: &Value) -> impl Iterator<Item = &Value> {
    let rest = ["items", "additionalProperties", "unevaluatedItems", "unevaluatedProperties"];
    let named = entries(schema, "properties").map(|(_, s)| s).chain(list(schema, "prefixItems"));
    named.chain(rest.into_iter().filter_map(|keyword| schema.get(keyword)))
}

/// Subschemas that may apply to a part of the value on top of those.
fn overlapping(schema: &Value) -> impl Iterator<Item = &Value> {
    let singles = ["contains", "propertyNames"].into_iter().filter_map(|keyword| schema.get(keyword));
    entries(schema, "patternProperties").map(|(_, s)| s).chain(singles)
}

/// What the schema's own numbers add to the cost of checking one.
fn number_weight(schema: &Value) -> usize {
    let numbers = schema.as_object().into_iter().flatten().filter_map(|(name, value)| Some((name, value.as_number()?)));
    let weight = |(name, number): (&String, &Number)| {
        let needs_fractions = name == "multipleOf" || !number.is_i64();
        arithmetic_cost(number.as_str()) + if needs_fractions { 40 } else { 0 }
    };
    numbers.map(weight).max().unwrap_or(0)
}

/// The subschemas that apply to one value through one schema.
#[derive(Clone, Copy)]
struct Fan {
    size: usize,
    depth: usize,
    string_weight: usize,
}

struct Survey<'s> {
    normal: &'s Normal,
    /// By address; `None` while it is being worked out.
    fans: HashMap<*const Value, Option<Fan>>,
    weights: HashMap<*const Value, usize>,
    widest: usize,
    longest: usize,
    per_name_byte: usize,
    per_number: usize,
}

impl Survey<'_> {
    /// Visits everything written inside `schema`.
    fn visit(&mut self, schema: &Value) -> Result<(), SchemaError> {
        let Fan { size, depth, .. } = self.fan(schema, 0)?;
        (self.widest, self.longest) = (self.widest.max(size), self.longest.max(depth));
        self.per_number = self.per_number.max(number_weight(schema));
        let patterns = entries(schema, "patternProperties").map(|(source, _)| self.pattern_weight(source));
        self.per_name_byte = self.per_name_byte.max(patterns.sum());
        if let Some(names) = schema.get("propertyNames") {
            self.per_name_byte = self.per_name_byte.max(self.fan(names, 0)?.string_weight);
        }
        let target = self.normal.target(schema);
        let written = beside(self.normal, schema).filter(|s| !target.is_some_and(|target| std::ptr::eq(*s, target)));
        written.chain(exclusive(schema)).chain(overlapping(schema)).try_for_each(|inner| self.visit(inner))
    }

    fn fan(&mut self, schema: &Value, above: usize) -> Result<Fan, SchemaError> {
        let too_deep = || SchemaError::TooComplex(format!("references and unions nested more than {MAX_CHAIN} deep"));
        let mut fan = Fan { size: 1, depth: 0, string_weight: self.string_weight(schema) };
        let mut others = beside(self.normal, schema).peekable();
        if others.peek().is_none() {
            return Ok(fan);
        }
        match self.fans.get(&std::ptr::from_ref(schema)) {
            Some(known) => return known.ok_or(SchemaError::Loop),
            None if above > MAX_CHAIN => return Err(too_deep()),
            None => self.fans.insert(schema, None),
        };
        for other in others {
            let inner = self.fan(other, above + 1)?;
            fan.size += inner.size;
            fan.depth = fan.depth.max(inner.depth + 1);
            fan.string_weight = fan.string_weight.saturating_add(inner.string_weight);
        }
        if fan.size > MAX_FAN {
            return Err(SchemaError::TooComplex(format!("more than {MAX_FAN} subschemas that apply to one value")));
        }
        self.fans.insert(schema, Some(fan));
        if fan.depth > MAX_CHAIN { Err(too_deep()) } else { Ok(fan) }
    }

    /// Recursion has no static bound, so it counts as just too heavy to be cheap.
    fn weight(&mut self, schema: &Value, depth: usize) -> usize {
        if let Some(known) = self.weights.get(&std::ptr::from_ref(schema)) {
            return *known;
        }
        if depth > 100 {
            return CHEAP_STEPS;
        }
        self.weights.insert(schema, CHEAP_STEPS);
        let comparisons = if schema.get("uniqueItems").is_some() { 30 } else { 0 };
        let own = 1 + self.string_weight(schema) + number_weight(schema) + comparisons;
        let heaviest = exclusive(schema).map(|inner| self.weight(inner, depth + 1)).max().unwrap_or(0);
        let added = beside(self.normal, schema).chain(overlapping(schema)).map(|inner| self.weight(inner, depth + 1));
        let weight = added.fold(heaviest.saturating_add(own), usize::saturating_add).min(MAX_STEPS);
        self.weights.insert(schema, weight);
        weight
    }

    fn string_weight(&self, schema: &Value) -> usize {
        let pattern = schema.get("pattern").and_then(Value::as_str).map_or(0, |source| self.pattern_weight(source));
        pattern + list(schema, "enum").len() / 16
    }

    fn pattern_weight(&self, source: &str) -> usize {
        self.normal.pattern(source).map_or(0, Pattern::steps_per_byte)
    }
}
