//! Each limit stops a runaway call, names itself, and can be set by flag or in the configuration.

use crate::harness::*;

#[test]
fn ordinary_faults_name_their_cause_and_the_next_call_succeeds() {
    let host = probe().flags(["--fuel", "50000000"]).start();
    for (tool, arguments, cause) in [
        ("spin", json!({}), "limits.fuel"),
        ("recurse", json!({}), "stack"),
        ("panic", json!({ "text": "out of cheese" }), "out of cheese"),
        ("exit", json!({ "code": 3 }), "exit"),
        ("exit", json!({ "code": 0 }), "exit"),
    ] {
        host.call(tool, arguments).assert_error_mentions([tool, cause]);
        host.assert_healthy();
    }
    let failed = host.call("fail", json!({ "text": "no such note" }));
    assert!(failed.is_error());
    assert_eq!(failed.all_text(), "no such note");
}

#[test]
fn fuel_and_memory_are_limited_by_default() {
    let host =
        probe().file("a.wasm", Mirror::new(json!([{ "name": "burn" }])).insert("call", &burn_fuel()).build()).start();
    host.call("burn", json!({})).assert_error_mentions(["burn", "limits.fuel"]);
    host.call("hog", json!({})).assert_error_mentions(["hog", "limits.memory", "256"]);
    assert_eq!(host.call("hog", json!({ "mib": 200 })).text(), "done");
}

#[test]
fn a_components_limit_beats_a_flag_which_beats_the_table() {
    for (key, tight, loose, tool, arguments) in [
        ("fuel", "1000000", "20000000000", "steps", json!({ "steps": [["count"]], "times": 20_000 })),
        ("memory", "8MiB", "64MiB", "hog", json!({ "mib": 16 })),
        ("timeout", "100ms", "1h", "sleep", json!({ "ms": 400 })),
        ("output", "2KB", "1MB", "echo", json!({ "text": "x", "times": 5000 })),
    ] {
        let toml = |table: &str, value: &str| match key {
            "fuel" => format!("{table}.{key} = {value}\n"),
            _ => format!("{table}.{key} = '{value}'\n"),
        };
        for (config, flag, stopped) in [
            (toml("limits", tight), None, true),
            (toml("limits", tight), Some(loose), false),
            (toml("limits", loose), Some(tight), true),
            (toml("components.probe.limits", tight), Some(loose), true),
            (toml("components.PROBE.limits", loose), Some(tight), false),
            (toml("components.other.limits", tight), None, false),
        ] {
            let host = probe().config(&config).flags(flag.map(|value| format!("--{key}={value}"))).start();
            let result = host.call(tool, arguments.clone());
            let named = result.all_text().contains(&format!("limits.{key}"));
            assert_eq!(
                (named, result.is_error()),
                (stopped, stopped && key != "output"),
                "{config} with {flag:?}: {result:?}"
            );
        }
    }
}

#[test]
fn limits_reload_live_and_a_broken_edit_keeps_the_last_good_ones() {
    let host = probe().config("limits.memory = '8MiB'").start();
    let hog = json!({ "mib": 16 });
    host.call("hog", hog.clone()).assert_error_mentions(["limits.memory"]);

    host.setup.set_config("limits.memroy = '64MiB'");
    host.server.log_line(["memroy"]);
    host.call("hog", hog.clone()).assert_error_mentions(["limits.memory"]);

    host.setup.set_config("\u{feff}[limits]\r\nmemory = '64MiB'\r\n");
    host.await_text("hog", hog, "done");
}

#[test]
fn a_bad_configuration_is_refused_at_start() {
    for (config, cause) in [
        ("limits.memroy = '1GiB'", "memroy"),
        ("limits.timeout = 'soon'", "soon"),
        ("limits.fuel = 0", "fuel"),
        ("server.calls = 0", "calls"),
        ("[components.probe]\nread = ['relative']", "relative"),
        ("[components.probe]\nnet = ['https://127.0.0.1']", "https://127.0.0.1"),
        ("[limits", "line 1"),
    ] {
        let refused = run(&mut probe().config(config).serve_command());
        refused.assert_failure_mentions(["config.toml", cause]);
        assert_eq!(refused.stdout, "");
    }
}

#[test]
fn nothing_in_the_tools_folder_grants_anything_or_raises_a_limit() {
    let setup = probe().flags(["--memory", "8MiB"]);
    let wishes = setup.expand("read = ['{files}']\nlimits.memory = '1GiB'\n");
    setup.put("config.toml", format!("[components.probe]\n{wishes}"));
    setup.put("probe.toml", wishes);
    let host = setup.start();
    host.call("hog", json!({ "mib": 16 })).assert_error_mentions(["limits.memory"]);
    host.call("list", json!({ "path": setup.files() })).assert_error_mentions(["grant"]);
}
