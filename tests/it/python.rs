//! Python files as tools. What all SDKs share is in `sdk_behaviour`.

mod asking;
mod library;
mod mistakes;
mod network;
mod parity;
mod standalone;

use std::sync::Once;

use crate::harness::*;

const TEMPLATE: &str = include_str!("../../guest-sdk/python/template.py");

/// A server answers without its tools when a first compile is slow.
fn start_compiled(setup: &Setup) -> TestHost {
    let host = setup.start();
    eventually("the component is compiled", || !host.tool_names().is_empty());
    host
}

/// The first test compiles the interpreter for all.
fn folder_with(name: &str, source: impl AsRef<[u8]>) -> Setup {
    static COMPILED: Once = Once::new();
    COMPILED.call_once(|| drop(start_compiled(&Setup::empty().file("hello.py", TEMPLATE))));
    Setup::empty().file(name, source)
}

/// A folder whose tool `run` evaluates Python.
fn evaluator() -> Setup {
    evaluator_naming("")
}

/// A file is given only the helpers that it names.
fn evaluator_naming(helper: &str) -> Setup {
    folder_with("evaluate.py", format!("{}# {helper}", include_str!("../python/evaluate.py")))
}

fn run_code(host: &TestHost, code: &str) -> ToolResult {
    host.call("run", json!({ "code": code }))
}

/// What `code` leaves in `result`.
#[track_caller]
fn evaluate(host: &TestHost, code: &str) -> Value {
    serde_json::from_str::<Value>(&run_code(host, code).text()).unwrap()["result"].take()
}

#[test]
fn the_manuals_example_is_the_starter_tool_and_works() {
    assert!(include_str!("../../docs/python.md").contains(TEMPLATE), "docs/python.md must show template.py");
    let host = folder_with("hello.py", TEMPLATE).start();

    assert_eq!(host.call("greet", json!({ "name": "Ada" })).text(), "Hello, Ada!");
    host.call("greet", json!({ "name": "Ada", "times": 0 })).assert_error_mentions(["times must be at least 1"]);
}

#[test]
fn a_saved_edit_goes_live_and_a_broken_one_leaves_the_last_good_version() {
    let host = folder_with("hello.py", TEMPLATE).start();
    let greeting = || host.call("greet", json!({ "name": "Ada" })).text();
    assert_eq!(greeting(), "Hello, Ada!");

    let as_notepad_saves_it = format!("\u{feff}{}", TEMPLATE.replace("Hello", "Grüß dich").replace('\n', "\r\n"));
    host.setup.put("hello.py", as_notepad_saves_it);
    eventually("the edit is live", || greeting() == "Grüß dich, Ada!");

    host.setup.put("hello.py", TEMPLATE.replace("if times < 1:", "if times < 1"));
    host.server.log_line(["SyntaxError"]);
    assert_mentions(&host.status().to_string(), ["SyntaxError", "hello.py, line 10"]);
    assert!(!host.status().to_string().contains("denied"), "a syntax error is not a missing grant");
    assert_eq!(greeting(), "Grüß dich, Ada!");
}

#[test]
fn a_server_for_version_1_of_the_sdk_runs_unchanged() {
    let service = Mock::replying(r#"{"degrees":21}"#);
    let host = folder_with("weather.py", include_str!("../python/weather.py"))
        .config(&format!("[components.weather]\nnet = ['{}']\nenv = ['WEATHER_URL']", service.address))
        .env("WEATHER_URL", service.url(""))
        .start();

    assert_eq!(host.call("forecast", json!({ "city": "São Paulo" })).text(), "21 Celsius");
    assert_eq!(service.requests()[0].target, "/forecast?city=S%C3%A3o+Paulo");
    host.call("forecast", json!({ "city": "" })).assert_error_mentions(["name a city"]);
    assert_eq!(host.tool("forecast")["annotations"]["readOnlyHint"], true);
}

#[test]
fn needs_are_shown_until_they_are_met() {
    let listed = folder_with("weather.py", include_str!("../python/weather.py")).run(["list", "--json"]).json();

    assert_mentions(&listed["components"][0]["unmet"].to_string(), ["WEATHER_URL", "Saved places"]);
}

#[test]
fn a_long_running_tool_runs_as_a_task() {
    let host = folder_with("weather.py", include_str!("../python/weather.py"))
        .revision(MODERN)
        .capabilities(json!({ "extensions": { "io.modelcontextprotocol/tasks": {} } }))
        .start();
    let task = json!({ "taskId": host.call("survey", json!({})).0["taskId"].as_str().expect("a task") });

    eventually("the task is done", || host.result("tasks/get", task.clone()).to_string().contains("surveyed"));
}

#[test]
fn helpers_and_packages_are_imported_and_an_edited_helper_reloads() {
    let host = evaluator_naming("_words")
        .file("_words.py", "GREETING = 'Hello'")
        .file("_lib/shouting/__init__.py", include_str!("../python/standalone/_lib/shouting/__init__.py"))
        .file("_lib/shouting/mark.txt", "!")
        .start();
    let greeting = || evaluate(&host, "import _words, shouting; result = shouting.shout(_words.GREETING)");
    assert_eq!(greeting(), "HELLO!");

    host.setup.put("_words.py", "GREETING = 'Bye'");
    eventually("the helper's edit is live", || greeting() == "BYE!");
}

#[test]
fn the_store_is_a_dict_that_outlives_the_server() {
    let setup = evaluator();
    let write = "from mcp_wasm import store
for number in range(1100):
    store[f'key {number}'] = {'square': number**2}
del store['key 0']
result = store.increment('visits', 2)";
    assert_eq!(evaluate(&setup.start(), write), 2);

    let host = setup.start();
    let read = "from mcp_wasm import store
result = [len(store), store['key 9'], 'key 0' in store, store.get('key 0', 'gone'), store['visits']]";
    assert_eq!(evaluate(&host, read), json!([1100, { "square": 81 }, false, "gone", 2]));
    run_code(&host, "from mcp_wasm import store; store[1] = 1").assert_error_mentions(["TypeError", "str(1)"]);
}
