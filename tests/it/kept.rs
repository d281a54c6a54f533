//! Fresh and kept instances: when state lasts, and that it is never lost silently.

use crate::harness::*;

fn kept() -> Setup {
    probe_with("instance = 'kept'")
}

#[track_caller]
fn count(host: &TestHost) -> String {
    host.call("count", json!({})).text()
}

#[test]
fn an_instance_is_kept_if_it_asks_or_the_configuration_says_so() {
    for (asks, entry, second_count) in [
        ("fresh", "", "1"),
        ("kept", "", "2"),
        ("fresh", "instance = 'kept'", "2"),
        ("kept", "instance = 'fresh'", "1"),
    ] {
        let setup = probe_with(&format!("env = ['PROBE_MANIFEST']\n{entry}"));
        let host = setup.env("PROBE_MANIFEST", json!({ "instance": asks }).to_string()).start();
        assert_eq!([count(&host), count(&host)], ["1", second_count], "asks {asks}, {entry}");
    }
}

#[test]
fn the_instance_that_described_itself_serves_the_calls() {
    let setup = probe_with("instance = 'kept'\nenv = ['PROBE_DESCRIBE']");
    let host = setup
        .env("PROBE_DESCRIBE", json!({ "steps": [["count"], ["increment", { "key": "loads" }]] }).to_string())
        .start();
    assert_eq!(count(&host), "2");
    assert_eq!(host.call("get", json!({ "key": "loads" })).text(), r#""1""#);
}

#[test]
fn calls_take_turns_each_with_new_fuel() {
    let host = kept().flags(["--fuel", "5000000"]).start();
    let work =
        json!({ "steps": [["sleep", { "ms": 1 }], ["steps", { "steps": [["echo"]], "times": 300 }], ["count"]] });
    let calls: Vec<_> = (0..100).map(|_| host.begin_call("steps", work.clone())).collect();
    let mut counts: Vec<u32> = calls.into_iter().map(|id| host.finish_call(id).text().parse().unwrap()).collect();
    counts.sort();
    assert_eq!(counts, Vec::from_iter(1..=100));
}

#[test]
fn a_trap_or_a_limit_replaces_the_instance_and_says_so() {
    let host = kept().flags(["--fuel", "50000000", "--memory", "16MiB", "--timeout", "3s"]).start();
    for (tool, cause) in
        [("panic", "panic"), ("spin", "limits.fuel"), ("hog", "limits.memory"), ("sleep", "limits.timeout")]
    {
        assert_eq!(count(&host), "1");
        host.call(tool, json!({})).assert_error_mentions([cause, "state"]);
    }
    assert_eq!(host.call("count", json!({})).all_text(), "1");
}

#[test]
fn the_next_result_after_a_cancel_says_that_state_was_lost() {
    let host = kept().flags(UNLIMITED).start();
    assert_eq!(count(&host), "1");
    host.cancel(host.begin_running(json!([["sleep"]])));
    let next = host.call("count", json!({}));
    assert_eq!(next.text(), "1");
    assert_mentions(&next.all_text(), ["state"]);
    assert_eq!(host.call("count", json!({})).all_text(), "2");
}

#[test]
fn errors_queued_cancels_and_other_files_leave_the_instance_intact() {
    let host = probe_with("instance = 'kept'\nread = ['{files}']").flags(UNLIMITED).start();
    assert!(host.call("fail", json!({})).is_error());
    let gate = host.setup.files().join("open");
    let running = host.begin_running(json!([["await_file", { "path": gate }], ["count"]]));
    host.cancel(host.begin_call("panic", json!({})));

    host.setup.put("probe.wasm", component("probe"));
    host.setup.set_config("[components.probe]\ninstance = 'kept'\nread = ['{files}']\n[components.other]\nenv = ['A']");
    host.setup.put("other.wasm", says("other", ""));
    host.await_tool("other", true);
    host.setup.put(gate, "");
    // The sign that the guest was running took the first number.
    assert_eq!(host.finish_call(running).all_text(), "2");
    assert_eq!(host.call("count", json!({})).all_text(), "3");
}

#[test]
fn a_change_to_its_file_or_grants_replaces_the_instance() {
    let host = kept().start();
    assert_eq!([count(&host), count(&host)], ["1", "2"]);
    host.setup.set_config("[components.probe]\ninstance = 'kept'\nread = ['{files}']");
    host.await_text("list", json!({ "path": host.setup.files() }), "");
    assert_eq!([count(&host), count(&host)], ["1", "2"]);

    let custom_section = b"\0\x02\x01x";
    host.setup.put("probe.wasm", [&component("probe"), &custom_section[..]].concat());
    host.await_text("count", json!({}), "1");
}

#[test]
fn a_kept_instance_counts_against_the_servers_memory() {
    let setup = probe().file("twin.wasm", component("probe"));
    let host = setup.config("server.memory = '64MiB'\ncomponents.probe.instance = 'kept'").start();
    let hog = json!({ "mib": 40 });
    host.call("twin_hog", hog.clone()).success();
    host.call("probe_hog", hog.clone()).success();
    host.call("twin_hog", hog.clone()).assert_error_mentions(["server.memory"]);
    assert!(host.call("probe_panic", json!({})).is_error());
    host.call("twin_hog", hog).success();
}

#[test]
fn an_instance_that_makes_room_for_another_says_that_state_was_lost() {
    let config = "server.kept_instances = 1\ncomponents.probe.instance = 'kept'\ncomponents.other.instance = 'kept'";
    let host = probe().file("other.wasm", says("other", "here")).config(config).start();
    host.tools();
    assert_eq!([count(&host), count(&host)], ["1", "2"]);
    assert_eq!(host.call("other", json!({})).text(), "here");
    assert_mentions(&host.call("count", json!({})).all_text(), ["state", "server.kept_instances"]);
}

#[test]
fn news_of_lost_state_waits_for_a_result_that_can_carry_it() {
    let host = kept().flags(UNLIMITED).start();
    host.cancel(host.begin_running(json!([["sleep"]])));
    host.read("probe://text");
    assert_mentions(&host.call("count", json!({})).all_text(), ["state"]);
}

#[test]
fn idle_instances_that_have_grown_make_room_for_calls() {
    let config = "server.memory = '256MiB'\ncomponents.probe.instance = 'kept'\ncomponents.twin.instance = 'kept'";
    let host =
        probe().file("twin.wasm", component("probe")).file("fresh.wasm", component("probe")).config(config).start();
    host.tools();
    for (tool, mib) in [("probe_hog", 100), ("twin_hog", 100), ("fresh_hog", 60)] {
        host.call(tool, json!({ "mib": mib })).success();
    }
    assert_mentions(&host.call("probe_count", json!({})).all_text(), ["state", "server.memory"]);
}

#[test]
fn saving_the_configuration_in_place_changes_nothing() {
    let host = kept().start();
    let file = host.setup.config_file();
    let text = std::fs::read(&file).unwrap();
    assert_eq!(count(&host), "1");
    std::fs::write(&file, "").unwrap();
    // Long enough for the host to look, as it is when an editor saves.
    std::thread::sleep(std::time::Duration::from_millis(10));
    std::fs::write(&file, text).unwrap();
    host.setup.put("other.wasm", says("other", ""));
    host.await_tool("other", true);
    assert_eq!(count(&host), "2");
}

#[test]
fn a_granted_folder_that_is_made_again_is_opened_again() {
    let setup = probe_with("instance = 'kept'\nread = ['{files}/project']");
    let note = setup.files().join("project/note");
    setup.put(&note, "first");
    let host = setup.start();
    assert_eq!(host.call("read", json!({ "path": note })).text(), "first");
    std::fs::remove_dir_all(note.parent().unwrap()).unwrap();
    setup.put(&note, "second");
    host.await_text("read", json!({ "path": note }), "second");
}
