//! Uses the parts of the Rust SDK that the examples and the shared behaviour tests do not.

use std::sync::Mutex;

use mcp_wasm_sdk::prelude::*;

kept!();
needs!(net = "api.example.com", reason = "Looks up forecasts");
needs!(secret = "API_TOKEN", reason = "Signs in");

/// How soon.
#[data]
#[serde(rename_all = "lowercase")]
#[derive(Debug)]
enum Speed {
    /// Within the hour.
    Rush,
    Normal,
}

/// Place an order.
///
///   Indented detail.
#[tool(name = "place-order", title = "Place an order", idempotent, open_world = false, long_running)]
fn order(
    /// What to order.
    #[arg(min_length = 2, max_length = 8, pattern = "^[a-z]+$")]
    r#type: &str,
    #[arg(default = 1, min = 1, max = 9)] count: u32,
    /// The delivery.
    #[arg(default = Speed::Normal)]
    speed: Speed,
    #[arg(name = "giftNote")] gift_note: Option<&str>,
    #[arg(max_items = 2)] tags: Option<Vec<String>>,
    #[arg(default = "home")] place: String,
) -> String {
    format!("{count} {} {speed:?} {gift_note:?} {tags:?} {place}", r#type)
}

#[data]
struct Tree {
    name: String,
    children: Vec<Tree>,
}

/// Reverse every list of children.
#[tool]
fn mirror_tree(mut tree: Tree) -> Tree {
    tree.children = tree.children.into_iter().rev().map(mirror_tree).collect();
    tree
}

/// Return a tree, or nothing.
#[tool]
fn maybe_tree(name: Option<String>) -> Option<Tree> {
    name.map(|name| Tree { name, children: Vec::new() })
}

/// Return the number.
#[tool]
fn same_float(number: f64) -> f64 {
    number
}

/// Return the text.
#[tool]
fn same_text(text: &str) -> &str {
    text
}

/// Read a whole number.
#[tool]
fn parse(text: &str) -> Result<i32> {
    text.parse().with_context(|| format!("cannot read {text:?}"))
}

/// Return its arguments, with everything written by hand.
#[tool(
    input_schema = r#"{ "type": "object", "additionalProperties": { "type": "integer" } }"#,
    output_schema = r#"{ "type": "object", "required": ["n"] }"#,
    extra = r#"{ "_meta": { "example.com/colour": "red" } }"#
)]
fn by_hand(arguments: Value) -> Output {
    let content =
        Output::new().with("see").with(Content::link("note://a", "a")).with(Audio::new("audio/wav", [1, 2, 3]));
    content.structured(arguments).extra("_meta", json!({ "example.com/seen": true }))
}

/// Keep a text in memory, and return all that are kept.
#[tool]
fn hoard(text: String) -> Vec<String> {
    static KEPT: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut kept = KEPT.lock().unwrap();
    kept.push(text);
    kept.clone()
}

/// Give the size of the instance's memory, in pages.
#[tool]
fn pages(_padding: &str) -> usize {
    std::arch::wasm32::memory_size(0)
}

/// Panic.
#[tool]
fn explode() {
    panic!("the gasket blew");
}

/// Store numbered entries, count the call, and list the keys.
#[tool]
fn stock(entries: usize) -> Result<(u64, Vec<String>)> {
    store::set_many((0..entries).map(|number| (format!("{number:05}"), number)))?;
    Ok((store::increment("calls", 1)?, store::keys()?))
}

/// Post JSON, and return the JSON answer.
#[tool]
fn post_json(url: &str, query: &str, token: &str, body: Value) -> Result<Value> {
    http::post(url).query("q", query).bearer(token).json_body(&body)?.json()
}

#[data]
#[derive(Debug)]
struct Booking {
    /// Who is coming.
    name: String,
    guests: Option<u8>,
    speed: Option<Speed>,
}

/// Ask for a booking, then ask the model and for the roots together.
#[tool]
fn interview() -> Result<String> {
    let booking = ask::form::<Booking>("Your booking?")?.context("no booking")?;
    let (welcome, roots) = (ask::model(&format!("Welcome {}", booking.name), 20), ask::roots());
    Ok(format!("{} {:?} {:?} {}", welcome?, booking.guests, booking.speed, roots?[0].uri))
}

/// The square of a number, if it has one.
#[resource("square://{number}")]
fn square(number: u32) -> Option<Value> {
    number.checked_mul(number).map(|square| json!({ "square": square }))
}

/// Plan a trip.
#[prompt(title = "Trip")]
fn trip(country: &str, #[arg(complete = cities)] city: Option<&str>, #[arg(default = 3)] days: u8) -> Vec<Message> {
    vec![Message::user(format!("{days} days in {}", city.unwrap_or(country))), Message::assistant("Gladly.")]
}

fn cities(typed: &str) -> Vec<String> {
    vec![format!("{typed}… in {}", ctx::chosen("country").unwrap_or_default())]
}
