//! Arguments are repaired where the schema leaves no doubt, refused by field otherwise, and never altered besides.

use crate::harness::*;

/// Serves one tool, `t`, that takes these properties and returns the text that it was given.
fn tool(properties: Value) -> TestHost {
    tool_with(json!({ "type": "object", "properties": properties }))
}

fn tool_with(schema: Value) -> TestHost {
    Setup::empty().file("mirror.wasm", mirror(json!([{ "name": "t", "inputSchema": schema }]))).start()
}

/// Sends the text as it is.
fn send(host: &TestHost, arguments: &str) -> ToolResult {
    let params = format!(r#"{{"name":"t","arguments":{arguments}}}"#);
    host.send_bytes(format!(r#"{{"jsonrpc":"2.0","id":"raw","method":"tools/call","params":{params}}}"#) + "\n");
    host.finish_call("raw")
}

#[track_caller]
fn assert_receives(host: &TestHost, sent: &str, expected: &str) {
    assert_eq!(send(host, sent).success()["content"][0]["text"], expected, "for {sent}");
}

#[test]
fn common_mistakes_are_repaired() {
    let host = tool(json!({
        "n": { "type": "integer" },
        "x": { "type": "number" },
        "yes": { "type": "boolean" },
        "size": { "enum": [1, 2] },
        "p": { "type": "object", "properties": { "k": { "type": "integer" } } },
        "list": { "type": "array", "items": { "type": "string" } },
    }));
    for (sent, received) in [
        (r#"{"n":"5"}"#, r#"{"n":5}"#),
        (r#"{"n":5.0}"#, r#"{"n":5}"#),
        (r#"{"n":"-1.50e2"}"#, r#"{"n":-150}"#),
        (r#"{"n":"9007199254740993"}"#, r#"{"n":9007199254740993}"#),
        (r#"{"n":9007199254740993.0}"#, r#"{"n":9007199254740993}"#),
        (r#"{"x":"2.50","yes":"True","size":"2"}"#, r#"{"x":2.50,"yes":true,"size":2}"#),
        (r#"{"p":"{\"k\":1}"}"#, r#"{"p":{"k":1}}"#),
        (r#"{"p":"{\"k\":\"1\"}","list":"[\"1\"]"}"#, r#"{"p":{"k":1},"list":["1"]}"#),
        (r#"{"n":null}"#, "{}"),
        (r#"{"n":null,"x":1,"yes":null,"p":{"k":null},"list":"null"}"#, r#"{"x":1,"p":{}}"#),
    ] {
        assert_receives(&host, sent, received);
    }
}

#[test]
fn repair_follows_references_arrays_maps_and_tagged_unions() {
    let case = |tag, kind| json!({ "properties": { "tag": { "const": tag }, "value": { "type": kind } } });
    let host = tool_with(json!({
        "$ref": "#/$defs/Node",
        "$defs": { "Node": { "type": "object", "properties": {
            "children": { "type": "array", "items": { "$ref": "#/$defs/Node" } },
            "counts": { "type": "object", "additionalProperties": { "type": ["integer", "null"] } },
            "pair": { "type": "array", "prefixItems": [{ "type": "string" }, { "type": "integer" }] },
            "cell": { "oneOf": [case("count", "integer"), case("text", "string")] },
        } } },
    }));
    let deep = |inner: &str| format!(r#"{{"children":[{{}},{{"children":[{inner}]}}]}}"#);
    for (sent, received) in [
        (r#"{"counts":{"a":"1","b":null,"c":2.0}}"#, r#"{"counts":{"a":1,"b":null,"c":2}}"#),
        (r#"{"pair":["1","2","3"]}"#, r#"{"pair":["1",2,"3"]}"#),
        (r#"{"cell":{"tag":"count","value":"5"}}"#, r#"{"cell":{"tag":"count","value":5}}"#),
        (r#"{"cell":{"tag":"text","value":"5"},"pair":null}"#, r#"{"cell":{"tag":"text","value":"5"}}"#),
    ] {
        assert_receives(&host, &deep(sent), &deep(received));
    }
}

#[test]
fn what_is_not_repaired_reaches_the_guest_byte_for_byte() {
    let host = tool(json!({
        "n": { "type": "integer" },
        "code": { "type": "string", "maxLength": 9 },
        "either": { "type": ["integer", "string"] },
        "x": { "type": "number" },
        "maybe": { "type": ["string", "null"] },
    }));
    let rest = r#""z":[ 1E+2, -0, 123456789012345678901234567890 ] , "code":"007", "either":"5", "x":5.0, "maybe":null,
        "\u0061":"{\"k\":1} é\u00e9\ud83d\ude00\u0000\/\ud800"}"#
        .replace('\n', "");
    let valid = format!(r#"{{"n":9007199254740993,{rest}"#);
    assert_receives(&host, &valid, &valid);
    assert_receives(&host, &format!(r#"{{"n":"9007199254740993",{rest}"#), &valid);
}

#[test]
fn a_doubtful_value_is_refused_by_name() {
    let host = tool(json!({
        "n": { "type": "integer" },
        "text": { "type": "string" },
        "yes": { "type": "boolean" },
        "p": { "type": "object", "additionalProperties": { "type": "string" } },
        "list": { "type": "array" },
    }));
    for (sent, message) in [
        (r#"{"n":"5x"}"#, r#"`n` must be an integer, not the string "5x""#),
        (r#"{"n":"007"}"#, "`n` must be an integer"),
        (r#"{"n":5.5}"#, "`n` must be an integer, not 5.5"),
        (r#"{"n":9007199254740993.5}"#, "`n` must be an integer"),
        (r#"{"n":""}"#, "`n` must be an integer"),
        (r#"{"text":5}"#, "`text` must be a string, not 5"),
        (r#"{"yes":1}"#, "`yes` must be a boolean"),
        (r#"{"p":"\"{}\""}"#, "`p` must be an object"),
        (r#"{"p":"{\"k\":\"v\",}"}"#, "`p` must be an object"),
        (r#"{"p":{"k":null}}"#, "`p.k` must be a string, not null"),
        (r#"{"list":"a"}"#, "`list` must be an array"),
    ] {
        send(&host, sent).assert_error_mentions(["`t`", message]);
    }
}

#[test]
fn one_error_names_every_wrong_field() {
    let row = json!({ "type": "object", "properties": { "age": { "type": "integer", "minimum": 0 } } });
    let host = tool_with(json!({
        "type": "object",
        "properties": {
            "query": { "type": "string" },
            "limit": { "type": "integer" },
            "order": { "enum": ["up", "down"] },
            "rows": { "anyOf": [{ "type": "array", "items": row }, { "type": "null" }] },
        },
        "required": ["query", "limit"],
        "additionalProperties": false,
    }));
    let sent = json!({ "qeury": "a", "limit": null, "order": "Up", "rows": [{ "age": "3" }, { "age": -1 }] });
    let result = host.call("t", sent);
    result.assert_error_mentions([
        "`query` is required and must be a string",
        "`qeury` is not allowed (the fields are `query`, `limit`, `order`, `rows`)",
        "`limit` must be an integer, not null",
        r#"`order` must be one of "up", "down""#,
        "`rows[1].age` must be at least 0, not -1",
    ]);
    assert!(!result.all_text().contains("rows[0]"), "a repairable field is not blamed");
}

#[test]
fn the_guest_cannot_be_shown_a_value_that_was_not_checked() {
    let host = tool(json!({ "n": { "type": "integer", "maximum": 9 }, "p": { "type": "object" } }));
    for (sent, message) in [
        (r#"{"n":100,"n":1}"#, "`n` is given twice"),
        (r#"{"n":1,"\u006e":100}"#, "`n` is given twice"),
        (r#"{"p":"{\"k\":1,\"k\":2}"}"#, "`p` must be an object"),
        (r#"{"n":{"$serde_json::private::Number":"1"}}"#, "reserved"),
        (r#"{"p":"{\"$serde_json::private::RawValue\":\"1\"}"}"#, "`p` must be an object"),
    ] {
        send(&host, sent).assert_error_mentions([message]);
    }
}

#[test]
fn patterns_are_enforced_with_leading_lookaheads_too() {
    let host = tool(json!({
        "digits": { "type": "string", "pattern": r"^\d+$" },
        "mail": { "type": "string", "pattern": r"^(?!\.)(?!.*\.\.)(?=.*@)[\w.@]+$" },
    }));
    host.call("t", json!({ "digits": "12", "mail": "a.b@c.de" })).success();
    for (field, text) in [("digits", "١٢"), ("mail", ".a@c.de"), ("mail", "a..b@c.de"), ("mail", "a.de")] {
        host.call("t", json!({ field: text })).assert_error_mentions([field, "must match the pattern"]);
    }
}

#[test]
fn costly_arguments_end_in_a_short_error_and_the_next_call_succeeds() {
    let host = tool(json!({
        "nested": { "type": "string", "pattern": "^(a+)+$" },
        "wide": { "type": "string", "pattern": "[ab]*a[ab]{9000}c" },
        "n": { "type": "integer", "multipleOf": 7 },
        "list": { "type": "array", "items": { "type": "integer" } },
    }));
    let long = "a".repeat(900_000) + "!";
    for (sent, message) in [
        (json!({ "nested": long }).to_string(), "`nested` must match"),
        (json!({ "wide": long }).to_string(), "takes too long"),
        (json!({ "n": long }).to_string(), "`n` must be an integer"),
        (json!({ "list": vec![true; 100_000] }).to_string(), "`list[0]` must be an integer"),
        (r#"{"n":1e999999999}"#.to_owned(), "`n` must be a JSON number"),
    ] {
        let result = send(&host, &sent);
        result.assert_error_mentions([message]);
        assert!(result.all_text().len() < 2_000);
    }
    let large = json!({ "nested": "a".repeat(900_000), "n": 14 }).to_string();
    assert_receives(&host, &large, &large);
}

#[test]
fn the_command_line_gets_the_same_repairs() {
    let properties = json!({ "n": { "type": "integer" }, "code": { "type": "string" } });
    let tools = json!([{ "name": "t", "inputSchema": { "type": "object", "properties": properties } }]);
    let setup = Setup::empty().file("mirror.wasm", mirror(tools));
    assert_mentions(setup.run(["call", "t", "n=5", "code=12"]).success(), [r#"{"n":5,"code":"12"}"#]);
    setup.run(["call", "t", "n=5x"]).assert_failure_mentions(["`n` must be an integer"]);
}
