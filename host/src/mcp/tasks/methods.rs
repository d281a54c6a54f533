//! The extension's side of the protocol: when a call becomes a task, and `tasks/get`, `tasks/update` and `tasks/cancel`.

use std::sync::Arc;

use serde_json::json;

use super::{EXTENSION, Started, TaskError};
use crate::catalog::Served;
use crate::dispatch::{Context, Done, Target};
use crate::loader::Tool;
use crate::mcp::ask::{check_capabilities, input_responses};
use crate::mcp::envelope::{Capabilities, Envelope};
use crate::mcp::message::{Params, RpcError, required, wrong_member};
use crate::mcp::server::Server;
use crate::tool::{Caller, Object, Revision, TaskSupport, stamp_result};

fn require_extension(capabilities: &Capabilities) -> Result<(), RpcError> {
    if capabilities.has_tasks() {
        return Ok(());
    }
    let message = "This needs the tasks extension, which the client did not declare; use a client that has it.";
    let lacking = json!({ "requiredCapabilities": { "extensions": { EXTENSION: {} } } });
    Err(RpcError::new(RpcError::MISSING_CAPABILITY, message).with_data(lacking))
}

/// Tasks are polled, so a subscription to them is left out of its acknowledgement. Asking still takes the extension.
pub fn check_subscription(params: &Params, capabilities: &Capabilities) -> Result<(), RpcError> {
    let filter: Object = required(&params.notifications, "notifications", "a filter object")?;
    if filter.get("taskIds").is_some_and(|ids| !ids.is_null()) { require_extension(capabilities) } else { Ok(()) }
}

impl Server {
    /// The tool, if this call is to be a task.
    pub(in crate::mcp) async fn long_running(
        &self,
        target: &Target,
        capabilities: &Capabilities,
        caller: Option<&Caller>,
    ) -> Result<Option<Served<Tool>>, RpcError> {
        let Target::Tool { name, .. } = target else { return Ok(None) };
        let tool = self.dispatcher.catalogs.served_tool(name, caller).await;
        match tool.as_ref().map(|tool| tool.item.task_support) {
            Some(TaskSupport::Required) => require_extension(capabilities).map(|()| tool),
            Some(TaskSupport::Optional) if capabilities.has_tasks() => Ok(tool),
            _ => Ok(None),
        }
    }

    pub(in crate::mcp) async fn start_task(
        &self,
        tool: Served<Tool>,
        target: Arc<Target>,
        context: Context,
        capabilities: Capabilities,
    ) -> Result<String, RpcError> {
        let (caller, revision) = (context.caller.clone(), context.revision);
        match self.tasks.start(&self.dispatcher, tool, target.clone(), context, capabilities).await {
            Ok(Started::Task(task)) => Ok(result("task", &task, revision)),
            Ok(Started::NeedsInput(wanted)) => {
                check_capabilities(&wanted, &capabilities)?;
                self.input_required(wanted, &target, caller.as_deref(), revision)
            }
            Err(error) => Ok(Done::error(format!("`{}` was not started: {error}.", target.subject()), revision).json),
        }
    }

    pub(in crate::mcp) async fn task_method(
        &self,
        method: &str,
        params: &Params,
        envelope: &Envelope,
        caller: Option<&Caller>,
    ) -> Result<String, RpcError> {
        require_extension(&envelope.capabilities)?;
        let id: String = required(&params.task_id, "taskId", "a string")?;
        let members = match method {
            "tasks/get" => self.tasks.get(caller, &id).await,
            "tasks/update" => {
                let answers = input_responses(params)?.ok_or_else(|| wrong_member("inputResponses", "an object"))?;
                self.tasks.answer(caller, &id, answers).await.map(|()| "{}".into())
            }
            _ => self.tasks.cancel(caller, &id).await.map(|()| "{}".into()),
        };
        members.map(|members| result("complete", &members, envelope.revision)).map_err(|error| match error {
            TaskError::Unknown => RpcError::invalid_params(error.to_string()),
            _ => RpcError::new(RpcError::INTERNAL, format!("Cannot reach the task: {error}.")),
        })
    }
}

/// `members` is the JSON text of an object.
fn result(kind: &str, members: &str, revision: Revision) -> String {
    let mut stamp = json!({ "resultType": kind });
    stamp_result(&mut stamp, revision);
    let stamp = stamp.to_string();
    if members == "{}" { stamp } else { format!("{},{}", &members[..members.len() - 1], &stamp[1..]) }
}
