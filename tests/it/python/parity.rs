//! The same files on the official SDK and on the host give the same definitions, results and errors.

use super::folder_with;
use crate::harness::*;

#[track_caller]
fn assert_same_as_official(name: &str) {
    let file = repository("tests/python/parity").join(name);
    let setup = folder_with(name, std::fs::read(&file).unwrap());
    let mut parity = setup.program(toolchain("venv/bin/python"));
    parity.arg(repository("tests/python/parity.py")).arg(file);
    parity.arg(binary()).arg("--raw-schemas").arg("--dir").arg(setup.dir());

    assert_mentions(run(&mut parity).success(), ["no differences"]);
}

#[test]
fn type_hints_and_return_values() {
    assert_same_as_official("signatures.py");
}

#[test]
fn pydantic_models() {
    assert_same_as_official("models.py");
}

#[test]
fn resources_prompts_context_and_asyncio() {
    assert_same_as_official("features.py");
}
