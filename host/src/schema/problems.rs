//! Turns validation errors into a short message that names each field and what it should be.

use std::fmt;

use jsonschema::error::{TypeKind, ValidationErrorKind as Broke};
use jsonschema::{JsonType, JsonTypeSet, ValidationError};
use serde_json::Value;

use super::excerpt;
use super::expected::{Reader, listed_values};
use super::json::Unreadable;
use super::keywords::entries;
use super::meter::Meter;
use super::normal::Normal;

const MAX_PROBLEMS: usize = 20;
const MAX_LISTED: usize = 20;

#[derive(Debug)]
pub struct Problems(Vec<String>);

impl Problems {
    /// `whole` is what to call the root value.
    pub fn new<'e>(errors: impl Iterator<Item = ValidationError<'e>>, normal: &Normal, whole: &str) -> Self {
        let wording = Wording { normal, whole };
        let mut lines = Vec::new();
        for line in errors.filter(is_real).flat_map(|error| wording.lines(&error)) {
            if lines.len() == MAX_PROBLEMS {
                lines.push("and more".to_owned());
                break;
            }
            let line = excerpt(&line, 500);
            if !lines.contains(&line) {
                lines.push(line);
            }
        }
        if lines.is_empty() {
            lines.push(format!("{whole} must match one of the forms in the tool's schema"));
        }
        Self(lines)
    }

    pub fn too_costly() -> Self {
        Self(vec!["checking this against the tool's schema takes too long; send less data, or nest it less".into()])
    }

    pub fn broken_schema(reason: &str) -> Self {
        Self(vec![format!("the tool's schema does not compile ({}); correct it", excerpt(reason, 200))])
    }
}

impl From<Unreadable> for Problems {
    fn from(error: Unreadable) -> Self {
        Self(vec![error.to_string()])
    }
}

impl fmt::Display for Problems {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.0.join("; "))
    }
}

/// Errors raised after the meter ran out carry null in place of a summary of the value.
fn is_real(error: &ValidationError) -> bool {
    !error.instance().is_null()
}

struct Wording<'s> {
    normal: &'s Normal,
    whole: &'s str,
}

impl Wording<'_> {
    fn lines(&self, error: &ValidationError) -> Vec<String> {
        let field = |inner| self.field(error, inner);
        let rule = match error.kind() {
            Broke::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let hint = self.schema(error).and_then(|schema| self.hint(schema["properties"].get(name)?));
                return vec![format!("{} is required{}", field(Some(name)), hint.unwrap_or_default())];
            }
            Broke::AdditionalProperties { unexpected } | Broke::UnevaluatedProperties { unexpected } => {
                let known = self.schema(error).into_iter().flat_map(|schema| entries(schema, "properties"));
                let known = listing(known.map(|(name, _)| format!("`{}`", excerpt(name, 40))));
                let known = if known.is_empty() { known } else { format!(" (the fields are {known})") };
                return vec![format!("{} is not allowed{known}", listing(unexpected.iter().map(|n| field(Some(n)))))];
            }
            Broke::AnyOf { context } | Broke::OneOfNotValid { context } => return self.union(error, context),
            Broke::PropertyNames { error: inner } => {
                let name = excerpt(inner.instance().as_str().unwrap_or_default().trim_matches('`'), 40);
                format!("has the name `{name}`, but its names {}", rule(inner))
            }
            _ => rule(error),
        };
        vec![format!("{} {rule}", field(None))]
    }

    /// Speaks only of the alternatives that the sender can have meant.
    fn union(&self, error: &ValidationError, branches: &[Vec<ValidationError>]) -> Vec<String> {
        let depth = error.instance_path().segments().count();
        let refusal = |branch: &[ValidationError], below: usize| {
            let mut there = branch.iter().filter(|e| e.instance_path().segments().count() == depth + below);
            there.find_map(|e| {
                let is_tag = matches!(e.kind(), Broke::Constant { .. } | Broke::Enum { .. });
                Some((self.field(e, None), wanted(e).filter(|_| below == 0 || is_tag)?, given(e)))
            })
        };
        let mut meant: Vec<&[ValidationError]> = branches.iter().map(Vec::as_slice).collect();
        // First by the value's own type, then by a tag inside it.
        for below in [0, 1] {
            let refusals: Vec<_> = meant.iter().map(|branch| refusal(branch, below)).collect();
            if refusals.iter().any(Option::is_none) {
                meant = meant.into_iter().zip(refusals).filter(|(_, r)| r.is_none()).map(|(b, _)| b).collect();
            } else if let Some(Some((field, _, given))) = refusals.first()
                && (below == 0 || meant.len() > 1)
                && refusals.iter().flatten().all(|other| other.0 == *field)
            {
                let mut wanted: Vec<_> = refusals.iter().flatten().map(|(_, wanted, _)| wanted.as_str()).collect();
                wanted.dedup();
                wanted.truncate(MAX_LISTED);
                return vec![format!("{field} must be {}{given}", wanted.join(" or "))];
            }
        }
        let lines = |branch: &[ValidationError]| -> Vec<String> {
            branch.iter().flat_map(|error| self.lines(error)).take(MAX_PROBLEMS).collect()
        };
        match meant[..] {
            [branch] => lines(branch),
            _ => {
                let ways: Vec<_> = meant.iter().take(5).map(|b| excerpt(&lines(b).join(" and "), 200)).collect();
                vec![format!("either {}", ways.join(", or "))]
            }
        }
    }

    /// Such as `` `rows[2].name` ``.
    fn field(&self, error: &ValidationError, inner: Option<&str>) -> String {
        let mut path = String::new();
        for segment in error.instance_path().segments().map(|s| s.to_string()).chain(inner.map(str::to_owned)) {
            path += &match segment.parse::<usize>() {
                Ok(index) if !path.is_empty() => format!("[{index}]"),
                _ => format!("{}{}", if path.is_empty() { "" } else { "." }, excerpt(&segment, 64)),
            };
        }
        if path.is_empty() { self.whole.to_owned() } else { format!("`{}`", excerpt(&path, 200)) }
    }

    /// The schema that holds the broken keyword.
    fn schema(&self, error: &ValidationError) -> Option<&Value> {
        self.normal.root.pointer(error.schema_path().as_str().rsplit_once('/')?.0)
    }

    fn hint(&self, schema: &Value) -> Option<String> {
        if let Some(values) = listed_values(self.normal.target(schema).unwrap_or(schema)) {
            return Some(format!(" and must be {}", choice(values)));
        }
        let types = Reader { normal: self.normal, meter: &Meter::flat(10_000) }.read(schema).types();
        (!types.is_empty() && types != JsonTypeSet::all()).then(|| format!(" and must be {}", type_names(types)))
    }
}

fn rule(error: &ValidationError) -> String {
    if let Some(wanted) = wanted(error) {
        return format!("must be {wanted}{}", given(error));
    }
    let count = |bound: &str, limit: &u64, thing: &str| {
        format!("must have at {bound} {limit} {thing}{}", if *limit == 1 { "" } else { "s" })
    };
    let compare = |relation: &str, limit: &Value| format!("must be {relation} {}{}", quote(limit), given(error));
    match error.kind() {
        Broke::Minimum { limit } => compare("at least", limit),
        Broke::Maximum { limit } => compare("at most", limit),
        Broke::ExclusiveMinimum { limit } => compare("more than", limit),
        Broke::ExclusiveMaximum { limit } => compare("less than", limit),
        Broke::MultipleOf { multiple_of } => compare("a multiple of", multiple_of),
        Broke::MinLength { limit } => count("least", limit, "character"),
        Broke::MaxLength { limit } => count("most", limit, "character"),
        Broke::MinItems { limit } => count("least", limit, "item"),
        Broke::MaxItems { limit } => count("most", limit, "item"),
        Broke::AdditionalItems { limit } => count("most", &(*limit as u64), "item"),
        Broke::MinProperties { limit } => count("least", limit, "field"),
        Broke::MaxProperties { limit } => count("most", limit, "field"),
        Broke::MinContains { limit } => count("least", limit, "item") + " of the kind under `contains`",
        Broke::MaxContains { limit } => count("most", limit, "item") + " of the kind under `contains`",
        Broke::Contains => "must have an item of the kind under `contains`".to_owned(),
        Broke::UniqueItems => "must not repeat an item".to_owned(),
        Broke::UnevaluatedItems { .. } => "must not have items beyond those that the schema lists".to_owned(),
        Broke::FalseSchema => "is not allowed".to_owned(),
        Broke::Not { schema } => format!("must not match {}", excerpt(&schema.to_string(), 200)),
        Broke::OneOfMultipleValid { .. } => "must match exactly one of the alternatives, not several".to_owned(),
        Broke::Custom { message, .. } => message.clone(),
        other => format!("must satisfy `{}` in the schema", other.keyword()),
    }
}

/// For an error that a different kind of value would mend: that kind.
fn wanted(error: &ValidationError) -> Option<String> {
    match error.kind() {
        Broke::Type { kind: TypeKind::Single(one) } => Some(type_names((*one).into())),
        Broke::Type { kind: TypeKind::Multiple(types) } => Some(type_names(*types)),
        Broke::Constant { expected_value } => Some(quote(expected_value)),
        Broke::Enum { options } => Some(choice(options.as_array()?)),
        _ => None,
    }
}

fn given(error: &ValidationError) -> String {
    error.instance().as_str().map(|summary| format!(", not {summary}")).unwrap_or_default()
}

fn choice(values: &[Value]) -> String {
    format!("{}{}", if values.len() == 1 { "" } else { "one of " }, listing(values.iter().map(quote)))
}

fn quote(value: &Value) -> String {
    excerpt(&value.to_string(), 60)
}

fn listing(mut items: impl Iterator<Item = String>) -> String {
    let mut shown: Vec<_> = items.by_ref().take(MAX_LISTED).collect();
    shown.extend(items.next().map(|_| "…".to_owned()));
    shown.join(", ")
}

fn type_names(types: JsonTypeSet) -> String {
    let types = if types.contains(JsonType::Number) { types.remove(JsonType::Integer) } else { types };
    let name = |one: JsonType| match one {
        JsonType::Null => "null".to_owned(),
        JsonType::Integer | JsonType::Array | JsonType::Object => format!("an {one}"),
        _ => format!("a {one}"),
    };
    types.iter().map(name).collect::<Vec<_>>().join(" or ")
}
