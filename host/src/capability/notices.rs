//! Passes a guest's progress, log messages and resource updates on: in order, redacted and rate-limited.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Capabilities;
use crate::tool::text::shortened;
use crate::tool::{Caller, LogLevel, Notice, NoticeSink};

const MAX_BYTES: usize = 8 << 10;
/// Of each kind, a call may send this many at once, and then one in each `INTERVAL`.
const BURST: u32 = 100;
const INTERVAL: Duration = Duration::from_millis(20);

#[derive(Debug, Clone)]
pub struct ResourceUpdate {
    pub component: Arc<str>,
    pub caller: Option<Arc<Caller>>,
    pub uri: String,
}

#[derive(Default)]
struct RateLimit {
    /// When everything sent so far will have been paid for.
    settled: Option<Instant>,
}

impl RateLimit {
    fn allows(&mut self) -> bool {
        let now = Instant::now();
        let settled = self.settled.map_or(now, |settled| settled.max(now)) + INTERVAL;
        let allowed = settled <= now + INTERVAL * BURST;
        if allowed {
            self.settled = Some(settled);
        }
        allowed
    }
}

#[derive(Default)]
pub struct Notices {
    sink: Option<NoticeSink>,
    last_progress: Option<f64>,
    progress: RateLimit,
    logs: RateLimit,
    updates: RateLimit,
}

impl Notices {
    pub fn to(sink: Option<NoticeSink>) -> Self {
        Self { sink, ..Self::default() }
    }
}

impl Capabilities {
    pub fn progress(&mut self, progress: f64, total: Option<f64>, message: Option<String>) {
        let Notices { sink: Some(sink), last_progress, progress: rate, .. } = &mut self.notices else { return };
        if progress.is_finite() && last_progress.is_none_or(|last| progress > last) && rate.allows() {
            *last_progress = Some(progress);
            let message = message.map(|text| shortened(&self.grants.redactor.redact(text), MAX_BYTES).into_owned());
            sink(Notice::Progress { progress, total: total.filter(|total| total.is_finite()), message });
        }
    }

    pub fn log(&mut self, level: String, data: String) {
        let Notices { sink: Some(sink), logs: rate, .. } = &mut self.notices else { return };
        if rate.allows() {
            let data = self.grants.redactor.redact(data);
            let data = shortened(&data, MAX_BYTES);
            sink(Notice::Log {
                level: serde_json::from_value(Value::String(level)).unwrap_or(LogLevel::Info),
                logger: self.grants.component.clone(),
                data: serde_json::from_str(&data).unwrap_or_else(|_| data.into()),
            });
        }
    }

    pub fn resource_updated(&mut self, uri: String) {
        if uri.len() <= MAX_BYTES && self.notices.updates.allows() {
            let update = ResourceUpdate { component: self.grants.component.clone(), caller: self.caller.clone(), uri };
            // It fails only when nobody listens.
            _ = self.grants.services.updates.send(update);
        }
    }
}
