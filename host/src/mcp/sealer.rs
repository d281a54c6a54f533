//! Binds a guest's state to its caller and its call, so that a client can neither forge nor move it.

use std::io;
use std::path::PathBuf;
use std::sync::OnceLock;

use rmcp::model::{RequestStateCodec, SealOptions};
use serde_json::{Value, json};

use super::ask::PATIENCE;
use super::message::{RpcError, has_too_many_values};
use crate::config::{self, Folder, disk, expand_home};
use crate::dispatch::Target;
use crate::tool::Caller;

pub struct Sealer {
    key_file: PathBuf,
    codec: OnceLock<RequestStateCodec>,
}

impl Sealer {
    /// The folder's own key is made on first use. One that the operator named must be there from the start.
    pub fn new(folder: &Folder, server: &config::Server) -> io::Result<Self> {
        let Some(key_file) = server.sealing_key_file.as_deref().map(expand_home) else {
            return Ok(Self { key_file: folder.home.data.join("keys").join(folder.key()), codec: OnceLock::new() });
        };
        let sealer = Self { key_file, codec: OnceLock::new() };
        let named =
            |error| io::Error::other(format!("cannot use `server.sealing_key_file` {:?}: {error}", sealer.key_file));
        std::fs::metadata(&sealer.key_file).and_then(|_| sealer.codec()).map_err(named)?;
        Ok(sealer)
    }

    fn codec(&self) -> io::Result<&RequestStateCodec> {
        if let Some(codec) = self.codec.get() {
            return Ok(codec);
        }
        let codec = RequestStateCodec::try_new(disk::read_or_create_key(&self.key_file)?).map_err(io::Error::other)?;
        Ok(self.codec.get_or_init(|| codec))
    }

    fn usable_codec(&self) -> Result<&RequestStateCodec, RpcError> {
        self.codec().map_err(|error| {
            RpcError::new(RpcError::INTERNAL, format!("Cannot use the key {:?}: {error}.", self.key_file))
        })
    }

    pub fn seal(&self, state: &str, target: &Target, caller: Option<&Caller>) -> Result<String, RpcError> {
        let call = call_identity(target, caller);
        Ok(self
            .usable_codec()?
            .seal_with(state.as_bytes(), &SealOptions::new().associated_data(call.as_bytes()).ttl(PATIENCE)))
    }

    pub fn open(&self, sealed: &str, target: &Target, caller: Option<&Caller>) -> Result<String, RpcError> {
        let state = self.usable_codec()?.open_with(sealed, call_identity(target, caller).as_bytes()).ok();
        let invalid = "`requestState` has expired, was changed, or belongs to another call; call again without it.";
        state.and_then(|state| String::from_utf8(state).ok()).ok_or_else(|| RpcError::invalid_params(invalid))
    }
}

/// A client may write the same arguments with its keys in another order.
fn call_identity(target: &Target, caller: Option<&Caller>) -> String {
    let (kind, mut arguments) = match target {
        Target::Tool { arguments, .. } if has_too_many_values(arguments) => ("tool", arguments.as_str().into()),
        Target::Tool { arguments, .. } => {
            ("tool", serde_json::from_str(arguments).unwrap_or_else(|_| arguments.as_str().into()))
        }
        Target::Prompt { arguments, .. } => ("prompt", Value::Object(arguments.clone())),
        Target::Resource { .. } | Target::Completion { .. } => ("resource", Value::Null),
    };
    arguments.sort_all_objects();
    json!([caller.map(|caller| &caller.id), kind, target.subject(), arguments]).to_string()
}
