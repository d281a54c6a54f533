//! The endpoints beside `/mcp`: readiness, metrics, and where to sign in.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};

use super::reply::{self, Refusal};
use super::{App, Authentication, oauth};
use crate::catalog::Progress;

/// Metrics name every tool, even those that a caller's scopes hide.
const METRICS_SCOPE: &str = "metrics";
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Redis is left out: tools that use no store work without it, and its loss would withdraw every replica at once.
pub async fn ready(State(app): State<Arc<App>>) -> (StatusCode, &'static str) {
    let reason = match &app.guard.authentication {
        _ if app.server.draining.is_cancelled() => "draining\n",
        _ if app.server.dispatcher.catalogs.current().progress < Progress::Scanned => "loading\n",
        Authentication::OAuth(oauth) if !oauth.has_keys() => "waiting for the issuer's signing keys\n",
        _ => return (StatusCode::OK, "ready\n"),
    };
    (StatusCode::SERVICE_UNAVAILABLE, reason)
}

pub async fn metrics(State(app): State<Arc<App>>, headers: HeaderMap) -> Result<Response, Refusal> {
    if let Some(caller) = app.guard.admit(&headers).await?
        && let Authentication::OAuth(oauth) = &app.guard.authentication
        && !caller.scopes.iter().any(|scope| scope == METRICS_SCOPE)
    {
        return Err(oauth.refuse(oauth::Rejection::LacksScope(METRICS_SCOPE)));
    }
    // A page of thousands of tools takes long enough to delay calls.
    let page = tokio::task::spawn_blocking(move || app.server.dispatcher.scrape(app.server.tasks.unfinished())).await;
    let page = page.map_err(|_| Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, "The log has the details."))?;
    Ok(([(header::CONTENT_TYPE, OPEN_METRICS)], page).into_response())
}

pub async fn resource_metadata(State(app): State<Arc<App>>, headers: HeaderMap) -> Result<Response, Refusal> {
    let Authentication::OAuth(oauth) = &app.guard.authentication else {
        return Ok(StatusCode::NOT_FOUND.into_response());
    };
    app.guard.check_place(&headers)?;
    let catalog = app.server.dispatcher.catalogs.listable().await;
    let scopes: BTreeSet<_> = catalog.components().flat_map(|component| &component.settings.scopes).collect();
    Ok(app.guard.allow_origin(&headers, reply::json(StatusCode::OK, oauth.metadata(&scopes).to_string())))
}

/// A browser's question before a request, which never carries a token.
pub async fn preflight(State(app): State<Arc<App>>, headers: HeaderMap) -> Result<Response, Refusal> {
    app.guard.check_place(&headers)?;
    Ok(app.guard.allow_origin(&headers, StatusCode::NO_CONTENT.into_response()))
}
