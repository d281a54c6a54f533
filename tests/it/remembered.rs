//! A start lists a component's tools from the cache, but only those that it would declare again.

use std::fs;
use std::path::PathBuf;

use crate::harness::*;

fn cached(setup: &Setup, extension: &str) -> Vec<PathBuf> {
    let mut files = files_under(&setup.home().join("cache"));
    files.retain(|path| path.extension().is_some_and(|found| found == extension));
    files
}

/// A folder whose `a.wasm` has been served once, and is remembered.
fn remembered() -> Setup {
    let setup = Setup::empty().file("a.wasm", says("greet", "hello")).cold_cache();
    setup.run(["list"]).success();
    assert_eq!(cached(&setup, "definitions").len(), 1);
    setup
}

#[test]
fn a_remembered_component_is_listed_before_its_code_is_loaded() {
    let setup = remembered().config("server.compile_timeout = '1ms'");
    let code = &cached(&setup, "cwasm")[0];
    let sound = fs::read(code).unwrap();
    setup.put(code, "damaged");
    let host = setup.start();
    assert_eq!(host.tool_names(), ["greet"]);
    host.call("greet", json!({})).assert_error_mentions(["could not be loaded", "server.compile_timeout"]);

    setup.put(code, sound);
    assert_eq!(host.call("greet", json!({})).text(), "hello");
}

#[test]
fn it_stays_the_last_good_version_when_its_file_and_the_cache_are_lost_before_its_first_call() {
    let host = remembered().start();
    host.await_tool("greet", true);
    fs::remove_dir_all(host.setup.home().join("cache")).unwrap();
    host.setup.put("a.wasm", "broken");
    host.load_error("a");
    assert_eq!(host.call("greet", json!({})).text(), "hello");
}

#[test]
fn other_code_a_lower_limit_or_a_damaged_entry_makes_it_describe_itself_again() {
    let setup = remembered();
    setup.put("a.wasm", says("wave", "hello"));
    assert_eq!(setup.start().tool_names(), ["wave"]);

    assert_mentions(&remembered().flags(["--memory", "1KiB"]).start().load_error("a"), ["limits.memory"]);
    assert_mentions(&remembered().config("server.memory = '1KiB'").start().load_error("a"), ["server.memory"]);

    let setup = remembered();
    let entry = &cached(&setup, "definitions")[0];
    setup.put(entry, &fs::read(entry).unwrap()[..20]);
    assert_eq!(setup.start().tool_names(), ["greet"]);
}

#[test]
fn a_compile_that_a_call_began_outlasts_that_call() {
    let setup = Setup::empty().file("slow.wasm", slow_to_compile(1000)).cold_cache().flags(["--timeout", "20ms"]);
    setup.start().await_tool("slow", true);
    let host = setup.start();
    host.await_tool("slow", true);
    fs::remove_dir_all(setup.home().join("cache")).unwrap();
    host.call("slow", json!({})).assert_error_mentions(["limits.timeout"]);
    host.await_text("slow", json!({}), "old");
}

#[test]
fn a_kept_instance_does_not_describe_itself_on_its_first_calls_fuel() {
    let setup = probe_with("instance = 'kept'").cold_cache().flags(["--fuel", "60000"]);
    setup.start().assert_healthy();
    assert_eq!(cached(&setup, "definitions").len(), 1, "the probe is one that could be remembered");
    setup.start().assert_healthy();
}

#[test]
fn doctor_trusts_nothing_that_is_remembered() {
    let setup = remembered();
    let code = &cached(&setup, "cwasm")[0];
    setup.put(code, "damaged");
    setup.run(["doctor"]).success();
    assert_ne!(fs::read(code).unwrap(), b"damaged");
}

#[test]
fn a_component_that_looks_at_anything_while_it_describes_itself_is_asked_at_each_start() {
    let mock = Mock::replying("reached");
    for (action, first, second) in [
        ("now", "", ""),
        ("increment", "", ""),
        ("read", "read = ['{files}']", "read = ['{files}']"),
        ("fetch", "", &format!("net = ['{}']", mock.address)),
        ("env", "env = ['COLOUR']", "env = ['COLOUR']"),
        ("env", "", "env = ['COLOUR']"),
    ] {
        let name = format!("at-load-{action}-{}", mock.address.to_string().rsplit(':').next().unwrap());
        let setup = Setup::empty().file(&format!("{name}.wasm"), component("probe")).cold_cache();
        let description = |grants: &str, colour: &str| {
            setup.set_config(&format!("[components.{name}]\n{grants}"));
            fs::write(setup.files().join("note"), colour).unwrap();
            setup.clone().env("COLOUR", colour).start().tool("echo")["description"].clone()
        };
        assert_ne!(description(first, "red"), description(second, "blue"), "{action}");
    }
}
