//! `dev`, as a person at a terminal uses it.

use std::io::{PipeWriter, Write};
use std::process::Stdio;

use super::*;

struct Terminal {
    dev: Server,
    keyboard: PipeWriter,
    screen: PathBuf,
}

impl Terminal {
    fn open(setup: &Setup) -> Self {
        let ((input, keyboard), screen) = (std::io::pipe().unwrap(), setup.root().join("stdout"));
        let mut command = setup.command(["dev"]);
        command.stdin(input).stdout(fs::File::create(&screen).unwrap()).stderr(Stdio::piped());
        Self { dev: Server::spawn(&mut command), keyboard, screen }
    }

    fn enter(&self, line: &str) {
        writeln!(&self.keyboard, "{line}").unwrap();
    }

    #[track_caller]
    fn await_result(&self, text: &str) {
        eventually(text, || fs::read_to_string(&self.screen).unwrap().contains(text));
    }
}

#[test]
fn a_project_is_rebuilt_on_save_and_outlives_a_mistake() {
    let setup = workshop();
    let terminal = Terminal::open(&setup);
    terminal.dev.log_line(["Watching"]);
    setup.run(["new", "c", "--lang", "c"]).success();
    terminal.dev.log_line(["c.wasm loaded", "repeat"]);
    terminal.enter("repeat 'phrase=a b,'");
    terminal.await_result("a b,a b,");

    edit(&setup, "c/main.c", ": 2;", ": three;");
    terminal.dev.log_line(["main.c:", "three"]);
    terminal.enter(r#"repeat {"phrase": "still"}"#);
    terminal.await_result("stillstill");

    edit(&setup, "c/main.c", ": three;", ": 3;");
    terminal.dev.log_line(["c.wasm reloaded"]);
    terminal.enter("");
    terminal.await_result("stillstillstill");
}

#[test]
fn a_scripts_loads_prints_and_errors_are_shown() {
    let setup = Setup::empty();
    setup.run(["new", "hello", "--lang", "python"]).success();
    let terminal = Terminal::open(&setup);
    terminal.dev.log_line(["hello.py loaded", "greet"]);

    edit(&setup, "hello.py", "    if times < 1:", "    print('greeting', name)\n    if times < 1:");
    terminal.dev.log_line(["hello.py reloaded"]);
    terminal.enter("gret name=Ada");
    terminal.dev.log_line(["error:", "gret"]);
    terminal.enter("greet name=Ada");
    terminal.dev.log_line(["greeting Ada"]);
    terminal.await_result("Hello, Ada!");

    edit(&setup, "hello.py", "times < 1:", "times < 1");
    terminal.dev.log_line(["hello.py did not load", "last good version", "SyntaxError"]);
}
