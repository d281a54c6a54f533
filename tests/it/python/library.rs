//! The standard library, imported long after the interpreter was built.

use super::{evaluate, evaluator, run_code};
use crate::harness::*;

#[test]
fn every_standard_module_imports_except_those_that_need_an_operating_system() {
    let code = "import importlib, sys
result = []
for name in sorted(name for name in sys.stdlib_module_names if name[0] != '_'):
    try:
        importlib.import_module(name)
    except ImportError:
        result.append(name)
result = ' '.join(result)";
    let missing = "antigravity bz2 ctypes curses ensurepip fcntl grp idlelib lzma mmap msvcrt nt pty pwd pydoc_data \
                   readline resource ssl syslog termios tkinter tty turtle turtledemo venv winreg winsound";

    assert_eq!(evaluate(&evaluator().start(), code), missing);
}

#[test]
fn modules_that_need_data_or_c_code_work() {
    let code = "import datetime, hashlib, mimetypes, tomllib, uuid, zoneinfo
from xml.dom import minidom
summer = datetime.datetime(2024, 7, 1, tzinfo=zoneinfo.ZoneInfo('Europe/Paris'))
result = [
    summer.isoformat(),
    'Asia/Tokyo' in zoneinfo.available_timezones(),
    '日本'.encode('shift_jis').hex(),
    hashlib.sha256(b'').hexdigest()[:8],
    mimetypes.guess_type('a.json')[0],
    tomllib.loads('a = 1'),
    minidom.parseString('<a/>').documentElement.tagName,
    uuid.uuid4().version,
]";
    let expected =
        json!(["2024-07-01T00:00:00+02:00", true, "93fa967b", "e3b0c442", "application/json", { "a": 1 }, "a", 4]);

    assert_eq!(evaluate(&evaluator().start(), code), expected);
}

#[test]
fn anyio_runs_on_the_event_loop() {
    let code = "import anyio
async with anyio.create_task_group() as group:
    group.start_soon(anyio.sleep, 0.001)
with anyio.move_on_after(0.001) as scope:
    await anyio.sleep_forever()
result = [scope.cancelled_caught, await anyio.to_thread.run_sync(len, 'abc')]";

    assert_eq!(evaluate(&evaluator().start(), code), json!([true, 3]));
}

#[test]
fn a_package_in_lib_takes_the_place_of_a_bundled_one() {
    let host = evaluator().file("_lib/idna/__init__.py", "OURS = True").start();

    assert_eq!(evaluate(&host, "import idna; result = idna.OURS"), true);
}

#[test]
fn sqlite_and_pathlib_work_in_a_granted_folder_under_the_users_home() {
    let setup = evaluator().config("[components.evaluate]\nwrite = ['{files}']");
    let write = "import pathlib, sqlite3
with sqlite3.connect(pathlib.Path.home() / 'notes.db') as notes:
    notes.execute('create table notes as select 42')
notes.close()";
    evaluate(&setup.start(), write);

    let read = "import os, sqlite3
result = sqlite3.connect(os.path.expanduser('~/notes.db')).execute('select * from notes').fetchone()";
    assert_eq!(evaluate(&setup.start(), read), json!([42]));
    assert!(setup.files().join("notes.db").exists());
}

#[test]
fn each_kind_of_random_number_differs_between_instances() {
    let code = "import random, secrets, uuid; result = [random.random(), secrets.token_hex(), str(uuid.uuid4())]";
    let [first, second] = [(); 2].map(|()| evaluate(&evaluator().start(), code));

    assert!((0..3).all(|index| first[index] != second[index]), "{first} {second}");
}

#[test]
fn python_itself_tries_no_path_that_a_failure_could_be_blamed_on() {
    let code = "import ast, contextlib, json, mimetypes, requests, zoneinfo
with contextlib.suppress(SyntaxError):
    ast.parse('if')
zoneinfo.ZoneInfo('UTC'), mimetypes.guess_type('a.txt')
json.loads('{')";
    let failed = run_code(&evaluator().start(), code);

    failed.assert_error_mentions(["JSONDecodeError"]);
    assert!(!failed.all_text().contains("grant"), "{}", failed.all_text());
}
