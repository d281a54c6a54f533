//! Tools that return each kind of content, or report as they run.

use std::thread::sleep;
use std::time::Duration;

use mcp_wasm_sdk::prelude::*;

use crate::{PNG, WAV};

const PAUSE: Duration = Duration::from_millis(50);

/// Return text.
#[tool]
fn test_simple_text() -> &'static str {
    "This is a simple text response for testing."
}

/// Return an image.
#[tool]
fn test_image_content() -> Image {
    Image::png(PNG)
}

/// Return a sound.
#[tool]
fn test_audio_content() -> Audio {
    Audio::new("audio/wav", WAV)
}

/// Return an embedded resource.
#[tool]
fn test_embedded_resource() -> Content {
    Content::embedded("test://embedded-resource", "text/plain", "This is an embedded resource content.")
}

/// Return text, an image and a resource.
#[tool]
fn test_multiple_content_types() -> Output {
    let data = json!({ "test": "data", "value": 123 }).to_string();
    let resource = Content::embedded("test://mixed-content-resource", "application/json", &data);
    Output::new().with("Multiple content types test:").with(Image::png(PNG)).with(resource)
}

/// Fail.
#[tool]
fn test_error_handling() -> Result<()> {
    bail!("This tool intentionally returns an error for testing")
}

/// Log three messages, with pauses.
#[tool]
fn test_tool_with_logging() {
    for message in ["Tool execution started", "Tool processing data", "Tool execution completed"] {
        log::info(message);
        sleep(PAUSE);
    }
}

/// Log one message.
#[tool]
fn test_logging_tool() {
    log::info("Only a client that set a log level may see this");
}

/// Report progress three times, with pauses.
#[tool]
fn test_tool_with_progress() {
    for done in [0, 50, 100] {
        progress(done, 100);
        sleep(PAUSE);
    }
}
