//! Outgoing HTTP, against servers that the tests start on loopback.

use std::io::{self, Write};

use crate::harness::*;

fn granting(mock: &Mock) -> Setup {
    probe_with(&format!("net = ['{}']", mock.address))
}

#[track_caller]
fn fetch(host: &TestHost, url: &str) -> ToolResult {
    host.call("fetch", json!({ "url": url }))
}

fn echo_body(request: &Request, out: &mut dyn Write) -> io::Result<()> {
    respond(out, 201, &[], &request.body)
}

#[test]
fn a_granted_host_gets_the_request_as_written_on_one_pooled_connection() {
    let mock = Mock::start(echo_body);
    let host = granting(&mock).start();
    for _ in 0..5 {
        let arguments = json!({ "url": mock.url("/a%20b?q=1"), "body": "héllo", "headers": { "x-mine": "yes" } });
        assert_eq!(host.call("fetch", arguments).text(), "201 héllo");
    }
    let last = mock.requests().pop().unwrap();
    assert_eq!(
        (last.method.as_str(), last.target.as_str(), last.header("x-mine")),
        ("POST", "/a%20b?q=1", Some("yes"))
    );
    assert!(last.connection < 4, "every call opened a connection");
}

#[test]
fn any_other_destination_is_denied_with_the_grant_command() {
    let (granted, other) = (Mock::replying("granted"), Mock::replying("other"));
    for setup in [probe(), granting(&granted)] {
        let denied = fetch(&setup.start(), &other.url("/"));
        denied.assert_error_mentions(["mcp-wasm-host grant", &format!("--net {}", other.address)]);
    }
    let disguised = format!("http://{}@{}/", granted.address, other.address);
    assert!(fetch(&granting(&granted).start(), &disguised).is_error());
    assert!(other.requests().is_empty());

    // On a shared server, `Host` would choose another site.
    granting(&granted).start().call("fetch", json!({ "url": granted.url("/"), "headers": { "host": "localhost" } }));
    assert!(granted.requests().iter().all(|request| request.header("host") != Some("localhost")));
}

#[test]
fn loopback_is_reached_only_when_granted_as_such() {
    let mock = Mock::replying("here");
    let url = |name: &str| format!("http://{name}:{}/", mock.address.port());
    let host = probe_with("net = ['*']").start();
    for name in ["127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]"] {
        assert!(fetch(&host, &url(name)).is_error(), "{name}");
    }
    assert!(mock.requests().is_empty());
    for name in ["127.0.0.1", "localhost"] {
        assert_eq!(fetch(&probe_with(&format!("net = ['{name}']")).start(), &url(name)).text(), "200 here");
    }
}

#[test]
fn every_redirect_is_checked() {
    let target = Mock::replying("moved here");
    let location = target.url("/");
    let first = Mock::start(move |_, out| respond(out, 302, &[("location", &location)], ""));
    let host = granting(&first).start();
    fetch(&host, &first.url("/")).assert_error_mentions([format!("--net {}", target.address)]);
    assert!(target.requests().is_empty());

    host.setup.set_config("components.probe.net = ['127.0.0.1']");
    host.await_text("fetch", json!({ "url": first.url("/") }), "200 moved here");
}

#[test]
fn a_pooled_connection_serves_neither_another_component_nor_a_revoked_grant() {
    let mock = Mock::replying("here");
    let host = granting(&mock).file("twin.wasm", component("probe")).start();
    let arguments = json!({ "url": mock.url("/") });
    host.call("probe_fetch", arguments.clone()).success();
    host.call("twin_fetch", arguments.clone()).assert_error_mentions(["grant"]);
    host.setup.set_config("");
    eventually("the grant is gone", || host.call("probe_fetch", arguments.clone()).all_text().contains("--net"));
}

#[test]
fn https_needs_a_certificate_that_the_system_trusts() {
    let (trusted, untrusted) = (Mock::tls(echo_body), Mock::tls(echo_body));
    let setup = probe_with("net = ['127.0.0.1']");
    let store = setup.root().join("authority.pem");
    setup.put(&store, trusted.authority.as_ref().unwrap());
    let host = setup.env("SSL_CERT_FILE", store).start();
    assert_eq!(host.call("fetch", json!({ "url": trusted.url("/"), "body": "private" })).text(), "201 private");
    let refused = fetch(&host, &untrusted.url("/"));
    assert!(refused.is_error() && refused.all_text().to_lowercase().contains("certificate"), "{refused:?}");
    assert!(untrusted.requests().is_empty());
}

#[test]
fn the_systems_proxy_is_used_and_the_destination_is_what_is_checked() {
    let (granted, other) = (Mock::replying("direct"), Mock::replying("direct"));
    let proxy =
        Mock::start(|request, out| respond(out, if request.method == "CONNECT" { 502 } else { 200 }, &[], "proxied"));
    let setup = granting(&granted).env("HTTP_PROXY", proxy.url("")).env("HTTPS_PROXY", proxy.url(""));
    let host = setup.start();
    assert_eq!(fetch(&host, &granted.url("/path")).text(), "200 proxied");
    assert!(fetch(&host, &format!("https://{}/", granted.address)).is_error());
    for denied in [&other, &proxy] {
        fetch(&host, &denied.url("/")).assert_error_mentions(["grant"]);
    }
    let targets: Vec<_> = proxy.requests().into_iter().map(|request| request.target).collect();
    assert_eq!(targets, [granted.url("/path"), granted.address.to_string()]);

    assert_eq!(fetch(&setup.env("NO_PROXY", "127.0.0.1").start(), &granted.url("/")).text(), "200 direct");
}

#[test]
fn raw_sockets_stay_closed_even_to_a_granted_host() {
    let mock = Mock::replying("here");
    let host = probe_with("net = ['127.0.0.1', 'localhost']").start();
    for (action, port) in [("tcp", mock.address.port()), ("udp", 0), ("resolve", 0)] {
        assert!(host.call(action, json!({ "port": port })).is_error(), "{action}");
    }
    fetch(&host, &mock.url("/")).success();
    assert_eq!(mock.requests()[0].connection, 0);
}

#[test]
fn a_reply_that_never_ends_is_stopped() {
    let mock = Mock::start(|request, out| {
        if request.target != "/silent" {
            out.write_all(b"HTTP/1.1 200 OK\r\n")?;
            out.write_all(if request.target == "/headers" { b"x-long: " } else { b"\r\n" })?;
        }
        while ["/body", "/headers"].contains(&request.target.as_str()) {
            out.write_all(&[b'x'; 1 << 16])?;
        }
        Ok(())
    });
    let host = granting(&mock).flags(["--timeout", "1s"]).start();
    for path in ["/silent", "/stalled"] {
        fetch(&host, &mock.url(path)).assert_error_mentions(["limits.timeout"]);
    }
    let host = granting(&mock).flags(UNLIMITED).start();
    for path in ["/body", "/headers"] {
        assert!(host.call("fetch", json!({ "url": mock.url(path), "discard": true })).is_error(), "{path}");
        host.assert_healthy();
    }
    host.server.assert_peak_below(150);
}
