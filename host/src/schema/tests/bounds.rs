//! Schemas and arguments that would take a plain validator minutes, gigabytes or its whole stack.

use std::borrow::Cow;

use serde_json::{Value, json};

use crate::schema::Schema;

/// An object whose property `x` has the schema.
fn with_x(x: Value) -> Value {
    json!({ "type": "object", "properties": { "x": x } })
}

/// Definitions 0 to `last`, each made from a reference to the next.
fn chain(last: usize, link: impl Fn(Value) -> Value) -> Value {
    let links = (0..last).map(|n| (n.to_string(), link(json!({ "$ref": format!("#/$defs/{}", n + 1) }))));
    let mut schema = with_x(json!({ "$ref": "#/$defs/0" }));
    schema["$defs"] = links.chain([(last.to_string(), json!({ "type": "integer" }))]).collect();
    schema
}

fn refusal(schema: Value, x: &str) -> String {
    Schema::compile(schema).unwrap().check_arguments(&format!(r#"{{"x":{x}}}"#)).unwrap_err().to_string()
}

#[test]
fn a_schema_past_a_bound_is_refused_with_that_bound() {
    let many = |count: usize, each: &dyn Fn(usize) -> Value| -> Value {
        json!({ "properties": (0..count).map(|n| (n.to_string(), each(n))).collect::<Value>() })
    };
    for (schema, cause) in [
        (json!({ "$ref": "#" }), "leads back to itself"),
        (chain(11, |next| json!({ "allOf": [next, next, next] })), "apply to one value"),
        (chain(3_000, |next| next), "nested more than"),
        ((0..60).fold(json!({}), |inner, _| with_x(inner)), "levels"),
        (many(10_001, &|_| json!({})), "subschemas"),
        (many(300, &|n| json!({ "pattern": format!("^{n}") })), "patterns"),
        (json!({ "$id": "x".repeat(100_000), "anyOf": vec![json!({ "$ref": "a" }); 2_000] }), "`$id`"),
        (json!({ "pattern": format!("(?i){}", r"[\s\S]".repeat(600)) }), "patterns"),
        (json!({ "description": "x".repeat(1_000_001) }), "bytes"),
        (r#"{"maximum":1e999999999}"#.parse().unwrap(), "exponent"),
    ] {
        let error = Schema::compile(schema).unwrap_err().to_string();
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

#[test]
fn references_that_double_at_each_level_are_published_small() {
    let schema = chain(2_000, |next| json!({ "type": "object", "properties": { "left": next, "right": next } }));
    let schema = Schema::compile(schema).unwrap();
    let published = schema.publish_input();
    assert!(published.schema.to_string().len() < 1_000_000);
    assert!(published.warnings[0].contains("too large") || published.warnings[1].contains("too large"));
    assert!(schema.check_arguments(r#"{"x":{"left":{"right":{}}}}"#).is_ok());
}

#[test]
fn deep_arguments_fit_half_of_a_worker_thread_s_stack() {
    let nested = |depth: usize, core: &str| format!("{}{core}{}", "[".repeat(depth), "]".repeat(depth));
    let recursive = |unions: usize| {
        let mut schema = chain(unions, |next| json!({ "anyOf": [next, { "type": "null" }] }));
        schema["$defs"][unions.to_string()] = json!({ "type": "array", "items": { "$ref": "#/$defs/0" } });
        schema
    };
    let check = move || {
        let valid = format!(r#"{{"x":{}}}"#, nested(127, "null"));
        assert!(Schema::compile(recursive(1)).unwrap().check_arguments(&valid).is_ok());
        assert!(refusal(recursive(1), &nested(127, "5")).contains("must"));
        assert!(refusal(recursive(1), &nested(128, "")).contains("nest at most"));
        let in_strings = (0..4).fold("5".to_owned(), |core, _| nested(127, &json!(core).to_string()));
        assert!(refusal(recursive(0), &in_strings).contains("nest at most"));
        assert!(refusal(recursive(15), &nested(14, "5")).contains("must"));
        assert!(refusal(recursive(15), &nested(127, "null")).contains("nest it less"));
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn unions_that_double_at_each_level_of_the_arguments_end() {
    let branch = |tag| json!({ "properties": { "x": { "$ref": "#" } }, "required": [tag] });
    let nested = format!("{}5{}", r#"{"a":1,"b":1,"x":"#.repeat(100), "}".repeat(100));
    let error = refusal(json!({ "type": "object", "anyOf": [branch("a"), branch("b")] }), &nested);
    assert!(error.contains("must") || error.contains("takes too long"), "{error}");
}

#[test]
fn slow_patterns_end() {
    let text = |length| format!("\"{}!\"", "a".repeat(length));
    assert!(refusal(with_x(json!({ "pattern": "^(a+)+$" })), &text(100_000)).contains("must match the pattern"));
    assert!(refusal(with_x(json!({ "pattern": "[ab]*a[ab]{9000}c" })), &text(900_000)).contains("takes too long"));
    let names = with_x(json!({ "propertyNames": { "pattern": "[ab]*a[ab]{9000}c" } }));
    assert!(refusal(names, &format!("{{{}:1}}", text(900_000))).contains("takes too long"));
}

#[test]
fn wide_numbers_are_refused_or_paid_for() {
    assert!(refusal(with_x(json!({ "multipleOf": 7 })), "1e999999999").contains("`x` must be a JSON number"));
    let many = format!("[{}1]", "7e400,".repeat(100_000));
    let wide_divisor = format!(r#"{{"items":{{"multipleOf":0.{}}}}}"#, "7".repeat(1_900)).parse().unwrap();
    assert!(refusal(with_x(wide_divisor), &format!("[{}1]", "0,".repeat(100_000))).contains("takes too long"));
    assert!(refusal(with_x(json!({ "items": { "multipleOf": 7 } })), &many).contains("takes too long"));
}

#[test]
fn large_arguments_are_borrowed_and_their_errors_are_short() {
    let list = with_x(json!({ "items": { "type": "integer" }, "uniqueItems": true }));
    let schema = Schema::compile(list.clone()).unwrap();
    let close: Vec<_> = (0..30_000).map(|n| format!("1{n:028}")).collect();
    let valid = format!(r#"{{"x":[{}]}}"#, close.join(","));
    assert!(matches!(schema.check_arguments(&valid), Ok(Cow::Borrowed(_))));
    assert!(schema.is_cheap(100) && !schema.is_cheap(valid.len()));

    let error = refusal(list, &format!("[{}\"{}\"]", "true,".repeat(100_000), "x".repeat(100_000)));
    assert!(error.contains("`x[0]` must be an integer") && error.len() < 2_000, "{error}");
}
