//! Counts an instance's memories and tables together, against its own limit and the server's.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use wasmtime::ResourceLimiter;

use super::Fault;
use crate::config::Size;

/// The last eighth of the budget is for instances up to this size, so that hogs cannot lock out a healthy call.
const SMALL_INSTANCE: usize = 16 << 20;

pub struct Budget {
    pub limit: Size,
    used: AtomicUsize,
}

impl Budget {
    pub fn new(limit: Size) -> Self {
        Self { limit, used: AtomicUsize::new(0) }
    }

    /// The most that instances may hold while no call is using them.
    pub fn idle_share(&self) -> usize {
        self.limit.0 / 2
    }

    pub fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    fn take(&self, bytes: usize, instance_total: usize) -> Result<(), Fault> {
        let reserve = if instance_total > SMALL_INSTANCE { self.limit.0 / 8 } else { 0 };
        let grown = |used: usize| used.checked_add(bytes).filter(|total| *total <= self.limit.0 - reserve);
        self.used.fetch_update(Relaxed, Relaxed, grown).map(drop).map_err(|_| Fault::ServerMemory(self.limit))
    }
}

pub struct Limiter {
    budget: Arc<Budget>,
    pub limit: Size,
    /// WebAssembly cannot shrink either, so this is also the peak.
    used: usize,
    /// What the instance's handles hold in the host.
    held: usize,
}

impl Limiter {
    pub fn new(budget: Arc<Budget>) -> Self {
        Self { budget, limit: Size(0), used: 0, held: 0 }
    }

    pub fn used(&self) -> usize {
        self.used
    }

    pub fn hold(&mut self, bytes: usize) -> Result<(), Fault> {
        match bytes.checked_sub(self.held) {
            Some(0) => {}
            Some(more) => self.budget.take(more, self.total_with(more)?)?,
            None => _ = self.budget.used.fetch_sub(self.held - bytes, Relaxed),
        }
        self.held = bytes;
        Ok(())
    }

    fn total_with(&self, more: usize) -> Result<usize, Fault> {
        let needed = (self.used + self.held).saturating_add(more);
        if needed <= self.limit.0 { Ok(needed) } else { Err(Fault::Memory { needed: Size(needed), limit: self.limit }) }
    }

    /// A refusal is a trap. If `memory.grow` only failed, each language would report it its own way, or not at all.
    fn grow(&mut self, current: usize, desired: usize, maximum: Option<usize>, unit: usize) -> wasmtime::Result<bool> {
        let more = desired.saturating_sub(current).saturating_mul(unit);
        let needed = self.total_with(more)?;
        if maximum.is_some_and(|maximum| desired > maximum) {
            return Ok(false);
        }
        self.budget.take(more, needed)?;
        self.used += more;
        Ok(true)
    }
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, 1)
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        self.grow(current, desired, maximum, size_of::<usize>())
    }
}

impl Drop for Limiter {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(self.used + self.held, Relaxed);
    }
}
