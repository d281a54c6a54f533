//! Facts about the running call.

use std::path::{Path, PathBuf};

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

/// Replaces a leading `~` by [`home`], if that is known.
pub fn expand_home(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    let expanded = path.strip_prefix("~").ok().and_then(|rest| Some(home()?.iter().chain(rest).collect()));
    expanded.unwrap_or_else(|| path.to_owned())
}

/// While completing one argument, the value that the user has already chosen for another.
pub fn chosen(argument: &str) -> Option<String> {
    call::with(|call| call.kept_aside.as_ref()?.downcast_ref::<Texts>()?.get(argument).ok()?)
}

/// Everything that the host said, including keys that this SDK does not know.
pub fn raw() -> Value {
    call::read_ctx().unwrap_or_default()
}
