//! HTTP on loopback: a load of many connections on one thread, and a small server for guests to call.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use mio::{Events, Interest, Poll, Token};

use crate::client::Exchange;
use crate::stats::SLICE;

pub fn free_address() -> SocketAddr {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap()
}

/// Whether the bytes hold a whole response.
fn is_complete(bytes: &[u8]) -> bool {
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut response = httparse::Response::new(&mut headers);
    let httparse::Status::Complete(head) = response.parse(bytes).unwrap() else { return false };
    match response.headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length")) {
        Some(length) => bytes.len() >= head + std::str::from_utf8(length.value).unwrap().parse::<usize>().unwrap(),
        None => bytes.ends_with(b"\r\n0\r\n\r\n"),
    }
}

/// Sends one request, and returns the whole response.
pub fn fetch(stream: &mut TcpStream, request: &str) -> Vec<u8> {
    stream.write_all(request.as_bytes()).unwrap();
    let (mut response, mut chunk) = (Vec::new(), [0; 1 << 16]);
    while !is_complete(&response) {
        let length = stream.read(&mut chunk).unwrap();
        assert!(length > 0, "the server closed the connection");
        response.extend(&chunk[..length]);
    }
    response
}

pub struct Load {
    address: SocketAddr,
    request: String,
    exchange: Exchange,
}

impl Load {
    /// Returns once the server answers the call.
    pub fn ready(address: SocketAddr, tool: &str, exchange: Exchange, headers: &str) -> Self {
        let body = format!(r#"{{"id":1,{}"#, exchange.body);
        let request = format!(
            "POST /mcp HTTP/1.1\r\nHost: {address}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nMCP-Protocol-Version: 2026-07-28\r\n\
             Mcp-Method: tools/call\r\nMcp-Name: {tool}\r\n{headers}Content-Length: {}\r\n\r\n{body}",
            body.len()
        );
        for attempt in 0.. {
            let response =
                TcpStream::connect(address).map(|mut stream| fetch(&mut stream, &request)).unwrap_or_default();
            if exchange.is_met_by(&response) {
                break;
            }
            assert!(attempt < 600, "no good answer from {address}: {}", String::from_utf8_lossy(&response));
            std::thread::sleep(Duration::from_millis(50));
        }
        Self { address, request, exchange }
    }

    /// Each connection sends its next request when it has the last one's answer.
    pub fn calls_per_second(&self, connections: usize) -> f64 {
        let mut poll = Poll::new().unwrap();
        let connect = |index| {
            let mut stream = TcpStream::connect(self.address).unwrap();
            stream.set_nodelay(true).unwrap();
            fetch(&mut stream, &self.request);
            stream.set_nonblocking(true).unwrap();
            let mut stream = mio::net::TcpStream::from_std(stream);
            poll.registry().register(&mut stream, Token(index), Interest::READABLE).unwrap();
            (stream, Vec::new())
        };
        let mut streams: Vec<_> = (0..connections).map(connect).collect();
        let (started, mut waiting, mut answered) = (Instant::now(), connections, 0);
        streams.iter_mut().for_each(|(stream, _)| stream.write_all(self.request.as_bytes()).unwrap());
        let (mut events, mut chunk) = (Events::with_capacity(connections), [0; 1 << 16]);
        while waiting > 0 {
            poll.poll(&mut events, None).unwrap();
            for event in &events {
                let (stream, response) = &mut streams[event.token().0];
                match stream.read(&mut chunk) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => continue,
                    Ok(0) | Err(_) => panic!("the server closed a connection"),
                    Ok(length) => response.extend(&chunk[..length]),
                }
                if is_complete(response) {
                    assert!(self.exchange.is_met_by(response), "{}", String::from_utf8_lossy(response));
                    response.clear();
                    answered += 1;
                    if started.elapsed() < SLICE * 2 {
                        stream.write_all(self.request.as_bytes()).unwrap()
                    } else {
                        waiting -= 1
                    }
                }
            }
        }
        f64::from(answered) / started.elapsed().as_secs_f64()
    }
}

/// Answers `GET /N` with N bytes, for as long as the benchmark runs.
pub fn serve_bytes() -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let serve = |mut stream: TcpStream| {
        stream.set_nodelay(true).unwrap();
        let mut bytes = 0;
        for line in BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok) {
            if let Some(rest) = line.strip_prefix("GET /") {
                bytes = rest.split(' ').next().unwrap().parse().unwrap();
            } else if line.is_empty() {
                _ = stream.write_all(
                    format!("HTTP/1.1 200 OK\r\nContent-Length: {bytes}\r\n\r\n{}", "b".repeat(bytes)).as_bytes(),
                );
            }
        }
    };
    std::thread::spawn(move || {
        listener.incoming().flatten().for_each(|stream| _ = std::thread::spawn(move || serve(stream)))
    });
    address
}
