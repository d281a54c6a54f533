//! `/mcp`: POST carries messages. In the older era, GET opens a stream of changes and DELETE ends the session.

use std::sync::Arc;
use std::task::Poll;

use axum::body::Body;
use axum::extract::Request;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::reply::{self, Refusal};
use super::sessions::Entry;
use super::{App, body, headers};
use crate::mcp::message::{Id, Incoming, RpcError};
use crate::mcp::outbox::{Letters, Outbox};
use crate::mcp::server;
use crate::mcp::session::{Peer, Session};
use crate::tool::Caller;

const SESSION: &str = "mcp-session-id";

pub async fn handle(app: Arc<App>, request: Request) -> Response {
    let (head, mut body) = request.into_parts();
    let response = route(&app, &head, &mut body).await;
    if response.is_err() {
        tokio::spawn(body::discard(body));
    }
    app.guard.allow_origin(&head.headers, response.into_response())
}

async fn route(app: &App, head: &Parts, body: &mut Body) -> Result<Response, Refusal> {
    let caller = app.guard.admit(&head.headers).await?;
    let session_id = head.headers.get(SESSION).map(|id| id.to_str().unwrap_or_default());
    match (head.method.clone(), session_id) {
        (Method::POST, _) => post(app, &head.headers, session_id, body, caller).await,
        (Method::GET, Some(id)) => Ok(stream_changes(app, find_session(app, id, caller.as_deref(), None)?, caller)),
        (Method::DELETE, Some(id)) => {
            find_session(app, id, caller.as_deref(), None)?;
            app.sessions.end(id);
            Ok(StatusCode::NO_CONTENT.into_response())
        }
        _ => Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "Use POST. GET and DELETE need an `Mcp-Session-Id`.")
            .with_header(header::ALLOW, HeaderValue::from_static("POST"))),
    }
}

fn find_session(app: &App, id: &str, caller: Option<&Caller>, request: Option<&Id>) -> Result<Arc<Entry>, Refusal> {
    let unknown = || RpcError::new(RpcError::INVALID_REQUEST, "This session has ended; send `initialize` again.");
    app.sessions.find(id, caller).ok_or_else(|| Refusal::of(StatusCode::NOT_FOUND, request, &unknown()))
}

async fn post(
    app: &App,
    headers: &HeaderMap,
    session_id: Option<&str>,
    body: &mut Body,
    caller: Option<Arc<Caller>>,
) -> Result<Response, Refusal> {
    let (incoming, ticket) = body::read(app, headers, body).await?;
    app.guard.count(caller.as_deref(), incoming.requests())?;
    let request = match &incoming {
        Incoming::Request(request) => Some(request),
        Incoming::Rejected { id, error } => return Err(Refusal::of(StatusCode::BAD_REQUEST, id.as_ref(), error)),
        Incoming::Blank => {
            return Err(Refusal::of(
                StatusCode::BAD_REQUEST,
                None,
                &RpcError::new(RpcError::PARSE, "The body is empty."),
            ));
        }
        _ => None,
    };
    let id = request.map(|request| &request.id);
    let refuse = |status, message: &str| Refusal::of(status, id, &RpcError::new(RpcError::INVALID_REQUEST, message));
    let is_stateless = match request {
        Some(request) => headers::is_stateless(&app.server, headers, request, caller.as_deref()).await,
        None => Ok(session_id.is_none() && matches!(incoming, Incoming::Notification { .. })),
    };
    let is_stateless = is_stateless.map_err(|error| Refusal::of(StatusCode::BAD_REQUEST, id, &error))?;
    let (new_id, session): (_, Arc<Session>) = match session_id {
        _ if is_stateless => (None, Arc::default()),
        _ if request.is_some_and(|request| request.method == "initialize") => {
            let opened = app.sessions.open(&app.server, caller.as_deref());
            let full = || {
                refuse(
                    StatusCode::SERVICE_UNAVAILABLE,
                    "Every session is in use; try again soon, or raise `http.sessions`.",
                )
            };
            opened.map(|(id, session)| (Some(id), session)).ok_or_else(full)?
        }
        Some(session_id) => (None, find_session(app, session_id, caller.as_deref(), id)?.session.clone()),
        None => {
            return Err(refuse(
                StatusCode::BAD_REQUEST,
                "Send `initialize` first, and then its `Mcp-Session-Id` with each request.",
            ));
        }
    };
    let (outbox, letters) = Outbox::open();
    let expects_answer = id.is_some();
    let peer = Peer { session, outbox, caller, is_in_burst: false, ticket: ticket.into() };
    let mut response = respond(app, incoming, peer, letters, is_stateless, expects_answer).await;
    if let Some(id) = new_id {
        response.headers_mut().insert(SESSION, id.try_into().expect("it is hex"));
    }
    Ok(response)
}

/// One JSON message if the answer is the first thing to send, and otherwise a stream that ends with it.
async fn respond(
    app: &App,
    incoming: Incoming,
    peer: Peer,
    mut letters: Letters,
    is_stateless: bool,
    expects_answer: bool,
) -> Response {
    let server = app.server.clone();
    let outbox = peer.outbox.clone();
    let mut answering = Box::pin(async move {
        let response = server.answer(incoming, &peer).await;
        // Here a client that does not read holds up only itself.
        response.map(|response| server::Response { slot: None, ..response })
    });
    let finish = |response: Option<server::Response>, letters| match response {
        Some(response) => reply::json(status(response.error_code, is_stateless), response.json),
        None if expects_answer => reply::events(None, letters, ()),
        None => StatusCode::ACCEPTED.into_response(),
    };
    let mut answer = match futures_util::poll!(&mut answering) {
        Poll::Ready(response) if letters.is_empty() => return finish(response, letters),
        Poll::Ready(response) => tokio::spawn(async { response }),
        Poll::Pending => tokio::spawn(answering),
    };
    // Leaving is how a stateless client cancels. In the older era it is not.
    let cancel = is_stateless.then(|| AbortOnDrop(answer.abort_handle()));
    let first = tokio::select! {
        biased;
        Some(letter) = letters.recv() => letter.json,
        response = &mut answer => match (response.ok().flatten(), letters.try_recv()) {
            (response, Err(_)) => return finish(response, letters),
            (response, Ok(letter)) => {
                answer = tokio::spawn(async { response });
                letter.json
            }
        },
    };
    let last = tokio::spawn(async move {
        if let Ok(Some(response)) = answer.await {
            outbox.send(response.json).await;
        }
    });
    reply::events(Some(first), letters, (cancel, AbortOnDropHandle::new(last)))
}

struct AbortOnDrop(tokio::task::AbortHandle);

impl Drop for AbortOnDrop {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// An older client would take 404 for a lost session, so it gets every error of a method with 200.
fn status(error_code: Option<i32>, is_stateless: bool) -> StatusCode {
    match error_code {
        Some(RpcError::UNKNOWN_METHOD) if is_stateless => StatusCode::NOT_FOUND,
        Some(RpcError::MISSING_CAPABILITY | RpcError::INVALID_REQUEST) => StatusCode::BAD_REQUEST,
        _ => StatusCode::OK,
    }
}

fn stream_changes(app: &App, entry: Arc<Entry>, caller: Option<Arc<Caller>>) -> Response {
    let (outbox, letters) = Outbox::open();
    let (draining, replaced) = (app.server.draining.clone(), CancellationToken::new());
    std::mem::replace(&mut *entry.stream.lock(), replaced.clone()).cancel();
    let forwarding = tokio::spawn(async move {
        let forward = async {
            entry.follower.lock().await.forward(&entry.session.interests, caller.as_deref(), &outbox, None).await
        };
        tokio::select! {
            () = forward => {}
            () = replaced.cancelled() => {}
            () = entry.session.ended.cancelled() => {}
            () = draining.cancelled() => {}
        }
    });
    reply::events(None, letters, AbortOnDropHandle::new(forwarding))
}
