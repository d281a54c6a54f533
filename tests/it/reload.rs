//! Files that are added, replaced, broken and removed while the server runs.

use std::fs;
use std::os::unix::fs::symlink;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::harness::*;

const LIST_CHANGED: &str = "notifications/tools/list_changed";

fn serving(version: &str) -> TestHost {
    let host = Setup::empty().file("a.wasm", says("version", version)).start();
    assert_eq!(version_of(&host), version);
    host
}

#[track_caller]
fn version_of(host: &TestHost) -> String {
    host.call("version", json!({})).text()
}

#[track_caller]
fn await_version(host: &TestHost, version: &str) {
    host.await_text("version", json!({}), version);
}

#[test]
fn clients_hear_of_a_change_only_when_the_list_changed() {
    every_client(Setup::empty, |host| {
        assert!(host.tool_names().is_empty());
        host.listen(&[]);
        host.setup.put("a.wasm", says("version", "1"));
        host.incoming(LIST_CHANGED);
        assert_eq!(version_of(host), "1");

        host.setup.put("a.wasm", says("version", "2"));
        await_version(host, "2");
        host.setup.put("broken.wasm", "not wasm");
        host.load_error("broken");
        host.assert_quiet();

        host.setup.put("a.wasm", mirror(json!([{ "name": "version", "description": "Reworded." }])));
        host.incoming(LIST_CHANGED);
        assert_eq!(host.tool("version")["description"], "Reworded.");

        host.setup.remove("a.wasm");
        host.incoming(LIST_CHANGED);
        assert!(host.tool_names().is_empty());
        host.assert_quiet();
    });
}

#[test]
fn a_broken_version_leaves_the_last_good_one_serving() {
    let host = serving("0");
    let whole = says("version", "half");
    let trapping = Mirror::new(json!([{ "name": "version" }])).insert("describe", "unreachable").build();
    for (round, broken) in [&b""[..], b"not wasm", &whole[..whole.len() / 2], &trapping].into_iter().enumerate() {
        fs::write(host.setup.dir().join("a.wasm"), broken).unwrap();
        host.load_error("a");
        assert_eq!(version_of(&host), round.to_string());

        host.setup.put("a.wasm", says("version", &(round + 1).to_string()));
        await_version(&host, &(round + 1).to_string());
        assert_eq!(host.component_status("a")["error"], Value::Null);
    }
}

#[test]
fn a_call_in_flight_finishes_on_the_version_it_began_with() {
    for replacement in [Some(says("version", "new")), None] {
        let host = probe_with("read = ['{files}']").flags(UNLIMITED).start();
        let gate = host.setup.files().join("open");
        let running = host.begin_running(json!([["await_file", { "path": gate }], ["echo", { "text": "old" }]]));
        match replacement {
            Some(bytes) => host.setup.put("probe.wasm", bytes),
            None => host.setup.remove("probe.wasm"),
        }
        host.await_tool("steps", false);
        host.setup.put(gate, "");
        assert_eq!(host.finish_call(running).text(), "old");
    }
}

#[test]
fn a_burst_of_writes_in_place_ends_on_the_last() {
    let host = serving("first");
    let versions = [says("version", "a"), says("version", "b")];
    for bytes in versions.iter().cycle().take(300).chain([&says("version", "last")]) {
        fs::write(host.setup.dir().join("a.wasm"), bytes).unwrap();
        assert_mentions("first a b last", [version_of(&host)]);
    }
    await_version(&host, "last");
}

#[test]
fn a_change_that_keeps_the_size_and_time_stamp_is_noticed() {
    let host = serving("1");
    let path = host.setup.dir().join("a.wasm");
    let before = fs::metadata(&path).unwrap();
    for version in ["2", "3", "4"] {
        fs::write(&path, says("version", version)).unwrap();
        fs::File::options().write(true).open(&path).unwrap().set_modified(before.modified().unwrap()).unwrap();
        assert_eq!(fs::metadata(&path).unwrap().len(), before.len());
        await_version(&host, version);
    }
}

#[test]
fn a_slow_old_compile_never_replaces_a_newer_version() {
    let host = Setup::empty().cold_cache().start();
    host.tools();
    host.setup.put("a.wasm", slow_to_compile(1000));
    let old_compiler = host.server.compiler();
    host.setup.put("a.wasm", says("slow", "new"));
    host.await_text("slow", json!({}), "new");
    eventually("the old compile ends", || !is_running(old_compiler));
    host.setup.put("b.wasm", says("later", ""));
    host.await_tool("later", true);
    assert_eq!(host.call("slow", json!({})).text(), "new");
}

#[test]
fn a_slow_compile_does_not_hold_up_another_files_reload() {
    let host = serving("1");
    host.setup.put("slow.wasm", slow_to_compile(3000));
    let compiler = host.server.compiler();
    host.setup.put("a.wasm", says("version", "2"));
    await_version(&host, "2");
    assert!(is_running(compiler));
}

#[test]
fn the_folder_may_be_deleted_and_made_again() {
    let host = serving("1");
    for version in ["2", "3"] {
        fs::remove_dir_all(host.setup.dir()).unwrap();
        host.await_tool("version", false);
        host.setup.put("a.wasm", says("version", version));
        await_version(&host, version);
    }
}

#[test]
fn the_folder_or_a_file_may_be_a_symlink_that_is_swapped() {
    for (link, target) in [("tools", ""), ("tools/a.wasm", "a.wasm")] {
        let setup = Setup::empty();
        let point_at = |version: &str| {
            setup.put(setup.files().join(version).join("a.wasm"), says("version", version));
            symlink(setup.files().join(version).join(target), setup.root().join("link")).unwrap();
            fs::rename(setup.root().join("link"), setup.root().join(link)).unwrap();
        };
        if link == "tools" {
            fs::remove_dir(setup.dir()).unwrap();
        }
        point_at("1");
        let host = setup.start();
        assert_eq!(version_of(&host), "1");
        point_at("2");
        await_version(&host, "2");
        setup.put(setup.files().join("2/a.wasm"), says("version", "3"));
        await_version(&host, "3");
    }
}

#[test]
fn a_thousand_reloads_under_continuous_calls_fail_no_call() {
    let host = serving("0");
    let versions = ["0", "1", "2"].map(|version| (version, says("version", version)));
    let finished = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !finished.load(Ordering::SeqCst) {
                assert_mentions("0 1 2 newest", [version_of(&host)]);
            }
        });
        let reloading = scope.spawn(|| {
            for (version, bytes) in versions.iter().cycle().skip(1).take(1000) {
                host.setup.put("a.wasm", bytes);
                await_version(&host, version);
            }
            host.setup.put("a.wasm", says("version", "newest"));
            await_version(&host, "newest");
        });
        let outcome = reloading.join();
        finished.store(true, Ordering::SeqCst);
        outcome.unwrap();
    });
    assert_eq!(version_of(&host), "newest");
    host.assert_quiet();
}
