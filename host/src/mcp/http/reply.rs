//! The three shapes of an HTTP reply: a refusal, one JSON message, and a stream of events.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};

use crate::mcp::message::{self, Id, RpcError};
use crate::mcp::outbox::Letters;

/// Keeps proxies from closing a quiet stream, and shows when its client has gone.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// A request that no method handled.
pub struct Refusal(Box<Response>);

impl Refusal {
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self::of(status, None, &RpcError::new(RpcError::INVALID_REQUEST, message))
    }

    pub fn of(status: StatusCode, id: Option<&Id>, error: &RpcError) -> Self {
        Self(json(status, message::failure(id, error)).into())
    }

    pub fn with_header(mut self, name: HeaderName, value: HeaderValue) -> Self {
        self.0.headers_mut().insert(name, value);
        self
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        *self.0
    }
}

pub fn json(status: StatusCode, json: String) -> Response {
    (status, [(header::CONTENT_TYPE, HeaderValue::from_static("application/json"))], Body::from(json)).into_response()
}

/// Sends `first` and then the letters, until every outbox is gone. `held` is dropped when the stream is.
pub fn events(first: Option<String>, letters: Letters, held: impl Send + 'static) -> Response {
    let event = |json: &str| format!("event: message\ndata: {json}\n\n");
    // Some proxies hold the headers back until the body starts.
    let opening = first.map_or_else(|| ":\n\n".into(), |json| event(&json));
    let rest = stream::unfold((letters, held), move |(mut letters, held)| async move {
        let text = match tokio::time::timeout(KEEP_ALIVE, letters.recv()).await {
            Ok(letter) => event(&letter?.json),
            Err(_) => ":\n\n".into(),
        };
        Some((text, (letters, held)))
    });
    let body = Body::from_stream(stream::iter([opening]).chain(rest).map(Ok::<_, Infallible>));
    let headers = [("content-type", "text/event-stream"), ("cache-control", "no-store"), ("x-accel-buffering", "no")];
    (headers, body).into_response()
}
