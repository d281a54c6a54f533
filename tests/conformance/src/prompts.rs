//! Prompts with each kind of content.

use mcp_wasm_sdk::prelude::*;

/// One message.
#[prompt]
fn test_simple_prompt() -> &'static str {
    "This is a simple prompt for testing."
}

/// One message that quotes its arguments.
#[prompt]
fn test_prompt_with_arguments(#[arg(complete = words)] arg1: &str, arg2: &str) -> String {
    format!("Prompt with arguments: arg1='{arg1}', arg2='{arg2}'")
}

fn words(typed: &str) -> Vec<&'static str> {
    ["paris", "park", "party", "test"].into_iter().filter(|word| word.starts_with(typed)).collect()
}

/// A resource, then a request about it.
#[prompt]
fn test_prompt_with_embedded_resource(#[arg(name = "resourceUri")] uri: &str) -> Vec<Message> {
    let resource = Content::embedded(uri, "text/plain", "Embedded resource content for testing.");
    vec![Message::user(resource), Message::user("Please process the embedded resource above.")]
}

/// An image, then a request about it.
#[prompt]
fn test_prompt_with_image() -> Vec<Message> {
    vec![Message::user(Image::png(crate::PNG)), Message::user("Please analyze the image above.")]
}

#[data]
struct Background {
    context: String,
}

/// Asks the user before it has a message.
#[prompt]
fn test_input_required_result_prompt() -> Result<String> {
    let background: Option<Background> = ask::form("What context should the prompt use?")?;
    Ok(format!("Answer in this context: {}", background.context("no context was given")?.context))
}
