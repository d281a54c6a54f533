//! The Go SDK, and Go programs that do not use it.

use super::*;

#[test]
fn the_sdk_maps_go_values_and_survives_large_arguments() {
    let setup = workshop().config("[components.all]\nread = ['{files}']\ninstance = 'kept'");
    setup.run(["new", "all", "--lang", "go"]).success();
    setup.put("all/main.go", fs::read(repository("tests/go/main.go")).unwrap());
    setup.run(["build"]).success();
    let host = serve(&setup);

    let schema = &host.tool("mirror")["inputSchema"];
    let keys: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    assert_eq!(keys, ["colour", "big", "data", "weights", "children", "when"]);
    assert_eq!(schema["required"], json!(["colour", "big", "when"]));
    let leaf = json!({ "when": "2020-01-02T03:04:05Z", "colour": "red", "big": 9007199254740993_u64 });
    let mut node = leaf.clone();
    node.as_object_mut().unwrap().extend([("data".into(), json!("AAH/")), ("children".into(), json!([leaf]))]);
    assert_eq!(host.call("mirror", node.clone()).structured(), node);
    node["colour"] = json!("blue");
    host.call("mirror", node).assert_error_mentions(["colour", "green"]);

    assert_eq!(host.call("nothing", json!({})).structured(), json!({ "result": null }));
    assert_eq!(host.call("pixel", json!({})).success()["content"][0]["data"], "iVBORw==");
    assert_eq!(host.call("garbled", json!({})).text(), "a\u{fffd}b");
    host.call("crash", json!({})).assert_error_mentions(["panicked: boom"]);

    setup.put(setup.files().join("a.txt"), "granted");
    assert_eq!(host.call("read", json!({ "text": setup.expand("{files}/a.txt") })).text(), "granted");
    assert!(host.call("read", json!({ "text": setup.config_file() })).is_error());

    for _ in 0..2 {
        let churned = host.call("churn", json!({ "text": "x".repeat(6_000_000) }));
        assert_eq!(churned.structured(), json!({ "result": 6_000_000 }));
    }
}

#[test]
fn a_module_without_the_sdk_is_a_command() {
    let setup = workshop()
        .file("first/go.mod", "module first\n\ngo 1.24\n")
        .file("first/main.go", "package main\n\nimport \"os\"\n\nfunc main() { os.Stdout.WriteString(os.Args[1]) }\n");
    setup.run(["build"]).success();
    assert_eq!(serve(&setup).call("first", json!({ "args": ["a", "b"] })).text(), "a");
}
