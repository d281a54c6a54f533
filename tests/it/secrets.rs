//! Variables and secrets reach only their component, and never a log.

use std::os::unix::fs::PermissionsExt;

use crate::harness::*;

const SECRET: &str = "s3cr3t-0f-the-probe";
const GRANTED: &str = "gr4nted-t0-the-probe";

fn set_secret(setup: &Setup, value: &str) {
    run_with_input(&mut setup.command(["secret", "set", "probe", "TOKEN"]), format!("{value}\n")).success();
}

fn with_values() -> Setup {
    let setup = probe_with("env = ['GRANTED', 'UNSET']").env("GRANTED", GRANTED).env("OTHER", "not granted");
    set_secret(&setup, SECRET);
    setup
}

#[test]
fn a_component_sees_only_its_own_variables_and_secrets() {
    let host = with_values().file("twin.wasm", component("probe")).start();
    assert_eq!(host.call("probe_env", json!({})).text(), json!({ "GRANTED": GRANTED, "TOKEN": SECRET }).to_string());
    assert_eq!(host.call("twin_env", json!({})).text(), "{}");
}

#[test]
fn a_secret_is_private_on_disk_and_reaches_a_running_server() {
    let host = probe_with("instance = 'kept'").start();
    assert_eq!(host.call("env", json!({})).text(), "{}");
    set_secret(&host.setup, SECRET);
    host.await_text("env", json!({}), &json!({ "TOKEN": SECRET }).to_string());

    let mut holders = files_under(&host.setup.home().join("data/folders"));
    holders.retain(|path| std::fs::read_to_string(path).is_ok_and(|text| text.contains(SECRET)));
    assert_eq!(holders.len(), 1);
    assert_eq!(holders[0].metadata().unwrap().permissions().mode() & 0o077, 0);
}

#[test]
fn values_are_redacted_from_logs_output_panics_and_denied_urls() {
    let denied = Mock::replying("");
    for format in ["text", "json"] {
        let host = with_values().flags(["--log-level", "debug", "--log-format", format]).start();
        host.result("logging/setLevel", json!({ "level": "debug" }));
        let mut seen = String::new();
        for value in [SECRET, GRANTED] {
            let (text, (front, back)) = (format!("before {value} after"), value.split_at(7));
            host.steps(
                json!([["print", { "text": text }], ["eprint", { "text": front }], ["eprint", { "text": back }]]),
            )
            .success();
            host.call("log", json!({ "level": "error", "data": json!(text).to_string() })).success();
            seen += &host.incoming("notifications/message").to_string();
            for (tool, arguments) in [
                ("panic", json!({ "text": text })),
                ("fail", json!({ "text": text })),
                ("fetch", json!({ "url": denied.url(&format!("/?key={value}")) })),
                ("read", json!({ "path": host.setup.files().join(value) })),
            ] {
                let failed = host.call(tool, arguments);
                assert!(failed.is_error());
                seen += &failed.all_text();
            }
        }
        host.call("print", json!({ "text": "the last line" })).success();
        host.server.log_line(["the last line"]);
        seen += &host.server.log();
        assert_mentions(&seen, ["before ", " after"]);
        let leak = seen.lines().find(|line| line.contains(SECRET) || line.contains(GRANTED));
        assert_eq!(leak, None);
    }
}

#[test]
fn cutting_long_output_leaves_no_part_of_a_secret() {
    let host = with_values().start();
    let mut seen = String::new();
    for padding in 0..3 {
        let pad = json!(["eprint", { "text": ".", "times": padding * 5 }]);
        seen += &host
            .steps(json!([pad, ["eprint", { "text": SECRET, "times": 20_000 }], pad, ["panic", { "text": "crashed" }]]))
            .all_text();
    }
    seen += &host.server.log();
    assert_mentions(&seen, ["crashed"]);
    for part in [&SECRET[..8], &SECRET[SECRET.len() - 8..]] {
        assert!(!seen.contains(part), "{part} leaked");
    }
}

#[test]
fn a_load_error_is_redacted() {
    let panic_at_load = json!({ "steps": [["panic", { "text": format!("rejected {SECRET}") }]] }).to_string();
    let setup = probe_with("env = ['PROBE_DESCRIBE']").env("PROBE_DESCRIBE", panic_at_load);
    set_secret(&setup, SECRET);
    let host = setup.start();
    for text in [host.load_error("probe"), host.server.log_line(["rejected"])] {
        assert!(text.contains("rejected") && !text.contains(SECRET), "{text}");
    }
}
