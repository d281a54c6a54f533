//! What the audit line and grants add to a call that uses no grant.
//!
//! The differences sought are a few percent. Two processes of one program differ by that much, and so does the machine
//! from one second to the next, so this section launches each server many times and gives it short turns.

use std::time::Duration;

use crate::client::{Client, Era, Exchange, Wire};
use crate::report::{Report, Unit};
use crate::servers::{Lab, Server, TEXT};
use crate::stats::{interleaved, median, time};

const ERA: Era = Era::Handshake;
const GOAL: f64 = 0.95;
const LAUNCHES: usize = 100;
const CALLS_IN_A_TURN: usize = 500;
const PIPELINED_TURN: Duration = Duration::from_millis(50);

pub fn run(lab: &Lab, report: &mut Report) {
    report.section("What the audit line and grants cost");
    let ours = || lab.ours("echo.wasm", 1);
    let bare = || Server { name: "ours, with no log or grant", ..ours().with(&["--log-level", "off"]) };
    let folder = lab.folder();
    let mut granted = ours();
    for (kind, value) in [("read", folder.to_str().unwrap()), ("net", "api.example.com"), ("env", "HOME")] {
        granted = granted.with(&["--allow", "aaa", kind, value]);
    }
    let variants = [
        ("by default", ours(), Some(GOAL)),
        ("a JSON log", ours().with(&["--log-format", "json"]), Some(GOAL)),
        ("a folder, a host and a variable granted", granted, Some(GOAL)),
        ("no log or grant, to show the noise", bare(), None),
    ];
    let baseline = bare();
    let servers: Vec<_> = [&baseline].into_iter().chain(variants.iter().map(|(_, server, _)| server)).collect();

    let mut compare = |work: &str, unit: Unit, turn: fn(&mut Client, &Exchange) -> f64| {
        let means = means(&servers, turn);
        for ((variant, _, goal), mean) in variants.iter().zip(&means[1..]) {
            report.row(&format!("{work}, {variant}"), unit, *mean, &[(baseline.name, means[0], *goal)]);
        }
    };
    compare("Call", Unit::Seconds, |client, echo| {
        median((0..CALLS_IN_A_TURN).map(|_| time(|| client.exchange(echo))).collect())
    });
    compare("Pipelined", Unit::PerSecond, |client, echo| client.pipelined_for(echo, PIPELINED_TURN));
}

/// Each server's mean over the launches. The order changes, since a server is affected by the one before it.
fn means(servers: &[&Server], turn: fn(&mut Client, &Exchange) -> f64) -> Vec<f64> {
    let (mut means, echo) = (vec![0.0; servers.len()], servers[0].echo(ERA, TEXT));
    let (mut order, mut random) = (Vec::from_iter(0..servers.len()), fastrand::Rng::with_seed(1));
    for _ in 0..LAUNCHES {
        let mut clients: Vec<_> = order.iter().map(|&index| servers[index].start(Wire::Sockets, ERA)).collect();
        for (&index, figure) in order.iter().zip(interleaved(&mut clients, |client| turn(client, &echo))) {
            means[index] += figure / LAUNCHES as f64;
        }
        random.shuffle(&mut order);
    }
    means
}
