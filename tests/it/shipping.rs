//! Handing components to others, and what an installed host says about itself.

mod downloads;
mod registry;
mod sources;

use std::fs;

use crate::harness::*;

/// The text that the folder's one tool returns.
#[track_caller]
fn answer(setup: &Setup, tool: &str) -> String {
    setup.run(["call", tool]).success().trim().to_owned()
}

fn lock_file(setup: &Setup) -> String {
    fs::read_to_string(setup.dir().join("mcp-wasm.lock")).unwrap()
}

/// The name and contents of everything in the tools folder.
fn snapshot(setup: &Setup) -> Vec<(String, Vec<u8>)> {
    let entries = fs::read_dir(setup.dir()).unwrap().map(Result::unwrap);
    let mut files: Vec<_> =
        entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect();
    files.sort();
    files
}

/// Writes a file outside the tools folder, and gives its path.
fn offer(setup: &Setup, path: &str, contents: impl AsRef<[u8]>) -> String {
    let path = setup.files().join(path);
    setup.put(&path, contents);
    path.display().to_string()
}

fn sha256(bytes: &[u8]) -> String {
    let digest = ring::digest::digest(&ring::digest::SHA256, bytes);
    digest.as_ref().iter().fold("sha256:".to_owned(), |text, byte| text + &format!("{byte:02x}"))
}

#[test]
fn the_version_is_the_crates() {
    let printed = run(&mut Setup::empty().bare_command(["--version"]));
    let version = printed.success().trim().strip_prefix("mcp-wasm-host ").unwrap();
    assert_mentions(
        &fs::read_to_string(repository("host/Cargo.toml")).unwrap(),
        [format!("\nversion = \"{version}\"")],
    );
}

#[test]
fn every_command_has_help_with_examples() {
    let setup = Setup::empty();
    let help = |command: &[&str]| run(setup.bare_command(command).arg("--help")).success().to_owned();
    let overview = help(&[]);
    let listing = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = listing.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(commands.contains(&"add") && commands.contains(&"call"), "{overview}");

    assert_mentions(&overview, ["Examples:"]);
    for command in commands.into_iter().filter(|command| !["", "help"].contains(command)) {
        assert_mentions(&help(&[command]), ["Example", &format!("mcp-wasm-host {command}")]);
    }
}

#[test]
fn bash_completes_commands_and_values() {
    let setup = Setup::empty();
    let script = run(&mut setup.bare_command(["completions", "bash"])).success().to_owned();
    let complete = |words: &str| {
        let request = format!(
            "{script}\nCOMP_WORDS=(mcp-wasm-host {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            $(complete -p mcp-wasm-host | sed 's/.*-F //; s/ .*//') mcp-wasm-host \
                \"${{COMP_WORDS[COMP_CWORD]}}\" \"${{COMP_WORDS[COMP_CWORD - 1]}}\"
            echo \"${{COMPREPLY[@]}}\""
        );
        run_with_input(&mut setup.program("bash"), request).success().trim().to_owned()
    };
    assert_eq!(complete("bu"), "build");
    assert_eq!(complete("new --lang py"), "python");
    for shell in ["zsh", "fish", "powershell"] {
        assert_mentions(run(&mut setup.bare_command(["completions", shell])).success(), ["mcp-wasm-host", "purge"]);
    }
}
