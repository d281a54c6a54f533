//! What `install` and `uninstall` do to a client's file.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

/// A setup, and Claude Desktop's file with these contents.
fn with_file(contents: impl AsRef<[u8]>) -> (Setup, PathBuf) {
    let setup = greeter();
    let file = desktop_file(&setup);
    setup.put(&file, contents);
    (setup, file)
}

fn text(file: &Path) -> String {
    fs::read_to_string(file).unwrap()
}

fn siblings(file: &Path) -> usize {
    fs::read_dir(file.parent().unwrap()).unwrap().count() - 1
}

fn names(file: &Path) -> Vec<String> {
    read_json(file)["mcpServers"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn each_client_gets_an_entry_that_works_from_anywhere() {
    let setup = greeter();
    let vscode = DESKTOP_FILE.replace("Claude/claude_desktop_config.json", "Code/User/mcp.json");
    for (client, file, key, transport) in [
        ("claude-desktop", DESKTOP_FILE, "mcpServers", Value::Null),
        ("claude-code", ".claude.json", "mcpServers", json!("stdio")),
        ("cursor", ".cursor/mcp.json", "mcpServers", json!("stdio")),
        ("vscode", &vscode, "servers", json!("stdio")),
    ] {
        let file = setup.files().join(file);
        let finished = run(&mut setup.bare_command(["install", client, "--dir", "tools"]));

        assert_mentions(finished.success(), ["greet", file.to_str().unwrap()]);
        let entry = &read_json(&file)[key]["mcp-wasm-host"];
        assert_eq!(entry["type"], transport);
        assert_eq!(launch(&setup, entry).call("greet", json!({})).text(), "hello");
    }
}

#[test]
fn the_server_that_a_client_starts_finds_the_grants_of_this_shell() {
    let setup = TestHost::with(["probe"]).env("MCP_WASM_HOST_HOME", "");
    let setup = ["XDG_CONFIG_HOME", "XDG_DATA_HOME"].iter().fold(setup.clone(), |it, name| it.env(name, setup.home()));
    let project = setup.root().join("project");
    setup.put(project.join("a.txt"), "granted");
    setup.run(["grant", "probe", "--read", "project"]).success();

    setup.run(["install", "cursor"]).success();

    let host = launch(&setup, &read_json(&setup.files().join(".cursor/mcp.json"))["mcpServers"]["mcp-wasm-host"]);
    assert_eq!(host.call("read", json!({ "path": project.join("a.txt") })).text(), "granted");
}

#[test]
fn everything_is_kept_in_order_and_backed_up_and_the_byte_order_mark_goes() {
    let original =
        "\u{feff}{\"mcpServers\":{\"other\":{\"command\":\"x\"}},\"theme\":\"dark\",\"id\":12345678901234567890.10}";
    let (setup, file) = with_file(original);

    setup.run(["install", "claude-desktop"]).success();

    assert!(text(&file).starts_with('{') && text(&file).contains("12345678901234567890.10"));
    let written = read_json(&file);
    assert_eq!(written.as_object().unwrap().keys().collect::<Vec<_>>(), ["mcpServers", "theme", "id"]);
    assert_eq!(names(&file), ["other", "mcp-wasm-host"]);
    assert_eq!((&written["mcpServers"]["other"], &written["theme"]), (&json!({ "command": "x" }), &json!("dark")));
    assert_eq!(text(&file.with_added_extension("bak")), original);
}

#[test]
fn a_file_that_the_client_cannot_read_is_refused_and_untouched() {
    let utf16: Vec<u8> = "\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (contents, cause) in [
        (&br#"{"mcpServers":{"other":{"command":"x"},}}"#[..], "line 1, column 39"),
        (b"{\n// mine\n}", "line 2, column 1"),
        (b"{\"mcpServers\": {", "line 1"),
        ("{\n\u{a0}\"a\": 1}".as_bytes(), "line 2, column 1"),
        (b"[]", "one JSON object"),
        (br#"{"mcpServers":[]}"#, "must be an object"),
        (br#"{"mcpServers":{},"mcpServers":{}}"#, "twice"),
        (&utf16, "UTF-8"),
    ] {
        let (setup, file) = with_file(contents);
        for command in ["install", "uninstall"] {
            setup.run([command, "claude-desktop"]).assert_failure_mentions([cause, "claude_desktop_config.json"]);
        }
        assert_eq!((fs::read(&file).unwrap(), siblings(&file)), (contents.to_vec(), 0));
    }
}

#[test]
fn half_an_emoji_in_the_clients_history_is_kept_as_it_is() {
    let history = r#""history":["\ud83d","\uDE00\ud83d\ude00","\\ud83d"]"#;
    let (setup, file) = with_file(format!("{{{history}}}"));
    setup.run(["install", "claude-desktop"]).success();
    assert_mentions(&text(&file), [history, "mcp-wasm-host"]);
}

#[test]
fn a_blank_file_is_an_empty_configuration() {
    let (setup, file) = with_file("\n");
    setup.run(["install", "claude-desktop"]).success();
    assert_eq!(names(&file), ["mcp-wasm-host"]);
}

#[test]
fn comments_tabs_and_line_endings_survive_and_uninstall_restores_the_file() {
    let original =
        "// mine\n{\n\t\"servers\": {\n\t\t\"other\": { \"command\": \"x\" }, // why\n\t},\n\t/* end */\n}\n";
    let original = original.replace('\n', "\r\n");
    for (client, original) in [("vscode", original.clone()), ("cursor", original.replace("servers", "mcpServers"))] {
        let (setup, file) = with_file(&original);
        let path = file.to_str().unwrap();

        setup.run(["install", client, "--client-config", path]).success();
        assert_mentions(&text(&file), ["// mine", "}, // why\r\n\t\t\"mcp-wasm-host\": {\r\n", "/* end */"]);

        setup.run(["uninstall", client, "--client-config", path]).success();
        assert_eq!(text(&file), original);
        assert_eq!(text(&file.with_added_extension("bak")), original, "a later backup must not replace the first");
    }
}

#[test]
fn installing_again_changes_nothing_and_keeps_what_a_person_added() {
    let (setup, file) = with_file("{}");
    let flags =
        ["install", "claude-desktop", "--dir", "{dir}", "--profile", "work", "--compact", "--", "--timeout", "45s"];
    run(&mut setup.bare_command(flags)).success();
    let mut edited = read_json(&file);
    edited["mcpServers"]["mcp-wasm-host"]["env"]["TOKEN"] = json!("mine");
    edited["mcpServers"]["mcp-wasm-host"]["note"] = json!("mine");
    setup.put(&file, edited.to_string());

    assert_mentions(setup.run(["install", "claude-desktop"]).success(), ["already", "find_tools"]);
    assert_eq!((text(&file), siblings(&file)), (edited.to_string(), 1));

    run(&mut setup.bare_command(["install", "claude-desktop", "--dir", "{dir}", "--", "--timeout=9s"])).success();
    let entry = &read_json(&file)["mcpServers"]["mcp-wasm-host"];
    assert_eq!(entry["args"], json!(["--dir", setup.dir(), "--timeout=9s", "--profile", "work", "--compact"]));
    assert_eq!([&entry["env"]["TOKEN"], &entry["note"]], ["mine"; 2]);
}

#[test]
fn a_second_folder_gets_its_own_entry_and_a_moved_one_takes_its_old_place() {
    let (setup, file) = with_file("{}");
    let change = |command, dir| run(&mut setup.bare_command([command, "claude-desktop", "--dir", dir]));
    setup.put(setup.root().join("more tools/b.wasm"), says("b", "b"));
    setup.run(["install", "claude-desktop", "--profile", "work"]).success();
    change("install", "more tools").success();
    assert_eq!(names(&file), ["mcp-wasm-host", "mcp-wasm-host-more_tools"]);
    run(&mut setup.bare_command(["uninstall", "claude-desktop"])).assert_failure_mentions(["--name", "more_tools"]);

    fs::rename(setup.dir(), setup.root().join("moved")).unwrap();
    assert_mentions(change("install", "moved").success(), ["It replaces", "--profile"]);
    assert!(!text(&file).contains("--profile"), "another folder must not inherit the grants");
    change("uninstall", "more tools").success();
    assert_eq!(names(&file), ["mcp-wasm-host"]);
    assert_eq!(launch(&setup, &read_json(&file)["mcpServers"]["mcp-wasm-host"]).tool_names(), ["greet"]);

    run(&mut setup.bare_command(["uninstall", "claude-desktop"])).success();
    assert_mentions(change("uninstall", "moved").success(), ["nothing was changed"]);
    assert!(names(&file).is_empty());
}

#[test]
fn another_programs_entry_is_never_replaced_or_removed() {
    let original = r#"{"mcpServers":{"other":{"command":"x"}}}"#;
    let (setup, file) = with_file(original);
    for command in ["install", "uninstall"] {
        setup.run([command, "claude-desktop", "--name", "other"]).assert_failure_mentions(["another program"]);
    }
    assert_eq!(text(&file), original);
}

#[test]
fn an_entry_that_would_not_start_is_not_written() {
    let (setup, file) = with_file("{}");
    let mistyped = ["install", "claude-desktop", "--dir", "{dir}", "--", "--timeot", "1s"];
    run(&mut setup.bare_command(mistyped)).assert_failure_mentions(["--timeot", "left as it is"]);
    setup.set_config("[limit]");
    setup.run(["install", "claude-desktop"]).assert_failure_mentions(["config.toml", "limit"]);
    assert_eq!((text(&file).as_str(), siblings(&file)), ("{}", 0));
}

#[test]
fn it_warms_the_cache_and_names_a_component_that_does_not_load() {
    let setup = greeter().file("broken.wasm", "not wasm").cold_cache();
    let finished = setup.run(["install", "cursor"]);
    assert_mentions(finished.success(), ["greet"]);
    assert_mentions(&finished.stderr, ["broken does not load"]);
    let cached = run(Command::new("find").arg(setup.home().join("cache")).args(["-name", "*.cwasm"]));
    assert_eq!(cached.success().lines().count(), 1);
}

#[test]
fn a_linked_file_stays_linked_and_keeps_its_permissions() {
    let setup = greeter();
    let (link, target) = (setup.files().join(".claude.json"), setup.files().join("dotfiles/claude.json"));
    setup.put(&target, "{}");
    symlink("dotfiles/claude.json", &link).unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o440)).unwrap();
    setup.run(["install", "claude-code"]).assert_failure_mentions(["read-only"]);
    assert!(!link.with_added_extension("bak").exists());
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();

    setup.run(["install", "claude-code"]).success();

    assert!(link.is_symlink());
    assert_eq!(names(&target), ["mcp-wasm-host"]);
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn print_gives_a_working_entry_and_writes_nothing() {
    let setup = greeter();
    let printed = setup.run(["install", "--print"]).json();
    assert_eq!(launch(&setup, &printed["mcpServers"]["mcp-wasm-host"]).tool_names(), ["greet"]);
    assert_eq!(
        setup.run(["install", "vscode", "--print", "--name", "mine"]).json()["servers"]["mine"]["type"],
        "stdio"
    );
    assert_eq!(fs::read_dir(setup.files()).unwrap().count(), 0);
}
