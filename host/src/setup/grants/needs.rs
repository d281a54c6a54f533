//! Turns what a component says that it needs into words and grants. All of it is the component's own text.

use std::path::{Component, Path};

use super::{EditError, Grant};
use crate::config::{Folder, GrantError, expand_home};
use crate::tool::{Need, NeedKind};

/// Completes "NAME asks …".
pub fn describe(need: &Need) -> String {
    let (verb, unnamed) = match need.kind {
        NeedKind::Read => ("to read", "a folder of your choice"),
        NeedKind::Write => ("to read and change", "a folder of your choice"),
        NeedKind::Net if need.value.as_deref() == Some("*") => return "to reach every public host".to_owned(),
        NeedKind::Net => ("to reach", "a host of your choice"),
        NeedKind::Env => ("to see the variable", "of your choice"),
        NeedKind::Secret => ("for the secret", "with no name"),
        NeedKind::Unknown => return "for something that this host does not know".to_owned(),
    };
    format!("{verb} {}", need.value.as_ref().map_or(unnamed.to_owned(), |value| format!("{value:?}")))
}

/// The command that would meet the need.
pub fn command(folder: &Folder, component: &str, need: &Need) -> Option<String> {
    let flag = format!("--{}", need.kind.as_str());
    match (need.kind, need.value.as_deref()) {
        (NeedKind::Unknown, _) | (NeedKind::Secret, None) => None,
        (NeedKind::Secret, Some(key)) => Some(folder.command("secret set", &[component, key])),
        (_, Some(value)) => Some(folder.command("grant", &[component, &flag, value])),
        (_, None) => Some(folder.command("grant", &[component])),
    }
}

/// Unlike a person, a component may not name a folder by a relative path: what it grants would not be what was shown.
pub fn as_declared(kind: NeedKind, value: &str) -> Result<Grant, EditError> {
    let path = expand_home(Path::new(value));
    let is_plain = path.is_absolute() && !path.components().any(|part| part == Component::ParentDir);
    if matches!(kind, NeedKind::Read | NeedKind::Write) && !is_plain {
        return Err(GrantError::NotAbsolute(value.into()).into());
    }
    Grant::new(kind, value)
}
