//! What a tool returns, as each revision receives it and within the output limit.

use crate::harness::*;

fn returning(result: Value) -> Setup {
    Setup::empty().file("a.wasm", mirror(json!([{ "name": "tool", "result": result }])))
}

fn every_kind() -> Setup {
    returning(json!({ "content": [
        { "type": "text", "text": "plain \"é\"\n\u{0}" },
        { "type": "image", "mimeType": "image/png", "data": "abc" },
        { "type": "audio", "mimeType": "audio/wav", "data": "def" },
        { "type": "resource_link", "uri": "note://linked", "name": "linked" },
        { "type": "resource", "resource": { "uri": "note://inside", "text": "inside" } },
    ] }))
}

#[test]
fn every_kind_of_content_arrives() {
    let result = every_kind().start().call("tool", json!({}));
    let expected = json!([
        { "type": "text", "text": "plain \"é\"\n\u{0}" },
        { "type": "image", "mimeType": "image/png", "data": "YWJj" },
        { "type": "audio", "mimeType": "audio/wav", "data": "ZGVm" },
        { "type": "resource_link", "uri": "note://linked", "name": "linked" },
        { "type": "resource", "resource": { "uri": "note://inside", "text": "inside" } },
    ]);
    assert_eq!(result.success()["content"], expected);
}

#[test]
fn content_that_a_revision_lacks_is_downgraded_and_not_dropped() {
    for (revision, lacking) in [("2024-11-05", &["audio", "resource_link"][..]), ("2025-03-26", &["resource_link"])] {
        let content = &every_kind().revision(revision).start().call("tool", json!({})).0["content"];
        let kinds = strings(content, "type");
        assert_eq!(kinds.len(), 5, "{content}");
        assert!(kinds.iter().all(|kind| !lacking.contains(&kind.as_str())), "{revision}: {content}");
        assert_mentions(&content.to_string(), ["ZGVm", "audio/wav", "note://linked"]);
    }
    let prompt = probe().revision("2024-11-05").start().result("prompts/get", json!({ "name": "sound" }));
    assert_ne!(prompt["messages"][0]["content"]["type"], "audio");
    assert_mentions(&prompt.to_string(), ["YWJj"]);
}

#[test]
fn structured_content_is_also_given_as_text() {
    let structured: Value = serde_json::from_str(r#"{"z":123456789012345678901234567890,"a":1.10}"#).unwrap();
    for revision in REVISIONS {
        let result =
            returning(json!({ "structuredContent": structured })).revision(revision).start().call("tool", json!({}));
        assert_eq!(serde_json::from_str::<Value>(&result.text()).unwrap().to_string(), structured.to_string());
        if revision >= "2025-06-18" {
            assert_eq!(result.structured().to_string(), structured.to_string());
        }
    }
}

#[test]
fn only_documented_keys_of_extra_are_forwarded() {
    let text = json!([{ "type": "text", "text": "real" }]);
    let result_extra = json!({ "content": [], "isError": true, "surprise": 1, "_meta": { "mine": 1 } });
    let extra = json!({ "name": "forged", "surprise": 1, "title": "A title", "annotations": { "readOnlyHint": true } });
    let tool = json!({ "name": "tool", "extra": extra, "result": { "content": text, "extra": result_extra } });
    let host = Setup::empty().file("a.wasm", mirror(json!([tool]))).start();

    let published = host.tool("tool");
    assert_eq!((&published["title"], &published["annotations"]["readOnlyHint"]), (&json!("A title"), &json!(true)));
    let result = host.call("tool", json!({}));
    assert_eq!((result.text().as_str(), &result.0["_meta"]["mine"]), ("real", &json!(1)));
    assert!(published.get("surprise").is_none() && result.0.get("surprise").is_none());
}

#[test]
fn oversized_text_is_cut_on_a_character_boundary_and_says_so() {
    let host = probe().start();
    for character in ["x", "é", "🦀", "\"", "\u{1}"] {
        let result = host.call("echo", json!({ "text": character, "times": 2 << 20 }));
        let size = result.success().to_string().len();
        assert!((900_000..=1_000_000).contains(&size), "{character:?} gave {size} bytes");
        assert!(result.text().starts_with(&character.repeat(1000)) && !result.text().contains('\u{fffd}'));
        assert_mentions(&result.all_text(), ["limits.output"]);
    }
    assert_eq!(host.call("echo", json!({ "text": "x", "times": 999_000 })).text().len(), 999_000);
}

#[test]
fn structured_content_is_cut_only_if_it_merely_wraps_the_text() {
    let long = "é".repeat(5000);
    let wrapped = json!({ "content": [{ "type": "text", "text": long }], "structuredContent": { "result": long } });
    let result = returning(wrapped).flags(["--output", "4000"]).start().call("tool", json!({}));
    assert!(result.success().to_string().len() <= 4000);
    assert_mentions(result.structured()["result"].as_str().unwrap(), ["ééé", "limits.output"]);

    for oversized in [
        json!({ "structuredContent": { "rows": [long], "more": true } }),
        json!({ "content": [{ "type": "image", "mimeType": "image/png", "data": long }] }),
        json!({ "content": [{ "type": "text", "text": "short" }], "_meta": { "padding": long } }),
    ] {
        let host = returning(oversized).flags(["--output", "4000"]).start();
        host.call("tool", json!({})).assert_error_mentions(["tool", "limits.output"]);
    }
}
