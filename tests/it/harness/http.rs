//! Plain HTTP requests, and MCP's Streamable HTTP on top of them.

use std::io::{BufRead, BufReader};
use std::sync::{Arc, OnceLock};

use super::mailbox::Mailbox;
use super::*;

/// A response whose body has not been read yet.
pub struct HttpReply(ureq::http::Response<ureq::Body>);

/// Sends one request. A later header replaces an earlier one of the same name, and an empty value removes it.
pub fn http(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> HttpReply {
    try_http(method, url, headers, body).unwrap_or_else(|error| panic!("{method} {url} failed: {error}"))
}

fn try_http(method: &str, url: &str, headers: &[(&str, &str)], body: &str) -> Result<HttpReply, ureq::Error> {
    let mut request = ureq::http::Request::builder().method(method).uri(url).body(body)?;
    for (name, value) in headers {
        let name: ureq::http::HeaderName = name.parse().unwrap();
        match *value {
            "" => request.headers_mut().remove(name),
            _ => request.headers_mut().insert(name, value.parse().unwrap()),
        };
    }
    let config = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).max_redirects(0);
    config.timeout_global(Some(PATIENCE)).build().new_agent().run(request).map(HttpReply)
}

impl HttpReply {
    pub fn status(&self) -> u16 {
        self.0.status().as_u16()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.0.headers().get(name)?.to_str().ok()
    }

    pub fn text(self) -> String {
        std::io::read_to_string(self.0.into_body().into_reader()).unwrap()
    }

    /// The body's JSON messages as they arrive, whether it is one document or a stream of events.
    pub fn messages(self) -> impl Iterator<Item = Value> {
        let lines = BufReader::new(self.0.into_body().into_reader()).lines().map_while(Result::ok);
        lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data:").unwrap_or(&line)).ok())
    }
}

#[derive(Clone)]
pub(super) struct HttpLink {
    url: String,
    authorization: String,
    revision: String,
    session: Arc<OnceLock<String>>,
    inbox: Arc<Mailbox<Value>>,
}

impl HttpLink {
    pub fn new(url: &str, token: Option<&str>, revision: &str, inbox: Arc<Mailbox<Value>>) -> Self {
        let authorization = token.map(|token| format!("Bearer {token}")).unwrap_or_default();
        Self { url: url.to_owned(), authorization, revision: revision.to_owned(), session: Arc::default(), inbox }
    }

    /// Requests return at once, as they do on stdio. Other messages are accepted before this returns.
    pub fn post(&self, message: &Value) {
        let is_request = message.get("id").is_some() && message.get("method").is_some();
        let (link, message) = (self.clone(), message.clone());
        let exchange = std::thread::spawn(move || {
            let fail = |code: u16, text: String| {
                link.inbox.deliver(json!({ "id": message["id"], "error": { "code": code, "message": text } }));
            };
            match link.exchange("POST", &message) {
                Ok(reply) if reply.status() < 300 => reply.messages().for_each(|message| link.inbox.deliver(message)),
                Ok(reply) => match (reply.status(), reply.text()) {
                    (_, text) if text.contains(&format!("\"id\":{}", message["id"])) => {
                        link.inbox.deliver(serde_json::from_str(&text).unwrap());
                    }
                    (status, text) => fail(status, text),
                },
                Err(error) => fail(0, error.to_string()),
            }
        });
        if !is_request {
            exchange.join().unwrap();
        }
    }

    /// Opens the stream on which a session hears of changes.
    pub fn open_stream(&self) {
        let (reply, inbox) = (self.exchange("GET", &Value::Null).unwrap(), Arc::clone(&self.inbox));
        assert_eq!(reply.status(), 200);
        std::thread::spawn(move || reply.messages().for_each(|message| inbox.deliver(message)));
    }

    fn exchange(&self, method: &str, message: &Value) -> Result<HttpReply, ureq::Error> {
        let mut headers = vec![
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
            ("authorization", &self.authorization),
            ("mcp-protocol-version", &self.revision),
            ("mcp-session-id", self.session.get().map_or("", String::as_str)),
        ];
        if self.revision == MODERN {
            let name = ["name", "uri", "taskId"].iter().find_map(|key| message["params"][key].as_str());
            headers.push(("mcp-method", message["method"].as_str().unwrap_or_default()));
            headers.push(("mcp-name", name.unwrap_or_default()));
        }
        let body = if message.is_null() { String::new() } else { message.to_string() };
        let reply = try_http(method, &self.url, &headers, &body)?;
        if let Some(session) = reply.header("mcp-session-id") {
            self.session.get_or_init(|| session.to_owned());
        }
        Ok(reply)
    }
}
