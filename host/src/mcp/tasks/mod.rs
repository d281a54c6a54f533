//! The tasks extension: a long-running tool answers with a task, which its caller polls, answers and may cancel.

mod board;
mod job;
mod memory;
mod methods;
mod places;
mod report;
mod task;

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::envelope::Capabilities;
use crate::capability::store::{RedisLink, StoreError};
use crate::catalog::Served;
use crate::config::Server;
use crate::dispatch::{Context, Dispatcher, Target};
use crate::loader::Tool;
use crate::tool::{Caller, InputRequired, Object, TaskSupport};
use board::{Address, Board};
use job::Job;
pub use methods::check_subscription;
use places::{Place, Places};
use task::{Status, Task};

pub const EXTENSION: &str = "io.modelcontextprotocol/tasks";

/// How long a task can be read after its time is up.
const RETENTION: Duration = Duration::from_secs(3600);
/// The specification prefers that opening questions come before the task, so those asked this soon do.
const OPENING_QUESTIONS: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub enum TaskError {
    #[error("Unknown task; it may have expired, or its server restarted. Call the tool again.")]
    Unknown,
    #[error("you already have {0} unfinished tasks; wait for one to end, or cancel one")]
    TooManyForCaller(usize),
    #[error("the server already has {0} unfinished tasks; try again later")]
    TooMany(usize),
    #[error("too many results of tasks are unread; get yours with `tasks/get`, or try again later")]
    TooManyResults,
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("the stored task cannot be read ({0}); call the tool again")]
    Damaged(#[from] serde_json::Error),
}

pub enum Started {
    /// The JSON text of the new task.
    Task(String),
    NeedsInput(InputRequired),
}

pub struct Tasks {
    board: Board,
    places: Places,
    /// Tells a task of this server, by its id, to look at the board now.
    nudges: Mutex<HashMap<String, Arc<Notify>>>,
    running: TaskTracker,
    /// Fails whatever still runs.
    stopped: CancellationToken,
}

impl Tasks {
    pub fn new(server: &Server, redis: Option<Arc<RedisLink>>, stopped: CancellationToken) -> Arc<Self> {
        let board = redis.map_or_else(|| Board::Memory(Default::default()), Board::Redis);
        let (nudges, running) = Default::default();
        Arc::new(Self { board, places: Places::new(server), nudges, running, stopped })
    }

    pub async fn start(
        self: &Arc<Self>,
        dispatcher: &Arc<Dispatcher>,
        tool: Served<Tool>,
        target: Arc<Target>,
        context: Context,
        capabilities: Capabilities,
    ) -> Result<Started, TaskError> {
        let time = tool.component.settings.limits.task_timeout;
        let task = Task::new(time.0 + RETENTION);
        let at = address(context.caller.as_deref(), &task.task_id);
        let place = self.places.to_exist(&at.caller)?;
        self.board.create(&at, &task).await?;

        let (direct, mut questions) = oneshot::channel();
        let may_ask_first = tool.item.task_support == TaskSupport::Required && context.answers.responses.is_none();
        let (dispatcher, component) = (dispatcher.clone(), tool.component.name().clone());
        let job = Job {
            dispatcher,
            target,
            context,
            capabilities,
            component,
            kept_for: tool.component.runner.is_kept().then(|| at.caller.clone()),
            timeout: time,
            direct: may_ask_first.then_some(direct),
        };
        let created = task.json();
        let (caller, id) = (job.context.caller.clone(), at.id.clone());
        self.running.spawn(self.clone().drive(at, task, job, place));
        let mut unannounced = Unannounced(Some((self.clone(), caller, id)));
        let asked = timeout(OPENING_QUESTIONS, &mut questions).await.ok().and_then(Result::ok);
        // Closed first, so that questions are either taken here or stay with the task.
        questions.close();
        unannounced.0 = None;
        Ok(asked.or_else(|| questions.try_recv().ok()).map_or(Started::Task(created), Started::NeedsInput))
    }

    /// The JSON text of the task.
    pub async fn get(&self, caller: Option<&Caller>, id: &str) -> Result<String, TaskError> {
        Ok(self.read(&address(caller, id)).await?.json())
    }

    /// Ignores answers to requests that are not open.
    pub async fn answer(&self, caller: Option<&Caller>, id: &str, mut answers: Object) -> Result<(), TaskError> {
        let at = address(caller, id);
        let open = self.read(&at).await?.input_requests;
        answers.retain(|key, _| open.contains_key(key));
        self.board.answer(&at, answers).await?;
        self.nudge(id);
        Ok(())
    }

    pub async fn cancel(&self, caller: Option<&Caller>, id: &str) -> Result<(), TaskError> {
        let at = address(caller, id);
        let mut task = self.read(&at).await?;
        if !task.status.is_final() {
            task.enter(Status::Cancelled, None);
            self.board.update(&at, &task).await?;
            self.nudge(id);
        }
        Ok(())
    }

    pub fn unfinished(&self) -> usize {
        self.running.len()
    }

    /// Waits until every task of this server has ended and been reported.
    pub async fn ended(&self) {
        self.running.close();
        self.running.wait().await;
    }

    async fn read(&self, at: &Address) -> Result<Task, TaskError> {
        let mut posting = self.board.read(at).await?.ok_or(TaskError::Unknown)?;
        if posting.is_abandoned {
            posting.task.fail_with("the server that ran this task has stopped; call the tool again");
            self.board.update(at, &posting.task).await?;
            // Another ending may have been posted first.
            posting = self.board.read(at).await?.ok_or(TaskError::Unknown)?;
        }
        let mut task = posting.task;
        task.input_requests.retain(|key, _| !posting.answered.contains(key));
        if task.status == Status::InputRequired && task.input_requests.is_empty() {
            task.enter(Status::Working, None);
        }
        Ok(task)
    }

    fn nudge(&self, id: &str) {
        self.nudges.lock().get(id).inspect(|nudge| nudge.notify_one());
    }

    /// Runs the job while the board wants it, and then reports how it ended.
    async fn drive(self: Arc<Self>, at: Address, task: Task, job: Job, _place: Place) {
        let ttl = Duration::from_millis(task.ttl_ms);
        let ((task, changes), (answer, answers)) = (watch::channel(task), watch::channel(Object::new()));
        let nudge = self.nudges.lock().entry(at.id.clone()).or_default().clone();
        let work = async {
            let job = AssertUnwindSafe(job.run(&self.places, &task, answers)).catch_unwind();
            let fail = |message| task.send_modify(|task| task.fail_with(message));
            match self.stopped.run_until_cancelled(job).await {
                None => fail("the server shut down before this task ended; call the tool again"),
                Some(Err(_)) => fail("the host met a bug of its own; please report it, with the server's log"),
                Some(Ok(())) if task.borrow().status.is_final() => {}
                // Its questions went to the caller directly, who never learnt of this task.
                Some(Ok(())) => return drop(self.board.remove(&at).await),
            }
            std::future::pending().await
        };
        tokio::select! {
            () = work => {}
            _ = timeout(ttl, report::report(&self.board, &at, changes, answer, &nudge)) => {}
        }
        self.nudges.lock().remove(&at.id);
    }
}

/// Cancels a task whose request ended before it could give the id to anyone.
struct Unannounced(Option<(Arc<Tasks>, Option<Arc<Caller>>, String)>);

impl Drop for Unannounced {
    fn drop(&mut self) {
        if let Some((tasks, caller, id)) = self.0.take() {
            tokio::spawn(async move { tasks.cancel(caller.as_deref(), &id).await });
        }
    }
}

fn address(caller: Option<&Caller>, id: &str) -> Address {
    Address { caller: caller.map(|caller| caller.id.clone()).unwrap_or_default(), id: id.into() }
}
