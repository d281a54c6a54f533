//! What goes wrong in a Python file is named, with its line and the way out, and costs no state.

use super::{TEMPLATE, evaluate, evaluator, evaluator_naming, folder_with, run_code};
use crate::harness::*;

#[test]
fn an_exception_gives_its_type_message_and_lines_in_the_file_and_its_helpers() {
    let host = evaluator_naming("_maths").file("_maths.py", "\ndef share(count):\n    return 1 / count\n").start();

    run_code(&host, "import _maths; _maths.share(0)").assert_error_mentions([
        "ZeroDivisionError: division by zero",
        "_maths.py, line 3: return 1 / count",
        "evaluate.py, line 14",
    ]);
}

#[test]
fn what_cannot_work_is_named_with_an_alternative() {
    let host = evaluator_naming("_types")
        .file("_lib/fast/__init__.py", "from ._core import speed")
        .file("_lib/fast/_core.cpython-312-x86_64-linux-gnu.so", "")
        .file("_types.py", "Shape = int")
        .start();

    for (code, phrases) in [
        ("import threading; threading.Thread(target=print).start()", ["threads", "asyncio"]),
        ("import concurrent.futures as f; f.ThreadPoolExecutor().submit(print)", ["threads", "asyncio"]),
        ("import subprocess; subprocess.run(['ls'])", ["subprocesses", "HTTP"]),
        ("import os; os.system('ls')", ["subprocesses", "HTTP"]),
        ("import asyncio; await asyncio.create_subprocess_exec('ls')", ["subprocesses", "HTTP"]),
        ("import multiprocessing; multiprocessing.Pool()", ["subprocesses", "HTTP"]),
        ("import concurrent.futures as f; f.ProcessPoolExecutor()", ["subprocesses", "HTTP"]),
        ("import socket; socket.socket()", ["raw sockets", "urllib.request"]),
        ("import ssl", ["ssl", "https://"]),
        ("import fast", ["native extension (_core.cpython", "pure-Python"]),
        ("import numpy", ["numpy", "pip install --target _lib"]),
        ("import _absent", ["_absent.py", "beside"]),
        ("from _types import Shape", ["_types.py", "rename"]),
        ("from pydantic import AliasPath", ["pydantic.AliasPath", "docs/python.md"]),
        ("from mcp.server import Server; Server('a')", ["low-level", "MCPServer"]),
        ("import os; os.environ['API_TOKEN']", ["KeyError", "--env API_TOKEN"]),
    ] {
        run_code(&host, code).assert_error_mentions(phrases);
    }
}

#[test]
fn failures_that_would_end_a_process_leave_the_globals() {
    let host = evaluator().start();
    evaluate(&host, "import sys; sys.kept = 'still here'");

    for (code, phrase) in [
        ("import sys; sys.exit(3)", "SystemExit: 3"),
        ("def again(): again()\nagain()", "RecursionError"),
        ("result = []; result.append(result)", "Circular"),
        ("input()", "EOFError"),
        ("import asyncio; raise asyncio.CancelledError", "CancelledError"),
        (r"raise ValueError('half a pair: \ud83d')", "half a pair: ?"),
    ] {
        run_code(&host, code).assert_error_mentions([phrase]);
    }
    assert_eq!(evaluate(&host, "import sys; result = sys.kept"), "still here");
}

#[test]
fn a_file_that_cannot_load_says_why() {
    let with = |old: &str, new: &str| TEMPLATE.replace(old, new);
    for (source, phrases) in [
        ("print('hello')".to_owned(), ["makes no server", "_tool.py"]),
        (with("mcp = MCPServer()", "mcp = MCPServer(1 / 0)"), ["ZeroDivisionError", "tool.py, line 4"]),
        (with("name: str", "name: complex"), ["greet", "complex has no JSON Schema"]),
        (with("MCPServer()", "MCPServer(token_verifier=print)"), ["token_verifier", "would never run"]),
    ] {
        let listed = folder_with("tool.py", source).run(["list", "--json"]).json();
        assert_mentions(listed["components"][0]["error"].as_str().unwrap(), phrases);
    }
}

#[test]
fn a_result_of_the_wrong_type_is_an_error_that_says_so() {
    let host = folder_with("tool.py", TEMPLATE.replace("-> str", "-> int")).start();

    host.call("greet", json!({ "name": "Ada" })).assert_error_mentions(["return type", "valid integer"]);
}
