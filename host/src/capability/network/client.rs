//! One component's pooled HTTP clients, which connect only to addresses that it may reach.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper_util::client::proxy::matcher::Matcher;
use parking_lot::Mutex;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use rustls_platform_verifier::ConfigVerifierExt;
use tokio::sync::OnceCell;

use super::address;
use crate::config::HostPattern;

const MAX_CLIENTS: usize = 16;

/// A builder whose TLS works. For the host's own requests; a guest's go through [`Network`].
pub fn http_client() -> reqwest::ClientBuilder {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far smaller than aws-lc to build")]
    let provider = rustls::crypto::ring::default_provider();
    // It fails only if it is installed already.
    _ = provider.install_default();
    reqwest::Client::builder()
}

#[derive(Debug, thiserror::Error)]
pub enum LookupError {
    #[error("{0} is not granted")]
    Prohibited(SocketAddr),
    #[error(transparent)]
    Failed(#[from] std::io::Error),
}

/// A resolver is not told the port, and grants depend on it, so each port has its own client.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Route {
    pub port: u16,
    pub is_tls: bool,
    pub proxy: Option<Proxy>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Proxy {
    url: String,
    authorization: Option<http::HeaderValue>,
}

pub struct Network {
    pub grants: Arc<[HostPattern]>,
    clients: Mutex<HashMap<Route, reqwest::Client>>,
}

impl Network {
    pub fn new(grants: Vec<HostPattern>) -> Self {
        Self { grants: grants.into(), clients: Mutex::default() }
    }

    /// The system's proxy for this URL. The settings are read again now and then, since a laptop changes networks.
    pub fn proxy(uri: &http::Uri) -> Option<Proxy> {
        static SYSTEM: Mutex<Option<(Instant, Matcher)>> = Mutex::new(None);
        // The matcher does not read macOS's list of exceptions, which holds these by default.
        if cfg!(target_os = "macos") && matches!(uri.host(), Some("localhost" | "127.0.0.1" | "[::1]")) {
            return None;
        }
        let mut system = SYSTEM.lock();
        system.take_if(|(read, _)| read.elapsed() > Duration::from_secs(10));
        let proxy = system.get_or_insert_with(|| (Instant::now(), Matcher::from_system())).1.intercept(uri)?;
        Some(Proxy { url: proxy.uri().to_string(), authorization: proxy.basic_auth().cloned() })
    }

    pub async fn client(&self, route: Route) -> Result<reqwest::Client, String> {
        if let Some(client) = self.clients.lock().get(&route) {
            return Ok(client.clone());
        }
        // The guest follows redirects itself, so each hop is checked like a first request.
        let builder = http_client().redirect(reqwest::redirect::Policy::none());
        let builder = builder.pool_max_idle_per_host(8).pool_idle_timeout(Duration::from_secs(30));
        let builder = match route.is_tls || route.proxy.is_some() {
            true => builder.tls_backend_preconfigured(system_trust().await?),
            false => builder.tls_certs_only([]),
        };
        let builder = match &route.proxy {
            // Named, so that the client cannot decide to connect directly, with no resolver to check it.
            Some(Proxy { url, authorization }) => {
                let proxy =
                    reqwest::Proxy::all(url).map_err(|error| format!("cannot use the system's proxy: {error}"))?;
                builder.proxy(authorization.iter().cloned().fold(proxy, reqwest::Proxy::custom_http_auth))
            }
            None => builder.no_proxy().dns_resolver(CheckedResolver { grants: self.grants.clone(), port: route.port }),
        };
        let client = builder.build().map_err(|error| error.to_string())?;
        let mut clients = self.clients.lock();
        if clients.len() >= MAX_CLIENTS {
            clients.clear();
        }
        Ok(clients.entry(route).or_insert(client).clone())
    }
}

/// Reading the system's certificates takes milliseconds, so it happens once, on first use.
async fn system_trust() -> Result<rustls::ClientConfig, String> {
    static TRUST: OnceCell<rustls::ClientConfig> = OnceCell::const_new();
    let load = || async {
        let loaded = tokio::task::spawn_blocking(rustls::ClientConfig::with_platform_verifier).await;
        loaded
            .map_err(|error| error.to_string())?
            .map_err(|error| format!("cannot use the system's certificates: {error}"))
    };
    TRUST.get_or_try_init(load).await.cloned()
}

/// The addresses of `name`, split into those that may be reached and those that may not.
pub async fn look_up(
    grants: &[HostPattern],
    name: &str,
    port: u16,
) -> std::io::Result<(Vec<SocketAddr>, Vec<SocketAddr>)> {
    let addresses = tokio::net::lookup_host((name, port)).await?;
    Ok(addresses.partition(|found| address::is_allowed(grants, found.ip(), port)))
}

/// The connection goes to an address from here, so a name cannot change between the check and its use.
struct CheckedResolver {
    grants: Arc<[HostPattern]>,
    port: u16,
}

impl Resolve for CheckedResolver {
    fn resolve(&self, name: Name) -> Resolving {
        let (grants, port) = (self.grants.clone(), self.port);
        Box::pin(async move {
            let (allowed, prohibited) = look_up(&grants, name.as_str(), port).await.map_err(LookupError::Failed)?;
            match prohibited.first() {
                Some(address) if allowed.is_empty() => Err(LookupError::Prohibited(*address).into()),
                _ => Ok(Box::new(allowed.into_iter()) as Addrs),
            }
        })
    }
}
