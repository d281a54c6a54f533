//! Checks that a stateless request's headers say what its body does. A gateway may have acted on them.

use std::borrow::Cow;

use axum::http::HeaderMap;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::mcp::envelope::{Meta, supported_revision};
use crate::mcp::message::{Request, RpcError, optional, wrong_member};
use crate::mcp::methods::tool_arguments;
use crate::mcp::server::Server;
use crate::tool::{Caller, Revision};

pub const VERSION: &str = "mcp-protocol-version";

/// Whether the request is of the stateless era. If it is, its headers have been checked.
pub async fn is_stateless(
    server: &Server,
    headers: &HeaderMap,
    request: &Request,
    caller: Option<&Caller>,
) -> Result<bool, RpcError> {
    let meta = Meta::of(&request.params)?;
    let names_version = meta.version.is_some();
    let Some(version) = meta.version.filter(|version| Revision::parse(version).is_none_or(Revision::is_stateless))
    else {
        // A handshake negotiates its version, whatever the header says.
        return match value(headers, VERSION)?
            .filter(|_| request.method != "initialize")
            .as_deref()
            .map(supported_revision)
            .transpose()?
        {
            Some(revision) if revision.is_stateless() && names_version => {
                Err(mismatch(VERSION, "does not match the body"))
            }
            Some(revision) if revision.is_stateless() => {
                Err(wrong_member("_meta", "an object with this request's protocol version"))
            }
            _ => Ok(false),
        };
    };
    expect(headers, VERSION, Some(&version))?;
    supported_revision(&version)?;
    meta.capabilities.ok_or_else(|| wrong_member("_meta", "an object with the client's capabilities"))?;
    expect(headers, "mcp-method", Some(&request.method))?;
    let params = &request.params;
    let name = match request.method.as_str() {
        "tools/call" | "prompts/get" => &params.name,
        "resources/read" => &params.uri,
        "tasks/get" | "tasks/update" | "tasks/cancel" => &params.task_id,
        _ => return Ok(true),
    };
    // The method reports a missing or mistyped name better.
    let Ok(Some(name)) = optional::<String>(name, "name", "a string") else { return Ok(true) };
    expect(headers, "mcp-name", Some(&name))?;
    if request.method == "tools/call"
        && let Some(tool) = server.dispatcher.catalogs.tool(&name, caller).await
        && !tool.header_arguments.is_empty()
    {
        // As the tool will get them, which may be decoded from a string.
        let arguments = RawValue::from_string(tool_arguments(params.arguments.clone())?).ok();
        let arguments = optional::<Value>(&arguments, "arguments", "an object")?.unwrap_or_default();
        for (header, path) in &tool.header_arguments {
            check_argument(
                headers,
                &format!("mcp-param-{header}"),
                path.iter().fold(&arguments, |value, key| &value[key]),
            )?;
        }
    }
    Ok(true)
}

fn check_argument(headers: &HeaderMap, name: &str, argument: &Value) -> Result<(), RpcError> {
    match argument {
        Value::Null => expect(headers, name, None),
        Value::String(text) => expect(headers, name, Some(text)),
        Value::Number(number) if value(headers, name)?.and_then(|text| text.parse().ok()) == number.as_f64() => Ok(()),
        other => expect(headers, name, Some(&other.to_string())),
    }
}

fn expect(headers: &HeaderMap, name: &str, in_body: Option<&str>) -> Result<(), RpcError> {
    match value(headers, name)? {
        found if found.as_deref() == in_body => Ok(()),
        Some(_) => Err(mismatch(name, "does not match the body")),
        None => Err(mismatch(name, "is missing")),
    }
}

fn value<'a>(headers: &'a HeaderMap, name: &str) -> Result<Option<Cow<'a, str>>, RpcError> {
    let mut values = headers.get_all(name).iter();
    let Some(value) = values.next() else { return Ok(None) };
    let text = value
        .to_str()
        .ok()
        .filter(|_| values.next().is_none())
        .ok_or_else(|| mismatch(name, "must be ASCII, and given once"))?
        .trim();
    let Some(encoded) = text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) else {
        return Ok(Some(text.into()));
    };
    let decoded = STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    Ok(Some(decoded.ok_or_else(|| mismatch(name, "is not valid Base64"))?.into()))
}

fn mismatch(name: &str, problem: &str) -> RpcError {
    RpcError::new(RpcError::HEADER_MISMATCH, format!("The header `{name}` {problem}."))
}
