//! Tools that exercise list changes, routing headers and schema keywords.

use mcp_wasm_sdk::prelude::*;

needs!(env = "SWAP_URL", reason = "Where the test run's helper listens");
needs!(net, reason = "The test run's helper, which changes the tools folder");

/// No component may write to the tools folder, so the test run does it.
fn swap(component: &str) -> Result<String> {
    http::post(&format!("{}/{component}", std::env::var("SWAP_URL")?)).text()
}

/// Have a tool added or removed.
#[tool]
fn test_trigger_tool_change() -> Result<String> {
    swap("extra_tool")
}

/// Have a prompt added or removed.
#[tool]
fn test_trigger_prompt_change() -> Result<String> {
    swap("extra_prompt")
}

/// Take an argument that is mirrored in a header.
#[tool]
fn test_custom_header(#[arg(schema = r#"{ "x-mcp-header": "Region" }"#)] region: String) -> String {
    region
}

/// Take arguments whose schema uses much of JSON Schema 2020-12.
#[tool(input_schema = r##"{
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "type": "object",
    "$defs": {
        "address": {
            "$anchor": "addressDef",
            "type": "object",
            "properties": { "street": { "type": "string" }, "city": { "type": "string" } }
        }
    },
    "properties": {
        "name": { "type": "string" },
        "address": { "$ref": "#/$defs/address" },
        "contactMethod": { "type": "string", "enum": ["phone", "email"] },
        "phone": { "type": "string" },
        "email": { "type": "string" }
    },
    "allOf": [{ "anyOf": [{ "required": ["phone"] }, { "required": ["email"] }] }],
    "if": { "properties": { "contactMethod": { "const": "phone" } }, "required": ["contactMethod"] },
    "then": { "required": ["phone"] },
    "else": { "required": ["email"] },
    "additionalProperties": false
}"##)]
fn json_schema_2020_12_tool(arguments: Value) -> String {
    arguments.to_string()
}
