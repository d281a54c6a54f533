//! Metrics, readiness and draining.

use rustix::process::Signal;

use super::issuer::Issuer;
use super::*;

/// The value of the series whose line holds every phrase.
fn sample(metrics: &str, name: &str, labels: &[&str]) -> Option<f64> {
    let mut lines = metrics.lines().filter(|line| line.starts_with(&format!("mcp_wasm_host_{name}")));
    lines.find(|line| labels.iter().all(|label| line.contains(label)))?.rsplit(' ').next()?.parse().ok()
}

#[test]
fn metrics_count_calls_limits_the_queue_and_reloads() {
    let config = "limits.fuel = 10_000_000\nserver.calls_per_component = 1";
    let host = TestHost::with(["jobs"]).config(config).transport(Transport::Http).start();
    let token = host.setup.http_token().unwrap();
    let value = |name, labels: &[&str]| sample(&get(&host.server, "/metrics", &token).text(), name, labels);
    assert_eq!(get(&host.server, "/metrics", "").status(), 401);

    for turns in [1, 1, 1_u64 << 40] {
        host.call("burn", json!({ "turns": turns }));
    }
    host.error("tools/call", json!({ "name": "made_up" }));
    let burn = "tool=\"burn\"";
    assert_eq!(value("calls_total", &[burn, "component=\"jobs\"", "outcome=\"ok\""]), Some(2.0));
    assert_eq!(value("call_duration_seconds_count", &[burn]), Some(3.0));
    assert_eq!(value("limit_hits_total", &[burn, "limit=\"limits.fuel\""]), Some(1.0));
    assert!(value("fuel_total", &[burn]) > Some(1e7));
    assert!(value("call_memory_bytes_sum", &[burn]) >= Some(3.0 * 65536.0));
    assert_eq!(value("", &["made_up"]), None);

    let naps = [(); 3].map(|()| host.begin_call("nap", json!({ "milliseconds": 900_000 })));
    eventually("two calls wait", || value("calls_queued", &[]) == Some(2.0));
    assert_eq!(value("calls_running", &[]), Some(1.0));
    assert!(value("memory_bytes", &[]) > Some(0.0));
    naps.into_iter().for_each(|id| host.cancel(id));
    eventually("none waits", || value("calls_queued", &[]) == Some(0.0));

    host.setup.put("broken.wasm", "not wasm");
    eventually("a failed reload is counted", || value("reloads_total", &["outcome=\"failed\""]) == Some(1.0));
    assert_eq!(value("components", &["state=\"failed\""]), Some(1.0));
}

#[test]
fn under_oauth_metrics_need_their_scope() {
    let issuer = Issuer::start();
    let server = serve(&issuer.setup(""));
    let tokens = [String::new(), issuer.token("ada"), issuer.mint("ES256", json!({ "scope": "metrics" }))];
    assert_eq!(tokens.map(|token| get(&server, "/metrics", &token).status()), [401, 403, 200]);
}

#[test]
fn metrics_can_be_turned_off() {
    let server = serve(&Setup::empty().config("http.metrics = false").flags(["--no-auth"]));
    assert_eq!(["/metrics", "/healthz"].map(|path| get(&server, path, "").status()), [404, 200]);
}

#[test]
fn no_grant_reaches_the_sealing_key() {
    let config = "server.sealing_key_file = '{files}/key'\n[components.jobs]\nread = ['{files}']";
    let setup = TestHost::with(["jobs"]).config(config);
    setup.put(setup.files().join("key"), "k".repeat(64));
    assert_mentions(setup.run(["list", "--json"]).stdout.as_str(), ["not in force", "sealing key"]);
}

#[test]
fn a_ready_server_has_loaded_its_folder() {
    let server = serve(&TestHost::with(["jobs"]).cold_cache().flags(["--no-auth"]));
    eventually("it is ready", || get(&server, "/readyz", "").status() == 200);
    assert_eq!(sample(&get(&server, "/metrics", "").text(), "components", &["state=\"serving\""]), Some(1.0));
}

#[test]
fn sigterm_lets_a_running_call_finish() {
    let host = TestHost::with(["jobs"]).revision(MODERN).transport(Transport::Http).start();
    let params = json!({ "name": "nap", "arguments": { "milliseconds": 1500 }, "_meta": { "progressToken": 1 } });
    let call = host.begin("tools/call", params);
    host.incoming("notifications/progress");
    host.server.signal(Signal::TERM);
    assert_eq!(host.finish_call(call).text(), "rested");
    assert!(host.server.exit_status().success());
}
