//! Granted folders: what they allow, that there is no way out, and how a denial explains itself.

use std::fs;
use std::os::unix::fs::symlink;

use crate::harness::*;

/// `{files}` holds the folders `ro`, `rw` and `outside`, and each of those a file `note` with the folder's name.
fn granting(entry: &str) -> Setup {
    let setup = probe_with(entry);
    for folder in ["ro", "rw", "outside"] {
        setup.put(setup.files().join(folder).join("note"), format!("text of {folder}"));
    }
    setup
}

const BOTH: &str = "read = ['{files}/ro']\nwrite = ['~/rw']";

/// Calls an action on paths below `{files}`.
#[track_caller]
fn act(host: &TestHost, action: &str, path: &str, to: &str) -> ToolResult {
    let files = host.setup.files();
    host.call(action, json!({ "path": files.join(path), "to": files.join(to), "text": "written" }))
}

fn snapshot(setup: &Setup) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let mut files: Vec<_> =
        files_under(&setup.files()).into_iter().map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    files.sort();
    files
}

#[test]
fn granted_folders_appear_at_their_host_paths() {
    let host = granting(BOTH).start();
    assert_eq!(act(&host, "read", "ro/note", "").text(), "text of ro");
    assert_eq!(act(&host, "list", "ro", "").text(), "note");
    for (action, path, to) in [
        ("make_folder", "rw/sub", ""),
        ("write", "rw/new", ""),
        ("rename", "rw/new", "rw/sub/é"),
        ("remove", "rw/note", ""),
    ] {
        act(&host, action, path, to).success();
    }
    assert_eq!(files_under(&host.setup.files().join("rw")), [host.setup.files().join("rw/sub/é")]);
    assert_eq!(fs::read_to_string(host.setup.files().join("rw/sub/é")).unwrap(), "written");
}

#[test]
fn there_is_no_way_out_of_a_granted_folder() {
    let setup = granting(BOTH);
    let files = setup.files();
    symlink("../outside", files.join("rw/relative")).unwrap();
    symlink(files.join("outside/note"), files.join("rw/absolute")).unwrap();
    let (host, before) = (setup.start(), snapshot(&setup));
    for (action, path, to) in [
        ("read", "outside/note", ""),
        ("list", "", ""),
        ("read", "ro/../outside/note", ""),
        ("read", "rw/relative/note", ""),
        ("read", "rw/absolute", ""),
        ("write", "rw/absolute", ""),
        ("write", "rw/../outside/new", ""),
        ("rename", "rw/note", "outside/new"),
        ("rename", "rw/relative/note", "rw/stolen"),
        ("hard_link", "outside/note", "rw/stolen"),
    ] {
        assert!(act(&host, action, path, to).is_error(), "{action} {path} {to}");
    }
    for (action, path, to) in [
        ("read_at", "../outside/note", ""),
        ("read_at", &setup.expand("{files}/outside/note"), ""),
        ("symlink_at", "link", "../outside"),
        ("symlink_at", "link", "note"),
    ] {
        let result = host.call(action, json!({ "folder": files.join("rw"), "path": path, "to": to }));
        assert!(result.is_error(), "{action} {path} {to}");
    }
    assert_eq!(host.call("read_at", json!({ "folder": files.join("rw"), "path": "note" })).text(), "text of rw");
    assert_eq!(snapshot(&setup), before);
}

#[test]
fn a_read_grant_allows_no_change() {
    let setup = granting(BOTH);
    let (host, before) = (setup.start(), snapshot(&setup));
    for (action, path, to) in [
        ("write", "ro/note", ""),
        ("write", "ro/new", ""),
        ("remove", "ro/note", ""),
        ("make_folder", "ro/sub", ""),
        ("rename", "ro/note", "rw/moved"),
        ("rename", "rw/note", "ro/moved"),
        ("hard_link", "ro/note", "rw/writable"),
    ] {
        assert!(act(&host, action, path, to).is_error(), "{action} {path} {to}");
    }
    for action in ["truncate_at", "touch_at"] {
        let result = host.call(action, json!({ "folder": setup.files().join("ro"), "path": "note" }));
        assert!(result.is_error() && !result.all_text().contains("a granted folder"), "{action}: {result:?}");
    }
    assert_eq!(snapshot(&setup), before);
}

#[test]
fn a_write_grant_inside_a_read_grant_reaches_only_its_own_folder() {
    let host = granting("read = ['{files}']\nwrite = ['{files}/rw']").start();
    act(&host, "write", "rw/new", "").success();
    assert_eq!(act(&host, "read", "ro/note", "").text(), "text of ro");
    for (action, path, to) in [("write", "rw/../ro/note", ""), ("write", "rw2", ""), ("rename", "rw", "moved")] {
        assert!(act(&host, action, path, to).is_error(), "{action} {path}");
    }
}

#[test]
fn a_granted_path_that_later_leads_elsewhere_is_refused() {
    let setup = granting(BOTH);
    let host = setup.start();
    act(&host, "read", "ro/note", "").success();
    fs::remove_dir_all(setup.files().join("ro")).unwrap();
    symlink("outside", setup.files().join("ro")).unwrap();
    for host in [host, setup.start()] {
        assert!(act(&host, "read", "ro/note", "").is_error());
        assert_eq!(act(&host, "read", "rw/note", "").text(), "text of rw");
    }
}

#[test]
fn a_missing_folder_disables_only_its_own_grant_until_it_is_back() {
    let setup = granting(BOTH);
    let host = setup.start();
    act(&host, "read", "ro/note", "").success();
    fs::remove_dir_all(setup.files().join("ro")).unwrap();
    let hosts = [host, setup.start()];
    for host in &hosts {
        assert!(act(host, "read", "ro/note", "").is_error());
        assert_eq!(act(host, "read", "rw/note", "").text(), "text of rw");
    }
    hosts[1].server.log_line([&setup.expand("{files}/ro")]);
    setup.put(setup.files().join("ro/note"), "back");
    hosts.iter().for_each(|host| host.await_text("read", json!({ "path": setup.files().join("ro/note") }), "back"));
}

#[test]
fn a_component_that_opens_its_folders_as_it_starts_sees_them_as_they_are_at_the_call() {
    let early = wat::parse_str(include_str!("../plain/opens_at_start.wat")).unwrap();
    let setup = Setup::empty().file("early.wasm", early).config("[components.early]\nread = ['{files}/ro']");
    let folder = setup.files().join("ro");
    fs::create_dir(&folder).unwrap();
    let host = setup.start();
    let granted_folders = || {
        let count = host.call("folders", json!({})).structured()["result"].as_u64().unwrap() - 1;
        // Gives the server its chance to make the next instance ahead.
        host.tools();
        count
    };
    for _ in 0..20 {
        assert_eq!(granted_folders(), 1);
        fs::remove_dir(&folder).unwrap();
        assert_eq!(granted_folders(), 0);
        fs::create_dir(&folder).unwrap();
    }
}

/// A disk that hangs then holds up no other component. Only Linux says which thread has read what.
#[cfg(target_os = "linux")]
#[test]
fn only_the_threads_that_may_block_read_granted_files() {
    for instance in ["fresh", "kept"] {
        let host = granting(&format!("{BOTH}\ninstance = '{instance}'")).start();
        let (path, text) = (host.setup.files().join("ro/long"), "x".repeat(10_000));
        host.setup.put(&path, &text);
        let (arguments, calls) = (json!({ "path": path }), 25);
        // In one write, so that the server finds them waiting together.
        let (burst, call) = (1000..1000 + calls, json!({ "name": "read", "arguments": arguments }));
        let request = |id| format!("{}\n", host.peer.request(id, "tools/call", call.clone()));
        host.send_bytes(burst.clone().map(request).collect::<String>());
        burst.for_each(|id| assert_eq!(host.finish_call(id).text(), text));
        (0..calls).for_each(|_| assert_eq!(host.call("read", arguments.clone()).text(), text));
        // The threads read a few bytes of their own.
        assert_eq!(host.server.bytes_read_by("disk") / text.len() as u64, 2 * calls, "{instance}");
    }
}

#[test]
fn a_grant_that_covers_the_hosts_own_files_is_refused_with_the_reason() {
    for (kind, folder, action, path, reason) in [
        ("read", "{root}", "read", "{root}/config.toml", "configuration"),
        ("read", "{home}/data", "list", "{home}/data", "secrets"),
        ("read", "{files}/shortcut", "list", "{files}/shortcut", "secrets"),
        ("write", "{home}/cache", "write", "{home}/cache/planted", "cache"),
        ("write", "{dir}", "write", "{dir}/planted.wasm", "tools folder"),
    ] {
        let setup = probe_with(&format!("{kind} = ['{folder}']"));
        symlink(setup.home().join("data"), setup.files().join("shortcut")).unwrap();
        let host = setup.start();
        assert!(host.call(action, json!({ "path": setup.expand(path) })).is_error(), "{kind} {folder}");
        host.server.log_line([&setup.expand(folder), reason]);
    }
}

#[test]
fn a_denial_gives_a_grant_command_that_works() {
    for (action, flag, flags) in [("read", "--read", &[][..]), ("write", "--write", &["--profile", "work"])] {
        let setup = probe().flags(flags);
        let path = setup.files().join("it's here/note");
        setup.put(&path, "done");
        let host = setup.start();
        let arguments = json!({ "path": path, "text": "done" });
        let denied = host.call(action, arguments.clone());
        denied.assert_error_mentions([&["os error", "here/note", flag], flags].concat());

        let text = denied.all_text();
        let command = text[text.find("mcp-wasm-host grant").expect(&text)..].split(['`', '\n']).next().unwrap();
        let script = command.replacen("mcp-wasm-host", "\"$0\"", 1);
        run(setup.program("/bin/sh").args(["-c", &script]).arg(binary())).success();
        host.await_text(action, arguments, "done");
    }
}

#[test]
fn only_a_real_denial_suggests_a_grant() {
    let host = granting(BOTH).start();
    act(&host, "write", "ro/note", "")
        .assert_error_mentions(["--write", &host.setup.expand("--config {root}/config.toml")]);
    let missing = act(&host, "read", "ro/absent", "");
    assert!(missing.is_error() && !missing.all_text().contains("grant"), "{missing:?}");
}

#[test]
fn a_grant_belongs_to_one_component() {
    let host = granting(BOTH).file("twin.wasm", component("probe")).start();
    act(&host, "probe_read", "ro/note", "").success();
    act(&host, "twin_read", "ro/note", "").assert_error_mentions(["grant", "twin"]);
}

#[test]
fn revoking_cancels_running_calls_and_applies_to_a_last_good_version() {
    for instance in ["fresh", "kept"] {
        let host = granting(&format!("{BOTH}\ninstance = '{instance}'")).flags(UNLIMITED).start();
        let running = host.begin_running(json!([["sleep"]]));
        host.setup.put("probe.wasm", "not wasm");
        host.load_error("probe");
        host.setup.set_config(&format!("[components.probe]\nwrite = ['~/rw']\ninstance = '{instance}'"));
        host.finish_call(running).assert_error_mentions(["grant"]);
        assert!(act(&host, "read", "ro/note", "").is_error());
        assert_eq!(act(&host, "read", "rw/note", "").text(), "text of rw");
    }
}
