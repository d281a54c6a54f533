//! What is measured, by section.

mod calls;
mod features;
mod languages;
mod over_http;
mod overhead;
mod reloads;

use crate::client::{Client, Era, Exchange, Wire};
use crate::report::{Report, Unit};
use crate::servers::{Lab, Server};
use crate::stats::{interleaved, over_a_slice, time, typical};

pub type Section = fn(&Lab, &mut Report);

pub const SECTIONS: [(&str, Section); 13] = [
    ("calls", calls::small),
    ("pipelined", calls::pipelined),
    ("overhead", overhead::run),
    ("large", calls::large),
    ("launch", calls::launch),
    ("memory", calls::memory),
    ("http", over_http::run),
    ("reloads", reloads::run),
    ("python", languages::python),
    ("cpu", languages::cpu),
    ("scale", features::scale),
    ("capabilities", features::capabilities),
    ("commands", features::commands),
];

/// Ours first, then each peer that is installed, with the ratio that we aim for.
struct Field(Vec<(Server, Option<f64>)>);

impl Field {
    fn new(ours: Server) -> Self {
        Self(vec![(ours, None)])
    }

    fn against(mut self, peer: impl Into<Option<Server>>, goal: impl Into<Option<f64>>) -> Self {
        self.0.extend(peer.into().map(|peer| (peer, goal.into())));
        self
    }

    fn without_goals(self) -> Self {
        Self(self.0.into_iter().map(|(server, _)| (server, None)).collect())
    }

    fn report(&self, report: &mut Report, work: &str, unit: Unit, figures: &[f64]) {
        let rivals: Vec<_> =
            self.0.iter().zip(figures).map(|((server, goal), figure)| (server.name, *figure, *goal)).collect();
        report.row(work, unit, figures[0], &rivals[1..]);
    }

    fn measure(&self, wire: Wire, era: Era, text: &str, measure: impl Fn(&mut Client, &Exchange) -> f64) -> Vec<f64> {
        let mut running: Vec<_> =
            self.0.iter().map(|(server, _)| (server.start(wire, era), server.echo(era, text))).collect();
        interleaved(&mut running, |(client, exchange)| measure(client, exchange))
    }

    fn round_trip(&self, report: &mut Report, work: &str, wire: Wire, era: Era, text: &str) {
        self.report(report, work, Unit::Seconds, &self.measure(wire, era, text, round_trip));
    }

    fn launch(mut self, report: &mut Report, work: &str) {
        // Wassette writes its cache after it starts to answer.
        for (server, _) in &self.0 {
            let _running = server.start(Wire::Sockets, Era::Handshake);
            std::thread::sleep(std::time::Duration::from_secs(2));
        }
        let figures = interleaved(&mut self.0, |(server, _)| {
            over_a_slice(|| {
                let mut running = None;
                time(|| running = Some(server.start(Wire::Sockets, Era::Handshake)))
            })
        });
        self.report(report, work, Unit::Seconds, &figures);
    }
}

fn round_trip(client: &mut Client, exchange: &Exchange) -> f64 {
    typical(|| client.exchange(exchange))
}

/// The median over the rounds, for work that has no rival.
fn alone(client: &mut Client, exchange: &Exchange) -> f64 {
    interleaved(&mut [client], |client| round_trip(client, exchange))[0]
}
