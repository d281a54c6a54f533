//! The tables that shape the whole server. They are read once, at start.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use url::{Host, Url};

use super::{Size, Span};

const fn count(n: u32) -> NonZeroU32 {
    NonZeroU32::new(n).expect("a default is not zero")
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Server {
    pub calls: NonZeroU32,
    pub calls_per_component: NonZeroU32,
    pub queue: NonZeroU32,
    pub kept_instances: NonZeroU32,
    /// Guest memory, all instances together.
    pub memory: Size,
    pub request: Size,
    pub compile_timeout: Span,
    /// Holds the key that seals a call's state. Replicas need the same one.
    pub sealing_key_file: Option<PathBuf>,
}

impl Default for Server {
    fn default() -> Self {
        Self {
            calls: count(64),
            calls_per_component: count(32),
            queue: count(1024),
            kept_instances: count(128),
            memory: Size::mib(2048),
            request: Size::mib(16),
            compile_timeout: Span(Duration::from_secs(300)),
            sealing_key_file: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Http {
    /// Names that clients may use for this server, beside loopback and the address that it listens on.
    pub hosts: Vec<super::HostPattern>,
    /// Web pages that may call it, beside those on loopback.
    pub origins: Vec<String>,
    pub sessions: NonZeroU32,
    pub connections: NonZeroU32,
    /// How long calls and tasks may go on after a signal to stop.
    pub drain: Span,
    /// Whether to count calls and serve `/metrics`.
    pub metrics: bool,
}

impl Default for Http {
    fn default() -> Self {
        // A little over the default limit on a call.
        let drain = Span(Duration::from_secs(32));
        Self {
            hosts: Vec::new(),
            origins: Vec::new(),
            sessions: count(1024),
            connections: count(2048),
            drain,
            metrics: true,
        }
    }
}

/// Makes the server an OAuth resource server.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Auth {
    pub issuer: SecureUrl,
    /// This server's public URL, which a token must name as its audience.
    pub audience: SecureUrl,
    /// Without one, it is discovered from the issuer.
    pub jwks_url: Option<SecureUrl>,
    /// How long a key that the issuer has withdrawn may still be trusted.
    #[serde(default = "five_minutes")]
    pub key_refresh: Span,
    /// For each caller.
    pub requests_per_minute: Option<NonZeroU32>,
}

fn five_minutes() -> Span {
    Span(Duration::from_secs(300))
}

/// A URL whose traffic nobody on the network can read or change: HTTPS, or HTTP on loopback.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct SecureUrl {
    text: String,
    url: Url,
}

impl SecureUrl {
    /// As it was written, which is how OAuth compares an issuer or an audience.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn url(&self) -> &Url {
        &self.url
    }
}

impl TryFrom<String> for SecureUrl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_secure = |url: &Url| match (url.scheme(), url.host()) {
            ("https", _) | ("http", Some(Host::Domain("localhost"))) => true,
            ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
            ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
            _ => false,
        };
        match Url::parse(&text).ok().filter(|url| is_secure(url) && url.fragment().is_none()) {
            Some(url) => Ok(Self { text, url }),
            None => Err(format!("{text:?} must be an https:// URL with no `#`; http:// is allowed only on loopback")),
        }
    }
}
