//! Content blocks, and how each revision of MCP spells them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::Revision;

#[derive(Debug, Clone)]
pub struct Media {
    pub mime_type: String,
    pub data: Vec<u8>,
}

#[derive(Debug, Clone)]
pub enum Content {
    Text(String),
    Image(Media),
    Audio(Media),
    /// The JSON text of any other block.
    Other(String),
}

impl Content {
    /// The block as `revision` knows it. A kind that it lacks becomes the nearest one that it has.
    pub fn into_json(self, revision: Revision) -> Result<Value, String> {
        let media = |kind: &str, media: Media| {
            let mut block = json!({ "type": kind, "mimeType": media.mime_type });
            block["data"] = STANDARD.encode(media.data).into();
            block
        };
        let block = match self {
            Self::Text(text) => return Ok(text_block(text)),
            Self::Image(image) => media("image", image),
            Self::Audio(audio) => media("audio", audio),
            Self::Other(json) => checked_block(&json)?,
        };
        Ok(downgraded(block, revision))
    }
}

/// Moves the text in, where `json!` would copy it.
fn text_block(text: String) -> Value {
    Value::Object([("type".into(), "text".into()), ("text".into(), text.into())].into_iter().collect())
}

/// A malformed block makes a client reject the whole result, and not say why.
fn checked_block(json: &str) -> Result<Value, String> {
    let block = serde_json::from_str(json).map_err(|error| format!("a content block is not JSON ({error})"))?;
    serde_json::from_str::<rmcp::model::ContentBlock>(json)
        .map_err(|error| format!("a content block is not one that MCP defines ({error})"))?;
    Ok(block)
}

fn downgraded(mut block: Value, revision: Revision) -> Value {
    match block["type"].as_str() {
        Some("audio") if !revision.has_audio() => json!({
            "type": "resource",
            "resource": { "uri": "mcp-wasm-host://audio", "mimeType": block["mimeType"], "blob": block["data"].take() },
        }),
        Some("resource_link") if !revision.has_structured_content() => {
            let parts: Vec<_> = ["name", "uri", "description"].iter().filter_map(|key| block[key].as_str()).collect();
            text_block(format!("Resource: {}", parts.join(" - ")))
        }
        _ => block,
    }
}
