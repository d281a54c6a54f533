//! Small HTTP servers on loopback, for guests and commands to talk to.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::mailbox::Mailbox;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// As on the request line: a path with its query, or what a proxy is asked for.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Which of the mock's connections carried it, from 0.
    pub connection: usize,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}

/// Writes a complete response.
pub fn respond(out: &mut dyn Write, status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> io::Result<()> {
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!("HTTP/1.1 {status} Mock\r\ncontent-length: {}\r\n{headers}\r\n", body.as_ref().len());
    out.write_all(&[head.as_bytes(), body.as_ref()].concat())
}

/// Writes a response, usually with [`respond`]. An error closes the connection.
pub trait Handler: Fn(&Request, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static {}
impl<F: Fn(&Request, &mut dyn Write) -> io::Result<()> + Send + Sync + 'static> Handler for F {}

/// Stops accepting connections when dropped.
pub struct Mock {
    pub address: SocketAddr,
    /// For a TLS mock, the PEM of the authority that signed its certificate.
    pub authority: Option<String>,
    requests: Arc<Mailbox<Request>>,
    stopped: Arc<AtomicBool>,
}

impl Mock {
    /// Answers every request with this body.
    pub fn replying(body: &'static str) -> Self {
        Self::start(move |_, out| respond(out, 200, &[], body))
    }

    pub fn start(handler: impl Handler) -> Self {
        Self::listen(None, handler)
    }

    /// Serves HTTPS as `localhost` and `127.0.0.1`, under a new authority.
    pub fn tls(handler: impl Handler) -> Self {
        let new_key = || rcgen::KeyPair::generate().unwrap();
        let mut params = rcgen::CertificateParams::default();
        params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
        params.distinguished_name.push(rcgen::DnType::CommonName, "Test authority");
        let authority = rcgen::CertifiedIssuer::self_signed(params, new_key()).unwrap();
        let key = new_key();
        let names = rcgen::CertificateParams::new(["localhost".to_owned(), "127.0.0.1".to_owned()]).unwrap();
        let chain = vec![names.signed_by(&key, &authority).unwrap().der().clone()];
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        #[expect(deprecated, reason = "the other provider takes minutes to build")]
        let config = ServerConfig::builder().with_no_client_auth().with_single_cert(chain, key).unwrap();
        let mut mock = Self::listen(Some(Arc::new(config)), handler);
        mock.authority = Some(authority.pem());
        mock
    }

    fn listen(tls: Option<Arc<ServerConfig>>, handler: impl Handler) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (requests, stopped) = (Mailbox::new(), Arc::new(AtomicBool::new(false)));
        let address = listener.local_addr().unwrap();
        let mock = Self { address, authority: None, requests: Arc::clone(&requests), stopped: Arc::clone(&stopped) };
        let handler = Arc::new(handler);
        std::thread::spawn(move || {
            let streams = listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst));
            for (connection, stream) in streams.enumerate() {
                let (tls, handler, requests) = (tls.clone(), Arc::clone(&handler), Arc::clone(&requests));
                std::thread::spawn(move || match tls.map(|config| ServerConnection::new(config).unwrap()) {
                    Some(tls) => serve(StreamOwned::new(tls, stream), connection, &*handler, &requests),
                    None => serve(stream, connection, &*handler, &requests),
                });
            }
        });
        mock
    }

    /// The URL of a path, which starts with `/`.
    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", if self.authority.is_some() { "https" } else { "http" }, self.address)
    }

    /// The requests so far.
    pub fn requests(&self) -> Vec<Request> {
        self.requests.snapshot()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        // Wakes the thread that waits in `accept`.
        let _ = TcpStream::connect(self.address);
    }
}

fn serve(stream: impl Read + Write, connection: usize, handler: &impl Handler, log: &Mailbox<Request>) -> Option<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let request = read_request(&mut stream, connection)?;
        log.deliver(request.clone());
        handler(&request, stream.get_mut()).and_then(|()| stream.get_mut().flush()).ok()?;
    }
}

fn read_request(stream: &mut impl BufRead, connection: usize) -> Option<Request> {
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") {
        stream.read_until(b'\n', &mut head).ok().filter(|&length| length > 0)?;
    }
    let mut headers = [httparse::EMPTY_HEADER; 100];
    let mut parsed = httparse::Request::new(&mut headers);
    parsed.parse(&head).ok()?;
    let headers = parsed.headers.iter().map(|line| (line.name.into(), String::from_utf8_lossy(line.value).into()));
    let (method, target) = (parsed.method?.to_owned(), parsed.path?.to_owned());
    let mut request = Request { method, target, headers: headers.collect(), body: Vec::new(), connection };
    if let Some(length) = request.header("content-length") {
        stream.take(length.parse().ok()?).read_to_end(&mut request.body).ok()?;
    } else if request.header("transfer-encoding").is_some() {
        loop {
            let length = u64::from_str_radix(&stream.lines().next()?.ok()?, 16).ok()?;
            stream.take(length).read_to_end(&mut request.body).ok()?;
            stream.read_exact(&mut [0; 2]).ok()?;
            if length == 0 {
                break;
            }
        }
    }
    Some(request)
}
