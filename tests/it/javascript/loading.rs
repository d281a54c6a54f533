//! Modules, types, reloads, and the errors of a file that does not load.

use super::*;

/// Loads the scripts, each a component of its own, and checks each one's load error.
fn assert_load_errors(setup: Setup, cases: &[(&str, String, &[&str])]) {
    let setup = cases.iter().fold(setup, |setup, (file, source, _)| setup.file(file, source));
    let listed = setup.run(["list", "--json"]).json();
    for (file, _, phrases) in cases {
        let mut components = listed["components"].as_array().unwrap().iter();
        let component = components.find(|component| component["file"].as_str().unwrap().ends_with(file)).unwrap();
        assert_mentions(component["error"].as_str().unwrap_or_else(|| panic!("{file} loaded")), *phrases);
    }
}

#[test]
fn syntax_errors_name_the_file_and_line() {
    assert_load_errors(
        folder().file("_broken.js", "\n\n\nexport const = 1;"),
        &[
            ("token.js", script("\nconst a = ;"), &["SyntaxError", "token.js:3"]),
            ("bracket.js", script("tool('a', {}, () => {\n  f(1;\n});\n\n"), &["SyntaxError", "bracket.js:3"]),
            ("unclosed.js", script("function f() {\n  g();\n"), &["SyntaxError", "unclosed.js:"]),
            ("quote.js", script("\n\nconst a = 'open;\nlet b;"), &["SyntaxError", "quote.js:4"]),
            ("twice.ts", script("interface A {\n  a: 1;\n}\nlet b: A;\nlet b;"), &["SyntaxError", "twice.ts:6"]),
            ("arrow.ts", running("\n[1].map((n) => {\n  n +;\n});"), &["SyntaxError", "arrow.ts:4"]),
            ("type.ts", script("\nlet a: = 1;"), &["SyntaxError", "type.ts:3"]),
            ("letters.js", script(r"/\p{L}/u;"), &["no Unicode tables", "letters.js:2"]),
            ("typed.js", script("let a: number = 1;"), &["SyntaxError", "typed.js:2"]),
            ("helped.js", script("import './_broken.js';"), &["SyntaxError", "_broken.js:4"]),
            ("crlf é.js", script("\r\n\r\nconst a = ;\r\n"), &["SyntaxError", "crlf é.js:4"]),
        ],
    );
}

#[test]
fn what_cannot_be_imported_names_an_alternative() {
    assert_load_errors(
        folder().file("_a.js", "export const a = 1;"),
        &[
            ("fs.js", script("import fs from 'node:fs/promises';"), &["node:fs/promises", "`files`", "fs.js:2"]),
            ("package.js", script("import _ from 'lodash';"), &["lodash", "bundle", "package.js:2"]),
            ("missing.js", script("import './_none.js';"), &["./_none.js", "missing.js:2"]),
            ("sibling.js", script("import './fs.js';"), &["./fs.js", "start with _"]),
            ("name.js", script("import { b } from './_a.js';"), &["does not export `b`", "name.js:2"]),
            ("common.js", "const fs = require('fs');".into(), &["require", "`import`", "common.js:1"]),
        ],
    );
}

#[test]
fn a_wrong_declaration_shows_the_right_one() {
    assert_load_errors(
        folder(),
        &[
            ("empty.js", "const a = 1;".into(), &["empty.js declares nothing"]),
            ("short.js", script("tool('a', () => 1);"), &["tool(\"…\", { description", "short.js:2"]),
            ("option.js", script("tool('a', { inputSchema: {} }, () => 1);"), &["`inputSchema`", "input,"]),
            ("field.js", script("tool('a', { input: { n: 'number' } }, () => 1);"), &["`n`", "s.string()"]),
            ("same.js", script("tool('a', {}, () => 1);\ntool('a', {}, () => 2);"), &["twice", "same.js:3"]),
            ("text.js", script("prompt('a', { input: { n: s.number() } }, () => '');"), &["`n`", "prompts take text"]),
            ("need.js", script("needs({ kind: 'disk', reason: 'r' });"), &["read, write, net"]),
            ("stuck.js", script("await new Promise(() => {});"), &["never settle"]),
        ],
    );
}

#[test]
fn a_saved_edit_is_served_and_a_broken_one_is_not() {
    let host = folder().file("edited.ts", running("return 'first' as string;")).start();
    assert_eq!(call(&host, "run").text(), "first");

    host.setup.put("edited.ts", running("\nreturn 'second' +;"));
    host.server.log_line(["SyntaxError", "edited.ts:3"]);
    assert_eq!(call(&host, "run").text(), "first");

    host.setup.put("edited.ts", format!("import {{ text }} from './_text.js'; {}", running("return text;")));
    for text in ["third", "fourth"] {
        host.setup.put("_text.js", format!("export const text = '{text}';"));
        eventually("the edit is served", || call(&host, "run").text() == text);
    }
}

#[test]
fn a_file_loads_as_editors_save_it() {
    let source =
        format!("\u{feff}#!/usr/bin/env node\n{} // no newline", running("\nthrow new Error('here' as string);"));
    let host = folder().file("Saved.TS", source.replace('\n', "\r\n")).start();

    call(&host, "run").assert_error_mentions(["here", "Saved.TS:4"]);
}

#[test]
fn every_form_of_import_and_export_works() {
    let mut setup = folder();
    for name in ["modules.js", "_counter.js", "_index.js", "_even.js", "_odd.js", "_shapes.ts", "_lib/deep/late.js"] {
        setup = setup.file(name, source(&format!("tests/js/modules/{name}")));
    }

    let expected = json!({
        "live": [0, 1, 1], "destructured": [1, 2, 3], "defaults": ["counter", "index", "late"], "renamed": 1,
        "cycle": true, "typed": 9, "shadowedGlobal": "mine", "text": "import x from 'y'; export {}",
    });
    assert_eq!(call(&setup.start(), "modules").structured(), expected);
}

#[test]
fn types_are_stripped_and_lines_stay_put() {
    let host = fixture("syntax.ts").start();

    assert_eq!(call(&host, "syntax").structured(), json!({ "result": ["Green", 2, "box of 7", 7, "ab", 1] }));
    let line = source("tests/js/syntax.ts").lines().position(|line| line.contains("throw new Overflow")).unwrap() + 1;
    call(&host, "overflow").assert_error_mentions(["Overflow: too many", &format!("at fill (syntax.ts:{line})")]);
}

#[test]
fn a_standalone_component_runs_its_top_level_in_each_instance() {
    let setup = TestHost::with(["standalone_js"]).env("GREETING", "Howdy");
    assert_mentions(setup.run(["list"]).success(), ["GREETING", "How to greet"]);
    let kept = setup.start();
    assert_eq!(kept.call("greet", json!({ "name": "Ada" })).text(), "Hello, Ada!");
    assert_eq!([(); 2].map(|()| call(&kept, "count").text()), ["1", "2"]);
    call(&kept, "crash").assert_error_mentions(["RangeError: nothing to say", "_punctuation.ts:4", "standalone.ts:16"]);

    let fresh = setup.config("[components.standalone_js]\ninstance = 'fresh'\nenv = ['GREETING']").start();
    assert_eq!(fresh.call("greet", json!({ "name": "Ada" })).text(), "Howdy, Ada!");
    assert_eq!(fresh.read("standalone://greeting")["text"], "Howdy");
    assert_eq!([(); 2].map(|()| call(&fresh, "count").text()), ["1", "1"]);
    let [first, second] = [(); 2].map(|()| call(&fresh, "seeds").structured()["result"].take());
    assert!(first[0] != second[0] && first[1] != second[1], "{first} and {second} share a random value");
}

#[test]
fn a_script_that_does_not_compile_fails_the_build() {
    let setup = folder().file("bad.ts", script("\nconst a: = 1;"));
    let mut build = setup.program(toolchain("node/bin/node"));
    build.arg(repository("guest-sdk/js/build.mjs")).arg("--work").arg(toolchain("js"));

    run(build.args(["--script", "tools/bad.ts", "--out", "bad.wasm"]))
        .assert_failure_mentions(["SyntaxError", "bad.ts:3"]);
    assert!(!setup.root().join("bad.wasm").exists());
}
