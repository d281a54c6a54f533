//! Lines on stdio as real clients send them: odd, broken, huge, batched, or too many.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

use crate::harness::*;

fn ping(id: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"ping"}}"#)
}

#[test]
fn marks_line_endings_blank_lines_and_split_writes_are_served() {
    for transport in [Transport::Pipes, Transport::Sockets] {
        let host = Setup::empty().transport(transport).spawn();
        host.send_bytes(format!("\u{feff}{}\r\n\r\n\n \t\n{}\n", ping("1"), ping("2")));
        for byte in format!("{}\n", ping("\"é\"")).bytes() {
            host.send_bytes([byte]);
        }
        host.send_bytes(ping("4"));
        host.close_stdin();
        for id in [json!(1), json!(2), json!("é"), json!(4)] {
            assert_eq!(host.response(id)["result"], json!({}));
        }
        assert!(host.server.exit_status().success());
        assert!(host.unread().is_empty(), "{:?}", host.unread());
    }
}

#[test]
fn a_broken_line_gets_an_error_and_the_next_is_served() {
    let nested = "[".repeat(10_000) + &"]".repeat(10_000);
    let deep_call = format!(
        r#"{{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{{"name":"echo","arguments":{{"a":{nested}}}}}}}"#
    );
    let host = probe().start();
    let cases: [(&[u8], i64, Value); 11] = [
        (b"{", -32700, Value::Null),
        (b"hello", -32700, Value::Null),
        (b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"\xff\"}", -32700, Value::Null),
        (b"5", -32600, Value::Null),
        (b"[]", -32600, Value::Null),
        (br#"{"id":1,"method":"ping"}"#, -32600, json!(1)),
        (br#"{"jsonrpc":"1.0","id":2,"method":"ping"}"#, -32600, json!(2)),
        (br#"{"jsonrpc":"2.0","id":3,"method":5}"#, -32600, json!(3)),
        (br#"{"jsonrpc":"2.0","id":4}"#, -32600, json!(4)),
        (br#"{"jsonrpc":"2.0","id":{},"method":"ping"}"#, -32600, Value::Null),
        (br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#, -32600, Value::Null),
    ];
    for (line, code, id) in cases {
        host.send_bytes([line, b"\n"].concat());
        let reply = host.take("a reply", |_| true);
        assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), &id), "{}", String::from_utf8_lossy(line));
        host.assert_healthy();
    }
    for line in [nested, deep_call] {
        host.send_bytes(line + "\n");
        let reply = host.take("a reply", |_| true);
        assert!(reply["error"].is_object() || reply["result"]["isError"] == true, "{}", tail(&reply.to_string()));
        host.assert_healthy();
    }
}

#[test]
fn an_id_comes_back_exactly_as_sent() {
    let host = Setup::empty().start();
    for id in
        ["0", "-1", "\"\"", "\"1\"", "\"a\\\"b\"", "9007199254740993", "123456789012345678901234567890", "1.5", "1.0"]
    {
        host.send_bytes(ping(id) + "\n");
        let reply = host.take("a reply", |_| true);
        assert_eq!((reply["id"].to_string().as_str(), &reply["result"]), (id, &json!({})));
    }
}

#[test]
fn notifications_and_stray_responses_get_no_reply() {
    let host = probe().start();
    host.notify("notifications/unheard_of", json!({}));
    host.notify("notifications/cancelled", json!({ "requestId": [] }));
    host.notify("tools/call", json!({ "name": "echo" }));
    host.send(&json!({ "jsonrpc": "2.0", "id": 99, "result": {} }));
    host.send(&json!({ "jsonrpc": "2.0", "id": null, "error": { "code": -32700, "message": "What?" } }));
    host.assert_healthy();
    host.assert_quiet();
}

#[test]
fn batches_are_served_in_the_revision_that_has_them() {
    let notification = json!({ "jsonrpc": "2.0", "method": "notifications/unheard_of" });
    let call = |id, text| {
        Peer::new(LEGACY).request(id, "tools/call", json!({ "name": "echo", "arguments": { "text": text } }))
    };
    for transport in [Transport::Pipes, Transport::Http] {
        let host = probe().revision("2025-03-26").transport(transport).start();
        host.send(&json!([notification]));
        host.send(&json!([call("a", "first"), notification, 5, call("b", "second")]));
        let replies = host.take("the batch's replies", Value::is_array);
        let reply = |id: Value| replies.as_array().unwrap().iter().find(|reply| reply["id"] == id).unwrap();
        assert_eq!(replies.as_array().unwrap().len(), 3, "{replies}");
        assert_eq!(reply(json!("a"))["result"]["content"][0]["text"], "first");
        assert_eq!(reply(json!("b"))["result"]["content"][0]["text"], "second");
        assert_eq!(reply(Value::Null)["error"]["code"], -32600);
        host.assert_quiet();
    }
    let host = probe().start();
    host.send(&json!([call("a", "first")]));
    assert_eq!(host.take("a refusal", |_| true)["error"]["code"], -32600);
}

#[test]
fn a_request_over_the_limit_is_refused_without_being_buffered() {
    let host = probe().start();
    host.send_bytes(r#"{"jsonrpc":"2.0","id":"huge","method":"tools/call","params":{"name":"echo","arguments":{"a":""#);
    let mebibyte = vec![b'x'; 1 << 20];
    (0..300).for_each(|_| host.send_bytes(&mebibyte));
    host.send_bytes("\"}}}\n");
    let refusal = host.take("a refusal", |_| true);
    assert_mentions(&refusal["error"]["message"].to_string(), ["server.request"]);
    assert_eq!(refusal["id"], "huge");
    host.server.assert_peak_below(150);
    assert_eq!(host.call("echo", json!({ "text": "fits", "padding": "x".repeat(15 << 20) })).text(), "fits");
}

#[test]
fn a_flood_of_calls_is_answered_in_full() {
    let host = probe().config("server.queue = 8").transport(Transport::Sockets).start();
    let calls: Vec<_> = (0..3000).map(|index| host.begin_call("echo", json!({ "text": index.to_string() }))).collect();
    for (index, id) in calls.into_iter().enumerate() {
        assert_eq!(host.finish_call(id).text(), index.to_string());
    }
}

#[test]
fn a_client_that_stops_reading_meets_back_pressure_and_loses_nothing() {
    const FLOOD: usize = 100_000;
    let big_result = json!({ "name": "echo", "arguments": { "text": "x", "times": 20_000 } });
    for (method, params) in [("tools/call", big_result), ("tools/list", json!({})), ("nothing", json!({}))] {
        let ((its_input, mut input), (output, its_output)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
        let setup = probe();
        let server = Server::spawn(setup.serve_command().stdin(its_input).stdout(its_output).stderr(Stdio::null()));
        let (sent, stop) = (AtomicUsize::new(0), AtomicBool::new(false));
        let mut replies = BufReader::new(output).split(b'\n');
        let request = |id: usize| format!("{}\n", Peer::new(MODERN).request(id, method, params.clone()));
        input.write_all(request(FLOOD).as_bytes()).unwrap();
        replies.next().unwrap().unwrap();
        std::thread::scope(|scope| {
            let (sent, stop) = (&sent, &stop);
            let writer = scope.spawn(move || {
                for id in (0..FLOOD).take_while(|_| !stop.load(Ordering::SeqCst)) {
                    input.write_all(request(id).as_bytes()).unwrap();
                    sent.fetch_add(1, Ordering::SeqCst);
                }
                input
            });
            eventually("the server stops reading", || {
                let before = sent.load(Ordering::SeqCst);
                std::thread::sleep(Duration::from_millis(500));
                before == sent.load(Ordering::SeqCst)
            });
            stop.store(true, Ordering::SeqCst);
            let reader = scope.spawn(|| replies.count());
            let input = writer.join().unwrap();
            server.assert_peak_below(250);
            drop(input);
            assert_eq!(reader.join().unwrap(), sent.load(Ordering::SeqCst), "{method}");
        });
        assert!(sent.into_inner() < FLOOD, "the server read every {method} although it could not answer");
    }
}

#[test]
fn a_client_that_reads_late_gets_every_reply_after_eof() {
    let ((its_input, mut input), (output, its_output)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    let setup = probe();
    let server = Server::spawn(setup.serve_command().stdin(its_input).stdout(its_output).stderr(Stdio::piped()));
    let call = json!({ "name": "echo", "arguments": { "text": "x", "times": 20_000 } });
    (0..60).for_each(|id| writeln!(input, "{}", Peer::new(MODERN).request(id, "tools/call", call.clone())).unwrap());
    drop(input);
    eventually("every call has run", || server.log().matches("outcome=").count() == 60);
    std::thread::sleep(Duration::from_millis(1500));
    assert_eq!(BufReader::new(output).lines().count(), 60);
}

#[test]
fn the_results_of_one_batch_are_bounded() {
    let host = probe().revision("2025-03-26").start();
    let call = json!({ "name": "echo", "arguments": { "text": "x", "times": 900_000 } });
    host.send(&(0..24).map(|id| Peer::new(LEGACY).request(id, "tools/call", call.clone())).collect());
    let replies = host.take("the batch's replies", Value::is_array);
    let refused = replies.as_array().unwrap().iter().filter(|reply| reply["error"].is_object()).count();
    assert_eq!((replies.as_array().unwrap().len(), refused), (24, 5));
}

#[test]
fn answers_made_of_countless_values_are_refused_before_they_are_parsed() {
    let host = probe().revision(MODERN).start();
    let params = json!({ "name": "echo", "inputResponses": { "a": { "values": vec![0; 200_000] } } });
    assert_eq!(host.error("tools/call", params)["code"], -32602);
    host.assert_healthy();
}
