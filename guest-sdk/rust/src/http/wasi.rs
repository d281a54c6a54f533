//! One request and its response over `wasi:http`.

use anyhow::{Error, Result, anyhow, bail};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    ErrorCode, Fields, IncomingResponse, Method, OutgoingBody, OutgoingRequest, Scheme, http_error_code,
};
use wasip2::io::streams::StreamError;

use super::url::Url;
use super::{Request, Response};

const CHUNK_BYTES: usize = 64 * 1024;

pub fn exchange(request: &Request, url: &Url) -> Result<Response> {
    let outgoing = OutgoingRequest::new(headers(request)?);
    let method = match request.method.as_str() {
        "GET" => Method::Get,
        "POST" => Method::Post,
        other => Method::Other(other.to_owned()),
    };
    outgoing.set_method(&method).map_err(|()| anyhow!("{:?} is not an HTTP method", request.method))?;
    outgoing
        .set_scheme(Some(if url.is_https() { &Scheme::Https } else { &Scheme::Http }))
        .and_then(|()| outgoing.set_authority(Some(url.authority())))
        .and_then(|()| outgoing.set_path_with_query(Some(&url.path_with_query())))
        .map_err(|()| anyhow!("the URL is invalid"))?;

    let body = outgoing.body().expect("a new request has its body");
    let pending = outgoing_handler::handle(outgoing, None).map_err(explain)?;
    // When writing fails, the response or its absence says why: the server may have refused the body early.
    _ = write_body(body, &request.body);
    pending.subscribe().block();
    let incoming =
        pending.get().and_then(Result::ok).expect("the response is ready and not yet taken").map_err(explain)?;

    let as_text = |(name, value): (String, Vec<u8>)| (name, String::from_utf8_lossy(&value).into_owned());
    let headers = incoming.headers().entries().into_iter().map(as_text).collect();
    let mut response = Response { status: incoming.status(), headers, ..Response::default() };
    // A redirect's body is read only so that its connection can be used again.
    response.body = read_body(&incoming, response.redirect().map_or(request.limit, |_| CHUNK_BYTES))?;
    Ok(response)
}

fn headers(request: &Request) -> Result<Fields> {
    let fields = Fields::new();
    let has_body = !request.body.is_empty() || ["POST", "PUT", "PATCH"].contains(&request.method.as_str());
    let length = has_body.then(|| ("content-length".to_owned(), request.body.len().to_string()));
    for (name, value) in request.headers.iter().filter(|(name, _)| name != "content-length").chain(&length) {
        if fields.append(name, value.as_bytes()).is_err() {
            bail!("the header {name:?} is reserved, or holds a character that HTTP does not allow");
        }
    }
    Ok(fields)
}

fn write_body(body: OutgoingBody, mut bytes: &[u8]) -> Option<()> {
    if !bytes.is_empty() {
        let stream = body.write().ok()?;
        let writable = stream.subscribe();
        while !bytes.is_empty() {
            writable.block();
            let (chunk, rest) = bytes.split_at(stream.check_write().ok()?.min(bytes.len() as u64) as usize);
            stream.write(chunk).ok()?;
            bytes = rest;
        }
        stream.blocking_flush().ok()?;
    }
    OutgoingBody::finish(body, None).ok()
}

/// Stops once it has more than `limit` bytes, so that the caller can tell that there were more.
fn read_body(response: &IncomingResponse, limit: usize) -> Result<Vec<u8>> {
    let body = response.consume().expect("the body is taken once");
    let stream = body.stream().expect("the stream is taken once");
    let mut bytes = Vec::new();
    while bytes.len() <= limit {
        match stream.blocking_read(CHUNK_BYTES as u64) {
            Ok(chunk) if bytes.is_empty() => bytes = chunk,
            Ok(chunk) => bytes.extend_from_slice(&chunk),
            Err(StreamError::Closed) => break,
            Err(StreamError::LastOperationFailed(error)) => {
                let cause = http_error_code(&error).map_or_else(|| anyhow!(error.to_debug_string()), explain);
                return Err(cause.context("the response broke off"));
            }
        }
    }
    Ok(bytes)
}

fn explain(code: ErrorCode) -> Error {
    Error::msg(match code {
        ErrorCode::HttpRequestDenied => "this component has not been granted that host",
        ErrorCode::DestinationIpProhibited => "its address is one that this component has not been granted",
        ErrorCode::DnsError(_) | ErrorCode::DnsTimeout | ErrorCode::DestinationNotFound => "the host was not found",
        ErrorCode::ConnectionRefused => "the connection was refused",
        ErrorCode::ConnectionTerminated | ErrorCode::HttpResponseIncomplete => "the server closed the connection",
        ErrorCode::ConnectionTimeout | ErrorCode::ConnectionReadTimeout | ErrorCode::HttpResponseTimeout => {
            "the server took too long"
        }
        ErrorCode::TlsCertificateError => "the server's certificate is not trusted",
        ErrorCode::HttpResponseBodySize(_) => "the response is larger than the host allows",
        ErrorCode::InternalError(Some(message)) => return anyhow!(message),
        other => return anyhow!("{other:?}"),
    })
}
