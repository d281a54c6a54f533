//! Speaks both eras of MCP, over stdio and HTTP.
//!
//! Messages stay JSON text for as long as they can. That is faster than a typed SDK, and it is what lets ids, key
//! order and large numbers pass exactly.

mod ask;
mod changes;
mod compact;
mod envelope;
mod framing;
pub mod http;
mod lists;
mod message;
mod methods;
mod outbox;
mod sealer;
mod server;
mod session;
mod shares;
pub mod stdio;
mod streams;
mod tasks;

pub use server::Server;
