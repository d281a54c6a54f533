//! `--compact`: two tools that stand for all, so that hundreds cost a model no context and new ones need no notice.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use super::lists;
use super::message::Raw;
use super::methods::tool_arguments;
use crate::dispatch::{Done, Target};
use crate::reload::Catalogs;
use crate::schema::Schema;
use crate::tool::text::shortened;
use crate::tool::{Caller, Revision, stamp_result};

const DEFAULT_MATCHES: usize = 10;
/// Well below what clients accept in one result.
const MAX_FOUND_BYTES: usize = 200_000;

fn search_schema() -> Value {
    json!({
        "type": "object",
        "properties": {
            "query": { "type": "string", "maxLength": 1000, "description": "What you want to do, or a tool's name. Empty lists tools by name." },
            "limit": { "type": "integer", "minimum": 1, "maximum": 100, "default": DEFAULT_MATCHES, "description": "The most tools to return." },
        },
        "required": ["query"],
    })
}

pub fn list(revision: Revision) -> String {
    let tools = json!([
        {
            "name": "find_tools",
            "description": "Search this server's tools, best match first. Returns each one's name, description and \
                input schema, for use with call_tool. Tools may be added at any time, so search before deciding that there is none.",
            "inputSchema": search_schema(),
            "annotations": { "readOnlyHint": true },
        },
        {
            "name": "call_tool",
            "description": "Call a tool that find_tools returned.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "name": { "type": "string", "description": "The tool's name." },
                    "arguments": { "type": "object", "additionalProperties": true, "description": "Arguments that satisfy its input schema." },
                },
                "required": ["name"],
            },
        },
    ]);
    lists::result("tools", &tools.to_string(), revision)
}

/// The call to pass on, or else the whole result.
pub async fn call(
    catalogs: &Catalogs,
    name: String,
    arguments: String,
    revision: Revision,
    caller: Option<&Caller>,
) -> Result<Target, String> {
    let invalid = |problem: String| Done::error(format!("Invalid arguments for `{name}`: {problem}"), revision).json;
    match name.as_str() {
        "find_tools" => Err(find(catalogs, &arguments, revision, caller).await.unwrap_or_else(invalid)),
        "call_tool" => unwrap(catalogs, &arguments, caller).await.map_err(invalid),
        _ => Ok(Target::Tool { name, arguments }),
    }
}

async fn find(
    catalogs: &Catalogs,
    arguments: &str,
    revision: Revision,
    caller: Option<&Caller>,
) -> Result<String, String> {
    static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::compile(search_schema()).expect("it is valid"));
    #[derive(Deserialize)]
    struct Search {
        query: String,
        limit: Option<usize>,
    }
    let arguments = SCHEMA.check_arguments(arguments).map_err(|problems| problems.to_string())?;
    let Search { query, limit } = serde_json::from_str(&arguments).map_err(|error| error.to_string())?;
    let catalog = catalogs.listable().await;
    let found: Box<dyn Iterator<Item = _>> = match query.trim() {
        "" | "*" => Box::new(catalog.visible_tools(caller)),
        query => Box::new(catalog.search(query, caller)),
    };
    let found = found.take(limit.unwrap_or(DEFAULT_MATCHES)).scan(0, |bytes, tool| {
        let has_room = *bytes < MAX_FOUND_BYTES;
        *bytes += tool.1.item.definition_bytes();
        has_room.then_some(tool)
    });
    let text = match lists::definitions(found, Revision::ALL[0]) {
        none if none == "[]" => {
            r#"{"tools":[],"hint":"No tool matches. Try other words, or an empty query."}"#.to_owned()
        }
        tools => format!(r#"{{"tools":{tools}}}"#),
    };
    let mut result = json!({ "content": [{ "type": "text", "text": text }], "isError": false });
    stamp_result(&mut result, revision);
    Ok(result.to_string())
}

async fn unwrap(catalogs: &Catalogs, arguments: &str, caller: Option<&Caller>) -> Result<Target, String> {
    #[derive(Deserialize)]
    struct Inner {
        name: String,
        arguments: Option<Raw>,
    }
    let Inner { name, arguments } =
        serde_json::from_str(arguments).map_err(|_| "`name` is required and must be a string.")?;
    let arguments = tool_arguments(arguments).map_err(|error| error.message)?;
    // To the protocol this is a bad argument, not an unknown tool, and the model should see it.
    match catalogs.tool(&name, caller).await {
        Some(_) => Ok(Target::Tool { name, arguments }),
        None => Err(format!("there is no tool `{}`; search with `find_tools`.", shortened(&name, 200))),
    }
}
