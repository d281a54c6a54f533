//! What the server remembers of one client: a stdio connection, or an HTTP session of the older era.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, oneshot};
use tokio_util::sync::CancellationToken;

use super::changes::Interests;
use super::envelope::Capabilities;
use super::message::{Id, Raw};
use super::outbox::Outbox;
use crate::tool::{Caller, LogLevel, Revision};

/// What `initialize` and `logging/setLevel` settled.
#[derive(Clone, Default)]
pub struct Handshake {
    pub revision: Option<Revision>,
    pub capabilities: Capabilities,
    pub log_level: Option<LogLevel>,
}

#[derive(Default)]
pub struct Session {
    pub handshake: Mutex<Handshake>,
    pub interests: Mutex<Interests>,
    /// The client will send nothing more, so nothing should wait for it.
    pub ended: CancellationToken,
    pending: Mutex<Pending>,
}

#[derive(Default)]
struct Pending {
    last_serial: u64,
    /// Not by id, since a careless client may reuse one.
    requests: HashMap<u64, (Id, CancellationToken)>,
    questions: HashMap<u64, oneshot::Sender<Result<Raw, Raw>>>,
}

/// Forgets its entry when dropped.
pub struct Registration<'a> {
    session: &'a Session,
    serial: u64,
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        let mut pending = self.session.pending.lock();
        pending.requests.remove(&self.serial);
        pending.questions.remove(&self.serial);
    }
}

impl Registration<'_> {
    /// The id of our request to the client.
    pub fn question_id(&self) -> String {
        format!("host-{}", self.serial)
    }
}

impl Session {
    /// Lets the client cancel a request.
    pub fn track(&self, id: &Id, cancelled: &CancellationToken) -> Registration<'_> {
        self.register(|pending, serial| _ = pending.requests.insert(serial, (id.clone(), cancelled.clone())))
    }

    pub fn cancel(&self, id: &Id) {
        self.pending
            .lock()
            .requests
            .values()
            .filter(|(tracked, _)| tracked == id)
            .for_each(|(_, cancelled)| cancelled.cancel());
    }

    pub fn cancel_all(&self) {
        self.pending.lock().requests.values().for_each(|(_, cancelled)| cancelled.cancel());
    }

    pub fn expect_answer(&self) -> (Registration<'_>, oneshot::Receiver<Result<Raw, Raw>>) {
        let (sender, answer) = oneshot::channel();
        (self.register(|pending, serial| _ = pending.questions.insert(serial, sender)), answer)
    }

    pub fn deliver_answer(&self, id: &Id, outcome: Result<Raw, Raw>) {
        let serial = id.as_json().trim_matches('"').strip_prefix("host-").and_then(|serial| serial.parse().ok());
        if let Some(waiting) = serial.and_then(|serial| self.pending.lock().questions.remove(&serial)) {
            _ = waiting.send(outcome);
        }
    }

    fn register(&self, insert: impl FnOnce(&mut Pending, u64)) -> Registration<'_> {
        let mut pending = self.pending.lock();
        pending.last_serial += 1;
        let serial = pending.last_serial;
        insert(&mut pending, serial);
        Registration { session: self, serial }
    }
}

/// Where one message came from, and where what it causes goes.
pub struct Peer {
    pub session: Arc<Session>,
    pub outbox: Outbox,
    pub caller: Option<Arc<Caller>>,
    pub is_in_burst: bool,
    /// The message's share of the memory that requests may hold.
    pub ticket: Mutex<Option<OwnedSemaphorePermit>>,
}
