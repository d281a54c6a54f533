//! Follows the issuer's signing keys as they rotate.
//!
//! One task does all the fetching: at intervals, so that a withdrawn key stops working, and when a token
//! matches no key, so that a new one works at once. While the issuer is down the last keys stay in use.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::Rejection;
use super::keys::{Keys, UNKNOWN_KEY};
use crate::config::{Auth, SecureUrl};
use crate::tool::Caller;
use crate::tool::text::shortened;

/// However many bad tokens arrive, the issuer is asked no more often than this.
const FETCH_GAP: Duration = Duration::from_secs(1);
const RETRY_AFTER: Duration = Duration::from_secs(5);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const DOCUMENT_BYTES: usize = 1 << 20;

#[derive(Default)]
struct Latest {
    keys: Option<Arc<Keys>>,
    /// When the last finished attempt began.
    attempted: Option<Instant>,
    failed: bool,
}

pub struct Issuer {
    latest: watch::Receiver<Latest>,
    wanted: Arc<Notify>,
    _fetcher: AbortOnDropHandle<()>,
}

impl Issuer {
    pub fn follow(settings: Auth) -> reqwest::Result<Self> {
        // A redirect could lead from HTTPS to plain HTTP.
        let builder = crate::capability::http_client().redirect(reqwest::redirect::Policy::none());
        let client = builder.timeout(FETCH_TIMEOUT).build()?;
        let ((sender, latest), wanted) = (watch::channel(Latest::default()), Arc::new(Notify::new()));
        let fetcher = tokio::spawn(keep_fetching(client, settings, sender, wanted.clone()));
        Ok(Self { latest, wanted, _fetcher: AbortOnDropHandle::new(fetcher) })
    }

    pub fn has_keys(&self) -> bool {
        self.latest.borrow().keys.is_some()
    }

    pub async fn verify(&self, token: &str) -> Result<Arc<Caller>, Rejection> {
        let keys = self.latest.borrow().keys.clone();
        match keys.map(|keys| keys.verify(token)) {
            None | Some(Err(UNKNOWN_KEY)) => self.fresh_keys().await.ok_or(Rejection::NoKeys)?.verify(token),
            Some(verdict) => verdict,
        }
    }

    /// From a fetch that begins after now, since an earlier one may have just missed a new key.
    async fn fresh_keys(&self) -> Option<Arc<Keys>> {
        let (now, mut latest) = (Instant::now(), self.latest.clone());
        self.wanted.notify_one();
        let latest = latest.wait_for(|latest| latest.attempted >= Some(now)).await.ok()?;
        latest.keys.clone().filter(|_| !latest.failed)
    }
}

async fn keep_fetching(client: reqwest::Client, settings: Auth, latest: watch::Sender<Latest>, wanted: Arc<Notify>) {
    let mut jwks_url = settings.jwks_url.clone();
    loop {
        let began = Instant::now();
        let fetched = fetch_keys(&client, &settings, &mut jwks_url).await;
        let pause = if fetched.is_ok() { settings.key_refresh.0 } else { RETRY_AFTER };
        latest.send_modify(|latest| {
            let failed_before = std::mem::replace(&mut latest.failed, fetched.is_err());
            latest.attempted = Some(began);
            match fetched {
                // The old ones remember the tokens that they have verified.
                Ok(keys) if latest.keys.as_ref().is_some_and(|old| old.same_as(&keys)) => {}
                Ok(keys) => latest.keys = Some(Arc::new(keys)),
                Err(_) if failed_before => {}
                Err(cause) => tracing::warn!("cannot get the issuer's signing keys: {cause}; trying again"),
            }
        });
        tokio::time::sleep_until(began + FETCH_GAP).await;
        tokio::time::timeout_at(began + pause, wanted.notified()).await.ok();
    }
}

async fn fetch_keys(client: &reqwest::Client, settings: &Auth, known: &mut Option<SecureUrl>) -> Result<Keys, String> {
    // Taken, so that after a failure it is discovered again.
    let url = match known.take().or_else(|| settings.jwks_url.clone()) {
        Some(url) => url,
        None => discover(client, &settings.issuer).await?,
    };
    let keys = Keys::new(&document(client, url.as_str()).await?, settings);
    let keys = keys.ok_or_else(|| format!("{} lists no RSA, EC or Ed25519 signing key", url.as_str()))?;
    *known = Some(url);
    Ok(keys)
}

/// Tries the places that the MCP specification lists, in its order.
async fn discover(client: &reqwest::Client, issuer: &SecureUrl) -> Result<SecureUrl, String> {
    let (origin, path) = (issuer.url().origin().ascii_serialization(), issuer.url().path().trim_end_matches('/'));
    let mut places = vec![
        format!("{origin}/.well-known/oauth-authorization-server{path}"),
        format!("{origin}/.well-known/openid-configuration{path}"),
        format!("{origin}{path}/.well-known/openid-configuration"),
    ];
    places.dedup();
    let mut causes = Vec::new();
    for place in places {
        causes.push(match document(client, &place).await {
            Ok(metadata) if metadata["issuer"] != issuer.as_str() => {
                let named = metadata["issuer"].to_string();
                format!("{place} names the issuer {}, which `auth.issuer` must equal exactly", shortened(&named, 200))
            }
            Ok(metadata) => match metadata["jwks_uri"].as_str() {
                Some(url) => return SecureUrl::try_from(url.to_owned()),
                None => format!("{place} has no `jwks_uri`"),
            },
            Err(cause) => cause,
        });
    }
    Err(format!("{}; check `auth.issuer`, or set `auth.jwks_url`", causes.join("; ")))
}

async fn document(client: &reqwest::Client, url: &str) -> Result<Value, String> {
    let failed = |error: reqwest::Error| {
        let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
        format!("{url} failed ({})", causes.last().unwrap_or(&error))
    };
    let mut response = client.get(url).send().await.map_err(failed)?;
    if !response.status().is_success() {
        return Err(format!("{url} answered {}", response.status()));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        body.extend_from_slice(&chunk);
        if body.len() > DOCUMENT_BYTES {
            return Err(format!("{url} sent more than {DOCUMENT_BYTES} bytes"));
        }
    }
    serde_json::from_slice(&body).map_err(|error| format!("{url} did not send JSON ({error})"))
}
