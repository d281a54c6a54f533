//! The one path of a call, whatever the transport: lookup, repair, admission, sandbox, bound, audit.

mod admission;
mod audit;
mod call;
mod encode;
mod fit;
mod lookup;
mod metrics;

use std::sync::{Arc, OnceLock};

use serde_json::Value;

pub use admission::Slot;

use crate::capability::Printed;
use crate::config::Server;
use crate::reload::Catalogs;
use crate::sandbox::{Usage, off_io_thread, on_any_thread};
use crate::tool::{Caller, InputRequired, NoticeSink, Object, Revision};
use admission::Admission;

/// What a client asks a component to do.
#[derive(Debug)]
pub enum Target {
    /// `arguments` is the client's own JSON text of an object.
    Tool {
        name: String,
        arguments: String,
    },
    Resource {
        uri: String,
    },
    Prompt {
        name: String,
        arguments: Object,
    },
    /// MCP's `ref`, `argument` and `context`.
    Completion {
        request: Value,
    },
}

#[derive(Clone)]
pub struct Context {
    pub revision: Revision,
    pub caller: Option<Arc<Caller>>,
    /// The capabilities of [`InputRequired::CAPABILITIES`] that the client has.
    pub can_ask: Vec<&'static str>,
    pub answers: Answers,
    pub notices: Option<NoticeSink>,
    /// More requests are waiting behind this one, so throughput matters more than its own latency.
    pub is_in_burst: bool,
    /// Runs the call under the limits for tasks. All the rounds of a task share this deadline.
    pub task_deadline: Option<tokio::time::Instant>,
}

impl Context {
    pub fn new(revision: Revision) -> Self {
        Self {
            revision,
            caller: None,
            can_ask: Vec::new(),
            answers: Answers::default(),
            notices: None,
            is_in_burst: false,
            task_deadline: None,
        }
    }
}

/// What a call brings along after it asked for input.
#[derive(Debug, Clone, Default)]
pub struct Answers {
    pub responses: Option<Object>,
    /// The guest's own, unsealed.
    pub state: Option<String>,
}

pub enum Reply {
    Done(Done),
    NeedsInput(InputRequired),
}

#[derive(Default)]
pub struct Done {
    /// The MCP result, within the output limit.
    pub json: String,
    pub is_error: bool,
    /// Why, if the guest did not return at all.
    pub fault: Option<String>,
    pub usage: Usage,
    pub printed: Printed,
    /// A transport whose client may stop reading holds this until the result is queued, so that calls wait too.
    pub slot: Option<Slot>,
}

impl Done {
    /// A tool's result that reports a failure.
    pub fn error(message: String, revision: Revision) -> Self {
        Self { json: encode::error_result(message, revision), is_error: true, ..Self::default() }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum CallError {
    /// No such tool or prompt, or arguments that a prompt cannot take.
    #[error("{0}")]
    Invalid(String),
    #[error("{reason}")]
    NoResource { uri: String, reason: String },
    /// A resource, prompt or completion failed. A tool's failure is a result.
    #[error("{0}")]
    Failed(String),
}

pub struct Dispatcher {
    pub catalogs: Catalogs,
    admission: Admission,
    metrics: OnceLock<metrics::Metrics>,
}

impl Dispatcher {
    pub fn new(catalogs: Catalogs, server: &Server) -> Arc<Self> {
        Arc::new(Self { catalogs, admission: Admission::new(server), metrics: OnceLock::new() })
    }

    /// Dropping the future stops the guest.
    pub async fn call(self: &Arc<Self>, target: Arc<Target>, context: Context) -> Result<Reply, CallError> {
        let found = self.look_up(&target, context.caller.as_deref()).await?;
        // A kept instance takes its calls in the order that they came.
        let may_move = context.is_in_burst && !found.component.runner.is_kept();
        if found.component.runner.grants.may_block() {
            let watched = Box::pin(call::run_watched(self.clone(), found, target, context));
            return if may_move { on_any_thread(watched).await } else { watched.await };
        }
        let work = Box::pin(call::run(self.clone(), found, target, context));
        if may_move { on_any_thread(work).await } else { off_io_thread(work, false).await }
    }
}
