//! Any text as a template, on the first line, and as a URI and a variable's value, on the second.

#![no_main]

use std::sync::LazyLock;

use mcp_wasm_host_fuzz::uri_template::UriTemplate;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

static EVERY_FORM: LazyLock<UriTemplate> = LazyLock::new(|| UriTemplate::parse("x://{a}/{+b}/z{/c*}{?d}{#e}").unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((template, uri)) = text.split_once('\n').filter(|(_, uri)| !uri.is_empty()) else { return };
    if let Some(variables) = UriTemplate::parse(template).ok().and_then(|template| template.matches(uri)) {
        assert!(variables.keys().all(|name| template.contains(name)));
    }
    let v = utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string();
    let variables = EVERY_FORM.matches(&format!("x://{v}/{v}/z/{v}/{v}?d={v}#{v}")).map(Value::Object);
    assert_eq!(variables, Some(json!({ "a": uri, "b": uri, "c": [uri, uri], "d": uri, "e": uri })));
});
