//! Each feature at its usual size and at ten times that.

use std::net::TcpStream;
use std::process::Stdio;

use serde_json::{Value, json};

use super::reloads::rust_edits;
use super::{Field, alone, round_trip};
use crate::client::{Client, Era, Exchange, Wire};
use crate::http::{fetch, serve_bytes};
use crate::report::{Report, Unit};
use crate::servers::{Lab, Server, TEXT};
use crate::stats::{interleaved, median, time, typical};

const ERA: Era = Era::Handshake;
/// Operations in one call, so that the call's own cost drops out.
const TIMES: usize = 200;

pub fn scale(lab: &Lab, report: &mut Report) {
    report.section("Many tools");
    let [ten, hundred, thousand] = [1, 10, 100].map(|components| lab.ours("ten.wasm", components));
    let field = Field::new(thousand.clone()).against(Server { name: "ours, 10 tools", ..ten.clone() }, 1.0 / 1.2);
    field.round_trip(report, "Call with 1,000 tools", Wire::Sockets, ERA, TEXT);
    for (server, count) in [(&hundred, "100"), (&thousand, "1,000")] {
        let list = Exchange::new(ERA, "tools/list", json!({}), &server.tool);
        report.row(
            &format!("List of {count} tools"),
            Unit::Seconds,
            alone(&mut server.start(Wire::Sockets, ERA), &list),
            &[],
        );
        let search = Exchange::call(ERA, "find_tools", json!({ "query": "send a text" }), "-send");
        let mut compact = server.clone().with(&["--compact"]).start(Wire::Sockets, ERA);
        report.row(&format!("`--compact` search of {count} tools"), Unit::Seconds, alone(&mut compact, &search), &[]);
    }
    let figures = [&thousand, &ten].map(|server| median(rust_edits(lab, server, 20)));
    field.report(report, "Reload with 1,000 tools", Unit::Seconds, &figures);
}

pub fn capabilities(lab: &Lab, report: &mut Report) {
    report.section("Resources, prompts, the store, files and HTTP");
    let (files, address) = (lab.folder(), serve_bytes());
    let grants = ["--allow", "aaa", "read", files.to_str().unwrap(), "--allow", "aaa", "net", &address.to_string()];
    let mut client = Client::start(lab.ours("work.wasm", 1).with(&grants).command(), Wire::Sockets, ERA);
    let mut ungranted = Client::start(lab.ours("work.wasm", 1).command(), Wire::Sockets, ERA);
    for bytes in [1000, 10_000] {
        let size = format!("{} KB", bytes / 1000);
        let read = Exchange::new(ERA, "resources/read", json!({ "uri": format!("text://{bytes}") }), "rrrr");
        report.row(&format!("Resource of {size}"), Unit::Seconds, alone(&mut ungranted, &read), &[]);
        let get = Exchange::new(
            ERA,
            "prompts/get",
            json!({ "name": "review", "arguments": { "text": "p".repeat(bytes) } }),
            "Review pp",
        );
        report.row(&format!("Prompt of {size}"), Unit::Seconds, alone(&mut ungranted, &get), &[]);

        let mut compare = |work: &str, tool: &str, mut arguments: Value, native: &mut dyn FnMut(usize)| {
            (arguments["times"], arguments["bytes"]) = (TIMES.into(), bytes.into());
            let exchange = Exchange::call(ERA, tool, arguments, "Done");
            let figures = interleaved(&mut [true, false], |is_ours| match is_ours {
                true => round_trip(&mut client, &exchange) / TIMES as f64,
                false => typical(|| (0..TIMES).for_each(&mut *native)) / TIMES as f64,
            });
            report.row(&format!("{work} of {size}"), Unit::Seconds, figures[0], &[("native", figures[1], None)]);
        };
        let (database, value) = (native_store(&files.join(format!("{bytes}.sqlite"))), "v".repeat(bytes));
        compare("Store write", "store_writes", json!({}), &mut |index| {
            let upsert = "INSERT INTO entries VALUES (?1, ?2) ON CONFLICT DO UPDATE SET value = ?2";
            let value = format!("{:020}", std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos()).repeat(bytes / 20);
            database.prepare_cached(upsert).unwrap().execute((format!("key{index}"), value)).unwrap();
        });
        compare("Store read", "store_reads", json!({}), &mut |index| {
            let mut read = database.prepare_cached("SELECT value FROM entries WHERE key = ?").unwrap();
            assert_eq!(read.query_row([format!("key{index}")], |row| row.get::<_, String>(0)).unwrap().len(), bytes);
        });
        let path = files.join(bytes.to_string());
        std::fs::write(&path, &value).unwrap();
        compare("File read", "file_reads", json!({ "path": path }), &mut |_| {
            assert_eq!(std::fs::read(&path).unwrap().len(), bytes)
        });
        let (mut stream, request) = (TcpStream::connect(address).unwrap(), format!("GET /{bytes} HTTP/1.1\r\n\r\n"));
        let url = format!("http://{address}/{bytes}");
        compare("HTTP GET", "http_gets", json!({ "url": url }), &mut |_| {
            assert!(fetch(&mut stream, &request).len() > bytes)
        });
        let once = Exchange::call(ERA, "file_reads", json!({ "times": 1, "bytes": bytes, "path": path }), "Done");
        report.row(&format!("Call that reads one file of {size}"), Unit::Seconds, alone(&mut client, &once), &[]);
    }
}

/// As durable as the host's store.
fn native_store(path: &std::path::Path) -> rusqlite::Connection {
    let database = rusqlite::Connection::open(path).unwrap();
    let setup = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; CREATE TABLE entries (key TEXT PRIMARY KEY, value TEXT)";
    database.execute_batch(setup).unwrap();
    database
}

pub fn commands(lab: &Lab, report: &mut Report) {
    report.section("Commands, with a warm cache");
    let scratch = lab.folder();
    let [config, bundle, added] =
        ["client.json", "tools.mcpb", "added.wasm"].map(|file| scratch.join(file).to_str().unwrap().to_owned());
    std::fs::write(&added, lab.guest("echo.wasm")).unwrap();
    let servers = [100, 10].map(|components| lab.ours("ten.wasm", components));
    // Each line is timed as a whole, and leaves the folder as it found it.
    let lines: [&[&[&str]]; 8] = [
        &[&["list"]],
        &[&["call", "aaa-echo", "text=hello"]],
        &[&["grant", "aaa", "--net", "example.com"], &["revoke", "aaa"]],
        &[
            &["install", "claude-desktop", "--client-config", &config],
            &["uninstall", "claude-desktop", "--client-config", &config],
        ],
        &[&["doctor"]],
        &[&["token"]],
        &[&["add", &added], &["remove", "added"]],
        &[&["pack", "-o", &bundle]],
    ];
    for line in lines {
        let run = |server: &Server, words: &[&str]| {
            let arguments = words.iter().map(|word| word.to_string()).chain(server.arguments.clone()).collect();
            let output = Server { arguments, ..server.clone() }.command().stdin(Stdio::null()).output().unwrap();
            // `doctor` fails for what the other sections left behind.
            assert!(
                output.status.success() || words == ["doctor"],
                "{words:?}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
        };
        let figures =
            interleaved(&mut servers.clone(), |server| time(|| line.iter().for_each(|words| run(server, words))));
        let names: Vec<_> = line.iter().map(|words| format!("`{}`", words[0])).collect();
        report.row(
            &format!("{}, 1,000 tools", names.join(" and ")),
            Unit::Seconds,
            figures[0],
            &[("ours, 100 tools", figures[1], None)],
        );
    }
}
