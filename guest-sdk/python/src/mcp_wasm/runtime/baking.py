"""Decides whether a standalone component's script may run once, at build time, instead of in each instance.

Running it early makes a fresh instance cheap. But whatever top-level code read from the environment, the clock,
files or the store would be frozen into the component, so the first such call ends the attempt.
"""

import ast
import logging
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from types import CodeType
from typing import Any

from ..server.server import MCPServer
from . import own_packages
from .script import Script

_OUTSIDE_MODULES = frozenset({"posix", "time", "select", "_socket", "_sqlite3", "random", "componentize_py_runtime"})
_OUTSIDE_NAMES = frozenset({"open", "FileIO", "print", "input", "now", "utcnow", "today", "Connection"})
_OUTSIDE_CLASSES = ("_Environ.", "Random.", "TextIOWrapper.", "Store.")
_HARMLESS_NAMES = frozenset({"fspath", "_path_normpath", "_path_splitroot_ex", "getpid"})


class _LookedOutside(BaseException):
    pass


def run_early(script: Script, libraries: Iterable[str]) -> MCPServer | None:
    """The script's server, if its top-level code needs nothing from outside. `libraries` are its own packages."""
    own = {file.removesuffix(".py") for file in script.sources} | set(libraries)
    _import_what_it_names(script, own)
    watcher = _Watcher()
    try:
        with watcher:
            server = script.run()
    except BaseException:
        if not watcher.looked_outside:
            raise
    if not watcher.looked_outside:
        return server
    own_packages.forget(own - set(sys.stdlib_module_names))
    # Otherwise the script's own `basicConfig` would do nothing when it runs again.
    logging.root.handlers.clear()
    return None


def _import_what_it_names(script: Script, own: set[str]) -> None:
    """Standard and bundled modules keep nothing of the machine, so they can always load early."""
    for file, source in script.sources.items():
        # Another tool's helper may be broken; the script's own mistakes are raised when it runs.
        with suppress(SyntaxError):
            script.code(file)
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Import | ast.ImportFrom):
                    names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else [node.module]
                    for name in names:
                        if name and name.partition(".")[0] not in own:
                            with suppress(ImportError):
                                import_module(name)


class _Watcher:
    """Sees each call before it happens, calls of C functions included."""

    def __init__(self) -> None:
        self.looked_outside = False

    def __enter__(self) -> None:
        sys.monitoring.use_tool_id(sys.monitoring.DEBUGGER_ID, __name__)
        sys.monitoring.register_callback(sys.monitoring.DEBUGGER_ID, sys.monitoring.events.CALL, self._called)
        sys.monitoring.register_callback(sys.monitoring.DEBUGGER_ID, sys.monitoring.events.PY_START, self._started)
        events = sys.monitoring.events.CALL | sys.monitoring.events.PY_START
        sys.monitoring.set_events(sys.monitoring.DEBUGGER_ID, events)

    def __exit__(self, *error: object) -> None:
        sys.monitoring.free_tool_id(sys.monitoring.DEBUGGER_ID)

    def _called(self, code: CodeType, offset: int, function: Any, first_argument: object) -> None:
        # What is handed to `map` or `partial` is called from C, out of sight.
        for callee in (function, first_argument):
            if isinstance(callee, type | type(os.stat) | type(str.join)) and callee.__name__ not in _HARMLESS_NAMES:
                module = getattr(callee, "__module__", None)
                named = callee.__name__ in _OUTSIDE_NAMES or callee.__qualname__.startswith(_OUTSIDE_CLASSES)
                if named or module in _OUTSIDE_MODULES:
                    self._stop()

    def _started(self, code: CodeType, offset: int) -> None:
        if code.co_qualname.startswith((*_OUTSIDE_CLASSES, "expanduser")):
            self._stop()

    def _stop(self) -> None:
        self.looked_outside = True
        raise _LookedOutside
