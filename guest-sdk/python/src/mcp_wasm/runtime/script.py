"""Runs a script as `python FILE` would, up to its `mcp.run()`, and finds its server."""

import linecache
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

from .. import manifest
from ..server.server import MCPServer, Serving


class NoServer(Exception):
    pass


class Script:
    """A file and its helpers. It is also the finder and loader of those helpers."""

    def __init__(self, file: str, source: str, helpers: Mapping[str, str]) -> None:
        self.file = file
        self.sources = {**helpers, file: source}
        self._compiled: dict[str, CodeType] = {}
        for name, text in self.sources.items():
            # Tracebacks quote from here; the folder itself is out of the guest's reach.
            linecache.cache[name] = (len(text), None, text.replace("\r\n", "\n").split("\n"), name)
        sys.meta_path.insert(1, self)

    def code(self, file: str) -> CodeType:
        if file not in self._compiled:
            self._compiled[file] = compile(self.sources[file], file, "exec", dont_inherit=True)
        return self._compiled[file]

    def run(self) -> MCPServer:
        MCPServer.made.clear()
        manifest.declared.clear()
        sys.argv[:] = [self.file]
        main = sys.modules["__main__"] = ModuleType("__main__")
        with suppress(Serving):
            self._execute(self.file, main)
        if not MCPServer.made:
            raise NoServer(
                f"{self.file} makes no server. Add `mcp = MCPServer()` and decorate a function with `@mcp.tool()`; "
                f"if it is a helper for other files, rename it _{self.file}"
            )
        return MCPServer.made[-1]

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.startswith("_") and f"{name}.py" in self.sources:
            return ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._execute(f"{module.__name__}.py", module)

    def _execute(self, file: str, module: ModuleType) -> None:
        module.__file__ = f"/{file}"
        exec(self.code(file), vars(module))
