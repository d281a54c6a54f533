//! What a guest returns, before the host has checked it.

use serde::Deserialize;
use serde_json::Value;

use super::{Content, Object};

#[derive(Debug)]
pub struct Returned {
    pub output: Output,
    /// The JSON text of an [`Extra`].
    pub extra: Option<String>,
}

impl Returned {
    pub fn text(text: String, is_error: bool) -> Self {
        Output::Tool { content: vec![Content::Text(text)], is_error }.into()
    }
}

impl From<Output> for Returned {
    fn from(output: Output) -> Self {
        Self { output, extra: None }
    }
}

#[derive(Debug)]
pub enum Output {
    Tool {
        content: Vec<Content>,
        is_error: bool,
    },
    Resource(Vec<Contents>),
    Prompt(Vec<Message>),
    Completion(Vec<String>),
    /// The `err` of any export but `tools.call`.
    Failed(String),
}

#[derive(Debug)]
pub struct Contents {
    pub uri: String,
    pub mime_type: Option<String>,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    Text(String),
    Blob(Vec<u8>),
}

#[derive(Debug)]
pub struct Message {
    pub role: String,
    pub content: Content,
}

/// The documented keys of a result's `extra`. Any others are ignored.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Extra {
    pub structured_content: Option<Value>,
    pub description: Option<String>,
    #[serde(rename = "_meta")]
    pub meta: Option<Object>,
    pub input_requests: Option<Object>,
    pub request_state: Option<String>,
}

/// A call that wants to be made again, with answers.
#[derive(Debug, Clone)]
pub struct InputRequired {
    /// Each value has a `method` and `params`.
    pub requests: Object,
    pub state: Option<String>,
}

impl InputRequired {
    /// Each client capability, and the method that it allows.
    pub const CAPABILITIES: [(&str, &str); 3] =
        [("elicitation", "elicitation/create"), ("sampling", "sampling/createMessage"), ("roots", "roots/list")];

    /// The capability that a client needs to answer `request`.
    pub fn capability(request: &Value) -> Option<&'static str> {
        Self::CAPABILITIES.iter().find(|(_, method)| request["method"] == *method).map(|(capability, _)| *capability)
    }
}
