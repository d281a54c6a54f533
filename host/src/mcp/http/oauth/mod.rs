//! Makes the HTTP server an OAuth resource server: a bearer token goes in, and a caller or a rejection comes out.

mod issuer;
mod keys;
mod rate;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::{HeaderValue, StatusCode, header};
use issuer::Issuer;
use rate::RateLimit;
use serde_json::{Value, json};

use super::reply::Refusal;
use crate::config::Auth;
use crate::tool::Caller;

/// Where RFC 9728 puts a resource's metadata. The resource's own path follows it.
pub const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// The messages also travel in a quoted header parameter, so they hold no quotes and nothing from the token.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Rejection {
    #[error("this server needs an OAuth access token; sign in, and send it as Authorization: Bearer TOKEN")]
    NoToken,
    #[error("the access token {0}")]
    BadToken(&'static str),
    #[error("the access token lacks the scope {0}; ask the issuer for one that has it")]
    LacksScope(&'static str),
    #[error("you have sent more requests than `auth.requests_per_minute` allows; try again in {0} s")]
    TooMany(u64),
    #[error("the server cannot get the issuer's signing keys; try again shortly, or tell the server's operator")]
    NoKeys,
}

pub struct OAuth {
    settings: Auth,
    metadata_url: String,
    issuer: Issuer,
    rate: Option<RateLimit>,
}

impl OAuth {
    /// Begins to fetch the issuer's keys, without waiting for them.
    pub fn start(settings: &Auth) -> reqwest::Result<Self> {
        let resource = settings.audience.url();
        let (origin, path) = (resource.origin().ascii_serialization(), resource.path().trim_end_matches('/'));
        Ok(Self {
            settings: settings.clone(),
            metadata_url: format!("{origin}{METADATA_PATH}{path}"),
            issuer: Issuer::follow(settings.clone())?,
            rate: settings.requests_per_minute.map(RateLimit::new),
        })
    }

    /// The name by which clients reach this server.
    pub fn host(&self) -> Option<url::Host> {
        self.settings.audience.url().host().map(|host| host.to_owned())
    }

    /// Whether any token could be checked yet.
    pub fn has_keys(&self) -> bool {
        self.issuer.has_keys()
    }

    pub async fn admit(&self, token: Option<&str>) -> Result<Arc<Caller>, Rejection> {
        self.issuer.verify(token.ok_or(Rejection::NoToken)?).await
    }

    /// Counts requests against their caller's rate.
    pub fn count(&self, caller: &Caller, requests: usize) -> Result<(), Rejection> {
        let seconds = |wait: Duration| Rejection::TooMany(wait.as_secs() + 1);
        let Some(rate) = &self.rate else { return Ok(()) };
        (0..requests).try_for_each(|_| rate.take(&caller.id, Instant::now())).map_err(seconds)
    }

    /// The document that tells a client where to sign in. It asks for `scopes`, and the issuer decides which it gets.
    pub fn metadata(&self, scopes: &BTreeSet<&String>) -> Value {
        let mut metadata = json!({
            "resource": self.settings.audience.as_str(),
            "authorization_servers": [self.settings.issuer.as_str()],
            "bearer_methods_supported": ["header"],
        });
        if !scopes.is_empty() {
            metadata["scopes_supported"] = json!(scopes);
        }
        metadata
    }

    /// With the status and header from which a client works out its next step.
    pub fn refuse(&self, rejection: Rejection) -> Refusal {
        let challenge = |parameters: String| {
            (header::WWW_AUTHENTICATE, format!("Bearer {parameters}resource_metadata=\"{}\"", self.metadata_url))
        };
        let (status, (name, value)) = match rejection {
            Rejection::NoToken => (StatusCode::UNAUTHORIZED, challenge(String::new())),
            Rejection::BadToken(_) => (
                StatusCode::UNAUTHORIZED,
                challenge(format!("error=\"invalid_token\", error_description=\"{rejection}\", ")),
            ),
            Rejection::LacksScope(scope) => {
                (StatusCode::FORBIDDEN, challenge(format!("error=\"insufficient_scope\", scope=\"{scope}\", ")))
            }
            Rejection::TooMany(seconds) => (StatusCode::TOO_MANY_REQUESTS, (header::RETRY_AFTER, seconds.to_string())),
            Rejection::NoKeys => (StatusCode::SERVICE_UNAVAILABLE, (header::RETRY_AFTER, "5".into())),
        };
        let value = HeaderValue::try_from(value).expect("a URL and our own words are printable");
        Refusal::new(status, format!("Refused: {rejection}.")).with_header(name, value)
    }
}
