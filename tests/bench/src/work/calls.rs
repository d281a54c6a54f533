//! The headline: calls over stdio, launch and memory, against every peer.

use serde_json::json;

use super::{Field, alone};
use crate::client::{Client, Era, Exchange, Wire};
use crate::report::{Report, Unit};
use crate::servers::{Lab, Server, TEXT};
use crate::stats::{percentile, time};

fn portable(lab: &Lab) -> Server {
    let mut server = lab.ours("echo.wasm", 1);
    server.environment.push(("MCP_WASM_HOST_PORTABLE", "1".into()));
    server
}

pub fn small(lab: &Lab, report: &mut Report) {
    report.section("One small call");
    let wasm_hosts = || {
        Field::new(lab.ours("echo.wasm", 1)).against(lab.wassette("plain.wasm", 1), 4.0).against(lab.hyper_mcp(1), 2.0)
    };
    for (wire, name) in [(Wire::Sockets, "sockets"), (Wire::Pipes, "pipes")] {
        let field = wasm_hosts()
            .against(lab.typescript_sdk(), 1.0)
            .against(lab.python_sdk(), None)
            .against(lab.bare_loop(), 1.0 / 1.3);
        field.round_trip(report, &format!("Call, {name}, 2025-06-18"), wire, Era::Handshake, TEXT);
        let field = wasm_hosts().against(lab.bare_loop(), 1.0 / 1.3);
        field.round_trip(report, &format!("Call, {name}, 2026-07-28"), wire, Era::Stateless, TEXT);
    }
    let field = Field::new(portable(lab)).against(lab.wassette("plain.wasm", 1), None);
    field.round_trip(report, "Call, without `pagemap_scan`", Wire::Sockets, Era::Handshake, TEXT);

    let server = lab.ours_with(&[("echo.wasm", "echo.wasm"), ("work.wasm", "work.wasm")]).calling("zzz-echo");
    let (mut client, echo) = (server.start(Wire::Sockets, Era::Handshake), server.echo(Era::Handshake, TEXT));
    client.send(&Exchange::call(Era::Handshake, "spin", json!({}), ""), 16);
    let paced =
        (0..2000).map(|_| (std::thread::sleep(std::time::Duration::from_millis(1)), time(|| client.exchange(&echo))).1);
    report.within("Call beside 16 spinning tools, 99th percentile", percentile(paced.collect(), 0.99), 0.025);
}

pub fn pipelined(lab: &Lab, report: &mut Report) {
    report.section("Pipelined calls");
    let wassette = || lab.wassette("plain.wasm", 1);
    let all = || {
        Field::new(lab.ours("echo.wasm", 1))
            .against(wassette(), 10.0)
            .against(lab.hyper_mcp(1), 5.0)
            .against(lab.typescript_sdk(), 3.0)
    };
    let growing = Field::new(lab.ours("plain.wasm", 1).calling("zzz-grow"))
        .against(wassette().map(|it| it.calling("zzz-grow")), 5.0);
    for (work, wire, field) in [
        ("Pipelined, sockets", Wire::Sockets, all().against(lab.python_sdk(), None)),
        ("Pipelined, pipes", Wire::Pipes, all()),
        ("Pipelined, a guest that grows its memory", Wire::Sockets, growing),
        ("Pipelined, without `pagemap_scan`", Wire::Sockets, Field::new(portable(lab)).against(wassette(), None)),
    ] {
        field.report(report, work, Unit::PerSecond, &field.measure(wire, Era::Handshake, TEXT, Client::pipelined));
    }
}

pub fn large(lab: &Lab, report: &mut Report) {
    report.section("Large arguments and results");
    let line = "A line of ordinary prose, with a \"quotation\" and an accent or two: café, naïve.\n";
    for kilobytes in [250, 900] {
        let text = line.repeat(kilobytes * 1000 / line.len()) + TEXT;
        let field = Field::new(lab.ours("echo.wasm", 1))
            .against(lab.wassette("plain.wasm", 1), 3.0)
            .against(lab.hyper_mcp(1), None);
        let field = field.against(lab.typescript_sdk(), None);
        field.round_trip(report, &format!("Echo of {kilobytes} KB"), Wire::Sockets, Era::Handshake, &text);
    }
    // Wassette has no image content.
    let mut client = Client::start(lab.ours("work.wasm", 1).command(), Wire::Sockets, Era::Handshake);
    for kilobytes in [70, 700] {
        let image = Exchange::call(Era::Handshake, "image", json!({ "bytes": kilobytes * 1000 }), "WlpaWlpa");
        report.row(&format!("Image of {kilobytes} KB"), Unit::Seconds, alone(&mut client, &image), &[]);
    }
}

pub fn launch(lab: &Lab, report: &mut Report) {
    report.section("Warm launch to first result");
    let field = |count| {
        Field::new(lab.ours("echo.wasm", count))
            .against(lab.wassette("plain.wasm", count), 3.0)
            .against(lab.hyper_mcp(count), 2.0)
    };
    field(1).against(lab.typescript_sdk(), None).against(lab.python_sdk(), None).launch(report, "Launch, 1 component");
    field(100).launch(report, "Launch, 100 components");
}

pub fn memory(lab: &Lab, report: &mut Report) {
    report.section("Peak resident memory");
    let field = Field::new(lab.ours("echo.wasm", 1))
        .against(lab.wassette("plain.wasm", 1), 1.0)
        .against(lab.hyper_mcp(1), None);
    let (mut idle, mut loaded, mut own) = (Vec::new(), Vec::new(), Vec::new());
    for (server, _) in &field.0 {
        // A first run compiles, and the second is the one that users see.
        let cold = server.start(Wire::Sockets, Era::Handshake);
        std::thread::sleep(std::time::Duration::from_secs(1));
        drop(cold);
        let mut client = server.start(Wire::Sockets, Era::Handshake);
        std::thread::sleep(std::time::Duration::from_secs(1));
        idle.extend(client.memory("VmHWM:"));
        (0..10).for_each(|_| _ = client.pipelined(&server.echo(Era::Handshake, TEXT)));
        loaded.extend(client.memory("VmHWM:"));
        own.extend(client.memory("RssAnon:"));
    }
    if cfg!(target_os = "linux") {
        field.report(report, "Memory, idle", Unit::Bytes, &idle);
        field.report(report, "Memory, under pipelined calls", Unit::Bytes, &loaded);
        field.without_goals().report(report, "The same, without mapped files", Unit::Bytes, &own);
    }
}
