//! Checks the prompts and resources that a component declares. A bad one is left out alone.

use std::collections::HashSet;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::tool::legal_name;

pub struct Prompt {
    pub declared_name: String,
    pub name: String,
    pub required_arguments: Vec<String>,
    pub definition: Value,
}

pub struct Resource {
    /// A URI, or a URI template.
    pub uri: String,
    pub is_template: bool,
    pub definition: Value,
}

pub(super) fn prompts(json: Option<&str>, warnings: &mut Vec<String>) -> Vec<Arc<Prompt>> {
    let mut names = HashSet::new();
    check_each(json, "prompt", warnings, |definition| {
        let (prompt, definition) = as_mcp::<rmcp::model::Prompt>(&definition)?;
        let name = legal_name(&prompt.name);
        if !names.insert(name.clone()) {
            return Err("an earlier prompt has that name".into());
        }
        let required = prompt.arguments.into_iter().flatten().filter(|argument| argument.required == Some(true));
        let required_arguments = required.map(|argument| argument.name).collect();
        Ok(Prompt { declared_name: prompt.name, name, required_arguments, definition })
    })
}

pub(super) fn resources(json: Option<&str>, warnings: &mut Vec<String>) -> Vec<Arc<Resource>> {
    let mut uris = HashSet::new();
    check_each(json, "resource", warnings, |definition| {
        let resource = if definition.get("uriTemplate").is_some() {
            let (template, definition) = as_mcp::<rmcp::model::ResourceTemplate>(&definition)?;
            Resource { uri: template.uri_template, is_template: true, definition }
        } else {
            let (resource, definition) = as_mcp::<rmcp::model::Resource>(&definition)?;
            url::Url::parse(&resource.uri).map_err(|error| format!("its `uri` is not an absolute URI: {error}"))?;
            Resource { uri: resource.uri, is_template: false, definition }
        };
        if uris.insert(resource.uri.clone()) { Ok(resource) } else { Err("an earlier resource has that URI".into()) }
    })
}

/// The definition with only the members that MCP knows, each of the right type.
fn as_mcp<T: DeserializeOwned + serde::Serialize>(definition: &Value) -> Result<(T, Value), String> {
    let typed: T = serde_json::from_str(&definition.to_string()).map_err(|error| error.to_string())?;
    let clean = serde_json::to_value(&typed).map_err(|error| error.to_string())?;
    Ok((typed, clean))
}

fn check_each<T>(
    json: Option<&str>,
    kind: &str,
    warnings: &mut Vec<String>,
    mut check: impl FnMut(Value) -> Result<T, String>,
) -> Vec<Arc<T>> {
    let definitions: Vec<Value> = serde_json::from_str(json.unwrap_or("[]")).unwrap_or_else(|error| {
        warnings.push(format!("its {kind}s are left out, since they are not a JSON array: {error}"));
        Vec::new()
    });
    let mut checked = Vec::new();
    for definition in definitions {
        let name = definition["name"].to_string();
        match check(definition) {
            Ok(offer) => checked.push(Arc::new(offer)),
            Err(reason) => warnings.push(format!("the {kind} {name} is left out: {reason}")),
        }
    }
    checked
}
