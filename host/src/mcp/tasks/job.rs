//! The work of one task: it calls the tool until the tool has no more questions.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::json;
use serde_json::value::RawValue;
use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, timeout_at};

use super::places::Places;
use super::task::{Status, Task};
use crate::config::Span;
use crate::dispatch::{Answers, Context, Dispatcher, Done, Reply, Target};
use crate::mcp::ask::{MAX_ROUNDS, check_capabilities};
use crate::mcp::envelope::Capabilities;
use crate::tool::text::shortened;
use crate::tool::{InputRequired, Notice, NoticeSink, Object};

pub struct Job {
    pub dispatcher: Arc<Dispatcher>,
    pub target: Arc<Target>,
    pub context: Context,
    pub capabilities: Capabilities,
    pub component: Arc<str>,
    /// The caller, if the component has kept instances.
    pub kept_for: Option<String>,
    pub timeout: Span,
    /// Open while the caller would still take the first questions as the direct result of their call.
    pub direct: Option<oneshot::Sender<InputRequired>>,
}

impl Job {
    /// Ends with `task` in a final status, unless its first questions went to the caller directly.
    pub async fn run(mut self, places: &Places, task: &watch::Sender<Task>, mut answers: watch::Receiver<Object>) {
        let deadline = Instant::now() + self.timeout.0;
        (self.context.task_deadline, self.context.notices) = (Some(deadline), Some(progress_sink(task.clone())));
        let name = self.target.subject();
        let late = |waiting_for: &str| {
            format!(
                "`{name}` used its {} waiting for {waiting_for}; call it again, or raise `limits.task_timeout`",
                self.timeout
            )
        };
        let fail = |message: &str| task.send_modify(|task| task.fail_with(message));
        let mut used_keys = HashSet::new();
        for _ in 0..MAX_ROUNDS {
            let Ok(place) = timeout_at(deadline, places.to_run(&self.component, self.kept_for.as_deref())).await else {
                return fail(&late("other tasks"));
            };
            let asked = match self.dispatcher.call(self.target.clone(), self.context.clone()).await {
                Ok(Reply::NeedsInput(asked)) => asked,
                Ok(Reply::Done(Done { fault: Some(fault), .. })) => return fail(&fault),
                Ok(Reply::Done(done)) => {
                    let result = RawValue::from_string(done.json).expect("a result is JSON");
                    return task.send_modify(|task| task.complete(result));
                }
                Err(error) => return fail(&error.to_string()),
            };
            drop(place);
            if self.direct.take().is_some_and(|direct| direct.send(asked.clone()).is_ok()) {
                return;
            }
            if let Err(error) = check_capabilities(&asked, &self.capabilities) {
                return task.send_modify(|task| task.fail(json!(error)));
            }
            let Ok(responses) = timeout_at(deadline, ask(asked.requests, &mut used_keys, task, &mut answers)).await
            else {
                return fail(&late("an answer"));
            };
            self.context.answers = Answers { responses: Some(responses), state: asked.state };
        }
        fail(&format!("`{name}` asked for input {MAX_ROUNDS} times without finishing; tell its author"));
    }
}

/// Shows the requests until all are answered. A tool may use a key again but a task may not, so those are renamed.
async fn ask(
    requests: Object,
    used_keys: &mut HashSet<String>,
    task: &watch::Sender<Task>,
    answers: &mut watch::Receiver<Object>,
) -> Object {
    let (mut shown, mut keys) = (Object::new(), Vec::new());
    for (key, request) in requests {
        let (mut unique, mut attempt) = (key.clone(), 1);
        while !used_keys.insert(unique.clone()) {
            attempt += 1;
            unique = format!("{key}.{attempt}");
        }
        shown.insert(unique.clone(), request);
        keys.push((key, unique));
    }
    if !shown.is_empty() {
        task.send_modify(|task| task.ask(shown));
    }
    let all = answers.wait_for(|answers| keys.iter().all(|(_, unique)| answers.contains_key(unique))).await;
    let responses = all.map(|all| keys.into_iter().map(|(key, unique)| (key, all[&unique].clone())).collect());
    task.send_modify(|task| task.enter(Status::Working, None));
    responses.unwrap_or_default()
}

/// A task has no notifications, so its progress becomes its status message. That waits for the next report.
fn progress_sink(task: watch::Sender<Task>) -> NoticeSink {
    Arc::new(move |notice| {
        let Notice::Progress { progress, total, message } = notice else { return };
        let amount = total.map_or_else(|| progress.to_string(), |total| format!("{progress} of {total}"));
        let text = message.map_or(amount.clone(), |message| format!("{amount}: {}", shortened(&message, 1000)));
        task.send_if_modified(|task| {
            if task.status == Status::Working {
                task.enter(Status::Working, Some(text));
            }
            false
        });
    })
}
