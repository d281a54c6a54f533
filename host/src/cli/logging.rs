//! Sends the log to stderr without ever making a call wait for it.

use std::io::{self, Write};
use std::sync::Once;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

const MAX_BUFFERED_BYTES: usize = 2 << 20;
/// Lines gather for this long, so that a busy server wakes the writer once for many.
const GATHER: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Log")]
pub struct LogArgs {
    /// The format of the log, which goes to stderr
    #[arg(long, global = true, value_name = "FORMAT", default_value = "text")]
    pub log_format: Format,
    /// off, error, warn, info or debug [default: info when serving]
    #[arg(long, global = true, value_name = "LEVEL")]
    pub log_level: Option<LevelFilter>,
}

struct Pending {
    bytes: Vec<u8>,
    dropped: usize,
    is_writing: bool,
}

static PENDING: Mutex<Pending> = Mutex::new(Pending { bytes: Vec::new(), dropped: 0, is_writing: false });
static WRITTEN_TO: Condvar = Condvar::new();
static FLUSH_WANTED: Condvar = Condvar::new();
static DRAINED: Condvar = Condvar::new();

/// tracing writes each line with one call.
struct Buffer;

impl Write for Buffer {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        static WRITER: Once = Once::new();
        WRITER.call_once(|| _ = std::thread::Builder::new().name("log".into()).spawn(write_forever));
        let mut pending = PENDING.lock();
        if pending.bytes.len() + line.len() > MAX_BUFFERED_BYTES {
            pending.dropped += 1;
        } else {
            pending.bytes.extend_from_slice(line);
            WRITTEN_TO.notify_one();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write_forever() {
    let mut lines = Vec::new();
    loop {
        let mut pending = PENDING.lock();
        WRITTEN_TO.wait_while(&mut pending, |pending| pending.bytes.is_empty());
        FLUSH_WANTED.wait_for(&mut pending, GATHER);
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

pub fn start(args: &LogArgs, default: LevelFilter) {
    let level = args.log_level.unwrap_or(default);
    // Libraries trace each host call, with its arguments.
    let ours = ["mcp_wasm_host", "audit", "guest"].map(|target| (target, level));
    let registry = tracing_subscriber::registry().with(Targets::new().with_targets(ours));
    let lines = tracing_subscriber::fmt::layer().with_writer(|| Buffer).with_ansi(false).with_target(false);
    match args.log_format {
        Format::Text => registry.with(lines).init(),
        Format::Json => registry.with(lines.json().flatten_event(true).with_target(true).with_span_list(false)).init(),
    }
    // The default hook writes to stderr directly, and would wait with it.
    if default == LevelFilter::INFO {
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(panic = panic.to_string(), "the host met a bug of its own")
        }));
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
