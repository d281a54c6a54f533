//! Many calls at once, and machines with little to give.

use super::*;

fn with_bystander() -> Setup {
    probe().file("bystander.wasm", says("bystander", "answered")).flags(UNLIMITED)
}

#[test]
fn loops_and_sleepers_of_one_component_never_hold_every_slot() {
    for (tool, count) in [("spin", 16), ("read_clock", 16), ("sleep", 1000)] {
        let host = with_bystander().start();
        host.tools();
        let stuck: Vec<_> = (0..count).map(|_| host.begin_call(tool, json!({}))).collect();
        for _ in 0..3 {
            assert_eq!(host.call("bystander", json!({})).text(), "answered");
        }
        host.server.assert_peak_below(200);
        stuck.into_iter().for_each(|id| host.cancel(id));
        host.assert_healthy();
        host.assert_quiet();
    }
}

#[test]
fn calls_that_wait_for_a_kept_instance_hold_no_slot() {
    let host = with_bystander().config("server.calls = 2\ncomponents.probe.instance = 'kept'").start();
    host.begin_running(json!([["sleep"]]));
    (0..10).for_each(|_| _ = host.begin_call("sleep", json!({})));
    assert_eq!(host.call("bystander", json!({})).text(), "answered");
}

#[test]
fn a_thousand_sleepers_all_get_their_turn() {
    let host = probe().start();
    let sleepers: Vec<_> = (0..1000).map(|_| host.begin_call("sleep", json!({ "ms": 20 }))).collect();
    sleepers.into_iter().for_each(|id| assert_eq!(host.finish_call(id).text(), "done"));
}

#[test]
fn calls_that_fit_alone_but_not_together_stay_within_the_servers_memory() {
    let host = probe().config("server.memory = '128MiB'\ncomponents.probe.read = ['{files}']").flags(UNLIMITED).start();
    let gate = host.setup.files().join("open");
    let holding = json!({ "steps": [["hog", { "mib": 50 }], ["await_file", { "path": gate }]] });
    (0..10).for_each(|_| _ = host.begin_call("steps", holding.clone()));
    let next = || ToolResult(host.take("a result", |_| true)["result"].take());
    // At most two fit.
    (0..8).for_each(|_| next().assert_error_mentions(["server.memory"]));
    host.setup.put(gate, "");
    assert!([next(), next()].iter().any(|result| !result.is_error()), "no call got through");
    host.server.assert_peak_below(128 + 100);
    host.call("hog", json!({ "mib": 100 })).success();
}

#[test]
fn the_server_works_with_little_address_space_few_descriptors_or_an_old_kernel() {
    let settings: [fn(Setup) -> Setup; 3] = [
        |setup| setup.ulimit("-v 4000000"),
        |setup| setup.ulimit("-n 64"),
        |setup| setup.env("MCP_WASM_HOST_PORTABLE", "1"),
    ];
    for (index, restrict) in settings.into_iter().enumerate() {
        eprintln!("--- setting {index}");
        let host = restrict(probe_with("read = ['{files}']").flags(["--memory", "32MiB"])).start();
        let calls: Vec<_> = (0..100).map(|_| host.begin_call("sleep", json!({ "ms": 5 }))).collect();
        calls.into_iter().for_each(|id| assert_eq!(host.finish_call(id).text(), "done"));
        host.call("hog", json!({})).assert_error_mentions(["limits.memory"]);
        assert!(host.call("leak_files", json!({ "path": host.setup.files() })).is_error());
        host.setup.put("late.wasm", says("late", "loaded"));
        host.await_text("late", json!({}), "loaded");
        host.assert_healthy();
    }
}
