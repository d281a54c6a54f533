//! What Streamable HTTP adds: its guards, sessions, bounds and shutdown.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;

use crate::harness::*;

/// A server, and requests to it that are valid until a test changes a header.
struct Endpoint {
    host: TestHost,
    url: String,
    bearer: String,
}

impl Endpoint {
    fn new(setup: Setup) -> Self {
        let host = setup.transport(Transport::Http).start();
        Self { url: host.server.url(), bearer: format!("Bearer {}", host.setup.http_token().unwrap()), host }
    }

    fn send(&self, method: &str, changes: &[(&str, &str)], body: &str) -> HttpReply {
        let accept = ("accept", "application/json, text/event-stream");
        let valid = [("authorization", self.bearer.as_str()), ("content-type", "application/json"), accept];
        http(method, &self.url, &[&valid, changes].concat(), body)
    }

    fn stateless(&self, changes: &[(&str, &str)], params: Value) -> HttpReply {
        let name = params["name"].as_str().unwrap();
        let valid = [("mcp-protocol-version", MODERN), ("mcp-method", "tools/call"), ("mcp-name", name)];
        self.send(
            "POST",
            &[&valid, changes].concat(),
            &Peer::new(MODERN).request(1, "tools/call", params.clone()).to_string(),
        )
    }

    fn initialize(&self) -> HttpReply {
        let peer = Peer::new(LEGACY);
        self.send("POST", &[], &peer.request(1, "initialize", peer.greeting().1).to_string())
    }

    fn ping(&self, session: &str) -> u16 {
        self.send("POST", &[("mcp-session-id", session)], &Peer::new(LEGACY).request(2, "ping", json!({})).to_string())
            .status()
    }

    fn address(&self) -> &str {
        self.url.trim_start_matches("http://").trim_end_matches("/mcp")
    }
}

#[test]
fn a_request_that_fails_a_guard_runs_nothing() {
    let endpoint = Endpoint::new(probe());
    let (own_origin, longer) = (format!("http://{}", endpoint.address()), format!("{}x", endpoint.bearer));
    let cases = [
        ("authorization", "", 401),
        ("authorization", "Bearer wrong", 401),
        ("authorization", &longer, 401),
        ("authorization", &endpoint.bearer[..endpoint.bearer.len() - 1], 401),
        ("host", "elsewhere.example", 403),
        ("host", "localhost.elsewhere.example", 403),
        ("origin", "http://elsewhere.example", 403),
        ("origin", "http://127.0.0.1.elsewhere.example", 403),
        ("origin", "null", 403),
        ("content-type", "text/plain", 415),
        ("mcp-method", "tools/list", 400),
        ("mcp-name", "echo", 400),
        ("mcp-name", "", 400),
        ("mcp-protocol-version", LEGACY, 400),
        ("origin", &own_origin, 200),
        ("host", "localhost", 200),
    ];
    for (name, value, status) in cases {
        let reply = endpoint.stateless(&[(name, value)], json!({ "name": "increment" }));
        assert_eq!(reply.status(), status, "{name}: {value}");
        assert_eq!(reply.header("www-authenticate").is_some(), status == 401, "{name}: {value}");
        reply.text();
    }
    assert_eq!(endpoint.host.call("increment", json!({})).text(), "3");
    for method in ["GET", "DELETE"] {
        assert_eq!(endpoint.send(method, &[("authorization", "")], "").status(), 401);
    }
}

#[test]
fn the_configuration_can_allow_other_hosts_and_origins() {
    let endpoint = Endpoint::new(probe().config("[http]\nhosts = ['mcp.example']\norigins = ['https://app.example']"));
    for (origin, status) in [("https://app.example", 200), ("http://app.example", 403)] {
        let reply = endpoint.stateless(&[("host", "mcp.example"), ("origin", origin)], json!({ "name": "echo" }));
        assert_eq!(reply.status(), status, "{origin}");
    }
}

#[test]
fn the_token_is_made_once_kept_private_and_never_logged() {
    let endpoint = Endpoint::new(probe());
    let setup = &endpoint.host.setup;
    let token = setup.http_token().unwrap();
    assert_eq!(Endpoint::new(setup.clone()).bearer, endpoint.bearer);
    assert_ne!(Setup::empty().http_token().unwrap(), token);
    assert_mentions(setup.run(["token"]).success(), ["http://127.0.0.1:8931/mcp"]);

    let mut holders = files_under(&setup.home().join("data"));
    holders.retain(|path| !path.is_symlink() && std::fs::read_to_string(path).is_ok_and(|text| text.contains(&token)));
    assert_eq!(holders[0].metadata().unwrap().permissions().mode() & 0o077, 0);
    assert!(token.len() >= 32 && !endpoint.host.server.log().contains(&token));
}

#[test]
fn no_auth_works_on_loopback_only_and_keeps_the_other_guards() {
    let endpoint = Endpoint::new(probe().flags(["--no-auth"]));
    for (origin, status) in [("", 200), ("http://elsewhere.example", 403)] {
        assert_eq!(
            endpoint.stateless(&[("authorization", ""), ("origin", origin)], json!({ "name": "echo" })).status(),
            status
        );
    }
    let setup = Setup::empty();
    let refused =
        Server::spawn(setup.command(["--http", "0.0.0.0:0", "--no-auth"]).stderr(std::process::Stdio::piped()));
    refused.log_line(["--no-auth", "loopback"]);
    assert!(!refused.exit_status().success());
}

#[test]
fn health_needs_no_token_and_an_address_in_use_is_named() {
    let endpoint = Endpoint::new(Setup::empty());
    assert_eq!(http("GET", &endpoint.url.replace("/mcp", "/healthz"), &[], "").status(), 200);
    endpoint.host.setup.run(["--http", endpoint.address()]).assert_failure_mentions([endpoint.address()]);
}

#[test]
fn sessions_are_checked_ended_and_bounded() {
    let endpoint = Endpoint::new(Setup::empty().config("http.sessions = 4"));
    let open = || endpoint.initialize().header("mcp-session-id").map(str::to_owned);
    let session = open().unwrap();
    assert_eq!([endpoint.ping(&session), endpoint.ping("made-up"), endpoint.ping("")], [200, 404, 400]);
    assert!(endpoint.send("DELETE", &[("mcp-session-id", &session)], "").status() < 300);
    assert_eq!(endpoint.ping(&session), 404);

    let sessions: Vec<_> = (0..20).filter_map(|_| open()).collect();
    assert!((1..=4).contains(&sessions.iter().filter(|session| endpoint.ping(session) == 200).count()));
}

#[test]
fn bad_and_oversized_bodies_are_refused() {
    let endpoint = Endpoint::new(probe().config("server.request = '64KiB'"));
    let reply = endpoint.send("POST", &[], "{");
    assert_eq!(reply.status(), 400);
    assert_eq!(reply.messages().next().unwrap()["error"]["code"], -32700);

    let endless_chunk = format!("transfer-encoding: chunked\r\n\r\nffffff\r\n{}", "x".repeat(70_000));
    for rest in ["content-length: 1000000000\r\n\r\n", &endless_chunk] {
        let mut stream = TcpStream::connect(endpoint.address()).unwrap();
        let headers =
            format!("host: localhost\r\nauthorization: {}\r\ncontent-type: application/json", endpoint.bearer);
        stream.write_all(format!("POST /mcp HTTP/1.1\r\n{headers}\r\n{rest}").as_bytes()).unwrap();
        let mut status = [0; 12];
        stream.set_read_timeout(Some(PATIENCE)).and_then(|()| stream.read_exact(&mut status)).unwrap();
        assert_eq!(String::from_utf8_lossy(&status), "HTTP/1.1 413");
    }
    endpoint.host.assert_healthy();
}

#[test]
fn stalled_connections_and_uploads_keep_nobody_out() {
    let endpoint = Endpoint::new(probe());
    let head = format!(
        "POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: {}\r\ncontent-type: application/json\r\n",
        endpoint.bearer
    );
    let starts = [
        String::new(),
        head.clone(),
        format!("{head}content-length: 16000000\r\n\r\n{{"),
        format!("{head}transfer-encoding: chunked\r\n\r\n"),
    ];
    let stall = |start: &String| {
        let mut stream = TcpStream::connect(endpoint.address()).unwrap();
        stream.write_all(start.as_bytes()).and_then(|()| stream.set_nonblocking(true)).unwrap();
        stream
    };
    let stalled: Vec<_> = starts.iter().cycle().take(48).map(stall).collect();
    endpoint.host.assert_healthy();
    endpoint.host.assert_healthy();
    assert!(stalled.iter().all(|stream| stream.peek(&mut [0]).is_err()), "the calls had to wait for a time-out");
}

#[test]
fn closing_a_stateless_stream_or_cancelling_in_a_session_stops_the_guest() {
    let endpoint = Endpoint::new(probe().config("server.calls = 1").flags(UNLIMITED));
    let params =
        json!({ "name": "steps", "arguments": { "steps": [["progress"], ["spin"]] }, "_meta": { "progressToken": 1 } });
    assert_eq!(endpoint.stateless(&[], params).messages().next().unwrap()["method"], "notifications/progress");
    endpoint.host.assert_healthy();

    endpoint.host.cancel(endpoint.host.begin_running(json!([["spin"]])));
    endpoint.host.assert_healthy();
    endpoint.host.assert_quiet();
}

#[test]
fn a_full_queue_refuses_clearly() {
    let host = probe().config("[server]\ncalls = 1\nqueue = 1").flags(UNLIMITED).transport(Transport::Http).start();
    let running = host.begin_running(json!([["sleep"]]));
    (0..2).for_each(|_| _ = host.begin_call("echo", json!({ "text": "waited" })));
    assert_mentions(&host.take("a refusal", |_| true).to_string(), ["server.queue"]);
    host.cancel(running);
    assert_eq!(host.take("the queued call's result", |_| true)["result"]["content"][0]["text"], "waited");
}

#[test]
fn shutdown_lets_running_calls_finish_and_ends_open_streams() {
    for era in ERAS {
        let host = probe().transport(Transport::Http).revision(era).start();
        host.listen(&[]);
        let running = host.begin_running(json!([["sleep", { "ms": 300 }]]));
        host.server.signal(Signal::TERM);
        assert_eq!(host.finish_call(running).text(), "done");
        assert!(host.server.exit_status().success());
    }
}

#[test]
fn only_a_trusted_page_passes_a_browsers_preflight() {
    let endpoint = Endpoint::new(probe().config("http.origins = ['https://app.example']"));
    for (origin, allowed) in [("https://app.example", Some("https://app.example")), ("https://other.example", None)] {
        let preflight = http("OPTIONS", &endpoint.url, &[("origin", origin)], "");
        assert_eq!(preflight.header("access-control-allow-origin"), allowed);
        let reply = endpoint.stateless(&[("origin", origin)], json!({ "name": "echo" }));
        assert_eq!(reply.header("access-control-allow-origin"), allowed);
    }
}
