//! The log: its options, and which events it takes.

mod line;
mod writer;

use tracing::level_filters::LevelFilter;
use tracing::{Event, Metadata, Subscriber, span};

pub use writer::flush;

/// Libraries trace each host call, with its arguments, so only our own events are logged.
const TARGETS: [&str; 3] = ["mcp_wasm_host", "audit", "guest"];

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

struct Log {
    format: Format,
    level: LevelFilter,
}

impl Subscriber for Log {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event()
            && *metadata.level() <= self.level
            && TARGETS.iter().any(|target| metadata.target().starts_with(target))
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.level)
    }

    fn event(&self, event: &Event<'_>) {
        writer::send(&line::of(event, self.format));
    }

    // No span is enabled.
    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }
    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

pub fn start(args: &LogArgs, default: LevelFilter) {
    let log = Log { format: args.log_format, level: args.log_level.unwrap_or(default) };
    tracing::subscriber::set_global_default(log).expect("the log is started once");
    // The default hook writes to stderr directly, and would wait with it.
    if default == LevelFilter::INFO {
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(panic = panic.to_string(), "the host met a bug of its own")
        }));
    }
}
