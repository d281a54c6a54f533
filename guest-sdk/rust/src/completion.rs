//! The record that `#[arg(complete = …)]` registers.

use serde::Deserialize;

use crate::arguments::Texts;
use crate::call;

pub type Suggestions = Result<Vec<String>, String>;

/// Takes MCP's request, and returns `None` if it is about another argument.
pub struct Completion(pub fn(&str) -> Option<Suggestions>);

inventory::collect!(Completion);

#[derive(Deserialize)]
struct Request {
    #[serde(rename = "ref")]
    owner: Owner,
    argument: Typed,
    context: Option<Context>,
}

/// A prompt has a name, and a resource template has a URI.
#[derive(Deserialize)]
struct Owner {
    name: Option<String>,
    uri: Option<String>,
}

#[derive(Deserialize)]
struct Typed {
    name: String,
    value: String,
}

#[derive(Deserialize)]
struct Context {
    arguments: Option<Texts>,
}

pub fn suggestions(values: impl IntoIterator<Item: Into<String>>) -> Suggestions {
    Ok(values.into_iter().map(Into::into).collect())
}

pub fn complete(request: &str, owner: &str, argument: &str, suggest: fn(&str) -> Suggestions) -> Option<Suggestions> {
    let request: Request = serde_json::from_str(request).ok()?;
    if request.owner.uri.or(request.owner.name)? != owner || request.argument.name != argument {
        return None;
    }
    let chosen = request.context.and_then(|context| context.arguments).unwrap_or_default();
    call::with(|call| call.kept_aside = Some(Box::new(chosen)));
    Some(suggest(&request.argument.value))
}
