//! Resources, prompts, completion, subscriptions and the status resource, for every kind of client.

use crate::harness::*;

fn parsed(text: &Value) -> Value {
    serde_json::from_str(text.as_str().unwrap_or_else(|| panic!("not text: {text}"))).unwrap()
}

fn complete(host: &TestHost, reference: Value, name: &str, value: &str) -> Value {
    let argument = json!({ "name": name, "value": value });
    host.request(
        "completion/complete",
        json!({ "ref": reference, "argument": argument, "context": { "arguments": { "a": "b" } } }),
    )
}

#[test]
fn resources_and_templates_are_listed_and_read() {
    every_client(probe, |host| {
        let listed = host.result("resources/list", json!({}))["resources"].take();
        assert_mentions(
            &strings(&listed, "uri").join(" "),
            ["probe://text", "probe://bytes", "mcp-wasm-host://status"],
        );
        let templates = host.result("resources/templates/list", json!({}))["resourceTemplates"].take();
        assert_eq!(strings(&templates, "name"), ["ctx", "run"]);

        assert_eq!(
            host.read("probe://text"),
            json!({ "uri": "probe://text", "mimeType": "text/plain", "text": "Some text." })
        );
        assert_eq!(host.read("probe://bytes")["blob"], "AAH/");
        let ctx = parsed(&host.read("probe://ctx/a%20b%2Fc/%C3%A9")["text"]);
        assert_eq!(ctx["template"], "probe://ctx/{first}/{second}");
        assert_eq!(ctx["variables"], json!({ "first": "a b/c", "second": "é" }));

        let not_found = if host.peer.revision == MODERN { -32602 } else { -32002 };
        for uri in ["probe://gone", "probe://unheard-of", "probe://ctx/one", "probe://ctx/one/two/three"] {
            let error = host.error("resources/read", json!({ "uri": uri }));
            assert_eq!((&error["code"], &error["data"]["uri"]), (&json!(not_found), &json!(uri)));
        }
    });
}

#[test]
fn prompts_are_listed_checked_and_filled_in() {
    every_client(probe, |host| {
        let listed = host.result("prompts/list", json!({}))["prompts"].take();
        assert_eq!(strings(&listed, "name"), ["args", "ask", "run", "sound"]);
        assert_eq!(listed[0]["arguments"][0], json!({ "name": "who", "required": true }));

        let prompt = host.result("prompts/get", json!({ "name": "args", "arguments": { "who": "Ada" } }));
        assert_eq!(prompt["description"], "Filled in.");
        assert_eq!(
            prompt["messages"],
            json!([{ "role": "user", "content": { "type": "text", "text": r#"{"who":"Ada"}"# } }])
        );

        for (params, cause) in [(json!({ "name": "args" }), "who"), (json!({ "name": "unheard_of" }), "unheard_of")] {
            let error = host.error("prompts/get", params);
            assert_eq!(error["code"], -32602);
            assert_mentions(&error["message"].to_string(), [cause]);
        }
    });
}

#[test]
fn completion_reaches_the_owner_and_gives_at_most_a_hundred() {
    every_client(probe, |host| {
        let prompt = json!({ "type": "ref/prompt", "name": "args" });
        for reference in [prompt.clone(), json!({ "type": "ref/resource", "uri": "probe://ctx/{first}/{second}" })] {
            let request = parsed(&complete(host, reference.clone(), "who", "A")["result"]["completion"]["values"][0]);
            assert_eq!((&request["ref"], &request["argument"]["value"]), (&reference, &json!("A")));
            assert_eq!(request["context"]["arguments"]["a"], "b");
        }
        let many = &complete(host, prompt, "who", "250")["result"]["completion"];
        assert_eq!((many["values"].as_array().unwrap().len(), &many["hasMore"]), (100, &json!(true)));
        assert_eq!(
            complete(host, json!({ "type": "ref/prompt", "name": "unheard_of" }), "who", "")["error"]["code"],
            -32602
        );
    });
}

#[test]
fn resources_prompts_and_completion_run_under_limits() {
    let host = probe().flags(["--fuel", "50000000", "--memory", "16MiB"]).start();
    for (action, cause) in
        [("spin", "limits.fuel"), ("hog", "limits.memory"), ("panic", "on purpose"), ("fail", "on purpose")]
    {
        for error in [
            host.error("resources/read", json!({ "uri": format!("probe://run/{action}") })),
            host.error("prompts/get", json!({ "name": "run", "arguments": { "action": action } })),
            complete(&host, json!({ "type": "ref/prompt", "name": "run" }), "action", action)["error"].take(),
        ] {
            assert_mentions(&error["message"].to_string(), [cause]);
        }
    }
    let oversized = host.error("prompts/get", json!({ "name": "args", "arguments": { "who": "x".repeat(1_100_000) } }));
    assert_mentions(&oversized["message"].to_string(), ["limits.output"]);
    host.assert_healthy();
}

#[test]
fn subscribers_hear_of_updates_to_the_components_own_resources() {
    every_client(probe, |host| {
        host.tools();
        host.listen(&["probe://text", "probe://ctx/a/b", "mcp-wasm-host://status"]);
        for uri in ["probe://bytes", "mcp-wasm-host://status", "probe://text", "probe://ctx/a/b"] {
            host.call("updated", json!({ "uri": uri })).success();
        }
        for uri in ["probe://text", "probe://ctx/a/b"] {
            let update = host.incoming("notifications/resources/updated");
            assert_eq!(update["params"]["uri"], uri);
            let tagged = update["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"].is_u64();
            assert_eq!(tagged, host.peer.revision == MODERN);
        }
        host.assert_quiet();
    });
}

#[test]
fn a_subscription_hears_only_what_it_asked_for_until_it_ends() {
    let host = Setup::empty().revision(MODERN).start();
    host.tools();
    let listening = host.begin("subscriptions/listen", json!({ "notifications": { "promptsListChanged": true } }));
    let acknowledged = host.incoming("notifications/subscriptions/acknowledged");
    assert_eq!(acknowledged["params"]["notifications"], json!({ "promptsListChanged": true }));
    host.setup.put("probe.wasm", component("probe"));
    let changed = host.incoming("notifications/prompts/list_changed");
    assert_eq!(changed["params"]["_meta"]["io.modelcontextprotocol/subscriptionId"], listening);
    host.cancel(listening);
    host.assert_quiet();
    host.setup.remove("probe.wasm");
    host.await_tool("echo", false);
    host.assert_quiet();

    let host = probe().start();
    host.tools();
    host.listen(&["probe://text"]);
    host.result("resources/unsubscribe", json!({ "uri": "probe://text" }));
    host.call("updated", json!({ "uri": "probe://text" })).success();
    host.assert_quiet();
    host.setup.remove("probe.wasm");
    for list in ["tools", "prompts", "resources"] {
        host.incoming(&format!("notifications/{list}/list_changed"));
    }
}

#[test]
fn the_status_resource_tells_each_components_state_and_the_last_fifty_changes() {
    let host = Setup::empty().file("good.wasm", says("version", "0")).file("bad.wasm", "not wasm").start();
    host.tools();
    let before = host.status();
    let (good, bad) = (host.component_status("good"), host.component_status("bad"));
    assert!(good["error"].is_null() && bad["error"].is_string() && good["state"] != bad["state"], "{before}");

    host.listen(&["mcp-wasm-host://status"]);
    for version in ["1", "0"].iter().cycle().take(52) {
        host.setup.put("good.wasm", says("version", version));
        host.await_text("version", json!({}), version);
    }
    host.incoming("notifications/resources/updated");
    let after = host.status();
    assert!(after["version"].as_u64().unwrap() >= before["version"].as_u64().unwrap() + 52);
    assert_eq!(strings(&after["changes"], "file"), ["good.wasm"; 50]);
    let change = &after["changes"][0];
    assert!(
        change["time"].is_string() && change["outcome"].is_string() && change["milliseconds"].is_number(),
        "{change}"
    );
    assert_eq!(change["tools"], 1);
}
