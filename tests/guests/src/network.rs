//! Actions over `wasi:http` and `wasi:sockets`.

use std::error::Error;
use std::io::{Read, Write};

use wasip2::http::outgoing_handler;
use wasip2::http::types::{
    Fields, FutureIncomingResponse, IncomingResponse, Method, OutgoingBody, OutgoingRequest, Scheme,
};
use wasip2::sockets::instance_network::instance_network;
use wasip2::sockets::network::{IpAddressFamily, IpSocketAddress, Ipv4SocketAddress};
use wasip2::sockets::{ip_name_lookup, tcp_create_socket, udp_create_socket};

use crate::{Action, Args, Outcome, done, leak};

pub const ACTIONS: &[Action] = &[
    ("fetch", |args| fetch(args.text("url"), args)),
    ("leak_requests", |args| leak(args, || send(args.text("url"), args))),
    ("leak_responses", |args| leak(args, || receive(args.text("url"), args))),
    ("tcp", |args| {
        let socket = tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4)?;
        socket.start_connect(&instance_network(), loopback(args))?;
        socket.subscribe().block();
        done(socket.finish_connect()?)
    }),
    ("udp", |args| {
        let socket = udp_create_socket::create_udp_socket(IpAddressFamily::Ipv4)?;
        socket.start_bind(&instance_network(), loopback(args))?;
        socket.subscribe().block();
        done(socket.finish_bind()?)
    }),
    ("resolve", |_| {
        let addresses = ip_name_lookup::resolve_addresses(&instance_network(), "localhost")?;
        addresses.subscribe().block();
        done(addresses.resolve_next_address()?)
    }),
];

fn loopback(args: &Args) -> IpSocketAddress {
    IpSocketAddress::Ipv4(Ipv4SocketAddress { address: (127, 0, 0, 1), port: args.number("port", 0) as u16 })
}

/// Gives the status and the body, after following redirects. With `discard`, the body is read but not kept.
fn fetch(url: &str, args: &Args) -> Outcome {
    let response = receive(url, args)?;
    if let Some(location) = response.headers().get("location").pop() {
        return fetch(&String::from_utf8(location)?, args);
    }
    let body = response.consume().expect("it is taken once");
    let mut stream = body.stream().expect("it is taken once");
    let mut text = format!("{} ", response.status());
    if args.0["discard"] == true {
        let mut buffer = vec![0; 1 << 16];
        while Read::read(&mut stream, &mut buffer)? > 0 {}
    } else {
        stream.read_to_string(&mut text)?;
    }
    Ok(text)
}

fn receive(url: &str, args: &Args) -> Result<IncomingResponse, Box<dyn Error>> {
    let pending = send(url, args)?;
    pending.subscribe().block();
    Ok(pending.get().expect("it is ready").expect("it is taken once")?)
}

/// A POST if there is a `body`, else a GET.
fn send(url: &str, args: &Args) -> Result<FutureIncomingResponse, Box<dyn Error>> {
    let (scheme, rest) = url.split_once("://").ok_or("not a URL")?;
    let (authority, path) = rest.split_at(rest.find('/').ok_or("no path")?);
    let headers = Fields::new();
    for (name, value) in args.0["headers"].as_object().into_iter().flatten() {
        headers.append(name, value.as_str().unwrap_or_default().as_bytes())?;
    }
    let request = OutgoingRequest::new(headers);
    request
        .set_method(if args.text("body").is_empty() { &Method::Get } else { &Method::Post })
        .and(request.set_scheme(Some(if scheme == "https" { &Scheme::Https } else { &Scheme::Http })))
        .and(request.set_authority(Some(authority)))
        .and(request.set_path_with_query(Some(path)))
        .map_err(|()| "not a valid URL")?;
    let body = request.body().expect("it is taken once");
    let pending = outgoing_handler::handle(request, None)?;
    // A refused request has no body to write to, and its response says why.
    let _ = body.write().expect("it is taken once").write_all(args.text("body").as_bytes());
    let _ = OutgoingBody::finish(body, None);
    Ok(pending)
}
