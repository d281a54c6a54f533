//! A running server process, and a client connected to it.

use std::ops::Deref;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal, kill_process};

use super::mailbox::Mailbox;
use super::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transport {
    Pipes,
    /// Stdio as Node and Electron clients provide it.
    Sockets,
    Http,
}

/// A process whose stderr is collected. It is killed when dropped.
pub struct Server {
    child: Mutex<Child>,
    log: Arc<Mailbox<String>>,
}

impl Server {
    /// Stderr is collected if `command` pipes it.
    pub fn spawn(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let log = Mailbox::new();
        if let Some(stderr) = child.stderr.take() {
            log.fill_from(stderr, str::to_owned);
        }
        Self { child: Mutex::new(child), log }
    }

    pub fn pid(&self) -> u32 {
        self.child.lock().unwrap().id()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.child.lock().unwrap()), signal).unwrap();
    }

    /// Waits for the process to end by itself.
    #[track_caller]
    pub fn exit_status(&self) -> ExitStatus {
        eventually("the server exits", || self.child.lock().unwrap().try_wait().unwrap().is_some());
        self.child.lock().unwrap().wait().unwrap()
    }

    /// Everything on stderr so far.
    pub fn log(&self) -> String {
        self.log.snapshot().join("\n")
    }

    /// Waits for a line of stderr that holds every phrase.
    #[track_caller]
    pub fn log_line<const N: usize>(&self, phrases: [&str; N]) -> String {
        let matches = |line: &&String| phrases.iter().all(|phrase| line.contains(phrase));
        self.log.wait(|lines| lines.iter().find(matches).cloned()).unwrap_or_else(|| panic!("no log of {phrases:?}"))
    }

    /// Waits until an HTTP server listens, and gives its MCP endpoint.
    pub fn url(&self) -> String {
        let line = self.log_line(["listening on http://"]);
        line[line.find("http://").unwrap()..line.find("/mcp").unwrap() + 4].to_owned()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Ok(child) = self.child.get_mut() {
            let _ = child.kill();
            let _ = child.wait();
        }
        if std::thread::panicking() {
            eprintln!("--- the end of the server's log ---\n{}", tail(&self.log()));
        }
    }
}

/// A server with a [`Client`], whose methods it has.
pub struct TestHost {
    client: Client,
    pub server: Server,
    pub setup: Setup,
}

impl TestHost {
    /// A tools folder that holds these built examples and fixtures.
    pub fn with<const N: usize>(components: [&str; N]) -> Setup {
        components.iter().fold(Setup::empty(), |setup, name| setup.file(&format!("{name}.wasm"), component(name)))
    }

    pub(super) fn spawn(setup: &Setup) -> Self {
        let mut command = setup.serve_command();
        command.stderr(Stdio::piped());
        Self::spawn_command(setup, command)
    }

    /// Starts any command as the server, leaving its stderr as the caller set it.
    pub fn spawn_command(setup: &Setup, mut command: Command) -> Self {
        let peer = setup.peer.clone();
        let (server, client) = if setup.transport == Transport::Http {
            let server = Server::spawn(command.stdin(Stdio::null()));
            let url = server.url();
            (server, Client::over_http(&url, setup.http_token().as_deref(), peer))
        } else {
            let ((its_input, input), (output, its_output)) = (channel(setup.transport), channel(setup.transport));
            let server = Server::spawn(command.stdin(its_input).stdout(its_output));
            (server, Client::over_stdio(input.into(), output.into(), peer))
        };
        Self { client, server, setup: setup.clone() }
    }
}

impl Deref for TestHost {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Setup {
    /// The bearer token in the client entry that `token` prints.
    pub fn http_token(&self) -> Option<String> {
        let entry = self.run(["token"]).stdout;
        Some(entry.split_once("Bearer ")?.1.split(['"', '\'', ' ', '\n']).next()?.to_owned())
    }
}

/// The reading and the writing end.
fn channel(transport: Transport) -> (OwnedFd, OwnedFd) {
    if transport == Transport::Sockets {
        UnixStream::pair().map(|(reader, writer)| (reader.into(), writer.into())).unwrap()
    } else {
        std::io::pipe().map(|(reader, writer)| (reader.into(), writer.into())).unwrap()
    }
}
