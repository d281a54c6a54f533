//! The component's private store, which lasts across calls, reloads and restarts. Values are kept as JSON.
//!
//! ```
//! # use mcp_wasm_sdk::prelude::*;
//! store::set("colours", &["red", "green"])?;
//! let colours: Option<Vec<String>> = store::get("colours")?;
//! # assert_eq!(colours.unwrap(), ["red", "green"]);
//! # Ok::<(), mcp_wasm_sdk::Error>(())
//! ```
//!
//! Natively each thread, and so each test, has an empty store in memory.

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The value under `key`, if there is one.
pub fn get<T: DeserializeOwned>(key: &str) -> Result<Option<T>> {
    let value = get_bytes(key)?.map(|json| serde_json::from_slice(&json));
    value.transpose().with_context(|| format!("the value stored under {key:?} has another shape"))
}

/// Stores `value`, replacing any other under `key`.
pub fn set<T: Serialize + ?Sized>(key: &str, value: &T) -> Result<()> {
    set_bytes(key, &serde_json::to_vec(value)?)
}

/// Stores several values in one write.
pub fn set_many<K: Into<String>, T: Serialize>(entries: impl IntoIterator<Item = (K, T)>) -> Result<()> {
    let encoded = entries.into_iter().map(|(key, value)| Ok((key.into(), serde_json::to_vec(&value)?)));
    backend::set_many(&encoded.collect::<Result<Vec<_>>>()?)
}

/// As [`get`], without JSON.
pub fn get_bytes(key: &str) -> Result<Option<Vec<u8>>> {
    backend::get(key)
}

/// As [`set`], without JSON.
pub fn set_bytes(key: &str, value: &[u8]) -> Result<()> {
    backend::set(key, value)
}

/// Whether `key` has a value.
pub fn contains(key: &str) -> Result<bool> {
    backend::contains(key)
}

/// Removes `key`. It need not exist.
pub fn delete(key: &str) -> Result<()> {
    backend::delete(key)
}

/// Every key, sorted.
pub fn keys() -> Result<Vec<String>> {
    backend::keys()
}

/// Adds to a counter that starts at 0, and returns its new value. Calls run in parallel, so a [`get`] and a
/// [`set`] could lose a count; this cannot.
pub fn increment(key: &str, amount: u64) -> Result<u64> {
    backend::increment(key, amount)
}

#[cfg(target_family = "wasm")]
mod backend {
    use anyhow::{Result, anyhow};

    use crate::bindings::wasi::keyvalue::store::{self, Bucket, Error};
    use crate::bindings::wasi::keyvalue::{atomics, batch};

    fn with_bucket<T>(action: impl FnOnce(&Bucket) -> Result<T, Error>) -> Result<T> {
        crate::heap::without_libc(|| action(&store::open("")?)).map_err(|error| match error {
            Error::Other(message) => anyhow!(message),
            Error::NoSuchStore | Error::AccessDenied => anyhow!("the host gives this component no store"),
        })
    }

    pub fn get(key: &str) -> Result<Option<Vec<u8>>> {
        with_bucket(|bucket| bucket.get(key))
    }

    pub fn set(key: &str, value: &[u8]) -> Result<()> {
        with_bucket(|bucket| bucket.set(key, value))
    }

    pub fn set_many(entries: &[(String, Vec<u8>)]) -> Result<()> {
        with_bucket(|bucket| batch::set_many(bucket, entries))
    }

    pub fn contains(key: &str) -> Result<bool> {
        with_bucket(|bucket| bucket.exists(key))
    }

    pub fn delete(key: &str) -> Result<()> {
        with_bucket(|bucket| bucket.delete(key))
    }

    pub fn keys() -> Result<Vec<String>> {
        with_bucket(|bucket| {
            let (mut keys, mut cursor) = (Vec::new(), None);
            loop {
                let page = bucket.list_keys(cursor)?;
                keys.extend(page.keys);
                cursor = page.cursor;
                if cursor.is_none() {
                    // Pages come in any order, and some stores repeat a key.
                    keys.sort_unstable();
                    keys.dedup();
                    return Ok(keys);
                }
            }
        })
    }

    pub fn increment(key: &str, amount: u64) -> Result<u64> {
        with_bucket(|bucket| atomics::increment(bucket, key, amount))
    }
}

#[cfg(not(target_family = "wasm"))]
mod backend {
    use std::cell::RefCell;
    use std::collections::BTreeMap;

    use anyhow::{Context, Result};

    thread_local!(static ENTRIES: RefCell<BTreeMap<String, Vec<u8>>> = RefCell::default());

    pub fn get(key: &str) -> Result<Option<Vec<u8>>> {
        Ok(ENTRIES.with_borrow(|entries| entries.get(key).cloned()))
    }

    pub fn set(key: &str, value: &[u8]) -> Result<()> {
        set_many(&[(key.to_owned(), value.to_owned())])
    }

    pub fn set_many(new: &[(String, Vec<u8>)]) -> Result<()> {
        ENTRIES.with_borrow_mut(|entries| entries.extend(new.iter().cloned()));
        Ok(())
    }

    pub fn contains(key: &str) -> Result<bool> {
        Ok(get(key)?.is_some())
    }

    pub fn delete(key: &str) -> Result<()> {
        ENTRIES.with_borrow_mut(|entries| entries.remove(key));
        Ok(())
    }

    pub fn keys() -> Result<Vec<String>> {
        Ok(ENTRIES.with_borrow(|entries| entries.keys().cloned().collect()))
    }

    pub fn increment(key: &str, amount: u64) -> Result<u64> {
        let count = super::get(key)?.unwrap_or(0u64).checked_add(amount).context("the counter would overflow")?;
        super::set(key, &count).map(|()| count)
    }
}
