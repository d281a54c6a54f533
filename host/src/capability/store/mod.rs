//! The key-value store behind `wasi:keyvalue`: embedded SQLite, or a Redis that replicas share.

mod bounds;
mod database;
mod entries;
mod error;
mod redis_entries;
mod redis_link;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use bounds::{check_batch, check_bucket_name, check_entries};
use database::Databases;
pub use error::StoreError;
pub use redis_link::RedisLink;

use crate::config::Folder;

/// The stores of every component of one tools folder.
#[derive(Clone)]
pub struct Stores(Backend);

#[derive(Clone)]
enum Backend {
    Sqlite(Arc<Databases>),
    Redis(Arc<RedisLink>),
}

impl Stores {
    /// Touches neither disk nor network: a store is opened by its first use.
    pub fn new(folder: &Folder, redis_url: Option<&str>) -> Result<Self, StoreError> {
        Ok(Self(match redis_url {
            Some(url) => Backend::Redis(Arc::new(RedisLink::new(url, folder.profile.as_deref())?)),
            None => Backend::Sqlite(Arc::new(Databases::new(folder.clone()))),
        }))
    }

    /// The Redis that this server shares with its replicas, if there is one.
    pub fn redis(&self) -> Option<Arc<RedisLink>> {
        match &self.0 {
            Backend::Redis(link) => Some(link.clone()),
            Backend::Sqlite(_) => None,
        }
    }

    /// `quota` covers all the buckets that this component has for this caller.
    pub fn bucket(
        &self,
        component: &str,
        caller: Option<&str>,
        name: &str,
        quota: usize,
    ) -> Result<Bucket, StoreError> {
        check_bucket_name(name)?;
        let place = Place {
            component: component.to_lowercase(),
            caller: caller.unwrap_or_default().to_owned(),
            bucket: if name == "default" { "" } else { name }.to_owned(),
            quota,
        };
        Ok(Bucket { backend: self.0.clone(), place: Arc::new(place) })
    }

    /// Whether the component has an entry, for any caller. Creates no file.
    pub async fn holds_data(&self, component: &str) -> Result<bool, StoreError> {
        let place = self.bucket(component, None, "", 0)?.place;
        match &self.0 {
            Backend::Sqlite(files) if !files.has_file(&place) => Ok(false),
            Backend::Sqlite(files) => files.read(&place, |entries| entries.any_in_file()).await,
            Backend::Redis(link) => redis_entries::sweep(link, &place.component, "values", "EXISTS").await,
        }
    }

    /// Deletes the component's entries, for every caller. A server may be using them meanwhile.
    pub async fn erase(&self, component: &str) -> Result<(), StoreError> {
        let place = self.bucket(component, None, "", 0)?.place;
        match &self.0 {
            Backend::Sqlite(files) if !files.has_file(&place) => {}
            Backend::Sqlite(files) => files.write(&place, |entries| entries.erase_file()).await?,
            Backend::Redis(link) => {
                // The values go last, so that an interrupted erasure still shows as data held.
                for kind in ["usage", "order", "values"] {
                    redis_entries::sweep(link, &place.component, kind, "UNLINK").await?;
                }
            }
        }
        Ok(())
    }
}

/// Whose entries an operation may touch.
struct Place {
    component: String,
    /// Empty on the desktop. An authenticated caller's id never is.
    caller: String,
    bucket: String,
    quota: usize,
}

/// Every operation is atomic, batches included. One whose future is dropped happens entirely or not at all.
#[derive(Clone)]
pub struct Bucket {
    backend: Backend,
    place: Arc<Place>,
}

impl Bucket {
    pub async fn get(&self, key: String) -> Result<Option<Vec<u8>>, StoreError> {
        Ok(self.get_many(vec![key]).await?.pop().flatten().map(|(_, value)| value))
    }

    pub async fn set(&self, key: String, value: Vec<u8>) -> Result<(), StoreError> {
        self.set_many(vec![(key, value)]).await
    }

    pub async fn delete(&self, key: String) -> Result<(), StoreError> {
        self.delete_many(vec![key]).await
    }

    pub async fn exists(&self, key: String) -> Result<bool, StoreError> {
        check_batch([&key])?;
        match &self.backend {
            Backend::Sqlite(files) => files.read(&self.place, move |entries| entries.exists(&key)).await,
            Backend::Redis(link) => redis_entries::exists(link, &self.place, &key).await,
        }
    }

    pub async fn get_many(&self, keys: Vec<String>) -> Result<Vec<Option<(String, Vec<u8>)>>, StoreError> {
        check_batch(&keys)?;
        let values = match &self.backend {
            Backend::Sqlite(files) => {
                let keys = keys.clone();
                files.read(&self.place, move |entries| entries.get(&keys)).await?
            }
            Backend::Redis(link) => redis_entries::get(link, &self.place, &keys).await?,
        };
        Ok(keys.into_iter().zip(values).map(|(key, value)| Some((key, value?))).collect())
    }

    /// Of two entries with one key, the later wins.
    pub async fn set_many(&self, pairs: Vec<(String, Vec<u8>)>) -> Result<(), StoreError> {
        check_entries(&pairs)?;
        match &self.backend {
            Backend::Sqlite(files) => files.write(&self.place, move |entries| entries.set(&pairs)).await,
            Backend::Redis(link) => redis_entries::set(link, &self.place, &pairs).await,
        }
    }

    pub async fn delete_many(&self, keys: Vec<String>) -> Result<(), StoreError> {
        check_batch(&keys)?;
        match &self.backend {
            Backend::Sqlite(files) => files.write(&self.place, move |entries| entries.delete(&keys)).await,
            Backend::Redis(link) => redis_entries::delete(link, &self.place, &keys).await,
        }
    }

    /// Adds to a counter, which is kept as decimal text and starts at 0.
    pub async fn increment(&self, key: String, delta: u64) -> Result<u64, StoreError> {
        check_batch([&key])?;
        match &self.backend {
            Backend::Sqlite(files) => files.write(&self.place, move |entries| entries.increment(&key, delta)).await,
            Backend::Redis(link) => redis_entries::increment(link, &self.place, &key, delta).await,
        }
    }

    /// A page of keys, oldest first, and the cursor of the next page. A key that exists throughout is listed once.
    pub async fn list_keys(&self, cursor: Option<u64>) -> Result<(Vec<String>, Option<u64>), StoreError> {
        let after = cursor.map_or(0, |cursor| i64::try_from(cursor).unwrap_or(i64::MAX));
        // One more than a page tells whether another follows.
        let count = bounds::PAGE_KEYS + 1;
        let mut keys = match &self.backend {
            Backend::Sqlite(files) => files.read(&self.place, move |entries| entries.keys(after, count)).await?,
            Backend::Redis(link) => redis_entries::keys(link, &self.place, after, count).await?,
        };
        let has_more = keys.len() == count;
        keys.truncate(bounds::PAGE_KEYS);
        let cursor = keys.last().filter(|_| has_more).map(|(_, position)| position.unsigned_abs());
        Ok((keys.into_iter().map(|(key, _)| key).collect(), cursor))
    }
}
