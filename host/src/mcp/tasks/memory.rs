//! The board of a server that has no replicas.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::TaskError;
use super::board::{Address, Posting};
use super::task::{Status, Task};
use crate::tool::Object;

const BYTES: usize = 256 << 20;
const BYTES_PER_CALLER: usize = 64 << 20;
/// Counted for each task beside its text, so that their number is bounded too: 4,096 for a caller.
const TASK_BYTES: usize = 16 << 10;

struct Entry {
    /// JSON text, which takes far less room than its parsed form.
    task: String,
    status: Status,
    answers: Object,
    expires: Instant,
    /// Its caller has seen how it ended.
    is_collected: bool,
}

#[derive(Default)]
pub struct Memory(Mutex<HashMap<Address, Entry>>);

impl Memory {
    /// Makes room only by forgetting results that have been read.
    pub fn create(&self, at: &Address, task: &Task) -> Result<(), TaskError> {
        let (mut entries, now) = (self.0.lock(), Instant::now());
        entries.retain(|_, entry| entry.expires > now);
        if !has_room(&entries, &at.caller) {
            entries.retain(|other, entry| !entry.is_collected || other.caller != at.caller);
        }
        if !has_room(&entries, &at.caller) {
            entries.retain(|_, entry| !entry.is_collected);
        }
        if !has_room(&entries, &at.caller) {
            return Err(TaskError::TooManyResults);
        }
        let expires = now + Duration::from_millis(task.ttl_ms);
        let entry =
            Entry { task: task.json(), status: task.status, answers: Object::new(), expires, is_collected: false };
        entries.insert(at.clone(), entry);
        Ok(())
    }

    pub fn update(&self, at: &Address, task: &Task) {
        let json = task.json();
        self.unfinished(at, |entry| {
            (entry.task, entry.status) = (json, task.status);
            if task.status != Status::InputRequired {
                entry.answers.clear();
            }
        });
    }

    pub fn read(&self, at: &Address) -> Option<Posting> {
        let mut entries = self.0.lock();
        let entry = entries.get_mut(at).filter(|entry| entry.expires > Instant::now())?;
        entry.is_collected = entry.status.is_final();
        let answered = entry.answers.keys().cloned().collect();
        Some(Posting { task: serde_json::from_str(&entry.task).ok()?, answered, is_abandoned: false })
    }

    pub fn answer(&self, at: &Address, answers: Object) {
        self.unfinished(at, |entry| {
            for (key, answer) in answers {
                entry.answers.entry(key).or_insert(answer);
            }
        });
    }

    pub fn answers(&self, at: &Address) -> Option<Object> {
        self.unfinished(at, |entry| entry.answers.clone())
    }

    pub fn remove(&self, at: &Address) {
        self.0.lock().remove(at);
    }

    fn unfinished<T>(&self, at: &Address, action: impl FnOnce(&mut Entry) -> T) -> Option<T> {
        self.0.lock().get_mut(at).filter(|entry| !entry.status.is_final()).map(action)
    }
}

fn has_room(entries: &HashMap<Address, Entry>, caller: &str) -> bool {
    let size = |(_, entry): (&Address, &Entry)| TASK_BYTES + entry.task.len();
    entries.iter().map(size).sum::<usize>() < BYTES
        && entries.iter().filter(|(at, _)| at.caller == caller).map(size).sum::<usize>() < BYTES_PER_CALLER
}

#[cfg(test)]
mod tests {
    use super::*;

    fn finish(memory: &Memory, caller: &str, ttl: Duration) -> Result<Address, TaskError> {
        let mut task = Task::new(ttl);
        let at = Address { caller: caller.into(), id: task.task_id.clone() };
        memory.create(&at, &task)?;
        task.complete(serde_json::value::to_raw_value(&"x".repeat(BYTES_PER_CALLER / 2))?);
        memory.update(&at, &task);
        Ok(at)
    }

    #[test]
    fn a_full_board_refuses_that_caller_rather_than_lose_an_unread_result() {
        let (memory, hour) = (Memory::default(), Duration::from_secs(3600));
        let expired = finish(&memory, "ada", Duration::ZERO).unwrap();
        assert!(memory.read(&expired).is_none());
        let [first, second] = [(); 2].map(|()| finish(&memory, "ada", hour).unwrap());
        assert!(matches!(finish(&memory, "ada", hour), Err(TaskError::TooManyResults)));
        assert!(finish(&memory, "bob", hour).is_ok());

        assert!(memory.read(&first).is_some());
        assert!(finish(&memory, "ada", hour).is_ok());
        assert!(memory.read(&first).is_none() && memory.read(&second).is_some());
    }
}
