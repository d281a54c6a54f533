//! Serves one client over stdin and stdout, a message to a line.

use std::io;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use futures_util::StreamExt;
use tokio::io::AsyncWriteExt;
use tokio::time::{sleep, timeout};
use tokio_util::codec::FramedRead;
use tokio_util::task::TaskTracker;

use super::changes::Follower;
use super::framing::{Frame, Lines};
use super::message::Incoming;
use super::outbox::{Letters, Outbox};
use super::server::{Intake, Server};
use super::session::{Peer, Session};
use super::streams::{self, Input, Output};

/// After EOF or a signal, requests go on for as long as one finishes this often.
const GRACE: Duration = Duration::from_secs(2);
const LAST_WRITE: Duration = Duration::from_secs(1);
/// After EOF, how long stdout may accept nothing.
const STALL: Duration = Duration::from_secs(5);
/// In a burst of requests, replies are gathered for this long, and then written together.
const BURST: Duration = Duration::from_micros(200);
/// More than this many unread requests are a burst, which other cores may help with.
const BURST_REQUESTS: usize = 4;
const WRITE_BYTES: usize = 64 << 10;

/// `queue` is how many requests may be in memory before reading pauses.
pub async fn serve(server: Arc<Server>, queue: usize) -> io::Result<()> {
    let (input, output, _restore) = streams::open()?;
    let stop_signal = streams::stop_signal()?;
    let (outbox, letters) = Outbox::open();
    let connection = Connection { server, session: Arc::default(), outbox, requests: TaskTracker::new() };
    let has_written = AtomicBool::new(false);
    let mut writing = std::pin::pin!(write(letters, output, &has_written));
    let mut follower = Follower::new(&connection.server);
    let changes = tokio::spawn({
        let (session, outbox) = (connection.session.clone(), connection.outbox.clone());
        async move { follower.forward(&session.interests, None, &outbox, None).await }
    });
    let (server, draining) = (connection.server.clone(), connection.server.draining.clone());
    // These two have tasks of their own, so that the busy task does not poll them for each message.
    tokio::spawn(async move {
        stop_signal.await;
        server.draining.cancel();
        sleep(GRACE).await;
        server.stopped.cancel();
    });
    let closed = tokio::spawn(streams::output_closed());
    let serving = async {
        let result = connection.server.draining.run_until_cancelled(connection.read(input, Intake::new(queue))).await;
        connection.finish().await;
        changes.abort();
        drop(connection);
        result.unwrap_or(Ok(()))
    };
    let result = tokio::select! {
        biased;
        result = serving => result,
        // The client has gone, which is how it asks us to stop.
        _ = &mut writing => return Ok(()),
        _ = closed => return Ok(()),
    };
    // A slow reader still gets every reply, unless a signal has asked for haste.
    let patience = if draining.is_cancelled() { LAST_WRITE } else { STALL };
    has_written.store(false, Relaxed);
    while timeout(patience, &mut writing).await.is_err() {
        if draining.is_cancelled() || !has_written.swap(false, Relaxed) {
            tracing::warn!("stdout is not being read, so the last replies are lost");
            break;
        }
    }
    result
}

struct Connection {
    server: Arc<Server>,
    session: Arc<Session>,
    outbox: Outbox,
    requests: TaskTracker,
}

impl Connection {
    async fn read(&self, input: Input, intake: Intake) -> io::Result<()> {
        let mut frames = FramedRead::new(input, Lines::new(self.server.request_limit.0));
        let mut burst_started = Instant::now();
        loop {
            let was_buffered = !frames.read_buffer().is_empty();
            let (incoming, bytes) = match frames.next().await.transpose()? {
                Some(Frame::Line(line)) => (Incoming::parse(&line), line.len()),
                Some(Frame::TooLong(id)) => (Incoming::too_long(id, self.server.request_limit), 0),
                None => return Ok(()),
            };
            let is_in_burst = memchr::memchr_iter(b'\n', frames.read_buffer()).nth(BURST_REQUESTS).is_some();
            if !was_buffered {
                burst_started = Instant::now();
            }
            // A cancellation or an answer makes room, so it never waits for any.
            let ticket = match &incoming {
                Incoming::Notification { .. } | Incoming::Response { .. } | Incoming::Blank => None,
                Incoming::Batch(batch) => Some(intake.ticket(bytes, batch.len()).await),
                _ => Some(intake.ticket(bytes, 1).await),
            };
            let peer = Peer {
                session: self.session.clone(),
                outbox: self.outbox.clone(),
                caller: None,
                is_in_burst,
                ticket: ticket.into(),
            };
            let server = self.server.clone();
            let mut answering = Box::pin(async move {
                if let Some(response) = server.answer(incoming, &peer).await {
                    peer.outbox.send(response.json).await;
                    drop(response.slot);
                }
            });
            // Starting each here keeps them in order, and most need nothing more.
            if futures_util::poll!(tokio::task::coop::unconstrained(&mut answering)).is_pending() {
                self.requests.spawn(answering);
            }
            if !frames.read_buffer().is_empty() && burst_started.elapsed() > BURST {
                tokio::task::yield_now().await;
                burst_started = Instant::now();
            }
        }
    }

    /// Lets short requests end, and answers the rest with an error.
    async fn finish(&self) {
        self.session.ended.cancel();
        self.requests.close();
        let while_progressing = async {
            self.server.dispatcher.catalogs.listable().await;
            let mut left = usize::MAX;
            while self.requests.len() < left {
                left = self.requests.len();
                sleep(GRACE).await;
            }
        };
        tokio::select! {
            () = self.requests.wait() => return,
            () = while_progressing => {}
            () = self.server.stopped.cancelled() => {}
        }
        self.server.stopped.cancel();
        _ = timeout(LAST_WRITE, self.requests.wait()).await;
    }
}

/// Ends when every outbox is gone, or with an error when the client is.
async fn write(mut letters: Letters, mut output: Output, has_written: &AtomicBool) -> io::Result<()> {
    while let Some(mut first) = letters.recv().await {
        first.json.push('\n');
        while first.json.len() < WRITE_BYTES
            && let Ok(next) = letters.try_recv()
        {
            first.json.extend([&next.json, "\n"]);
        }
        let mut unwritten = first.json.as_bytes();
        while !unwritten.is_empty() {
            output.write_buf(&mut unwritten).await?;
            has_written.store(true, Relaxed);
        }
        output.flush().await?;
    }
    Ok(())
}
