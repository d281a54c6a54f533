//! What `new`, `build` and `setup` do with what is missing, broken or already there.

use super::*;

#[test]
fn a_missing_toolchain_is_named_with_where_to_get_it() {
    let setup = Setup::empty().env("PATH", "");
    for (language, advice) in [
        ("rust", "rustup.rs"),
        ("go", "go.dev"),
        ("c", "ziglang.org"),
        ("zig", "ziglang.org"),
        ("python", "python.org"),
        ("ts", "nodejs.org"),
    ] {
        setup.run(["new", language, "--lang", language]).success();
        setup.run(["build", language]).assert_failure_mentions(["not on PATH", advice]);
    }
    run(&mut setup.bare_command(["setup", "python"])).assert_failure_mentions(["python.org"]);
}

#[test]
fn a_missing_rust_target_is_named() {
    let setup = workshop();
    let no_libraries = format!("--sysroot={}", setup.files().display());
    let setup = setup.env("CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS", no_libraries).env("CARGO_TARGET_DIR", "target");
    setup.put("bare/Cargo.toml", "[package]\nname = 'bare'\nedition = '2024'\n");
    setup.put("bare/src/main.rs", "fn main() {}");
    setup.run(["build"]).assert_failure_mentions(["cannot build bare", "run `rustup target add wasm32-wasip2`"]);
}

#[test]
fn new_overwrites_nothing_and_stays_in_the_folder() {
    let setup = Setup::empty().file("Notes.py", "mine").file("draft/plan.txt", "mine");
    setup.run(["new", "notes", "--lang", "go"]).assert_failure_mentions(["Notes.py", "choose another"]);
    setup.run(["new", "draft", "--lang", "c"]).assert_failure_mentions(["draft", "choose another"]);
    for name in ["../out", "_hidden", "a b", "a.b", ""] {
        setup.run(["new", name, "--lang", "python"]).assert_failure_mentions(["must start with a letter"]);
    }
    assert_eq!(fs::read_dir(setup.dir()).unwrap().count(), 2);
    assert_eq!(fs::read_to_string(setup.dir().join("Notes.py")).unwrap(), "mine");
}

#[test]
fn a_failed_build_names_the_line_and_keeps_the_last_good_file() {
    let setup = scaffold_and_build("c");
    let good = fs::read(setup.dir().join("c.wasm")).unwrap();

    edit(&setup, "c/main.c", "return true;", "return truth;");
    setup.run(["build"]).assert_failure_mentions(["main.c:", "truth", "cannot build c"]);
    edit(&setup, "c/tool.wit", "option<u32>", "maybe");
    setup.run(["build"]).assert_failure_mentions(["tool.wit:", "maybe"]);
    assert_eq!(fs::read(setup.dir().join("c.wasm")).unwrap(), good);
}

#[test]
fn build_says_what_it_cannot_recognize() {
    let setup = Setup::empty().file("notes/plan.txt", "");
    setup.run(["build"]).assert_failure_mentions(["has no Rust, Go, C or Zig project"]);
    setup.run(["build", "notes"]).assert_failure_mentions(["cannot tell the language"]);
    setup.run(["build", "absent"]).assert_failure_mentions(["absent", "does not exist"]);
}

#[test]
fn a_project_builds_after_a_move_and_without_its_generated_files() {
    let setup = workshop();
    setup.run(["new", "c", "--lang", "c"]).success();
    fs::remove_dir_all(setup.dir().join("c/.mcp-wasm")).unwrap();
    fs::rename(setup.dir().join("c"), setup.root().join("with space")).unwrap();
    setup.put(setup.root().join("hello.c"), "#include <stdio.h>\nint main(void) { printf(\"hello\"); }");

    run(&mut setup.bare_command(["build", "with space", "-o", "tools/moved.wasm"])).success();
    setup.run(["build", "hello.c"]).success();
    let host = serve(&setup);
    assert_mentions(&host.call("repeat", json!({ "phrase": "a" })).text(), ["aa"]);
    assert_eq!(host.call("hello", json!({})).text(), "hello");
}
