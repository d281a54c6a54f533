//! `/mcp`: POST carries messages. In the older era, GET opens a stream of changes and DELETE ends the session.

use std::sync::Arc;
use std::task::Poll;

use axum::body::{Body, HttpBody};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use http_body_util::BodyExt;
use tokio::sync::OwnedSemaphorePermit;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::reply::{self, Refusal};
use super::sessions::Entry;
use super::{App, READ_TIME, headers};
use crate::mcp::message::{Id, Incoming, RpcError};
use crate::mcp::outbox::{Letters, Outbox};
use crate::mcp::server;
use crate::mcp::session::{Peer, Session};
use crate::tool::Caller;

const SESSION: &str = "mcp-session-id";
/// What every connection may hold without asking for room.
const SMALL_BODY: usize = 64 << 10;

pub async fn handle(State(app): State<Arc<App>>, request: Request) -> Result<Response, Refusal> {
    let (head, body) = request.into_parts();
    let caller = app.guard.admit(&head.headers).await?;
    let session_id = head.headers.get(SESSION).map(|id| id.to_str().unwrap_or_default());
    match (head.method, session_id) {
        (Method::POST, _) => post(&app, &head.headers, session_id, body, caller).await,
        (Method::GET, Some(id)) => Ok(stream_changes(&app, find_session(&app, id, caller.as_deref(), None)?, caller)),
        (Method::DELETE, Some(id)) => {
            find_session(&app, id, caller.as_deref(), None)?;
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
    body: Body,
    caller: Option<Arc<Caller>>,
) -> Result<Response, Refusal> {
    let (incoming, ticket) = read(app, headers, body).await?;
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
    let peer = Peer { session, outbox, caller, ticket: Some(ticket).into() };
    let mut response = respond(app, incoming, peer, letters, is_stateless, expects_answer).await;
    if let Some(id) = new_id {
        response.headers_mut().insert(SESSION, id.try_into().expect("it is hex"));
    }
    Ok(response)
}

async fn read(app: &App, headers: &HeaderMap, body: Body) -> Result<(Incoming, OwnedSemaphorePermit), Refusal> {
    // A web page can send other types without asking first.
    let media_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    if !media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case("application/json")) {
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "Send `Content-Type: application/json`."));
    }
    let late = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "The body did not arrive in time.");
    let (bytes, _room) = tokio::time::timeout(READ_TIME, receive(app, body)).await.map_err(late)??;
    let ticket = app.intake.ticket(bytes.len(), 1).await;
    Ok((Incoming::parse(&bytes), ticket))
}

/// A body waits for room only once it has proved large, and only behind other large ones. So an upload that stalls
/// never holds up an ordinary request.
async fn receive(app: &App, mut body: Body) -> Result<(Vec<u8>, Option<OwnedSemaphorePermit>), Refusal> {
    let limit = app.server.request_limit;
    let too_large = || Refusal::of(StatusCode::PAYLOAD_TOO_LARGE, None, &RpcError::too_long(limit));
    let announced = body.size_hint().exact().unwrap_or(limit.0 as u64);
    if announced > limit.0 as u64 {
        return Err(too_large());
    }
    let (mut bytes, mut room) = (Vec::new(), None);
    while let Some(frame) = body.frame().await {
        let frame = frame.map_err(|_| Refusal::new(StatusCode::BAD_REQUEST, "The body was cut off; send it again."))?;
        let data = frame.into_data().unwrap_or_default();
        let length = bytes.len() + data.len();
        if length > limit.0 {
            return Err(too_large());
        }
        if length > SMALL_BODY && room.is_none() {
            room = Some(app.uploads.ticket(announced as usize, 1).await);
        }
        bytes.extend_from_slice(&data);
    }
    Ok((bytes, room))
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
