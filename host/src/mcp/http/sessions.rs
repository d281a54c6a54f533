//! The sessions of clients that begin with `initialize`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use crate::config::disk;
use crate::mcp::changes::Follower;
use crate::mcp::server::Server;
use crate::mcp::session::Session;
use crate::tool::Caller;

pub struct Entry {
    pub session: Arc<Session>,
    /// Outlives each stream, so that a change between two streams is still announced.
    pub follower: tokio::sync::Mutex<Follower>,
    /// Ends the stream that is open, when a newer one takes its place.
    pub stream: Mutex<tokio_util::sync::CancellationToken>,
    owner: Option<String>,
    last_used: Mutex<Instant>,
}

pub struct Sessions {
    limit: usize,
    by_id: Mutex<HashMap<String, Arc<Entry>>>,
}

impl Sessions {
    pub fn new(limit: usize) -> Self {
        Self { limit, by_id: Mutex::default() }
    }

    /// Most clients never end their session, so the one idle for longest makes room. Its client gets 404 and starts again.
    pub fn open(&self, server: &Server, caller: Option<&Caller>) -> Option<(String, Arc<Session>)> {
        let mut by_id = self.by_id.lock();
        let owner = caller.map(|caller| &caller.id);
        let owned = || by_id.values().filter(|entry| entry.owner.as_ref() == owner).count();
        let has_its_share = owner.is_some() && owned() >= self.limit.div_ceil(4);
        if by_id.len() >= self.limit || has_its_share {
            let idle = by_id
                .iter()
                .filter(|(_, entry)| Arc::strong_count(entry) == 1 && Arc::strong_count(&entry.session) == 1);
            // From the caller with the most, so that one cannot push out everyone else's.
            let mut held = HashMap::<_, usize>::new();
            by_id.values().for_each(|entry| *held.entry(&entry.owner).or_default() += 1);
            let idle = idle.filter(|(_, entry)| !has_its_share || entry.owner.as_ref() == owner);
            let oldest =
                idle.min_by_key(|(_, entry)| (Reverse(held[&entry.owner]), *entry.last_used.lock()))?.0.clone();
            by_id.remove(&oldest);
        }
        let (id, session) = (disk::random_id(), Arc::<Session>::default());
        let entry = Entry {
            session: session.clone(),
            follower: Follower::new(server).into(),
            stream: Mutex::default(),
            owner: caller.map(|caller| caller.id.clone()),
            last_used: Instant::now().into(),
        };
        by_id.insert(id.clone(), Arc::new(entry));
        Some((id, session))
    }

    /// Another caller's session looks like none.
    pub fn find(&self, id: &str, caller: Option<&Caller>) -> Option<Arc<Entry>> {
        let entry =
            self.by_id.lock().get(id).filter(|entry| entry.owner.as_ref() == caller.map(|caller| &caller.id))?.clone();
        *entry.last_used.lock() = Instant::now();
        Some(entry)
    }

    pub fn end(&self, id: &str) {
        if let Some(entry) = self.by_id.lock().remove(id) {
            entry.session.ended.cancel();
            entry.session.cancel_all();
        }
    }
}
