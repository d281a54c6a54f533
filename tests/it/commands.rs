//! The `list` and `call` commands.

use crate::harness::*;

#[test]
fn list_shows_tools_their_cost_and_load_errors() {
    let setup = Setup::empty().file("good.wasm", says("greet", "hello")).file("bad.wasm", "not wasm");
    assert_mentions(&setup.run(["list"]).stdout, ["greet", "good", "bad.wasm"]);

    let listed = setup.run(["list", "--json"]).json();
    let (tool, published) = (&listed["tools"][0], setup.start().tool("greet"));
    assert_eq!((&tool["name"], &tool["component"], &tool["definition"]), (&json!("greet"), &json!("good"), &published));
    assert_eq!(tool["characters"], published.to_string().chars().count());
    assert_eq!(strings(&listed["components"], "name"), ["bad", "good"]);
    assert!(listed["components"][0]["error"].is_string() && listed["components"][1]["error"].is_null(), "{listed}");
}

#[test]
fn list_shows_needs_until_they_are_met() {
    let manifest = json!({ "needs": [{ "kind": "net", "value": "127.0.0.1:9", "reason": "Looks up forecasts" }] });
    let setup = probe_with("env = ['PROBE_MANIFEST']").env("PROBE_MANIFEST", manifest.to_string());
    assert_mentions(&setup.run(["list"]).stdout, ["127.0.0.1:9", "Looks up forecasts"]);
    setup.set_config("[components.probe]\nenv = ['PROBE_MANIFEST']\nnet = ['127.0.0.1']");
    assert_eq!(setup.run(["list", "--json"]).json()["components"][0]["unmet"], json!([]));
}

#[test]
fn call_takes_pairs_typed_by_the_schema_or_json() {
    let properties =
        json!({ "code": { "type": "string" }, "count": { "type": "integer" }, "tags": { "type": "array" } });
    let tool = json!({ "name": "show", "inputSchema": { "type": "object", "properties": properties } });
    let setup = Setup::empty().file("a.wasm", mirror(json!([tool])));
    for (arguments, received) in [
        (&[][..], "{}"),
        (&["code=007", "count=7", "tags=[1]"], r#"{"code":"007","count":7,"tags":[1]}"#),
        (&["code=12"], r#"{"code":"12"}"#),
        (&["code=a=b c"], r#"{"code":"a=b c"}"#),
        (&[r#"{"count":9007199254740993}"#], r#"{"count":9007199254740993}"#),
    ] {
        assert_eq!(setup.run([&["call", "show"], arguments].concat()).success().lines().next(), Some(received));
    }
    setup.run(["call", "show", "count=many"]).assert_failure_mentions(["count", "integer"]);
    setup.run(["call", "show", "stray"]).assert_failure_mentions(["stray"]);
    setup.run(["call", "shwo"]).assert_failure_mentions(["shwo"]);
}

#[test]
fn call_keeps_the_result_on_stdout_and_the_rest_on_stderr() {
    let setup = probe();
    let printed = setup.run(["call", "print", "text=chatter"]);
    assert_eq!(printed.success(), "done\n");
    assert_mentions(&printed.stderr, ["chatter", "fuel"]);
    assert_eq!(
        setup.run(["call", "echo", "text=hi", "--json"]).json()["content"],
        json!([{ "type": "text", "text": "hi" }])
    );
}

#[test]
fn call_runs_under_limits_and_grants_and_exits_with_1_on_an_error() {
    let setup = probe();
    let stopped = setup.run(["call", "spin", "--fuel", "10000000"]);
    stopped.assert_failure_mentions(["limits.fuel"]);
    assert_eq!(stopped.code, Some(1));

    setup.put(setup.files().join("note"), "granted");
    setup.run(["call", "read", "path={files}/note"]).assert_failure_mentions(["mcp-wasm-host grant"]);
    assert_eq!(
        setup.run(["call", "read", "path={files}/note", "--allow", "probe", "read", "{files}"]).success(),
        "granted\n"
    );
}
