"""Puts an exception into words: its type, its message, the script's line, and for some the way out."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..server.errors import MCPError, MCPServerError
from .calls import NoLongerWaiting
from .own_packages import native_files
from .script import NoServer, Script

# Their messages are written for the reader, so they go out as they are.
_EXPECTED = (MCPServerError, MCPError, NoLongerWaiting, NoServer)
_MOST_FRAMES = 4
_INSTEAD_OF_STANDARD = {
    "ssl": "The host does TLS itself: open https:// URLs without an SSL context.",
    "bz2": "Use gzip or zlib.",
    "lzma": "Use gzip or zlib.",
    "zstd": "Use gzip or zlib.",
    "multiprocessing": "There are no subprocesses; do the work in this one, or call a granted host over HTTP.",
    "ctypes": "Native code cannot run here; use pure Python, or write this tool in Rust, Go or C.",
}


def explain(error: BaseException, script: Script | None) -> str:
    """Also prints the traceback of an unexpected exception, for the host's log."""
    if isinstance(error, _EXPECTED):
        return str(error)
    sources = script.sources if script else {}
    first = error.__traceback__
    while first and first.tb_frame.f_code.co_filename not in sources:
        first = first.tb_next
    with suppress(OSError, ValueError):
        traceback.print_exception(type(error), error, first or error.__traceback__)
    cause = error
    while isinstance(cause, BaseExceptionGroup):
        cause = cause.exceptions[0]
    message = cause.msg if isinstance(cause, SyntaxError) else _message(cause)
    lines = [f"{type(cause).__name__}: {message}" if message else type(cause).__name__]
    lines += [f"  at {place}" for place in list(dict.fromkeys(_places(cause, sources)))[:_MOST_FRAMES]]
    hints = (_hint(link, sources) for link in _chain(cause))
    return "\n".join([*lines, *[hint for hint in hints if hint][:1]])


def _message(error: BaseException) -> str:
    try:
        return str(error)
    except Exception:
        return ""


def _places(error: BaseException, sources: dict[str, str]) -> Iterator[str]:
    """The script's own lines that led to `error`, innermost first."""
    if isinstance(error, SyntaxError) and error.lineno:
        yield f"{error.filename}, line {error.lineno}: {(error.text or '').strip()}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename in sources:
            yield f"{frame.filename}, line {frame.lineno}: {frame.line}"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def _hint(error: BaseException, sources: dict[str, str]) -> str | None:
    if isinstance(error, KeyError):
        frames: Any = traceback.extract_tb(error.__traceback__)
        if frames and (frames[-1].filename, frames[-1].name) == ("<frozen os>", "__getitem__"):
            return f"A tool sees only granted variables: use `grant` with `--env {error.args[0]}`, or `secret set`."
    if not isinstance(error, ImportError) or not error.name:
        return None
    package = error.name.partition(".")[0]
    if f"{package}.py" in sources and package in sys.stdlib_module_names:
        return f"Python has a module of its own named {package}; rename {package}.py."
    return _missing_module(error.name, package) if isinstance(error, ModuleNotFoundError) else None


def _missing_module(name: str, package: str) -> str:
    if package in ("mcp", "fastmcp", "pydantic", "pydantic_core"):
        return f"The sandbox has its own {package}, which lacks {name}; docs/python.md lists what it has."
    if package in sys.stdlib_module_names:
        instead = _INSTEAD_OF_STANDARD.get(package.lstrip("_"), "Use a pure-Python alternative.")
        return f"{package.lstrip('_')} is a part of the standard library that WebAssembly lacks. {instead}"
    files = native_files(package)
    if package.startswith("_") and not files:
        return f"Put {package}.py beside the tool's file."
    native = (
        "Native extensions cannot run in the sandbox; use a pure-Python package, or write this tool in Rust, Go or C."
    )
    if files:
        return f"{package} needs a native extension ({files[0]}). {native}"
    return f"If {package} is pure Python, install it with `pip install --target _lib` in the tools folder. {native}"
