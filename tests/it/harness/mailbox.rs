//! Lines that arrive on other threads, and waiting for the one that a test wants.

use std::io::{BufRead, BufReader, Read};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use super::PATIENCE;

pub struct Mailbox<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    items: Vec<T>,
    closed: bool,
}

impl<T: Clone + Send + 'static> Mailbox<T> {
    pub fn new() -> Arc<Self> {
        Arc::new(Self { state: Mutex::new(State { items: Vec::new(), closed: false }), changed: Condvar::new() })
    }

    /// Delivers each line of `source` from a new thread, and closes at its end.
    pub fn fill_from(self: &Arc<Self>, source: impl Read + Send + 'static, parse: fn(&str) -> T) {
        let mailbox = Arc::clone(self);
        std::thread::spawn(move || {
            for line in BufReader::new(source).split(b'\n').map_while(Result::ok) {
                mailbox.deliver(parse(&String::from_utf8_lossy(&line)));
            }
            mailbox.lock().closed = true;
            mailbox.changed.notify_all();
        });
    }

    pub fn deliver(&self, item: T) {
        self.lock().items.push(item);
        self.changed.notify_all();
    }

    /// Waits until `find` gives something. `None` means that the source ended or patience ran out first.
    pub fn wait<R>(&self, mut find: impl FnMut(&mut Vec<T>) -> Option<R>) -> Option<R> {
        let mut found = None;
        drop(self.changed.wait_timeout_while(self.lock(), PATIENCE, |state| {
            found = find(&mut state.items);
            found.is_none() && !state.closed
        }));
        found
    }

    pub fn snapshot(&self) -> Vec<T> {
        self.lock().items.clone()
    }

    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
