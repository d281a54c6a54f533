//! `pack`: a bundle is valid, holds nothing of the packer's, and works on a machine that has nothing else.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::clients::{launch, node, read_json};
use crate::harness::*;

const HEADER: &str = "from mcp.server import MCPServer\nfrom mcp_wasm import needs\nmcp = MCPServer()\n";
const WEATHER: &str = r#"
import os
import urllib.request
from pathlib import Path

import units
from _words import GREETING
from mcp.server import MCPServer
from mcp_wasm import needs

needs("net", "SERVICE", reason="Looks up forecasts")
needs("net", reason="A mirror")
needs("secret", "API_TOKEN", reason="Signs in")
needs("read", reason="Your reports")
mcp = MCPServer()


@mcp.tool(description=f"Forecast with {os.environ.get('API_TOKEN')}.")
def forecast(path: str) -> str:
    with urllib.request.urlopen("http://SERVICE/") as response:
        sky = response.read().decode()
    return " ".join([GREETING, sky, units.DEGREES, os.environ["API_TOKEN"], Path(path).read_text()])
"#;

fn pack(setup: &Setup, flags: &[&str]) -> Finished {
    setup.run([&["pack", "-o", "out.mcpb"], flags].concat())
}

/// Unpacks and validates the packer's bundle with the official tool.
fn unpack(packer: &Setup, into: PathBuf) -> PathBuf {
    let mcpb = || node(packer, "node_modules/.bin/mcpb");
    run(mcpb().args(["unpack", "out.mcpb"]).arg(&into)).success();
    assert_mentions(run(mcpb().arg("validate").arg(into.join("manifest.json"))).success(), ["passes"]);
    into
}

fn entry(colleague: &Setup, bundle: &Path, answers: Value) -> Value {
    run(node(colleague, "clients/bundle_entry.js").arg(bundle).arg(answers.to_string())).json()
}

/// Keeps the shared compile cache, and nothing else, within the bundle's reach.
fn start(colleague: &Setup, bundle: &Path, answers: Value) -> TestHost {
    let mut entry = entry(colleague, bundle, answers);
    entry["env"]["MCP_WASM_HOST_HOME"] = json!(colleague.home());
    launch(colleague, &entry)
}

fn files_in(bundle: &Path) -> Vec<String> {
    let found = run(Command::new("find").args([".", "-type", "f"]).current_dir(bundle));
    let mut files: Vec<_> = found.success().lines().map(|line| line[2..].to_owned()).collect();
    files.sort();
    files
}

/// A stand-in for the Windows executable, which is quick to pack.
fn with_small_host(setup: Setup) -> Setup {
    setup.file("../host.exe", "MZ")
}

#[test]
fn a_colleague_is_asked_for_the_needs_and_can_call_a_python_tool() {
    let service = Mock::replying("sunny");
    let address = service.address.to_string();
    let packer = TestHost::with(["text"])
        .file("weather.py", WEATHER.replace("SERVICE", &address))
        .file("_words.py", "GREETING = 'Today:'")
        .file("_lib/units/__init__.py", "DEGREES = '21C'")
        .file("_lib/units/__pycache__/x.pyc", "stale")
        .file(".env", "API_TOKEN=packers-secret")
        .file("todo.txt", "mine")
        .file("source/main.rs", "mine");
    packer.run(["grant", "weather", "--read", "{files}", "--net", "packers.example"]).success();
    run_with_input(&mut packer.command(["secret", "set", "weather", "API_TOKEN"]), "packers-secret").success();

    assert_mentions(pack(&packer, &[]).success(), ["Looks up forecasts", "Signs in"]);

    let colleague = Setup::empty().without_interpreters();
    let bundle = unpack(&packer, colleague.root().join("Claude Extensions/tools"));
    let tools = ["_lib/units/__init__.py", "_words.py", "text.wasm", "weather.py"].map(|file| format!("tools/{file}"));
    let host_files = ["manifest.json", "server/interpreters/python.wasm", "server/mcp-wasm-host"].map(String::from);
    assert_eq!(files_in(&bundle), [&host_files[..], &tools].concat());
    let manifest = read_json(&bundle.join("manifest.json"));
    for private in ["packers", packer.root().to_str().unwrap()] {
        assert!(!manifest.to_string().contains(private), "{manifest:#}");
    }
    assert_mentions(manifest["description"].as_str().unwrap(), [&address]);
    assert_eq!(manifest["user_config"]["api_token"]["sensitive"], true);
    assert_eq!(entry(&colleague, &bundle, json!({})), Value::Null, "it must not start before the questions");
    drop(packer);

    let [first, second, private] = ["first", "second", "private"].map(|name| colleague.files().join(name));
    [&first, &second, &private].iter().for_each(|folder| colleague.put(folder.join("r.txt"), "report"));
    let host = start(&colleague, &bundle, json!({ "api_token": "their-own", "weather_read": [first, second] }));
    let forecast = |folder: &Path| host.call("forecast", json!({ "path": folder.join("r.txt") }));
    assert_eq!(host.call("word_count", json!({ "text": "four" })).structured(), json!({ "result": 4 }));
    assert_eq!(forecast(&second).text(), "Today: sunny 21C their-own report");
    forecast(&private).assert_error_mentions(["denied"]);
}

#[test]
fn the_store_survives_an_upgrade() {
    let (packer, colleague) = (TestHost::with(["probe"]), Setup::empty());
    let install = |version: &str| {
        pack(&packer, &["--name", "Team notes", "--bundle-version", version]).success();
        start(&colleague, &unpack(&packer, colleague.root().join(version)), json!({}))
    };
    install("1.0.0").call("set", json!({ "key": "k", "value": "kept" })).success();
    fs::remove_dir_all(colleague.root().join("1.0.0")).unwrap();

    assert_mentions(&install("1.1.0").call("get", json!({ "key": "k" })).text(), ["kept"]);
}

#[test]
fn another_systems_host_can_be_packed_and_the_bytes_repeat() {
    let packer = with_small_host(Setup::empty().file("a.wasm", says("a", "a")).file("a.toml", ""));
    let packed = || {
        pack(&packer, &["--host", "host.exe"]).success();
        fs::read(packer.root().join("out.mcpb")).unwrap()
    };
    let first = packed();
    packer.put("a.wasm", says("a", "a"));
    assert!(first == packed());

    let bundle = unpack(&packer, packer.root().join("unpacked"));
    assert_eq!(files_in(&bundle), ["manifest.json", "server/mcp-wasm-host.exe", "tools/a.toml", "tools/a.wasm"]);
    assert_eq!(read_json(&bundle.join("manifest.json"))["compatibility"]["platforms"], json!(["win32"]));
}

#[test]
fn a_link_out_of_the_folder_is_not_packed_and_a_shared_variable_is_asked_once() {
    let script = |tool: &str, kind: &str| {
        let needs = format!("needs('{kind}', 'TOKEN', reason='For {tool}')\nneeds('write', '~/out', reason='x')");
        format!("{HEADER}@mcp.tool()\ndef {tool}() -> str: return ''\n{needs}\n")
    };
    let packer = with_small_host(Setup::empty().file("a.py", script("a", "env")).file("b.py", script("b", "secret")));
    packer.put("../private.txt", "mine");
    packer.put("_lib/kept.py", "");
    for link in ["_private.py", "_lib/private.py"] {
        std::os::unix::fs::symlink(packer.root().join("private.txt"), packer.dir().join(link)).unwrap();
    }

    assert_mentions(&pack(&packer, &["--host", "host.exe"]).stderr, ["several components ask for TOKEN"]);

    let bundle = unpack(&packer, packer.root().join("unpacked"));
    assert_eq!(files_in(&bundle.join("tools")), ["_lib/kept.py", "a.py", "b.py"]);
    let settings = &read_json(&bundle.join("manifest.json"))["user_config"];
    assert_eq!(settings.as_object().unwrap().keys().collect::<Vec<_>>(), ["token", "a_write", "b_write"]);
    assert_mentions(&settings["token"].to_string(), ["For a", "For b", "\"sensitive\":true"]);
    assert_eq!(settings["a_write"]["default"], "~/out");
}

#[test]
fn the_packer_hears_of_what_will_not_carry_over() {
    let packer = with_small_host(Setup::empty().file("a.wasm", says("a", "a")));
    let finished =
        pack(&packer.config("[components.a]\nnet = ['a.example']\ninstance = 'kept'"), &["--host", "host.exe"]);
    finished.success();
    assert_mentions(&finished.stderr, ["declares no needs", "`instance`"]);
}

#[test]
fn a_bundle_that_would_not_work_is_refused() {
    let packer = Setup::empty();
    pack(&packer, &[]).assert_failure_mentions(["holds no components"]);
    packer.put("a.wasm", says("a", "a"));
    pack(&packer, &["--host", "tools/a.wasm"]).assert_failure_mentions(["a.wasm", "not a program"]);
    pack(&packer, &["--bundle-version", "one"]).assert_failure_mentions(["1.2.0"]);
    packer.run(["pack", "-o", "tools/a.wasm"]).assert_failure_mentions(["must end in .mcpb"]);
    for (script, cause) in [
        ("def broken(:", "b.py does not load"),
        ("needs('net', '--http', reason='x')", "may not start with `-`"),
        ("needs('read', 'relative', reason='x')", "not an absolute path"),
    ] {
        packer.put("b.py", format!("{HEADER}@mcp.tool()\ndef b() -> str: return 'b'\n{script}\n"));
        pack(&packer, &[]).assert_failure_mentions([cause]);
    }
    assert!(!packer.root().join("out.mcpb").exists());
}
