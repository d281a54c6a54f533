//! Checks what a guest returned, and writes it as the MCP result of the client's revision.

use std::collections::BTreeMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::fit::{cut_to_fit, wrapped_text};
use crate::capability::Grants;
use crate::config::Size;
use crate::loader::Tool;
use crate::tool::text::shortened;
use crate::tool::{Body, Content, Contents, Extra, InputRequired, Message, Output, Returned, Revision};
use crate::tool::{mark_uncacheable, stamp_result, stamp_text};

const MAX_COMPLETIONS: usize = 100;
/// About what a millisecond of encoding covers.
const CHEAP_BYTES: usize = 1 << 20;

/// Each message continues a sentence that starts with the tool's name.
#[derive(Debug, thiserror::Error)]
pub enum Rejected {
    #[error("returned more than the {0} that a result may be; ask for less, or raise `limits.output`.")]
    TooLarge(Size),
    #[error("returned a result that is not valid: {0}. Tell its author.")]
    Malformed(String),
    #[error("failed: {0}")]
    Failed(String),
    #[error("does not exist.")]
    NoResource,
}

impl Rejected {
    pub fn label(&self) -> &'static str {
        match self {
            Self::TooLarge(_) => "output",
            Self::Malformed(_) => "bad_result",
            Self::Failed(_) | Self::NoResource => "error",
        }
    }
}

pub enum Encoded {
    Result(String),
    NeedsInput(InputRequired),
}

pub struct Encoder {
    pub tool: Option<Arc<Tool>>,
    pub grants: Arc<Grants>,
    pub revision: Revision,
    pub limit: Size,
    /// What the host has to add to a tool's result.
    pub note: Option<String>,
}

pub fn is_cheap(returned: &Returned, encoder: &Encoder) -> bool {
    let extra = returned.extra.as_ref().map_or(0, String::len);
    let schema = encoder.tool.as_ref().and_then(|tool| tool.output.as_ref());
    let (text, other) = returned.output.bytes();
    text + other + extra * 8 <= CHEAP_BYTES && schema.is_none_or(|schema| schema.is_cheap(extra))
}

pub fn error_result(message: String, revision: Revision) -> String {
    let mut result = json!({ "content": [{ "type": "text", "text": message }], "isError": true });
    stamp_result(&mut result, revision);
    result.to_string()
}

impl Encoder {
    pub fn encode(self, returned: Returned) -> Result<Encoded, Rejected> {
        if let Some(json) = self.only_text(&returned) {
            return Ok(Encoded::Result(json));
        }
        let (text_bytes, other_bytes) = returned.output.bytes();
        let Extra { structured_content, description, meta, input_requests, request_state } =
            self.extra(returned.extra)?;
        if input_requests.is_some() || request_state.is_some() {
            return checked_request(InputRequired {
                requests: input_requests.unwrap_or_default(),
                state: request_state,
            });
        }
        if other_bytes > self.limit.0 {
            return Err(Rejected::TooLarge(self.limit));
        }
        let is_tool = matches!(returned.output, Output::Tool { .. });
        let mut result = match returned.output {
            Output::Tool { content, is_error } => self.tool_result(content, is_error, structured_content)?,
            Output::Resource(contents) => self.resource_result(contents)?,
            Output::Prompt(messages) => self.prompt_result(messages, description)?,
            Output::Completion(values) => {
                let (total, values) = (values.len(), &values[..values.len().min(MAX_COMPLETIONS)]);
                json!({ "completion": { "values": values, "total": total, "hasMore": total > values.len() } })
            }
            Output::Failed(reason) => {
                return Err(Rejected::Failed(shortened(&self.grants.redactor.redact(reason), 8000).into()));
            }
        };
        if let Some(mut meta) = meta {
            meta.retain(|key, _| !key.starts_with("io.modelcontextprotocol/"));
            result["_meta"] = meta.into();
        }
        stamp_result(&mut result, self.revision);
        let mut json = Vec::with_capacity((text_bytes + text_bytes / 16 + other_bytes).min(self.limit.0) + 256);
        if text_bytes <= self.limit.0 {
            serde_json::to_writer(&mut json, &result).expect("JSON serializes");
        }
        if (1..=self.limit.0).contains(&json.len()) {
            return Ok(Encoded::Result(String::from_utf8(json).expect("JSON is UTF-8")));
        }
        let has_own_note = self.note.is_some() && result["isError"] != true;
        if is_tool
            && cut_to_fit(&mut result, self.limit, has_own_note)
            && self.check_structured(result.get("structuredContent"), true).is_ok()
        {
            return Ok(Encoded::Result(result.to_string()));
        }
        Err(Rejected::TooLarge(self.limit))
    }

    /// The commonest result needs no checks, and is written without building a tree.
    fn only_text(&self, returned: &Returned) -> Option<String> {
        let Returned { output: Output::Tool { content, is_error: false }, extra: None } = returned else { return None };
        let ([Content::Text(text)], None, None) = (&content[..], &self.note, &self.tool.as_ref()?.output) else {
            return None;
        };
        if text.len() > self.limit.0 {
            return None;
        }
        let mut json = Vec::with_capacity(text.len() + text.len() / 16 + 256);
        json.extend(br#"{"content":[{"type":"text","text":"#);
        serde_json::to_writer(&mut json, text).ok()?;
        json.extend(br#"}],"isError":false"#);
        json.extend(stamp_text(self.revision).as_bytes());
        json.push(b'}');
        String::from_utf8(json).ok().filter(|json| json.len() <= self.limit.0)
    }

    fn extra(&self, json: Option<String>) -> Result<Extra, Rejected> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct OnlyText {
            structured_content: BTreeMap<String, String>,
        }
        match json {
            None => Ok(Extra::default()),
            // A tree of small values takes dozens of times its text, so one that cannot fit is not built.
            Some(json) if json.len() > self.limit.0 => match serde_json::from_str::<OnlyText>(&json) {
                Ok(only) if only.structured_content.len() == 1 => Ok(Extra {
                    structured_content: Some(Value::from_iter(only.structured_content)),
                    ..Extra::default()
                }),
                _ => Err(Rejected::TooLarge(self.limit)),
            },
            Some(json) if !json.trim_start().starts_with('{') => {
                Err(Rejected::Malformed("its `extra` is not a JSON object".into()))
            }
            Some(json) => serde_json::from_str(&json).map_err(|error| {
                Rejected::Malformed(format!("its `extra` is not the JSON that it should be ({})", self.clean(&error)))
            }),
        }
    }

    fn clean(&self, error: &impl ToString) -> String {
        shortened(&self.grants.redactor.redact(error.to_string()), 2000).into_owned()
    }

    fn check_structured(&self, structured: Option<&Value>, may_be_absent: bool) -> Result<(), Rejected> {
        match (self.tool.as_ref().and_then(|tool| tool.output.as_ref()), structured) {
            (Some(schema), Some(structured)) => schema.check_result(structured).map_err(|problems| {
                Rejected::Malformed(format!(
                    "its `structuredContent` does not match its `outputSchema`: {}",
                    self.clean(&problems)
                ))
            }),
            (Some(_), None) if !may_be_absent => {
                Err(Rejected::Malformed("it declares an `outputSchema`, but returned no `structuredContent`".into()))
            }
            _ => Ok(()),
        }
    }

    fn tool_result(
        &self,
        mut content: Vec<Content>,
        is_error: bool,
        mut structured: Option<Value>,
    ) -> Result<Value, Rejected> {
        match self.check_structured(structured.as_ref(), is_error) {
            // Some clients check it even then, and would hide the error behind their own.
            Err(_) if is_error => structured = None,
            checked => checked?,
        }
        let structured = structured.map(|value| if value.is_object() { value } else { json!({ "result": value }) });
        if let Some(structured) = &structured
            && (content.is_empty() || (!self.revision.has_structured_content() && !repeats(&content, structured)))
        {
            content.push(Content::Text(structured.to_string()));
        }
        if is_error {
            self.explain_error(&mut content);
        } else {
            content.extend(self.note.clone().map(Content::Text));
        }
        let blocks: Result<Vec<_>, _> = content.into_iter().map(|block| self.block(block)).collect();
        let mut result = Value::from_iter([("content", Value::from(blocks?)), ("isError", is_error.into())]);
        if let Some(structured) = structured.filter(|_| self.revision.has_structured_content()) {
            result["structuredContent"] = structured;
        }
        Ok(result)
    }

    /// An exception's text may quote a secret. The host's note joins the last text, where every client shows it.
    fn explain_error(&self, content: &mut Vec<Content>) {
        for block in content.iter_mut() {
            if let Content::Text(text) = block {
                *text = self.grants.redactor.redact(std::mem::take(text));
            }
        }
        match (content.last_mut(), self.note.as_deref().filter(|note| !note.is_empty())) {
            (Some(Content::Text(text)), Some(note)) => *text = format!("{}{note}", shortened(text, self.limit.0 / 8)),
            (_, Some(note)) => content.push(Content::Text(note.trim_start().into())),
            (None, None) => content.push(Content::Text("The tool failed, and gave no reason.".into())),
            (Some(_), None) => {}
        }
    }

    fn block(&self, content: Content) -> Result<Value, Rejected> {
        content.into_json(self.revision).map_err(|reason| Rejected::Malformed(self.clean(&reason)))
    }

    fn resource_result(&self, contents: Vec<Contents>) -> Result<Value, Rejected> {
        if contents.is_empty() {
            return Err(Rejected::NoResource);
        }
        let contents = contents.into_iter().map(|Contents { uri, mime_type, body }| {
            let body = match body {
                Body::Text(text) => ("text", text),
                Body::Blob(bytes) => ("blob", STANDARD.encode(bytes)),
            };
            Value::from_iter(
                [("uri", uri)].into_iter().chain(mime_type.map(|mime_type| ("mimeType", mime_type))).chain([body]),
            )
        });
        let mut result = Value::from_iter([("contents", contents.collect::<Value>())]);
        mark_uncacheable(&mut result, self.revision);
        Ok(result)
    }

    fn prompt_result(&self, messages: Vec<Message>, description: Option<String>) -> Result<Value, Rejected> {
        let messages = messages.into_iter().map(|Message { role, content }| match role.as_str() {
            "user" | "assistant" => Ok(Value::from_iter([("role", role.into()), ("content", self.block(content)?)])),
            _ => Err(Rejected::Malformed("a message's role is neither `user` nor `assistant`".into())),
        });
        let description = description.map(|description| ("description", description.into()));
        Ok(description.into_iter().chain([("messages", messages.collect::<Result<Value, _>>()?)]).collect())
    }
}

/// Whether a text block already says what the structured content does.
fn repeats(content: &[Content], structured: &Value) -> bool {
    let only_member =
        structured.as_object().filter(|members| members.len() == 1).and_then(|members| members.get("result"));
    content.iter().any(|block| {
        let Content::Text(text) = block else { return false };
        wrapped_text(structured) == Some(text)
            || serde_json::from_str::<Value>(text)
                .is_ok_and(|value| value == *structured || Some(&value) == only_member)
    })
}

fn checked_request(request: InputRequired) -> Result<Encoded, Rejected> {
    let is_valid = |request: &Value| {
        InputRequired::capability(request).is_some() && request.get("params").is_none_or(Value::is_object)
    };
    if request.requests.values().all(is_valid) && (request.state.is_some() || !request.requests.is_empty()) {
        return Ok(Encoded::NeedsInput(request));
    }
    let methods = InputRequired::CAPABILITIES.map(|(_, method)| method).join(", ");
    Err(Rejected::Malformed(format!("each of its `inputRequests` needs `params` and a `method` of {methods}")))
}
