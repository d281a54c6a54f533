//! Stands in for the host when a tool's function is called from a native `cargo test`.
//!
//! What is set here applies to the current thread, and so to one test.

use std::cell::RefCell;
use std::collections::VecDeque;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::http::{Request, Response};

type Server = Box<dyn Fn(&Request) -> Response>;

thread_local! {
    static ANSWERS: RefCell<VecDeque<Value>> = RefCell::default();
    static SERVER: RefCell<Option<Server>> = RefCell::default();
}

/// Sets what [`crate::ctx`] reports, such as `json!({ "timezone": "Asia/Tokyo" })`.
pub fn set_ctx(ctx: Value) {
    crate::call::with(|call| call.ctx = ctx.to_string());
}

/// Queues MCP's result for the next question of [`crate::ask`], such as
/// `json!({ "action": "accept", "content": { "name": "Ada" } })`.
pub fn answer(result: Value) {
    ANSWERS.with_borrow_mut(|answers| answers.push_back(result));
}

/// Answers every request of [`crate::http`] with this function.
pub fn serve_http(server: impl Fn(&Request) -> Response + 'static) {
    SERVER.set(Some(Box::new(server)));
}

pub(crate) fn next_answer() -> Option<Value> {
    ANSWERS.with_borrow_mut(VecDeque::pop_front)
}

pub(crate) fn exchange(request: &Request) -> Result<Response> {
    let response = SERVER.with_borrow(|server| server.as_ref().map(|respond| respond(request)));
    response.context("only a component can send HTTP requests; in a native test, call `testing::serve_http` first")
}
