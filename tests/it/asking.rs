//! A guest that asks for input: by a retry in the stateless era, and by real requests before it.

use crate::harness::*;

fn asking() -> Setup {
    probe().capabilities(json!({ "elicitation": {}, "sampling": {}, "roots": {} }))
}

fn requests() -> Value {
    let form = json!({ "type": "object", "properties": { "name": { "type": "string" } } });
    let question = json!({ "role": "user", "content": { "type": "text", "text": "Why?" } });
    json!({
        "name": { "method": "elicitation/create", "params": { "message": "Who?", "requestedSchema": form } },
        "reason": { "method": "sampling/createMessage", "params": { "messages": [question], "maxTokens": 9 } },
    })
}

fn answer_to(request: &Value) -> Value {
    match request["method"].as_str().unwrap() {
        "elicitation/create" => json!({ "action": "accept", "content": { "name": "Ada" } }),
        "roots/list" => json!({ "roots": [] }),
        _ => json!({ "role": "assistant", "content": { "type": "text", "text": "Because." }, "model": "mock" }),
    }
}

/// Makes a request and answers whatever is asked, as this era does. Gives the result and the number of questions.
fn converse(host: &TestHost, method: &str, mut params: Value) -> (Value, usize) {
    let (mut id, mut questions) = (host.begin(method, params.clone()), 0);
    loop {
        let mut message = host.take("a question or the result", |_| true);
        if message["method"].is_string() {
            assert_ne!(host.peer.revision, MODERN, "{message}");
            host.answer(&message, answer_to(&message));
            questions += 1;
        } else if let Some(asked) = message["result"]["inputRequests"].as_object() {
            assert_eq!(
                (&message["result"]["resultType"], host.peer.revision.as_str()),
                (&json!("input_required"), MODERN)
            );
            params["inputResponses"] = asked.iter().map(|(key, request)| (key.clone(), answer_to(request))).collect();
            params["requestState"] = message["result"]["requestState"].clone();
            questions += asked.len();
            id = host.begin(method, params.clone());
        } else {
            assert!(message["id"] == id && message["result"].is_object(), "{message}");
            return (message["result"].take(), questions);
        }
    }
}

fn ctx(text: &Value) -> Value {
    serde_json::from_str(text.as_str().unwrap()).unwrap_or_else(|_| panic!("not a ctx: {text}"))
}

#[test]
fn a_tool_prompt_or_resource_is_called_again_with_the_answers() {
    every_client(asking, |host| {
        let params = json!({ "name": "ask", "arguments": { "requests": requests(), "rounds": 2 } });
        let (result, questions) = converse(host, "tools/call", params);
        let seen = ctx(&result["content"][0]["text"]);
        assert_eq!((questions, &seen["requestState"]), (4, &json!("2")));
        assert_eq!(seen["inputResponses"]["name"]["content"]["name"], "Ada");
        assert_eq!(seen["inputResponses"]["reason"]["content"]["text"], "Because.");
        assert_mentions(&seen["canAsk"].to_string(), ["elicitation", "sampling", "roots"]);

        let prompt = converse(host, "prompts/get", json!({ "name": "ask" })).0;
        let resource = converse(host, "resources/read", json!({ "uri": "probe://ask" })).0;
        for text in [&prompt["messages"][0]["content"]["text"], &resource["contents"][0]["text"]] {
            assert_eq!(ctx(text)["inputResponses"], json!({ "roots": { "roots": [] } }));
        }
    });
}

#[test]
fn sealed_state_cannot_be_changed_or_used_for_another_call() {
    let host = asking().revision(MODERN).start();
    let state = host.call("ask", json!({ "n": 1 })).0["requestState"].as_str().unwrap().to_owned();
    let retry =
        |tool: &str, n: u8, state: &str| json!({ "name": tool, "arguments": { "n": n }, "requestState": state });
    let (front, back) = state.split_at(state.len() / 2);
    let changed = format!("{front}{}{}", if back.starts_with('A') { 'B' } else { 'A' }, &back[1..]);
    for params in [retry("ask", 1, "1"), retry("ask", 1, &changed), retry("ask", 2, &state), retry("echo", 1, &state)] {
        assert_eq!(host.error("tools/call", params.clone())["code"], -32602, "{params}");
    }
    host.error("prompts/get", json!({ "name": "ask", "requestState": state }));
    assert_eq!(ctx(&host.result("tools/call", retry("ask", 1, &state))["content"][0]["text"])["requestState"], "1");
}

#[test]
fn a_client_is_never_asked_for_what_it_did_not_offer() {
    every_client(probe, |host| {
        let response = host.request("tools/call", json!({ "name": "ask", "arguments": { "requests": requests() } }));
        if host.peer.revision == MODERN {
            assert_eq!(response["error"]["code"], -32021);
            assert!(response["error"]["data"]["requiredCapabilities"]["elicitation"].is_object(), "{response}");
        } else {
            ToolResult(response["result"].clone()).assert_error_mentions(["elicitation"]);
        }
        host.assert_quiet();
    });
}

#[test]
fn a_guest_cannot_send_other_methods_or_ask_for_ever() {
    let host = asking().start();
    let forged = json!({ "requests": { "a": { "method": "tools/call", "params": {} } } });
    host.call("ask", forged).assert_error_mentions(["ask"]);
    host.call("ask", json!({ "requests": {}, "rounds": u64::MAX })).assert_error_mentions(["ask"]);
    host.assert_quiet();
}

#[test]
fn no_slot_or_time_is_held_while_a_person_thinks() {
    let host = asking().config("server.calls = 1\nlimits.timeout = '2s'\ncomponents.probe.instance = 'kept'").start();
    let waiting = host.begin_call("ask", json!({}));
    let question = host.incoming("roots/list");
    // This call needs the only slot, and lasts as long as a call may.
    host.call("sleep", json!({})).assert_error_mentions(["limits.timeout"]);
    host.answer(&question, answer_to(&question));
    host.finish_call(waiting).success();
}

#[test]
fn a_refusal_or_a_cancel_ends_the_wait() {
    let host = asking().start();
    let refused = host.begin_call("ask", json!({}));
    let error = json!({ "code": -1, "message": "The user said no" });
    host.send(&json!({ "jsonrpc": "2.0", "id": host.incoming("roots/list")["id"], "error": error }));
    host.finish_call(refused).assert_error_mentions(["The user said no"]);

    let cancelled = host.begin_call("ask", json!({}));
    let question = host.incoming("roots/list");
    host.cancel(cancelled);
    assert_eq!(host.incoming("notifications/cancelled")["params"]["requestId"], question["id"]);
    host.answer(&question, answer_to(&question));
    host.assert_healthy();
    host.assert_quiet();
}
