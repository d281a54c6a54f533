//! `await ctx.elicit()` suspends its coroutine, while the instance serves other calls.

use super::folder_with;
use crate::harness::*;

const ASKING: &str = include_str!("../../python/asking.py");

fn start(revision: &str) -> TestHost {
    folder_with("asking.py", ASKING)
        .revision(revision)
        .capabilities(json!({ "elicitation": {}, "sampling": {} }))
        .start()
}

fn accept(value: impl Into<Value>) -> Value {
    json!({ "action": "accept", "content": { "value": value.into() } })
}

/// Calls again, as a stateless client does, answering the questions that have one of these messages.
fn retry(host: &TestHost, tool: &str, arguments: Value, asked: &Value, answers: &[(&str, Value)]) -> ToolResult {
    let mut params = json!({ "name": tool, "arguments": arguments, "requestState": asked["requestState"] });
    for (key, request) in asked["inputRequests"].as_object().unwrap() {
        if let Some((_, answer)) = answers.iter().find(|(message, _)| request["params"]["message"] == *message) {
            params["inputResponses"][key] = answer.clone();
        }
    }
    ToolResult(host.result("tools/call", params))
}

#[test]
fn waiting_calls_resume_in_any_order_and_their_earlier_code_runs_once() {
    let host = start(LEGACY);
    let first = host.begin_call("ask", json!({ "question": "Who?" }));
    let who = host.incoming("elicitation/create");
    let second = host.begin_call("ask", json!({ "question": "Where?" }));
    let place = host.incoming("elicitation/create");

    host.answer(&place, accept("Here"));
    assert_eq!(host.finish_call(second).text(), "Where? Here");
    host.answer(&who, accept("Ada"));
    assert_eq!(host.finish_call(first).text(), "Who? Ada");
    assert_eq!(host.call("history", json!({})).structured(), json!({ "result": ["Who?", "Where?"] }));
}

#[test]
fn questions_go_out_together_and_an_unanswered_one_is_asked_again() {
    let host = start(MODERN);
    let both = host.call("ask_both", json!({})).0;
    assert_eq!(both["inputRequests"].as_object().unwrap().len(), 2);

    let one = retry(&host, "ask_both", json!({}), &both, &[("Second?", accept(2))]).0;
    assert_eq!(one["inputRequests"].as_object().unwrap().len(), 1);
    let done = retry(&host, "ask_both", json!({}), &one, &[("First?", accept(1))]);
    assert_eq!(done.structured(), json!({ "result": [1, 2] }));
}

#[test]
fn an_answer_that_comes_twice_does_not_run_the_tool_twice() {
    let host = start(MODERN);
    let arguments = json!({ "question": "Who?" });
    let asked = host.call("ask", arguments.clone()).0;
    let answer = || retry(&host, "ask", arguments.clone(), &asked, &[("Who?", accept("Ada"))]);

    assert_eq!(answer().text(), "Who? Ada");
    answer().assert_error_mentions(["no longer waiting", "call again"]);
    assert_eq!(host.call("history", json!({})).structured(), json!({ "result": ["Who?"] }));
}

#[test]
fn a_call_that_needs_a_waiting_calls_lock_fails_at_once() {
    let host = start(MODERN);
    let asked = host.call("ask_locked", json!({})).0;

    host.call("ask_locked", json!({})).assert_error_mentions(["held lock"]);
    assert_eq!(retry(&host, "ask_locked", json!({}), &asked, &[("Sure?", accept(true))]).text(), "accept");
}

#[test]
fn the_clients_model_is_asked_in_the_same_way() {
    let host = start(LEGACY);
    let call = host.begin_call("rhyme", json!({}));
    let request = host.incoming("sampling/createMessage");
    assert_eq!(request["params"]["messages"][0]["content"]["text"], "A rhyme?");

    host.answer(&request, json!({ "role": "assistant", "content": { "type": "text", "text": "Time" }, "model": "m" }));
    assert_eq!(host.finish_call(call).text(), "Time");
}

#[test]
fn asking_a_client_that_cannot_answer_is_an_error() {
    let host = folder_with("asking.py", ASKING).start();

    host.call("ask", json!({ "question": "Who?" })).assert_error_mentions(["does not offer elicitation"]);
}
