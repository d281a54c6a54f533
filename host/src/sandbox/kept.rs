//! Instances that last between calls, and the bound on how many there are.

use std::sync::{Arc, Weak};
use std::time::Instant;

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use super::instance::Instance;

/// One caller's instance of one component. Its lock is the queue of that caller's calls.
pub type Seat = tokio::sync::Mutex<Occupant>;

#[derive(Default)]
pub struct Occupant {
    pub instance: Option<Instance>,
    /// Why its state is gone, until a result has said so.
    pub lost: Option<&'static str>,
    /// Nothing if it has served no call, and so has no state to lose.
    pub last_call: Option<Instant>,
    is_counted: bool,
}

pub struct KeptInstances {
    limit: usize,
    seats: Mutex<Vec<Weak<Seat>>>,
}

impl KeptInstances {
    pub fn new(limit: usize) -> Self {
        Self { limit, seats: Mutex::default() }
    }

    /// Counts `seat` as taken, and says whether there is room for it.
    pub fn admit(&self, seat: &mut OwnedMutexGuard<Occupant>, memory_limit: usize, is_for_call: bool) -> bool {
        if seat.is_counted {
            return true;
        }
        let mut seats = self.seats.lock();
        seat.is_counted = Self::make_room(&mut seats, self.limit - 1, memory_limit, is_for_call);
        if seat.is_counted {
            seats.push(Arc::downgrade(OwnedMutexGuard::mutex(seat)));
        }
        seat.is_counted
    }

    /// For after a call in which an instance grew.
    pub fn trim(&self, memory_limit: usize) {
        Self::make_room(&mut self.seats.lock(), self.limit, memory_limit, true);
    }

    /// Idle instances go, oldest first, but those with state only for the sake of a call.
    fn make_room(seats: &mut Vec<Weak<Seat>>, limit: usize, memory_limit: usize, is_for_call: bool) -> bool {
        seats.retain(|seat| seat.strong_count() > 0);
        let mut idle: Vec<_> = seats.iter().filter_map(|seat| seat.upgrade()?.try_lock_owned().ok()).collect();
        idle.sort_by_key(|occupant| (occupant.instance.is_some(), occupant.last_call));
        let size = |occupant: &Occupant| occupant.instance.as_ref().map_or(0, Instance::memory);
        let mut memory: usize = idle.iter().map(|occupant| size(occupant)).sum();
        for mut occupant in idle {
            let has_state = occupant.instance.is_some() && occupant.last_call.is_some();
            if (seats.len() <= limit && memory <= memory_limit) || (has_state && !is_for_call) {
                break;
            }
            memory -= size(&occupant);
            if has_state {
                occupant.lost =
                    Some("the server needed room for other instances (`server.kept_instances`, `server.memory`)");
            }
            (occupant.instance, occupant.is_counted) = (None, false);
            let evicted = Arc::downgrade(OwnedMutexGuard::mutex(&occupant));
            seats.retain(|seat| !seat.ptr_eq(&evicted));
        }
        seats.len() <= limit && memory <= memory_limit
    }
}
