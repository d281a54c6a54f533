//! An MCP client for either era and transport. Messages stay plain JSON, so tests see what was really sent.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use super::http::HttpLink;
use super::mailbox::Mailbox;
use super::*;

/// What a client says about itself.
#[derive(Clone)]
pub struct Peer {
    pub revision: String,
    pub capabilities: Value,
}

impl Peer {
    pub fn new(revision: &str) -> Self {
        Self { revision: revision.to_owned(), capabilities: json!({}) }
    }

    /// A request, with the `_meta` that the stateless revision wants. Keys that `params` already has are kept.
    pub fn request(&self, id: impl Into<Value>, method: &str, mut params: Value) -> Value {
        if self.revision == MODERN && params.is_object() {
            for (key, value) in
                [("protocolVersion", json!(self.revision)), ("clientCapabilities", self.capabilities.clone())]
            {
                let slot = &mut params["_meta"][format!("io.modelcontextprotocol/{key}")];
                if slot.is_null() {
                    *slot = value;
                }
            }
        }
        json!({ "jsonrpc": "2.0", "id": id.into(), "method": method, "params": params })
    }

    /// The method and parameters that open a conversation.
    pub fn greeting(&self) -> (&'static str, Value) {
        if self.revision == MODERN {
            return ("server/discover", json!({}));
        }
        let info = json!({ "name": "tests", "version": "1" });
        (
            "initialize",
            json!({ "protocolVersion": self.revision, "capabilities": self.capabilities, "clientInfo": info }),
        )
    }
}

enum Link {
    Stdio(Mutex<Option<File>>),
    Http(HttpLink),
}

/// Several threads may use one client at once.
pub struct Client {
    pub peer: Peer,
    link: Link,
    inbox: Arc<Mailbox<Value>>,
    last_id: AtomicU64,
}

impl Client {
    pub fn over_stdio(input: File, output: File, peer: Peer) -> Self {
        let inbox = Mailbox::new();
        inbox.fill_from(output, |line| serde_json::from_str(line).unwrap_or_else(|_| json!({ "notJson": line })));
        Self { peer, link: Link::Stdio(Mutex::new(Some(input))), inbox, last_id: AtomicU64::new(0) }
    }

    /// An HTTP error without a JSON-RPC body arrives as an error whose code is the status.
    pub fn over_http(url: &str, token: Option<&str>, peer: Peer) -> Self {
        let inbox = Mailbox::new();
        let link = Link::Http(HttpLink::new(url, token, &peer.revision, Arc::clone(&inbox)));
        Self { peer, link, inbox, last_id: AtomicU64::new(0) }
    }

    /// Opens the conversation and gives the server's description of itself.
    #[track_caller]
    pub fn handshake(&self) -> Value {
        let (method, params) = self.peer.greeting();
        let description = self.result(method, params);
        if self.peer.revision != MODERN {
            self.notify("notifications/initialized", json!({}));
        }
        description
    }

    pub fn send(&self, message: &Value) {
        match &self.link {
            Link::Stdio(_) => self.send_bytes(format!("{message}\n")),
            Link::Http(link) => link.post(message),
        }
    }

    /// Writes exactly these bytes to stdin.
    pub fn send_bytes(&self, bytes: impl AsRef<[u8]>) {
        self.stdin().lock().unwrap().as_ref().unwrap().write_all(bytes.as_ref()).expect("the server closed its stdin");
    }

    pub fn close_stdin(&self) {
        self.stdin().lock().unwrap().take();
    }

    fn stdin(&self) -> &Mutex<Option<File>> {
        let Link::Stdio(input) = &self.link else { panic!("this client speaks HTTP") };
        input
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    /// Sends a request without waiting, and gives its id.
    pub fn begin(&self, method: &str, params: Value) -> u64 {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed) + 1;
        self.send(&self.peer.request(id, method, params));
        id
    }

    /// Waits for a message, and removes it from the inbox.
    #[track_caller]
    pub fn take(&self, what: &str, matches: impl Fn(&Value) -> bool) -> Value {
        match self.inbox.wait(|messages| Some(messages.remove(messages.iter().position(&matches)?))) {
            Some(message) => message,
            None => panic!("never received {what}; unread: {}", tail(&json!(self.unread()).to_string())),
        }
    }

    /// The messages that have arrived and were not taken, in order.
    pub fn unread(&self) -> Vec<Value> {
        self.inbox.snapshot()
    }

    /// Waits for the whole response to a request.
    #[track_caller]
    pub fn response(&self, id: impl Into<Value>) -> Value {
        let id = id.into();
        self.take(&format!("response {id}"), |message| {
            message.is_object() && message["id"] == id && message.get("method").is_none()
        })
    }

    /// Waits for a notification or a request from the server.
    #[track_caller]
    pub fn incoming(&self, method: &str) -> Value {
        self.take(method, |message| message["method"] == method)
    }

    /// Answers a request from the server.
    pub fn answer(&self, request: &Value, result: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "id": request["id"], "result": result }));
    }

    /// Sends a request and gives the whole response.
    #[track_caller]
    pub fn request(&self, method: &str, params: Value) -> Value {
        self.response(self.begin(method, params))
    }

    /// Sends a request that must succeed.
    #[track_caller]
    pub fn result(&self, method: &str, params: Value) -> Value {
        part(self.request(method, params), "result")
    }

    /// Sends a request that must get a JSON-RPC error.
    #[track_caller]
    pub fn error(&self, method: &str, params: Value) -> Value {
        part(self.request(method, params), "error")
    }

    pub fn begin_call(&self, tool: &str, arguments: Value) -> u64 {
        self.begin("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    #[track_caller]
    pub fn finish_call(&self, id: impl Into<Value>) -> ToolResult {
        ToolResult(part(self.response(id), "result"))
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> ToolResult {
        self.finish_call(self.begin_call(tool, arguments))
    }

    pub fn cancel(&self, id: u64) {
        self.notify("notifications/cancelled", json!({ "requestId": id }));
    }

    /// The published definitions, as an array.
    #[track_caller]
    pub fn tools(&self) -> Value {
        let (mut tools, mut params) = (Vec::new(), json!({}));
        loop {
            let page = self.result("tools/list", params);
            tools.extend_from_slice(page["tools"].as_array().unwrap());
            let Some(cursor) = page.get("nextCursor") else { return tools.into() };
            params = json!({ "cursor": cursor });
        }
    }

    #[track_caller]
    pub fn tool_names(&self) -> Vec<String> {
        strings(&self.tools(), "name")
    }

    /// One published definition.
    #[track_caller]
    pub fn tool(&self, name: &str) -> Value {
        let tools = self.tools();
        let found = tools.as_array().unwrap().iter().find(|tool| tool["name"] == name);
        found.unwrap_or_else(|| panic!("no tool `{name}` among {:?}", strings(&tools, "name"))).clone()
    }

    /// The first contents of a resource.
    #[track_caller]
    pub fn read(&self, uri: &str) -> Value {
        self.result("resources/read", json!({ "uri": uri }))["contents"][0].take()
    }

    /// The status resource, parsed.
    #[track_caller]
    pub fn status(&self) -> Value {
        serde_json::from_str(self.read("mcp-wasm-host://status")["text"].as_str().unwrap()).unwrap()
    }

    /// Does what this era and transport need in order to hear of list changes, and of updates to `uris`.
    #[track_caller]
    pub fn listen(&self, uris: &[&str]) {
        if self.peer.revision == MODERN {
            let wanted = json!({
                "toolsListChanged": true, "promptsListChanged": true, "resourcesListChanged": true,
                "resourceSubscriptions": uris,
            });
            self.begin("subscriptions/listen", json!({ "notifications": wanted }));
            self.incoming("notifications/subscriptions/acknowledged");
            return;
        }
        if let Link::Http(link) = &self.link {
            link.open_stream();
        }
        for uri in uris {
            self.result("resources/subscribe", json!({ "uri": uri }));
        }
    }
}

#[track_caller]
fn part(mut response: Value, key: &str) -> Value {
    assert!(response.get(key).is_some(), "expected `{key}` in {}", tail(&response.to_string()));
    response[key].take()
}
