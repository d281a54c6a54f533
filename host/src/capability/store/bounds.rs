//! The sizes that one store operation may reach, and what an entry costs against the quota.

use super::{Place, StoreError};
use crate::config::Size;

pub const NAME_BYTES: usize = 128;
pub const KEY_BYTES: usize = 1024;
pub const VALUE: Size = Size::mib(16);
pub const BATCH_KEYS: usize = 10_000;
/// The values of one batch together, written or read.
pub const BATCH: Size = Size::mib(32);
pub const PAGE_KEYS: usize = 1000;

impl Place {
    /// What an entry costs beside its key and value, so that empty entries cannot fill the disk.
    pub(super) fn entry_overhead(&self) -> usize {
        64 + self.bucket.len() + self.caller.len()
    }
}

pub fn check_bucket_name(name: &str) -> Result<(), StoreError> {
    if name.len() > NAME_BYTES { Err(StoreError::NameTooLong(name.len())) } else { Ok(()) }
}

pub fn check_batch<'a>(keys: impl IntoIterator<Item = &'a String>) -> Result<(), StoreError> {
    keys.into_iter().enumerate().try_for_each(|(index, key)| match key.len() {
        _ if index == BATCH_KEYS => Err(StoreError::BatchTooLarge),
        length if length > KEY_BYTES => Err(StoreError::KeyTooLong(length)),
        _ => Ok(()),
    })
}

pub fn check_entries(pairs: &[(String, Vec<u8>)]) -> Result<(), StoreError> {
    check_batch(pairs.iter().map(|(key, _)| key))?;
    let sizes = || pairs.iter().map(|(_, value)| value.len());
    if let Some(size) = sizes().find(|size| *size > VALUE.0) {
        return Err(StoreError::ValueTooLarge(size));
    }
    if sizes().sum::<usize>() > BATCH.0 { Err(StoreError::BatchTooLarge) } else { Ok(()) }
}
