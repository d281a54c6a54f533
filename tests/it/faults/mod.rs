//! No tool, file or machine takes the server down: each fault ends in a clear error, and then a healthy call succeeds.

mod cache;
mod calls;
mod crowds;
mod loading;

use crate::harness::*;

/// A component whose tool is `faulty`, with code inserted at one place of tests/guests/mirror.wat.
fn faulty(place: &str, code: &str) -> Vec<u8> {
    Mirror::new(json!([{ "name": "faulty" }])).insert(place, code).build()
}

fn make_fifo(path: &std::path::Path) {
    run(std::process::Command::new("mkfifo").arg(path)).success();
}
