//! Rewrites a schema of any dialect as the 2020-12 schema that means the same, and refuses a malformed one.
//!
//! In the normal form every keyword has a value of the right type, `type` is a list, and every reference is
//! `#/$defs/N`. So the validator never has anything to fetch.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use referencing::{Draft, Registry, Resolver};
use serde_json::{Map, Value, json};

use super::keywords::{self, Holds, Keywords};
use super::pattern::{self, Pattern, Unusable};
use super::{SchemaError, aliases, excerpt};

const MAX_BYTES: usize = 1_000_000;
const MAX_SUBSCHEMAS: usize = 10_000;
const MAX_PATTERNS: usize = 256;
const MAX_PATTERN_COST: usize = 5 * pattern::MAX_SIZE;
const DEFS: &str = "#/$defs/";
const BASE: &str = "https://schema.invalid/";

#[derive(Debug, Default)]
pub struct Normal {
    pub root: Value,
    /// By source; `None` for a pattern that cannot be run.
    pub patterns: HashMap<String, Option<Arc<Pattern>>>,
    pub has_integers: bool,
    /// Whether any property or required name is one that clients refuse at the top level.
    pub has_illegal_names: bool,
    pub warnings: Vec<String>,
    pub bytes: usize,
    subschemas: usize,
    pattern_size: usize,
    pattern_reading: usize,
}

impl Normal {
    pub fn new(declared: &Value) -> Result<Self, SchemaError> {
        let bytes = keywords::measure(declared)?;
        if bytes > MAX_BYTES {
            return Err(SchemaError::TooComplex(format!("more than {MAX_BYTES} bytes")));
        }
        let draft = keywords::dialect(declared);
        let registry = keywords::has_references(declared).then(|| index(declared, draft)).transpose()?;
        let resolver = registry.as_ref().zip(referencing::uri::from_str(BASE).ok());
        let resolver = resolver.map(|(registry, base)| registry.resolver(base));

        let mut rewriter = Rewriter { draft, normal: Self::default(), numbers: HashMap::new(), queue: VecDeque::new() };
        let resolver = rewriter.enter(declared, resolver.as_ref())?;
        let mut root = rewriter.rewrite(declared, resolver.as_ref(), "#")?;
        let mut targets = Map::new();
        while let Some((target, resolver, at)) = rewriter.queue.pop_front() {
            targets.insert(targets.len().to_string(), rewriter.rewrite(target, Some(&resolver), at)?);
        }
        if !targets.is_empty() {
            root["$defs"] = targets.into();
        }
        Ok(Self { root, bytes, ..rewriter.normal })
    }

    /// What the schema's `$ref` points at.
    pub fn target(&self, schema: &Value) -> Option<&Value> {
        self.root.get("$defs")?.get(schema.get("$ref")?.as_str()?.strip_prefix(DEFS)?)
    }

    pub fn pattern(&self, source: &str) -> Option<&Pattern> {
        self.patterns.get(source)?.as_deref()
    }

    pub fn is_quick_to_build(&self) -> bool {
        self.subschemas <= 200 && self.bytes <= 50_000 && self.pattern_size + self.pattern_reading <= 2_000
    }
}

fn index(declared: &Value, draft: Draft) -> Result<Registry<'static>, SchemaError> {
    if keywords::repeats_dynamic_anchor(declared) {
        return Err(SchemaError::TooComplex("a dynamic anchor that overrides another".to_owned()));
    }
    if keywords::resolved_bytes(declared) > 100 * MAX_BYTES {
        return Err(SchemaError::TooComplex("too many or too long `$id`s".to_owned()));
    }
    // The library would try to fetch a `$schema` that it does not know.
    let mut document = declared.clone();
    document.as_object_mut().map(|keywords| keywords.shift_remove("$schema"));
    let registry = Registry::new().draft(draft).add(BASE, draft.create_resource(document));
    registry.and_then(|registry| registry.prepare()).map_err(unresolved)
}

fn unresolved(error: referencing::Error) -> SchemaError {
    match error {
        referencing::Error::Unretrievable { uri, .. } => {
            SchemaError::Unresolved(excerpt(uri.trim_start_matches(BASE), 100))
        }
        other => malformed("$ref", &format!("a reference within the schema ({})", excerpt(&other.to_string(), 200))),
    }
}

fn malformed(at: &str, expected: &str) -> SchemaError {
    SchemaError::Malformed { at: excerpt(at, 200), expected: expected.to_owned() }
}

struct Rewriter<'r> {
    draft: Draft,
    normal: Normal,
    /// The `N` of each target, by its address.
    numbers: HashMap<*const Value, usize>,
    queue: VecDeque<(&'r Value, Resolver<'r>, &'r str)>,
}

impl<'r> Rewriter<'r> {
    fn enter(&self, schema: &Value, outer: Option<&Resolver<'r>>) -> Result<Option<Resolver<'r>>, SchemaError> {
        outer.map(|outer| outer.in_subresource(self.draft.create_resource_ref(schema))).transpose().map_err(unresolved)
    }

    fn child(&mut self, schema: &'r Value, outer: Option<&Resolver<'r>>, at: &str) -> Result<Value, SchemaError> {
        self.rewrite(schema, self.enter(schema, outer)?.as_ref(), at)
    }

    fn rewrite(&mut self, schema: &'r Value, resolver: Option<&Resolver<'r>>, at: &str) -> Result<Value, SchemaError> {
        self.normal.subschemas += 1;
        if self.normal.subschemas > MAX_SUBSCHEMAS {
            return Err(SchemaError::TooComplex(format!("more than {MAX_SUBSCHEMAS} subschemas")));
        }
        let declared = match schema {
            Value::Bool(_) => return Ok(schema.clone()),
            Value::Object(declared) => declared,
            _ => return Err(malformed(at, "a schema: an object, true or false")),
        };
        let ignores_siblings = self.draft <= Draft::Draft7 && declared.contains_key("$ref");
        let mut normal = Keywords::new();
        for (name, value) in declared {
            let Some((keyword, holds)) = keywords::classify(name, value, declared) else { continue };
            if ignores_siblings && !matches!(holds, Holds::Reference | Holds::Annotation) {
                continue;
            }
            let value = self.keyword(holds, value, resolver, &format_args!("{}/{name}", excerpt(at, 200)))?;
            if let Some(first) = normal.insert(keyword.to_owned(), value) {
                keywords::also(&mut normal, json!({ keyword: first }));
            }
        }
        keywords::modernize(declared, &mut normal);
        self.normal.has_integers |= keywords::names_integers(&normal);
        let normal = Value::from(normal);
        let required = keywords::list(&normal, "required").iter().filter_map(Value::as_str);
        let mut names = keywords::entries(&normal, "properties").map(|(name, _)| name.as_str()).chain(required);
        self.normal.has_illegal_names |= !names.all(aliases::is_legal);
        drop(names);
        Ok(normal)
    }

    fn keyword(
        &mut self,
        holds: Holds,
        value: &'r Value,
        resolver: Option<&Resolver<'r>>,
        at: &dyn std::fmt::Display,
    ) -> Result<Value, SchemaError> {
        let wrong = || malformed(&at.to_string(), holds.description());
        match holds {
            Holds::Schema => self.child(value, resolver, &at.to_string()),
            Holds::Schemas => {
                let schemas = value.as_array().filter(|schemas| !schemas.is_empty()).ok_or_else(wrong)?.iter();
                schemas.enumerate().map(|(n, schema)| self.child(schema, resolver, &format!("{at}/{n}"))).collect()
            }
            Holds::SchemasByName | Holds::SchemasByPattern | Holds::Dependencies => {
                let mut schemas = Map::new();
                for (name, schema) in value.as_object().ok_or_else(wrong)? {
                    let at = format!("{at}/{name}");
                    if holds == Holds::SchemasByPattern && self.pattern(name, &at)?.is_none_or(Pattern::has_lookahead) {
                        return Err(malformed(&at, "a small pattern without look-around or back-references"));
                    }
                    let schema = match Holds::Names.read(schema).filter(|_| holds == Holds::Dependencies) {
                        Some(names) => json!({ "required": names }),
                        None => self.child(schema, resolver, &at)?,
                    };
                    schemas.insert(name.clone(), schema);
                }
                Ok(schemas.into())
            }
            Holds::Reference => self.reference(value.as_str().ok_or_else(wrong)?, resolver),
            Holds::Pattern => self.pattern(value.as_str().ok_or_else(wrong)?, &at.to_string()).map(|_| value.clone()),
            _ => {
                // A reference into the middle of a schema copies that part again.
                self.normal.bytes += keywords::measure(value)?;
                if self.normal.bytes > 4 * MAX_BYTES {
                    return Err(SchemaError::TooComplex("too many references to overlapping parts".to_owned()));
                }
                holds.read(value).ok_or_else(wrong)
            }
        }
    }

    /// With no anchor overridden, a dynamic reference is an ordinary one.
    fn reference(&mut self, reference: &'r str, resolver: Option<&Resolver<'r>>) -> Result<Value, SchemaError> {
        let resolved = resolver.and_then(|resolver| resolver.lookup(reference).ok());
        let (target, resolver, _) =
            resolved.ok_or_else(|| SchemaError::Unresolved(excerpt(reference, 100)))?.into_inner();
        let next = self.numbers.len();
        let number = *self.numbers.entry(target).or_insert(next);
        if number == next {
            self.queue.push_back((target, resolver, reference));
        }
        Ok(format!("{DEFS}{number}").into())
    }

    fn pattern(&mut self, source: &str, at: &str) -> Result<Option<&Pattern>, SchemaError> {
        let normal = &mut self.normal;
        if !normal.patterns.contains_key(source) {
            normal.pattern_reading += pattern::reading_cost(source);
            if normal.patterns.len() == MAX_PATTERNS || normal.pattern_size + normal.pattern_reading > MAX_PATTERN_COST
            {
                return Err(SchemaError::TooComplex(format!("more than {MAX_PATTERNS} patterns, or very large ones")));
            }
            let pattern = match Pattern::new(source) {
                Ok(pattern) => Some(Arc::new(pattern)),
                Err(Unusable::Invalid) => return Err(malformed(at, Holds::Pattern.description())),
                Err(Unusable::Unsupported) => {
                    normal.warnings.push(format!(
                        "`{}` is not enforced, because the linear-time engine cannot run it; check it in the tool",
                        excerpt(at, 200)
                    ));
                    None
                }
            };
            normal.pattern_size += pattern.as_deref().map_or(0, Pattern::size);
            normal.patterns.insert(source.to_owned(), pattern);
        }
        Ok(normal.pattern(source))
    }
}
