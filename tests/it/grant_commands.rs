//! `grant`, `revoke` and `secret`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::harness::*;

/// The probe, and a file at ~/project/a.txt.
fn probe() -> Setup {
    let setup = TestHost::with(["probe"]);
    setup.put(setup.files().join("project/a.txt"), "granted");
    setup
}

fn config_text(setup: &Setup) -> String {
    fs::read_to_string(setup.config_file()).unwrap()
}

fn variables(host: &TestHost) -> Value {
    serde_json::from_str(&host.call("env", json!({})).text()).unwrap()
}

fn set_secret(setup: &Setup, key: &str, input: impl AsRef<[u8]>) -> Finished {
    run_with_input(&mut setup.command(["secret", "set", "probe", key]), input)
}

#[test]
fn a_running_server_follows_grant_and_revoke() {
    let host = probe().start();
    let read = || host.call("read", json!({ "path": host.setup.files().join("project/a.txt") }));
    assert!(read().is_error());

    host.setup.run(["grant", "PROBE", "--read", "tools/../files/project/"]).success();
    eventually("the grant applies", || !read().is_error());
    assert_eq!(read().text(), "granted");

    assert_mentions(host.setup.run(["revoke", "probe", "--read", "~/project"]).success(), ["no grants"]);
    eventually("the grant is gone", || read().is_error());
}

#[test]
fn the_command_in_a_denial_allows_what_was_denied() {
    let setup = probe();
    let path = setup.files().join("it's mine/a.txt");
    setup.put(&path, "granted");
    let read = || setup.run(["call", "read", &format!("path={}", path.display()), "--profile", "work"]);
    let denial = read().stdout;
    let arguments = denial.split_once("mcp-wasm-host grant ").unwrap().1.lines().next().unwrap();

    run(setup.program("/bin/sh").arg("-c").arg(format!("\"$0\" grant {arguments}")).arg(binary())).success();

    assert_eq!(read().success().trim(), "granted");
}

#[test]
fn comments_and_other_settings_survive() {
    let original =
        "# Mine.\r\n[components.Probe] # why\r\nnet = [\r\n  \"a.example\", # first\r\n]\r\nscopes = ['x']\r\n";
    let setup = probe().config(&format!("\u{feff}{original}"));
    let flags = ["--net", "B.example:8443", "--write", "~/project", "--env", "TOKEN"];

    for _ in 0..2 {
        setup.run([&["grant", "probe"], &flags[..]].concat()).success();
    }
    let added = original.replace("first\r\n", "first\r\n  \"b.example:8443\",\r\n");
    assert_eq!(config_text(&setup), added + "write = [\"~/project\"]\r\nenv = [\"TOKEN\"]\r\n");

    setup.run([&["revoke", "probe"], &flags[..]].concat()).success();
    assert_eq!(config_text(&setup), original);

    setup.run(["revoke", "probe"]).success();
    assert_eq!(config_text(&setup), original.replace("\"a.example\", ", ""));
}

#[test]
fn a_mistake_is_named_and_changes_nothing() {
    let original = "[components.probe]\nnet = ['a.example']\n";
    let setup = probe().config(original);
    for (arguments, phrases) in [
        (&["grant", "prbe", "--net", "b.example"][..], &["\"prbe\"", "did you mean \"probe\""][..]),
        (&["grant", "echo", "--net", "b.example"], &["named after its file", "probe"]),
        (&["grant", "probe", "--net", "b.example", "--read", "~/porject"], &["porject", "does not exist"]),
        (&["grant", "probe", "--read", "~/project/a.txt"], &["a.txt", "is a file"]),
        (&["grant", "probe", "--write", "{dir}"], &["the tools folder"]),
        (&["grant", "probe", "--read", "{home}"], &["the host's"]),
        (&["grant", "probe", "--net", "https://b.example/x"], &["https://b.example/x", "no scheme"]),
        (&["grant", "probe", "--env", "TOKEN=hunter2"], &["TOKEN", "secret set"]),
        (&["revoke", "prbe"], &["did you mean \"probe\""]),
        (&["revoke", "probe", "--net", "a.example", "--net", "b.example"], &["b.example", "it has --net a.example"]),
        (&["secret", "set", "prbe", "TOKEN"], &["did you mean \"probe\""]),
        (&["secret", "set", "probe", "TOKEN=hunter2"], &["TOKEN"]),
        (&["secret", "set", "probe", "TOKEN", "hunter2"], &["history"]),
        (&["secret", "remove", "probe", "TOKEN"], &["no secret \"TOKEN\""]),
    ] {
        let finished = setup.run(arguments);
        finished.assert_failure_mentions(phrases);
        assert!(!finished.stderr.contains("hunter2"), "{finished:?}");
        assert_eq!(config_text(&setup), original);
    }
    setup.set_config("[components.probe]\nraed = []\n");
    setup.run(["grant", "probe", "--net", "b.example"]).assert_failure_mentions(["line 2", "raed"]);
}

#[test]
fn commands_that_run_at_once_lose_nothing() {
    let setup = probe();
    std::thread::scope(|scope| {
        for number in 0..8 {
            let setup = &setup;
            scope.spawn(move || setup.run(["grant", "probe", "--net", &format!("h{number}.example")]).success().len());
            scope.spawn(move || set_secret(setup, &format!("KEY{number}"), "value").success().len());
        }
    });
    assert_eq!(setup.run(["secret", "list"]).success().lines().count(), 8);
    assert_eq!(setup.run(["revoke", "probe"]).success().matches("Revoked --net").count(), 8);
}

#[test]
fn a_linked_configuration_stays_a_link() {
    let setup = probe();
    setup.put(setup.root().join("dotfiles/tools.toml"), "# Mine.\n");
    symlink("dotfiles/tools.toml", setup.config_file()).unwrap();

    setup.run(["grant", "probe", "--net", "a.example"]).success();

    assert!(setup.config_file().is_symlink());
    assert_eq!(config_text(&setup), "# Mine.\n\n[components.probe]\nnet = [\"a.example\"]\n");
}

#[test]
fn a_path_that_leads_elsewhere_works_once_it_is_granted_again() {
    let setup = probe();
    let link = setup.files().join("current");
    setup.put(setup.files().join("other/a.txt"), "other");
    symlink("project", &link).unwrap();
    setup.run(["grant", "probe", "--read", "~/current"]).success();
    fs::remove_file(&link).unwrap();
    symlink("other", &link).unwrap();
    let host = setup.start();
    let read = || host.call("read", json!({ "path": link.join("a.txt") }));
    read().assert_error_mentions(["grant it again"]);

    setup.run(["grant", "probe", "--read", "~/current"]).success();

    eventually("the new target is allowed", || !read().is_error());
    assert_eq!(read().text(), "other");
    assert_mentions(setup.run(["revoke", "probe", "--read", "~/other"]).success(), ["no grants"]);
}

#[test]
fn a_secret_is_private_and_reaches_its_component_exactly() {
    let host = probe().start();
    let setup = &host.setup;
    let stored = set_secret(setup, "TOKEN", "\u{feff} two\nlines é \r\n");
    let file = stored.success().trim().rsplit_once(" in ").unwrap().1;
    assert_eq!(fs::metadata(file).unwrap().permissions().mode() & 0o777, 0o600);
    eventually("the secret arrives", || variables(&host) == json!({ "TOKEN": " two\nlines é " }));
    assert_eq!(setup.run(["secret", "list"]).success(), "probe\tTOKEN\n");
    assert_mentions(setup.run(["revoke", "probe"]).success(), ["keeps the secret TOKEN"]);

    set_secret(setup, "TOKEN", "\n").assert_failure_mentions(["empty"]);
    for input in [vec![b'a', 0], vec![0xff], vec![b'a'; 70_000]] {
        set_secret(setup, "TOKEN", input).assert_failure_mentions(["UTF-8 text of at most"]);
    }

    setup.run(["secret", "remove", "probe", "TOKEN"]).success();
    eventually("the secret is gone", || variables(&host) == json!({}));
}

fn needing(needs: Value) -> Setup {
    let manifest = json!({ "needs": needs }).to_string();
    probe().env("PROBE_MANIFEST", manifest).config("[components.probe]\nenv = ['PROBE_MANIFEST']\n")
}

#[test]
fn with_no_flags_it_asks_about_each_unmet_need() {
    let setup = needing(json!([
        { "kind": "net", "value": "api.example.com", "reason": "Forecasts" },
        { "kind": "net", "value": "*", "reason": "Trust me\n\u{1b}[2J" },
        { "kind": "read", "reason": "The folder to search" },
        { "kind": "secret", "value": "TOKEN", "reason": "Signs in" },
    ]));
    let grant = |answers| run_with_input(&mut setup.command(["grant", "probe"]), answers);

    grant("").assert_failure_mentions(["the input ended", "--net api.example.com", "secret set"]);
    assert!(!config_text(&setup).contains("net"));

    let first = grant("y\n\n'~/project'\nhunter2\n");
    assert!(!format!("{}{}", first.success(), first.stderr).contains(['\u{1b}']));
    assert_mentions(&first.stderr, ["Forecasts", "every public host", "The folder to search", "Signs in"]);
    assert!(config_text(&setup).ends_with("net = [\"api.example.com\"]\nread = [\"~/project\"]\n"));
    assert_eq!(variables(&setup.start())["TOKEN"], "hunter2");

    assert_eq!(grant("YES\r\n").stderr.matches("probe asks").count(), 1);
    assert_mentions(grant("").success(), ["has all that it asks for"]);
}

#[test]
fn a_yes_cannot_grant_what_a_flag_could_not() {
    let setup = needing(json!([{ "kind": "read", "value": "files/project" }, { "kind": "read", "value": "/" }]));
    let finished = run_with_input(&mut setup.command(["grant", "probe"]), "y\ny\n");
    finished.assert_failure_mentions(["not an absolute path", "grant a narrower folder"]);
    assert!(!config_text(&setup).contains("read"));
}
