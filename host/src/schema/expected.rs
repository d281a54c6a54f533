//! What a schema allows at one place in a value.
//!
//! The answer may allow too much, but never too little. So a value of a type that it rules out is certainly wrong.

use jsonschema::json::Node as _;
use jsonschema::{JsonType, JsonTypeSet};
use serde_json::Value;

use super::json::{Json, Member};
use super::keywords::{entries, list};
use super::meter::Meter;
use super::metered::Node;
use super::normal::Normal;
use super::number::Decimal;

/// The meter's charge for looking up the keywords of one schema.
const STEPS_PER_SCHEMA: usize = 16;

#[derive(Debug)]
pub enum Expected<'s> {
    /// One schema, without the others that it brings in.
    Rules(&'s Value, JsonTypeSet),
    /// Anything, if empty.
    All(Vec<Self>),
    /// Nothing, if empty.
    Any(Vec<Self>),
}

#[derive(Clone, Copy)]
pub struct Reader<'s> {
    pub normal: &'s Normal,
    pub meter: &'s Meter,
}

impl<'s> Expected<'s> {
    const ANYTHING: Self = Self::All(Vec::new());
    const NOTHING: Self = Self::Any(Vec::new());

    /// `Number` stands for fractions here, and comes with `Integer`.
    pub fn types(&self) -> JsonTypeSet {
        match self {
            Self::Rules(_, types) => *types,
            Self::All(parts) => parts.iter().map(Self::types).fold(JsonTypeSet::all(), JsonTypeSet::intersect),
            Self::Any(parts) => parts.iter().map(Self::types).fold(JsonTypeSet::empty(), JsonTypeSet::union),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Rules(..) => 1,
            Self::All(parts) | Self::Any(parts) => parts.iter().map(Self::size).sum(),
        }
    }

    pub fn is_anything(&self) -> bool {
        matches!(self, Self::All(parts) if parts.is_empty())
    }

    /// Whether `test` holds for any of the schemas.
    pub fn mentions(&self, test: &impl Fn(&Value) -> bool) -> bool {
        match self {
            Self::Rules(schema, _) => test(schema),
            Self::All(parts) | Self::Any(parts) => parts.iter().any(|part| part.mentions(test)),
        }
    }

    /// Whether every alternative requires the property.
    pub fn requires(&self, name: &str) -> bool {
        match self {
            Self::Rules(schema, _) => list(schema, "required").iter().any(|required| required == name),
            Self::All(parts) => parts.iter().any(|part| part.requires(name)),
            Self::Any(parts) => parts.iter().all(|part| part.requires(name)),
        }
    }

    /// Replaces each schema, and drops the parts that then say nothing.
    fn map(&self, replace: &impl Fn(&'s Value, JsonTypeSet) -> Self) -> Self {
        match self {
            Self::Rules(schema, types) => replace(schema, *types),
            Self::All(parts) => Self::all(parts.iter().map(|part| part.map(replace))),
            Self::Any(parts) => Self::any(parts.iter().map(|part| part.map(replace))),
        }
    }

    fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| !part.is_anything()).collect();
        match parts.len() {
            _ if parts.iter().any(Self::is_nothing) => Self::NOTHING,
            1 => parts.remove(0),
            _ => Self::All(parts),
        }
    }

    fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts: Vec<_> = parts.into_iter().filter(|part| !part.is_nothing()).collect();
        match parts.len() {
            _ if parts.iter().any(Self::is_anything) => Self::ANYTHING,
            1 => parts.remove(0),
            _ => Self::Any(parts),
        }
    }

    fn is_nothing(&self) -> bool {
        matches!(self, Self::Any(parts) if parts.is_empty())
    }
}

impl<'s> Reader<'s> {
    pub fn read(self, schema: &'s Value) -> Expected<'s> {
        match schema {
            Value::Bool(false) => return Expected::NOTHING,
            Value::Object(_) if self.meter.charge(STEPS_PER_SCHEMA + list(schema, "enum").len()) => {}
            _ => return Expected::ANYTHING,
        }
        let always = self.normal.target(schema).into_iter().chain(list(schema, "allOf")).map(|s| self.read(s));
        let unions = ["anyOf", "oneOf"].into_iter().map(|keyword| list(schema, keyword)).filter(|s| !s.is_empty());
        let unions = unions.map(|branches| Expected::any(branches.iter().map(|branch| self.read(branch))));
        Expected::all([Expected::Rules(schema, types(schema))].into_iter().chain(always).chain(unions))
    }

    /// Leaves out the alternatives that this object cannot be, by their type, required names and tags.
    pub fn narrow(self, expected: &Expected<'s>, members: &[Member]) -> Expected<'s> {
        let is_plausible = |schema: &'s Value| {
            let required = list(schema, "required");
            let is_given = |name: &Value| members.iter().any(|member| name.as_str() == Some(&member.name));
            let declared = |member: &Member| schema.get("properties")?.get(&*member.name);
            !self.meter.charge((1 + required.len() / 4) * members.len())
                || (required.iter().all(is_given)
                    && members.iter().all(|m| declared(m).is_none_or(|tag| !self.contradicts(tag, &m.value))))
        };
        let keep = |test: &dyn Fn(&'s Value) -> bool| {
            expected.map(&|schema, types| match types.contains(JsonType::Object) && test(schema) {
                true => Expected::Rules(schema, types),
                false => Expected::NOTHING,
            })
        };
        // An object that fits none is still repaired, so that its error names only what is really wrong.
        Some(keep(&is_plausible)).filter(|narrowed| !narrowed.is_nothing()).unwrap_or_else(|| keep(&|_| true))
    }

    /// Whether the schema lists strings only, and the value is another string.
    fn contradicts(self, schema: &Value, value: &Json) -> bool {
        let schema = self.normal.target(schema).unwrap_or(schema);
        let (tags, value) = (listed_values(schema).unwrap_or_default(), Node::new(value, self.meter));
        !tags.is_empty() && value.is_string() && tags.iter().all(|tag| tag.is_string() && !value.equals_value(tag))
    }

    pub fn member(self, object: &Expected<'s>, name: &str) -> Expected<'s> {
        object.map(&|schema, _| {
            self.meter.charge(STEPS_PER_SCHEMA + name.len() / 8);
            let matches = |source| self.normal.pattern(source)?.is_match(name, self.meter);
            let patterns = entries(schema, "patternProperties").filter(|(source, _)| matches(source) == Some(true));
            let named = schema.get("properties").and_then(|properties| properties.get(name));
            let mut schemas = named.into_iter().chain(patterns.map(|(_, schema)| schema)).peekable();
            let other = schema.get("additionalProperties").filter(|_| schemas.peek().is_none());
            Expected::all(schemas.chain(other).map(|schema| self.read(schema)))
        })
    }

    pub fn item(self, array: &Expected<'s>, index: usize) -> Expected<'s> {
        array.map(&|schema, types| match list(schema, "prefixItems").get(index).or_else(|| schema.get("items")) {
            _ if !self.meter.charge(STEPS_PER_SCHEMA) => Expected::ANYTHING,
            _ if !types.contains(JsonType::Array) => Expected::NOTHING,
            Some(schema) => self.read(schema),
            None => Expected::ANYTHING,
        })
    }
}

/// The values of `const` or `enum`.
pub fn listed_values(schema: &Value) -> Option<&[Value]> {
    schema.get("const").map(std::slice::from_ref).or_else(|| Some(schema.get("enum")?.as_array()?))
}

/// The types that a schema's own keywords allow.
fn types(schema: &Value) -> JsonTypeSet {
    let add = |types: JsonTypeSet, one| match one {
        JsonType::Number => types | JsonType::Number | JsonType::Integer,
        _ => types | one,
    };
    let named = match list(schema, "type") {
        [] => JsonTypeSet::all(),
        names => names.iter().filter_map(|name| name.as_str()?.parse().ok()).fold(JsonTypeSet::empty(), add),
    };
    let listed = listed_values(schema).map(|values| values.iter().map(type_of).fold(JsonTypeSet::empty(), add));
    listed.map_or(named, |listed| listed.intersect(named))
}

/// `Integer` only for a number that is written as one.
pub fn type_of(value: &Value) -> JsonType {
    let number = value.as_number().and_then(|number| Decimal::parse(number.as_str()));
    if number.is_some_and(|n| n.is_whole() && !n.is_whole_fraction()) { JsonType::Integer } else { value.into() }
}
