//! Calls per second over Streamable HTTP, in the stateless era.

use std::io::{BufRead, BufReader};
use std::net::TcpStream;
use std::process::{Command, Stdio};

use super::Field;
use crate::client::{Era, Process};
use crate::http::{Load, fetch, free_address};
use crate::report::{Report, Unit};
use crate::servers::{Lab, Server, TEXT};
use crate::stats::interleaved;

const AUDIENCE: &str = "https://mcp.example.com/mcp";

/// The server's last argument is the flag that takes its address.
fn start(server: &Server, headers: &str) -> (Process, Load) {
    let address = free_address();
    let process =
        server.command().arg(address.to_string()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    (Process(process), Load::ready(address, &server.tool, server.echo(Era::Stateless, TEXT), headers))
}

pub fn run(lab: &Lab, report: &mut Report) {
    report.section("HTTP");
    let open = lab.ours("echo.wasm", 1).with(&["--no-auth", "--http"]);
    let wassette = |name, flags: &[&str]| {
        let mut server = Server { name, ..lab.wassette("plain.wasm", 1)? };
        server.arguments[0] = "serve".into();
        Some(server.with(flags).with(&["--streamable-http", "--bind-address"]))
    };
    // By default it answers with an event stream, which stalls on TCP's delayed acknowledgements.
    let field = Field::new(open).against(wassette("Wassette", &["--json-response", "true"]), 5.0);
    let field = field.against(wassette("Wassette, without `--json-response`", &[]), None);
    let mut running: Vec<_> = field.0.iter().map(|(server, _)| start(server, "")).collect();
    for (connections, work) in [(1, "HTTP, 1 connection"), (32, "HTTP, 32 connections"), (256, "HTTP, 256 connections")]
    {
        let figures = interleaved(&mut running, |(_, load)| load.calls_per_second(connections));
        field.report(report, work, Unit::PerSecond, &figures);
    }

    let (_issuer, issuer, token) = start_issuer(lab);
    let config = lab.folder().join("config.toml");
    std::fs::write(
        &config,
        format!("[auth]\nissuer = '{issuer}'\naudience = '{AUDIENCE}'\nrequests_per_minute = 100_000_000"),
    )
    .unwrap();
    let guarded = lab.ours("echo.wasm", 1).with(&["--config", config.to_str().unwrap(), "--http"]);
    let without_metrics = lab.folder().join("config.toml");
    std::fs::write(&without_metrics, "http.metrics = false").unwrap();
    let bare = lab.ours("echo.wasm", 1).with(&["--config", without_metrics.to_str().unwrap(), "--no-auth", "--http"]);
    let mut running = [start(&guarded, &format!("Authorization: Bearer {token}\r\n")), start(&bare, "")];
    let figures = interleaved(&mut running, |(_, load)| load.calls_per_second(32));
    report.row(
        "HTTP with OAuth, rate limits and metrics, 32 connections",
        Unit::PerSecond,
        figures[0],
        &[("ours, without them", figures[1], Some(0.85))],
    );
}

/// The team tests' issuer, its URL, and a token from it.
fn start_issuer(lab: &Lab) -> (Process, String, String) {
    let mut command = Command::new(lab.toolchain("node/bin/node"));
    command.arg(lab.root.join("tests/team/issuer.mjs")).stdin(Stdio::piped()).stderr(Stdio::piped());
    let (mut issuer, mut line) = (Process(command.spawn().unwrap()), String::new());
    BufReader::new(issuer.0.stderr.as_mut().unwrap()).read_line(&mut line).unwrap();
    let address = line.split_once("http://").unwrap().1.trim();
    let claims = format!("%7B%22sub%22:%22bench%22,%22aud%22:%22{AUDIENCE}%22%7D");
    let request = format!("GET /mint?claims={claims} HTTP/1.1\r\nHost: {address}\r\n\r\n");
    let response = String::from_utf8(fetch(&mut TcpStream::connect(address).unwrap(), &request)).unwrap();
    let token = response.lines().find(|line| line.starts_with("ey")).unwrap();
    (issuer, format!("http://{address}"), token.into())
}
