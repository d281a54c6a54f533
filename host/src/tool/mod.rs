//! Plain data that every other module shares: names, definitions and results.

mod caller;
mod content;
mod definition;
mod name;
mod result;
mod revision;
pub mod text;

pub use caller::{Caller, LogLevel, Notice, NoticeSink};
pub use content::{Content, Media};
pub use definition::{DeclaredTool, Description, InstanceKind, Manifest, Need, NeedKind, TaskSupport};
pub use name::{hashed_name, legal_name};
pub use result::{Body, Contents, Extra, InputRequired, Message, Output, Returned};
pub use revision::{Revision, mark_uncacheable, server_info, stamp_result, stamp_text};

pub type Object = serde_json::Map<String, serde_json::Value>;
