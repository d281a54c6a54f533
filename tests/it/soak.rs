//! A million calls, with faults and reloads among them, after which the server is no larger. Run by `make soak`.

use std::process::Stdio;

use crate::harness::*;

const ROUNDS: usize = 1000;
const CALLS_A_ROUND: usize = 1000;

/// One round: pipelined calls, around a reload, a cancel and one of each fault.
fn round(host: &TestHost, mock: &Mock, number: usize) {
    let files = host.setup.files();
    let mix = [
        ("spin", json!({}), true),
        ("hog", json!({}), true),
        ("panic", json!({}), true),
        ("recurse", json!({}), true),
        ("exit", json!({}), true),
        ("leak_timers", json!({}), true),
        ("leak_files", json!({ "path": files }), true),
        ("read", json!({ "path": host.setup.root().join("denied") }), true),
        ("write", json!({ "path": files.join("note"), "text": "x" }), false),
        ("fetch", json!({ "url": mock.url("/") }), false),
        ("increment", json!({}), false),
        ("print", json!({ "text": "x", "times": 100_000 }), false),
    ];
    // Every version is new, so each reload compiles and maps new code.
    host.setup.put("changing.wasm", says("version", &number.to_string()));
    host.cancel(host.begin_running(json!([["sleep"]])));
    let mixed = mix.map(|(tool, arguments, fails)| (tool, host.begin_call(tool, arguments), fails));
    let healthy: Vec<_> =
        (mixed.len()..CALLS_A_ROUND).map(|_| host.begin_call("echo", json!({ "text": "ok" }))).collect();
    healthy.into_iter().for_each(|id| assert_eq!(host.finish_call(id).text(), "ok"));
    for (tool, id, fails) in mixed {
        let result = host.finish_call(id);
        assert_eq!(result.is_error(), fails, "{tool}: {result:?}");
    }
    host.await_text("version", json!({}), &number.to_string());
}

#[test]
#[ignore = "takes minutes; `make soak` runs it"]
fn memory_threads_and_descriptors_level_off() {
    let mock = Mock::replying("ok");
    let setup = probe_with(&format!("write = ['{{files}}']\nnet = ['{}']", mock.address));
    let setup = setup.cold_cache().flags(["--fuel", "10000000", "--memory", "8MiB"]);
    let mut command = setup.serve_command();
    command.stderr(Stdio::null());
    let host = TestHost::spawn_command(&setup, command);
    host.assert_healthy();

    println!("{:>9} {:>12} {:>8} {:>12}", "calls", "resident KiB", "threads", "descriptors");
    let tenths = (0..10).map(|tenth| {
        let mut highest = [0; 3];
        for number in tenth * ROUNDS / 10..(tenth + 1) * ROUNDS / 10 {
            round(&host, &mock, number);
            let now = [host.server.gauge("VmRSS"), host.server.gauge("Threads"), host.server.descriptors()];
            highest = std::array::from_fn(|gauge| highest[gauge].max(now[gauge]));
        }
        let calls = (tenth + 1) * ROUNDS / 10 * CALLS_A_ROUND;
        println!("{calls:>9} {:>12} {:>8} {:>12}", highest[0], highest[1], highest[2]);
        highest
    });
    let tenths: Vec<_> = tenths.collect();
    for (gauge, (name, slack)) in [("resident KiB", 8192), ("threads", 4), ("descriptors", 4)].into_iter().enumerate() {
        let early = tenths[..3].iter().map(|tenth| tenth[gauge]).max().unwrap();
        let late = tenths[9][gauge];
        assert!(late <= early + slack, "{name} grew from {early} to {late}");
    }
}
