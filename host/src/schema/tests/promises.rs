//! What must hold for every schema and value. The library, run plainly on the declared schema, is the judge.

use jsonschema::{Draft, Validator};
use serde_json::Value;

use crate::schema::Schema;

/// What happened to some arguments.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Valid,
    Repaired,
    Refused,
}

pub fn judge(schema: &Value, draft: Draft) -> Validator {
    jsonschema::options().with_draft(draft).build(schema).unwrap_or_else(|error| panic!("{error} in {schema}"))
}

/// Valid arguments are unchanged, accepted ones are valid, repair is idempotent and a refusal is short.
pub fn check_arguments(schema: &Schema, declared: &Validator, arguments: &Value) -> Outcome {
    let (sent, is_valid) = (format!("{arguments:#}"), declared.is_valid(arguments));
    let case = || format!("schema {}, arguments {arguments}", schema.declared());
    let received = match schema.check_arguments(&sent) {
        Ok(received) => received,
        Err(error) => {
            assert!(!is_valid, "refused with {error}: {}", case());
            assert!((1..12_000).contains(&error.to_string().chars().count()), "{}", case());
            return Outcome::Refused;
        }
    };
    assert!(declared.is_valid(&received.parse().unwrap()), "the guest got {received}: {}", case());
    assert_eq!(schema.check_arguments(&received).ok().as_ref(), Some(&received), "{}", case());
    if !is_valid {
        return Outcome::Repaired;
    }
    let respell = |text: &str| text.replace("5.0", "5").replace("1e+2", "100").replace("1e2", "100");
    assert_eq!(respell(&received), respell(&sent), "{}", case());
    Outcome::Valid
}

/// A result is accepted exactly when it is valid, and then a client of either common dialect accepts it too.
pub fn check_result(schema: &Schema, declared: &Validator, clients: &[Validator], result: &Value) {
    let case = || format!("schema {}, result {result}, {:?}", schema.declared(), schema.publish_output());
    assert_eq!(schema.check_result(result).is_ok(), declared.is_valid(result), "{}", case());
    assert!(!declared.is_valid(result) || clients.iter().all(|client| client.is_valid(result)), "{}", case());
}

/// Both published schemas are portable. Returns validators for the output one, as clients would build them.
pub fn check_published(schema: &Schema) -> Vec<Validator> {
    let (input, output) = (schema.publish_input().schema, schema.publish_output().map(|output| output.schema));
    for (published, is_input) in [(&input, true)].into_iter().chain(output.iter().map(|output| (output, false))) {
        let is_object = published["type"] == "object" && published["properties"].is_object();
        assert!(is_object && published.get("anyOf").is_none(), "{published} from {}", schema.declared());
        assert!(is_portable(published, is_input), "{published} from {}", schema.declared());
        assert!(jsonschema::meta::is_valid(published), "{published} from {}", schema.declared());
    }
    output.iter().flat_map(|output| [Draft::Draft7, Draft::Draft202012].map(|draft| judge(output, draft))).collect()
}

fn is_portable(schema: &Value, is_input: bool) -> bool {
    let Value::Object(keywords) = schema else { return false };
    let has_items = !is_input || schema["type"] != "array" || keywords.contains_key("items");
    has_items
        && keywords.iter().all(|(keyword, value)| match (keyword.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values().all(|s| is_portable(s, is_input)),
            ("anyOf", Value::Array(branches)) => branches.iter().all(|s| is_portable(s, is_input)),
            ("additionalProperties", Value::Bool(_)) | ("type", Value::String(_)) => true,
            ("items" | "additionalProperties", _) => is_portable(value, is_input),
            ("type" | "oneOf" | "allOf" | "not" | "if" | "const" | "prefixItems", _) => false,
            _ => !keyword.starts_with('$'),
        })
}
