//! Sends the log to stderr without ever making a call wait for it.

use std::io::{self, Write};
use std::sync::Once;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

const MAX_BUFFERED_BYTES: usize = 2 << 20;
/// Lines gather for this long, so that a busy server wakes the writer once for many.
const GATHER: Duration = Duration::from_millis(10);

struct Pending {
    bytes: Vec<u8>,
    dropped: usize,
    is_writing: bool,
}

static PENDING: Mutex<Pending> = Mutex::new(Pending { bytes: Vec::new(), dropped: 0, is_writing: false });
static WRITTEN_TO: Condvar = Condvar::new();
static FLUSH_WANTED: Condvar = Condvar::new();
static DRAINED: Condvar = Condvar::new();

pub fn send(line: &str) {
    static WRITER: Once = Once::new();
    let mut pending = PENDING.lock();
    if pending.bytes.len() + line.len() > MAX_BUFFERED_BYTES {
        pending.dropped += 1;
        return;
    }
    let is_first = pending.bytes.is_empty();
    pending.bytes.extend_from_slice(line.as_bytes());
    drop(pending);
    if is_first {
        WRITER.call_once(|| _ = std::thread::Builder::new().name("log".into()).spawn(write_forever));
        WRITTEN_TO.notify_one();
    }
}

fn write_forever() {
    let mut lines = Vec::new();
    loop {
        let mut pending = PENDING.lock();
        FLUSH_WANTED.wait_for(&mut pending, GATHER);
        // In this order, no call of a busy server has to wake this thread.
        if pending.bytes.is_empty() {
            WRITTEN_TO.wait(&mut pending);
            continue;
        }
        lines.clear();
        std::mem::swap(&mut lines, &mut pending.bytes);
        let dropped = std::mem::take(&mut pending.dropped);
        pending.is_writing = true;
        drop(pending);
        _ = io::stderr().write_all(&lines);
        if dropped > 0 {
            tracing::warn!(dropped, "log lines were dropped, since stderr was not being read");
        }
        PENDING.lock().is_writing = false;
        DRAINED.notify_all();
    }
}

/// Waits a short while for the log to be written.
pub fn flush() {
    let mut pending = PENDING.lock();
    FLUSH_WANTED.notify_one();
    DRAINED.wait_while_for(
        &mut pending,
        |pending| pending.is_writing || !pending.bytes.is_empty(),
        Duration::from_millis(500),
    );
}
