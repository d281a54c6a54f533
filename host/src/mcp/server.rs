//! Answers messages, whichever transport they came by.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use futures_util::FutureExt;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio_util::sync::CancellationToken;

use super::message::{self, Id, Incoming, Request, RpcError};
use super::sealer::Sealer;
use super::session::Peer;
use super::shares::Shares;
use super::tasks::Tasks;
use crate::config::{Config, Size};
use crate::dispatch::{Dispatcher, Slot};

/// Requests in memory are counted in these, so one bound covers both their number and their bytes.
const TICKET_BYTES: usize = 64 << 10;
/// For requests that wait on a person or listen for changes.
const PATIENT_TICKETS: usize = 4096;

const MAX_BATCH_REPLY: Size = Size::mib(16);

pub struct Server {
    pub dispatcher: Arc<Dispatcher>,
    pub request_limit: Size,
    /// The server is shutting down: it takes no new work, and ends what would never end by itself.
    pub draining: CancellationToken,
    /// Whatever still runs is answered with an error.
    pub stopped: CancellationToken,
    pub(super) is_compact: bool,
    pub(super) sealer: Sealer,
    pub(super) tasks: Arc<Tasks>,
    patient: Shares,
}

/// A result's JSON text, and the call slot that stays taken until the result is on its way.
pub struct Success {
    pub json: String,
    pub slot: Option<Slot>,
}

impl From<String> for Success {
    fn from(json: String) -> Self {
        Self { json, slot: None }
    }
}

pub struct Response {
    pub json: String,
    pub error_code: Option<i32>,
    pub slot: Option<Slot>,
}

impl Response {
    pub fn failure(id: Option<&Id>, error: &RpcError) -> Self {
        Self { json: message::failure(id, error), error_code: Some(error.code), slot: None }
    }
}

/// Bounds the requests that a transport holds in memory.
pub struct Intake {
    tickets: Arc<Semaphore>,
    total: usize,
}

impl Intake {
    pub fn new(total: usize) -> Self {
        Self { tickets: Arc::new(Semaphore::new(total)), total }
    }

    pub async fn ticket(&self, bytes: usize, requests: usize) -> OwnedSemaphorePermit {
        let count = bytes.div_ceil(TICKET_BYTES).max(requests).clamp(1, self.total);
        self.tickets.clone().acquire_many_owned(count as u32).await.expect("it is never closed")
    }
}

impl Server {
    pub fn new(dispatcher: Arc<Dispatcher>, config: &Config, is_compact: bool) -> std::io::Result<Arc<Self>> {
        let stopped = CancellationToken::new();
        Ok(Arc::new(Self {
            tasks: Tasks::new(&config.server, dispatcher.catalogs.services.stores.redis(), stopped.clone()),
            sealer: Sealer::new(&dispatcher.catalogs.services.folder, &config.server)?,
            dispatcher,
            request_limit: config.server.request,
            draining: CancellationToken::new(),
            stopped,
            is_compact,
            patient: Shares::new(PATIENT_TICKETS, PATIENT_TICKETS / 8),
        }))
    }

    /// Nothing for a notification, a response or a cancelled request.
    pub(super) async fn answer(self: &Arc<Self>, incoming: Incoming, peer: &Peer) -> Option<Response> {
        match incoming {
            Incoming::Batch(batch) => Box::pin(self.answer_batch(batch, peer)).await,
            single => self.answer_one(single, peer).await,
        }
    }

    async fn answer_batch(self: &Arc<Self>, batch: Vec<Incoming>, peer: &Peer) -> Option<Response> {
        let revision = peer.session.handshake.lock().revision;
        if revision.is_some_and(|revision| !revision.has_batches()) {
            let error = RpcError::new(
                RpcError::INVALID_REQUEST,
                "Only revision 2025-03-26 has batches; send each message by itself.",
            );
            return Some(Response::failure(None, &error));
        }
        // Each gives up its slot at once, or a batch larger than the slots would wait for itself.
        let bytes = &AtomicUsize::new(0);
        let answers = batch.into_iter().map(|one| async move {
            let id = if let Incoming::Request(request) = &one { Some(request.id.clone()) } else { None };
            let json = self.answer_one(one, peer).await?.json;
            if bytes.fetch_add(json.len(), Ordering::Relaxed) < MAX_BATCH_REPLY.0 {
                return Some(json);
            }
            let message =
                format!("This request ran, but a batch's results may be {MAX_BATCH_REPLY} in all; send it by itself.");
            Some(message::failure(id.as_ref(), &RpcError::new(RpcError::INTERNAL, message)))
        });
        let answers: Vec<_> = futures_util::future::join_all(answers).await.into_iter().flatten().collect();
        (!answers.is_empty()).then(|| Response {
            json: format!("[{}]", answers.join(",")),
            error_code: None,
            slot: None,
        })
    }

    async fn answer_one(self: &Arc<Self>, incoming: Incoming, peer: &Peer) -> Option<Response> {
        match incoming {
            Incoming::Request(request) => return self.answer_request(request, peer).await,
            Incoming::Rejected { id, error } => return Some(Response::failure(id.as_ref(), &error)),
            Incoming::Notification { method, params } if method == "notifications/cancelled" => {
                params.request_id.and_then(Id::new).inspect(|id| peer.session.cancel(id));
            }
            Incoming::Response { id: Some(id), outcome } => peer.session.deliver_answer(&id, outcome),
            _ => {}
        }
        None
    }

    async fn answer_request(
        self: &Arc<Self>,
        Request { id, method, params }: Request,
        peer: &Peer,
    ) -> Option<Response> {
        let cancelled = CancellationToken::new();
        // Most requests finish in their first poll, and then the other branches never start.
        let outcome = tokio::select! {
            biased;
            outcome = AssertUnwindSafe(self.handle(&id, &method, params, peer, &cancelled)).catch_unwind() => {
                outcome.unwrap_or_else(|_| Err(RpcError::new(RpcError::INTERNAL, "The host met a bug of its own; its log has the details.")))
            }
            () = async {
                let _tracked = peer.session.track(&id, &cancelled);
                cancelled.cancelled().await;
            } => return None,
            () = self.stopped.cancelled() => Err(RpcError::new(RpcError::INTERNAL, "The server shut down before this request finished.")),
        };
        match outcome {
            _ if cancelled.is_cancelled() => None,
            Ok(Success { json, slot }) => Some(Response { json: message::success(&id, &json), error_code: None, slot }),
            Err(error) => Some(Response::failure(Some(&id), &error)),
        }
    }

    /// Moves a request that may wait for a long time out of the intake, where it would keep others, and the very
    /// answer that it waits for, from being read.
    pub(super) fn become_patient(&self, peer: &Peer) -> Result<Vec<OwnedSemaphorePermit>, RpcError> {
        let count = peer.ticket.lock().take().map_or(1, |ticket| ticket.num_permits());
        let busy =
            |_| RpcError::new(RpcError::INTERNAL, "Too many requests are waiting for input or for changes; end some.");
        let share = peer.caller.as_ref().map(|caller| self.patient.share(&caller.id));
        let pools = share.into_iter().chain([self.patient.all.clone()]);
        pools.map(|pool| pool.try_acquire_many_owned(count as u32).map_err(busy)).collect()
    }
}
