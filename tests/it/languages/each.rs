//! From nothing to a called tool, in each language. `make install-test` runs these on installed hosts too.

use super::*;

/// The templates of the compiled languages are all this one tool.
fn assert_repeats(setup: &Setup) {
    let host = serve(setup);
    let tool = host.tool("repeat");
    assert_eq!(tool["description"], "Repeat a phrase.");
    assert_eq!(tool["inputSchema"]["required"], json!(["phrase"]));
    assert_mentions(&tool["inputSchema"]["properties"]["phrase"].to_string(), ["The phrase to repeat."]);

    assert_mentions(&host.call("repeat", json!({ "phrase": "né", "times": 3 })).text(), ["nénéné"]);
    assert_mentions(&host.call("repeat", json!({ "phrase": "ha" })).text(), ["haha"]);
    host.call("repeat", json!({ "phrase": "", "times": 101 })).assert_error_mentions(["at most 100"]);
}

fn assert_page_shows(page: &str, setup: &Setup, file: &str) {
    let page = fs::read_to_string(repository("docs").join(page)).unwrap();
    assert!(page.contains(&fs::read_to_string(setup.dir().join(file)).unwrap()), "the page does not show {file}");
}

/// Builds a script, and serves the result where there is no interpreter.
fn standalone(setup: &Setup, name: &str) -> TestHost {
    setup.run(["build", name]).success();
    let built = fs::read(setup.dir().join(format!("dist/{name}.wasm"))).unwrap();
    serve(&Setup::empty().without_interpreters().file("built.wasm", built))
}

#[test]
fn rust() {
    assert_repeats(&scaffold_and_build("rust"));
}

#[test]
fn go() {
    let setup = scaffold_and_build("go");
    assert_repeats(&setup);
    assert_page_shows("go.md", &setup, "go/main.go");
}

#[test]
fn c() {
    let setup = scaffold_and_build("c");
    assert_repeats(&setup);
    assert_page_shows("c.md", &setup, "c/main.c");
    assert_page_shows("c.md", &setup, "c/tool.wit");
}

#[test]
fn zig() {
    let setup = scaffold_and_build("zig");
    let host = serve(&setup);
    assert_mentions(&host.tool("zig")["description"].to_string(), ["Write stdin in upper case"]);
    assert_eq!(host.call("zig", json!({ "stdin": "quiet", "args": ["!", "?"] })).text(), "QUIET!?");
    assert_page_shows("zig.md", &setup, "zig/main.zig");
}

#[test]
fn python() {
    let setup = workshop().without_interpreters();
    assert_mentions(setup.run(["new", "hello", "--lang", "python"]).success(), ["mcp-wasm-host setup python"]);
    let host = setup.start();
    assert_eq!(host.tool_names(), [""; 0]);

    assert_mentions(run(&mut setup.bare_command(["setup", "python"])).success(), ["is ready"]);
    eventually("the running server uses the new interpreter", || host.tool_names() == ["greet"]);
    assert_eq!(host.call("greet", json!({ "name": "Ada" })).text(), "Hello, Ada!");
    assert_mentions(run(&mut setup.bare_command(["setup", "python"])).success(), ["up to date"]);

    assert_eq!(standalone(&setup, "hello").call("greet", json!({ "name": "Bo" })).text(), "Hello, Bo!");
}

#[test]
fn javascript() {
    let setup = workshop().without_interpreters();
    assert_mentions(setup.run(["new", "hello", "--lang", "js"]).success(), ["mcp-wasm-host setup js"]);
    run(&mut setup.bare_command(["setup", "js"])).success();
    assert_eq!(serve(&setup).call("greet", json!({ "name": "Ada" })).text(), "Hello, Ada!");

    assert_eq!(standalone(&setup, "hello").call("greet", json!({ "name": "Bo" })).text(), "Hello, Bo!");
}

#[test]
fn typescript() {
    let setup = workshop();
    setup.run(["new", "words", "--lang", "ts"]).success();
    assert!(setup.dir().join("_mcp-wasm.d.ts").is_file());
    for host in [serve(&setup), standalone(&setup, "words")] {
        let top = host.call("top_words", json!({ "text": "a b b", "limit": 1 }));
        assert_eq!(top.structured(), json!({ "result": [{ "word": "b", "count": 2 }] }));
    }
}
