//! Why a guest did not return. Each message continues a sentence that starts with the tool's name.

use wasmtime::component::ResourceTableError;
use wasmtime::{PoolConcurrencyLimitError, Trap, WasmBacktrace};
use wasmtime_wasi::I32Exit;

use super::Allowance;
use crate::capability::{MAX_HANDLES, Printed};
use crate::config::{Size, Span};
use crate::tool::text::shortened;

const QUOTED_BYTES: usize = 4000;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Fault {
    #[error("used all of its {fuel} fuel, and may be stuck in a loop; give it less to do, or raise `{key}`")]
    Fuel { fuel: u64, key: &'static str },
    #[error("needed {needed} of memory but may use {limit}; give it less to do, or raise `limits.memory`")]
    Memory { needed: Size, limit: Size },
    #[error("did not finish within {limit}; give it less to do, or raise `{key}`")]
    Timeout { limit: Span, key: &'static str },
    #[error("needed more memory while all tools together may use {0}; try again soon, or raise `server.memory`")]
    ServerMemory(Size),
    #[error("found the server's instance pool full; try again soon, or raise `{0}`")]
    PoolFull(&'static str),
    #[error("passed the host more than {0} at once, far beyond `limits.output`; ask for less")]
    TooMuchData(Size),
    #[error("held more than {MAX_HANDLES} handles (files, streams, requests) at once; its author must close them")]
    Handles,
    #[error("overflowed its stack by deep recursion; give it less to do, or tell its author")]
    StackOverflow,
    #[error("called exit with status {0} instead of returning; tell its author")]
    Exit(i32),
    #[error("crashed ({0}); that is a bug in the tool, so tell its author")]
    Crash(String),
    #[error("was stopped because one of its grants was revoked; call it again")]
    Revoked,
    #[error("could not start: {0}")]
    Describe(String),
    #[error("could not be loaded: {0}")]
    Load(String),
}

impl Fault {
    pub(super) fn from_error(error: wasmtime::Error, allowance: &Allowance) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        if let Some(I32Exit(status)) = error.downcast_ref() {
            return Self::Exit(*status);
        }
        if error.is::<PoolConcurrencyLimitError>() {
            return Self::PoolFull("server.calls");
        }
        let cause = error.root_cause().to_string();
        match error.downcast_ref() {
            Some(Trap::OutOfFuel) => Self::Fuel { fuel: allowance.fuel, key: allowance.fuel_key },
            Some(Trap::StackOverflow) => Self::StackOverflow,
            // wasmtime keeps the types of these two errors private.
            _ if cause.starts_with("too much data") => Self::TooMuchData(allowance.transfer_limit()),
            _ if cause.contains("handle limit") => Self::Handles,
            _ if matches!(error.downcast_ref(), Some(ResourceTableError::Full)) => Self::Handles,
            _ => {
                let frames = error.downcast_ref::<WasmBacktrace>().map_or(&[][..], WasmBacktrace::frames);
                let place = frames.first().and_then(|frame| frame.func_name()).filter(|name| !name.contains("abort"));
                let place = place.map(|name| format!(" in {}", shortened(name, 100))).unwrap_or_default();
                Self::Crash(format!("{}{place}", shortened(cause.trim_start_matches("wasm trap: "), 500)))
            }
        }
    }

    /// For the audit line and for metrics.
    pub fn label(&self) -> &'static str {
        match self {
            Self::Fuel { .. } => "fuel",
            Self::Memory { .. } | Self::ServerMemory(_) => "memory",
            Self::Timeout { .. } => "timeout",
            Self::PoolFull(_) => "busy",
            Self::TooMuchData(_) => "output",
            Self::Handles => "handles",
            Self::StackOverflow | Self::Exit(_) | Self::Crash(_) | Self::Describe(_) | Self::Load(_) => "trap",
            Self::Revoked => "revoked",
        }
    }

    /// The key of the limit that the guest reached.
    pub fn limit(&self) -> Option<&'static str> {
        match self {
            Self::Fuel { key, .. } | Self::Timeout { key, .. } | Self::PoolFull(key) => Some(key),
            Self::Memory { .. } => Some("limits.memory"),
            Self::ServerMemory(_) => Some("server.memory"),
            Self::TooMuchData(_) => Some("limits.output"),
            _ => None,
        }
    }

    /// The message, with the last that the guest printed if it ended by itself. A panic's message is there.
    pub fn with_cause(&self, printed: &Printed) -> String {
        let lines = printed.stderr.lines().filter(|line| !line.is_empty() && !line.contains("RUST_BACKTRACE"));
        let stderr = lines.collect::<Vec<_>>().join("\n");
        match self {
            Self::Crash(_) | Self::Exit(_) if !stderr.is_empty() => {
                let end = &stderr[stderr.ceil_char_boundary(stderr.len().saturating_sub(QUOTED_BYTES))..];
                format!("{self}. It printed:\n{end}")
            }
            _ => format!("{self}."),
        }
    }
}
