//! Generated WIT types and values, with any text as a second value.

#![no_main]

use mcp_wasm_host_fuzz::{chooser, wit_json};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (choices, text) = bytes.split_at(bytes.len().min(96));
    wit_json::promises::check(&mut chooser(choices), &String::from_utf8_lossy(text));
});
