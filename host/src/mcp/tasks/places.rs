//! Bounds the tasks that are unfinished, and keeps those that run from holding every place for a call.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::TaskError;
use crate::config::Server;

const UNFINISHED: usize = 1024;
const UNFINISHED_PER_CALLER: usize = 64;

pub type Place = [OwnedSemaphorePermit; 2];

pub struct Places {
    unfinished: Shares,
    running: Shares,
}

impl Places {
    pub fn new(server: &Server) -> Self {
        let half = |calls: u32| (calls as usize / 2).max(1);
        let running = Shares::new(half(server.calls.get()), half(server.calls_per_component.get()));
        Self { unfinished: Shares::new(UNFINISHED, UNFINISHED_PER_CALLER), running }
    }

    pub fn to_exist(&self, caller: &str) -> Result<Place, TaskError> {
        let take = |places: Arc<Semaphore>, error| places.try_acquire_owned().map_err(|_| error);
        let own = take(self.unfinished.share(caller), TaskError::TooManyForCaller(UNFINISHED_PER_CALLER))?;
        Ok([own, take(self.unfinished.all.clone(), TaskError::TooMany(UNFINISHED))?])
    }

    pub async fn to_run(&self, component: &str) -> Place {
        let own = self.running.share(component).acquire_owned().await;
        [own, self.running.all.clone().acquire_owned().await].map(|place| place.expect("it is never closed"))
    }
}

struct Shares {
    all: Arc<Semaphore>,
    each: usize,
    by_name: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Shares {
    fn new(all: usize, each: usize) -> Self {
        Self { all: Semaphore::new(all).into(), each, by_name: Mutex::default() }
    }

    fn share(&self, name: &str) -> Arc<Semaphore> {
        let mut shares = self.by_name.lock();
        shares.retain(|_, share| Arc::strong_count(share) > 1);
        shares.entry(name.into()).or_insert_with(|| Semaphore::new(self.each).into()).clone()
    }
}
