//! What clients are told about a tool: a legal name and portable schemas, whatever it declared.

use crate::harness::*;

fn folder(tools: Value) -> Setup {
    Setup::empty().file("mirror.wasm", mirror(tools))
}

fn object(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties })
}

fn serve_input(schema: &Value) -> TestHost {
    folder(json!([{ "name": "t", "inputSchema": schema }])).start()
}

/// What `list` tells the author about one tool.
fn warnings(setup: &Setup, tool: &str) -> String {
    let listed = setup.run(["list", "--json"]).json();
    let found = listed["tools"].as_array().unwrap().iter().find(|entry| entry["name"] == tool);
    found.unwrap_or_else(|| panic!("no `{tool}` in {listed}"))["warnings"].to_string()
}

#[test]
fn an_illegal_name_is_replaced_predictably_with_a_warning() {
    let long = "x".repeat(65);
    let setup = folder(json!([{ "name": "a.b" }, { "name": long }]));
    let host = setup.start();
    let names = host.tool_names();
    let shortened = names.iter().find(|name| name.starts_with("xxx")).unwrap();
    assert_eq!(shortened.len(), 64);
    assert_eq!(setup.start().tool_names(), names);
    for (published, declared) in [("a_b", "a.b"), (shortened, &long)] {
        assert_eq!(host.call(published, json!({})).success()["content"][2]["text"], declared);
        assert_mentions(&warnings(&setup, published), [&declared[..3]]);
    }
}

#[test]
fn a_name_that_two_components_declare_is_withdrawn() {
    let host = Setup::empty().file("one.wasm", says("go", "first")).file("two.wasm", says("go", "second")).start();
    assert_eq!(host.tool_names(), ["one_go", "two_go"]);
    assert_eq!(host.call("two_go", json!({})).text(), "second");
    assert_eq!(host.error("tools/call", json!({ "name": "go" }))["code"], -32602);
}

#[test]
fn two_names_that_become_the_same_do_not_hide_the_legal_one() {
    let host = folder(json!([{ "name": "a.b" }, { "name": "a_b" }, { "name": "other" }])).start();
    assert_eq!(host.call("a_b", json!({})).success()["content"][2]["text"], "a_b");
    host.call("other", json!({})).success();
}

#[test]
fn properties_are_published_in_the_form_that_every_client_accepts() {
    let string = json!({ "type": "string" });
    let cases = [
        (json!(true), json!({})),
        (json!({ "type": ["null", "string"] }), string.clone()),
        (json!({ "anyOf": [string, { "type": "null" }], "default": null }), string.clone()),
        (json!({ "type": "string", "nullable": true }), string.clone()),
        (json!({ "$ref": "#/$defs/P", "description": "Here." }), json!({ "type": "integer", "description": "Here." })),
        (json!({ "allOf": [{ "$ref": "#/definitions/Q" }] }), string.clone()),
        (json!({ "const": "a" }), json!({ "type": "string", "enum": ["a"] })),
        (json!({ "oneOf": [{ "const": 1 }, { "const": 2 }] }), json!({ "type": "integer", "enum": [1, 2] })),
        (json!({ "type": ["string", "boolean"] }), json!({ "anyOf": [string, { "type": "boolean" }] })),
        (json!({ "type": "array" }), json!({ "type": "array", "items": {} })),
        (
            json!({ "type": "array", "items": [string, string], "additionalItems": false }),
            json!({ "type": "array", "items": string, "maxItems": 2 }),
        ),
        (json!({ "type": "integer", "format": "uint32", "x-order": 1 }), json!({ "type": "integer" })),
        (json!({ "minimum": 0, "exclusiveMinimum": true }), json!({ "exclusiveMinimum": 0 })),
        (json!({ "format": "date", "pattern": r"^\d" }), json!({ "format": "date", "pattern": r"^\d" })),
        (json!({ "pattern": "^(?!a)" }), json!({ "description": "Must match the pattern ^(?!a)" })),
    ];
    let (declared, published): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    let numbered = |schemas: Vec<Value>| object((1..).map(|n| format!("p{n}")).zip(schemas).collect());
    let mut schema = numbered(declared);
    schema["$defs"] = json!({ "P": { "type": "integer", "description": "There." } });
    schema["definitions"] = json!({ "Q": string });

    let host = serve_input(&schema);
    assert_eq!(host.tool("t")["inputSchema"], numbered(published));
    let nulls = json!({ "p2": null, "p3": null, "p4": null });
    assert_eq!(host.call("t", nulls.clone()).success()["content"][0]["text"], nulls.to_string());

    let raw = folder(json!([{ "name": "t", "inputSchema": schema }])).flags(["--raw-schemas"]).start();
    assert_eq!(raw.tool("t")["inputSchema"], schema);
}

#[test]
fn a_union_at_the_root_is_not_published_but_still_enforced() {
    let host = serve_input(&json!({ "type": "object", "oneOf": [{ "required": ["a"] }, { "required": ["b"] }] }));
    let published =
        json!({ "type": "object", "properties": { "a": {}, "b": {} }, "description": "Give one of: a; or b." });
    assert_eq!(host.tool("t")["inputSchema"], published);
    host.call("t", json!({ "a": 1 })).success();
    host.call("t", json!({})).assert_error_mentions(["`a` is required", "`b` is required"]);
    host.call("t", json!({ "a": 1, "b": 2 })).assert_error_mentions(["exactly one"]);
}

#[test]
fn properties_inside_unions_and_conditions_are_all_published() {
    let has = |name: &str| object(json!({ name: { "type": "string" } }));
    let host = serve_input(&json!({
        "allOf": [{ "oneOf": [has("a"), { "title": "B", "anyOf": [has("b"), has("c")] }] }, { "anyOf": [has("d"), has("e")] }],
        "if": { "required": ["a"] },
        "then": has("f"),
    }));
    let published = host.tool("t")["inputSchema"]["properties"].clone();
    assert_eq!(published, Value::from_iter(["a", "b", "c", "d", "e", "f"].map(|n| (n, json!({ "type": "string" })))));
}

#[test]
fn a_recursive_schema_is_published_finite_and_enforced_in_full() {
    let host = serve_input(&object(json!({ "n": { "type": "integer" }, "next": { "$ref": "#" } })));
    assert_eq!(host.tool("t")["inputSchema"]["properties"]["next"]["type"], "object");
    assert!(!host.tools().to_string().contains("$ref"));
    host.call("t", json!({ "next": { "next": { "n": "x" } } })).assert_error_mentions(["`next.next.n`"]);
    assert_mentions(&warnings(&host.setup, "t"), ["recursive"]);
}

#[test]
fn each_dialect_is_enforced_by_its_own_rules() {
    for (dialect, ignores_siblings) in [
        ("http://json-schema.org/draft-04/schema#", true),
        ("http://json-schema.org/draft-07/schema#", true),
        ("https://json-schema.org/draft/2019-09/schema", false),
        ("https://json-schema.org/draft/2020-12/schema", false),
        ("https://dialects.invalid/ours", false),
    ] {
        let host = serve_input(&json!({
            "$schema": dialect,
            "properties": { "n": { "$ref": "#/definitions/N", "maximum": 5 } },
            "definitions": { "N": { "type": "integer" } },
        }));
        assert!(host.tool("t")["inputSchema"].get("$schema").is_none());
        assert_eq!(host.call("t", json!({ "n": 6 })).is_error(), !ignores_siblings, "{dialect}");
        assert!(host.call("t", json!({ "n": "x" })).is_error(), "{dialect}");
    }
}

#[test]
fn an_argument_name_that_clients_refuse_gets_a_stand_in() {
    let mut schema = object(json!({ "$top": { "type": "integer" }, "top": {}, "ids[]": {} }));
    schema["required"] = json!(["ids[]"]);
    let host = serve_input(&schema);
    let published = host.tool("t")["inputSchema"].clone();
    assert_eq!(published["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), ["top_2", "top", "ids"]);
    assert_eq!(published["required"], json!(["ids"]));
    let result = host.call("t", json!({ "top_2": "5", "top": 1, "ids": [] }));
    assert_eq!(result.success()["content"][0]["text"], r#"{"$top":5,"top":1,"ids[]":[]}"#);
    assert_mentions(&warnings(&host.setup, "t"), ["`$top`", "`top_2`"]);
}

#[test]
fn only_valid_header_annotations_are_published() {
    let header = |kind: &str, name: &str| json!({ "type": kind, "x-mcp-header": name });
    let host = serve_input(&object(json!({
        "good": header("string", "Region"),
        "nested": object(json!({ "good": header("integer", "Shard") })),
        "repeated": header("string", "region"),
        "spaced": header("string", "A B"),
        "fraction": header("number", "Ratio"),
        "listed": { "type": "array", "items": header("string", "Item") },
    })));
    let published = host.tool("t")["inputSchema"]["properties"].clone();
    assert_eq!(published["good"]["x-mcp-header"], "Region");
    assert_eq!(published["nested"]["properties"]["good"]["x-mcp-header"], "Shard");
    assert_eq!(published.to_string().matches("x-mcp-header").count(), 2);
    assert_mentions(&warnings(&host.setup, "t"), ["region", "A B", "Ratio", "Item"]);
}

#[test]
fn a_broken_schema_leaves_out_only_its_own_tool() {
    let mock = Mock::replying("{}");
    let setup = Setup::empty();
    let file = setup.files().join("schema.json");
    std::fs::write(&file, "{}").unwrap();
    let with = |property: Value| object(json!({ "a": property }));
    let cases = [
        ("not_json", json!("{"), "JSON"),
        ("bad_type", with(json!({ "type": "strin" })), "#/properties/a/type"),
        ("bad_pattern", with(json!({ "pattern": "(" })), "regular expression"),
        ("dangling", with(json!({ "$ref": "#/$defs/none" })), "#/$defs/none"),
        ("remote", with(json!({ "$ref": mock.url("/schema.json") })), "nothing is fetched"),
        ("local", with(json!({ "$ref": format!("file://{}", file.display()) })), "nothing is fetched"),
        ("looping", json!({ "type": "object", "allOf": [{ "$ref": "#" }] }), "leads back to itself"),
        ("vast", json!(r#"{"type":"object","maximum":1e999999999}"#), "exponent"),
    ];
    let broken = cases.iter().map(|(name, schema, _)| json!({ "name": name, "inputSchema": schema }));
    let host = setup.file("mirror.wasm", mirror(broken.chain([json!({ "name": "good" })]).collect())).start();

    assert_eq!(host.tool_names(), ["good"]);
    host.call("good", json!({})).success();
    for (name, _, reason) in cases {
        host.server.log_line([name, reason]);
        assert_mentions(&host.status().to_string(), [name, reason]);
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn a_pattern_that_needs_backtracking_is_served_with_a_warning() {
    let host =
        serve_input(&object(json!({ "twice": { "pattern": r"^(a)\1$" }, "not": { "not": { "pattern": "(?<=a)b" } } })));
    host.call("t", json!({ "twice": "aa" })).success();
    host.call("t", json!({ "not": "c" })).success();
    assert_mentions(&warnings(&host.setup, "t"), ["#/properties/twice/pattern", "not enforced"]);
}

#[test]
fn an_output_schema_is_widened_for_clients_and_enforced_as_declared() {
    let declared = object(json!({
        "note": { "type": ["string", "null"] },
        "when": { "type": "string", "format": "date-time" },
        "count": { "type": "integer", "multipleOf": 2 },
    }));
    let host = folder(json!([{ "name": "t", "outputSchema": declared, "result": "structured" }])).start();
    let published = object(json!({
        "note": { "anyOf": [{ "type": "string" }, { "type": "null" }] },
        "when": { "type": "string" },
        "count": { "type": "integer" },
    }));
    assert_eq!(host.tool("t")["outputSchema"], published);
    let valid = json!({ "note": null, "when": "today", "count": 2 });
    assert_eq!(host.call("t", valid.clone()).structured(), valid);
    let invalid = host.call("t", json!({ "count": 3 }));
    invalid.assert_error_mentions(["`t`", "`count` must be a multiple of 2"]);
    assert!(invalid.0.get("structuredContent").is_none());
}

#[test]
fn a_result_without_the_promised_structure_is_an_error_for_the_author() {
    let text = json!([{ "type": "text", "text": "only text" }]);
    let host = folder(json!([
        { "name": "forgets", "outputSchema": object(json!({})), "result": { "content": text } },
        { "name": "fails", "outputSchema": object(json!({})), "result": { "content": text, "isError": true } },
    ]))
    .start();
    host.call("forgets", json!({})).assert_error_mentions(["`forgets`", "outputSchema", "structuredContent"]);
    assert_eq!(host.call("fails", json!({})).all_text(), "only text");
}

#[test]
fn an_output_schema_that_is_not_for_an_object_is_left_out() {
    let host = folder(json!([{ "name": "t", "outputSchema": { "type": "array" } }])).start();
    assert!(host.tool("t").get("outputSchema").is_none());
    assert_mentions(&warnings(&host.setup, "t"), ["object"]);
}

#[test]
fn list_shows_each_definition_s_size_and_a_missing_description() {
    let setup = folder(json!([{ "name": "bare", "description": "" }, { "name": "told", "description": "Café." }]));
    assert_mentions(&warnings(&setup, "bare"), ["description"]);
    assert_eq!(warnings(&setup, "told"), "[]");
    let characters = setup.start().tool("told").to_string().chars().count();
    assert_eq!(setup.run(["list", "--json"]).json()["tools"][1]["characters"], characters);
    assert_mentions(setup.run(["list"]).success(), ["told", &characters.to_string(), "description"]);
}
