//! What each language costs in the sandbox.

use std::hint::black_box;
use std::process::Command;

use serde_json::json;

use super::{Field, round_trip};
use crate::client::{Client, Era, Exchange, Wire};
use crate::report::{Report, Unit};
use crate::servers::{Lab, Server, TEXT};
use crate::stats::{interleaved, typical};

include!("../../guests/primes.rs");

pub fn python(lab: &Lab, report: &mut Report) {
    report.section("Python and JavaScript");
    let source = |goal| Field::new(lab.ours_with(&[("tools.py", "tools.py")])).against(lab.python_sdk(), goal);
    source(8.0).round_trip(report, "Call to a `.py` file", Wire::Sockets, Era::Handshake, TEXT);
    source(10.0).launch(report, "Launch with a `.py` file");
    let field = Field::new(javascript(lab)).against(lab.typescript_sdk(), None);
    field.round_trip(report, "Call to a `.js` file", Wire::Sockets, Era::Handshake, TEXT);
    field.launch(report, "Launch with a `.js` file");
    let compiled = Field::new(lab.ours("python-1.wasm", 1)).against(lab.wassette("python-1.wasm", 1), 4.0);
    compiled.round_trip(report, "Call to a compiled Python component, fresh", Wire::Sockets, Era::Handshake, TEXT);
}

fn javascript(lab: &Lab) -> Server {
    lab.ours_with(&[("tools.js", "tools.js"), ("_primes.js", "_primes.js")])
}

pub fn cpu(lab: &Lab, report: &mut Report) {
    report.section("Counting primes by trial division");
    let caller = |server: Server, arguments, count: &str| -> Box<dyn FnMut() -> f64> {
        let mut client = Client::start(server.command(), Wire::Sockets, Era::Handshake);
        let exchange = Exchange::call(Era::Handshake, "primes", arguments, count);
        client.until(&exchange);
        Box::new(move || round_trip(&mut client, &exchange))
    };
    let mut compare = |language: &str, below: u32, native_name, ours, native| {
        let figures = interleaved(&mut [ours, native], |measure: &mut Box<dyn FnMut() -> f64>| measure());
        report.row(
            &format!("{language}, below {below}"),
            Unit::Seconds,
            figures[0],
            &[(native_name, figures[1], None)],
        );
    };
    let (many, few) = (1_000_000, 50_000);
    let (many_count, few_count) = (count_primes(many).to_string(), count_primes(few).to_string());

    let native = Box::new(move || typical(|| _ = black_box(count_primes(black_box(many)))));
    compare("Rust", many, "native", caller(lab.ours("work.wasm", 1), json!({ "below": many }), &many_count), native);
    for (language, built) in [("C", "primes-c"), ("Go", "primes-go")] {
        let server = lab.ours_with(&[(&format!("{built}.wasm"), "primes.wasm")]);
        let (mut command, expected) = (Command::new(lab.built.join(built)), many_count.clone());
        command.arg(many.to_string());
        let native = Box::new(move || typical(|| assert_eq!(command.output().unwrap().stdout, expected.as_bytes())));
        compare(language, many, "native", caller(server, json!({ "args": [many.to_string()] }), &many_count), native);
    }
    let python = lab.ours_with(&[("tools.py", "tools.py")]);
    for (language, ours, native) in
        [("Python", python, lab.python_sdk()), ("JavaScript", javascript(lab), lab.typescript_sdk())]
    {
        let call = |server| caller(server, json!({ "below": few }), &few_count);
        compare(language, few, native.name, call(ours), call(native));
    }
}
