//! Notices when a guest looks at something that may differ the next time: the date, files, the network or its store.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use wasmtime_wasi::clocks::WallClock;
use wasmtime_wasi::{HostWallClock, WasiView};

use super::{Capabilities, builder};

#[derive(Clone)]
pub struct Witness(Arc<AtomicBool>);

impl Witness {
    pub fn saw_a_look(&self) -> bool {
        self.0.load(Relaxed)
    }

    fn note_look(&self) {
        self.0.store(true, Relaxed);
    }
}

impl HostWallClock for Witness {
    fn resolution(&self) -> Duration {
        WallClock.resolution()
    }

    fn now(&self) -> Duration {
        self.note_look();
        WallClock.now()
    }
}

impl Capabilities {
    /// For an instance that has not started.
    pub fn watch(&mut self) -> Witness {
        // A guest is handed all its variables at once, so having any counts as looking.
        let witness = Witness(Arc::new(AtomicBool::new(!self.grants.env.is_empty())));
        *self.wasi.ctx().ctx = builder(&self.grants, &self.capture).wall_clock(witness.clone()).build();
        self.witness.insert(witness).clone()
    }

    pub(super) fn note_look(&self) {
        self.witness.iter().for_each(Witness::note_look);
    }
}
