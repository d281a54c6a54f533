//! Takes one call from its arguments to its checked result.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::audit::Audit;
use super::encode::{self, Encoded, Encoder, Rejected};
use super::lookup::{Found, Item, no_resource};
use super::{CallError, Context, Dispatcher, Done, Reply, Target};
use crate::capability::Denial;
use crate::loader::{Component, Prompt};
use crate::sandbox::{Allowance, Invocation, Json, Outcome, off_io_thread};
use crate::tool::text::shortened;
use crate::tool::{NeedKind, Object, Revision};

pub async fn run(
    dispatcher: Arc<Dispatcher>,
    found: Found,
    target: Arc<Target>,
    context: Context,
) -> Result<Reply, CallError> {
    let component = &found.component;
    let mut audit = Audit::begin(&found, &target, context.caller.clone(), dispatcher.metrics.get());
    let allowance = allowance(component, &context);
    let subject = || shortened(target.subject(), 200);
    let failed = |message: String| failure(&target, message, &allowance, context.revision);

    let arguments = match arguments(&dispatcher, &found, &target).await {
        Ok(arguments) => arguments,
        Err(problems) => {
            audit.outcome = "invalid";
            let message = format!("Invalid arguments for `{}`: {problems}. Correct them and call again.", subject());
            return failed(message.clone()).map(Reply::Done).map_err(|_| CallError::Invalid(message));
        }
    };
    let (turn, slot) = match dispatcher.admission.admit(component, &allowance).await {
        Ok(admitted) => admitted,
        Err(refusal) => {
            (audit.outcome, audit.limit) = ("busy", Some(refusal.limit()));
            let message = format!("`{}` {refusal}.", subject());
            return Ok(Reply::Done(Done { fault: Some(message.clone()), ..failed(message)? }));
        }
    };
    let invocation = match &found.item {
        Item::Tool(tool) => Invocation::Tool { name: &tool.declared_name, arguments: &arguments },
        Item::Prompt(prompt) => Invocation::Prompt { name: &prompt.declared_name, arguments: &arguments },
        Item::Resource(_) => Invocation::Resource { uri: target.subject() },
        Item::Completion(request) => Invocation::Completion { request },
    };
    let outcome = component.runner.run(turn, invocation, &ctx(&found, &context), &allowance).await;
    let Outcome { result, usage, printed, denials, lost_state } = outcome;
    printed.log(component.name());
    audit.usage = usage;
    audit.note_denials(&denials);

    let explain = |message: String| {
        [message]
            .into_iter()
            .chain(advice(component, &denials))
            .chain(lost_state.clone())
            .collect::<Vec<_>>()
            .join("\n")
    };
    let done = match result {
        Ok(returned) => {
            let is_failure = returned.is_failure();
            let encoder = Encoder {
                tool: if let Item::Tool(tool) = &found.item { Some(tool.clone()) } else { None },
                grants: component.runner.grants.clone(),
                revision: context.revision,
                limit: allowance.limits.output,
                note: if is_failure { Some(explain(String::new())) } else { lost_state.clone() },
            };
            match dispatcher
                .admission
                .compute(encode::is_cheap(&returned, &encoder), move || encoder.encode(returned))
                .await
            {
                Ok(Encoded::Result(json)) => {
                    audit.outcome = if is_failure { "error" } else { "ok" };
                    Done { json, is_error: is_failure, ..Done::default() }
                }
                Ok(Encoded::NeedsInput(request)) => {
                    audit.outcome = "input_required";
                    return Ok(Reply::NeedsInput(request));
                }
                Err(rejected) => {
                    audit.outcome = rejected.label();
                    audit.limit = matches!(rejected, Rejected::TooLarge(_)).then_some("limits.output");
                    match rejected {
                        Rejected::NoResource => return Err(no_resource(target.subject(), "check its spelling")),
                        rejected => failed(explain(format!("`{}` {rejected}", subject())))?,
                    }
                }
            }
        }
        Err(fault) => {
            (audit.outcome, audit.limit) = (fault.label(), fault.limit());
            let cause = component.runner.grants.redactor.redact(fault.with_cause(&printed));
            let message = explain(format!("`{}` {}", subject(), shortened(&cause, 8000)));
            Done { fault: Some(message.clone()), ..failed(message)? }
        }
    };
    Ok(Reply::Done(Done { usage, printed, slot: Some(slot), ..done }))
}

/// A guest that is stuck on a disk cannot see its own deadline, so its client is answered from outside.
pub async fn run_watched(
    dispatcher: Arc<Dispatcher>,
    found: Found,
    target: Arc<Target>,
    context: Context,
) -> Result<Reply, CallError> {
    let (allowance, revision) = (allowance(&found.component, &context), context.revision);
    let work = off_io_thread(Box::pin(run(dispatcher, found, target.clone(), context)), true);
    tokio::time::timeout_at(allowance.deadline + Duration::from_secs(2), work).await.unwrap_or_else(|_| {
        let message = format!(
            "`{}` {}. A granted folder is not answering.",
            shortened(target.subject(), 200),
            allowance.timed_out()
        );
        Ok(Reply::Done(Done { fault: Some(message.clone()), ..failure(&target, message, &allowance, revision)? }))
    })
}

fn allowance(component: &Component, context: &Context) -> Allowance {
    let allowance = Allowance::new(component.settings.limits, context.task_deadline.is_some());
    Allowance {
        caller: context.caller.clone(),
        notices: context.notices.clone(),
        deadline: context.task_deadline.unwrap_or(allowance.deadline),
        is_in_burst: context.is_in_burst,
        ..allowance
    }
}

/// A tool's failure is a result, and any other's is an error.
fn failure(target: &Target, message: String, allowance: &Allowance, revision: Revision) -> Result<Done, CallError> {
    match target {
        Target::Tool { .. } => {
            Ok(Done::error(shortened(&message, allowance.limits.output.0 / 2).into_owned(), revision))
        }
        _ => Err(CallError::Failed(message)),
    }
}

impl Target {
    /// The name or URI that the client gave.
    pub fn subject(&self) -> &str {
        match self {
            Self::Tool { name, .. } | Self::Prompt { name, .. } => name,
            Self::Resource { uri } => uri,
            Self::Completion { .. } => "completion",
        }
    }
}

/// The arguments as the guest gets them, or what is wrong with them.
async fn arguments<'a>(
    dispatcher: &Dispatcher,
    found: &Found,
    target: &'a Arc<Target>,
) -> Result<Cow<'a, Json>, String> {
    match (&found.item, &**target) {
        (Item::Tool(tool), Target::Tool { arguments, .. }) => {
            let (is_cheap, tool, shared) = (tool.input.is_cheap(arguments.len()), tool.clone(), target.clone());
            let repair = move || {
                let Target::Tool { arguments, .. } = &*shared else { unreachable!("it is the same target") };
                match tool.input.check_arguments(arguments).map_err(|problems| problems.to_string())? {
                    Cow::Borrowed(_) => Ok::<_, String>(None),
                    Cow::Owned(repaired) => Ok(Some(repaired)),
                }
            };
            Ok(dispatcher.admission.compute(is_cheap, repair).await?.map_or(Cow::Borrowed(arguments), Cow::Owned))
        }
        (Item::Prompt(prompt), Target::Prompt { arguments, .. }) => prompt_arguments(prompt, arguments).map(Cow::Owned),
        _ => Ok(Cow::default()),
    }
}

fn prompt_arguments(prompt: &Prompt, given: &Object) -> Result<String, String> {
    let as_text = |value: &Value| if value.is_string() { value.clone() } else { value.to_string().into() };
    let given: Object = given
        .iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.clone(), as_text(value)))
        .collect();
    let missing = prompt.required_arguments.iter().filter(|name| !given.contains_key(*name));
    let missing: Vec<_> = missing.map(|name| format!("`{name}` is required")).collect();
    if missing.is_empty() { Ok(Value::Object(given).to_string()) } else { Err(missing.join("; ")) }
}

/// The component's standing facts, and this call's.
fn ctx<'a>(found: &'a Found, context: &Context) -> Cow<'a, Json> {
    let template = if let Item::Resource(template) = &found.item { template.as_ref() } else { None };
    let facts = [
        ("caller", context.caller.as_ref().map(|caller| caller.id.as_str().into())),
        ("canAsk", (!context.can_ask.is_empty()).then(|| context.can_ask.as_slice().into())),
        ("inputResponses", context.answers.responses.clone().map(Value::Object)),
        ("requestState", context.answers.state.as_deref().map(Value::from)),
        ("task", context.task_deadline.map(|_| Value::Bool(true))),
        ("template", template.map(|(template, _)| template.as_str().into())),
        ("variables", template.map(|(_, variables)| variables.clone().into())),
    ];
    let mut ctx = Cow::Borrowed(&found.component.runner.ctx);
    for (key, value) in facts {
        if let Some(value) = value {
            ctx = Cow::Owned(format!(r#"{},"{key}":{value}}}"#, &ctx[..ctx.len() - 1]));
        }
    }
    ctx
}

/// For a failed call: what it was denied, and the variables that it asked for and lacks.
fn advice<'a>(component: &'a Component, denials: &'a [Denial]) -> impl Iterator<Item = String> {
    let (name, folder) = (&**component.name(), &component.runner.grants.services.folder);
    let variables = component.unmet_needs().take(10).filter_map(move |need| {
        let variable = &*shortened(need.value.as_deref()?, 100);
        let command = match need.kind {
            NeedKind::Env => folder.command("grant", &[name, "--env", variable]),
            NeedKind::Secret => folder.command("secret set", &[name, variable]),
            _ => return None,
        };
        Some(format!(
            "`{name}` needs the variable {variable}, which it does not have. The user can provide it with: {command}"
        ))
    });
    denials.iter().map(move |denial| denial.explain(name, &component.settings, folder)).chain(variables)
}
