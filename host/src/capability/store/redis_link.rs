//! One connection to Redis, shared by all calls, and made again whenever it is lost.

use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, Client, FromRedisValue, RedisError, ScriptInvocation};

use super::StoreError;

const FORMAT_VERSION: u32 = 1;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const REPLY_TIMEOUT: Duration = Duration::from_secs(5);
/// A connection that has been quiet for this long may have been closed by Redis or a firewall.
const TRUSTED_FOR: Duration = Duration::from_secs(1);

/// Calls that arrive during an attempt share it, so they all fail within one timeout.
type Attempt = Shared<BoxFuture<'static, Result<MultiplexedConnection, RedisError>>>;

pub struct RedisLink {
    client: Client,
    prefix: String,
    /// With the time of its last use.
    current: Mutex<Option<(Attempt, Instant)>>,
}

impl RedisLink {
    pub(super) fn new(url: &str, profile: Option<&str>) -> Result<Self, StoreError> {
        let client = Client::open(url).map_err(|_| StoreError::BadUrl)?;
        // Not the folder's path, which may differ between replicas.
        let prefix = format!("mcp-wasm-host:{FORMAT_VERSION}:{}", profile.unwrap_or_default().to_lowercase());
        Ok(Self { client, prefix, current: Mutex::new(None) })
    }

    /// The Redis key that every replica uses for these names. Different names never give the same key.
    pub fn key(&self, names: &[&str]) -> String {
        let escaped = names.iter().map(|name| name.replace('%', "%25").replace(':', "%3A"));
        escaped.fold(self.prefix.clone(), |key, name| key + ":" + &name)
    }

    /// Never sends a script twice: when the reply is lost, it may have run.
    pub async fn run<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T, StoreError> {
        let (mut attempt, is_trusted) = self.attempt();
        let ping = |mut connection| async move { redis::cmd("PING").exec_async(&mut connection).await };
        if !is_trusted && self.using(&attempt, ping).await.is_err() {
            attempt = self.attempt().0;
        }
        self.using(&attempt, |mut connection| async move { script.invoke_async(&mut connection).await }).await
    }

    fn attempt(&self) -> (Attempt, bool) {
        let mut current = self.current.lock();
        let (attempt, used) = current.get_or_insert_with(|| {
            let client = self.client.clone();
            let config = AsyncConnectionConfig::new()
                .set_connection_timeout(Some(CONNECT_TIMEOUT))
                .set_response_timeout(Some(REPLY_TIMEOUT));
            let connect = async move { client.get_multiplexed_async_connection_with_config(&config).await };
            (connect.boxed().shared(), Instant::now())
        });
        (attempt.clone(), std::mem::replace(used, Instant::now()).elapsed() < TRUSTED_FOR)
    }

    async fn using<T, F: Future<Output = Result<T, RedisError>>>(
        &self,
        attempt: &Attempt,
        request: impl FnOnce(MultiplexedConnection) -> F,
    ) -> Result<T, StoreError> {
        let reply = async { request(attempt.clone().await?).await }.await;
        reply.map_err(|error| {
            // After a refusal too: a server that has become read-only is mended by connecting to its successor.
            self.current.lock().take_if(|(current, _)| current.ptr_eq(attempt));
            let cause = error.to_string();
            if error.is_io_error() { StoreError::Unavailable(cause) } else { StoreError::Refused(cause) }
        })
    }
}
