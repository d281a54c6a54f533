//! One tool for each feature that the benchmark times.

use mcp_wasm_sdk::prelude::*;

include!("../../primes.rs");

/// Count the primes below a number.
#[tool]
fn primes(below: u32) -> String {
    count_primes(below).to_string()
}

/// Return an image of this many bytes.
#[tool]
fn image(bytes: usize) -> Image {
    Image::png(vec![0x5a; bytes])
}

/// Never return.
#[tool]
fn spin() {
    loop {
        std::hint::black_box(());
    }
}

/// Write values to the store.
#[tool]
fn store_writes(times: usize, bytes: usize) -> Result<()> {
    // SQLite skips a write that changes nothing.
    let value = format!("{:020}", std::time::UNIX_EPOCH.elapsed()?.as_nanos()).repeat(bytes / 20);
    (0..times).try_for_each(|index| store::set(&format!("key{index}"), &value))
}

/// Read values from the store.
#[tool]
fn store_reads(times: usize, bytes: usize) -> Result<()> {
    for index in 0..times {
        ensure!(store::get::<String>(&format!("key{index}"))?.is_some_and(|value| value.len() == bytes));
    }
    Ok(())
}

/// Read a file.
#[tool]
fn file_reads(times: usize, bytes: usize, path: String) -> Result<()> {
    for _ in 0..times {
        ensure!(std::fs::read(&path)?.len() == bytes);
    }
    Ok(())
}

/// Get a URL.
#[tool]
fn http_gets(times: usize, bytes: usize, url: String) -> Result<()> {
    for _ in 0..times {
        ensure!(http::get(&url).text()?.len() == bytes);
    }
    Ok(())
}

/// Text of this many bytes.
#[resource("text://{bytes}")]
fn text(bytes: usize) -> String {
    "r".repeat(bytes)
}

/// Review a text.
#[prompt]
fn review(text: &str) -> String {
    format!("Review {text}")
}
