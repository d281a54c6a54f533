//! The shared behaviour fixture, in Rust. tests/it/sdk_behaviour.rs holds what each part must do.

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};

use mcp_wasm_sdk::prelude::*;

/// Return the text unchanged.
#[tool(read_only)]
fn echo(
    /// The text to return.
    text: String,
) -> String {
    text
}

/// Add two integers.
#[tool]
fn add(a: i64, b: i64) -> i64 {
    a + b
}

/// Greet someone.
#[tool]
fn greet(name: &str, #[arg(default = "Hello")] greeting: String) -> String {
    format!("{greeting}, {name}!")
}

#[data]
#[serde(rename_all = "lowercase")]
enum Colour {
    Red,
    Green,
}

/// Name a colour.
#[tool]
fn paint(colour: Colour) -> String {
    match colour {
        Colour::Red => "red".into(),
        Colour::Green => "green".into(),
    }
}

#[data]
struct Stats {
    count: usize,
    total: f64,
}

/// Count and sum numbers.
#[tool]
fn stats(values: Vec<f64>) -> Stats {
    Stats { count: values.len(), total: values.iter().sum() }
}

#[data]
struct Point {
    x: f64,
    y: f64,
}

/// Measure from the origin.
#[tool]
fn distance(point: Point) -> f64 {
    point.x.hypot(point.y)
}

/// Fail as expected.
#[tool]
fn refuse(reason: &str) -> Result<String> {
    bail!("{reason}")
}

/// Fail unexpectedly.
#[tool]
fn crash() -> String {
    panic!("boom")
}

/// Give an image.
#[tool]
fn pixel() -> Image {
    Image::png(vec![0x89, 0x50, 0x4e, 0x47])
}

/// Print.
#[tool]
fn chatter() -> String {
    println!("chatter on stdout");
    "done".into()
}

/// Count calls.
#[tool]
fn count() -> u64 {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    CALLS.fetch_add(1, Ordering::Relaxed) + 1
}

/// Give a random number.
#[tool]
fn random() -> String {
    RandomState::new().hash_one(0).to_string()
}

/// Store a value.
#[tool]
fn remember(key: &str, value: &str) -> Result<String> {
    store::set(key, value)?;
    Ok("ok".into())
}

/// Give a stored value.
#[tool]
fn recall(key: &str) -> Result<String> {
    Ok(store::get(key)?.unwrap_or_else(|| "nothing".into()))
}

/// Read a file.
#[tool]
fn read_text(path: &str) -> Result<String> {
    Ok(std::fs::read_to_string(path)?)
}

/// Write a file.
#[tool]
fn write_text(path: &str, text: &str) -> Result<String> {
    std::fs::write(path, text)?;
    Ok("ok".into())
}

/// Give an environment variable.
#[tool]
fn variable(name: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| "unset".into())
}

/// Give the body of a URL.
#[tool]
fn download(url: &str) -> Result<String> {
    http::get(url).text()
}

/// Report progress, then log.
#[tool]
fn work(steps: u32) -> String {
    for step in 1..=steps {
        progress(step, steps);
    }
    log::info("worked");
    "done".into()
}

#[data]
struct Person {
    name: String,
}

/// Ask for a name.
#[tool]
fn ask_name() -> Result<String> {
    let person: Option<Person> = ask::form("What is your name?")?;
    Ok(person.map_or_else(|| "No name given.".into(), |person| format!("Hello, {}!", person.name)))
}

/// Some text.
#[resource("behaviour://readme", mime_type = "text/plain")]
fn readme() -> String {
    "Read me.".into()
}

/// Some bytes.
#[resource("behaviour://bytes", mime_type = "application/octet-stream")]
fn bytes() -> Vec<u8> {
    vec![0x00, 0x01, 0xff]
}

/// A word in upper case.
#[resource("behaviour://shout/{word}")]
fn shout(word: &str) -> String {
    word.to_uppercase()
}

/// Ask for a review.
#[prompt]
fn review(#[arg(complete = titles)] title: &str) -> String {
    format!("Review {title}.")
}

fn titles(typed: &str) -> Vec<String> {
    ["alpha", "alps", "beta"].into_iter().filter(|title| title.starts_with(typed)).map(String::from).collect()
}
