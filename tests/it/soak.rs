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

    println!("{:>9} {:>18} {:>10} {:>12}", "calls", "resident KiB", "threads", "descriptors");
    let mut floors = Vec::new();
    for tenth in 1..=10 {
        let (mut lowest, mut highest) = ([u64::MAX; 3], [0; 3]);
        for number in (tenth - 1) * ROUNDS / 10..tenth * ROUNDS / 10 {
            round(&host, &mock, number);
            let now = [host.server.gauge("VmRSS"), host.server.gauge("Threads"), host.server.descriptors()];
            lowest = std::array::from_fn(|gauge| lowest[gauge].min(now[gauge]));
            highest = std::array::from_fn(|gauge| highest[gauge].max(now[gauge]));
        }
        let [resident, threads, descriptors] = [0, 1, 2].map(|gauge| format!("{}-{}", lowest[gauge], highest[gauge]));
        println!("{:>9} {resident:>18} {threads:>10} {descriptors:>12}", tenth * ROUNDS / 10 * CALLS_A_ROUND);
        floors.push(lowest);
    }
    // Pools swell and shrink with the machine's load, but a leak raises the floor. Each slack is less than a leak
    // of 40 bytes a call, or of one thread or descriptor in 16 rounds, would add.
    for (gauge, (name, slack)) in
        [("resident KiB", 16_384), ("threads", 30), ("descriptors", 8)].into_iter().enumerate()
    {
        let early = floors[..5].iter().map(|floor| floor[gauge]).max().unwrap();
        let late = floors[9][gauge];
        assert!(late <= early + slack, "{name} grew from {early} to {late}");
    }
}
