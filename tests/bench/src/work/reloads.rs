//! From saving a file to the first answer of its new code.

use serde_json::json;

use crate::client::{Client, Era, Exchange, Wire};
use crate::report::{Report, Unit};
use crate::servers::{Lab, Server, TEXT, replaced};
use crate::stats::{median, percentile, time};

fn version(expected: &str) -> Exchange {
    Exchange::call(Era::Handshake, "version", json!({ "text": TEXT }), expected)
}

/// Each edit is a file's new contents, and what it answers. The first only gets the file served.
fn time_edits(server: &Server, file: &str, edits: impl Iterator<Item = (Vec<u8>, Exchange)>) -> Vec<f64> {
    let mut client = Client::start(server.command(), Wire::Sockets, Era::Handshake);
    let times = edits.map(|(bytes, exchange)| {
        let seconds = time(|| {
            std::fs::write(server.folder.join(file), bytes).unwrap();
            client.until(&exchange);
        });
        // An author does not save again before the host has finished its housekeeping.
        std::thread::sleep(std::time::Duration::from_secs_f64(seconds.clamp(0.02, 2.0)));
        seconds
    });
    times.collect::<Vec<_>>().split_off(1)
}

/// Alternates two real builds. A custom section makes each new to the cache of compiled code.
pub fn rust_edits(lab: &Lab, server: &Server, count: usize) -> Vec<f64> {
    let builds = [(lab.guest("first.wasm"), "first build"), (lab.guest("second.wasm"), "second build")];
    let edits = builds.iter().cycle().take(count + 1).map(|(build, answer)| {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos().to_le_bytes();
        ([build, &[0, 18, 1, b'n'][..], &now].concat(), version(answer))
    });
    time_edits(server, "edited.wasm", edits)
}

pub fn run(lab: &Lab, report: &mut Report) {
    report.section("From save to first result");
    let times = rust_edits(lab, &lab.ours_with(&[]), 100);
    let work = format!("Rebuilt Rust component of {} KB", lab.guest("first.wasm").len() / 1000);
    report.within(&work, median(times.clone()), 0.080);
    report.within("The same, 99th percentile", percentile(times, 0.99), 0.170);

    for (guest, file) in [("tools.py", "tools.py"), ("tools.js", "tools.js"), ("tools.js", "tools.ts")] {
        let edits = (0..=50).map(|edit| format!("edit {edit:06}"));
        let edits = edits.map(|edit| (replaced(&lab.guest(guest), "edit 000000", &edit), version(&edit)));
        let times = time_edits(&lab.ours_with(&[("_primes.js", "_primes.js")]), file, edits);
        report.within(&format!("Saved `{}` file", &file[5..]), median(times), 0.030);
    }

    let build = |number| {
        let answer = Exchange::call(Era::Handshake, "zzz-echo", json!({ "text": TEXT }), &format!("build {number}"));
        (lab.guest(&format!("python-{number}.wasm")), answer)
    };
    let ours = median(time_edits(&lab.ours_with(&[]), "python.wasm", (1..=4).map(build)));
    // Wassette does not watch its folder, so it is started again, without its compiled copy of the last build.
    let theirs = lab.wassette("python-1.wasm", 1).map(|server| {
        let restart = |(bytes, exchange): (Vec<u8>, Exchange)| {
            std::fs::remove_dir_all(&server.folder).unwrap();
            std::fs::create_dir(&server.folder).unwrap();
            time(|| {
                std::fs::write(server.folder.join("aaa.wasm"), bytes).unwrap();
                Client::start(server.command(), Wire::Sockets, Era::Handshake).until(&exchange);
            })
        };
        ("Wassette", median((2..=4).map(build).map(restart).collect()), Some(4.0))
    });
    report.row("Rebuilt Python component", Unit::Seconds, ours, theirs.as_slice());
}
