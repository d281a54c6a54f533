//! Collects what a guest prints. A write never fails or waits: what does not fit is dropped.

use std::collections::VecDeque;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};

use super::Redactor;

/// The end of each stream is kept, since that is where a panic's message is.
const TAIL_BYTES: usize = 16 << 10;

#[derive(Debug, Default)]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    pub fn log(&self, component: &str) {
        for (stream, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                tracing::info!(target: "guest", component, stream, text = text.trim_end(), "printed");
            }
        }
    }
}

#[derive(Clone, Default)]
struct Tail {
    bytes: VecDeque<u8>,
    dropped: usize,
}

impl Tail {
    fn push(&mut self, bytes: &[u8]) {
        let skipped = bytes.len().saturating_sub(TAIL_BYTES);
        let excess = (self.bytes.len() + bytes.len() - skipped).saturating_sub(TAIL_BYTES);
        self.bytes.drain(..excess);
        self.bytes.extend(&bytes[skipped..]);
        self.dropped += skipped + excess;
    }

    fn take(&mut self, redactor: &Redactor) -> String {
        let Self { mut bytes, dropped } = std::mem::take(self);
        let text = String::from_utf8_lossy(bytes.make_contiguous()).into_owned();
        match dropped {
            0 => redactor.redact(text),
            _ => format!("[{dropped} earlier bytes dropped] {}", redactor.redact_tail(text)),
        }
    }
}

#[derive(Default)]
struct Streams {
    stdout: Tail,
    stderr: Tail,
    /// A command's stdout is its result, so its start is kept, up to a limit.
    kept_stdout: Option<(Vec<u8>, usize)>,
}

#[derive(Clone, Default)]
pub struct Capture(Arc<Mutex<Streams>>);

impl Capture {
    pub fn stdout(&self) -> Sink {
        Sink { capture: self.clone(), is_stderr: false }
    }

    pub fn stderr(&self) -> Sink {
        Sink { capture: self.clone(), is_stderr: true }
    }

    pub fn keep_stdout(&self, limit: usize) {
        self.0.lock().kept_stdout = Some((Vec::new(), limit));
    }

    pub fn take_kept_stdout(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().kept_stdout.take().unwrap_or_default().0).into_owned()
    }

    pub fn peek_stderr(&self, redactor: &Redactor) -> String {
        self.0.lock().stderr.clone().take(redactor)
    }

    pub fn take(&self, redactor: &Redactor) -> Printed {
        let mut streams = self.0.lock();
        Printed { stdout: streams.stdout.take(redactor), stderr: streams.stderr.take(redactor) }
    }
}

#[derive(Clone)]
pub struct Sink {
    capture: Capture,
    is_stderr: bool,
}

impl IsTerminal for Sink {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Sink {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 asks for this, and it is not linked.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

impl OutputStream for Sink {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let streams = &mut *self.capture.0.lock();
        match &mut streams.kept_stdout {
            _ if self.is_stderr => streams.stderr.push(&bytes),
            Some((kept, limit)) => kept.extend(&bytes[..bytes.len().min(*limit - kept.len())]),
            None => streams.stdout.push(&bytes),
        }
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(64 << 10)
    }
}

#[async_trait::async_trait]
impl Pollable for Sink {
    async fn ready(&mut self) {}
}
