//! Takes the making and the clearing of fresh instances off the path of a reply.
//!
//! After a call, its instance waits here to be dropped, and the next one is made while the client reads. No
//! instance ever serves two calls.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::instance::Instance;

/// Only the components that were called last have a spare.
pub const MAX_SPARES: usize = 8;

#[derive(Default)]
pub struct Standby(Mutex<Slots>);

#[derive(Default)]
struct Slots {
    spent: Option<Instance>,
    spare: Option<Instance>,
    is_refilling: bool,
    is_enlisted: bool,
}

impl Standby {
    /// Drops the spent instance too, so that a burst of calls reuses one warm slot of the pool.
    pub fn take(&self) -> Option<Instance> {
        let mut slots = self.0.lock();
        let spare = slots.spare.take();
        let spent = slots.spent.take_if(|_| spare.is_none());
        drop(slots);
        drop(spent);
        spare
    }

    /// Returns whether the caller should refill.
    pub fn retire(self: &Arc<Self>, instance: Instance, spares: &Spares) -> bool {
        let mut slots = self.0.lock();
        // The last refill has not had its turn, so the server is busy. Clearing this now, on its own core, is cheapest.
        if std::mem::replace(&mut slots.is_refilling, true) {
            drop(slots);
            return false;
        }
        slots.spent = Some(instance);
        let is_new = !std::mem::replace(&mut slots.is_enlisted, true);
        drop(slots);
        if is_new {
            spares.enlist(self);
        }
        true
    }

    /// Drops the spent instance, and returns whether a spare is wanted.
    pub fn clear(&self) -> bool {
        let mut slots = self.0.lock();
        let (spent, is_wanted) = (slots.spent.take(), slots.is_enlisted && slots.spare.is_none());
        drop(slots);
        drop(spent);
        is_wanted
    }

    /// Ends a refill.
    pub fn stock(&self, spare: Option<Instance>) {
        let mut slots = self.0.lock();
        slots.is_refilling = false;
        if slots.is_enlisted && spare.is_some() {
            slots.spare = spare;
        }
    }
}

#[derive(Default)]
pub struct Spares(Mutex<VecDeque<Weak<Standby>>>);

impl Spares {
    fn enlist(&self, standby: &Arc<Standby>) {
        let mut enlisted = self.0.lock();
        enlisted.push_back(Arc::downgrade(standby));
        let oldest = (enlisted.len() > MAX_SPARES).then(|| enlisted.pop_front()).flatten();
        drop(enlisted);
        if let Some(oldest) = oldest.and_then(|oldest| oldest.upgrade()) {
            let mut slots = oldest.0.lock();
            (slots.spent, slots.spare, slots.is_enlisted) = (None, None, false);
        }
    }
}
