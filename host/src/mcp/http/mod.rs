//! Serves Streamable HTTP at `/mcp`, to clients of both eras.

mod body;
mod endpoint;
mod guard;
mod headers;
mod oauth;
mod operations;
mod reply;
mod sessions;
mod threads;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::http::{Method, Request};
use axum::routing::{get, options};
use futures_util::FutureExt;
use futures_util::future::Either;
use hyper::body::Incoming;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;

pub use guard::{Authentication, token};
pub use oauth::OAuth;

use super::server::{Intake, Server};
use super::streams;
use crate::config::Config;
use guard::Guard;
use sessions::Sessions;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8931";
/// For a request's headers, and again for its body. It also ends an idle connection.
const READ_TIME: Duration = Duration::from_secs(75);
/// 128 MiB: eight requests of the largest default size.
const UPLOAD_TICKETS: usize = 2048;

struct App {
    server: Arc<Server>,
    guard: Guard,
    sessions: Sessions,
    intake: Intake,
    /// For large bodies that are still arriving.
    uploads: Intake,
}

pub async fn serve(
    server: Arc<Server>,
    config: &Config,
    listener: TcpListener,
    authentication: Authentication,
) -> io::Result<()> {
    let address: SocketAddr = listener.local_addr()?;
    let mut stop_signal = std::pin::pin!(streams::stop_signal()?);
    let app = Arc::new(App {
        server: server.clone(),
        guard: Guard::new(address, &config.http, authentication),
        sessions: Sessions::new(config.http.sessions.get() as usize),
        // More than can run or queue, so that the excess is refused by dispatch, with its reason.
        intake: Intake::new(2 * (config.server.queue.get() as usize + config.server.calls.get() as usize).max(1024)),
        uploads: Intake::new(UPLOAD_TICKETS),
    });
    let mut routes = Router::new()
        .route("/mcp", options(operations::preflight))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(operations::ready))
        .route(oauth::METADATA_PATH, get(operations::resource_metadata).options(operations::preflight))
        .route(
            &format!("{}/{{*resource}}", oauth::METADATA_PATH),
            get(operations::resource_metadata).options(operations::preflight),
        );
    if config.http.metrics {
        server.dispatcher.metrics();
        routes = routes.route("/metrics", get(operations::metrics));
    }
    let routes = TowerToHyperService::new(routes.with_state(app.clone()));
    // The router clones and boxes for each request, which the one busy path can do without.
    let service = service_fn(move |request: Request<Incoming>| {
        if request.uri().path() == "/mcp" && request.method() != Method::OPTIONS {
            Either::Left(endpoint::handle(app.clone(), request.map(Body::new)).map(Ok))
        } else {
            Either::Right(routes.call(request))
        }
    });
    if config.store.is_some() && config.server.sealing_key_file.is_none() {
        tracing::warn!("replicas that share `store` also need the same `server.sealing_key_file`, which is not set");
    }
    let room = Arc::new(Semaphore::new(config.http.connections.get() as usize));
    let (connections, threads) = (GracefulShutdown::new(), threads::start()?);
    tracing::info!("listening on http://{address}/mcp");
    for thread in threads {
        let (place, accepted) = tokio::select! {
            next = async { (room.clone().acquire_owned().await, listener.accept().await) } => next,
            () = &mut stop_signal => break,
        };
        let Ok((stream, _)) = accepted else {
            // Probably out of descriptors, which a moment may cure.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        _ = stream.set_nodelay(true);
        let (stream, watcher, service) = (stream.into_std(), connections.watcher(), service.clone());
        thread.spawn(async move {
            let stream = TokioIo::new(TcpStream::from_std(stream?)?);
            let mut http = hyper::server::conn::http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(READ_TIME);
            _ = watcher.watch(http.serve_connection(stream, service)).await;
            drop(place);
            io::Result::Ok(())
        });
    }
    drop(listener);
    tracing::info!("draining");
    server.draining.cancel();
    let mut drained = std::pin::pin!(async {
        connections.shutdown().await;
        server.tasks.ended().await;
    });
    tokio::select! {
        () = &mut drained => return Ok(()),
        () = tokio::time::sleep(config.http.drain.0) => {}
        () = streams::stop_signal()? => {}
    }
    server.stopped.cancel();
    // Time to send the errors, and to tell Redis which tasks failed.
    _ = timeout(Duration::from_secs(2), drained).await;
    Ok(())
}
