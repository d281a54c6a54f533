//! What happens when components claim the same name.

use crate::harness::*;

#[test]
fn a_new_file_cannot_shadow_a_tool() {
    let host = Setup::empty().file("first.wasm", says("run", "from first")).start();
    assert_eq!(host.tool_names(), ["run"]);

    host.setup.put("second.wasm", says("run", "from second"));
    host.await_tool("second_run", true);
    assert_eq!(host.tool_names(), ["first_run", "second_run"]);
    assert_eq!(host.call("first_run", json!({})).text(), "from first");
    assert_eq!(host.call("second_run", json!({})).text(), "from second");
    assert_eq!(host.error("tools/call", json!({ "name": "run" }))["code"], -32602);

    host.setup.remove("second.wasm");
    host.await_text("run", json!({}), "from first");
}

#[test]
fn qualified_names_stay_legal_and_distinct() {
    let long = "n".repeat(64);
    let files = [("a.wasm", "run"), ("b.wasm", "run"), ("c.wasm", "a_run"), ("d e.wasm", &long), ("d.e.wasm", &long)];
    let host = files.iter().fold(Setup::empty(), |setup, (file, tool)| setup.file(file, says(tool, file))).start();
    let mut answers = Vec::new();
    for name in host.tool_names() {
        assert!(name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)), "{name}");
        answers.push(host.call(&name, json!({})).text());
    }
    answers.sort();
    assert_eq!(answers, files.map(|(file, _)| file));
}

#[test]
fn prompts_are_qualified_and_a_contested_resource_is_served_by_neither() {
    let host = probe().file("twin.wasm", component("probe")).start();
    let prompts = strings(&host.result("prompts/list", json!({}))["prompts"], "name");
    assert!(prompts.contains(&"probe_args".into()) && !prompts.contains(&"args".into()), "{prompts:?}");
    host.result("prompts/get", json!({ "name": "twin_args", "arguments": { "who": "Ada" } }));

    assert_eq!(strings(&host.result("resources/list", json!({}))["resources"], "uri"), ["mcp-wasm-host://status"]);
    for uri in ["probe://text", "probe://ctx/a/b"] {
        host.error("resources/read", json!({ "uri": uri }));
    }
    host.server.log_line(["probe://text", "twin"]);
}

#[test]
fn files_whose_stems_are_equal_are_a_load_error_naming_both() {
    let setup =
        Setup::empty().file("Notes.wasm", says("one", "")).file("notes.py", "").file("other.wasm", says("two", ""));
    let host = setup.start();
    assert_eq!(host.tool_names(), ["two"]);
    host.server.log_line(["Notes.wasm", "notes.py"]);
}

#[test]
fn hidden_nested_and_foreign_files_are_not_served() {
    let setup = [".a.wasm", "_b.wasm", "sub/c.wasm", "d.wasm.tmp", "e.cwasm", "f.wasm~"]
        .iter()
        .fold(Setup::empty(), |setup, file| setup.file(file, says("hidden", "")));
    let host = setup.file("Shown.WASM", says("shown", "")).start();
    assert_eq!(host.tool_names(), ["shown"]);
    assert_eq!(strings(&host.status()["components"], "name"), ["Shown"]);
}
