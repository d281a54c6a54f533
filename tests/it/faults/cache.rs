//! The compile cache: used when it is sound, and harmless when it is not.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use rustix::process::Signal;

use super::*;

fn cold() -> Setup {
    Setup::empty().file("a.wasm", says("greet", "hello")).cold_cache()
}

#[track_caller]
fn greeting(setup: &Setup) -> TestHost {
    let host = setup.start();
    assert_eq!(host.call("greet", json!({})).text(), "hello");
    host
}

fn entries(setup: &Setup) -> Vec<PathBuf> {
    let mut files = files_under(&setup.home().join("cache"));
    files.retain(|path| path.extension().is_some_and(|extension| extension == "cwasm"));
    files
}

#[test]
fn compiled_code_is_private_and_found_again_by_content() {
    let setup = cold();
    greeting(&setup);
    let entry = &entries(&setup)[0];
    let mut way_in = entry.ancestors().take_while(|path| path.starts_with(setup.home().join("cache")));
    assert!(way_in.any(|path| path.metadata().unwrap().permissions().mode() & 0o077 == 0));

    // No compile can finish in this time.
    fs::rename(setup.dir().join("a.wasm"), setup.dir().join("renamed.wasm")).unwrap();
    greeting(&setup.config("server.compile_timeout = '1ms'"));
}

#[test]
fn a_cache_that_others_can_write_to_is_not_trusted() {
    let setup = cold();
    greeting(&setup);
    fs::set_permissions(entries(&setup)[0].parent().unwrap(), fs::Permissions::from_mode(0o777)).unwrap();
    let host = setup.config("server.compile_timeout = '1ms'").start();
    assert_mentions(&host.load_error("a"), ["server.compile_timeout"]);
    host.server.log_line(["other users"]);
}

#[test]
fn a_damaged_entry_is_compiled_again() {
    let damages: [fn(&mut Vec<u8>); 4] = [
        |bytes| bytes.clear(),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.fill(0),
        // The engine's section starts with a format byte and a length, then the version that wrote it.
        |bytes| {
            let version = bytes.windows(3).position(|window| window == b"\x0248").expect("wasmtime 48");
            bytes[version + 1] = b'3';
        },
    ];
    let setup = cold();
    greeting(&setup);
    for damage in damages {
        let entry = &entries(&setup)[0];
        let mut bytes = fs::read(entry).unwrap();
        damage(&mut bytes);
        setup.put(entry, &bytes);
        greeting(&setup);
        assert!(fs::read(&entries(&setup)[0]).unwrap() != bytes, "the entry was not replaced");
    }
}

#[test]
fn the_cache_may_be_removed_while_the_server_runs() {
    let host = greeting(&cold());
    fs::remove_dir_all(host.setup.home().join("cache")).unwrap();
    host.setup.put("b.wasm", says("later", "loaded"));
    host.await_text("later", json!({}), "loaded");
    assert_eq!(host.call("greet", json!({})).text(), "hello");
}

#[test]
fn a_cache_that_is_unwritable_or_full_only_costs_time() {
    // Permissions do not stop root, but a file in the folder's place stops everyone.
    let unwritable = cold();
    fs::write(unwritable.home().join("cache"), "").unwrap();
    for setup in [unwritable, cold().ulimit("-f 8")] {
        greeting(&setup).server.log_line(["cache"]);
        assert_eq!(entries(&setup), Vec::<PathBuf>::new());
    }
}

#[test]
fn killing_the_server_while_it_compiles_leaves_nothing_running_or_broken() {
    let setup = cold();
    setup.put("slow.wasm", slow_to_compile(3000));
    let host = greeting(&setup);
    let compiler = host.server.compiler();
    host.server.signal(Signal::KILL);
    assert_stops_working(compiler);
    setup.remove("slow.wasm");

    for delay in 0..20 {
        setup.put("b.wasm", says("later", &delay.to_string()));
        let doomed = setup.start();
        std::thread::sleep(std::time::Duration::from_millis(delay * 3));
        drop(doomed);
        assert_eq!(setup.start().call("later", json!({})).text(), delay.to_string());
    }
}

#[test]
fn a_compiler_that_dies_fails_only_its_own_file() {
    let host = greeting(&cold());
    host.setup.put("slow.wasm", slow_to_compile(3000));
    signal_compiler(host.server.compiler(), Signal::KILL);
    assert_mentions(&host.load_error("slow"), ["compil"]);
    host.setup.put("slow.wasm", says("slow", "mended"));
    host.await_text("slow", json!({}), "mended");
}

#[test]
fn old_entries_are_pruned() {
    let setup = cold();
    greeting(&setup);
    let stale = entries(&setup)[0].with_file_name(format!("{}.cwasm", "0".repeat(64)));
    let file = fs::File::create(&stale).unwrap();
    file.set_len(8 << 30).unwrap();
    let long_ago = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000_000);
    file.set_times(fs::FileTimes::new().set_modified(long_ago).set_accessed(long_ago)).unwrap();

    setup.put("b.wasm", says("later", ""));
    let host = greeting(&setup);
    host.await_tool("later", true);
    eventually("the stale entry is gone", || !stale.exists());
    assert_eq!(entries(&setup).len(), 2);
}
