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

    /// Errs towards no, without parsing `extra`.
    pub fn is_final_tool_result(&self) -> bool {
        let may_ask = |extra: &String| extra.contains("\"inputRequests\"") || extra.contains("\"requestState\"");
        matches!(self.output, Output::Tool { .. }) && !self.extra.as_ref().is_some_and(may_ask)
    }

    pub fn is_failure(&self) -> bool {
        matches!(self.output, Output::Tool { is_error: true, .. } | Output::Failed(_))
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

impl Output {
    /// The bytes of its text, and the least that all else takes as JSON.
    pub fn bytes(&self) -> (usize, usize) {
        /// `{"type":"text","text":""}` is the smallest block.
        const BLOCK: usize = 25;
        let of_content = |content: &Content| match content {
            Content::Text(text) => (text.len(), BLOCK),
            Content::Image(media) | Content::Audio(media) => {
                (0, BLOCK + media.mime_type.len() + media.data.len() / 3 * 4)
            }
            Content::Other(json) => (0, json.len().max(BLOCK)),
        };
        let of_contents = |contents: &Contents| match &contents.body {
            Body::Text(text) => (text.len(), contents.uri.len() + BLOCK / 2),
            Body::Blob(bytes) => (0, contents.uri.len() + BLOCK / 2 + bytes.len() / 3 * 4),
        };
        let add = |(a, b), (c, d)| (a + c, b + d);
        match self {
            Self::Tool { content, .. } => content.iter().map(of_content).fold((0, 0), add),
            Self::Prompt(messages) => messages.iter().map(|message| of_content(&message.content)).fold((0, 0), add),
            Self::Resource(contents) => contents.iter().map(of_contents).fold((0, 0), add),
            Self::Completion(_) | Self::Failed(_) => (0, 0),
        }
    }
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
