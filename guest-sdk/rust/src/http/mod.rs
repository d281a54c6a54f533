//! Sends HTTP requests to hosts that the user has granted.
//!
//! ```no_run
//! # use mcp_wasm_sdk::prelude::*;
//! let forecast: Value = http::get("https://api.example.com/forecast").query("city", "São Paulo").json()?;
//! http::post("https://api.example.com/notes").bearer("token").json_body(&json!({ "text": "hi" }))?.text()?;
//! # Ok::<(), mcp_wasm_sdk::Error>(())
//! ```
//!
//! [`Request::json`], [`Request::text`] and [`Request::bytes`] fail unless the status is 2xx; [`Request::send`]
//! returns any response. Redirects are followed, and each new host needs its own grant.

mod url;
#[cfg(target_family = "wasm")]
mod wasi;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::url::Url;
use crate::uri_encode;

const MAX_REDIRECTS: usize = 10;
/// Any other header may hold a credential, so it does not follow a redirect to another origin.
const HARMLESS_HEADERS: [&str; 4] = ["accept", "accept-language", "content-type", "user-agent"];
/// Some APIs refuse a request that has none.
const USER_AGENT: &str = concat!("mcp-wasm-sdk/", env!("CARGO_PKG_VERSION"));

/// Starts a GET request.
pub fn get(url: &str) -> Request {
    request("GET", url)
}

/// Starts a POST request.
pub fn post(url: &str) -> Request {
    request("POST", url)
}

/// Starts a request with any method.
pub fn request(method: &str, url: &str) -> Request {
    let headers = vec![("user-agent".to_owned(), USER_AGENT.to_owned())];
    Request { method: method.to_ascii_uppercase(), url: url.to_owned(), headers, body: Vec::new(), limit: usize::MAX }
}

/// A request that has not been sent yet.
#[derive(Clone, Debug)]
#[must_use = "nothing is sent until `send`, `json`, `text` or `bytes`"]
pub struct Request {
    /// In upper case.
    pub method: String,
    /// With its query.
    pub url: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    /// Empty for none.
    pub body: Vec<u8>,
    limit: usize,
}

impl Request {
    /// Adds a query parameter. The name and the value are encoded, so they may hold anything.
    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        self.url.truncate(self.url.find('#').unwrap_or(self.url.len()));
        let separator = if self.url.contains('?') { "&" } else { "?" };
        self.url.extend([separator, &uri_encode(name), "=", &uri_encode(&value.to_string())]);
        self
    }

    /// Sets a header, replacing any of that name.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.retain(|(known, _)| !known.eq_ignore_ascii_case(name));
        self.headers.push((name.to_ascii_lowercase(), value.to_owned()));
        self
    }

    /// Signs in with a bearer token.
    pub fn bearer(self, token: &str) -> Self {
        self.header("authorization", &format!("Bearer {token}"))
    }

    /// Sets the body and its content type.
    pub fn body(self, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..self.header("content-type", content_type) }
    }

    /// Sets a JSON body.
    pub fn json_body(self, value: &impl Serialize) -> Result<Self> {
        Ok(self.body("application/json", serde_json::to_vec(value)?))
    }

    /// Reads at most this many bytes of the response's body; see [`Response::is_cut`].
    pub fn limit(self, bytes: usize) -> Self {
        Self { limit: bytes, ..self }
    }

    /// Sends the request, and returns the response whatever its status.
    pub fn send(mut self) -> Result<Response> {
        let mut url = Url::parse(&self.url)?;
        for _ in 0..=MAX_REDIRECTS {
            self.url = url.to_string();
            #[cfg(target_family = "wasm")]
            let response = wasi::exchange(&self, &url);
            #[cfg(not(target_family = "wasm"))]
            let response = crate::testing::exchange(&self);
            let mut response = response.with_context(|| format!("the request to {} failed", url.authority()))?;

            let Some(location) = response.redirect() else {
                response.is_cut = response.body.len() > self.limit;
                response.body.truncate(self.limit);
                return Ok(Response { url: self.url, ..response });
            };
            let next = url.join(location).with_context(|| format!("{} sent a bad redirect", url.authority()))?;
            if !next.has_origin_of(&url) {
                self.headers.retain(|(name, _)| HARMLESS_HEADERS.contains(&name.as_str()));
            }
            if (response.status == 303 && self.method != "HEAD") || (response.status < 303 && self.method == "POST") {
                self.headers.retain(|(name, _)| name != "content-type");
                (self.method, self.body) = ("GET".to_owned(), Vec::new());
            }
            url = next;
        }
        bail!("{} redirected more than {MAX_REDIRECTS} times", url.authority())
    }

    /// Sends the request, and returns the body of a successful response.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let limit = self.limit;
        let response = self.send()?.successful()?;
        ensure!(!response.is_cut, "the response is longer than the limit of {limit} bytes");
        Ok(response.body)
    }

    /// As [`Self::bytes`], for UTF-8 text.
    pub fn text(self) -> Result<String> {
        String::from_utf8(self.bytes()?).context("the response is not UTF-8 text; read it with `bytes`")
    }

    /// As [`Self::bytes`], for JSON.
    pub fn json<T: DeserializeOwned>(mut self) -> Result<T> {
        if !self.headers.iter().any(|(name, _)| name == "accept") {
            self = self.header("accept", "application/json");
        }
        parse_json(&self.bytes()?)
    }
}

fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    serde_json::from_slice(json).context("the response is not the expected JSON")
}

/// A response, read to its end or to the request's limit.
#[derive(Clone, Debug, Default)]
pub struct Response {
    /// Such as 200.
    pub status: u16,
    /// Where it came from, after redirects.
    pub url: String,
    /// As the server sent them.
    pub headers: Vec<(String, String)>,
    /// The bytes of the body.
    pub body: Vec<u8>,
    /// Whether the body went on beyond [`Request::limit`].
    pub is_cut: bool,
}

impl Response {
    /// The first header of this name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    /// Reads the body as JSON.
    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        parse_json(&self.body)
    }

    /// Fails unless the status is 2xx, quoting the start of the body, where APIs say what was wrong.
    pub fn successful(self) -> Result<Self> {
        if (200..300).contains(&self.status) {
            return Ok(self);
        }
        let start = String::from_utf8_lossy(&self.body[..self.body.len().min(500)]);
        let separator = if start.trim().is_empty() { "" } else { ": " };
        bail!("the server answered with status {}{separator}{}", self.status, start.trim())
    }

    fn redirect(&self) -> Option<&str> {
        self.header("location").filter(|_| matches!(self.status, 301..=303 | 307 | 308))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Redirects `/start` as told, and describes any other request in its body.
    fn after_redirect(status: u16, location: &'static str) -> String {
        crate::testing::serve_http(move |request| {
            if request.url.ends_with("/start") {
                return Response { status, headers: vec![("Location".into(), location.into())], ..Response::default() };
            }
            let has_key = request.headers.iter().any(|(name, _)| name == "x-api-key");
            let body = format!("{} {} key={has_key} body={}", request.method, request.url, request.body.len());
            Response { status: 200, body: body.into(), ..Response::default() }
        });
        let sent = post("https://a.example/v1/start").header("X-Api-Key", "k").body("text/plain", "abc").text();
        sent.unwrap_or_else(|error| format!("{error:#}"))
    }

    #[test]
    fn a_redirect_keeps_credentials_only_within_the_origin() {
        assert_eq!(after_redirect(307, "../v2/é d"), "POST https://a.example/v2/%C3%A9%20d key=true body=3");
        assert_eq!(after_redirect(302, "//b.example"), "GET https://b.example key=false body=0");
        assert_eq!(after_redirect(303, "http://a.example/"), "GET http://a.example/ key=false body=0");
    }

    #[test]
    fn a_redirect_loop_or_to_another_scheme_is_an_error() {
        assert_eq!(after_redirect(308, "/start"), "a.example redirected more than 10 times");
        assert!(after_redirect(302, "file:///x").starts_with("a.example sent a bad redirect"));
    }

    #[test]
    fn text_stays_text_in_a_query() {
        let request = get("https://a.example/?x=1#top").query("q", "a&b=c #d").query("n", 2);
        assert_eq!(request.url, "https://a.example/?x=1&q=a%26b%3Dc%20%23d&n=2");
    }
}
