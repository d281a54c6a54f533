//! The optional exports: manifest, resources, prompts and completion. Most answer with what the host gave them.

use serde_json::{Value, json};

use crate::exports::mcp_wasm::tool::resources::{Body, Contents, ReadResult};
use crate::exports::mcp_wasm::tool::tools::{Content, Media};
use crate::exports::mcp_wasm::tool::{completion, manifest, prompts, resources};
use crate::{Probe, act, parse};

/// The `extra` that asks for `requests` (by default, the roots) in each of `rounds`, and nothing after the last.
pub fn ask(args: &Value, ctx: &str) -> Option<String> {
    let round = parse(ctx)["requestState"].as_str().map_or(0, |state| state.parse().expect("our own state"));
    let requests =
        args.get("requests").cloned().unwrap_or(json!({ "roots": { "method": "roots/list", "params": {} } }));
    (round < args["rounds"].as_u64().unwrap_or(1))
        .then(|| json!({ "inputRequests": requests, "requestState": (round + 1).to_string() }).to_string())
}

fn run(action: &Value) -> Result<String, String> {
    act(action.as_str().unwrap_or_default(), &json!({ "text": "on purpose" })).map_err(|error| error.to_string())
}

impl manifest::Guest for Probe {
    fn describe(_ctx: String) -> String {
        std::env::var("PROBE_MANIFEST").unwrap_or("{}".into())
    }
}

impl resources::Guest for Probe {
    fn describe(_ctx: String) -> Result<String, String> {
        let resources = json!([
            { "uri": "probe://text", "name": "text", "description": "Some text.", "mimeType": "text/plain" },
            { "uri": "probe://bytes", "name": "bytes", "description": "Three bytes." },
            { "uri": "probe://ask", "name": "ask", "description": "Asks for input first." },
            { "uri": "probe://gone", "name": "gone", "description": "Listed, but not there." },
            { "uriTemplate": "probe://ctx/{first}/{second}", "name": "ctx", "description": "The read's ctx." },
            { "uriTemplate": "probe://run/{action}", "name": "run", "description": "The text of an action." },
        ]);
        Ok(resources.to_string())
    }

    fn read(uri: String, ctx: String) -> Result<ReadResult, String> {
        let extra = ask(&Value::Null, &ctx).filter(|_| uri == "probe://ask");
        let (mime_type, body) = match uri.as_str() {
            "probe://gone" => return Ok(ReadResult { contents: Vec::new(), extra }),
            "probe://text" => ("text/plain", Body::Text("Some text.".into())),
            "probe://bytes" => ("application/octet-stream", Body::Blob(vec![0, 1, 255])),
            _ if uri.starts_with("probe://run/") => {
                ("text/plain", Body::Text(run(&parse(&ctx)["variables"]["action"])?))
            }
            _ => ("application/json", Body::Text(ctx)),
        };
        Ok(ReadResult { contents: vec![Contents { uri, mime_type: Some(mime_type.into()), body }], extra })
    }
}

impl prompts::Guest for Probe {
    fn describe(_ctx: String) -> Result<String, String> {
        let prompts = json!([
            { "name": "args", "description": "Its arguments.", "arguments": [{ "name": "who", "required": true }, { "name": "tone" }] },
            { "name": "ask", "description": "Asks for input first." },
            { "name": "run", "description": "The text of an action.", "arguments": [{ "name": "action" }] },
            { "name": "sound", "description": "Audio." },
        ]);
        Ok(prompts.to_string())
    }

    fn get(name: String, args: String, ctx: String) -> Result<prompts::PromptResult, String> {
        let (extra, content) = match name.as_str() {
            "ask" => (ask(&Value::Null, &ctx), Content::Text(ctx)),
            "run" => (None, Content::Text(run(&parse(&args)["action"])?)),
            "sound" => (None, Content::Audio(Media { mime_type: "audio/wav".into(), data: b"abc".into() })),
            _ => (Some(json!({ "description": "Filled in." }).to_string()), Content::Text(args)),
        };
        Ok(prompts::PromptResult { messages: vec![prompts::Message { role: "user".into(), content }], extra })
    }
}

impl completion::Guest for Probe {
    /// A typed number asks for that many suggestions, and the argument `action` runs what was typed.
    fn complete(request: String, _ctx: String) -> Result<Vec<String>, String> {
        let argument = &parse(&request)["argument"];
        match argument["value"].as_str().unwrap_or_default().parse::<u32>() {
            Ok(count) => Ok((0..count).map(|index| index.to_string()).collect()),
            Err(_) if argument["name"] == "action" => Ok(vec![run(&argument["value"])?]),
            Err(_) => Ok(vec![request]),
        }
    }
}
