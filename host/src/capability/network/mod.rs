//! Outgoing `wasi:http`, to granted hosts only.

mod address;
mod client;

use std::error::Error as _;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream};
use http_body_util::{BodyExt, Limited};
use tokio::sync::Semaphore;
use url::{Host, Url};
use wasmtime::component::{Linker, Resource};
use wasmtime_wasi_http::p2::bindings::http::types::{HostOutgoingRequest, Method, OutgoingRequest};
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody, WasiHttpHooks};

pub use client::{Network, http_client};

use super::denial::{Denial, Denials};
use super::{Grants, HasCapabilities, descriptors};
use client::{LookupError, Route};

const MAX_BODY_BYTES: usize = 64 << 20;
/// A request body up to this size is sent with its length; some servers accept no other.
const MAX_BUFFERED_BYTES: usize = 1 << 20;
/// For each instance. More wait their turn, and a request's turn ends with its response's headers.
const MAX_CONCURRENT_REQUESTS: usize = 16;

type Sent = Box<dyn Future<Output = Result<(), Error>> + Send>;

pub struct Outgoing {
    grants: Arc<Grants>,
    denials: Denials,
    turns: OnceLock<Arc<Semaphore>>,
}

impl Outgoing {
    pub fn new(grants: Arc<Grants>, denials: Denials) -> Self {
        Self { grants, denials, turns: OnceLock::new() }
    }
}

impl WasiHttpHooks for Outgoing {
    fn send_request(
        &mut self,
        request: http::Request<WasiBody>,
        options: Option<RequestOptions>,
        _: Sent,
    ) -> Box<dyn Future<Output = Result<(http::Response<WasiBody>, Sent), Error>> + Send> {
        let (grants, denials) = (self.grants.clone(), self.denials.clone());
        let turns = self.turns.get_or_init(|| Arc::new(Semaphore::new(MAX_CONCURRENT_REQUESTS))).clone();
        let patience = options.and_then(|options| {
            Some(options.first_byte_timeout?.saturating_add(options.connect_timeout.unwrap_or_default()))
        });
        Box::new(async move {
            let _turn = turns.acquire().await;
            let response = send(&grants, &denials, request);
            let response = match patience {
                Some(patience) => {
                    tokio::time::timeout(patience, response).await.map_err(|_| Error::HttpResponseTimeout)?
                }
                None => response.await,
            };
            Ok((response?, Box::new(async { Ok(()) }) as Sent))
        })
    }

    /// The client sets it, from the URL that was checked.
    fn set_host_header(&mut self) -> bool {
        false
    }

    fn p2_outgoing_body_chunk_size(&mut self) -> usize {
        64 << 10
    }
}

async fn send(
    grants: &Grants,
    denials: &Denials,
    request: http::Request<WasiBody>,
) -> Result<http::Response<WasiBody>, Error> {
    let (network, (head, body)) = (&grants.network, request.into_parts());
    if head.method == http::Method::CONNECT {
        return Err(Error::HttpRequestMethodInvalid);
    }
    // Check the URL that the client will use: parsing turns `0x7f.1` into `127.0.0.1`.
    let url = Url::parse(&head.uri.to_string()).map_err(|_| Error::HttpRequestUriInvalid)?;
    let (Some(host), Some(port)) = (url.host().map(|host| host.to_owned()), url.port_or_known_default()) else {
        return Err(Error::HttpRequestUriInvalid);
    };
    let destination = url.port().map_or_else(|| host.to_string(), |port| format!("{host}:{port}"));
    if !network.grants.iter().any(|grant| grant.matches(&host, port)) {
        denials.record(Denial::Host(destination));
        return Err(Error::HttpRequestDenied);
    }
    let prohibit = |address: SocketAddr| {
        denials.record(Denial::Address(destination.clone(), address.to_string()));
        Error::DestinationIpProhibited
    };
    let proxy = Network::proxy(&url.as_str().parse().map_err(|_| Error::HttpRequestUriInvalid)?);
    if let Some(address) = prohibited_in_advance(network, &host, port, proxy.is_some()).await {
        return Err(prohibit(address));
    }
    let Some(connection) = grants.descriptors.connection() else {
        denials.record(Denial::Forbidden(destination, descriptors::TOO_MANY));
        return Err(Error::ConnectionLimitReached);
    };
    let route = Route { port, is_tls: url.scheme() == "https", proxy };
    let client = network.client(route).await.map_err(|reason| Error::InternalError(Some(reason)))?;
    let mut request = client.request(head.method, url).headers(head.headers);
    if let Some(body) = request_body(body).await? {
        request = request.body(body);
    }
    let response = request.send().await.map_err(|error| failure(&error, prohibit))?;
    Ok(http::Response::from(response).map(|body| {
        let too_long = || Error::HttpResponseBodySize(Some(MAX_BODY_BYTES as u64));
        let body = Limited::new(body, MAX_BODY_BYTES).map_frame(move |frame| (&connection, frame).1);
        body.map_err(move |error| if error.is::<reqwest::Error>() { Error::HttpResponseIncomplete } else { too_long() })
            .boxed_unsync()
    }))
}

/// Checks what the client's resolver never sees: an address in the URL, and a name that a proxy will resolve.
async fn prohibited_in_advance(network: &Network, host: &Host, port: u16, is_proxied: bool) -> Option<SocketAddr> {
    let literal: IpAddr = match host {
        Host::Ipv4(address) => (*address).into(),
        Host::Ipv6(address) => (*address).into(),
        // Behind some proxies no outside name resolves locally.
        Host::Domain(name) if is_proxied => return client::look_up(&network.grants, name, port).await.ok()?.1.pop(),
        Host::Domain(_) => return None,
    };
    (!address::is_allowed(&network.grants, literal, port)).then_some((literal, port).into())
}

async fn request_body(body: WasiBody) -> Result<Option<reqwest::Body>, Error> {
    let too_long = |_| Error::HttpRequestBodySize(None);
    let mut chunks = Limited::new(body, MAX_BODY_BYTES).into_data_stream().map_err(too_long);
    let mut start = Vec::new();
    while let Some(chunk) = chunks.try_next().await? {
        start.extend_from_slice(&chunk);
        if start.len() > MAX_BUFFERED_BYTES {
            return Ok(Some(reqwest::Body::wrap_stream(stream::iter([Ok(Bytes::from(start))]).chain(chunks))));
        }
    }
    Ok((!start.is_empty()).then(|| start.into()))
}

fn failure(error: &reqwest::Error, prohibit: impl Fn(SocketAddr) -> Error) -> Error {
    let mut innermost = String::from("the request failed");
    for cause in std::iter::successors(error.source(), |cause| (*cause).source()) {
        match cause.downcast_ref() {
            Some(LookupError::Prohibited(address)) => return prohibit(*address),
            Some(LookupError::Failed(error)) => {
                return Error::DnsError { rcode: Some(error.to_string()), info_code: None };
            }
            None => innermost = cause.to_string(),
        }
        if cause.downcast_ref::<std::io::Error>().is_some_and(|io| io.kind() == std::io::ErrorKind::ConnectionRefused) {
            return Error::ConnectionRefused;
        }
    }
    // The only code that can carry the cause, such as which certificate check failed.
    Error::InternalError(Some(innermost))
}

/// wasmtime keeps a request's method and authority in host memory, however long they are.
pub fn guard_requests<T: HasCapabilities>(linker: &mut Linker<T>) -> wasmtime::Result<()> {
    const MAX_BYTES: usize = 1024;
    type Request = Resource<OutgoingRequest>;
    let mut types = linker.instance("wasi:http/types@0.2.12")?;
    types.func_wrap("[method]outgoing-request.set-method", |mut store, (request, method): (Request, Method)| {
        match method {
            Method::Other(name) if name.len() > MAX_BYTES => Ok((Err(()),)),
            method => Ok((store.data_mut().http().set_method(request, method)?,)),
        }
    })?;
    types.func_wrap(
        "[method]outgoing-request.set-authority",
        |mut store, (request, authority): (Request, Option<String>)| match authority {
            Some(authority) if authority.len() > MAX_BYTES => Ok((Err(()),)),
            authority => Ok((store.data_mut().http().set_authority(request, authority)?,)),
        },
    )
}
