//! A client's JSON configuration file, edited in place so that its order, layout and comments stay.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::{Client, Entry, InstallError, Saved};
use crate::config::disk;
use crate::setup::user_file::{self, FileError, cannot};
use crate::tool::text::without_bom;

/// Two of the characters that Unicode reserves for a program's own use, standing for `\u`.
const MASKED_ESCAPE: &str = "\u{fdd0}\u{fdef}";

#[derive(Debug, thiserror::Error)]
pub enum ClientFileError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{client} cannot use {file:?}: {reason}; correct the file, which was left as it is")]
    Invalid { client: &'static str, file: PathBuf, reason: String },
}

pub struct ClientFile {
    client: Client,
    path: PathBuf,
    /// Nothing if there is no file.
    original: Option<String>,
    root: CstRootNode,
}

impl ClientFile {
    /// A file that is missing or blank has no entries. One that does not parse is an error.
    pub fn open(client: Client, path: &Path) -> Result<Self, ClientFileError> {
        let invalid = |reason| ClientFileError::Invalid { client: client.title(), file: path.into(), reason };
        let original = match std::fs::read(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => None,
            bytes => {
                let text = String::from_utf8(bytes.map_err(cannot("read", path))?);
                Some(text.map_err(|_| invalid("it is not saved as UTF-8".to_owned()))?)
            }
        };
        let text = without_bom(original.as_deref().unwrap_or_default());
        let root = parse(client, text).map_err(invalid)?;
        let key = client.servers_key(path);
        let top = root.object_value_or_create().ok_or_else(|| invalid("it must hold one JSON object".to_owned()))?;
        match properties(&top, key).as_slice() {
            [one] if one.object_value().is_none() => Err(invalid(format!("\"{key}\" must be an object"))),
            [_, _, ..] => Err(invalid(format!("\"{key}\" appears twice, and only the last counts"))),
            _ => Ok(Self { client, path: path.into(), original, root }),
        }
    }

    /// A file that would hold only this entry.
    pub fn example(client: Client, path: &Path, name: &str, entry: &Entry) -> Value {
        json!({ client.servers_key(path): { name: Value::from_iter(fields(client, entry)) } })
    }

    /// The mark makes Claude Desktop drop every server.
    pub fn has_byte_order_mark(&self) -> bool {
        self.original.as_deref().is_some_and(|text| without_bom(text).len() < text.len())
    }

    pub fn has(&self, name: &str) -> bool {
        self.servers().is_some_and(|servers| servers.get(name).is_some())
    }

    /// The entries that start this host, by name.
    pub fn our_entries(&self) -> Vec<(String, Entry)> {
        let Some(Value::Object(servers)) = self.servers().and_then(|servers| servers.to_serde_value()) else {
            return Vec::new();
        };
        servers.into_iter().filter_map(|(name, value)| Some((name, Entry::ours(value)?))).collect()
    }

    /// Writes only the keys that differ, so that comments and other keys in the entry stay.
    pub(super) fn set(&self, name: &str, entry: &Entry) {
        let servers = self.root.object_value_or_set().object_value_or_set(self.client.servers_key(&self.path));
        merge(&servers, name, &Value::from_iter(fields(self.client, entry)));
    }

    pub(super) fn remove(&self, name: &str) {
        self.servers().iter().flat_map(|servers| properties(servers, name)).for_each(CstObjectProp::remove);
    }

    /// An earlier backup is never overwritten.
    pub(super) fn save(&self) -> Result<Saved, FileError> {
        let text = self.root.to_string().replace(MASKED_ESCAPE, r"\u");
        let saved = match &self.original {
            None => Saved::Created,
            Some(original) if *original == text => return Ok(Saved::Unchanged),
            Some(original) => {
                let extensions = ["bak".to_owned()].into_iter().chain((2..).map(|number| format!("{number}.bak")));
                let mut backups = extensions.map(|extension| self.path.with_added_extension(extension));
                let backup = backups.find(|backup| !backup.exists()).expect("a folder holds only so many files");
                disk::write_private(&backup, original.as_bytes()).map_err(cannot("write the backup", &backup))?;
                Saved::Replaced { backup }
            }
        };
        let replaced = user_file::replace(&self.path, &text);
        if let (Err(_), Saved::Replaced { backup }) = (&replaced, &saved) {
            _ = std::fs::remove_file(backup);
        }
        replaced.map(|()| saved)
    }

    pub(super) fn foreign(&self, name: &str) -> InstallError {
        InstallError::Foreign { name: name.to_owned(), file: self.path.clone() }
    }

    fn servers(&self) -> Option<CstObject> {
        self.root.object_value()?.object_value(self.client.servers_key(&self.path))
    }
}

fn parse(client: Client, text: &str) -> Result<CstRootNode, String> {
    let root = CstRootNode::parse(&mask_lone_surrogates(text), &syntax(client)).map_err(|error| {
        format!("line {}, column {}: {}", error.line_display(), error.column_display(), error.kind())
    })?;
    // That parser takes any Unicode space for a blank, such as those that come with text from a web page.
    if !client.allows_comments()
        && root.value().is_some()
        && let Err(error) = serde_json::from_str::<serde::de::IgnoredAny>(text)
    {
        return Err(format!("line {}, column {}: JSON allows only plain spaces", error.line(), error.column()));
    }
    Ok(root)
}

/// JavaScript writes half an emoji as an escape such as `\ud83d`, which is valid JSON but which the parser refuses.
fn mask_lone_surrogates(text: &str) -> Cow<'_, str> {
    let escapes = Regex::new(r"\\\\|\\u(?i:d[89ab][0-9a-f]{2})\\u(?i:d[c-f][0-9a-f]{2})|\\u((?i)d[89a-f][0-9a-f]{2})");
    escapes.expect("it is valid").replace_all(text, |found: &Captures| match found.get(1) {
        Some(digits) => format!("{MASKED_ESCAPE}{}", digits.as_str()),
        None => found[0].to_owned(),
    })
}

fn syntax(client: Client) -> ParseOptions {
    ParseOptions {
        allow_comments: client.allows_comments(),
        allow_trailing_commas: client.allows_comments(),
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

fn fields(client: Client, entry: &Entry) -> impl Iterator<Item = (&'static str, Value)> {
    let transport = (client != Client::ClaudeDesktop).then(|| ("type", json!("stdio")));
    let env = (!entry.env.is_empty()).then(|| ("env", json!(entry.env)));
    transport.into_iter().chain([("command", json!(entry.command)), ("args", json!(entry.args))]).chain(env)
}

/// JSON allows a key twice. Clients read the last.
fn properties(object: &CstObject, name: &str) -> Vec<CstObjectProp> {
    object.properties().into_iter().filter(|property| property.decoded_name().as_deref() == Some(name)).collect()
}

fn merge(object: &CstObject, name: &str, wanted: &Value) {
    let Some(property) = properties(object, name).pop() else {
        object.append(name, to_input(wanted));
        return;
    };
    match (property.object_value(), wanted) {
        (Some(inner), Value::Object(fields)) => fields.iter().for_each(|(name, value)| merge(&inner, name, value)),
        _ if property.value().and_then(|value| value.to_serde_value()).as_ref() == Some(wanted) => {}
        _ => property.set_value(to_input(wanted)),
    }
}

fn to_input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => text.into(),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_input).collect()),
        Value::Object(fields) => {
            fields.iter().map(|(name, value)| (name.clone(), to_input(value))).collect::<Vec<_>>().into()
        }
    }
}
