//! Messages on their way to a client, bounded by their bytes.

use std::sync::Arc;

use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

const MAX_BYTES: u32 = 4 << 20;
/// What the allocator and the channel add to each message.
const OVERHEAD: usize = 128;

/// Takes up room until it is dropped.
pub struct Letter {
    pub json: String,
    _room: OwnedSemaphorePermit,
}

pub type Letters = mpsc::UnboundedReceiver<Letter>;

#[derive(Clone)]
pub struct Outbox {
    sender: mpsc::UnboundedSender<Letter>,
    room: Arc<Semaphore>,
}

impl Outbox {
    pub fn open() -> (Self, Letters) {
        let (sender, letters) = mpsc::unbounded_channel();
        (Self { sender, room: Arc::new(Semaphore::new(MAX_BYTES as usize)) }, letters)
    }

    /// Waits while the client is not reading. If it is gone, so is the message.
    pub async fn send(&self, json: String) {
        if let Ok(_room) = self.room.clone().acquire_many_owned(weight(&json)).await {
            _ = self.sender.send(Letter { json, _room });
        }
    }

    /// For progress and logs, which are better dropped than waited for.
    pub fn send_if_room(&self, json: String) {
        if let Ok(_room) = self.room.clone().try_acquire_many_owned(weight(&json)) {
            _ = self.sender.send(Letter { json, _room });
        }
    }

    pub async fn closed(&self) {
        self.sender.closed().await;
    }
}

fn weight(json: &str) -> u32 {
    (json.len() + OVERHEAD).min(MAX_BYTES as usize) as u32
}
