//! Shares threads between guests.
//!
//! A call starts on the thread that read its request, because most finish sooner than another thread would wake.
//! One that waits, or outlasts its first time slice, moves to a pool, where guests take turns each tick.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, LazyLock};
use std::task::Poll;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;
use tokio_util::task::AbortOnDropHandle;
use wasmtime::Engine;

use super::Fault;

const TICK: Duration = Duration::from_millis(1);
/// Waking the ticker costs a system call, so it outlasts the gaps between calls.
const IDLE_TICKS: u32 = 100;

/// A disk that does not answer holds one of these threads for each call that is stuck on it.
const DISK_THREADS: usize = 8;

static POOL: LazyLock<Runtime> = LazyLock::new(|| pool(Builder::new_multi_thread().thread_name("guest")));
static DISK_POOL: LazyLock<Runtime> =
    LazyLock::new(|| pool(Builder::new_multi_thread().thread_name("disk").worker_threads(DISK_THREADS)));

fn pool(builder: &mut Builder) -> Runtime {
    // A poll here lasts a whole tick, so look for new work and for timers after each one.
    builder.enable_all().event_interval(1).global_queue_interval(1).build().expect("the system can start threads")
}

/// Runs `work` here until it first has to wait, and on a pool from then on. Dropping this stops the work.
///
/// Guests that `may_block` on the disk have a pool of their own, so that they hold up no others.
pub async fn off_io_thread<T: Send + 'static>(mut work: BoxFuture<'static, T>, may_block: bool) -> T {
    match futures_util::poll!(&mut work) {
        Poll::Ready(done) => done,
        Poll::Pending => on_pool(if may_block { &DISK_POOL } else { &POOL }, work).await,
    }
}

/// For one of many calls that arrived together: other cores take as many as they keep up with, and this thread the rest.
pub async fn on_any_thread<T: Send + 'static>(work: BoxFuture<'static, T>) -> T {
    static PLACES: LazyLock<Semaphore> = LazyLock::new(|| {
        let other_cores = std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1);
        Semaphore::new(16 * other_cores.min(2))
    });
    match PLACES.try_acquire() {
        Ok(place) => on_pool(&POOL, async move { (work.await, drop(place)).0 }).await,
        Err(_) => off_io_thread(work, false).await,
    }
}

async fn on_pool<T: Send + 'static>(pool: &Runtime, work: impl Future<Output = T> + Send + 'static) -> T {
    AbortOnDropHandle::new(pool.spawn(work)).await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}

#[derive(Default)]
struct Activity {
    ticks: AtomicU64,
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
                shared.ticks.fetch_add(1, Relaxed);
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

    pub fn slice(&self) -> Slice {
        Slice { activity: self.activity.clone(), started: 0, late_calls: 0 }
    }

    /// Keeps the epoch moving whenever `guest` is on a thread, and not while it sleeps.
    pub async fn drive<T>(&self, mut guest: Pin<&mut impl Future<Output = T>>) -> T {
        struct Running<'a>(&'a Activity);
        impl Drop for Running<'_> {
            fn drop(&mut self) {
                self.0.running.fetch_sub(1, SeqCst);
            }
        }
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

/// One instance's current turn on a thread.
///
/// A guest yields only where a function or a loop begins. One that calls the host on its way out of a deep recursion
/// passes neither, and would hold its thread past any timeout.
pub struct Slice {
    activity: Arc<Activity>,
    started: u64,
    late_calls: u32,
}

impl Slice {
    /// Compiled code enters a function between any two host calls, so it makes one late call at most.
    const MAX_LATE_CALLS: u32 = 256;

    pub fn restart(&mut self) {
        (self.started, self.late_calls) = (self.activity.ticks.load(Relaxed), 0);
    }

    /// For a guest that is about to yield: its next turn begins with its next host call.
    pub fn end(&mut self) {
        (self.started, self.late_calls) = (u64::MAX, 0);
    }

    pub fn note_host_call(&mut self) -> Result<(), Fault> {
        if self.started == u64::MAX {
            self.restart();
        }
        self.late_calls += u32::from(self.activity.ticks.load(Relaxed) > self.started + 3);
        if self.late_calls > Self::MAX_LATE_CALLS {
            return Err(Fault::Crash("it kept calling the host where it cannot be interrupted".into()));
        }
        Ok(())
    }
}
