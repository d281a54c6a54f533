//! Times the host and its peers with one driver, and prints ratios. `make bench` builds what it needs.
//!
//! The arguments choose sections. Every reply is checked, so a server cannot be fast by failing.

mod bare;
mod client;
mod http;
mod report;
mod servers;
mod stats;
mod work;

use report::Report;
use servers::Lab;

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    if wanted == [bare::ARGUMENT] {
        return bare::serve();
    }
    let names = work::SECTIONS.map(|(name, _)| name);
    assert!(wanted.iter().all(|name| names.contains(&name.as_str())), "the sections are {names:?}");
    let (lab, mut report) = (Lab::new(), Report::default());
    for (name, section) in work::SECTIONS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            section(&lab, &mut report);
        }
    }
    std::fs::write(lab.built.join("chart.svg"), report.chart()).unwrap();
}
