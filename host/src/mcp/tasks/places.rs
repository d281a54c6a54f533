//! Bounds the tasks that are unfinished, and keeps those that run from holding every place for a call.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::TaskError;
use crate::config::Server;
use crate::mcp::shares::Shares;

const UNFINISHED: usize = 1024;
const UNFINISHED_PER_CALLER: usize = 64;

pub type Place = [OwnedSemaphorePermit; 2];

pub struct Places {
    unfinished: Shares,
    running: Shares,
    /// One for each kept instance.
    turns: Shares,
}

impl Places {
    pub fn new(server: &Server) -> Self {
        let half = |calls: u32| (calls as usize / 2).max(1);
        let running = Shares::new(half(server.calls.get()), half(server.calls_per_component.get()));
        Self { unfinished: Shares::new(UNFINISHED, UNFINISHED_PER_CALLER), running, turns: Shares::new(0, 1) }
    }

    pub fn to_exist(&self, caller: &str) -> Result<Place, TaskError> {
        let take = |places: Arc<Semaphore>, error| places.try_acquire_owned().map_err(|_| error);
        let own = take(self.unfinished.share(caller), TaskError::TooManyForCaller(UNFINISHED_PER_CALLER))?;
        Ok([own, take(self.unfinished.all.clone(), TaskError::TooMany(UNFINISHED))?])
    }

    /// Tasks that queue for one kept instance wait for it first, and leave the component's places to other callers.
    pub async fn to_run(&self, component: &str, kept_for: Option<&str>) -> (Option<OwnedSemaphorePermit>, Place) {
        let turn = match kept_for {
            Some(caller) => self.turns.share(&format!("{component}/{caller}")).acquire_owned().await.ok(),
            None => None,
        };
        let own = self.running.share(component).acquire_owned().await;
        (turn, [own, self.running.all.clone().acquire_owned().await].map(|place| place.expect("it is never closed")))
    }
}
