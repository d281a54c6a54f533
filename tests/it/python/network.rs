//! Python's HTTP clients, over the host's `wasi:http`.

use std::sync::{Barrier, mpsc};

use super::{evaluate, evaluator, run_code};
use crate::harness::*;

fn granting(mock: &Mock) -> Setup {
    evaluator().config(&format!("[components.evaluate]\nnet = ['{}']", mock.address))
}

/// Redirects `/old` with a cookie, echoes the body at `/echo`, and knows nothing else.
fn service() -> Mock {
    Mock::start(|request, out| match request.target.as_str() {
        "/old" => respond(out, 302, &[("Location", "/echo"), ("Set-Cookie", "seen=yes")], ""),
        "/echo" => respond(out, 200, &[("X-Cookie", request.header("cookie").unwrap_or("none"))], &request.body),
        _ => respond(out, 404, &[], "no such page"),
    })
}

#[test]
fn urllib_posts_follows_redirects_and_raises_its_own_errors() {
    let mock = service();
    let code = "from urllib.error import HTTPError
from urllib.request import HTTPCookieProcessor, build_opener, urlopen
big = bytes(range(256)) * 12_000
moved = build_opener(HTTPCookieProcessor()).open('URL/old')
result = [urlopen('URL/echo', big).read() == big, urlopen('URL/echo', iter([b'a', b'b'])).read().decode()]
result += [moved.url.removeprefix('URL'), moved.headers['X-Cookie']]
try:
    urlopen('URL/missing')
except HTTPError as error:
    result += [error.code, error.reason, error.read().decode()]";

    let result = evaluate(&granting(&mock).start(), &code.replace("URL", &mock.url("")));
    assert_eq!(result, json!([true, "ab", "/echo", "seen=yes", 404, "Not Found", "no such page"]));
}

#[test]
fn the_bundled_clients_work() {
    let mock = service();
    let host = granting(&mock).start();

    for client in ["httpx.Client(follow_redirects=True)", "httpx2.Client(follow_redirects=True)", "requests.Session()"]
    {
        let code = format!(
            "import httpx, httpx2, requests
with {client} as client:
    result = [client.post('URL/echo', json={{'é': 1}}).json(), client.get('URL/old').headers['x-cookie']]
    result += [client.get('URL/missing').status_code, client.get('URL/missing').text]"
        );
        let result = evaluate(&host, &code.replace("URL", &mock.url("")));
        assert_eq!(result, json!([{ "é": 1 }, "seen=yes", 404, "no such page"]), "{client}");
    }
}

#[test]
fn https_needs_no_ssl_module() {
    let mock = Mock::tls(|_, out| respond(out, 200, &[], "private"));
    let setup = granting(&mock);
    setup.put(setup.root().join("authority.pem"), mock.authority.as_ref().unwrap());
    let host = setup.clone().env("SSL_CERT_FILE", setup.root().join("authority.pem")).start();
    let code = "import httpx, requests, urllib.request
result = [urllib.request.urlopen('URL').read().decode(), httpx.get('URL').text, requests.get('URL').text]";

    assert_eq!(evaluate(&host, &code.replace("URL", &mock.url("/"))), json!(["private", "private", "private"]));
}

#[test]
fn a_redirect_to_a_host_that_is_not_granted_is_refused_with_the_grant_command() {
    let other = Mock::replying("secret");
    let location = other.url("/");
    let mock = Mock::start(move |_, out| respond(out, 302, &[("Location", &location)], ""));

    run_code(&granting(&mock).start(), &format!("import urllib.request; urllib.request.urlopen('{}')", mock.url("/")))
        .assert_error_mentions(["URLError", "is not granted", &format!("--net {}", other.address)]);
    assert!(other.requests().is_empty());
}

#[test]
fn async_requests_are_in_flight_together() {
    let both_arrived = Barrier::new(2);
    let mock = Mock::start(move |request, out| {
        both_arrived.wait();
        respond(out, 200, &[], &request.target)
    });
    let code = "import asyncio, httpx
async with httpx.AsyncClient(base_url='URL', timeout=None) as client:
    result = [response.text for response in await asyncio.gather(client.get('/a'), client.get('/b'))]";

    assert_eq!(evaluate(&granting(&mock).start(), &code.replace("URL", &mock.url(""))), json!(["/a", "/b"]));
}

#[test]
fn timeouts_end_a_request_that_stalls_before_or_inside_its_body() {
    let (_until_the_test_ends, ended) = mpsc::channel::<()>();
    let ended = std::sync::Mutex::new(ended);
    let mock = Mock::start(move |request, out| {
        if request.target == "/inside" {
            out.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")?;
            out.flush()?;
        }
        ended.lock().unwrap().recv().map_err(std::io::Error::other)
    });
    let host = granting(&mock).start();

    for path in ["/before", "/inside"] {
        for (code, error) in [
            ("import urllib.request; urllib.request.urlopen('URL', timeout=0.05)", "TimeoutError"),
            ("import requests; requests.get('URL', timeout=0.05)", "ReadTimeout"),
            ("import httpx; await httpx.AsyncClient(timeout=0.05).get('URL')", "ReadTimeout"),
            ("import asyncio, httpx; await asyncio.wait_for(httpx.AsyncClient().get('URL'), 0.05)", "TimeoutError"),
        ] {
            run_code(&host, &code.replace("URL", &mock.url(path))).assert_error_mentions([error]);
        }
    }
}
