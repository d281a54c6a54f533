//! Any text as a schema, on the first line, and as arguments, on the others.

#![no_main]

use mcp_wasm_host_fuzz::promises;
use mcp_wasm_host_fuzz::schema::Schema;
use serde::de::IgnoredAny;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines();
    let Some(Ok(Ok(schema))) = lines.next().map(|line| line.parse().map(Schema::compile)) else { return };
    promises::check_published(&schema);
    let is_json = |text: &str| serde_json::from_str::<IgnoredAny>(text).is_ok();
    for arguments in lines.filter(|line| line.starts_with('{') && is_json(line)) {
        match schema.check_arguments(arguments) {
            Ok(received) => {
                assert!(is_json(&received), "{received}");
                assert_eq!(schema.check_arguments(&received).ok().as_ref(), Some(&received));
            }
            Err(error) => assert!(!error.to_string().contains("schema does not compile"), "{error}"),
        }
    }
});
