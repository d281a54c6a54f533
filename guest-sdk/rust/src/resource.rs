//! The record that `#[resource]` registers, and what its function may return.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use crate::arguments::Texts;
use crate::output::{Audio, Image};

pub struct Resource {
    /// The URI, or the URI template.
    pub uri: &'static str,
    pub is_template: bool,
    pub mime_type: Option<&'static str>,
    /// Its entry in the list of resources.
    pub definition: &'static str,
    /// Takes the URI, and returns `None` if another resource is meant.
    pub read: fn(&Resource, &str) -> Option<Found>,
}

/// `None` means that there is no such resource.
type Found = Result<Option<Body>, String>;

inventory::collect!(Resource);

pub struct Body {
    /// Used unless the resource declares one.
    pub(crate) mime_type: String,
    pub(crate) data: Data,
}

pub(crate) enum Data {
    Text(String),
    Bytes(Vec<u8>),
}

/// The variables of the URI being read, if it is this resource's.
pub fn variables(resource: &Resource, uri: &str) -> Option<Texts> {
    #[derive(Deserialize)]
    struct Matched {
        template: String,
        #[serde(default)]
        variables: Texts,
    }

    match crate::call::read_ctx::<Matched>() {
        Some(matched) if resource.is_template => (matched.template == resource.uri).then_some(matched.variables),
        _ => (!resource.is_template && uri == resource.uri).then(Texts::default),
    }
}

#[diagnostic::on_unimplemented(
    message = "a resource cannot be `{Self}`",
    note = "return a `String`, a `Vec<u8>`, an `Image` or a JSON `Value`, inside `Option` if it may not exist"
)]
pub trait IntoBody {
    fn into_body(self) -> Option<Body>;
}

pub fn body(value: impl IntoBody) -> Option<Body> {
    value.into_body()
}

macro_rules! into_body {
    ($($rust:ty: |$value:ident| $mime_type:expr, $data:expr;)+) => {
        $(#[diagnostic::do_not_recommend]
        impl IntoBody for $rust {
            fn into_body(self) -> Option<Body> {
                let $value = self;
                Some(Body { mime_type: $mime_type.into(), data: $data })
            }
        })+
    };
}

into_body! {
    String: |text| "text/plain", Data::Text(text);
    &str: |text| "text/plain", Data::Text(text.into());
    serde_json::Value: |value| "application/json", Data::Text(value.to_string());
    Vec<u8>: |bytes| "application/octet-stream", Data::Bytes(bytes);
    &[u8]: |bytes| "application/octet-stream", Data::Bytes(bytes.into());
    Image: |image| image.mime_type, Data::Bytes(image.data);
    Audio: |audio| audio.mime_type, Data::Bytes(audio.data);
}

#[diagnostic::do_not_recommend]
impl<T: IntoBody> IntoBody for Option<T> {
    fn into_body(self) -> Option<Body> {
        self?.into_body()
    }
}

/// Encodes text to stand for one variable of a URI template, or one segment of a URL.
///
/// ```
/// assert_eq!(mcp_wasm_sdk::uri_encode("Q&A/été"), "Q%26A%2F%C3%A9t%C3%A9");
/// ```
pub fn uri_encode(text: &str) -> String {
    const NOT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    utf8_percent_encode(text, NOT_UNRESERVED).to_string()
}
