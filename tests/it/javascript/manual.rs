//! The examples of docs/javascript.md.

use super::*;

const EXAMPLES: [&str; 2] = ["guest-sdk/js/template.js", "tests/js/forecast.ts"];

#[test]
fn the_page_shows_the_tested_files() {
    assert_mentions(&source("docs/javascript.md"), EXAMPLES.map(source));
}

#[test]
fn the_templates_work_with_their_types_beside_them() {
    let host = folder()
        .file("hello.js", source("guest-sdk/js/template.js"))
        .file("words.ts", source("guest-sdk/js/template.ts"))
        .file("_mcp-wasm.d.ts", source("guest-sdk/js/_mcp-wasm.d.ts"))
        .start();

    assert_eq!(host.call("greet", json!({ "name": "Ada" })).text(), "Hello, Ada!");
    let top = host.call("top_words", json!({ "text": "to be or not To do", "limit": 1 })).structured();
    assert_eq!(top, json!({ "result": [{ "word": "to", "count": 2 }] }));
}

#[test]
fn the_forecast_example_declares_asks_fetches_and_remembers() {
    let service = Mock::replying(r#"{"celsius":21.5}"#);
    let setup = fixture("forecast.ts").env("FORECAST_API", service.url("")).capabilities(json!({ "elicitation": {} }));
    assert_mentions(&setup.run(["list", "--json"]).json()["components"][0]["unmet"].to_string(), ["api.example.com"]);
    let grants = format!("[components.forecast]\nenv = ['FORECAST_API']\nnet = ['{}']", service.address);
    let host = setup.config(&grants).start();

    let id = host.begin_call("forecast", json!({}));
    host.answer(&host.incoming("elicitation/create"), json!({ "action": "accept", "content": { "city": "A&B" } }));

    assert_eq!(host.finish_call(id).structured(), json!({ "celsius": 21.5 }));
    assert_eq!(service.requests()[0].target, "/forecast?city=A%26B");
    assert_eq!(host.read("forecast://A%26B")["text"], r#"{"celsius":21.5}"#);
}
