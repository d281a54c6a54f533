//! Decides whether a request may reach the server at all: `Host`, `Origin`, and who it is from.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use subtle::ConstantTimeEq;
use url::{Host, Url};

use super::oauth::OAuth;
use super::reply::Refusal;
use crate::config::{Folder, HostPattern, Http, disk};
use crate::tool::Caller;

pub enum Authentication {
    /// Only ever on loopback.
    None,
    Token(String),
    OAuth(Box<OAuth>),
}

/// The folder's bearer token, made on first use.
pub fn token(folder: &Folder) -> io::Result<String> {
    let file = folder.create_data_dir()?.join("http-token");
    disk::read_or_create_key(&file)
        .map_err(|error| io::Error::other(format!("cannot use the token in {file:?}: {error}")))
}

pub struct Guard {
    address: SocketAddr,
    hosts: Vec<HostPattern>,
    origins: Vec<String>,
    pub authentication: Authentication,
}

impl Guard {
    pub fn new(address: SocketAddr, config: &Http, authentication: Authentication) -> Self {
        let origins = config.origins.iter().map(|origin| origin.trim_end_matches('/').to_lowercase()).collect();
        Self { address, hosts: config.hosts.clone(), origins, authentication }
    }

    pub async fn admit(&self, headers: &HeaderMap) -> Result<Option<Arc<Caller>>, Refusal> {
        self.check_place(headers)?;
        let token = match &self.authentication {
            Authentication::None => return Ok(None),
            Authentication::Token(token) => token,
            Authentication::OAuth(oauth) => {
                return oauth.admit(bearer(headers)).await.map(Some).map_err(|rejection| oauth.refuse(rejection));
            }
        };
        if bearer(headers).is_some_and(|given| given.as_bytes().ct_eq(token.as_bytes()).into()) {
            return Ok(None);
        }
        let message = "Send `Authorization: Bearer` with the token that `mcp-wasm-host token` prints.";
        Err(Refusal::new(StatusCode::UNAUTHORIZED, message)
            .with_header(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
    }

    pub fn count(&self, caller: Option<&Caller>, requests: usize) -> Result<(), Refusal> {
        let (Authentication::OAuth(oauth), Some(caller)) = (&self.authentication, caller) else { return Ok(()) };
        oauth.count(caller, requests).map_err(|rejection| oauth.refuse(rejection))
    }

    /// Lets a trusted web page make the request, and read its response.
    pub fn allow_origin(&self, request: &HeaderMap, mut response: Response) -> Response {
        if let Some(origin) = request.get(header::ORIGIN).filter(|_| self.check_place(request).is_ok()) {
            let headers = response.headers_mut();
            headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
            let wanted = request.get(header::ACCESS_CONTROL_REQUEST_HEADERS);
            headers.extend(wanted.map(|wanted| (header::ACCESS_CONTROL_ALLOW_HEADERS, wanted.clone())));
            let fixed = [
                (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
                (header::ACCESS_CONTROL_EXPOSE_HEADERS, "Mcp-Session-Id, WWW-Authenticate, Retry-After"),
                (header::VARY, "Origin"),
            ];
            headers.extend(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));
        }
        response
    }

    /// A web page can reach loopback, under its own origin or under a name that it has pointed there.
    pub fn check_place(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        if !text(headers, header::HOST).is_some_and(|host| self.is_our_host(host)) {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "This `Host` is not allowed; add it to `http.hosts`."));
        }
        if headers.contains_key(header::ORIGIN)
            && !text(headers, header::ORIGIN).is_some_and(|origin| self.is_trusted_origin(origin))
        {
            return Err(Refusal::new(StatusCode::FORBIDDEN, "This `Origin` is not allowed; add it to `http.origins`."));
        }
        Ok(())
    }

    fn is_our_host(&self, authority: &str) -> bool {
        let Ok(authority) = authority.parse::<http::uri::Authority>() else { return false };
        let Ok(host) = Host::parse(authority.host()) else { return false };
        let is_bound = |address: std::net::IpAddr| self.address.ip().is_unspecified() || self.address.ip() == address;
        is_loopback(&host)
            || matches!(host, Host::Ipv4(address) if is_bound(address.into()))
            || matches!(host, Host::Ipv6(address) if is_bound(address.into()))
            || matches!(&self.authentication, Authentication::OAuth(oauth) if oauth.host().as_ref() == Some(&host))
            || self.hosts.iter().any(|allowed| allowed.matches(&host, authority.port_u16().unwrap_or(443)))
    }

    fn is_trusted_origin(&self, origin: &str) -> bool {
        let is_local =
            |url: Url| url.scheme().starts_with("http") && url.host().is_some_and(|host| is_loopback(&host.to_owned()));
        self.origins.contains(&origin.to_lowercase()) || Url::parse(origin).is_ok_and(is_local)
    }
}

fn is_loopback(host: &Host) -> bool {
    match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

fn text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
