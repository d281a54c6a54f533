//! A number of places, of which any one name may take only its share.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Semaphore;

pub struct Shares {
    pub all: Arc<Semaphore>,
    each: usize,
    by_name: Mutex<HashMap<String, Arc<Semaphore>>>,
}

impl Shares {
    pub fn new(all: usize, each: usize) -> Self {
        Self { all: Semaphore::new(all).into(), each, by_name: Mutex::default() }
    }

    pub fn share(&self, name: &str) -> Arc<Semaphore> {
        let mut shares = self.by_name.lock();
        shares.retain(|_, share| Arc::strong_count(share) > 1);
        shares.entry(name.into()).or_insert_with(|| Semaphore::new(self.each).into()).clone()
    }
}
