//! Actions that waste time, memory or handles, or that crash.

use std::hint::black_box;
use std::io::Write;
use std::mem::forget;
use std::time::Duration;

use wasip2::clocks::monotonic_clock;
use wasip2::http::types::Fields;

use crate::{Action, Args, Outcome, done, leak};

pub const ACTIONS: &[Action] = &[
    ("spin", |_| forever(|| black_box(()))),
    ("sleep", |args| done(std::thread::sleep(Duration::from_millis(args.number("ms", 3_600_000))))),
    ("hog", |args| done((0..args.number("mib", u64::MAX)).for_each(|_| take_mebibyte()))),
    ("recurse", |_| done(recurse(0))),
    ("panic", |args| panic!("{}", args.text("text"))),
    ("exit", |args| std::process::exit(args.number("code", 3) as i32)),
    ("print", |args| print(args, &mut std::io::stdout())),
    ("eprint", |args| print(args, &mut std::io::stderr())),
    ("read_clock", |_| forever(monotonic_clock::now)),
    ("poll_ready", |_| forever(|| monotonic_clock::subscribe_duration(0).block())),
    ("leak_timers", |_| forever(|| forget(monotonic_clock::subscribe_duration(u64::MAX >> 8)))),
    ("leak_headers", |args| {
        let entries = [("x-filler".to_owned(), vec![b'x'; args.number("bytes", 1) as usize])];
        leak(args, || Fields::from_list(&entries))
    }),
    ("grow_headers", |_| {
        let fields = Fields::new();
        loop {
            fields.append("x-filler", &[b'x'; 4096])?;
        }
    }),
    ("poll_many", |args| {
        let timer = monotonic_clock::subscribe_duration(0);
        done(wasip2::io::poll::poll(&vec![&timer; args.number("times", 1) as usize]))
    }),
    ("write_zeroes", |_| done(wasip2::cli::stdout::get_stdout().write_zeroes(1 << 40)?)),
    ("random", |args| {
        Ok(format!("{:?}", wasip2::random::random::get_random_bytes(args.number("bytes", 16)).first_chunk::<16>()))
    }),
];

fn forever<T>(mut step: impl FnMut() -> T) -> Outcome {
    loop {
        step();
    }
}

/// Bypasses the allocator, which may round a request up to twice its size.
fn take_mebibyte() {
    let start = std::arch::wasm32::memory_grow::<0>(16) << 16;
    // SAFETY: the memory has just grown by this much, and the host traps rather than refuse.
    unsafe { (start as *mut u8).write_bytes(1, 1 << 20) }
}

fn recurse(depth: u64) -> u64 {
    // Calling through a pointer keeps the compiler from making this a loop.
    black_box(recurse as fn(u64) -> u64)(depth + 1) + 1
}

fn print(args: &Args, stream: &mut dyn Write) -> Outcome {
    stream.write_all(args.text("text").repeat(args.number("times", 1) as usize).as_bytes())?;
    done(stream.flush()?)
}
