//! Lets a rebuilt component reuse the machine code of its unchanged functions.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::Path;

use bytes::Bytes;
use parking_lot::Mutex;

use crate::config::disk;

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
        let bytes = Bytes::from(disk::read_checked(file).unwrap_or_default());
        let entries: Vec<(&[u8], &[u8])> = postcard::from_bytes(&bytes).unwrap_or_default();
        let earlier = entries.into_iter().map(|(key, code)| (bytes.slice_ref(key), bytes.slice_ref(code))).collect();
        Self { earlier, used: Mutex::default() }
    }

    pub fn write(&self, file: &Path) -> io::Result<()> {
        let used = self.used.lock();
        let entries: Vec<(&[u8], &[u8])> = used.iter().map(|(key, code)| (&key[..], &code[..])).collect();
        disk::write_checked(file, &postcard::to_extend(&entries, Vec::new()).map_err(io::Error::other)?)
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
