//! One log line, and one count in the metrics, for each call. It never holds arguments or results.

use std::sync::Arc;
use std::time::Instant;

use super::Target;
use super::lookup::{Found, Item};
use super::metrics::{Metrics, Subject};
use crate::capability::Denial;
use crate::sandbox::Usage;
use crate::tool::Caller;

/// Writes its line when dropped, so that a cancelled call has one too.
pub struct Audit<'a> {
    found: &'a Found,
    target: &'a Target,
    caller: Option<Arc<Caller>>,
    metrics: Option<&'a Metrics>,
    started: Instant,
    pub outcome: &'static str,
    /// The key of the limit that stopped the call.
    pub limit: Option<&'static str>,
    pub usage: Usage,
    pub denials: String,
}

impl<'a> Audit<'a> {
    pub fn begin(
        found: &'a Found,
        target: &'a Target,
        caller: Option<Arc<Caller>>,
        metrics: Option<&'a Metrics>,
    ) -> Self {
        let (limit, usage, denials) = Default::default();
        Self { found, target, caller, metrics, started: Instant::now(), outcome: "cancelled", limit, usage, denials }
    }

    pub fn note_denials(&mut self, denials: &[Denial]) {
        self.denials = denials.iter().map(Denial::to_string).collect::<Vec<_>>().join("; ");
    }

    /// The kind of call, and its subject. A template stands for its URI, whose variables are arguments.
    fn subject(&self) -> (&'static str, &str) {
        match (self.target, &self.found.item) {
            (Target::Tool { name, .. }, _) => ("call", name),
            (Target::Prompt { name, .. }, _) => ("prompt", name),
            (Target::Resource { .. }, Item::Resource(Some((template, _)))) => ("read", template),
            (Target::Resource { uri }, _) => ("read", uri),
            (Target::Completion { .. }, _) => ("complete", ""),
        }
    }
}

impl Drop for Audit<'_> {
    fn drop(&mut self) {
        let (kind, tool) = self.subject();
        let component = &self.found.component;
        if let Some(metrics) = self.metrics {
            let subject = Subject { component: component.name().to_string(), kind, tool: tool.into() };
            metrics.record(subject, self.outcome, self.limit, self.started.elapsed(), self.usage);
        }
        tracing::info!(
            target: "audit",
            tool,
            component = &**component.name(),
            digest = %component.code.digest,
            outcome = self.outcome,
            duration_us = self.started.elapsed().as_micros() as u64,
            fuel = self.usage.fuel,
            peak_memory = self.usage.memory,
            denials = self.denials.as_str(),
            caller = self.caller.as_ref().map(|caller| caller.id.as_str()),
            "{kind}",
        );
    }
}
