//! What a tool returns besides data: text, media and other content blocks.

use serde::Serialize;
use serde_json::Value;

use crate::json::{self, Object};

/// An image for the model to see.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// Such as `image/png`.
    pub mime_type: String,
    /// The file's bytes, not base64.
    pub data: Vec<u8>,
}

impl Image {
    /// An image of any type.
    pub fn new(mime_type: &str, data: impl Into<Vec<u8>>) -> Self {
        Self { mime_type: mime_type.to_owned(), data: data.into() }
    }

    /// The bytes of a PNG file.
    pub fn png(data: impl Into<Vec<u8>>) -> Self {
        Self::new("image/png", data)
    }
}

/// A sound for the model to hear.
#[derive(Clone, Debug, PartialEq)]
pub struct Audio {
    /// Such as `audio/wav`.
    pub mime_type: String,
    /// The file's bytes, not base64.
    pub data: Vec<u8>,
}

impl Audio {
    /// A sound of any type.
    pub fn new(mime_type: &str, data: impl Into<Vec<u8>>) -> Self {
        Self { mime_type: mime_type.to_owned(), data: data.into() }
    }
}

/// One block of a tool's result or of a prompt's message. Strings, images and sounds convert with `into`.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Text.
    Text(String),
    /// An image.
    Image(Image),
    /// A sound.
    Audio(Audio),
    /// The JSON text of any other MCP content block.
    Other(String),
}

impl Content {
    /// A link to a resource that the client may read.
    pub fn link(uri: &str, name: &str) -> Self {
        let link = Object::default().with_text("type", "resource_link");
        Self::Other(link.with_text("uri", uri).with_text("name", name).to_json())
    }

    /// A text resource, included whole.
    pub fn embedded(uri: &str, mime_type: &str, text: &str) -> Self {
        let resource = Object::default().with_text("uri", uri).with_text("mimeType", mime_type).with_text("text", text);
        Self::Other(Object::default().with_text("type", "resource").with("resource", resource.to_json()).to_json())
    }

    /// A content block exactly as MCP spells it.
    pub fn raw(block: Value) -> Self {
        Self::Other(block.to_string())
    }
}

macro_rules! content_from {
    ($($rust:ty => $variant:ident),+) => {
        $(impl From<$rust> for Content {
            fn from(value: $rust) -> Self {
                Self::$variant(value.into())
            }
        })+
    };
}

content_from!(String => Text, &str => Text, std::borrow::Cow<'_, str> => Text, Image => Image, Audio => Audio);

/// A tool's whole result, for when one value is not enough.
///
/// ```
/// # use mcp_wasm_sdk::prelude::*;
/// let output = Output::new().with("Sales by month").with(Image::png([])).structured(json!({ "total": 12 }));
/// assert_eq!(output.content.len(), 2);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Output {
    /// The blocks, in order.
    pub content: Vec<Content>,
    /// Whether the call failed.
    pub is_error: bool,
    pub(crate) extra: Object,
}

impl Output {
    /// A successful result with nothing in it yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A failed result that starts with this message.
    pub fn error(message: impl Into<Content>) -> Self {
        Self { is_error: true, ..Self::new().with(message) }
    }

    /// Adds a block.
    pub fn with(mut self, content: impl Into<Content>) -> Self {
        self.content.push(content.into());
        self
    }

    /// Sets the structured content. A value that is not an object is sent as `{"result": …}`.
    pub fn structured(self, value: Value) -> Self {
        self.with_structured_json(value.to_string())
    }

    /// Sets any further key of the result that the host knows, such as `_meta`.
    pub fn extra(mut self, key: &str, value: Value) -> Self {
        self.extra.set(key, value.to_string());
        self
    }

    /// Leaves `content` empty, for the host to fill: that saves a copy in the guest and one on the way out.
    pub(crate) fn from_data(value: &impl Serialize) -> Result<Self, String> {
        Ok(Self::new().with_structured_json(json::encode(value)?))
    }

    fn with_structured_json(mut self, json: String) -> Self {
        let object = if json.starts_with('{') { json } else { format!(r#"{{"result":{json}}}"#) };
        self.extra.set("structuredContent", object);
        self
    }
}

/// A return type that is content, and so has no output schema.
pub trait Reply {
    fn into_output(self) -> Output;
}

impl<T: Into<Content>> Reply for T {
    fn into_output(self) -> Output {
        vec![self.into()].into_output()
    }
}

impl Reply for Vec<Content> {
    fn into_output(self) -> Output {
        Output { content: self, ..Output::new() }
    }
}

impl Reply for Vec<Image> {
    fn into_output(self) -> Output {
        self.into_iter().fold(Output::new(), Output::with)
    }
}

impl Reply for Output {
    fn into_output(self) -> Output {
        self
    }
}

/// Models take an empty result for a failure and call again.
impl Reply for () {
    fn into_output(self) -> Output {
        "Done.".into_output()
    }
}
