//! Progress and log messages: ordered, bounded, and only for a client that asked.

use crate::harness::*;

/// Runs the steps with this `_meta`, and gives the notifications, which must all come before the result.
fn notifications(host: &TestHost, meta: Value, arguments: Value) -> Vec<Value> {
    let id = host.begin("tools/call", json!({ "name": "steps", "arguments": arguments, "_meta": meta }));
    let messages = std::iter::repeat_with(|| host.take("a message", |_| true));
    let before_result = messages.take_while(|message| message["id"] != id).map(|mut message| message["params"].take());
    let received = before_result.collect();
    host.assert_quiet();
    received
}

/// Asks for log messages as this era does, and gives the `_meta` that a call then needs.
fn log_level(host: &TestHost, level: &str) -> Value {
    if host.peer.revision == MODERN {
        return json!({ "io.modelcontextprotocol/logLevel": level });
    }
    host.result("logging/setLevel", json!({ "level": level }));
    json!({})
}

#[test]
fn progress_needs_a_token_and_only_increases() {
    every_client(probe, |host| {
        let steps = [0, 2, 2, 1, 3].map(|value| json!(["progress", { "value": value, "total": 3, "text": "working" }]));
        let arguments = json!({ "steps": steps });
        assert_eq!(notifications(host, json!({}), arguments.clone()), [Value::Null; 0]);
        for token in [json!("mine"), json!(0)] {
            let received = notifications(host, json!({ "progressToken": token }), arguments.clone());
            let values: Vec<_> = received.iter().map(|params| params["progress"].as_f64().unwrap()).collect();
            assert_eq!(values, [0.0, 2.0, 3.0]);
            assert_eq!((&received[0]["progressToken"], &received[0]["message"]), (&token, &json!("working")));
            assert_eq!(received[0]["total"].as_f64(), Some(3.0));
        }
    });
}

#[test]
fn logs_arrive_in_order_from_the_chosen_level_up() {
    every_client(probe, |host| {
        let steps = [("debug", "1"), ("warning", r#"{"n":2}"#), ("info", "3"), ("error", "not JSON")];
        let arguments = json!({ "steps": steps.map(|(level, data)| json!(["log", { "level": level, "data": data }])) });
        if host.peer.revision == MODERN {
            assert_eq!(notifications(host, json!({}), arguments.clone()), [Value::Null; 0]);
        }
        let received = notifications(host, log_level(host, "warning"), arguments);
        let seen: Vec<_> = received.iter().map(|params| json!([params["level"], params["data"]])).collect();
        assert_eq!(seen, [json!(["warning", { "n": 2 }]), json!(["error", "not JSON"])]);
    });
}

#[test]
fn floods_are_rate_limited() {
    const FLOOD: usize = 20_000;
    every_client(probe, |host| {
        let mut meta = log_level(host, "debug");
        meta["progressToken"] = json!(1);
        for step in [json!(["progress"]), json!(["log", { "level": "error", "data": "1" }])] {
            let received = notifications(host, meta.clone(), json!({ "steps": [step], "times": FLOOD }));
            assert!((1..FLOOD / 10).contains(&received.len()), "{} of {step}", received.len());
        }
        let huge = json!(["log", { "level": "error", "data": "x".repeat(3 << 20) }]);
        let received = notifications(host, meta, json!({ "steps": [huge] }));
        assert!(json!(received).to_string().len() < 1_000_000);
    });
}
