//! Starting, idling and stopping, under the conditions that real clients provide.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use rustix::fs::{Mode, OFlags};
use rustix::process::Signal;
use rustix::pty;

use crate::harness::*;

#[test]
fn a_guests_output_is_logged_and_never_reaches_stdout() {
    let host = probe().start();
    let forged = "{\"jsonrpc\":\"2.0\",\"id\":77,\"result\":{}}\n";
    let steps = json!([["print", { "text": forged }], ["print", { "text": "no newline" }], ["eprint", { "text": "\u{1b}[2Jto stderr" }], ["stdin"]]);
    let call = host.begin_call("steps", json!({ "steps": steps }));
    host.assert_healthy();
    assert_eq!(host.finish_call(call).text(), "", "the guest's stdin is empty");
    host.assert_quiet();
    host.server.log_line(["no newline"]);
    assert!(!host.server.log_line(["to stderr"]).contains("\u{1b}[2J"), "a guest can drive the terminal");
}

#[test]
fn a_relative_folder_that_is_missing_is_named_in_full_and_nothing_is_written() {
    let setup = Setup::empty().env("PATH", "/usr/bin:/bin");
    let failed = run(setup.bare_command(["--dir", "tools"]).current_dir(setup.files()));
    failed.assert_failure_mentions([setup.expand("{files}/tools").as_str(), "absolute"]);
    assert_eq!(failed.stdout, "");
    assert_eq!(std::fs::read_dir(setup.files()).unwrap().count(), 0);
}

#[test]
fn serving_needs_no_other_program_and_leaves_the_tools_folder_alone() {
    let host = Setup::empty().file("a.wasm", says("greet", "hello")).cold_cache().env("PATH", "").start();
    assert_eq!(host.call("greet", json!({})).text(), "hello");
    assert_eq!(files_under(&host.setup.dir()), [host.setup.dir().join("a.wasm")]);
}

#[test]
fn two_servers_start_at_once_on_a_cold_cache_and_list_everything() {
    let setup = probe().file("a.wasm", says("greet", "hello")).cold_cache();
    for host in [setup.spawn(), setup.spawn()] {
        host.handshake();
        assert_mentions(&host.tool_names().join(" "), ["greet", "echo"]);
        host.assert_healthy();
    }
}

#[test]
fn a_compile_holds_up_neither_the_handshake_nor_loaded_tools_and_ends_with_the_server() {
    for era in ERAS {
        let setup = Setup::empty().file("slow.wasm", slow_to_compile(3000)).file("a.wasm", says("greet", "hello"));
        let host = setup.cold_cache().revision(era).start();
        assert_eq!(host.call("greet", json!({})).text(), "hello");
        let compiler = host.server.compiler();
        host.close_stdin();
        assert!(host.server.exit_status().success());
        assert_stops_working(compiler);
    }
}

#[test]
fn a_first_list_that_is_overdue_gives_what_is_ready_and_announces_the_rest() {
    /// Stopped, the compiler takes as long as the test needs, and costs nothing.
    struct Paused(u32);
    impl Drop for Paused {
        fn drop(&mut self) {
            signal_compiler(self.0, Signal::CONT);
        }
    }
    let host =
        Setup::empty().file("slow.wasm", slow_to_compile(3000)).file("a.wasm", says("greet", "")).cold_cache().start();
    let compiler = Paused(host.server.compiler());
    signal_compiler(compiler.0, Signal::STOP);
    assert_eq!(host.tool_names(), ["greet"]);
    host.setup.put("slow.wasm", says("slow", ""));
    host.incoming("notifications/tools/list_changed");
    assert_eq!(host.tool_names(), ["greet", "slow"]);
}

#[test]
fn at_the_end_of_stdin_short_calls_are_answered_and_stuck_ones_abandoned() {
    for transport in [Transport::Pipes, Transport::Sockets] {
        let host = probe().flags(UNLIMITED).transport(transport).revision(MODERN).start();
        host.listen(&[]);
        host.begin_running(json!([["spin"]]));
        let short = host.begin_call("sleep", json!({ "ms": 100 }));
        host.close_stdin();
        assert_eq!(host.finish_call(short).text(), "done");
        assert!(host.server.exit_status().success());
    }
}

#[test]
fn stdin_may_be_a_file() {
    let setup = Setup::empty().file("a.wasm", says("greet", "hello")).cold_cache();
    let request = Peer::new(MODERN).request(1, "tools/call", json!({ "name": "greet" }));
    let finished = run_with_input(&mut setup.serve_command(), request.to_string());
    finished.success();
    assert_eq!(finished.json()["result"]["content"][0]["text"], "hello");
}

#[test]
fn stdin_and_stdout_may_be_a_terminal() {
    let keyboard = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::grantpt(&keyboard).and_then(|()| pty::unlockpt(&keyboard)).unwrap();
    let name = pty::ptsname(&keyboard, []).unwrap();
    let terminal = rustix::fs::open(name, OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC, Mode::empty()).unwrap();
    let setup = probe();
    let server = Server::spawn(
        setup
            .serve_command()
            .stdin(terminal.try_clone().unwrap())
            .stdout(terminal.try_clone().unwrap())
            .stderr(Stdio::piped()),
    );
    let keyboard = std::fs::File::from(keyboard);
    let client = Client::over_stdio(keyboard.try_clone().unwrap(), keyboard, Peer::new(MODERN));
    client.assert_healthy();
    client.send_bytes("\u{4}");
    assert!(server.exit_status().success());
    assert!(!rustix::fs::fcntl_getfl(&terminal).unwrap().contains(OFlags::NONBLOCK), "the shell would inherit this");
}

#[test]
fn the_server_exits_when_stdout_closes() {
    let ((its_input, mut input), (output, its_output)) = (std::io::pipe().unwrap(), std::io::pipe().unwrap());
    let setup = probe().flags(UNLIMITED);
    let server = Server::spawn(setup.serve_command().stdin(its_input).stdout(its_output).stderr(Stdio::piped()));
    drop(output);
    let requests = [(1, "spin"), (2, "echo")]
        .map(|(id, tool)| Peer::new(MODERN).request(id, "tools/call", json!({ "name": tool })));
    // A server that has already noticed is gone, and then this write fails.
    let _ = writeln!(input, "{}\n{}", requests[0], requests[1]);
    assert!(server.exit_status().code().is_some(), "it was killed by a signal");
    assert!(!server.log().contains("panicked"));
}

#[test]
fn signals_stop_a_busy_server_cleanly() {
    for (transport, signal) in
        [(Transport::Pipes, Signal::TERM), (Transport::Sockets, Signal::INT), (Transport::Http, Signal::TERM)]
    {
        let host = probe().flags(UNLIMITED).transport(transport).start();
        host.begin_running(json!([["spin"]]));
        host.server.signal(signal);
        assert!(host.server.exit_status().success(), "{transport:?}");
    }
}

#[test]
fn calls_are_answered_while_nobody_reads_stderr_and_dropped_lines_are_counted() {
    for fate in ["closed", "never read", "read late"] {
        let setup = probe();
        let (unread, stderr) = std::io::pipe().unwrap();
        let unread = (fate != "closed").then_some(unread);
        let mut command = setup.serve_command();
        command.stderr(stderr);
        let host = TestHost::spawn_command(&setup, command);
        for _ in 0..1000 {
            assert_eq!(host.call("print", json!({ "text": "chatter ", "times": 1000 })).text(), "done");
        }
        if let (Some(log), "read late") = (&unread, fate) {
            host.close_stdin();
            assert!(BufReader::new(log).lines().any(|line| line.unwrap().contains("dropped")));
        }
        host.close_stdin();
        assert!(host.server.exit_status().success(), "{fate}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_idle_server_uses_no_processor_time() {
    let host = probe().start();
    host.assert_healthy();
    let before = host.server.ticks();
    std::thread::sleep(std::time::Duration::from_secs(5));
    let used = host.server.ticks() - before;
    assert!(used <= 2, "it used {used} hundredths of a second");
}
