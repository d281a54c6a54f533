//! Serving a team. The tests that need Redis and nginx are left to `make team-test`.

mod callers;
mod deployment;
mod issuer;
mod operations;
mod replicas;
mod store;
mod tasks;
mod tokens;

use crate::harness::*;

/// A client of the stateless revision that takes tasks and questions.
fn task_peer() -> Peer {
    let capabilities = json!({ "elicitation": {}, "extensions": { "io.modelcontextprotocol/tasks": {} } });
    Peer { revision: MODERN.into(), capabilities }
}

/// A server on HTTP, with no client. It keeps its folders in being.
struct Serving {
    server: Server,
    _setup: Setup,
}

impl std::ops::Deref for Serving {
    type Target = Server;

    fn deref(&self) -> &Server {
        &self.server
    }
}

fn serve(setup: &Setup) -> Serving {
    let mut command = setup.clone().transport(Transport::Http).serve_command();
    Serving { server: Server::spawn(command.stderr(std::process::Stdio::piped())), _setup: setup.clone() }
}

/// Requests a path beside the server's MCP endpoint. An empty token is left out.
fn get(server: &Server, path: &str, token: &str) -> HttpReply {
    http("GET", &server.url().replace("/mcp", path), &[("authorization", &bearer(token))], "")
}

/// The HTTP response to `tools/list`. An empty token is left out.
fn list_tools(url: &str, token: &str) -> HttpReply {
    let headers = [
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
        ("mcp-protocol-version", MODERN),
        ("mcp-method", "tools/list"),
        ("authorization", &bearer(token)),
    ];
    http("POST", url, &headers, &Peer::new(MODERN).request(1, "tools/list", json!({})).to_string())
}

fn bearer(token: &str) -> String {
    if token.is_empty() { String::new() } else { format!("Bearer {token}") }
}

/// Calls a long-running tool, and gives the parameters that name its task.
#[track_caller]
fn start_task(client: &Client, tool: &str, arguments: Value) -> Value {
    let created = client.call(tool, arguments).0;
    assert_eq!(created["resultType"], "task", "{created}");
    json!({ "taskId": created["taskId"] })
}

/// Polls until the task stops working, and checks what it then is.
#[track_caller]
fn await_task(client: &Client, task: &Value, status: &str) -> Value {
    let mut state = Value::Null;
    eventually("the task stops working", || {
        state = client.result("tasks/get", task.clone());
        state["status"] != "working"
    });
    assert_eq!(state["status"], status, "{state}");
    state
}

fn answer_task(client: &Client, task: &Value, key: &str, action: &str) {
    client.result("tasks/update", json!({ "taskId": task["taskId"], "inputResponses": { key: { "action": action } } }));
}

/// Takes the task of `interview` through its questions, turning to the other client at each step.
fn finish_interview(one: &Client, other: &Client, task: &Value) {
    let open = |client: &Client| {
        let state = await_task(client, task, "input_required");
        state["inputRequests"].as_object().unwrap().keys().cloned().collect::<Vec<_>>()
    };
    assert_eq!(open(other), ["first", "second"]);
    answer_task(other, task, "second", "decline");
    answer_task(one, task, "second", "accept");
    answer_task(one, task, "third", "decline");
    assert_eq!(open(one), ["first"]);
    answer_task(other, task, "first", "accept");
    assert_eq!(open(one), ["third"]);
    answer_task(other, task, "third", "accept");
    let result = await_task(other, task, "completed")["result"].take();
    assert_eq!(result["structuredContent"], json!({ "result": [true, false, true] }));
}

/// Begins a call of `agree`, and gives the parameters of the call that answers it.
fn begin_agreement(client: &Client) -> Value {
    let asked = client.call("agree", json!({})).0;
    let key = asked["inputRequests"].as_object().unwrap().keys().next().unwrap();
    json!({ "name": "agree", "requestState": asked["requestState"], "inputResponses": { key: { "action": "accept" } } })
}
