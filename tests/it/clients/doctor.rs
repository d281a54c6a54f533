//! `doctor` names each problem, and the command that it prints fixes it.

use std::fs;

use super::*;

/// Runs the first command of this kind that the report suggests, as a person would paste it.
fn follow(setup: &Setup, report: &str, subcommand: &str) {
    let start = report.find(&format!("mcp-wasm-host {subcommand} ")).unwrap_or_else(|| panic!("no fix in {report}"));
    let arguments = report[start..].lines().next().unwrap().strip_prefix("mcp-wasm-host").unwrap();
    run(setup.program("/bin/sh").arg("-c").arg(format!("\"$0\"{arguments}")).arg(binary())).success();
}

fn installed() -> Setup {
    let setup = greeter();
    setup.run(["install", "claude-desktop"]).success();
    setup
}

#[track_caller]
fn assert_healthy(setup: &Setup) {
    assert_mentions(setup.run(["doctor"]).success(), ["Problems: 0. Warnings: 0."]);
}

#[test]
fn a_healthy_installation_shows_its_paths_even_without_dir() {
    let setup = installed();
    assert_healthy(&setup);
    let paths = ["{home}/cache", "{home}/config/tools-", "{home}/data/folders/tools-"].map(|path| setup.expand(path));
    let finished = run(&mut setup.bare_command(["doctor"]));
    assert_mentions(finished.success(), paths);
    assert_mentions(finished.success(), ["greeter serves greet", "Claude Desktop's entry", "tools listed: 1"]);
}

#[test]
fn no_entry_is_a_problem_only_for_a_client_that_was_named() {
    let setup = greeter();
    assert_mentions(setup.run(["doctor"]).success(), ["no client has an entry", "install claude-desktop"]);
    let finished = setup.run(["doctor", "cursor", "--client-config", "my file.json"]);
    finished.assert_failure_mentions(["my file.json has no entry"]);
    follow(&setup, &finished.stdout, "install");
    assert_healthy(&setup);
}

#[test]
fn an_entry_that_the_app_dropped_is_noticed() {
    let setup = installed();
    for fix in ["install", "uninstall"] {
        setup.put(desktop_file(&setup), r#"{"preferences":{}}"#);
        let finished = setup.run(["doctor"]);
        finished.assert_failure_mentions(["no longer in", "Claude Desktop may have rewritten"]);
        follow(&setup, &finished.stdout, fix);
        setup.run(["doctor"]).success();
    }
}

#[test]
fn a_faulty_entry_is_named_and_repaired() {
    let setup = installed();
    let (file, healthy) = (desktop_file(&setup), fs::read_to_string(desktop_file(&setup)).unwrap());
    let command = read_json(&file)["mcpServers"]["mcp-wasm-host"]["command"].to_string();
    for (contents, cause) in [
        (format!("\u{feff}{healthy}"), "byte-order mark"),
        (healthy.replace(&command, &setup.expand("\"{root}/old/mcp-wasm-host\"")), "cannot start"),
        (healthy.replace(&command, "\"mcp-wasm-host\""), "absolute paths"),
        (healthy.replace(&setup.expand("{dir}"), "tools"), "absolute paths"),
        (healthy.replace(&setup.expand("{dir}"), &setup.expand("{root}/gone")), "does not exist"),
    ] {
        setup.put(&file, contents);
        let finished = setup.run(["doctor"]);
        finished.assert_failure_mentions([cause]);
        follow(&setup, &finished.stdout, "install");
        assert_healthy(&setup);
    }
    setup.put(&file, healthy.replace("\"--dir\"", "\"--mistyped\", \"--dir\""));
    let finished = setup.run(["doctor"]);
    finished.assert_failure_mentions(["--mistyped"]);
    ["uninstall", "install"].iter().for_each(|fix| follow(&setup, &finished.stdout, fix));
    assert_healthy(&setup);

    setup.put(&file, "{,}");
    setup.run(["doctor"]).assert_failure_mentions(["line 1, column 2"]);
}

#[test]
fn an_entry_with_another_profile_is_pointed_out() {
    let setup = greeter();
    setup.run(["install", "cursor", "--profile", "work"]).success();
    assert_mentions(setup.run(["doctor"]).success(), ["do not apply to it", "--profile work"]);
}

#[test]
fn the_folder_the_configuration_the_cache_and_each_component_are_checked() {
    let setup = greeter().file("broken.wasm", "not wasm");
    setup.run(["doctor"]).assert_failure_mentions(["broken does not load", "broken.wasm", "greeter serves greet"]);
    run(&mut setup.bare_command(["doctor", "--dir", "tolls"])).assert_failure_mentions(["/tolls", "correct --dir"]);
    greeter().config("[limits]\ntimeot = '1s'").run(["doctor"]).assert_failure_mentions(["line 2", "timeot"]);

    let setup = greeter().cold_cache();
    setup.put(setup.home().join("cache"), "a file");
    setup.run(["doctor"]).assert_failure_mentions(["cannot write to the cache", "MCP_WASM_HOST_HOME"]);
}

#[test]
fn unmet_needs_and_grants_that_do_nothing_are_shown() {
    let needs = json!({ "needs": [{ "kind": "net", "value": "api.example.com", "reason": "Forecasts" }] });
    let setup = TestHost::with(["probe"]).env("PROBE_MANIFEST", needs.to_string());
    let project = setup.files().join("project");
    fs::create_dir(&project).unwrap();
    setup.run(["grant", "probe", "--env", "PROBE_MANIFEST", "--env", "NOT_SET", "--read", "~/project"]).success();
    fs::remove_dir(&project).unwrap();

    let finished = setup.run(["doctor"]);

    finished.assert_failure_mentions(["asks to reach \"api.example.com\"", "Forecasts", "does not exist", "NOT_SET"]);
    follow(&setup, &finished.stdout, "grant");
    follow(&setup, &finished.stdout, "revoke");
    assert!(!setup.run(["doctor"]).success().contains("Forecasts"));
}

#[test]
fn what_outlives_its_component_or_its_folder_is_shown() {
    let setup = TestHost::with(["notes"]);
    setup.run(["grant", "notes", "--net", "example.com"]).success();
    run_with_input(&mut setup.command(["secret", "set", "notes", "TOKEN"]), "hunter2").success();
    setup.run(["call", "save_note", "title=a", "body=b"]).success();
    assert!(!setup.run(["doctor"]).success().contains("is gone"));

    setup.remove("notes.wasm");
    let report = setup.run(["doctor"]).success().to_owned();
    assert_mentions(&report, ["notes is gone", "--net example.com", "the secret TOKEN", "a store", "notes.sqlite"]);
    assert!(!report.contains("hunter2"));
    follow(&setup, &report, "revoke");
    follow(&setup, &report, "secret remove");
    assert_eq!(setup.run(["doctor"]).success().matches("notes is gone").count(), 1, "only the store remains");

    fs::rename(setup.dir(), setup.root().join("moved")).unwrap();
    let finished = run(&mut setup.bare_command(["doctor", "--dir", "moved"]));
    assert_mentions(
        finished.success(),
        ["the folder {dir} is gone", "{home}/config/tools-"].map(|it| setup.expand(it)),
    );
}
