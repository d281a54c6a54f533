//! The log: its two formats, its levels, and the audit line.

use crate::harness::*;

/// Each piece could end a value or a line, or drive a terminal.
const AWKWARD: [&str; 8] =
    ["a \"quote\"", "back\\slash", "two\nlines", "re\rturn", "\u{1b}[2J", "\u{9b}2J", "de\u{7f}l", "\u{202e}é"];

/// Prints each awkward text in a call of its own, and gives the lines that hold them.
fn awkward_lines(format: &str) -> Vec<String> {
    let host = probe().flags(["--log-format", format]).start();
    AWKWARD.iter().for_each(|text| _ = host.call("print", json!({ "text": text })).success());
    host.call("print", json!({ "text": "the end" })).success();
    host.server.log_line(["the end"]);
    let log = host.server.log();
    assert!(log.chars().all(|c| c == '\n' || (!c.is_control() && c != '\u{202e}')), "{log:?}");
    log.lines().filter(|line| line.contains("printed")).take(AWKWARD.len()).map(str::to_owned).collect()
}

#[test]
fn each_call_leaves_one_audit_line_without_its_arguments() {
    let host = probe().flags(["--log-format", "json"]).start();
    host.call("hog", json!({ "mib": 8, "note": "private argument" })).success();
    host.call("read", json!({ "path": host.setup.files().join("denied") }));
    host.call("panic", json!({}));

    let audit = |tool: &str| host.server.log_line([&format!(r#""tool":"{tool}""#), r#""outcome""#]);
    let fields = |tool: &str| serde_json::from_str::<Value>(&audit(tool)).unwrap();
    let (hog, read, panic) = (fields("hog"), fields("read"), fields("panic"));
    assert!(hog["digest"].as_str().unwrap().len() >= 12 && hog["fuel"].as_u64() > Some(0), "{hog}");
    assert!(hog["duration_us"].is_number() && hog["peak_memory"].as_u64() >= Some(8 << 20), "{hog}");
    assert!(hog["outcome"] != read["outcome"] && read["outcome"] != panic["outcome"]);
    assert_mentions(&read["denials"].to_string(), ["files/denied"]);

    let log = host.server.log();
    assert_eq!(log.matches(r#""outcome""#).count(), 3, "{log}");
    assert!(!log.contains("private argument"));
    assert!(log.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()), "{log}");
}

#[test]
fn a_text_line_is_the_time_the_level_the_message_and_the_fields() {
    let host = probe().start();
    host.assert_healthy();
    let line = host.server.log_line(["outcome="]);
    let (time, rest) = line.split_once(' ').unwrap();
    assert_eq!(time.replace(|c: char| c.is_ascii_digit(), "0"), "0000-00-00T00:00:00.000000Z");
    let fields = rest.strip_prefix(" INFO call ").expect(&line).split(' ').map(|field| field.split_once('=').unwrap());
    let shapes: Vec<_> = fields
        .map(|(name, value)| match value {
            _ if value.len() == 64 && value.chars().all(|c| c.is_ascii_hexdigit()) => format!("{name}=HEX"),
            _ if value.parse::<u64>().is_ok() => format!("{name}=N"),
            _ => format!("{name}={value}"),
        })
        .collect();
    assert_eq!(
        shapes.join(" "),
        r#"tool="echo" component="probe" digest=HEX outcome="ok" duration_us=N fuel=N peak_memory=N denials="""#
    );
}

#[test]
fn text_from_a_guest_stays_inside_its_field() {
    let texts: Vec<_> =
        awkward_lines("text").iter().map(|line| line.split_once(" text=").unwrap().1.to_owned()).collect();
    assert_eq!(texts, AWKWARD.map(|text| format!("{text:?}")));
    let texts: Vec<_> =
        awkward_lines("json").iter().map(|line| serde_json::from_str::<Value>(line).unwrap()["text"].clone()).collect();
    assert_eq!(texts, AWKWARD);
}

#[test]
fn json_fields_keep_their_types() {
    let host = probe().file("broken.wasm", "not a component").flags(["--log-format", "json"]).start();
    let line = |phrase| serde_json::from_str::<Value>(&host.server.log_line([phrase])).unwrap();
    let (loaded, failed) = (line("milliseconds"), line("cannot load"));
    assert!(loaded["milliseconds"].is_number() && loaded["tools"].is_u64(), "{loaded}");
    assert_eq!([&loaded["level"], &loaded["message"], &loaded["file"]], ["INFO", "loaded", "probe.wasm"]);
    assert!(failed["level"] == "ERROR" && failed["last_good_version_serves"] == false, "{failed}");
    assert!(failed["timestamp"].is_string() && failed["target"].is_string(), "{failed}");
}

#[test]
fn a_level_leaves_out_what_is_below_it_and_libraries_are_never_logged() {
    let requests =
        [("tools/list", json!({})), ("tools/call", json!({ "name": "print", "arguments": { "text": "x" } }))];
    let requests =
        requests.map(|(method, params)| json!({ "jsonrpc": "2.0", "id": method, "method": method, "params": params }));
    let log_at = |level: &str| {
        let setup = probe().file("broken.wasm", "not a component").flags(["--log-level", level]);
        run_with_input(&mut setup.serve_command(), format!("{}\n{}\n", requests[0], requests[1])).stderr
    };
    assert_eq!(log_at("off"), "");
    let quiet = log_at("warn");
    assert!(quiet.contains("cannot load") && !quiet.contains(" INFO "), "{quiet}");
    // wasmtime traces each host call, with its arguments.
    let all = log_at("trace");
    assert!(all.contains("outcome=") && !all.contains("TRACE"), "{all}");
}
