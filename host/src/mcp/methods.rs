//! What each method of MCP does.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::envelope::{Envelope, supported_versions};
use super::message::{Id, Params, Raw, RpcError, optional, required, wrong_member};
use super::server::{Server, Success};
use super::session::{Handshake, Peer};
use super::{compact, lists, tasks};
use crate::catalog::STATUS_URI;
use crate::dispatch::Target;
use crate::tool::text::shortened;
use crate::tool::{Object, Revision, mark_uncacheable, server_info, stamp_result};

impl Server {
    pub(super) async fn handle(
        self: &Arc<Self>,
        id: &Id,
        method: &str,
        mut params: Box<Params>,
        peer: &Peer,
        cancelled: &CancellationToken,
    ) -> Result<Success, RpcError> {
        let envelope = Envelope::of(&params, peer)?;
        let (revision, caller) = (envelope.revision, peer.caller.as_deref());
        let catalogs = &self.dispatcher.catalogs;
        let uri = |params: &Params| required::<String>(&params.uri, "uri", "a string");
        let target = match (method, revision.is_stateless()) {
            ("tools/call", _) => {
                let name = required(&params.name, "name", "a string")?;
                let arguments = tool_arguments(params.arguments.take())?;
                match self.is_compact {
                    true => match Box::pin(compact::call(catalogs, name, arguments, revision, caller)).await {
                        Ok(target) => target,
                        Err(result) => return Ok(result.into()),
                    },
                    false => Target::Tool { name, arguments },
                }
            }
            ("prompts/get", _) => Target::Prompt {
                name: required(&params.name, "name", "a string")?,
                arguments: optional(&params.arguments, "arguments", "an object")?.unwrap_or_default(),
            },
            ("resources/read", _) => match uri(&params)? {
                uri if uri == STATUS_URI => return Ok(lists::status(&catalogs.current(), revision, caller).into()),
                uri => Target::Resource { uri },
            },
            ("completion/complete", _) => Target::Completion { request: completion_request(&params)? },
            ("tools/list", _) if self.is_compact => return Ok(compact::list(revision).into()),
            ("tools/list" | "prompts/list" | "resources/list" | "resources/templates/list", _) => {
                if optional::<String>(&params.cursor, "cursor", "a string")?.is_some_and(|cursor| !cursor.is_empty()) {
                    return Err(wrong_member("cursor", "left out, since every list is one page"));
                }
                return Ok(lists::list(method, &*catalogs.listable().await, revision, caller).into());
            }
            ("server/discover", _) => return Ok(self.discover().into()),
            ("subscriptions/listen", true) => {
                tasks::check_subscription(&params, &envelope.capabilities)?;
                return Box::pin(self.listen(id, &params, peer)).await;
            }
            ("tasks/get" | "tasks/update" | "tasks/cancel", true) => {
                return Box::pin(self.task_method(method, &params, &envelope, caller)).await.map(Success::from);
            }
            ("initialize", false) => return self.initialize(&params, peer),
            ("ping", false) => return Ok(empty()),
            ("logging/setLevel", false) => {
                peer.session.handshake.lock().log_level =
                    Some(required(&params.level, "level", "a log level, such as \"info\"")?);
                return Ok(empty());
            }
            ("resources/subscribe", false) => {
                return peer.session.interests.lock().subscribe(uri(&params)?).map(|()| empty());
            }
            ("resources/unsubscribe", false) => {
                peer.session.interests.lock().unsubscribe(&uri(&params)?);
                return Ok(empty());
            }
            _ => {
                let message = format!("Unknown method `{}` in revision {}.", shortened(method, 200), revision.as_str());
                return Err(RpcError::new(RpcError::UNKNOWN_METHOD, message));
            }
        };
        self.call(Arc::new(target), &params, &envelope, peer, cancelled).await
    }

    fn capabilities(&self) -> Value {
        json!({
            "tools": { "listChanged": !self.is_compact },
            "prompts": { "listChanged": true },
            "resources": { "listChanged": true, "subscribe": true },
            "completions": {},
            "logging": {},
        })
    }

    fn initialize(&self, params: &Params, peer: &Peer) -> Result<Success, RpcError> {
        let wanted = optional::<String>(&params.protocol_version, "protocolVersion", "a string")?;
        let revision = wanted.as_deref().and_then(Revision::parse).filter(|revision| !revision.is_stateless());
        let revision = revision.unwrap_or(Revision::NEWEST_WITH_HANDSHAKE);
        // Capabilities that we cannot read are no reason to refuse a client.
        let capabilities =
            optional(&params.capabilities, "capabilities", "an object").ok().flatten().unwrap_or_default();
        *peer.session.handshake.lock() = Handshake { revision: Some(revision), capabilities, log_level: None };
        peer.session.interests.lock().follow_all_lists();
        let result = json!({ "protocolVersion": revision.as_str(), "capabilities": self.capabilities(), "serverInfo": server_info() });
        Ok(result.to_string().into())
    }

    fn discover(&self) -> String {
        let mut result = json!({ "supportedVersions": supported_versions(), "capabilities": self.capabilities() });
        result["capabilities"]["extensions"] = json!({ tasks::EXTENSION: {} });
        mark_uncacheable(&mut result, Revision::ALL[0]);
        stamp_result(&mut result, Revision::ALL[0]);
        result.to_string()
    }
}

fn empty() -> Success {
    String::from("{}").into()
}

/// The JSON text of the arguments object. Some clients send that text as a string, or nothing for no arguments.
pub fn tool_arguments(raw: Option<Raw>) -> Result<String, RpcError> {
    let Some(raw) = raw else { return Ok("{}".into()) };
    if raw.get().starts_with('{') {
        return Ok(Box::<str>::from(raw).into());
    }
    let text = serde_json::from_str::<String>(raw.get()).ok();
    let inner =
        text.and_then(|text| serde_json::from_str::<Raw>(if text.trim().is_empty() { "{}" } else { &text }).ok());
    let object =
        inner.filter(|inner| inner.get().starts_with('{')).ok_or_else(|| wrong_member("arguments", "an object"))?;
    Ok(Box::<str>::from(object).into())
}

fn completion_request(params: &Params) -> Result<Value, RpcError> {
    let argument: Object = required(&params.argument, "argument", "an object")?;
    if !["name", "value"].iter().all(|key| argument.get(*key).is_some_and(Value::is_string)) {
        return Err(wrong_member("argument", "an object with the strings `name` and `value`"));
    }
    let mut request =
        json!({ "ref": required::<Object>(&params.reference, "ref", "an object")?, "argument": argument });
    if let Some(context) = optional::<Object>(&params.context, "context", "an object")? {
        request["context"] = context.into();
    }
    Ok(request)
}
