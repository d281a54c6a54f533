//! Each store operation on Redis, as a call of `entries.lua`.

use std::sync::LazyLock;

use redis::{FromRedisValue, Script, ScriptInvocation};

use super::{Place, RedisLink, StoreError, bounds};
use crate::config::Size;

static SCRIPT: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("entries.lua")));

struct Request<'a> {
    link: &'a RedisLink,
    place: &'a Place,
    script: ScriptInvocation<'static>,
}

impl<'a> Request<'a> {
    fn new(link: &'a RedisLink, place: &'a Place, operation: &str) -> Self {
        let Place { component, caller, bucket, quota } = place;
        let mut script = SCRIPT.prepare_invoke();
        script.key(link.key(&["values", component, caller, bucket]));
        script.key(link.key(&["order", component, caller, bucket]));
        script.key(link.key(&["usage", component, caller]));
        script.arg(operation).arg(quota).arg(place.entry_overhead());
        Self { link, place, script }
    }

    fn with(mut self, argument: impl redis::ToRedisArgs) -> Self {
        self.script.arg(argument);
        self
    }

    /// `counter` names the key in an error about it.
    async fn send<T: FromRedisValue>(self, counter: &str) -> Result<T, StoreError> {
        let (status, result): (String, redis::Value) = self.link.run(&self.script).await?;
        match status.as_str() {
            "full" => Err(StoreError::Full(Size(self.place.quota))),
            "too-large" => Err(StoreError::BatchTooLarge),
            "not-a-counter" => Err(StoreError::NotACounter(counter.into())),
            "overflow" => Err(StoreError::CounterOverflow(counter.into())),
            _ => T::from_redis_value(result).map_err(|error| StoreError::Refused(error.to_string())),
        }
    }
}

pub async fn exists(link: &RedisLink, place: &Place, key: &str) -> Result<bool, StoreError> {
    Request::new(link, place, "exists").with(key).send("").await
}

pub async fn get(link: &RedisLink, place: &Place, keys: &[String]) -> Result<Vec<Option<Vec<u8>>>, StoreError> {
    Request::new(link, place, "get").with(bounds::BATCH.0).with(keys).send("").await
}

pub async fn set(link: &RedisLink, place: &Place, pairs: &[(String, Vec<u8>)]) -> Result<(), StoreError> {
    Request::new(link, place, "set").with(pairs).send("").await
}

pub async fn delete(link: &RedisLink, place: &Place, keys: &[String]) -> Result<(), StoreError> {
    Request::new(link, place, "delete").with(keys).send("").await
}

pub async fn increment(link: &RedisLink, place: &Place, key: &str, delta: u64) -> Result<u64, StoreError> {
    Request::new(link, place, "increment").with(key).with(delta).send(key).await
}

pub async fn keys(link: &RedisLink, place: &Place, after: i64, count: usize) -> Result<Vec<(String, i64)>, StoreError> {
    Request::new(link, place, "keys").with(after).with(count).send("").await
}

/// Runs `command` on each of the component's Redis keys of one kind, and says whether there was any.
pub async fn sweep(link: &RedisLink, component: &str, kind: &str, command: &str) -> Result<bool, StoreError> {
    let script = Script::new(
        "local page = redis.call('SCAN', ARGV[1], 'MATCH', ARGV[2], 'COUNT', 1000)
         for _, key in ipairs(page[2]) do redis.call(ARGV[3], key) end
         return { page[1], #page[2] }",
    );
    let literal = link.key(&[kind, component, ""]).chars().flat_map(|c| ['\\', c]).collect::<String>();
    let (pattern, mut cursor, mut found) = (literal + "*", 0, false);
    loop {
        let (next, count): (u64, u64) = link.run(script.arg(cursor).arg(&pattern).arg(command)).await?;
        (cursor, found) = (next, found || count > 0);
        if cursor == 0 {
            return Ok(found);
        }
    }
}
