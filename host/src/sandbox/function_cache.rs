//! Lets a rebuilt component reuse the machine code of its unchanged functions.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::Path;

use bytes::Bytes;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use crate::config::disk;

const CHECKSUM_BYTES: usize = 32;

/// Cranelift's key is a hash of a function and of every setting.
#[derive(Debug, Default)]
pub struct FunctionCache {
    earlier: HashMap<Bytes, Bytes>,
    /// Only these are saved, so the file does not grow with each version.
    used: Mutex<HashMap<Bytes, Bytes>>,
}

impl FunctionCache {
    /// A missing or damaged file gives an empty cache.
    pub fn read(file: &Path) -> Self {
        let bytes = Bytes::from(std::fs::read(file).unwrap_or_default());
        let body = bytes.split_at_checked(CHECKSUM_BYTES).filter(|(sum, body)| Sha256::digest(body)[..] == **sum);
        let entries: Vec<(&[u8], &[u8])> =
            body.and_then(|(_, body)| postcard::from_bytes(body).ok()).unwrap_or_default();
        let earlier = entries.into_iter().map(|(key, code)| (bytes.slice_ref(key), bytes.slice_ref(code))).collect();
        Self { earlier, used: Mutex::default() }
    }

    pub fn write(&self, file: &Path) -> io::Result<()> {
        let used = self.used.lock();
        let entries: Vec<(&[u8], &[u8])> = used.iter().map(|(key, code)| (&key[..], &code[..])).collect();
        let mut bytes = postcard::to_extend(&entries, vec![0; CHECKSUM_BYTES]).map_err(io::Error::other)?;
        let sum = Sha256::digest(&bytes[CHECKSUM_BYTES..]);
        bytes[..CHECKSUM_BYTES].copy_from_slice(&sum);
        disk::write_private(file, &bytes)
    }
}

impl wasmtime::CacheStore for FunctionCache {
    fn get(&self, key: &[u8]) -> Option<Cow<'_, [u8]>> {
        let (key, code) = self.earlier.get_key_value(key)?;
        self.used.lock().insert(key.clone(), code.clone());
        Some(Cow::Borrowed(code))
    }

    fn insert(&self, key: &[u8], code: Vec<u8>) -> bool {
        self.used.lock().insert(Bytes::copy_from_slice(key), code.into());
        true
    }
}
