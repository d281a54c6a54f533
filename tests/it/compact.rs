//! `--compact`: two tools that find and call all the others.

use crate::harness::*;

fn many_tools() -> Setup {
    let schema = json!({ "type": "object", "properties": { "city": { "type": "string" }, "days": { "type": "integer" } }, "required": ["city"] });
    let mut tools: Vec<_> =
        (0..500).map(|index| json!({ "name": format!("filler_{index}"), "description": "Does a chore." })).collect();
    tools.push(json!({ "name": "pack_bag", "description": "Lists clothes to suit the weather." }));
    tools.push(json!({ "name": "get_weather", "description": "The forecast for a city.", "inputSchema": schema }));
    Setup::empty().file("many.wasm", mirror(tools.into())).flags(["--compact"])
}

fn find(host: &TestHost, query: &str) -> String {
    host.call("find_tools", json!({ "query": query })).text()
}

#[test]
fn a_search_ranks_names_first_and_returns_schemas() {
    let host = many_tools().start();
    assert_eq!(host.tool_names(), ["find_tools", "call_tool"]);

    let found = find(&host, "Weather");
    assert_mentions(&found, ["get_weather", "pack_bag", "\"city\""]);
    assert!(found.find("get_weather") < found.find("pack_bag") && !found.contains("filler"), "{found}");
    assert_mentions(&find(&host, "what is the forecast"), ["get_weather"]);
    assert!((1..=50).contains(&find(&host, "chore").matches("filler_").count()));
    assert!(!find(&host, "zebra").contains("\"city\""));
}

#[test]
fn call_tool_repairs_and_checks_like_a_direct_call() {
    let host = many_tools().start();
    let call = |name: &str, arguments: Value| host.call("call_tool", json!({ "name": name, "arguments": arguments }));
    assert_eq!(call("get_weather", json!({ "city": "Oslo", "days": "3" })).text(), r#"{"city":"Oslo","days":3}"#);
    assert_eq!(call("get_weather", json!(r#"{"city":"Oslo"}"#)).text(), r#"{"city":"Oslo"}"#);
    call("get_weather", json!({})).assert_error_mentions(["city"]);
    call("get_wether", json!({})).assert_error_mentions(["get_wether"]);
    call("call_tool", json!({ "name": "call_tool" })).assert_error_mentions(["call_tool"]);
}

#[test]
fn a_tool_added_later_is_reachable_and_the_list_does_not_change() {
    let host = Setup::empty().flags(["--compact"]).start();
    let before = host.tools();
    host.setup.put("late.wasm", says("latecomer", "here"));
    host.await_text("call_tool", json!({ "name": "latecomer" }), "here");
    assert_mentions(&find(&host, "latecomer"), ["A tool for tests."]);
    assert_eq!(host.tools(), before);
    host.assert_quiet();
}
