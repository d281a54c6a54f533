//! What Prometheus reads: counts by tool, and the state of the queue, the memory budget and the catalog.

use std::collections::HashSet;
use std::time::Duration;

use parking_lot::RwLock;
use prometheus_client::encoding::{EncodeLabelSet, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::Dispatcher;
use crate::sandbox::Usage;

/// A component may declare new names at every reload. Those past this many are counted together.
const NAMED_TOOLS: usize = 5000;
const SECONDS: [f64; 14] = [0.0001, 0.00025, 0.001, 0.0025, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0, 30.0, 120.0, 600.0];

#[derive(Debug, Clone, PartialEq, Eq, Hash, EncodeLabelSet)]
pub struct Subject {
    pub component: String,
    /// `call` for a tool; else `prompt`, `read` or `complete`.
    pub kind: &'static str,
    pub tool: String,
}

type Label = [(&'static str, &'static str); 1];

pub struct Metrics {
    named: RwLock<HashSet<Subject>>,
    calls: Family<(Subject, Label), Counter>,
    limit_hits: Family<(Subject, Label), Counter>,
    fuel: Family<Subject, Counter>,
    duration: Family<Subject, Histogram>,
    memory: Family<Subject, Histogram>,
}

impl Default for Metrics {
    fn default() -> Self {
        let (named, calls, limit_hits, fuel) = Default::default();
        let duration = Family::new_with_constructor((|| Histogram::new(SECONDS)) as _);
        let memory = Family::new_with_constructor((|| Histogram::new(exponential_buckets(1048576.0, 4.0, 6))) as _);
        Self { named, calls, limit_hits, fuel, duration, memory }
    }
}

impl Metrics {
    /// `limit` is the key of the limit that stopped the call, if one did.
    pub fn record(
        &self,
        subject: Subject,
        outcome: &'static str,
        limit: Option<&'static str>,
        time: Duration,
        usage: Usage,
    ) {
        let subject = self.bounded(subject);
        self.fuel.get_or_create(&subject).inc_by(usage.fuel);
        self.duration.get_or_create(&subject).observe(time.as_secs_f64());
        self.memory.get_or_create(&subject).observe(usage.memory as f64);
        if let Some(limit) = limit {
            self.limit_hits.get_or_create(&(subject.clone(), [("limit", limit)])).inc();
        }
        self.calls.get_or_create(&(subject, [("outcome", outcome)])).inc();
    }

    fn bounded(&self, subject: Subject) -> Subject {
        if self.named.read().contains(&subject) {
            return subject;
        }
        let mut named = self.named.write();
        if named.len() >= NAMED_TOOLS {
            return Subject { component: String::new(), tool: String::new(), ..subject };
        }
        named.insert(subject.clone());
        subject
    }
}

impl Dispatcher {
    /// Calls are counted from the first use of this, so a server that nobody can scrape pays nothing.
    pub fn metrics(&self) -> &Metrics {
        self.metrics.get_or_init(Metrics::default)
    }

    /// In the OpenMetrics text format. `unfinished_tasks` comes from the layer above.
    pub fn scrape(&self, unfinished_tasks: usize) -> String {
        let (metrics, catalog) = (self.metrics(), self.catalogs.current());
        let mut registry = Registry::with_prefix("mcp_wasm_host");
        registry.register("calls", "Calls that have ended", metrics.calls.clone());
        registry.register("call_duration_seconds", "The time of a call, queueing included", metrics.duration.clone());
        registry.register("call_memory_bytes", "The peak memory of a call", metrics.memory.clone());
        registry.register("fuel", "Fuel used", metrics.fuel.clone());
        registry.register("limit_hits", "Calls that a limit stopped or refused", metrics.limit_hits.clone());
        for (name, help, value) in [
            ("calls_running", "Calls that hold a slot", self.admission.running()),
            ("calls_queued", "Calls that wait for a slot", self.admission.queued()),
            ("memory_bytes", "Guest memory in use, of `server.memory`", self.catalogs.sandbox.memory_used()),
            ("tasks", "Unfinished tasks of this server", unfinished_tasks),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        let reloads = Family::<Label, Counter>::default();
        for outcome in ["loaded", "reloaded", "regranted", "failed", "removed"] {
            let count = catalog.change_counts.get(outcome).copied().unwrap_or(0);
            reloads.get_or_create(&[("outcome", outcome)]).inc_by(count);
        }
        registry.register("reloads", "Changes to the tools folder, the first scan included", reloads);
        let components = Family::<Label, Gauge>::default();
        for state in ["serving", "stale", "failed", "loading"] {
            let count = catalog.states().filter(|other| *other == state).count();
            components.get_or_create(&[("state", state)]).set(count as i64);
        }
        registry.register("components", "Components in the tools folder", components);
        let mut page = String::new();
        text::encode(&mut page, &registry).expect("a string takes any text");
        page
    }
}
