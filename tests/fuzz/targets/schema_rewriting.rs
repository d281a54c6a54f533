//! Generated schemas and results: what is published is portable, and allows every valid result.

#![no_main]

use mcp_wasm_host_fuzz::generate::Generator;
use mcp_wasm_host_fuzz::{chooser, compile, promises};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut generator = Generator(chooser(bytes));
    let root = generator.root();
    let Some((schema, declared)) = compile(&root) else { return };
    let clients = promises::check_published(&schema);
    for _ in 0..4 {
        promises::check_result(&schema, &declared, &clients, &generator.arguments(&root, &root, 6));
    }
});
