//! A lean MCP client over a child's stdio.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::stats::SLICE;

/// As many as the host runs at once.
const PIPELINE: usize = 64;
const PATIENCE: Duration = Duration::from_secs(90);

#[derive(Clone, Copy, PartialEq)]
pub enum Wire {
    Pipes,
    /// What Node gives a child, and so what Claude Desktop does.
    Sockets,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    Handshake,
    Stateless,
}

/// A request without its id, and text that its reply must hold.
pub struct Exchange {
    pub body: String,
    pub expected: String,
}

impl Exchange {
    pub fn new(era: Era, method: &str, mut params: Value, expected: &str) -> Self {
        if era == Era::Stateless {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": { "name": "bench", "version": "1" },
            });
        }
        Self { body: format!(r#""jsonrpc":"2.0","method":"{method}","params":{params}}}"#), expected: expected.into() }
    }

    pub fn call(era: Era, tool: &str, arguments: Value, expected: &str) -> Self {
        Self::new(era, "tools/call", json!({ "name": tool, "arguments": arguments }), expected)
    }

    pub fn is_met_by(&self, reply: &[u8]) -> bool {
        let holds = |text: &str| memchr::memmem::find(reply, text.as_bytes()).is_some();
        holds(&self.expected) && holds(r#""result""#) && !holds(r#""isError":true"#)
    }
}

/// Ends its process when dropped.
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub struct Client {
    process: Process,
    input: Box<dyn Write>,
    output: BufReader<Box<dyn Read>>,
    pending: Vec<u8>,
    line: Vec<u8>,
    last_id: u64,
}

impl Client {
    /// Starts the server, and opens the conversation as a client does.
    pub fn start(mut command: Command, wire: Wire, era: Era) -> Self {
        let (input, output): (Box<dyn Write>, Box<dyn Read>) = if wire == Wire::Sockets {
            let ((input, stdin), (output, stdout)) = (UnixStream::pair().unwrap(), UnixStream::pair().unwrap());
            command.stdin(OwnedFd::from(stdin)).stdout(OwnedFd::from(stdout));
            (Box::new(input), Box::new(output))
        } else {
            let ((stdin, input), (output, stdout)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
            command.stdin(stdin).stdout(stdout);
            (Box::new(input), Box::new(output))
        };
        // Each server logs as it does by default, and nobody pays for reading that.
        let process =
            Process(command.stderr(Stdio::null()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")));
        drop(command);
        let output = BufReader::with_capacity(1 << 20, output);
        let mut client = Self { process, input, output, pending: Vec::new(), line: Vec::new(), last_id: 0 };
        if era == Era::Handshake {
            let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "bench", "version": "1" } });
            client.exchange(&Exchange::new(era, "initialize", params, ""));
            client.input.write_all(b"{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n").unwrap();
        }
        client.exchange(&Exchange::new(era, "tools/list", json!({}), ""));
        client
    }

    pub fn send(&mut self, exchange: &Exchange, times: usize) {
        self.pending.clear();
        for _ in 0..times {
            self.last_id += 1;
            writeln!(self.pending, r#"{{"id":{},{}"#, self.last_id, exchange.body).unwrap();
        }
        self.input.write_all(&self.pending).unwrap();
    }

    fn receive(&mut self, exchange: &Exchange) -> bool {
        loop {
            self.line.clear();
            assert!(self.output.read_until(b'\n', &mut self.line).unwrap() > 0, "the server closed its output");
            if memchr::memmem::find(&self.line[..self.line.len().min(64)], b"\"notifications/").is_none() {
                return exchange.is_met_by(&self.line);
            }
        }
    }

    fn expect(&mut self, exchange: &Exchange) {
        assert!(self.receive(exchange), "unexpected reply: {:.500}", String::from_utf8_lossy(&self.line));
    }

    pub fn exchange(&mut self, exchange: &Exchange) {
        self.send(exchange, 1);
        self.expect(exchange);
    }

    /// Asks again and again until the reply is the expected one.
    pub fn until(&mut self, exchange: &Exchange) {
        let started = Instant::now();
        loop {
            self.send(exchange, 1);
            if self.receive(exchange) {
                return;
            }
            assert!(started.elapsed() < PATIENCE, "still: {:.500}", String::from_utf8_lossy(&self.line));
            std::thread::sleep((started.elapsed() / 100).max(Duration::from_micros(200)));
        }
    }

    pub fn pipelined(&mut self, exchange: &Exchange) -> f64 {
        self.pipelined_for(exchange, SLICE)
    }

    /// Calls per second, sending one for each reply.
    pub fn pipelined_for(&mut self, exchange: &Exchange, slice: Duration) -> f64 {
        let (started, mut waiting, mut answered) = (Instant::now(), 0, 0);
        while started.elapsed() < slice {
            self.send(exchange, PIPELINE - waiting);
            waiting = PIPELINE;
            while waiting == PIPELINE || self.output.buffer().contains(&b'\n') {
                self.expect(exchange);
                (waiting, answered) = (waiting - 1, answered + 1);
            }
        }
        (0..waiting).for_each(|_| self.expect(exchange));
        (answered + waiting) as f64 / started.elapsed().as_secs_f64()
    }

    /// One of Linux's figures for the process's memory, in bytes.
    pub fn memory(&self, gauge: &str) -> Option<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.0.id())).ok()?;
        Some(status.split_once(gauge)?.1.split_whitespace().next()?.parse::<f64>().ok()? * 1024.0)
    }
}
