//! Makes a call, and sees it through when it asks for input.
//!
//! A stateless client gets the requests and the sealed state, and calls again. An older one is sent each request
//! in turn. Either way the guest has returned, so it holds no slot and no clock while a person thinks.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::envelope::{Capabilities, Envelope};
use super::message::{Params, RpcError, notification, optional, required, wrong_member};
use super::server::{Server, Success};
use super::session::Peer;
use crate::config::disk;
use crate::dispatch::{Answers, CallError, Done, Reply, Target};
use crate::tool::text::shortened;
use crate::tool::{Caller, InputRequired, Object, Revision, stamp_result};

/// How long a person may think.
pub const PATIENCE: Duration = Duration::from_secs(3600);
pub const MAX_ROUNDS: usize = 100;

impl Server {
    pub(super) async fn call(
        self: &Arc<Self>,
        target: Arc<Target>,
        params: &Params,
        envelope: &Envelope,
        peer: &Peer,
        cancelled: &CancellationToken,
    ) -> Result<Success, RpcError> {
        let (revision, caller) = (envelope.revision, peer.caller.as_deref());
        let mut context = envelope.context(peer, cancelled);
        if revision.is_stateless() {
            let sealed = optional::<String>(&params.request_state, "requestState", "a string")?;
            let state = sealed.map(|sealed| self.sealer.open(&sealed, &target, caller)).transpose()?;
            context.answers = Answers { responses: input_responses(params)?, state };
            if let Some(tool) = self.long_running(&target, &envelope.capabilities, caller).await? {
                return Box::pin(self.start_task(tool, target, context, envelope.capabilities))
                    .await
                    .map(Success::from);
            }
        }
        let give_up = |reason: String| match &*target {
            Target::Tool { name, .. } => Ok(Done::error(format!("`{name}` {reason}"), revision).json.into()),
            other => Err(RpcError::new(RpcError::INTERNAL, format!("`{}` {reason}", other.subject()))),
        };
        let mut patient = None;
        for _ in 0..MAX_ROUNDS {
            let wanted = match self
                .dispatcher
                .call(target.clone(), context.clone())
                .await
                .map_err(|error| rpc_error(error, revision))?
            {
                Reply::Done(Done { json, slot, .. }) => return Ok(Success { json, slot }),
                Reply::NeedsInput(wanted) => wanted,
            };
            match check_capabilities(&wanted, &envelope.capabilities) {
                Ok(()) if revision.is_stateless() => {
                    return Ok(self.input_required(wanted, &target, caller, revision)?.into());
                }
                Err(error) if revision.is_stateless() => return Err(error),
                Err(error) => return give_up(format!("cannot go on. {}", error.message)),
                Ok(()) => {}
            }
            if patient.is_none() {
                patient = Some(self.become_patient(peer)?);
            }
            match Box::pin(self.ask_each(wanted.requests, peer)).await {
                Ok(responses) => context.answers = Answers { responses: Some(responses), state: wanted.state },
                Err(reason) => return give_up(format!("asked for input, but {reason}.")),
            }
        }
        give_up(format!("asked for input {MAX_ROUNDS} times without finishing; tell its author."))
    }

    pub(super) fn input_required(
        &self,
        wanted: InputRequired,
        target: &Target,
        caller: Option<&Caller>,
        revision: Revision,
    ) -> Result<String, RpcError> {
        let mut result = json!({ "resultType": "input_required" });
        if !wanted.requests.is_empty() {
            result["inputRequests"] = wanted.requests.into();
        }
        if let Some(state) = wanted.state {
            result["requestState"] = self.sealer.seal(&state, target, caller)?.into();
        }
        stamp_result(&mut result, revision);
        Ok(result.to_string())
    }

    async fn ask_each(&self, requests: Object, peer: &Peer) -> Result<Object, String> {
        let mut responses = Object::new();
        for (key, request) in requests {
            let response = tokio::select! {
                biased;
                response = ask_one(request, peer) => response,
                () = tokio::time::sleep(PATIENCE) => Err("no answer came within an hour".into()),
                () = peer.session.ended.cancelled() => Err("the client has gone".into()),
                () = peer.outbox.closed() => Err("the client has gone".into()),
                () = self.draining.cancelled() => Err("the server is shutting down".into()),
            };
            responses.insert(key, response?);
        }
        Ok(responses)
    }
}

async fn ask_one(mut request: Value, peer: &Peer) -> Result<Value, String> {
    /// Takes the question off the person's screen if nobody waits for the answer any more.
    struct Withdrawal<'a>(&'a Peer, Option<String>);
    impl Drop for Withdrawal<'_> {
        fn drop(&mut self) {
            if let Some(id) = &self.1 {
                self.0.outbox.send_if_room(notification("notifications/cancelled", &json!({ "requestId": id })));
            }
        }
    }
    let (registration, answer) = peer.session.expect_answer();
    let mut params = request.get_mut("params").map_or_else(|| json!({}), Value::take);
    if params["mode"] == "url" {
        params["elicitationId"] = disk::random_id().into();
    }
    let id = registration.question_id();
    peer.outbox
        .send(json!({ "jsonrpc": "2.0", "id": id, "method": request["method"], "params": params }).to_string())
        .await;
    let mut withdrawal = Withdrawal(peer, Some(id));
    let outcome = answer.await.expect("the registration holds the sender");
    withdrawal.1 = None;
    let result = outcome.map_err(|error| format!("the client refused: {}", shortened(error.get(), 500)))?;
    let answer = required::<Object>(&Some(result), "result", "an object");
    answer
        .map(Value::Object)
        .map_err(|error| format!("the client's answer is not valid: {}", error.message.trim_end_matches('.')))
}

pub fn input_responses(params: &Params) -> Result<Option<Object>, RpcError> {
    const EXPECTED: &str = "an object with a result object for each request";
    match optional::<Object>(&params.input_responses, "inputResponses", EXPECTED)? {
        Some(responses) if !responses.values().all(Value::is_object) => Err(wrong_member("inputResponses", EXPECTED)),
        responses => Ok(responses),
    }
}

pub fn check_capabilities(wanted: &InputRequired, capabilities: &Capabilities) -> Result<(), RpcError> {
    let lacking = wanted.requests.values().filter_map(|request| {
        let capability = InputRequired::capability(request)?;
        Some((capability.to_owned(), capabilities.lacks(capability, request)?))
    });
    let lacking: Object = lacking.collect();
    if lacking.is_empty() {
        return Ok(());
    }
    let names = lacking.keys().map(String::as_str).collect::<Vec<_>>().join(" and ");
    let message = format!("It asks for input by {names}, which this client does not support; use a client that does.");
    Err(RpcError::new(RpcError::MISSING_CAPABILITY, message).with_data(json!({ "requiredCapabilities": lacking })))
}

pub fn rpc_error(error: CallError, revision: Revision) -> RpcError {
    match error {
        CallError::Invalid(message) => RpcError::invalid_params(message),
        CallError::Failed(message) => RpcError::new(RpcError::INTERNAL, message),
        CallError::NoResource { uri, reason } => {
            let code = if revision.is_stateless() { RpcError::INVALID_PARAMS } else { RpcError::NO_RESOURCE };
            RpcError::new(code, reason).with_data(json!({ "uri": uri }))
        }
    }
}
