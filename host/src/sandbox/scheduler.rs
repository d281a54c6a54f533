//! Shares threads between guests.
//!
//! A call starts on the thread that read its request, because most finish sooner than another thread would wake.
//! One that waits, or outlasts its first time slice, moves to a pool, where guests take turns each tick.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};
use std::task::Poll;
use std::time::Duration;

use tokio::runtime::Runtime;
use tokio_util::task::AbortOnDropHandle;
use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(1);
/// Waking the ticker costs a system call, so it outlasts the gaps between calls.
const IDLE_TICKS: u32 = 100;

static POOL: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = tokio::runtime::Builder::new_multi_thread();
    // A poll here lasts a whole tick, so look for new work and for timers after each one.
    builder.thread_name("guest").enable_all().event_interval(1).global_queue_interval(1);
    builder.build().expect("the system can start threads")
});

/// Runs `work` here until it first has to wait, and on the pool from then on. Dropping this stops the work.
pub async fn off_io_thread<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    let mut work = Box::pin(work);
    if let Poll::Ready(done) = futures_util::poll!(&mut work) {
        return done;
    }
    AbortOnDropHandle::new(POOL.spawn(work)).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

#[derive(Default)]
struct Activity {
    running: AtomicUsize,
    was_used: AtomicBool,
    is_parked: AtomicBool,
}

/// Advances the engine's epoch while any guest runs. Fuel alone would not do: a loop of host calls burns little.
pub struct Ticker {
    activity: Arc<Activity>,
    thread: std::thread::Thread,
}

impl Ticker {
    pub fn start(engine: Engine) -> std::io::Result<Self> {
        let activity = Arc::new(Activity::default());
        let (shared, engine) = (activity.clone(), engine.weak());
        let thread = std::thread::Builder::new().name("ticker".into()).stack_size(128 << 10).spawn(move || {
            let mut idle = 0;
            while let Some(()) = engine.upgrade().map(|engine| engine.increment_epoch()) {
                std::thread::sleep(TICK);
                idle = if shared.was_used.swap(false, SeqCst) { 0 } else { idle + 1 };
                if idle >= IDLE_TICKS {
                    // Either this sees the guest, or the guest sees the flag.
                    shared.is_parked.store(true, SeqCst);
                    if shared.running.load(SeqCst) == 0 {
                        std::thread::park();
                    }
                    shared.is_parked.store(false, SeqCst);
                    idle = 0;
                }
            }
        })?;
        Ok(Self { activity, thread: thread.thread().clone() })
    }

    /// Keeps the epoch moving whenever `guest` is on a thread, and not while it sleeps.
    pub async fn drive<T>(&self, guest: impl Future<Output = T>) -> T {
        struct Running<'a>(&'a Activity);
        impl Drop for Running<'_> {
            fn drop(&mut self) {
                self.0.running.fetch_sub(1, SeqCst);
            }
        }
        let mut guest = pin!(guest);
        poll_fn(|context| {
            self.activity.running.fetch_add(1, SeqCst);
            let _running = Running(&self.activity);
            self.activity.was_used.store(true, SeqCst);
            if self.activity.is_parked.load(SeqCst) {
                self.thread.unpark();
            }
            guest.as_mut().poll(context)
        })
        .await
    }
}
