//! The Rust SDK, through the guests in tests/rust-sdk.

use std::process::Command;

use crate::harness::*;

fn showcase() -> Setup {
    TestHost::with(["showcase"])
}

#[test]
fn a_definition_comes_from_the_signature_and_its_comments() {
    let host = showcase().flags(["--raw-schemas"]).start();
    let tool = host.tool("place-order");

    assert_eq!(tool["description"], "Place an order.\n\n  Indented detail.");
    assert_eq!(tool["title"], "Place an order");
    assert_eq!(tool["annotations"], json!({ "idempotentHint": true, "openWorldHint": false }));
    assert_eq!(tool.get("outputSchema"), None);
    let speed = "The delivery.\nHow soon.\nrush: Within the hour.";
    let properties = json!({
        "type": { "type": "string", "description": "What to order.", "minLength": 2, "maxLength": 8, "pattern": "^[a-z]+$" },
        "count": { "type": "integer", "minimum": 1, "maximum": 9, "default": 1 },
        "speed": { "type": "string", "enum": ["normal", "rush"], "description": speed, "default": "normal" },
        "giftNote": { "type": "string" },
        "tags": { "type": "array", "items": { "type": "string" }, "maxItems": 2 },
        "place": { "type": "string", "default": "home" },
    });
    let expected =
        json!({ "type": "object", "properties": properties, "required": ["type"], "additionalProperties": false });
    assert_eq!(tool["inputSchema"], expected);
    let order = |properties: &Value| properties.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    assert_eq!(order(&tool["inputSchema"]["properties"]), order(&properties));
}

#[test]
fn arguments_take_their_defaults_and_keep_their_constraints() {
    let host = showcase().start();
    let order = |arguments| host.call("place-order", arguments);

    assert_eq!(order(json!({ "type": "tea", "giftNote": null })).text(), "1 tea Normal None None home");
    let everything =
        json!({ "type": "tea", "count": 9, "speed": "rush", "giftNote": "Hi", "tags": ["a"], "place": "work" });
    assert_eq!(order(everything).text(), r#"9 tea Rush Some("Hi") Some(["a"]) work"#);
    order(json!({ "type": "tea", "count": 10 })).assert_error_mentions(["count"]);
    order(json!({ "type": "tea", "colour": "red" })).assert_error_mentions(["colour"]);
}

#[test]
fn data_comes_back_structured_and_fits_its_schema() {
    let host = showcase().start();
    let tree = |name: &str, children: Value| json!({ "name": name, "children": children });
    let (left, right) = (tree("l", json!([])), tree("r", json!([tree("deep", json!([]))])));

    let mirrored = host.call("mirror_tree", json!({ "tree": tree("top", json!([left, right])) }));
    assert_eq!(mirrored.structured(), tree("top", json!([right, left])));
    assert_eq!(mirrored.text().parse::<Value>().unwrap(), mirrored.structured());
    assert_eq!(host.call("maybe_tree", json!({ "name": "l" })).structured(), left);
    assert_eq!(host.call("maybe_tree", json!({})).structured(), json!({ "result": null }));
    // A parser that cuts corners reads this one a bit off.
    let number = 51.248178375505404;
    assert_eq!(host.call("same_float", json!({ "number": number })).structured(), json!({ "result": number }));
}

#[test]
fn text_of_any_size_survives_the_round_trip() {
    let host = showcase().flags(["--output", "20MB"]).start();
    for repeats in [0, 1, 10_000, 200_000, 1] {
        for piece in ["plain é😀 text ", "\"q\" \\ \n\t\u{1} "] {
            let text = piece.repeat(repeats);
            let result = host.call("same_text", json!({ "text": text }));
            assert!(result.text() == text, "{repeats} times {piece:?}");
            assert_eq!(result.0.get("structuredContent"), None);
        }
    }
}

#[test]
fn an_error_gives_its_causes_and_a_panic_its_message() {
    let host = showcase().start();
    host.call("parse", json!({ "text": "x" })).assert_error_mentions([r#"cannot read "x": invalid digit"#]);

    let panicked = host.call("explode", json!({}));
    panicked.assert_error_mentions(["the gasket blew", "src/lib.rs"]);
    assert!(!panicked.all_text().contains("RUST_BACKTRACE"));
}

#[test]
fn schemas_and_results_can_be_written_by_hand() {
    let host = showcase().start();
    let tool = host.tool("by_hand");
    assert_eq!(tool["inputSchema"]["additionalProperties"], json!({ "type": "integer" }));
    assert_eq!(tool["outputSchema"]["required"], json!(["n"]));
    assert_eq!(tool["_meta"]["example.com/colour"], "red");

    let result = host.call("by_hand", json!({ "n": 1, "m": 2 }));
    assert_eq!(result.structured(), json!({ "n": 1, "m": 2 }));
    assert_eq!(result.0["_meta"]["example.com/seen"], true);
    assert_eq!(result.0["content"][1], json!({ "type": "resource_link", "uri": "note://a", "name": "a" }));
    assert_eq!(result.0["content"][2], json!({ "type": "audio", "mimeType": "audio/wav", "data": "AQID" }));
}

#[test]
fn a_kept_component_keeps_its_statics_and_declares_its_needs() {
    let host = showcase().start();
    let texts: Vec<String> = (0..12).map(|number| number.to_string().repeat(1 << number)).collect();
    for count in 1..=texts.len() {
        let kept = host.call("hoard", json!({ "text": texts[count - 1] })).structured();
        assert_eq!(kept, json!({ "result": texts[..count] }));
    }

    let unmet = host.setup.run(["list", "--json"]).json()["components"][0]["unmet"].to_string();
    assert_mentions(&unmet, ["api.example.com", "Looks up forecasts", "API_TOKEN"]);
}

#[test]
fn only_a_large_call_grows_the_memory() {
    let host = showcase().config("components.showcase.instance = 'fresh'").start();
    let pages = |bytes| host.call("pages", json!({ "padding": "x".repeat(bytes) })).structured()["result"].as_u64();
    assert_eq!(pages(0), pages(400_000));
    assert!(pages(0) < pages(2_000_000));
}

#[test]
fn a_component_carries_only_what_it_uses() {
    let mentions = |bytes: &[u8], name: &str| bytes.windows(name.len()).any(|window| window == name.as_bytes());
    let (small, large) = (component("repeat"), component("showcase"));
    for interface in ["wasi:http/", "wasi:keyvalue/", "mcp-wasm:tool/notify"] {
        assert!(!mentions(&small, interface), "{interface}");
    }
    assert!(mentions(&large, "wasi:http/") && mentions(&large, "wasi:keyvalue/"));
    assert!(small.len() < 100_000, "{} bytes", small.len());
}

#[test]
fn the_store_lists_every_page_of_keys_and_counts() {
    let host = showcase().start();
    host.call("stock", json!({ "entries": 1 })).success();
    let keys: Vec<_> = (0..2500).map(|number| format!("{number:05}")).chain(["calls".into()]).collect();
    assert!(host.call("stock", json!({ "entries": 2500 })).structured() == json!({ "result": [2, keys] }));
}

#[test]
fn an_http_call_sends_and_returns_json() {
    let mock = Mock::start(|request, out| match request.target.as_str() {
        "/moved?q=" => respond(out, 307, &[("location", "echo")], ""),
        "/broken?q=" => respond(out, 503, &[], "try later"),
        _ => respond(out, 200, &[], &request.body),
    });
    let host = showcase().config(&format!("components.showcase.net = ['{}']", mock.address)).start();
    let body = json!({ "text": "é".repeat(200_000) });
    let post = |path, query, token| {
        host.call("post_json", json!({ "url": mock.url(path), "query": query, "token": token, "body": body }))
    };

    assert!(post("/echo", "a&b=c d", "t0k").structured() == body);
    let sent = &mock.requests()[0];
    assert_eq!((sent.method.as_str(), sent.target.as_str()), ("POST", "/echo?q=a%26b%3Dc%20d"));
    assert_eq!(
        (sent.header("authorization"), sent.header("content-type")),
        (Some("Bearer t0k"), Some("application/json"))
    );

    assert!(post("/moved", "", "t0k").structured() == body);
    post("/broken", "", "t0k").assert_error_mentions(["503", "try later"]);
    post("/echo", "", "t0k\r\nx: y").assert_error_mentions(["authorization", "does not allow"]);
}

#[test]
fn questions_are_asked_in_rounds_until_the_function_finishes() {
    let capabilities = json!({ "elicitation": {}, "sampling": {}, "roots": {} });
    let host = showcase().revision(MODERN).capabilities(capabilities).start();
    let answer = |asked: &Value| {
        let answers = asked["inputRequests"].as_object().unwrap().iter().map(|(key, request)| {
            let answer = match request["method"].as_str().unwrap() {
                "elicitation/create" => json!({ "action": "accept", "content": { "name": "Ada", "speed": "rush" } }),
                "roots/list" => json!({ "roots": [{ "uri": "file:///project" }] }),
                _ => {
                    json!({ "role": "assistant", "model": "m", "content": request["params"]["messages"][0]["content"] })
                }
            };
            (key.clone(), answer)
        });
        let answers = Value::Object(answers.collect());
        host.result(
            "tools/call",
            json!({ "name": "interview", "inputResponses": answers, "requestState": asked["requestState"] }),
        )
    };

    let first = host.result("tools/call", json!({ "name": "interview" }));
    let form = &first["inputRequests"].as_object().unwrap().values().next().unwrap()["params"]["requestedSchema"];
    assert_eq!(form["required"], json!(["name"]));
    assert_eq!(form["properties"]["name"], json!({ "type": "string", "description": "Who is coming." }));
    assert_eq!(form["properties"]["guests"], json!({ "type": "integer", "minimum": 0, "maximum": 255 }));
    assert_eq!(form["properties"]["speed"]["enum"], json!(["normal", "rush"]));

    let second = answer(&first);
    assert_eq!(second["inputRequests"].as_object().unwrap().len(), 2);
    assert_eq!(ToolResult(answer(&second)).text(), "Welcome Ada None Some(Rush) file:///project");
}

#[test]
fn resources_and_prompts_read_their_text_arguments_as_types() {
    let host = showcase().start();
    let square = &host.result("resources/read", json!({ "uri": "square://12" }))["contents"][0];
    assert_eq!(square, &json!({ "uri": "square://12", "mimeType": "application/json", "text": r#"{"square":144}"# }));
    assert_mentions(&host.error("resources/read", json!({ "uri": "square://x" })).to_string(), ["`number`"]);
    assert_eq!(host.error("resources/read", json!({ "uri": "square://70000" }))["code"], -32002);

    let listed = &host.result("prompts/list", json!({}))["prompts"][0];
    assert_eq!((&listed["title"], &listed["arguments"][0]["required"]), (&json!("Trip"), &json!(true)));
    let messages =
        &host.result("prompts/get", json!({ "name": "trip", "arguments": { "country": "Peru" } }))["messages"];
    assert_eq!(messages[0]["content"]["text"], "3 days in Peru");
    assert_eq!(strings(messages, "role"), ["user", "assistant"]);

    let complete = |argument| {
        let request = json!({
            "ref": { "type": "ref/prompt", "name": "trip" },
            "argument": { "name": argument, "value": "Li" },
            "context": { "arguments": { "country": "Peru" } },
        });
        host.result("completion/complete", request)["completion"]["values"].clone()
    };
    assert_eq!((complete("city"), complete("days")), (json!(["Li… in Peru"]), json!([])));
}

#[test]
fn each_misuse_is_a_compile_error_that_shows_the_fix() {
    let mut check = Command::new(env!("CARGO"));
    check.args(["check", "--locked", "--package", "misuse", "--message-format", "json", "--target-dir"]);
    let checked = run(check.arg(repository("target/guests")).current_dir(repository("tests/rust-sdk")));
    let messages = checked.stdout.lines().map(|line| line.parse::<Value>().unwrap()["message"].take());
    let errors: Vec<Value> = messages.filter(|message| message["level"] == "error").collect();
    // Where a `macro_rules!` reports, the user's line is that of its expansion.
    let line_of = |error: &Value| {
        let span = error["spans"].as_array()?.iter().find(|span| span["is_primary"] == true)?;
        span["expansion"]["span"]["line_start"].as_u64().or(span["line_start"].as_u64())
    };

    let source = std::fs::read_to_string(repository("tests/rust-sdk/misuse/src/lib.rs")).unwrap();
    let cases: Vec<(u64, &str)> =
        (1..).zip(source.lines()).filter_map(|(line, text)| Some((line, text.strip_prefix("// fix: ")?))).collect();
    assert!(cases.len() > 20);
    for (index, (start, fix)) in cases.iter().enumerate() {
        let lines = *start..cases.get(index + 1).map_or(u64::MAX, |(next, _)| *next);
        let own: Vec<_> =
            errors.iter().filter(|error| line_of(error).is_some_and(|line| lines.contains(&line))).collect();
        assert!(!own.is_empty(), "line {start} compiled: {}", tail(&checked.stderr));
        own.iter().for_each(|error| assert_mentions(error["rendered"].as_str().unwrap(), [fix]));
    }
}
