//! Generated schemas and arguments: valid ones are unchanged, accepted ones are valid, and repair is idempotent.

#![no_main]

use mcp_wasm_host_fuzz::generate::Generator;
use mcp_wasm_host_fuzz::{chooser, compile, promises};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut generator = Generator(chooser(bytes));
    let root = generator.root();
    let Some((schema, declared)) = compile(&root) else { return };
    for _ in 0..4 {
        promises::check_arguments(&schema, &declared, &generator.arguments(&root, &root, 6));
    }
});
