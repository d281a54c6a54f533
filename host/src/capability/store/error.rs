//! Why a store operation failed, in words for the tool's user.

use std::path::PathBuf;

use super::bounds::{BATCH, BATCH_KEYS, KEY_BYTES, NAME_BYTES, VALUE};
use crate::config::Size;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the store is full: this write would take it past {0}; delete some keys, or raise `limits.store`")]
    Full(Size),
    #[error("a bucket's name may have {NAME_BYTES} bytes, but this one has {0}; use a shorter name")]
    NameTooLong(usize),
    #[error("a store key may have {KEY_BYTES} bytes, but this one has {0}; use a shorter key, such as a hash")]
    KeyTooLong(usize),
    #[error("a stored value may have {VALUE}, but this one has {0} bytes; split it over several keys")]
    ValueTooLarge(usize),
    #[error("a store batch may have {BATCH_KEYS} keys and {BATCH} of values; split it into smaller batches")]
    BatchTooLarge,
    #[error("the value of {0:?} is not a counter (decimal digits); delete it, or increment another key")]
    NotACounter(String),
    #[error("the counter {0:?} would pass 18446744073709551615; delete it to start again")]
    CounterOverflow(String),
    #[error("the store {0:?} is locked by another program; close that program, or try again")]
    Locked(PathBuf),
    #[error("the store {0:?} has format version {1}, which this host cannot read; upgrade mcp-wasm-host")]
    NewerFormat(PathBuf, i64),
    #[error("the store {0:?} is damaged ({1}); restore it from a backup, or move it away to start an empty one")]
    Damaged(PathBuf, String),
    #[error("cannot use the store {0:?}: {1}; check that its disk has room and that you may write there")]
    Disk(PathBuf, String),
    // The URL is left out of these, since it may hold a password.
    #[error("`store` must be a Redis URL, such as \"redis://host:6379/0\"; leave it out to use the embedded store")]
    BadUrl,
    #[error("the store is unavailable: Redis does not answer ({0}); try again shortly, or tell the server's operator")]
    Unavailable(String),
    #[error("Redis refused a store operation ({0}); tell the server's operator")]
    Refused(String),
}
