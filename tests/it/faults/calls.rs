//! Faults during a call that fuel and a memory cap alone would miss.

use super::*;

/// Serves each component as `faulty` in turn, and checks that its call fails for this cause and harms nothing.
fn assert_each_fails<const N: usize>(flags: &[&str], arguments: Value, cases: [(Vec<u8>, &str); N]) {
    for (index, (component, cause)) in cases.into_iter().enumerate() {
        eprintln!("--- case {index}");
        let host = probe().file("broken.wasm", component).flags(flags).start();
        for _ in 0..2 {
            host.call("faulty", arguments.clone()).assert_error_mentions(["faulty", cause]);
        }
        host.assert_healthy();
        host.server.assert_peak_below(300);
    }
}

#[test]
fn loops_of_host_calls_and_of_bulk_memory_meet_the_timeout() {
    let bulk = |operation: &str| {
        faulty(
            "call",
            &format!(
                "(drop (memory.grow (i32.const 1024))) (loop ({operation} (i32.const 65536) (i32.const 7) (i32.const 60000000)) (br 0))"
            ),
        )
    };
    let flags = ["--timeout", "1s", "--fuel", "1000000000000000"];
    assert_each_fails(
        &flags,
        json!({}),
        [(bulk("memory.fill"), "limits.timeout"), (bulk("memory.copy"), "limits.timeout")],
    );

    let host = probe().flags(flags).start();
    let repeating = |step: Value| ("steps", json!({ "steps": [step], "times": u64::MAX }));
    let calls = [
        ("spin", json!({})),
        ("sleep", json!({})),
        ("read_clock", json!({})),
        ("poll_ready", json!({})),
        repeating(json!(["random", { "bytes": 65536 }])),
        repeating(json!(["print", { "text": "x", "times": 65536 }])),
        repeating(json!(["log", { "level": "debug", "data": "1" }])),
        repeating(json!(["progress"])),
        repeating(json!(["updated", { "uri": "probe://text" }])),
        repeating(json!(["get", { "key": "k" }])),
        repeating(json!(["set", { "key": "k" }])),
    ];
    for id in calls.map(|(tool, arguments)| host.begin_call(tool, arguments)) {
        host.finish_call(id).assert_error_mentions(["limits.timeout"]);
    }
    host.assert_healthy();
    host.server.assert_peak_below(200);
}

#[test]
fn memories_and_tables_count_together() {
    let memories: String = (1..=3).map(|index| format!("(drop (memory.grow {index} (i32.const 30)))")).collect();
    let growing = |module: &str, call: &str| {
        Mirror::new(json!([{ "name": "faulty" }])).insert("module", module).insert("call", call).build()
    };
    let tables: String =
        (0..4).map(|index| format!("(drop (table.grow {index} (ref.null func) (i32.const 150000)))")).collect();
    assert_each_fails(
        &["--memory", "4MiB"],
        json!({}),
        [
            (growing(&"(memory 0)".repeat(3), &memories), "limits.memory"),
            (growing(&"(table 0 funcref)".repeat(4), &tables), "limits.memory"),
        ],
    );
}

#[test]
fn leaked_handles_and_huge_host_allocations_are_refused() {
    let silent = Mock::start(|_, _| Ok(()));
    let setup = probe_with(&format!("read = ['{{files}}']\nnet = ['{}']", silent.address));
    let path = setup.files().join("note");
    setup.put(&path, "still readable");
    let host = setup.flags(UNLIMITED).ulimit("-n 1024").start();
    for (tool, arguments) in [
        ("leak_timers", json!({})),
        ("leak_buckets", json!({})),
        ("leak_buckets", json!({ "bucket": "x".repeat(1 << 20) })),
        ("leak_headers", json!({})),
        ("leak_headers", json!({ "bytes": 30_000 })),
        ("leak_headers", json!({ "bytes": 100 << 20 })),
        ("grow_headers", json!({})),
        ("leak_files", json!({ "path": path })),
        ("leak_requests", json!({ "url": silent.url("/") })),
        ("random", json!({ "bytes": 1_u64 << 40 })),
        ("write_zeroes", json!({})),
    ] {
        let result = host.call(tool, arguments);
        eprintln!("{tool}: {}", tail(&result.all_text()));
        assert!(result.is_error() && !result.all_text().contains("os error 24"));
        assert_eq!(host.call("read", json!({ "path": path })).text(), "still readable");
        host.server.assert_peak_below(400);
    }
}

#[test]
fn huge_reads_polls_and_results_cost_the_host_little() {
    let host = probe_with("read = ['{files}']").start();
    std::fs::File::create(host.setup.files().join("sparse")).unwrap().set_len(8 << 30).unwrap();
    for (tool, arguments) in [
        ("read_at", json!({ "folder": host.setup.files(), "path": "sparse", "bytes": 1_u64 << 40 })),
        ("poll_many", json!({ "times": 2_000_000 })),
        ("echo", json!({ "text": "\u{1}", "times": 30 << 20 })),
    ] {
        eprintln!("--- {tool}");
        assert!(host.call(tool, arguments).0.to_string().len() <= 1_000_000);
        host.server.assert_peak_below(250);
    }
    host.assert_healthy();
}

#[test]
fn a_flood_of_output_is_capped() {
    let host = probe().start();
    let flood = json!(["steps", { "steps": [["print", { "text": "x\n", "times": 1 << 15 }], ["eprint", { "text": "y", "times": 1 << 16 }]], "times": 500 }]);
    let crashed = host.steps(json!([flood, ["panic", { "text": "the last words" }]]));
    crashed.assert_error_mentions(["the last words"]);
    host.call("print", json!({ "text": "next call" })).success();
    host.server.log_line(["next call"]);
    assert!(crashed.all_text().len() < 20_000 && host.server.log().len() < 1_000_000);
    host.server.assert_peak_below(100);
}

#[test]
fn a_fifo_in_a_granted_folder_blocks_nothing() {
    let setup = probe_with("write = ['{files}']").flags(UNLIMITED);
    let path = setup.files().join("fifo");
    make_fifo(&path);
    let host = setup.start();
    for tool in ["read", "write", "list"] {
        assert!(host.call(tool, json!({ "path": path, "text": "x" })).is_error(), "{tool}");
    }
    host.assert_healthy();
}

#[test]
fn realloc_and_post_return_run_under_the_limits() {
    let on_arguments =
        |code: &str| faulty("realloc", &format!("(if (i32.gt_u (local.get $size) (i32.const 9000)) (then {code}))"));
    assert_each_fails(
        &[],
        json!({ "padding": "x".repeat(10_000) }),
        [
            (on_arguments(&burn_fuel()), "limits.fuel"),
            (on_arguments("unreachable"), "unreachable"),
            (on_arguments("(return (i32.const -8))"), "realloc"),
            (faulty("post-return", &burn_fuel()), "limits.fuel"),
            (faulty("post-return", "unreachable"), "unreachable"),
        ],
    );
}

#[test]
fn invalid_pointers_text_and_json_in_a_result_are_errors() {
    let returning = |result: Value| mirror(json!([{ "name": "faulty", "result": result }]));
    let deep = format!(r#"{{"structuredContent":{{"a":{}{}}}}}"#, "[".repeat(20_000), "]".repeat(20_000));
    assert_each_fails(
        &[],
        json!({}),
        [
            (faulty("call", "(return (i32.const -8))"), "bounds"),
            (faulty("call", "(return (i32.const 1))"), "align"),
            (faulty("call", "(i32.store (i32.const 4) (i32.const -8))"), "bounds"),
            (faulty("call", "(i32.store offset=4 (local.get $result) (i32.const -1))"), ""),
            (faulty("call", "(i32.store (i32.const 0) (i32.const 9))"), "discriminant"),
            (faulty("call", "(i32.store8 (local.get $args) (i32.const 255))"), "utf-8"),
            (returning(json!({ "extra": "{" })), "JSON"),
            (returning(json!({ "extra": "[]" })), "object"),
            (returning(json!({ "extra": deep })), ""),
            (returning(json!({ "content": ["}\n{"] })), "JSON"),
            (returning(json!({ "content": ["5"] })), "content"),
        ],
    );
}

#[test]
fn a_result_that_repeats_one_string_cannot_exhaust_the_hosts_memory() {
    // 3,000 text blocks that all point at the same 16 MiB: 48 GiB, if the host copied them all.
    let repeat = "(drop (memory.grow (i32.const 260)))
        (local.set $extra (i32.const 65536))
        (loop
          (i32.store offset=4 (local.get $extra) (i32.const 131072))
          (i32.store offset=8 (local.get $extra) (i32.const 16777216))
          (br_if 0 (i32.lt_u (local.tee $extra (i32.add (local.get $extra) (i32.const 20))) (i32.const 125536))))
        (i32.store (local.get $result) (i32.const 65536))
        (i32.store offset=4 (local.get $result) (i32.const 3000))";
    assert_each_fails(&[], json!({}), [(faulty("call", repeat), "limits.")]);
}

#[test]
fn a_later_call_never_sees_what_an_earlier_one_wrote() {
    // Checks that initial memory, grown memory, a table and a global are all clean, then dirties them.
    let check_and_dirty = "(drop (memory.grow (i32.const 64)))
        (local.set $extra (i32.const 32768))
        (loop
          (if (i32.load (local.get $extra)) (then unreachable))
          (i32.store (local.get $extra) (i32.const -1))
          (br_if 0 (i32.lt_u (local.tee $extra (i32.add (local.get $extra) (i32.const 1024))) (i32.const 4259840))))
        (if (i32.ne (i32.load8_u (i32.const 84)) (i32.const 0x7b)) (then unreachable))
        (i32.store8 (i32.const 84) (i32.const 0))
        (if (i32.or (global.get $dirty) (i32.eqz (ref.is_null (table.get (i32.const 0))))) (then unreachable))
        (global.set $dirty (i32.const 1))
        (table.set (i32.const 0) (ref.func $realloc))";
    let scribbler = |name: &str| {
        let state = "(global $dirty (mut i32) (i32.const 0)) (table 1 funcref)";
        Mirror::new(json!([{ "name": name }])).insert("module", state).insert("call", check_and_dirty).build()
    };
    let setup =
        probe().file("one.wasm", scribbler("one")).file("other.wasm", scribbler("other")).config("server.calls = 2");
    for setup in [setup.clone(), setup.clone().env("MCP_WASM_HOST_PORTABLE", "1")] {
        let host = setup.start();
        for tool in ["one", "one", "other", "hog"].iter().cycle().take(300) {
            host.call(tool, json!({ "mib": 4 })).success();
        }
    }
    setup.set_config("components.one.instance = 'kept'");
    let host = setup.start();
    host.call("one", json!({})).success();
    assert!(host.call("one", json!({})).is_error(), "the check cannot notice a dirty instance");
}
