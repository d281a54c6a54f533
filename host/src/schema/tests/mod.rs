//! Seeded property tests. The fuzzer uses the same generator and promises.

mod bounds;
mod generate;
mod promises;

use jsonschema::Draft;
use serde_json::json;

use super::{Schema, SchemaError};
use generate::Generator;
use promises::Outcome;

#[test]
fn random_schemas_and_values_keep_every_promise() {
    let mut outcomes = Vec::new();
    for seed in 0..2_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut generator = Generator(|below| random.usize(..below));
        let root = generator.root();
        let schema = match Schema::compile(root.clone()) {
            Err(SchemaError::Loop) => continue,
            compiled => compiled.unwrap(),
        };
        let (declared, clients) = (promises::judge(&root, Draft::Draft202012), promises::check_published(&schema));
        for _ in 0..20 {
            let value = generator.arguments(&root, &root, 6);
            outcomes.push(promises::check_arguments(&schema, &declared, &value));
            promises::check_result(&schema, &declared, &clients, &value);
        }
    }
    for outcome in [Outcome::Valid, Outcome::Repaired, Outcome::Refused] {
        let count = outcomes.iter().filter(|other| **other == outcome).count();
        assert!(count > 1_000, "only {count} cases were {outcome:?}");
    }
}

#[test]
fn a_repair_that_rules_out_a_branch_leads_to_the_next_repair() {
    let schema = Schema::compile(json!({
        "properties": { "a": { "type": "string" } },
        "anyOf": [{ "required": ["a"] }, { "properties": { "b": { "type": "integer" } } }],
    }));
    assert_eq!(schema.unwrap().check_arguments(r#"{"a":null,"b":5.0}"#).unwrap(), r#"{"b":5}"#);
}
