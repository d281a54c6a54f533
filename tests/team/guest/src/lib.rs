//! Tools that show who calls, what is stored, and how a long job ends.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use mcp_wasm_sdk::prelude::*;

/// The caller, or "nobody".
#[tool]
fn whoami() -> String {
    ctx::raw()["caller"].as_str().unwrap_or("nobody").to_owned()
}

/// Store a value.
#[tool]
fn remember(key: String, value: String) -> Result<String> {
    store::set(&key, &value).map(|()| "ok".to_owned())
}

/// A stored value, or "nothing".
#[tool]
fn recall(key: String) -> Result<String> {
    Ok(store::get(&key)?.unwrap_or_else(|| "nothing".to_owned()))
}

/// Every stored key.
#[tool]
fn keys() -> Result<Vec<String>> {
    store::keys()
}

/// Add one to a stored counter.
#[tool]
fn tally() -> Result<u64> {
    store::increment("tally", 1)
}

/// Add one to a counter in memory.
#[tool]
fn count() -> u64 {
    static CALLS: AtomicU64 = AtomicU64::new(1);
    CALLS.fetch_add(1, Ordering::Relaxed)
}

/// Ask for agreement.
#[tool]
fn agree() -> Result<bool> {
    ask::confirm("Go on?")
}

/// Sleep.
#[tool(long_running)]
fn nap(milliseconds: u64) -> String {
    println!("napping");
    progress(1, 2);
    std::thread::sleep(Duration::from_millis(milliseconds));
    "rested".to_owned()
}

/// Use fuel.
#[tool(long_running)]
fn burn(turns: u64) -> u64 {
    (0..turns).fold(0, |sum, turn| std::hint::black_box(sum ^ turn))
}

/// Ask two questions at once, and then a third.
#[tool(long_running)]
fn interview() -> Result<Vec<bool>> {
    let (first, second) = (ask::keyed("first").confirm("First?"), ask::keyed("second").confirm("Second?"));
    Ok(vec![first?, second?, ask::keyed("third").confirm("Third?")?])
}

/// Fail in the ordinary way, or crash.
#[tool(long_running)]
fn fail(crash: bool) -> Result<String> {
    assert!(!crash, "boom");
    bail!("no luck")
}
