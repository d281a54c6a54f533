//! The conversation in each MCP revision: opening it, listing, calling, cancelling and getting it wrong.

use crate::harness::*;

#[test]
fn every_revision_lists_and_calls_on_every_transport() {
    for transport in [Transport::Pipes, Transport::Sockets, Transport::Http] {
        for revision in REVISIONS {
            let host =
                Setup::empty().file("a.wasm", says("greet", "hello")).transport(transport).revision(revision).spawn();
            let server = host.handshake();
            assert_eq!(server["capabilities"]["tools"]["listChanged"], true, "{server}");
            if revision == MODERN {
                assert!(server["supportedVersions"].as_array().unwrap().contains(&json!(MODERN)), "{server}");
                assert_eq!(server["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "mcp-wasm-host");
            } else {
                assert_eq!(server["protocolVersion"], revision);
                assert_eq!(server["serverInfo"]["name"], "mcp-wasm-host");
                assert_eq!(host.result("ping", json!({})), json!({}));
            }
            assert_eq!(host.tool_names(), ["greet"]);
            assert_eq!(host.call("greet", json!({})).text(), "hello");
            host.assert_quiet();
        }
    }
}

#[test]
fn an_unknown_revision_is_negotiated_down_or_refused_with_the_known_ones() {
    assert_eq!(Setup::empty().revision("2099-01-01").spawn().handshake()["protocolVersion"], LEGACY);

    let host = Setup::empty().revision(MODERN).spawn();
    let error =
        host.error("tools/list", json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2099-01-01" } }));
    assert_eq!((&error["code"], &error["data"]["requested"]), (&json!(-32022), &json!("2099-01-01")));
    assert!(error["data"]["supported"].as_array().unwrap().contains(&json!(MODERN)), "{error}");
}

#[test]
fn stateless_results_carry_their_type_and_cache_hints() {
    let host = probe().revision(MODERN).spawn();
    for method in ["server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list"] {
        let result = host.result(method, json!({}));
        assert_eq!(result["resultType"], "complete", "{method}");
        assert!(result["ttlMs"].is_u64() && result["cacheScope"].is_string(), "{method}");
    }
    assert_eq!(host.call("echo", json!({})).success()["resultType"], "complete");

    let incomplete = json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": MODERN } });
    host.send(&json!({ "jsonrpc": "2.0", "id": "bare", "method": "tools/list", "params": incomplete }));
    assert_eq!(host.response("bare")["error"]["code"], -32602);
}

#[test]
fn requests_are_answered_in_whatever_order_the_conversation_opens() {
    let (old, new) = (Peer::new(LEGACY), Peer::new(MODERN));
    let initialize = (&old, "initialize", old.greeting().1);
    let discover = (&new, "server/discover", json!({}));
    let ping = (&old, "ping", json!({}));
    let call = |peer| (peer, "tools/call", json!({ "name": "greet" }));
    for opening in [
        vec![call(&old), initialize.clone()],
        vec![ping, initialize.clone(), call(&old)],
        vec![discover.clone(), initialize.clone(), call(&old)],
        vec![initialize.clone(), initialize.clone(), call(&old)],
        vec![initialize, discover, call(&new), call(&old)],
        vec![call(&new)],
    ] {
        let host = Setup::empty().file("a.wasm", says("greet", "hello")).spawn();
        host.notify("notifications/initialized", json!({}));
        for (id, (peer, method, params)) in opening.into_iter().enumerate() {
            host.send(&peer.request(id, method, params));
            let response = host.response(id);
            assert!(response["result"].is_object(), "{method}: {response}");
        }
    }
}

#[test]
fn the_order_of_tools_depends_only_on_the_folder() {
    let files = [
        ("b.wasm", mirror(json!([{ "name": "z" }, { "name": "c" }]))),
        ("a.wasm", says("m", "")),
        ("c.wasm", says("a", "")),
    ];
    let grown = Setup::empty().start();
    for ((name, bytes), last_tool) in files.iter().zip(["c", "m", "a"]) {
        grown.setup.put(name, bytes);
        grown.await_tool(last_tool, true);
    }
    assert_eq!(grown.tools(), grown.setup.start().tools());
}

#[test]
fn bad_requests_get_their_json_rpc_errors() {
    every_client(probe, |host| {
        for (method, params, code) in [
            ("tools/nothing", json!({}), -32601),
            ("tools/call", json!({ "name": "nothing" }), -32602),
            ("tools/call", json!({}), -32602),
            ("tools/call", json!({ "name": 5 }), -32602),
            ("tools/call", json!({ "name": "echo", "arguments": [1] }), -32602),
            ("tools/call", json!([1]), -32602),
            ("tools/list", json!({ "cursor": "made up" }), -32602),
        ] {
            assert_eq!(host.error(method, params.clone())["code"], code, "{method} {params}");
        }
        assert_mentions(&host.error("tools/call", json!({ "name": "ecko" })).to_string(), ["ecko"]);
        host.assert_healthy();
    });
}

#[test]
fn arguments_are_checked_before_the_guest_runs() {
    let schema =
        json!({ "type": "object", "properties": { "size": { "type": "integer" } }, "required": ["size", "colour"] });
    let trapping = Mirror::new(json!([{ "name": "strict", "inputSchema": schema }])).insert("call", "unreachable");
    let host = Setup::empty().file("a.wasm", trapping.build()).start();
    let refused = host.call("strict", json!({ "size": "big" }));
    refused.assert_error_mentions(["size", "integer", "colour"]);
    assert!(!refused.all_text().contains("unreachable"), "{refused:?}");
    host.call("strict", json!({ "size": 1, "colour": 2 })).assert_error_mentions(["unreachable"]);
}

#[test]
fn a_guest_gets_an_object_for_absent_arguments_and_facts_about_the_call() {
    let host = Setup::empty().file("Mine.wasm", mirror(json!([{ "name": "show" }]))).env("TZ", "Asia/Tokyo").start();
    for params in [json!({ "name": "show" }), json!({ "name": "show", "arguments": null })] {
        let blocks = strings(&host.result("tools/call", params)["content"], "text");
        assert_eq!(blocks[0], "{}");
        let ctx: Value = serde_json::from_str(&blocks[1]).unwrap();
        assert_eq!(ctx, json!({ "component": "Mine", "timezone": "Asia/Tokyo" }));
    }
}

#[test]
fn cancelling_stops_the_guest_and_nothing_more_is_sent() {
    for era in ERAS {
        // With one slot, the next call can only run once the cancelled guest has stopped.
        let host = probe().config("server.calls = 1").flags(UNLIMITED).revision(era).start();
        for action in ["spin", "sleep", "read_clock"] {
            let running = host.begin_running(json!([[action]]));
            let queued = host.begin_call("spin", json!({}));
            host.cancel(queued);
            host.cancel(running);
            host.assert_healthy();
        }
        host.cancel(999);
        host.assert_quiet();
    }
}

#[test]
fn a_slow_call_holds_up_neither_other_calls_nor_the_list() {
    let host = probe_with("read = ['{files}']").flags(UNLIMITED).start();
    let gate = host.setup.files().join("open");
    let slow = host.begin_running(json!([["await_file", { "path": gate }]]));
    host.assert_healthy();
    host.assert_quiet();
    host.setup.put(gate, "");
    assert_eq!(host.finish_call(slow).text(), "done");
}
