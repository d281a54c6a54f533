//! Fixed and templated resources.

use mcp_wasm_sdk::prelude::*;

/// A text.
#[resource("test://static-text", mime_type = "text/plain")]
fn static_text() -> &'static str {
    "This is the content of the static text resource."
}

/// An image.
#[resource("test://static-binary", mime_type = "image/png")]
fn static_binary() -> &'static [u8] {
    crate::PNG
}

/// Something to subscribe to.
#[resource("test://watched-resource")]
fn watched() -> &'static str {
    "Watch this."
}

/// The data of one item.
#[resource("test://template/{id}/data")]
fn item(id: &str) -> Value {
    json!({ "id": id, "templateTest": true, "data": format!("Data for ID: {id}") })
}
