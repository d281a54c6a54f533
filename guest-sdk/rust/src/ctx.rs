//! Facts about the running call.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use crate::arguments::Texts;
use crate::call;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Facts {
    component: String,
    timezone: Option<String>,
    home: Option<PathBuf>,
    folders: Vec<PathBuf>,
    caller: Option<String>,
    task: bool,
}

fn facts() -> Facts {
    call::read_ctx().unwrap_or_default()
}

/// The component's name, which is its file's stem.
pub fn component() -> String {
    facts().component
}

/// The host's IANA time zone, such as `Europe/Paris`.
pub fn timezone() -> String {
    facts().timezone.unwrap_or_else(|| "UTC".to_owned())
}

/// The user's home folder. The host names it only to a component that has been granted some folder.
pub fn home() -> Option<PathBuf> {
    facts().home
}

/// The folders that the component may open.
pub fn folders() -> Vec<PathBuf> {
    facts().folders
}

/// The subject of the caller's token, when the host runs under OAuth.
pub fn caller() -> Option<String> {
    facts().caller
}

/// Whether the call runs as a task, under the longer limits.
pub fn is_task() -> bool {
    facts().task
}

/// Turns a path as the user writes it into the one that the component opens.
///
/// A leading `~` becomes [`home`], if that is known. Windows's drives and shares take the host's names for them.
///
/// ```
/// # use mcp_wasm_sdk::prelude::*;
/// # use std::path::Path;
/// # mcp_wasm_sdk::testing::set_ctx(json!({ "home": "/c/Users/ada" }));
/// assert_eq!(ctx::path(r"~\notes"), Path::new("/c/Users/ada/notes"));
/// assert_eq!(ctx::path(r"D:\work\plan.md"), Path::new("/d/work/plan.md"));
/// assert_eq!(ctx::path(r"\\nas\docs"), Path::new("/unc/nas/docs"));
/// ```
pub fn path(written: &str) -> PathBuf {
    let path = PathBuf::from(match written.as_bytes() {
        [drive, b':', b'/' | b'\\', ..] if drive.is_ascii_alphabetic() => {
            format!("/{}{}", char::from(drive.to_ascii_lowercase()), written[2..].replace('\\', "/"))
        }
        [b'\\', b'\\', ..] => format!("/unc{}", written[1..].replace('\\', "/")),
        [b'~', b'\\', ..] => written.replace('\\', "/"),
        _ => written.to_owned(),
    });
    let expanded = path.strip_prefix("~").ok().and_then(|rest| Some(home()?.iter().chain(rest).collect()));
    expanded.unwrap_or(path)
}

/// While completing one argument, the value that the user has already chosen for another.
pub fn chosen(argument: &str) -> Option<String> {
    call::with(|call| call.kept_aside.as_ref()?.downcast_ref::<Texts>()?.get(argument).ok()?)
}

/// Everything that the host said, including keys that this SDK does not know.
pub fn raw() -> Value {
    call::read_ctx().unwrap_or_default()
}
