//! Files that misbehave while they are read, compiled, started or described.

use std::os::unix::fs::symlink;

use super::*;

/// Serves all the files at once, and checks that each fails to load for its cause while the probe answers.
fn assert_none_loads<const N: usize>(setup: Setup, cases: [(&str, Vec<u8>, &str); N]) {
    cases.iter().for_each(|(name, bytes, _)| setup.put(format!("{name}.wasm"), bytes));
    let host = setup.start();
    for (name, _, cause) in cases {
        assert_mentions(&format!("{name}: {}", host.load_error(name)), [cause]);
        host.server.log_line([&format!("{name}.wasm")]);
    }
    host.assert_healthy();
    host.server.assert_peak_below(300);
}

#[test]
fn start_functions_and_describe_run_under_the_limits() {
    let hog = "(loop (br_if 0 (i32.ge_s (memory.grow (i32.const 16)) (i32.const 0)))) unreachable";
    assert_none_loads(
        probe().flags(["--memory", "16MiB"]),
        [
            ("start_loops", faulty("start", &burn_fuel()), "limits.fuel"),
            ("start_traps", faulty("start", "unreachable"), "unreachable"),
            ("start_hogs", faulty("start", hog), "limits.memory"),
            ("describe_loops", faulty("describe", &burn_fuel()), "limits.fuel"),
            ("describe_traps", faulty("describe", "unreachable"), "unreachable"),
            ("describe_lies", faulty("describe", "(return (i32.const -8))"), "bounds"),
        ],
    );
}

#[test]
fn describe_has_five_seconds_whatever_the_limits() {
    let setup = probe().config("components.sleeps.env = ['PROBE_DESCRIBE']").flags(UNLIMITED);
    assert_none_loads(setup.env("PROBE_DESCRIBE", r#"{"steps":[["sleep"]]}"#), [("sleeps", component("probe"), "5")]);
}

#[test]
fn huge_descriptions_are_refused_or_cut() {
    let wordy = mirror(json!([{ "name": "wordy", "description": "x".repeat(9 << 20) }]));
    assert_none_loads(probe(), [("wordy", wordy, "MiB")]);

    let many = mirror((0..5000).map(|index| json!({ "name": format!("tool_{index}") })).collect());
    let host = Setup::empty().file("many.wasm", many).start();
    assert_eq!(host.tool_names().len(), 4096);
    host.server.log_line(["4096", "5000"]);
}

#[test]
fn many_memories_tables_or_instances_are_refused() {
    let instances = |module: &str, count| {
        faulty("component", &format!("(core module $m {module}) {}", "(core instance (instantiate $m))".repeat(count)))
    };
    assert_none_loads(
        probe().flags(["--memory", "16MiB"]),
        [
            ("one_memory", instances("(memory 60000)", 1), "memor"),
            ("three_memories", instances("(memory 100)", 3), "limits.memory"),
            ("many_memories", instances("(memory 1)", 900), "memor"),
            ("one_table", instances("(table 9000000 funcref)", 1), "table"),
            ("many_tables", instances("(table 10000 funcref)", 900), "table"),
            ("many_instances", instances("", 20_000), "instances"),
        ],
    );
}

#[test]
fn what_is_not_a_servable_component_says_why() {
    let setup = probe();
    std::fs::create_dir(setup.dir().join("folder.wasm")).unwrap();
    make_fifo(&setup.dir().join("fifo.wasm"));
    make_fifo(&setup.dir().join("probe.toml"));
    symlink("nowhere", setup.dir().join("dangling.wasm")).unwrap();
    symlink("circular.wasm", setup.dir().join("circular.wasm")).unwrap();
    let wat = |text: &str| wat::parse_str(text).unwrap();
    let wrong_types = r#"(component (instance $tools) (export "mcp-wasm:tool/tools@1.0.0" (instance $tools)))"#;
    let missing_import = r#"(import "acme:missing/thing" (instance (export "run" (func))))"#;
    assert_none_loads(
        setup,
        [
            ("blank", Vec::new(), "is empty"),
            ("text", b"<html>Not found</html>".to_vec(), "WebAssembly"),
            ("core", wat("(module)"), "module"),
            ("bare", wat("(component)"), "export"),
            ("mistyped", wat(wrong_types), "describe"),
            ("needy", faulty("component", missing_import), "acme:missing/thing"),
        ],
    );
}

#[test]
fn a_huge_file_is_refused_without_being_read() {
    let host = probe().start();
    std::fs::File::create(host.setup.root().join("huge")).unwrap().set_len(8 << 30).unwrap();
    std::fs::rename(host.setup.root().join("huge"), host.setup.dir().join("huge.wasm")).unwrap();
    assert_mentions(&host.load_error("huge"), ["MiB"]);
    host.assert_healthy();
    host.server.assert_peak_below(150);
}

#[test]
fn a_compile_that_takes_too_long_is_killed() {
    probe().start().assert_healthy();
    let host = probe().config("server.compile_timeout = '1s'").file("slow.wasm", slow_to_compile(3000)).start();
    assert_mentions(&host.load_error("slow"), ["server.compile_timeout"]);
    eventually("the compiler is gone", || host.server.children().is_empty());
    host.assert_healthy();
}

#[test]
fn schemas_that_are_slow_to_compile_or_match_hold_nothing_up() {
    let remote = Mock::replying("{}");
    let doubling = |keyword: &str| {
        let twice = |next: u32| json!({ keyword: vec![json!({ "$ref": format!("#/$defs/{next}") }); 2] });
        let mut levels: Value = (0..60).map(|level| (level.to_string(), twice(level + 1))).collect();
        levels["60"] = json!({ "type": "integer" });
        json!({ "type": "object", "$defs": levels, "properties": { "text": { "$ref": "#/$defs/0" } } })
    };
    let of_text = |schema: Value| json!({ "type": "object", "properties": { "text": schema } });
    // The text breaks each schema. Where a pattern is too costly to enforce, its length does.
    let schemas = [
        of_text(json!({ "pattern": "^(a+)+$" })),
        of_text(json!({ "pattern": "^(a*)*\\1b(?=c)", "maxLength": 5000 })),
        of_text(json!({ "pattern": "((((a{100}){100}){100}){100})", "maxLength": 5000 })),
        of_text(json!({ "$ref": remote.url("/schema.json") })),
        doubling("anyOf"),
        doubling("allOf"),
        json!({ "type": "object", "allOf": [{ "$ref": "#" }], "required": ["absent"] }),
        json!(format!("{}true{}", r#"{"not":"#.repeat(20_001), "}".repeat(20_001))),
    ];
    for (index, schema) in schemas.into_iter().enumerate() {
        eprintln!("--- schema {index}");
        let host = probe()
            .file("a.wasm", mirror(json!([{ "name": "faulty", "inputSchema": schema }, { "name": "sibling" }])))
            .start();
        host.call("sibling", json!({})).success();
        let response =
            host.request("tools/call", json!({ "name": "faulty", "arguments": { "text": "a".repeat(5000) + "!" } }));
        assert!(
            response["error"]["code"] == -32602 || response["result"]["isError"] == true,
            "{}",
            tail(&response.to_string())
        );
        host.assert_healthy();
        host.server.assert_peak_below(300);
    }
    assert!(remote.requests().is_empty());
}
