"""The script that this instance serves, and its server once the script has run."""

import json
import os
import posixpath
import sys
from pathlib import Path
from typing import Any

from .runtime import calls, own_packages
from .runtime.script import Script
from .server.server import MCPServer

script: Script | None = None
# A standalone component's server, if its script could run at build time.
baked: MCPServer | None = None
running: MCPServer | None = None
_expand_user = posixpath.expanduser


def start(facts_json: str) -> MCPServer:
    """Runs the script: an interpreter's comes with `describe`, and a standalone component has its own."""
    global script, running
    if script is None:
        script = _given_script(json.loads(facts_json).get("script"))
    if baked is None:
        calls.current = calls.Call(facts_json)
    server = baked or script.run()
    server.start()
    running = server
    return server


def _given_script(given: dict[str, Any] | None) -> Script:
    if given is None:
        raise RuntimeError("this component is the Python interpreter; serve a .py file, not the interpreter itself")
    if folder := given.get("lib"):
        sys.path.append(folder)
        own_packages.adopt(Path(folder))
    return Script(given["file"], given["source"], given.get("helpers", {}))


def refuse_source_lookups(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook. To quote a syntax error, the parser opens the code's file name, even one such as `<string>`."""
    if event == "open" and isinstance(path := arguments[0], str) and (path[:1] == "<" or path in _sources()):
        raise FileNotFoundError(f"{path} is not in a granted folder")


def _sources() -> dict[str, str]:
    return script.sources if script else {}


def expanduser(path: Any) -> Any:
    """`os.path.expanduser` for a guest that has no HOME, but is told the user's when a folder is granted."""
    path, home = os.fspath(path), calls.current.facts.get("home")
    if home and isinstance(path, str) and path.partition("/")[0] == "~":
        return home + path[1:]
    return _expand_user(path)
