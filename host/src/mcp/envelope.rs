//! Works out, for one request, which revision it speaks and what its client can do.

use std::sync::Arc;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::message::{FromObject, Id, Params, Raw, RpcError, notification, optional, wrong_member};
use super::session::Peer;
use crate::dispatch::Context;
use crate::tool::text::shortened;
use crate::tool::{LogLevel, Notice, NoticeSink, Revision};

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Capabilities {
    elicitation: Option<Elicitation>,
    sampling: Option<Sampling>,
    roots: Option<IgnoredAny>,
    extensions: Option<Extensions>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
struct Elicitation {
    form: Option<IgnoredAny>,
    url: Option<IgnoredAny>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
struct Sampling {
    tools: Option<IgnoredAny>,
}

#[derive(Debug, Clone, Copy, Deserialize)]
struct Extensions {
    #[serde(rename = "io.modelcontextprotocol/tasks")]
    tasks: Option<IgnoredAny>,
}

impl Capabilities {
    pub fn can_ask(&self) -> Vec<&'static str> {
        let declared = [
            ("elicitation", self.elicitation.is_some()),
            ("sampling", self.sampling.is_some()),
            ("roots", self.roots.is_some()),
        ];
        declared.into_iter().filter(|(_, is_declared)| *is_declared).map(|(name, _)| name).collect()
    }

    /// The capability that the client lacks for `request`, as it would declare it.
    pub fn lacks(&self, capability: &str, request: &Value) -> Option<Value> {
        match (capability, self.elicitation) {
            ("elicitation", modes) if request["params"]["mode"] == "url" => {
                modes.and_then(|modes| modes.url).is_none().then(|| json!({ "url": {} }))
            }
            ("sampling", _) if ["tools", "toolChoice"].iter().any(|key| !request["params"][key].is_null()) => {
                self.sampling.and_then(|sampling| sampling.tools).is_none().then(|| json!({ "tools": {} }))
            }
            // No modes at all means forms.
            ("elicitation", Some(Elicitation { form: None, url: Some(_) })) => Some(json!({ "form": {} })),
            _ => (!self.can_ask().contains(&capability)).then(|| json!({})),
        }
    }

    pub fn has_tasks(&self) -> bool {
        self.extensions.is_some_and(|extensions| extensions.tasks.is_some())
    }
}

#[derive(Default, Deserialize)]
pub struct Meta {
    #[serde(rename = "progressToken")]
    progress_token: Option<Raw>,
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    pub version: Option<String>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    pub capabilities: Option<FromObject<Capabilities>>,
    #[serde(rename = "io.modelcontextprotocol/logLevel")]
    log_level: Option<LogLevel>,
}

impl Meta {
    pub fn of(params: &Params) -> Result<Self, RpcError> {
        let meta = optional::<FromObject<Self>>(
            &params.meta,
            "_meta",
            "an object whose reserved keys are as MCP defines them",
        )?;
        Ok(meta.map(|meta| meta.0).unwrap_or_default())
    }
}

pub fn supported_versions() -> Value {
    Revision::ALL.map(Revision::as_str).as_slice().into()
}

pub fn supported_revision(version: &str) -> Result<Revision, RpcError> {
    Revision::parse(version).ok_or_else(|| {
        let error =
            RpcError::new(RpcError::UNSUPPORTED_VERSION, "Unsupported protocol version; use one of `data.supported`.");
        error.with_data(json!({ "requested": shortened(version, 100), "supported": supported_versions() }))
    })
}

pub struct Envelope {
    pub revision: Revision,
    pub capabilities: Capabilities,
    log_level: Option<LogLevel>,
    progress_token: Option<Id>,
}

impl Envelope {
    /// A request that names no revision is of the older era, with or without a handshake before it.
    pub fn of(params: &Params, peer: &Peer) -> Result<Self, RpcError> {
        let meta = Meta::of(params)?;
        let progress_token = meta.progress_token.and_then(Id::new);
        let named = meta.version.as_deref().map(supported_revision).transpose()?;
        if let Some(revision) = named.filter(|revision| revision.is_stateless()) {
            let missing = || wrong_member(r#"_meta["io.modelcontextprotocol/clientCapabilities"]"#, "an object");
            return Ok(Self {
                revision,
                capabilities: meta.capabilities.ok_or_else(missing)?.0,
                log_level: meta.log_level,
                progress_token,
            });
        }
        let handshake = peer.session.handshake.lock();
        Ok(Self {
            revision: handshake.revision.or(named).unwrap_or(Revision::NEWEST_WITH_HANDSHAKE),
            capabilities: handshake.capabilities,
            log_level: handshake.log_level.or(Some(LogLevel::Info)),
            progress_token,
        })
    }

    pub fn context(&self, peer: &Peer, cancelled: &CancellationToken) -> Context {
        let is_heard = self.log_level.is_some() || self.progress_token.is_some();
        Context {
            caller: peer.caller.clone(),
            is_in_burst: peer.is_in_burst,
            can_ask: self.capabilities.can_ask(),
            notices: is_heard.then(|| self.notice_sink(peer, cancelled.clone())),
            ..Context::new(self.revision)
        }
    }

    fn notice_sink(&self, peer: &Peer, cancelled: CancellationToken) -> NoticeSink {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Progress<'a> {
            progress_token: &'a Id,
            progress: f64,
            #[serde(skip_serializing_if = "Option::is_none")]
            total: Option<f64>,
            #[serde(skip_serializing_if = "Option::is_none")]
            message: Option<String>,
        }
        let (outbox, token, least_level) = (peer.outbox.clone(), self.progress_token.clone(), self.log_level);
        // A call that asked for input runs again, and may count from the start.
        let highest = parking_lot::Mutex::new(f64::NEG_INFINITY);
        Arc::new(move |notice| match (notice, &token) {
            _ if cancelled.is_cancelled() => {}
            (Notice::Progress { progress, total, message }, Some(progress_token)) if progress > *highest.lock() => {
                *highest.lock() = progress;
                outbox.send_if_room(notification(
                    "notifications/progress",
                    &Progress { progress_token, progress, total, message },
                ));
            }
            (Notice::Log { level, logger, data }, _) if least_level.is_some_and(|least| level >= least) => {
                outbox.send_if_room(notification(
                    "notifications/message",
                    &json!({ "level": level, "logger": logger, "data": data }),
                ));
            }
            _ => {}
        })
    }
}
