//! A script baked into a component of its own keeps nothing of the machine that built it.

use super::start_compiled;
use crate::harness::*;

fn fresh(name: &str) -> TestHost {
    let config = format!("[components.{name}]\ninstance = 'fresh'\nenv = ['MOOD']");
    start_compiled(&TestHost::with([name]).config(&config).env("MOOD", "glad"))
}

#[test]
fn a_script_that_ran_at_build_time_has_its_helpers_and_packages_and_new_random_numbers() {
    let host = fresh("python_early");
    let [first, second] = [(); 2].map(|()| host.call("greet", json!({ "name": "Ada" })).text());

    assert!(first.starts_with("Hello, ADA! glad 0."), "{first}");
    assert_ne!(first, second);
    assert_eq!(host.call("ran_at_build_time", json!({})).text(), "true");
}

#[test]
fn top_level_code_that_looks_outside_runs_in_each_instance() {
    let host = fresh("python_late");
    let [first, second] = [(); 2].map(|()| host.call("at_start", json!({})).structured());

    assert_eq!(first["mood"], "glad");
    assert_ne!(first["drawn"], second["drawn"]);
    assert_ne!(first["started"], second["started"]);
}

#[test]
fn it_is_kept_unless_configured_otherwise() {
    let host = start_compiled(&TestHost::with(["python_late"]));

    assert_eq!(host.call("at_start", json!({})).structured(), host.call("at_start", json!({})).structured());
}
