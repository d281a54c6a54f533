"""Adapts well-known packages to the sandbox as they are imported, from the bundle or from `_lib`."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from ..net.packages import adapt_httpx, adapt_requests


@contextmanager
def _placeholders(*names: str) -> Iterator[None]:
    """For modules that a package imports at once, but needs only for what the sandbox lacks anyway."""
    for name in names:
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])["__getattr__"] = lambda attribute: None if attribute.startswith("_") else object
    try:
        yield
    finally:
        for name in names:
            del sys.modules[name]


def _adapt_anyio(anyio: Any) -> None:
    async def run_sync(function: Callable[..., Any], *arguments: Any, **settings: Any) -> Any:
        return await asyncio.to_thread(function, *arguments)

    import_module("anyio._backends._asyncio")
    vars(import_module("anyio.to_thread"))["run_sync"] = run_sync


def _adapt_dotenv(dotenv: Any) -> None:
    """Its search starts at the script's file, which the guest cannot see. A path that is given still works."""
    dotenv.find_dotenv = dotenv.main.find_dotenv = lambda *arguments, **settings: ""


_LACKING = {"anyio": ("ssl", "concurrent.interpreters")}
_ADAPTERS: dict[str, Callable[[Any], None]] = {
    "anyio": _adapt_anyio,
    "dotenv": _adapt_dotenv,
    "httpx": adapt_httpx,
    "httpx2": adapt_httpx,
    "requests": adapt_requests,
}


class Adapting:
    """An import finder that lets the others find the package, and adapts it once it has run."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in _ADAPTERS:
            return None
        spec = next(filter(None, (finder.find_spec(name, path) for finder in sys.meta_path if finder is not self)))
        loader: Any = spec.loader
        run = loader.exec_module

        def run_and_adapt(module: Any) -> None:
            with _placeholders(*_LACKING.get(name, ())):
                run(module)
                _ADAPTERS[name](module)

        loader.exec_module = run_and_adapt
        return spec
