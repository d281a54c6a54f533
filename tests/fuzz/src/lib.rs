//! The host's parsers and rewriters, and the promises that its property tests make of them.

// The unit tests in these files belong to the host's crate.
#![cfg(not(test))]

#[path = "../../../host/src/mcp/framing.rs"]
pub mod framing;
#[path = "../../../host/src/schema/tests/generate.rs"]
pub mod generate;
#[path = "../../../host/src/mcp/message.rs"]
pub mod message;
#[path = "../../../host/src/schema/tests/promises.rs"]
pub mod promises;
#[path = "../../../host/src/schema/mod.rs"]
pub mod schema;
#[path = "../../../host/src/catalog/uri_template.rs"]
pub mod uri_template;
#[path = "../../../host/src/sandbox/wit_json/mod.rs"]
pub mod wit_json;

use jsonschema::{Draft, Validator};
use schema::{Schema, SchemaError};
use serde_json::Value;

/// Turns the fuzzer's bytes into choices, one byte each.
pub fn chooser(bytes: &[u8]) -> impl FnMut(usize) -> usize {
    let mut bytes = bytes.iter();
    move |below| bytes.next().map_or(0, |byte| usize::from(*byte) % below)
}

/// A generated schema, compiled by us and by the library. Only a loop of references may keep it from compiling.
pub fn compile(root: &Value) -> Option<(Schema, Validator)> {
    match Schema::compile(root.clone()) {
        Err(SchemaError::Loop) => None,
        compiled => Some((compiled.unwrap(), promises::judge(root, Draft::Draft202012))),
    }
}
