//! JavaScript and TypeScript files, served by the shared interpreter. See also `sdk_behaviour`.

mod api;
mod fetch;
mod loading;
mod manual;
mod runtime;

use std::sync::Once;

use crate::harness::*;

/// An empty tools folder, once the interpreter is in the shared cache. A server waits only so long for a first
/// compile, and `list` waits to the end.
fn folder() -> Setup {
    static COMPILED: Once = Once::new();
    COMPILED.call_once(|| drop(Setup::empty().file("a.js", running("")).run(["list"])));
    Setup::empty()
}

/// A folder with one script from tests/js/.
fn fixture(name: &str) -> Setup {
    folder().file(name, source(&format!("tests/js/{name}")))
}

fn source(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

/// A script that imports the API on its first line, so that `body` starts on line 2.
fn script(body: &str) -> String {
    format!("import {{ tool, resource, prompt, needs, s, env, files, store }} from 'mcp-wasm:tool';\n{body}")
}

/// A script whose tool `run` has this function body, which starts on line 2.
fn running(body: &str) -> String {
    script(&format!("tool('run', {{}}, async (_, context) => {{ {body}\n}});"))
}

fn call(host: &TestHost, tool: &str) -> ToolResult {
    host.call(tool, json!({}))
}
