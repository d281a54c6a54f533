//! What the SDK knows about the running call.

use std::any::Any;
use std::cell::RefCell;

use serde::de::DeserializeOwned;

#[derive(Default)]
pub struct Call {
    /// JSON text, read only on demand: most calls never look at it.
    pub ctx: String,
    /// The `extra` that asks for input, once a question is unanswered.
    pub questions: Option<String>,
    /// The state of `ask` or of a completion. Its type is hidden so that only components that use it carry its code.
    pub kept_aside: Option<Box<dyn Any>>,
}

thread_local! {
    static CALL: RefCell<Call> = const { RefCell::new(Call { ctx: String::new(), questions: None, kept_aside: None }) };
}

pub fn with<T>(action: impl FnOnce(&mut Call) -> T) -> T {
    CALL.with_borrow_mut(action)
}

pub fn read_ctx<T: DeserializeOwned>() -> Option<T> {
    with(|call| serde_json::from_str(&call.ctx).ok())
}

/// Why a function gave no value.
pub enum Stop {
    Failed(String),
    /// Holds the result's `extra`.
    NeedsInput(String),
}

/// Runs a function as one call. Nothing of it is left for the next call on a kept instance.
pub fn run<T>(ctx: String, function: impl FnOnce() -> Result<T, String>) -> Result<T, Stop> {
    with(|call| call.ctx = ctx);
    let result = function();
    let questions = with(std::mem::take).questions;
    // An unanswered question reaches us as whatever error the function turned it into.
    result.map_err(|message| questions.map_or(Stop::Failed(message), Stop::NeedsInput))
}
