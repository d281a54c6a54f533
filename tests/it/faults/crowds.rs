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
fn what_calls_make_the_host_hold_stays_within_the_servers_memory() {
    let host = probe().config("server.memory = '64MiB'").flags(UNLIMITED).start();
    // Each call asks for about 90 MB of headers, which live in the host, and then keeps whatever it got.
    let hoard = json!({ "steps": [["try", { "steps": [["leak_headers", { "bytes": 30_000, "times": 3000 }]] }], ["progress"], ["sleep"]] });
    for token in 0..12 {
        host.begin("tools/call", json!({ "name": "steps", "arguments": hoard, "_meta": { "progressToken": token } }));
        host.take("progress, or an error", |_| true);
    }
    host.server.assert_peak_below(400);
    host.assert_healthy();
}

#[test]
fn a_call_that_hoards_descriptors_leaves_some_for_others() {
    let stalling = Mock::start(|_, out| out.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\n"));
    let grants = format!("read = ['{{files}}']\nnet = ['{}']", stalling.address);
    let setup = probe().file("twin.wasm", component("probe")).flags(UNLIMITED).ulimit("-n 512");
    let setup = setup.config(&format!("[components.probe]\n{grants}\n[components.twin]\n{grants}"));
    let path = setup.files().join("note");
    setup.put(&path, "still readable");
    for (round, leak) in ["leak_files", "leak_responses"].into_iter().enumerate() {
        eprintln!("--- {leak}");
        let host = setup.start();
        let hoard = json!([["try", { "steps": [[leak, { "path": path, "url": stalling.url("/") }]] }], ["progress"], ["sleep"]]);
        host.begin(
            "tools/call",
            json!({ "name": "probe_steps", "arguments": { "steps": hoard }, "_meta": { "progressToken": 1 } }),
        );
        host.take("progress, or an error", |_| true);
        assert_eq!(host.call("twin_read", json!({ "path": path })).text(), "still readable");
        setup.put("late.wasm", says("late", &round.to_string()));
        host.await_text("late", json!({}), &round.to_string());
    }
}

#[test]
fn one_components_full_queue_does_not_keep_out_another() {
    let host = with_bystander().config("[server]\ncalls = 4\nqueue = 4").transport(Transport::Http).start();
    (0..20).for_each(|_| _ = host.begin_call("sleep", json!({})));
    assert_mentions(&host.take("a refusal", |_| true).to_string(), ["server.queue"]);
    assert_eq!(host.call("bystander", json!({})).text(), "answered");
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
