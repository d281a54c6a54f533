//! Schemas, results, the store, files and questions.

use super::*;

#[test]
fn declarations_give_schemas_and_arguments() {
    let host = fixture("api.ts").start();

    let definition = host.tool("declared");
    let code = json!({ "type": "string", "minLength": 2, "maxLength": 3, "pattern": "^[a-z]+$" });
    assert_eq!(definition["inputSchema"]["properties"]["code"], code);
    assert_eq!(definition["inputSchema"]["required"], json!(["code"]));
    assert_eq!(definition["title"], "Declared");
    assert_eq!(definition["annotations"], json!({ "destructiveHint": false }));

    for _ in 0..2 {
        let given = json!({ "code": "ab", "note": null, "sizes": { "__proto__": 1 } });
        let seen =
            json!({ "code": "ab", "tags": ["seen"], "note": null, "sizes": { "__proto__": 1 }, "kinds": ["bigint"] });
        assert_eq!(host.call("declared", given).structured(), seen, "a handler must not change a default");
    }
    host.call("declared", json!({ "code": "ab", "raw": [1, 1] })).assert_error_mentions(["raw"]);
}

#[test]
fn a_long_running_tool_becomes_a_task() {
    let tasks = json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } });
    let host = fixture("api.ts").revision(MODERN).capabilities(tasks).start();

    assert!(host.call("declared", json!({ "code": "ab" })).0["taskId"].is_string());
    assert!(host.call("returning", json!({ "what": "null" })).0["taskId"].is_null());
}

#[test]
fn a_large_integer_is_never_rounded_unasked() {
    let host = fixture("api.ts").start();
    let large = 9_007_199_254_740_993_u64;

    let seen = host.call("numbers", json!({ "integer": large - 2, "number": large, "any": large })).structured();
    let expected = ["number 9007199254740991", "number 9007199254740992", "bigint 9007199254740993"];
    assert_eq!(seen, json!({ "result": expected }));
    host.call("numbers", json!({ "integer": large, "any": 0 })).assert_error_mentions(["`integer`", "s.bigint()"]);
}

#[test]
fn returned_values_become_results() {
    let host = fixture("api.ts").start();
    let returning = |what: &str| host.call("returning", json!({ "what": what }));

    assert_eq!(returning("nothing").success()["content"], json!([]));
    assert_eq!(returning("null").structured(), json!({ "result": null }));
    assert_eq!(
        returning("collections").structured().to_string(),
        r#"{"map":{"a":18446744073709551616},"set":[1],"date":"1970-01-01T00:00:00.000Z","half":"�"}"#
    );
    let blocks = &returning("blocks").0["content"];
    assert_eq!(strings(blocks, "type"), ["text", "audio", "resource_link"]);
    assert_eq!(blocks[1]["data"], "AQID");
    let both = returning("both");
    assert_eq!((both.structured(), strings(&both.0["content"], "type")), (json!({ "n": 1 }), vec!["image".into()]));
    returning("bytes").assert_error_mentions(["image(bytes, mimeType)"]);
}

#[test]
fn the_store_keeps_values_bytes_and_counters() {
    let host = fixture("api.ts").config("limits.store = '1MiB'").start();

    let expected = json!({
        "value": { "big": 1_u64 << 60 }, "bytes": [1, 2, 3], "has": [false, true], "keys": 1099, "counter": [1, 6, 6],
    });
    assert_eq!(call(&host, "use_store").structured(), expected);
    call(&host, "fill_store").assert_error_mentions(["StoreError", "limits.store", "api.ts:"]);
}

#[test]
fn files_are_written_listed_moved_and_removed() {
    let host = fixture("api.ts").config("[components.api]\nwrite = ['{files}']").start();

    let expected = json!({
        "listed": [{ "name": "b", "kind": "folder" }, { "name": "large", "kind": "file" }],
        "kind": "file", "size": 3 << 20, "recent": true, "read": [3 << 20, 7], "left": false,
    });
    assert_eq!(call(&host, "use_files").structured(), expected);
    assert_eq!(std::fs::read_to_string(host.setup.files().join("a/b/final")).unwrap(), "one two");

    host.setup.put(host.setup.files().join("marked"), "\u{feff}text");
    host.setup.put(host.setup.files().join("wide"), b"\xff\xfea\0");
    let read = |path: &str| host.call("read", json!({ "path": path }));
    assert_eq!(read("~/marked").text(), "text");
    read("~/wide").assert_error_mentions(["~/wide", "UTF-8"]);
    read("~/none").assert_error_mentions(["FileError: ~/none: no such file", "api.ts:"]);
    read("~/a").assert_error_mentions(["it is a folder"]);
    read("marked").assert_error_mentions(["absolute path"]);
    assert!(read("~/../config.toml").is_error());
}

/// Answers the questions of `interview` over three rounds, calling `between` before each answer.
fn interview(host: &TestHost, between: impl Fn()) -> Value {
    let mut round = call(host, "interview").0;
    for (expected, answered) in [(2, "Who?"), (1, "roots/list"), (1, "Is Ada right?")] {
        let requests = round["inputRequests"].as_object().unwrap();
        assert_eq!(requests.len(), expected, "{round}");
        let (key, _) = requests.iter().find(|(_, request)| request.to_string().contains(answered)).unwrap();
        let answer = match answered {
            "roots/list" => json!({ "roots": [] }),
            _ => json!({ "action": "accept", "content": { "name": "Ada" } }),
        };
        between();
        let again = json!({
            "name": "interview", "arguments": {},
            "inputResponses": { key: answer }, "requestState": round["requestState"],
        });
        round = host.result("tools/call", again);
    }
    ToolResult(round).structured()
}

#[test]
fn a_handler_that_asks_runs_once_and_survives_losing_its_instance() {
    let setup = fixture("api.ts").revision(MODERN).capabilities(json!({ "elicitation": {}, "roots": {} }));
    let answered = |run| json!({ "run": run, "name": "Ada", "roots": [], "sure": true });

    let kept = setup.start();
    assert_eq!(interview(&kept, || ()), answered(1));
    // Runs that are never answered push this one out, so it starts again in each round.
    let crowded = interview(&kept, || (0..64).for_each(|_| drop(call(&kept, "interview"))));
    assert_eq!(crowded, answered(2 + 3 * 65));

    let fresh = setup.config("[components.api]\ninstance = 'fresh'").start();
    assert_eq!(interview(&fresh, || ()), answered(1));
}

#[test]
fn resources_and_prompts_take_every_shape() {
    let host = fixture("api.ts").start();
    let complete = |owner: Value, name: &str, value: &str| {
        let request = json!({ "ref": owner, "argument": { "name": name, "value": value } });
        host.result("completion/complete", request)["completion"]["values"].take()
    };

    let item = json!({ "uri": "item://1", "mimeType": "application/json", "text": r#"{"id":"1"}"# });
    assert_eq!(host.read("item://1"), item);
    assert_mentions(&host.error("resources/read", json!({ "uri": "item://2" })).to_string(), ["item://2"]);
    assert_eq!(complete(json!({ "type": "ref/resource", "uri": "item://{id}" }), "id", "4"), json!(["41"]));

    let messages = &host.result("prompts/get", json!({ "name": "chat" }))["messages"];
    assert_eq!(strings(messages, "role"), ["user", "assistant"]);
    assert_eq!(
        (&messages[0]["content"]["text"], &messages[1]["content"]["type"]),
        (&json!("Be warm."), &json!("image"))
    );
    assert_eq!(complete(json!({ "type": "ref/prompt", "name": "chat" }), "tone", "d"), json!(["dry"]));
}
