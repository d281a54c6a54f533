//! The official clients, and the entry in the README.

use super::*;

/// Installs for Claude Desktop, and gives the entry.
fn installed(setup: &Setup) -> Value {
    setup.run(["install", "claude-desktop"]).success();
    read_json(&desktop_file(setup))["mcpServers"]["mcp-wasm-host"].take()
}

/// Starts an HTTP server, and gives the entry that `token` prints for it.
fn over_http(setup: &Setup) -> (TestHost, Value) {
    let host = setup.clone().transport(Transport::Http).spawn();
    let url = host.server.url();
    let address = url.trim_start_matches("http://").trim_end_matches("/mcp");
    let entry = setup.run(["token", "--http", address]).json()["mcpServers"]["mcp-wasm-host"].take();
    (host, entry)
}

/// Has a script of tests/clients list, call, answer a question and hear of a new tool, over each transport.
fn exercise(sdk: &str, era: &str) {
    for transport in [Transport::Pipes, Transport::Http] {
        let setup = TestHost::with(["text", "probe"]).file("_late.wasm", says("late", "just in time"));
        let http = (transport == Transport::Http).then(|| over_http(&setup));
        let server = http.as_ref().map_or_else(|| installed(&setup), |(_, entry)| entry.clone());
        let (staged, live) = (setup.dir().join("_late.wasm"), setup.dir().join("late.wasm"));
        let mut command = node(&setup, "clients/typescript.js");
        if sdk == "python" {
            command = setup.program(toolchain("venv/bin/python"));
            command.arg(repository("tests/clients/python.py"));
        }
        let job = json!({ "sdk": sdk, "era": era, "server": server, "staged": staged, "live": live });
        let mut seen: Value = serde_json::from_str(run(command.arg(job.to_string())).success()).unwrap();

        let [tools, resources] = ["tools", "resources"].map(|key| seen.as_object_mut().unwrap().remove(key).unwrap());
        assert_mentions(&tools.to_string(), ["\"word_count\"", "\"ask\""]);
        assert!(!tools.to_string().contains("\"late\""));
        assert_mentions(&resources.to_string(), ["mcp-wasm-host://status"]);
        let expected = json!({
            "era": era, "counted": { "result": 5 }, "failed": true,
            "question": "Who is there?", "answer": { "name": "Ada" }, "announced": true, "late": "just in time",
        });
        assert_eq!(seen, expected, "over {transport:?}");
    }
}

#[test]
fn the_first_typescript_sdk_works() {
    exercise("typescript-1", "legacy");
}

#[test]
fn the_second_typescript_sdk_works_in_the_old_era() {
    exercise("typescript-2", "legacy");
}

#[test]
fn the_second_typescript_sdk_works_in_the_new_era() {
    exercise("typescript-2", "modern");
}

#[test]
fn the_python_sdk_works_in_the_old_era() {
    exercise("python", "legacy");
}

#[test]
fn the_python_sdk_works_in_the_new_era() {
    exercise("python", "modern");
}

/// `--strict` fails on a schema that some client would refuse.
fn inspect_examples(setup: &Setup, config: &Path) {
    for era in ["legacy", "modern"] {
        let inspect = |arguments: &[&str]| -> Value {
            let mut command = node(setup, "node_modules/.bin/mcp-inspector");
            command.args(["--cli", "--config"]).arg(config).args(["--server", "mcp-wasm-host", "--protocol-era", era]);
            let finished = run(command.args(arguments).env("MCP_INSPECTOR_SECRET_STORE", "memory"));
            serde_json::from_str(finished.success()).unwrap()
        };
        let listed = inspect(&["--method", "tools/list", "--strict"]);
        assert_mentions(
            &strings(&listed["tools"], "name").join(" "),
            ["get_current_time", "search_files", "save_note"],
        );
        let counted = inspect(&["--method", "tools/call", "--tool-name", "word_count", "--tool-arg", "text=naïve"]);
        assert_eq!(counted["structuredContent"], json!({ "result": 5 }), "in the {era} era");
    }
}

fn examples() -> Setup {
    TestHost::with(["chart", "fetch", "files", "notes", "text", "time"])
}

#[test]
fn the_inspector_works_from_the_file_that_install_wrote() {
    let setup = examples();
    installed(&setup);
    inspect_examples(&setup, &desktop_file(&setup));
}

#[test]
fn the_inspector_works_over_http() {
    let setup = examples();
    let (_host, entry) = over_http(&setup);
    let config = setup.root().join("inspector.json");
    setup.put(&config, json!({ "mcpServers": { "mcp-wasm-host": entry } }).to_string());
    inspect_examples(&setup, &config);
}

#[test]
fn the_entry_in_the_readme_works_as_written() {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let block = readme.split("```json").nth(1).and_then(|rest| rest.split("```").next()).expect("a JSON block");
    let checkout = repository("").components().collect::<PathBuf>();
    let file: Value =
        serde_json::from_str(&block.replace("/path/to/mcp-wasm-host", checkout.to_str().unwrap())).unwrap();
    let entry = file["mcpServers"].as_object().unwrap().values().next().unwrap();

    let host = launch(&Setup::empty(), entry);

    assert_mentions(&host.tool_names().join(" "), ["get_current_time", "search_files", "format_json", "text_stats"]);
    assert_eq!(host.call("word_count", json!({ "text": "naïve" })).structured(), json!({ "result": 5 }));
}
