//! One set of promises, checked against the same fixture written with each SDK (tests/behaviour/).

use std::fs;

use crate::harness::*;

#[derive(Clone, Copy)]
enum Sdk {
    Rust,
    Python,
    TypeScript,
}

impl Sdk {
    /// A folder with this SDK's fixture, kept, and with these lines of TOML for its grants.
    fn granting(self, grants: &str) -> Setup {
        let source = |name| Setup::empty().file(name, fs::read(repository("tests/behaviour").join(name)).unwrap());
        let setup = match self {
            Self::Rust => TestHost::with(["behaviour"]),
            Self::Python => source("behaviour.py"),
            Self::TypeScript => source("behaviour.ts"),
        };
        // A server waits only so long for a first compile, and `list` waits to the end.
        setup.run(["list"]).success();
        setup.config(&format!("[components.behaviour]\ninstance = 'kept'\n{grants}"))
    }

    fn start(self) -> TestHost {
        self.granting("").start()
    }
}

macro_rules! for_each_sdk {
    ($($promise:ident,)*) => {
        $(mod $promise {
            #[test]
            fn rust() {
                super::$promise(super::Sdk::Rust);
            }
            #[test]
            fn python() {
                super::$promise(super::Sdk::Python);
            }
            #[test]
            fn typescript() {
                super::$promise(super::Sdk::TypeScript);
            }
        })*
    };
}

for_each_sdk! {
    declarations_become_definitions,
    arguments_arrive_as_declared,
    bad_arguments_are_refused_by_name,
    results_keep_their_shape,
    failures_say_why_and_serving_goes_on,
    prints_go_to_the_log,
    globals_last_as_long_as_the_instance_and_the_store_outlasts_it,
    random_numbers_differ_between_instances,
    files_need_a_grant,
    variables_need_a_grant,
    hosts_need_a_grant,
    progress_and_logs_come_before_the_result,
    an_older_client_is_asked_directly,
    a_stateless_client_is_asked_and_calls_again,
    resources_are_listed_and_read,
    prompts_are_listed_filled_and_completed,
}

fn number(result: &ToolResult) -> f64 {
    result.structured()["result"].as_f64().unwrap_or_else(|| panic!("no number in {result:?}"))
}

fn declarations_become_definitions(sdk: Sdk) {
    let host = sdk.start();

    let echo = host.tool("echo");
    assert_eq!(echo["description"], "Return the text unchanged.");
    assert_eq!(echo["annotations"]["readOnlyHint"], true);
    assert_eq!(echo["inputSchema"]["properties"]["text"]["type"], "string");
    assert_eq!(echo["inputSchema"]["properties"]["text"]["description"], "The text to return.");
    let greet = &host.tool("greet")["inputSchema"];
    assert_eq!(greet["required"], json!(["name"]));
    assert_eq!(greet["properties"]["greeting"]["default"], "Hello");
    assert_eq!(host.tool("paint")["inputSchema"]["properties"]["colour"]["enum"], json!(["red", "green"]));
    assert_eq!(host.tool("distance")["inputSchema"]["properties"]["point"]["required"], json!(["x", "y"]));
    assert_eq!(host.tool("stats")["outputSchema"]["properties"]["count"]["type"], "integer");
}

fn arguments_arrive_as_declared(sdk: Sdk) {
    let host = sdk.start();

    for text in ["", "\u{feff}\"quoted\"\\ \0\r\n\u{2028} é 日本語 👩‍👩‍👧", &"long ".repeat(60_000)] {
        assert_eq!(host.call("echo", json!({ "text": text })).text(), text);
    }
    assert_eq!(host.call("greet", json!({ "name": "Ada" })).text(), "Hello, Ada!");
    assert_eq!(host.call("greet", json!({ "name": "Ada", "greeting": "Hi" })).text(), "Hi, Ada!");
    assert_eq!(host.call("paint", json!({ "colour": "green" })).text(), "green");
    assert_eq!(number(&host.call("distance", json!({ "point": { "x": 3, "y": 4.0 } }))), 5.0);
    for a in [2, 9_007_199_254_740_993_i64, -9_007_199_254_740_995] {
        assert_eq!(host.call("add", json!({ "a": a, "b": 2 })).structured(), json!({ "result": a + 2 }));
    }
}

fn bad_arguments_are_refused_by_name(sdk: Sdk) {
    let host = sdk.start();

    host.call("greet", json!({})).assert_error_mentions(["name"]);
    host.call("paint", json!({ "colour": "blue" })).assert_error_mentions(["colour", "red", "green"]);
    host.call("distance", json!({ "point": { "x": "far", "y": 0 } })).assert_error_mentions(["point", "number"]);
}

fn results_keep_their_shape(sdk: Sdk) {
    let host = sdk.start();

    let stats = host.call("stats", json!({ "values": [1, 2.5] }));
    assert_eq!(stats.structured(), json!({ "count": 2, "total": 3.5 }));
    assert_eq!(stats.text().parse::<Value>().unwrap(), stats.structured());
    let pixel = json!([{ "type": "image", "data": "iVBORw==", "mimeType": "image/png" }]);
    assert_eq!(host.call("pixel", json!({})).success()["content"], pixel);
}

fn failures_say_why_and_serving_goes_on(sdk: Sdk) {
    let host = sdk.start();
    host.call("count", json!({})).success();

    host.call("refuse", json!({ "reason": "not today" })).assert_error_mentions(["not today"]);
    assert_eq!(number(&host.call("count", json!({}))), 2.0, "an ordinary error leaves the instance alone");

    let file = match sdk {
        Sdk::Rust => "lib.rs",
        Sdk::Python => "behaviour.py",
        Sdk::TypeScript => "behaviour.ts",
    };
    host.call("crash", json!({})).assert_error_mentions(["boom", file]);
    assert_eq!(host.call("echo", json!({ "text": "still here" })).text(), "still here");
}

fn prints_go_to_the_log(sdk: Sdk) {
    let host = sdk.start();

    assert_eq!(host.call("chatter", json!({})).all_text(), "done");

    host.server.log_line(["chatter on stdout"]);
    assert!(host.unread().iter().all(|message| message.get("notJson").is_none()));
}

fn globals_last_as_long_as_the_instance_and_the_store_outlasts_it(sdk: Sdk) {
    let setup = sdk.granting("");
    let first = setup.start();
    assert_eq!([(); 3].map(|()| number(&first.call("count", json!({})))), [1.0, 2.0, 3.0]);
    assert_eq!(first.call("recall", json!({ "key": "é" })).text(), "nothing");
    first.call("remember", json!({ "key": "é", "value": "a \"note\"" })).success();
    drop(first);

    let second = setup.start();
    assert_eq!(number(&second.call("count", json!({}))), 1.0);
    assert_eq!(second.call("recall", json!({ "key": "é" })).text(), "a \"note\"");
}

fn random_numbers_differ_between_instances(sdk: Sdk) {
    let [first, second] = [(); 2].map(|()| sdk.start().call("random", json!({})).text());
    assert_ne!(first, second);
}

fn files_need_a_grant(sdk: Sdk) {
    let setup = sdk.granting("read = ['{files}']\nwrite = ['{files}/out']");
    let [readable, writable, outside] =
        ["{files}/in.txt", "{files}/out/new.txt", "{root}/private/key.txt"].map(|path| setup.expand(path));
    setup.put(&readable, "readable é");
    setup.put(&writable, "an older and longer text");
    setup.put(&outside, "private");
    let host = setup.start();

    assert_eq!(host.call("read_text", json!({ "path": readable })).text(), "readable é");
    host.call("write_text", json!({ "path": writable, "text": "written" })).success();
    assert_eq!(fs::read_to_string(&writable).unwrap(), "written");

    host.call("write_text", json!({ "path": readable, "text": "" })).assert_error_mentions(["grant", "--write"]);
    assert_eq!(fs::read_to_string(&readable).unwrap(), "readable é");
    host.call("read_text", json!({ "path": outside })).assert_error_mentions([&outside, "grant", "--read"]);
}

fn variables_need_a_grant(sdk: Sdk) {
    let host = sdk.granting("env = ['GRANTED']").env("GRANTED", "yes").env("WITHHELD", "no").start();

    assert_eq!(host.call("variable", json!({ "name": "GRANTED" })).text(), "yes");
    assert_eq!(host.call("variable", json!({ "name": "WITHHELD" })).text(), "unset");
}

fn hosts_need_a_grant(sdk: Sdk) {
    let (granted, other) = (Mock::replying("a body é"), Mock::replying("never sent"));
    let host = sdk.granting(&format!("net = ['{}']", granted.address)).start();

    assert_eq!(host.call("download", json!({ "url": granted.url("/a?b=c") })).text(), "a body é");
    assert_eq!(granted.requests()[0].target, "/a?b=c");

    let denied = host.call("download", json!({ "url": other.url("/") }));
    denied.assert_error_mentions(["grant", "--net", &other.address.to_string()]);
    assert!(other.requests().is_empty());
}

fn progress_and_logs_come_before_the_result(sdk: Sdk) {
    let host = sdk.start();
    host.result("logging/setLevel", json!({ "level": "info" }));

    let call = json!({ "name": "work", "arguments": { "steps": 2 }, "_meta": { "progressToken": "t" } });
    assert_eq!(ToolResult(host.result("tools/call", call)).text(), "done");

    let sent = |method: &str| -> Vec<Value> {
        host.unread().iter().filter(|message| message["method"] == method).map(|one| one["params"].clone()).collect()
    };
    let steps = sent("notifications/progress");
    let steps: Vec<_> = steps.iter().map(|step| [&step["progress"], &step["total"]].map(Value::as_f64)).collect();
    assert_eq!(steps, [[Some(1.0), Some(2.0)], [Some(2.0), Some(2.0)]]);
    let logs = sent("notifications/message");
    assert_eq!((strings(&json!(logs), "level"), &logs[0]["data"]), (vec!["info".to_owned()], &json!("worked")));
}

/// What a user may do with the form, and what the tool then says.
fn answers() -> [(Value, &'static str); 2] {
    [
        (json!({ "action": "accept", "content": { "name": "Ada" } }), "Hello, Ada!"),
        (json!({ "action": "decline" }), "No name given."),
    ]
}

fn assert_asks_for_a_name(request: &Value) {
    assert_eq!(request["method"], "elicitation/create");
    assert_eq!(request["params"]["message"], "What is your name?");
    assert_eq!(request["params"]["requestedSchema"]["properties"]["name"]["type"], "string");
}

fn an_older_client_is_asked_directly(sdk: Sdk) {
    let host = sdk.granting("").capabilities(json!({ "elicitation": {} })).start();

    for (answer, said) in answers() {
        let call = host.begin_call("ask_name", json!({}));
        let request = host.incoming("elicitation/create");
        assert_asks_for_a_name(&request);
        assert_eq!(host.call("echo", json!({ "text": "meanwhile" })).text(), "meanwhile");
        host.answer(&request, answer);
        assert_eq!(host.finish_call(call).text(), said);
    }
}

fn a_stateless_client_is_asked_and_calls_again(sdk: Sdk) {
    let host = sdk.granting("").revision(MODERN).capabilities(json!({ "elicitation": {} })).start();

    for (answer, said) in answers() {
        let asked = host.call("ask_name", json!({})).0;
        let (key, request) = asked["inputRequests"].as_object().unwrap().iter().next().unwrap();
        assert_asks_for_a_name(request);
        let again = json!({
            "name": "ask_name", "arguments": {},
            "inputResponses": { key: answer }, "requestState": asked["requestState"],
        });
        assert_eq!(ToolResult(host.result("tools/call", again)).text(), said);
    }
}

fn resources_are_listed_and_read(sdk: Sdk) {
    let host = sdk.start();

    let listed = strings(&host.result("resources/list", json!({}))["resources"], "uri").join(" ");
    assert_mentions(&listed, ["behaviour://readme", "behaviour://bytes"]);
    let templates = host.result("resources/templates/list", json!({}));
    assert_eq!(strings(&templates["resourceTemplates"], "uriTemplate"), ["behaviour://shout/{word}"]);

    let readme = json!({ "uri": "behaviour://readme", "mimeType": "text/plain", "text": "Read me." });
    assert_eq!(host.read("behaviour://readme"), readme);
    assert_eq!(host.read("behaviour://bytes")["blob"], "AAH/");
    assert_eq!(host.read("behaviour://shout/caf%C3%A9%20noir")["text"], "CAFÉ NOIR");
}

fn prompts_are_listed_filled_and_completed(sdk: Sdk) {
    let host = sdk.start();

    let prompts = &host.result("prompts/list", json!({}))["prompts"];
    assert_eq!(strings(prompts, "name"), ["review"]);
    assert_eq!(strings(&prompts[0]["arguments"], "name"), ["title"]);
    assert_eq!(prompts[0]["arguments"][0]["required"], true);

    let filled = host.result("prompts/get", json!({ "name": "review", "arguments": { "title": "Plan" } }));
    assert_eq!(filled["messages"], json!([{ "role": "user", "content": { "type": "text", "text": "Review Plan." } }]));

    let typed =
        json!({ "ref": { "type": "ref/prompt", "name": "review" }, "argument": { "name": "title", "value": "al" } });
    assert_eq!(host.result("completion/complete", typed)["completion"]["values"], json!(["alpha", "alps"]));
}
