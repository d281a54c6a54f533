//! Reads a request's body, within bounds of size, time and memory.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::{HeaderMap, StatusCode, header};
use http_body_util::{BodyExt, Limited};
use tokio::sync::OwnedSemaphorePermit;

use super::reply::Refusal;
use super::{App, READ_TIME};
use crate::mcp::message::{Incoming, RpcError};

/// What every connection may hold without asking for room.
const SMALL_BODY: usize = 64 << 10;

pub async fn read(
    app: &App,
    headers: &HeaderMap,
    body: &mut Body,
) -> Result<(Incoming, Option<OwnedSemaphorePermit>), Refusal> {
    // A web page can send other types without asking first.
    let media_type = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()?.split(';').next());
    if !media_type.is_some_and(|media_type| media_type.trim().eq_ignore_ascii_case("application/json")) {
        return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "Send `Content-Type: application/json`."));
    }
    let late = |_| Refusal::new(StatusCode::REQUEST_TIMEOUT, "The body did not arrive in time.");
    let (bytes, _room) = tokio::time::timeout(READ_TIME, receive(app, body)).await.map_err(late)??;
    let incoming = Incoming::parse(&bytes);
    // A small cancellation or answer makes room, so it never waits for any.
    let needs_room = incoming.requests() > 0 || bytes.len() > SMALL_BODY;
    let ticket = if needs_room { Some(app.intake.ticket(bytes.len(), incoming.requests()).await) } else { None };
    Ok((incoming, ticket))
}

/// A body waits for room only once it has proved large, and only behind other large ones. So an upload that stalls
/// never holds up an ordinary request.
async fn receive(app: &App, body: &mut Body) -> Result<(Vec<u8>, Option<OwnedSemaphorePermit>), Refusal> {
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

/// A client that is still sending when the connection closes sees a broken pipe, and not why it was refused.
pub async fn discard(body: Body) {
    let mut body = Limited::new(body, 64 << 20);
    _ = tokio::time::timeout(Duration::from_secs(2), async { while let Some(Ok(_)) = body.frame().await {} }).await;
}
