//! `fetch`, against servers on loopback.

use std::sync::Barrier;

use super::*;

fn fetcher(granted: &[&Mock]) -> TestHost {
    let hosts: Vec<_> = granted.iter().map(|mock| mock.address.to_string()).collect();
    fixture("fetcher.ts").config(&format!("[components.fetcher]\nnet = {hosts:?}")).start()
}

#[test]
fn a_request_and_its_response_arrive_whole() {
    let mock = Mock::start(|request, out| match request.target.as_str() {
        "/empty" => respond(out, 204, &[], ""),
        // "hi", gzipped.
        "/zipped" => {
            let zipped = b"\x1f\x8b\x08\0\0\0\0\0\0\x03\xcb\xc8\x04\0\xac\x2a\x93\xd8\x02\0\0\0";
            respond(out, 200, &[("content-encoding", "gzip")], zipped)
        }
        _ => respond(out, 404, &[("x-tag", "a"), ("x-tag", "b")], &request.body),
    });
    let host = fetcher(&[&mock]);
    let request = |path, init: Value| host.call("request", json!({ "url": mock.url(path), "init": init })).structured();

    let response = request("/a#b", json!({ "method": "put", "headers": { "X-Key": "k" }, "body": "é" }));
    let expected =
        json!({ "status": 404, "ok": false, "redirected": false, "url": mock.url("/a"), "tag": "a, b", "text": "é" });
    assert_eq!(response, expected);
    let sent = &mock.requests()[0];
    assert_eq!(
        (sent.method.as_str(), sent.header("x-key"), sent.header("content-length")),
        ("PUT", Some("k"), Some("2"))
    );

    assert_eq!(request("/empty", json!({}))["status"], 204);
    assert_eq!(request("/zipped", json!({}))["text"], "hi");
}

#[test]
fn forms_and_large_bodies_are_sent() {
    let mock = Mock::replying("");

    fetcher(&[&mock]).call("bodies", json!({ "url": mock.url("/") })).success();

    let [query, form, large] = &mock.requests()[..] else { panic!("expected three requests") };
    assert_eq!(query.body, b"q=a+b");
    assert_mentions(form.header("content-type").unwrap(), ["multipart/form-data; boundary="]);
    assert_mentions(&String::from_utf8_lossy(&form.body), ["filename=\"a.txt\"", "in a blob"]);
    assert_eq!(large.body.len(), 3 << 20);
}

#[test]
fn redirects_are_followed_to_granted_hosts_without_credentials() {
    let (other, denied) = (Mock::replying("arrived"), Mock::replying("never sent"));
    let [other_url, denied_url] = [other.url("/end"), denied.url("/")];
    let mock = Mock::start(move |request, out| match request.target.as_str() {
        "/keep" => respond(out, 307, &[("location", "see")], "moved"),
        "/see" => respond(out, 303, &[("location", &other_url)], ""),
        "/away" => respond(out, 302, &[("location", &denied_url)], ""),
        _ => respond(out, 302, &[("location", "/loop")], ""),
    });
    let host = fetcher(&[&mock, &other]);
    let request = |path, init: Value| host.call("request", json!({ "url": mock.url(path), "init": init }));

    let post = json!({ "method": "POST", "body": "b", "headers": { "authorization": "secret" } });
    let response = request("/keep", post).structured();
    assert_eq!([&response["text"], &response["redirected"]], [&json!("arrived"), &json!(true)]);
    let (second, third) = (&mock.requests()[1], &other.requests()[0]);
    assert_eq!(
        (second.method.as_str(), &second.body[..], second.header("authorization")),
        ("POST", &b"b"[..], Some("secret"))
    );
    assert_eq!((third.method.as_str(), &third.body[..], third.header("authorization")), ("GET", &b""[..], None));

    assert_eq!(request("/see", json!({ "redirect": "manual" })).structured()["status"], 303);
    request("/loop", json!({})).assert_error_mentions(["20 redirects", "fetcher.ts:8"]);
    request("/away", json!({})).assert_error_mentions(["--net", &denied.address.to_string()]);
    let upload = json!({ "url": denied.url("/"), "init": { "method": "POST", "body": "b".repeat(200_000) } });
    host.call("request", upload).assert_error_mentions(["--net"]);
    assert!(denied.requests().is_empty());
}

#[test]
fn requests_run_at_the_same_time() {
    let both_arrived = Barrier::new(2);
    let mock = Mock::start(move |_, out| {
        both_arrived.wait();
        respond(out, 200, &[], vec![0; 3 << 20])
    });

    let lengths = fetcher(&[&mock]).call("together", json!({ "urls": [mock.url("/a"), mock.url("/b")] }));

    assert_eq!(lengths.structured(), json!({ "result": [3 << 20, 3 << 20] }));
}

#[test]
fn an_unfinished_response_can_be_read_abandoned_or_timed_out() {
    let mock = Mock::start(|request, out| {
        if request.target != "/silent" {
            out.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 100\r\n\r\nstart")?;
        }
        if request.target == "/broken" { Err(std::io::ErrorKind::Other.into()) } else { Ok(()) }
    });
    let host = fetcher(&[&mock]);
    let call = |tool, path| host.call(tool, json!({ "url": mock.url(path) }));

    call("impatient", "/silent").assert_error_mentions(["TimeoutError"]);
    call("impatient", "/slow").assert_error_mentions(["TimeoutError"]);
    assert_eq!(call("first_chunk", "/slow").text(), "start");
    call("request", "/broken").assert_error_mentions(["TypeError", &mock.address.to_string()]);
}

#[test]
fn requests_leave_no_handles_behind() {
    let mock = Mock::replying("unread");
    let host = fetcher(&[&mock]);

    for _ in 0..5 {
        assert_eq!(host.call("many", json!({ "url": mock.url("/"), "times": 300 })).text(), "300");
    }
}
