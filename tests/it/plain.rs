//! WebAssembly that never heard of the host: each exported function is a tool, and so is a WASI command.

use crate::harness::*;

fn values() -> Setup {
    TestHost::with(["plain_values"])
}

fn command() -> Setup {
    Setup::empty().file("cli.wasm", component("plain_command"))
}

fn drawing() -> Value {
    json!({
        "shape": { "polygon": [{ "x": 0.1, "y": -2.5, "label": "é" }, { "x": 1.5, "y": 1e300, "label": null }] },
        "colour": "dark-green",
        "style": ["bold", "italic"],
        "initial": "😀",
        "visible": true,
        "opacity": 0.1,
        "small": [u8::MAX, i8::MIN, u16::MAX, i16::MIN],
        "large": [u32::MAX, i32::MIN, u64::MAX, i64::MIN],
        "layer": { "some": null },
        "saved": { "err": "red" },
    })
}

#[test]
fn each_function_is_a_tool_under_its_wit_name() {
    let host = values().start();
    let mut names = host.tool_names();
    names.sort();
    let expected = "add check copy-drawing crash divide find first-point greet shapes_version version zeros";
    assert_eq!(names.join(" "), expected);
    assert_eq!(host.call("version", json!({})).text(), "world");
    assert_eq!(host.call("shapes_version", json!({})).text(), "interface");
    assert_mentions(host.setup.run(["list"]).success(), ["canvas", "resource"]);
}

#[test]
fn an_option_is_optional_and_a_string_is_text() {
    let host = values().start();
    let properties = json!({ "name": { "type": "string" }, "greeting": { "type": "string" } });
    let schema =
        json!({ "type": "object", "properties": properties, "required": ["name"], "additionalProperties": false });
    assert_eq!(host.tool("greet")["inputSchema"], schema);
    assert!(host.tool("greet").get("outputSchema").is_none());
    for (arguments, greeting) in [
        (json!({ "name": "Ada" }), "Hello, Ada!"),
        (json!({ "name": "Ada", "greeting": null }), "Hello, Ada!"),
        (json!({ "greeting": "Hi", "name": "Ada" }), "Hi, Ada!"),
    ] {
        assert_eq!(host.call("greet", arguments).text(), greeting);
    }
}

#[test]
fn every_value_type_makes_the_round_trip_exactly() {
    let host = values().start();
    for (field, value) in [
        ("visible", json!(false)),
        ("shape", json!("empty")),
        ("shape", json!({ "circle": 2.5 })),
        ("style", json!([])),
        ("layer", json!(null)),
        ("layer", json!({ "some": 7 })),
        ("saved", json!({ "ok": "yes" })),
    ] {
        let mut sent = drawing();
        sent[field] = value;
        assert_eq!(host.call("copy-drawing", json!({ "drawing": sent })).structured(), sent);
    }
}

#[test]
fn a_value_outside_its_type_is_refused_by_name() {
    let host = values().start();
    let too_large = u128::from(u64::MAX) + 1;
    for (field, value, message) in [
        ("small", json!([256, 0, 0, 0]), "`drawing.small[0]` must be at most 255"),
        ("large", json!([0, 0, too_large, 0]), "`drawing.large[2]` must be an integer from 0 to 18446744073709551615"),
        ("large", json!([0]), "`drawing.large` must have at least 4 items"),
        ("opacity", json!(1e39), "`drawing.opacity` must be a number that fits a 32-bit float"),
        ("initial", json!("ab"), "`drawing.initial` must have at most 1 character"),
        ("colour", json!("blue"), r#"`drawing.colour` must be one of "red", "dark-green""#),
        ("shape", json!({ "circle": "wide" }), "`drawing.shape.circle` must be a number"),
        ("extra", json!(1), "`drawing.extra` is not allowed"),
    ] {
        let mut sent = drawing();
        sent[field] = value;
        host.call("copy-drawing", json!({ "drawing": sent })).assert_error_mentions([message]);
    }
}

#[test]
fn other_results_are_wrapped_and_arguments_are_repaired() {
    let host = values().start();
    for (tool, arguments, result) in [
        ("add", json!({ "a": "9007199254740993", "b": 2.0 }), json!(9_007_199_254_740_995_u64)),
        ("find", json!({ "text": "abc", "letter": "c" }), json!(2)),
        ("find", json!({ "text": "abc", "letter": "z" }), json!(null)),
        ("zeros", json!({ "count": 2 }), json!([0, 0])),
        ("divide", json!({ "a": -1, "b": 0 }), json!("-Infinity")),
        ("divide", json!({ "a": 0, "b": 0 }), json!("NaN")),
    ] {
        assert_eq!(host.call(tool, arguments).structured(), json!({ "result": result }));
    }
    assert_eq!(host.tool("add")["outputSchema"]["properties"]["result"]["type"], "integer");
}

#[test]
fn err_is_an_error_and_ok_is_unwrapped() {
    let host = values().start();
    host.call("add", json!({ "a": u64::MAX, "b": 1 })).assert_error_mentions(["the sum overflows"]);
    host.call("first-point", json!({ "shape": { "polygon": [] } })).assert_error_mentions(["dark-green"]);
    let point = host.call("first-point", json!({ "shape": { "polygon": [{ "x": 1.5, "y": 2.5 }] } }));
    assert_eq!(point.structured(), json!({ "x": 1.5, "y": 2.5, "label": null }));
    assert!(host.call("check", json!({ "passes": false })).is_error());
    host.call("check", json!({ "passes": true })).success();
}

#[test]
fn a_function_that_traps_or_returns_too_much_is_survived() {
    let host = values().start();
    host.call("crash", json!({})).assert_error_mentions(["crash", "boom"]);
    for count in [600_000, 100_000_000] {
        host.call("zeros", json!({ "count": count })).assert_error_mentions(["zeros", "limits.output"]);
    }
    assert_eq!(host.call("greet", json!({ "name": "Ada" })).text(), "Hello, Ada!");
}

#[test]
fn a_type_that_doubles_at_each_level_leaves_out_only_its_function() {
    let types: String = (1..=14).map(|n| format!("(type $t{n} (tuple $t{0} $t{0}))", n - 1)).collect();
    let wat = format!(
        r#"(component
            (core module $m (memory (export "memory") 1) (func (export "seven") (result i32) i32.const 7))
            (core instance $i (instantiate $m))
            (type $t0 u8) {types}
            (func (export "vast") (result $t14) (canon lift (core func $i "seven") (memory (core memory $i "memory"))))
            (func (export "seven") (result u32) (canon lift (core func $i "seven"))))"#
    );
    let host = Setup::empty().file("types.wasm", wat::parse_str(wat).unwrap()).start();
    assert_eq!(host.tool_names(), ["seven"]);
    assert_eq!(host.call("seven", json!({})).structured(), json!({ "result": 7 }));
    host.server.log_line(["vast", "too large"]);
}

#[test]
fn a_toml_file_beside_the_component_describes_it_and_reloads() {
    let toml =
        "\u{feff}[tools.greet]\r\ndescription = 'Greet someone.'\r\n[tools.greet.parameters]\r\nname = 'Who.'\r\n";
    let host = values().file("plain_values.toml", toml).start();
    assert_eq!(host.tool("greet")["description"], "Greet someone.");
    assert_eq!(host.tool("greet")["inputSchema"]["properties"]["name"]["description"], "Who.");

    host.setup.put("plain_values.toml", "tools.greet.description = 'Say hello.'\ntools.gret.description = 'Typo.'");
    eventually("the new description is served", || host.tool("greet")["description"] == "Say hello.");
    assert_mentions(host.setup.run(["list"]).success(), ["gret"]);
}

#[test]
fn a_command_is_one_tool_named_after_its_file() {
    let host = command().file("cli.toml", "description = 'Does what it is told.'").start();
    assert_eq!(host.tool_names(), ["cli"]);
    assert_eq!(host.tool("cli")["description"], "Does what it is told.");
    let large = "é".repeat(200_000);
    for (arguments, output) in [
        (json!({}), r#"["cli"]"#),
        (json!({ "args": ["a b", "", "$HOME", "é"] }), r#"["cli", "a b", "", "$HOME", "é"]"#),
        (json!({ "args": r#"["upper"]"#, "stdin": "one\ntwo" }), "ONE\nTWO"),
        (json!({ "args": ["upper"], "stdin": large }), &large.to_uppercase()),
        (json!({ "args": ["bytes"] }), "a\u{fffd}b"),
        (json!({ "args": ["exit", "0"] }), "so far\n"),
    ] {
        assert_eq!(host.call("cli", arguments).text(), output);
    }
}

#[test]
fn a_command_that_fails_or_runs_away_is_an_error() {
    let host = command().config("limits.fuel = 200_000_000").start();
    let run = |args: Value| host.call("cli", json!({ "args": args }));
    run(json!(["exit", "3"])).assert_error_mentions(["exit", "\nstdout:\nso far", "\nstderr:\na complaint"]);
    run(json!(["spin"])).assert_error_mentions(["limits.fuel"]);
    let flood = run(json!(["flood"]));
    assert!(flood.0.to_string().len() <= 1_000_000);
    assert_mentions(&flood.all_text(), ["xxx", "limits.output"]);
    assert_eq!(run(json!([])).text(), r#"["cli"]"#);
}

#[test]
fn a_command_reads_only_what_a_person_granted() {
    let setup = command();
    let path = setup.files().join("note.txt");
    std::fs::write(&path, "granted").unwrap();
    let arguments = json!({ "args": ["read", path] });
    setup.start().call("cli", arguments.clone()).assert_error_mentions(["grant", "--read"]);

    setup.put("cli.toml", setup.expand("read = ['{files}']"));
    assert_mentions(&setup.run(["list", "--json"]).stdout, ["cli.toml", "`read`"]);
    setup.remove("cli.toml");
    assert_eq!(setup.config("components.cli.read = ['{files}']").start().call("cli", arguments).text(), "granted");
}

#[test]
fn a_preview_1_module_is_a_command_too() {
    let module = wat::parse_str(include_str!("../plain/preview1.wat")).unwrap();
    let host = Setup::empty().file("old.wasm", module).start();
    let input = "line\n".repeat(5_000);
    assert_eq!(host.call("old", json!({ "stdin": input })).text(), format!("old\0{input}"));
    host.call("old", json!({ "args": ["a", "b", "c"] })).assert_error_mentions(["exit", "3"]);
}

#[test]
fn a_module_with_nothing_to_run_is_a_load_error() {
    let host = command().file("library.wasm", wat::parse_str(r#"(module (func (export "f")))"#).unwrap()).start();
    assert_eq!(host.tool_names(), ["cli"]);
    host.server.log_line(["library", "_start"]);
}

/// A preview 1 command whose `_start` is this code.
fn module(code: &str) -> Vec<u8> {
    let wat = format!(
        r#"(module
            (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
            (import "wasi_snapshot_preview1" "random_get" (func $random (param i32 i32) (result i32)))
            (memory (export "memory") 16)
            (func $unwind (param $depth i32)
                (if (local.get $depth) (then (call $unwind (i32.sub (local.get $depth) (i32.const 1)))))
                (drop (call $random (i32.const 0) (i32.const 100000))))
            (func (export "_start") {code}))"#
    );
    wat::parse_str(wat).unwrap()
}

#[test]
fn any_exit_status_is_reported_as_one() {
    let host = Setup::empty().file("old.wasm", module("(call $exit (i32.const 255))")).start();
    host.call("old", json!({})).assert_error_mentions(["exited with status 255"]);
}

#[test]
fn host_calls_where_a_guest_cannot_yield_are_stopped() {
    let host = Setup::empty().file("old.wasm", module("(call $unwind (i32.const 20000))")).flags(UNLIMITED).start();
    host.call("old", json!({})).assert_error_mentions(["cannot be interrupted"]);
    host.result("ping", json!({}));
}

#[test]
fn a_link_in_the_folder_cannot_quote_a_private_file() {
    let setup = command();
    let private = setup.files().join("keys.env");
    setup.put(&private, "API_KEY=made-up-value");
    for link in ["cli.toml", "script.py"] {
        std::os::unix::fs::symlink(&private, setup.dir().join(link)).unwrap();
    }
    let listed = setup.run(["list"]);
    assert_mentions(listed.success(), ["cli.toml", "script.py", "out of the tools folder"]);
    assert!(!listed.success().contains("made-up-value"));
}
