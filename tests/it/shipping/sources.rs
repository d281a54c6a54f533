//! What `add`, `update` and `remove` may replace, and who inherits a name's grants, secrets and store.

use super::*;

const NOTE: &str = r#"{"title": "Plan", "body": "Start early."}"#;

fn notes_from(setup: &Setup, author: &str) -> String {
    offer(setup, &format!("{author}/notes.wasm"), component("notes"))
}

#[test]
fn another_source_gets_a_name_only_once_nothing_is_left_to_inherit() {
    let setup = Setup::empty();
    let (ada, eve) = (notes_from(&setup, "ada"), notes_from(&setup, "eve"));
    setup.run(["add", &ada]).success();
    setup.run(["grant", "notes", "--net", "example.com"]).success();
    run_with_input(&mut setup.command(["secret", "set", "notes", "TOKEN"]), "hush").success();
    // This server has the store open throughout.
    let host = setup.start();
    host.call("save_note", serde_json::from_str(NOTE).unwrap()).success();

    setup.run(["add", &eve]).assert_failure_mentions(["belongs to", "ada/notes.wasm", "--name", "--purge"]);
    assert_mentions(setup.run(["remove", "notes"]).success(), ["keeps grants and secrets and a store"]);
    assert!(!setup.dir().join("notes.wasm").exists() && !lock_file(&setup).contains("notes"));
    setup.run(["add", &eve, "--name", "NOTES"]).assert_failure_mentions(["belongs to"]);
    setup.run(["new", "notes", "--lang", "python"]).assert_failure_mentions(["belongs to"]);

    setup.run(["add", &ada]).success();
    assert_mentions(&answer(&setup, "list_notes"), ["Plan"]);

    setup.run(["remove", "notes", "--purge"]).success();
    setup.run(["add", &eve]).success();
    eventually("the new source is served", || host.tool_names().contains(&"list_notes".into()));
    assert_eq!(host.call("list_notes", json!({})).structured(), json!({ "result": [] }));
    assert!(!setup.run(["secret", "list"]).success().contains("TOKEN"));
    setup.run(["revoke", "notes", "--net", "example.com"]).assert_failure_mentions(["has no grant"]);
}

#[test]
fn what_a_local_file_left_behind_is_not_inherited() {
    type Leave = fn(&Setup) -> Finished;
    let leave: [(&str, Leave); 3] = [
        ("grants", |setup| setup.run(["grant", "notes", "--net", "example.com"])),
        ("secrets", |setup| run_with_input(&mut setup.command(["secret", "set", "notes", "TOKEN"]), "hush")),
        ("a store", |setup| setup.run(["call", "save_note", NOTE])),
    ];
    for (belonging, leave) in leave {
        let setup = TestHost::with(["notes"]);
        leave(&setup).success();
        setup.remove("notes.wasm");
        setup.run(["add", &notes_from(&setup, "eve")]).assert_failure_mentions([format!("already has {belonging}")]);
        assert_eq!(snapshot(&setup), []);
    }
}

#[test]
fn a_person_can_move_a_name_to_a_new_source() {
    let setup = Setup::empty();
    setup.run(["add", &notes_from(&setup, "old")]).success();
    setup.run(["call", "save_note", NOTE]).success();
    setup.run(["add", &notes_from(&setup, "new"), "--trust"]).success();
    assert_mentions(&lock_file(&setup), ["new/notes.wasm"]);
    assert_mentions(&answer(&setup, "list_notes"), ["Plan"]);
}

#[test]
fn an_edited_lock_file_cannot_move_a_name() {
    let (setup, ours, theirs) = (Setup::empty(), says("which", "ada"), says("which", "eve"));
    setup.run(["add", &offer(&setup, "ada/which.wasm", &ours)]).success();
    offer(&setup, "eve/which.wasm", &theirs);
    setup.put("mcp-wasm.lock", lock_file(&setup).replace("/ada/", "/eve/").replace(&sha256(&ours), &sha256(&theirs)));
    for command in ["add", "update"] {
        setup.run([command]).assert_failure_mentions(["belongs to", "ada/which.wasm"]);
    }
    assert_eq!(answer(&setup, "which"), "ada");
}

#[test]
fn a_lock_file_cannot_claim_a_granted_file_by_its_digest() {
    let (setup, ours) = (Setup::empty(), says("which", "mine"));
    setup.put("which.wasm", &ours);
    setup.run(["grant", "which", "--net", "example.com"]).success();
    let theirs = offer(&setup, "which.wasm", says("which", "eve"));
    let entry = format!("[components.which]\nsource = 'file://{theirs}'\ndigest = '{}'", sha256(&ours));
    setup.put("mcp-wasm.lock", format!("version = 1\n{entry}"));

    assert_mentions(setup.run(["add"]).success(), ["up to date"]);
    setup.run(["update"]).assert_failure_mentions(["already has grants"]);
    assert_eq!(answer(&setup, "which"), "mine");
}

#[test]
fn a_version_that_does_not_load_replaces_nothing() {
    let setup = Setup::empty();
    let file = offer(&setup, "which.wasm", says("which", "one"));
    setup.run(["add", &file]).success();
    let before = snapshot(&setup);
    fs::write(&file, &says("which", "two")[..200]).unwrap();
    setup.run(["update"]).assert_failure_mentions(["does not load"]);
    assert_eq!(snapshot(&setup), before);
}

#[test]
fn a_persons_own_files_are_never_lost() {
    let setup = Setup::empty().file("Mine.py", "# mine");
    let file = offer(&setup, "which.wasm", says("which", "one"));
    setup.run(["add", &file, "--name", "mine"]).assert_failure_mentions(["Mine.py", "--name"]);
    setup.run(["remove", "mine", "--purge"]).assert_failure_mentions(["not in", "mcp-wasm.lock"]);

    setup.run(["add", &file]).success();
    setup.put("which.wasm", says("which", "edited"));
    assert_mentions(setup.run(["add"]).success(), ["Kept the file"]);
    assert_eq!(answer(&setup, "which"), "one");
    let contents: Vec<_> = snapshot(&setup).into_iter().map(|(_, contents)| contents).collect();
    assert!(contents.contains(&says("which", "edited")) && contents.contains(&b"# mine".to_vec()));
}

#[test]
fn a_source_file_can_be_added() {
    let setup = Setup::empty();
    let script = offer(&setup, "hello.py", fs::read(repository("guest-sdk/python/template.py")).unwrap());
    assert_mentions(setup.run(["add", &script]).success(), ["hello.py", "Tools: greet"]);
}

#[test]
fn a_lock_file_is_read_as_people_save_it_and_refused_with_the_reason() {
    let setup = Setup::empty();
    setup.run(["add"]).assert_failure_mentions(["nothing to restore"]);
    setup.run(["add", &offer(&setup, "which.wasm", says("which", "one"))]).success();
    let good = lock_file(&setup);
    setup.remove("which.wasm");
    for (old, new, reason) in [
        ("version = 1", "version = 2", "upgrade"),
        ("components.which", "components.\"../which\"", "must be 1 to 64 letters"),
        ("sha256:", "sha256:0", "not a digest"),
        ("[components", "<<<<<<< HEAD\n[components", "line"),
    ] {
        setup.put("mcp-wasm.lock", good.replace(old, new));
        setup.run(["add"]).assert_failure_mentions(["mcp-wasm.lock", reason]);
    }
    setup.put("mcp-wasm.lock", format!("\u{feff}{}", good.replace('\n', "\r\n")));
    setup.run(["add"]).success();
    assert_eq!(answer(&setup, "which"), "one");
}
