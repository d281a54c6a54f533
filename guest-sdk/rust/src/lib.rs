//! Write MCP tools, resources and prompts for `mcp-wasm-host` as documented Rust functions.
//!
//! ```
//! use mcp_wasm_sdk::prelude::*;
//!
//! /// Repeat a phrase.
//! #[tool(read_only)]
//! fn repeat(
//!     /// The phrase to repeat.
//!     phrase: String,
//!     /// How many times.
//!     #[arg(default = 2, max = 100)]
//!     times: usize,
//! ) -> String {
//!     phrase.repeat(times)
//! }
//!
//! assert_eq!(repeat("ha".into(), 3), "hahaha");
//! ```
//!
//! Build the crate as a `cdylib` for `wasm32-wasip2`. There is no list of tools and no `main`: each marked function
//! registers itself. A component imports HTTP or the store only if it calls [`http`] or [`store`].

// Natively nothing calls the registered functions' wrappers: only the exports do.
#![cfg_attr(not(target_family = "wasm"), allow(dead_code))]

mod arguments;
pub mod ask;
mod call;
mod completion;
pub mod ctx;
#[cfg(target_family = "wasm")]
mod exports;
#[cfg(any(target_family = "wasm", test))]
mod heap;
pub mod http;
mod infer;
mod json;
mod manifest;
mod notify;
mod output;
mod prompt;
mod resource;
mod scalar;
mod schema;
pub mod store;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod tool;

#[cfg(target_family = "wasm")]
mod bindings {
    // `exports` runs the constructors itself, once the heap knows that the arguments are in.
    wit_bindgen::generate!({ world: "full", generate_all, disable_run_ctors_once_workaround: true });
}

pub use anyhow::{Context, Error, Result, anyhow, bail, ensure};
pub use mcp_wasm_sdk_macros::{data, prompt, resource, tool};
pub use notify::{Amount, log, progress, progress_with, resource_updated};
pub use output::{Audio, Content, Image, Output};
pub use prompt::Message;
pub use resource::uri_encode;
pub use {schemars, serde, serde_json};

/// Everything that a tool usually needs.
pub mod prelude {
    pub use serde_json::{Value, json};

    pub use crate::{Audio, Content, Context, Image, Message, Output, Result, anyhow, bail, ensure};
    pub use crate::{ask, ctx, http, log, progress, progress_with, resource_updated, store, uri_encode};
    pub use crate::{data, kept, needs, prompt, resource, tool};
}

/// What the macros expand to. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use inventory::submit;

    pub use crate::arguments::{Texts, read_arguments, read_whole, required};
    pub use crate::completion::{Completion, complete, suggestions};
    pub use crate::infer::{Probe, ViaDerive, ViaPlain, ViaValue};
    pub use crate::manifest::{Kept, Need};
    pub use crate::prompt::{Prompt, messages};
    pub use crate::resource::{Resource, body, variables};
    pub use crate::schema::{Parameter, input_schema, keyword};
    pub use crate::tool::Tool;
}
