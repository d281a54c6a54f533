//! Decides when a call may run: a bounded number at once, a share of those for each component, and a bounded queue.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::task::Poll;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::config::Server;
use crate::loader::Component;
use crate::sandbox::{Allowance, Turn};

/// Checking large arguments takes a thread and memory in proportion, so few do it at once.
const CONCURRENT_CHECKS: usize = 4;

/// The right to run, until it is dropped.
pub struct Slot {
    _component: OwnedSemaphorePermit,
    _server: OwnedSemaphorePermit,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("was refused because the server is busy: {0} calls are waiting; try again soon, or raise `server.queue`")]
    QueueFull(usize),
    #[error("waited behind other calls for all of its {0} and never started; try again soon, or raise `{1}`")]
    NeverStarted(crate::config::Span, &'static str),
}

impl Refusal {
    pub fn limit(&self) -> &'static str {
        match self {
            Self::QueueFull(_) => "server.queue",
            Self::NeverStarted(_, key) => key,
        }
    }
}

pub struct Admission {
    server: Arc<Semaphore>,
    calls: usize,
    /// By name, so that the versions of a component share one.
    components: Mutex<HashMap<Arc<str>, Arc<Semaphore>>>,
    share: usize,
    queue: Semaphore,
    queue_length: usize,
    checks: Arc<Semaphore>,
}

impl Admission {
    pub fn new(server: &Server) -> Self {
        let (calls, queue_length) = (server.calls.get() as usize, server.queue.get() as usize);
        Self {
            server: Arc::new(Semaphore::new(calls)),
            calls,
            components: Mutex::default(),
            // One component can never hold every slot.
            share: (server.calls_per_component.get() as usize).min(calls - 1).max(1),
            queue: Semaphore::new(queue_length),
            queue_length,
            checks: Arc::new(Semaphore::new(CONCURRENT_CHECKS)),
        }
    }

    pub fn running(&self) -> usize {
        self.calls - self.server.available_permits()
    }

    pub fn queued(&self) -> usize {
        self.queue_length - self.queue.available_permits()
    }

    /// A call waits for its kept instance, then its component's share, then the server: never for the narrower
    /// while it holds the wider.
    pub async fn admit(&self, component: &Component, allowance: &Allowance) -> Result<(Turn, Slot), Refusal> {
        let share = self
            .components
            .lock()
            .entry(component.name().clone())
            .or_insert_with(|| Semaphore::new(self.share).into())
            .clone();
        let mut admitted = pin!(tokio::task::coop::unconstrained(async {
            let turn = component.runner.turn(allowance.caller.as_deref()).await;
            let _component = share.acquire_owned().await.expect("it is never closed");
            let _server = self.server.clone().acquire_owned().await.expect("it is never closed");
            (turn, Slot { _component, _server })
        }));
        if let Poll::Ready(admitted) = futures_util::poll!(&mut admitted) {
            return Ok(admitted);
        }
        let _place = self.queue.try_acquire().map_err(|_| Refusal::QueueFull(self.queue_length))?;
        let admitted = tokio::time::timeout_at(allowance.deadline, admitted).await.ok();
        // Starting with no time left would only cost a kept instance its state.
        let admitted = admitted.filter(|_| tokio::time::Instant::now() < allowance.deadline);
        admitted.ok_or(Refusal::NeverStarted(allowance.timeout, allowance.timeout_key))
    }

    /// Runs `work` here if it is cheap, and otherwise where it holds up no other call.
    pub async fn compute<T: Send + 'static>(&self, is_cheap: bool, work: impl FnOnce() -> T + Send + 'static) -> T {
        if is_cheap {
            return work();
        }
        let turn = self.checks.clone().acquire_owned().await;
        let done = tokio::task::spawn_blocking(move || (work(), drop(turn)).0).await;
        done.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
    }
}
