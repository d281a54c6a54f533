//! Stores and removes a component's secrets.

use super::{EditError, check_variable};
use crate::config::{Folder, Secrets};
use crate::setup::user_file::{self, FileError, cannot};
use crate::tool::text::without_bom;

/// Room for a certificate chain. More is probably the wrong file.
pub const MAX_BYTES: usize = 64 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum SecretError {
    #[error(transparent)]
    Name(#[from] EditError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error("the value of {0} is empty, so nothing was stored; type it at the prompt, or pipe it in")]
    Empty(String),
    #[error("the value of {0} must be UTF-8 text of at most {MAX_BYTES} bytes, with no NUL; nothing was stored")]
    NotText(String),
    #[error("{component:?} has no secret {key:?}; `{list}` shows what is stored")]
    Unknown { component: String, key: String, list: String },
}

pub fn load(folder: &Folder) -> Result<Secrets, FileError> {
    Secrets::load(folder).map_err(cannot("read", folder.secrets_file()))
}

/// Drops the byte-order mark and the last line ending, which a shell or an editor adds to `input`.
pub fn set(folder: &Folder, component: &str, key: &str, input: &[u8]) -> Result<(), SecretError> {
    check_variable(key)?;
    let text = str::from_utf8(input).ok().filter(|text| text.len() <= MAX_BYTES && !text.contains('\0'));
    let text = without_bom(text.ok_or_else(|| SecretError::NotText(key.to_owned()))?);
    let value = text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text);
    if value.is_empty() {
        return Err(SecretError::Empty(key.to_owned()));
    }
    edit(folder, |secrets| {
        secrets.components.entry(component.to_lowercase()).or_default().insert(key.to_owned(), value.to_owned());
        Ok(())
    })
}

pub fn remove(folder: &Folder, component: &str, key: &str) -> Result<(), SecretError> {
    check_variable(key)?;
    edit(folder, |secrets| {
        let removed = secrets.components.get_mut(&component.to_lowercase()).and_then(|values| values.remove(key));
        secrets.components.retain(|_, values| !values.is_empty());
        removed.map(drop).ok_or_else(|| SecretError::Unknown {
            component: component.to_owned(),
            key: key.to_owned(),
            list: folder.command("secret list", &[]),
        })
    })
}

fn edit(folder: &Folder, change: impl FnOnce(&mut Secrets) -> Result<(), SecretError>) -> Result<(), SecretError> {
    let _lock = user_file::lock(&folder.home)?;
    let mut secrets = load(folder)?;
    change(&mut secrets)?;
    Ok(secrets.save(folder).map_err(cannot("write", folder.secrets_file()))?)
}
