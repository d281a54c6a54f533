//! Any bytes from a client: lines do not depend on how they arrive, and each request is answered under its id.

#![no_main]

use bytes::BytesMut;
use mcp_wasm_host_fuzz::framing::{Frame, Lines};
use mcp_wasm_host_fuzz::message::{self, Id, Incoming, RpcError};
use serde::de::IgnoredAny;
use serde_json::Value;
use tokio_util::codec::Decoder;

const LIMIT: usize = 100;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let whole = frames(bytes, bytes.len().max(1));
    assert_eq!(whole, frames(bytes, 1 + bytes.len() % 7));
    let lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    assert_eq!(whole.len(), lines.len());
    for (frame, line) in whole.into_iter().zip(lines) {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let fits = line.strip_suffix(b"\r").unwrap_or(line).len() <= LIMIT;
        match frame {
            Frame::Line(kept) => assert!(fits && kept == line),
            Frame::TooLong(id) => {
                assert!(!fits);
                check(&Incoming::too_long(id, LIMIT), None);
            }
        }
        // serde_json's own marker keys would mislead the judge, not the host.
        let is_plain = !String::from_utf8_lossy(line).contains("$serde_json");
        check(&Incoming::parse(line), serde_json::from_slice(line).ok().filter(|_| is_plain).as_ref());
    }
});

fn frames(bytes: &[u8], chunk_size: usize) -> Vec<Frame> {
    let (mut lines, mut buffer, mut frames) = (Lines::new(LIMIT), BytesMut::new(), Vec::new());
    for chunk in bytes.chunks(chunk_size) {
        buffer.extend_from_slice(chunk);
        frames.extend(std::iter::from_fn(|| lines.decode(&mut buffer).unwrap()));
        assert!(buffer.len() <= LIMIT + 1);
    }
    frames.extend(std::iter::from_fn(|| lines.decode_eof(&mut buffer).unwrap()));
    frames
}

/// `sent` is the message as a plain parser reads it, if one can.
fn check(incoming: &Incoming, sent: Option<&Value>) {
    let check_reply = |reply: String, id: Option<&Id>| {
        assert!(serde_json::from_str::<IgnoredAny>(&reply).is_ok() && !reply.contains(['\r', '\n']), "{reply}");
        if let (Some(id), Some(sent)) = (id, sent) {
            assert_eq!(id.as_json().parse::<Value>().unwrap(), sent["id"]);
        }
    };
    match incoming {
        Incoming::Request(request) => {
            assert!(sent.is_none_or(|sent| sent["method"] == request.method && sent["jsonrpc"] == "2.0"));
            check_reply(message::success(&request.id, "{}"), Some(&request.id));
        }
        Incoming::Rejected { id, error } => {
            assert!(sent.is_none() || error.code != RpcError::PARSE);
            check_reply(message::failure(id.as_ref(), error), id.as_ref());
        }
        Incoming::Notification { .. } => assert!(sent.is_none_or(|sent| sent.get("id").is_none())),
        Incoming::Response { .. } => assert!(sent.is_none_or(|sent| sent["method"].is_null())),
        Incoming::Batch(batch) => batch.iter().enumerate().for_each(|(n, one)| check(one, sent.map(|sent| &sent[n]))),
        Incoming::Blank => assert!(sent.is_none()),
    }
}
