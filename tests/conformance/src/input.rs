//! Tools that ask the client for input. The same code serves both protocol eras.

use mcp_wasm_sdk::ask::Kind;
use mcp_wasm_sdk::prelude::*;

#[data]
struct Person {
    name: String,
}

pub fn user_name() -> Result<String> {
    let person: Option<Person> = ask::keyed("user_name").form("What is your name?")?;
    Ok(person.context("no name was given")?.name)
}

/// Ask the model.
#[tool]
fn test_sampling(prompt: &str) -> Result<String> {
    Ok(format!("LLM response: {}", ask::model(prompt, 100)?))
}

#[data]
#[derive(Debug)]
struct Account {
    /// What the user is called.
    username: String,
    /// Where to write to the user.
    email: String,
}

/// Ask the user.
#[tool]
fn test_elicitation(message: &str) -> Result<String> {
    Ok(format!("User response: {:?}", ask::form::<Account>(message)?))
}

fn show_form(properties: Value) -> Result<String> {
    let schema = json!({ "type": "object", "properties": properties });
    let result = ask::raw(Kind::Elicitation, json!({ "message": "Please fill this in.", "requestedSchema": schema }))?;
    Ok(format!("Elicitation completed: action={}, content={}", result["action"], result["content"]))
}

/// Show a form with a default of each type.
#[tool]
fn test_elicitation_sep1034_defaults() -> Result<String> {
    show_form(json!({
        "name": { "type": "string", "default": "John Doe" },
        "age": { "type": "integer", "default": 30 },
        "score": { "type": "number", "default": 95.5 },
        "status": { "type": "string", "enum": ["active", "inactive", "pending"], "default": "active" },
        "verified": { "type": "boolean", "default": true },
    }))
}

/// Show a form with each kind of choice.
#[tool]
fn test_elicitation_sep1330_enums() -> Result<String> {
    let options = ["option1", "option2", "option3"];
    let titled =
        [1, 2, 3].map(|number| json!({ "const": format!("value{number}"), "title": format!("Choice {number}") }));
    show_form(json!({
        "untitledSingle": { "type": "string", "enum": options },
        "titledSingle": { "type": "string", "oneOf": titled },
        "legacyEnum": { "type": "string", "enum": ["opt1", "opt2", "opt3"], "enumNames": ["One", "Two", "Three"] },
        "untitledMulti": { "type": "array", "items": { "type": "string", "enum": options } },
        "titledMulti": { "type": "array", "items": { "anyOf": titled } },
    }))
}

/// Ask the user's name.
#[tool]
fn test_input_required_result_elicitation() -> Result<String> {
    Ok(format!("Hello, {}!", user_name()?))
}

/// Ask the user's name, for a client that watches the stream.
#[tool]
fn test_streaming_elicitation() -> Result<String> {
    user_name()
}

/// Ask the model a fixed question.
#[tool]
fn test_input_required_result_sampling() -> Result<String> {
    ask::model("What is the capital of France?", 100)
}

/// Ask the model, whether or not the client offers one.
#[tool]
fn test_missing_capability() -> Result<String> {
    ask::model("Are you there?", 10)
}

/// List the client's roots.
#[tool]
fn test_input_required_result_list_roots() -> Result<String> {
    Ok(format!("Roots: {:?}", ask::roots()?))
}

/// Check that the state comes back with the answer.
#[tool]
fn test_input_required_result_request_state() -> Result<&'static str> {
    ask::confirm("Please confirm")?;
    ensure!(ctx::raw()["requestState"].is_string(), "the state was lost");
    Ok("state-ok")
}

/// Ask once, so that there is a state to tamper with.
#[tool]
fn test_input_required_result_tampered_state() -> Result<bool> {
    ask::confirm("Please confirm")
}

/// Ask three things in one round.
#[tool]
fn test_input_required_result_multiple_inputs() -> Result<String> {
    let (name, greeting, roots) = (user_name(), ask::model("Generate a greeting", 50), ask::roots());
    Ok(format!("{} {} has {} roots.", greeting?, name?, roots?.len()))
}

#[data]
struct Taste {
    color: String,
}

/// Ask two things, one after the other.
#[tool]
fn test_input_required_result_multi_round() -> Result<String> {
    let name = user_name()?;
    let taste: Option<Taste> = ask::form(&format!("What is your favorite color, {name}?"))?;
    Ok(format!("{name} likes {}.", taste.context("no color was given")?.color))
}

/// Ask whoever the client can reach.
#[tool]
fn test_input_required_result_capabilities() -> Result<String> {
    if ask::can(Kind::Elicitation) { user_name() } else { ask::model("Make up a name.", 10) }
}
