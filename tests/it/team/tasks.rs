//! Long jobs on one server.

use super::*;

fn host(config: &str) -> TestHost {
    TestHost::with(["jobs"]).config(config).revision(MODERN).capabilities(task_peer().capabilities).start()
}

fn failure(client: &Client, task: &Value) -> String {
    let state = await_task(client, task, "failed");
    assert!(state.get("result").is_none(), "{state}");
    state["error"]["message"].as_str().unwrap().to_owned()
}

#[test]
fn a_task_has_the_task_limits_and_a_direct_call_of_the_same_tool_does_not() {
    let undeclared = json!({ "io.modelcontextprotocol/clientCapabilities": {} });
    for (limit, value, tool, arguments) in [
        ("limits.timeout", "'500ms'", "nap", json!({ "milliseconds": 2000 })),
        ("limits.fuel", "10_000_000", "burn", json!({ "turns": 2_000_000 })),
    ] {
        let host = host(&format!("{limit} = {value}"));
        let task = start_task(&host, tool, arguments.clone());
        let direct = host.result("tools/call", json!({ "name": tool, "arguments": arguments, "_meta": undeclared }));
        ToolResult(direct).assert_error_mentions([limit]);
        ToolResult(await_task(&host, &task, "completed")["result"].take()).success();
    }
    let host = host("limits.task_fuel = 100_000_000");
    let endless = start_task(&host, "burn", json!({ "turns": 1_u64 << 50 }));
    assert_mentions(&failure(&host, &endless), ["burn", "limits.task_fuel"]);
}

#[test]
fn the_task_timeout_covers_running_and_waiting_for_an_answer() {
    let host = host("[limits]\ntask_timeout = '1s'");
    let tasks =
        [start_task(&host, "nap", json!({ "milliseconds": 900_000 })), start_task(&host, "interview", json!({}))];
    for task in tasks {
        eventually("the task fails", || host.result("tasks/get", task.clone())["status"] == "failed");
        assert_mentions(&failure(&host, &task), ["limits.task_timeout"]);
    }
}

#[test]
fn questions_are_answered_one_at_a_time_and_only_once() {
    let host = host("");
    finish_interview(&host, &host, &start_task(&host, "interview", json!({})));
}

#[test]
fn a_question_that_is_asked_again_gets_a_new_key() {
    let host = host("");
    let task = start_task(&host, "interview", json!({}));
    await_task(&host, &task, "input_required");
    answer_task(&host, &task, "first", "accept");
    host.result("tasks/update", json!({ "taskId": task["taskId"], "inputResponses": { "second": {} } }));

    let again = await_task(&host, &task, "input_required")["inputRequests"].take();
    let (key, request) = again.as_object().unwrap().iter().next().unwrap();
    assert!(key != "second" && request["params"]["message"] == "Second?", "{again}");
    answer_task(&host, &task, key, "accept");
    assert!(await_task(&host, &task, "input_required")["inputRequests"].get("third").is_some());
}

#[test]
fn a_tools_error_completes_its_task_and_a_crash_fails_it() {
    let host = host("");
    let task = start_task(&host, "fail", json!({ "crash": false }));
    ToolResult(await_task(&host, &task, "completed")["result"].take()).assert_error_mentions(["no luck"]);
    host.result("tasks/cancel", task.clone());
    await_task(&host, &task, "completed");

    assert_mentions(&failure(&host, &start_task(&host, "fail", json!({ "crash": true }))), ["boom"]);
}

#[test]
fn a_running_task_shows_its_progress_and_a_cancel_frees_its_place() {
    let host = host("[server]\ncalls_per_component = 1");
    let task = start_task(&host, "nap", json!({ "milliseconds": 900_000 }));
    eventually("progress shows", || host.result("tasks/get", task.clone())["statusMessage"] == "1 of 2");
    host.result("tasks/cancel", task.clone());
    assert_eq!(host.result("tasks/get", task)["status"], "cancelled");
    assert_eq!(host.call("whoami", json!({})).text(), "nobody");
}

#[test]
fn tasks_are_bounded_and_leave_room_for_direct_calls() {
    let host = host("[server]\ncalls = 4\ncalls_per_component = 2");
    let long = json!({ "milliseconds": 900_000 });
    let tasks: Vec<_> = (0..64).map(|_| start_task(&host, "nap", long.clone())).collect();
    host.call("nap", long.clone()).assert_error_mentions(["64", "cancel"]);
    assert_eq!(host.call("whoami", json!({})).text(), "nobody");

    host.result("tasks/cancel", tasks[0].clone());
    eventually("there is room", || host.call("nap", long.clone()).0["resultType"] == "task");
}
