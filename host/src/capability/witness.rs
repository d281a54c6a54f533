//! Notices when a guest looks at something that may differ the next time: the date, files, the network or its store.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use wasmtime_wasi::HostWallClock;
use wasmtime_wasi::clocks::WallClock;

#[derive(Clone, Default)]
pub struct Witness(Arc<AtomicBool>);

impl Witness {
    pub fn saw_a_look(&self) -> bool {
        self.0.load(Relaxed)
    }

    pub fn note_look(&self) {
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
