//! The key-value store: private, bounded and lasting.

use rustix::process::Signal;

use crate::harness::*;

#[track_caller]
fn answer(host: &TestHost, tool: &str, arguments: Value) -> Value {
    serde_json::from_str(&host.call(tool, arguments).text()).unwrap()
}

fn key(name: &str) -> Value {
    json!({ "key": name })
}

#[test]
fn every_operation_works_with_no_set_up() {
    let host = probe().start();
    let odd = "'; DROP TABLE x; -- é\u{0}%";
    for (tool, arguments, expected) in [
        ("get", key(odd), "null"),
        ("set", json!({ "key": odd, "value": "first" }), "done"),
        ("set", json!({ "key": odd, "value": "second" }), "done"),
        ("get", json!({ "key": odd, "bucket": "default" }), r#""second""#),
        ("get", json!({ "key": odd, "bucket": "../other" }), "null"),
        ("exists", key(odd), "true"),
        ("delete", key(odd), "done"),
        ("delete", key(odd), "done"),
        ("exists", key(odd), "false"),
        ("increment", json!({ "key": "n", "by": 5 }), "5"),
        ("increment", key("n"), "6"),
        ("set_many", json!({ "keys": ["a", ""], "value": "" }), "done"),
        ("get_many", json!({ "keys": ["a", "absent", "n", ""] }), r#"["",null,"6",""]"#),
        ("delete_many", json!({ "keys": ["", "n"] }), "done"),
        ("keys", json!({}), r#"["a"]"#),
    ] {
        assert_eq!(host.call(tool, arguments.clone()).text(), expected, "{tool} {arguments}");
    }
    host.call("set", json!({ "key": "word", "value": "not a number" })).success();
    assert!(host.call("increment", key("word")).is_error());
    assert_eq!(answer(&host, "get", key("word")), "not a number");
}

#[test]
fn listing_pages_through_every_key() {
    let host = probe().start();
    let keys: Vec<_> = (0..2500).map(|index| format!("{index:04}")).collect();
    host.call("set_many", json!({ "keys": keys })).success();
    let mut listed: Vec<String> = serde_json::from_value(answer(&host, "keys", json!({}))).unwrap();
    listed.sort();
    assert_eq!(listed, keys);
}

#[test]
fn a_store_is_private_to_one_component_of_one_folder() {
    let setup = probe().file("twin.wasm", component("probe"));
    setup.put(setup.files().join("probe.wasm"), component("probe"));
    let host = setup.start();
    host.call("probe_set", json!({ "key": "k", "value": "mine" })).success();
    for bucket in ["", "probe", "../probe"] {
        assert_eq!(answer(&host, "twin_get", json!({ "key": "k", "bucket": bucket })), Value::Null);
    }
    assert_eq!(run(&mut setup.bare_command(["call", "--dir", "{files}", "get", "key=k"])).success(), "null\n");
    assert_eq!(setup.run(["call", "probe_get", "key=k"]).success(), "\"mine\"\n");
}

#[test]
fn a_store_outlasts_its_component_and_under_a_profile_a_move() {
    let setup = probe().flags(["--profile", "work"]);
    let host = setup.start();
    host.call("set", json!({ "key": "k", "value": "kept" })).success();
    setup.remove("probe.wasm");
    host.await_tool("get", false);
    setup.put("probe.wasm", component("probe"));
    host.await_text("get", key("k"), r#""kept""#);
    drop(host);

    std::fs::rename(setup.dir(), setup.root().join("moved")).unwrap();
    let moved = run(&mut setup.bare_command(["call", "--dir", "{root}/moved", "--profile", "work", "get", "key=k"]));
    assert_eq!(moved.success(), "\"kept\"\n");
}

#[test]
fn a_flood_of_writes_stops_at_the_quota_and_loses_nothing() {
    let host = probe().config("limits.store = '256KiB'").flags(UNLIMITED).start();
    host.call("set", json!({ "key": "first", "value": "safe" })).success();
    let large = json!({ "key": "large", "value": "x", "times": 200_000 });
    for _ in 0..3 {
        host.call("set", large.clone()).success();
    }
    host.call("set_many", json!({ "keys": ["a", "b"], "value": "x", "times": 40_000 }))
        .assert_error_mentions(["limits.store"]);
    assert_eq!(answer(&host, "exists", key("a")), false, "half of a batch was written");

    for value in ["x".repeat(1000), String::new()] {
        let flood =
            json!({ "steps": [["set", { "value": value, "bucket": value.len().to_string() }]], "times": u64::MAX });
        host.call("steps", flood).assert_error_mentions(["limits.store"]);
    }
    assert_eq!(answer(&host, "get", key("first")), "safe");
    host.call("delete", key("large")).success();
    host.call("set", json!({ "key": "again", "value": "x", "times": 100_000 })).success();
}

#[test]
fn two_servers_share_a_store_without_losing_an_increment() {
    let setup = probe();
    let hosts = [setup.start(), setup.start()];
    let fifty = json!({ "steps": [["increment", key("n")]], "times": 50 });
    let calls: Vec<_> =
        hosts.iter().cycle().take(8).map(|host| (host, host.begin_call("steps", fifty.clone()))).collect();
    for (host, id) in calls {
        host.finish_call(id).success();
    }
    assert_eq!(answer(&hosts[0], "get", key("n")), "400");
}

#[test]
fn an_acknowledged_write_survives_a_kill_during_other_writes() {
    let setup = probe().flags(UNLIMITED);
    for round in 1..=4 {
        let host = setup.start();
        let batch = json!(["set_many", { "keys": ["left", "right"], "value": round.to_string(), "times": 50_000 }]);
        host.begin_running(
            json!([["steps", { "steps": [batch, ["delete_many", { "keys": ["left", "right"] }]], "times": u64::MAX }]]),
        );
        assert_eq!(answer(&host, "increment", key("rounds")), round);
        host.server.signal(Signal::KILL);
        host.server.exit_status();

        let pair = answer(&setup.start(), "get_many", json!({ "keys": ["left", "right"] }));
        assert!(pair[0] == pair[1], "half of a batch was written");
    }
}

#[test]
fn a_full_disk_or_a_damaged_file_fails_only_the_store() {
    let setup = probe();
    setup.start().call("set", json!({ "key": "k", "value": "safe" })).success();
    let host = setup.clone().ulimit("-f 400").start();
    assert!(host.call("set", json!({ "key": "k", "value": "x", "times": 1 << 20 })).is_error());
    assert_eq!(answer(&host, "get", key("k")), "safe");
    drop(host);

    let files = files_under(&setup.home().join("data/folders"));
    files
        .iter()
        .filter(|path| path.to_string_lossy().contains("probe.sqlite"))
        .for_each(|path| setup.put(path, "damaged ".repeat(1000)));
    let host = setup.start();
    host.call("get", key("k")).assert_error_mentions(["store"]);
    host.assert_healthy();
}

#[test]
fn a_start_function_changes_the_store_only_as_part_of_a_call() {
    let counter = wat::parse_str(include_str!("../plain/counts_at_start.wat")).unwrap();
    let setup = Setup::empty().file("counter.wasm", counter);
    let hosts = [setup.start(), setup.start()];
    for (expected, host) in (1..=20).zip(hosts.iter().cycle()) {
        assert_eq!(host.call("count", json!({})).structured()["result"], expected);
        // Gives the server its chance to make the next instance ahead.
        host.tools();
    }
}
