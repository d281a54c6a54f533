"""`MCPServer`, which version 1 of the SDK and the `fastmcp` package call `FastMCP`."""

import asyncio
import logging
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, ClassVar, NoReturn, TypeVar

from ..runtime import calls
from .content import on_wire
from .context import Context
from .errors import ResourceNotFoundError
from .functions import Function, settled
from .prompts import Prompt
from .resources import ReadResourceContents, Resource, ResourceSecurity
from .tools import Tool

F = TypeVar("F", bound=Callable[..., Any])
_log = logging.getLogger("mcp")


class Serving(BaseException):
    """Ends the script at `run`, which never returns on the official SDK either."""


class MCPServer:
    # Each server that the script made. The last is served; `run` moves its own there.
    made: ClassVar[list[MCPServer]] = []

    def __init__(
        self,
        name: str | None = None,
        *about: Any,
        instructions: str | None = None,
        lifespan: Callable[[MCPServer], Any] | None = None,
        log_level: str | None = "INFO",
        resource_security: ResourceSecurity | None = None,
        **settings: Any,
    ) -> None:
        """Transports and the server's identity are the host's, so their `settings` are only kept."""
        for guard in ("auth", "auth_server_provider", "token_verifier", "middleware", "extensions"):
            if settings.get(guard):
                raise TypeError(f"{guard}= would never run, since the host answers clients itself; remove it")
        self.name = name or "mcp-server"
        self.instructions = instructions
        self.settings = SimpleNamespace({"host": "127.0.0.1", "port": 8000, "debug": False}, **settings)
        self.tools: dict[str, Tool] = {}
        self.resources: dict[str, Resource] = {}
        self.prompts: dict[str, Prompt] = {}
        self.completer: Callable[..., Any] | None = None
        self.lifespan_context: Any = {}
        self._lifespan = lifespan
        self._resource_security = resource_security or ResourceSecurity()
        if log_level:
            logging.basicConfig(level=log_level, format="%(message)s")
        self.made.append(self)

    def __class_getitem__(cls, lifespan_context: Any) -> type:
        return cls

    def tool(self, name: Any = None, *details: Any, **settings: Any) -> Any:
        """Serves the decorated function as a tool. Takes the arguments of `add_tool`."""
        return _decorator(self.add_tool, name, details, settings)

    def add_tool(
        self,
        fn: Callable[..., Any],
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        annotations: Any = None,
        icons: Any = None,
        meta: dict[str, Any] | None = None,
        structured_output: bool | None = None,
        *,
        task: bool | str = False,
        tags: Any = None,
    ) -> None:
        """`task=True` declares the tool long-running; `task="required"` lets it run only as a task."""
        if task not in (False, True, "optional", "required"):
            raise ValueError(f'task={task!r} means nothing; use True or "required"')
        execution = {"taskSupport": "optional" if task is True else task} if task else None
        extra = on_wire(title=title, annotations=annotations, icons=icons, execution=execution, _meta=meta)
        function = Function(self, fn, name)
        _register(self.tools, function.name, Tool(function, description or fn.__doc__ or "", extra, structured_output))

    def remove_tool(self, name: str) -> None:
        del self.tools[name]

    def resource(
        self,
        uri: str,
        *,
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        mime_type: str | None = None,
        icons: Any = None,
        annotations: Any = None,
        meta: dict[str, Any] | None = None,
        security: ResourceSecurity | None = None,
        tags: Any = None,
    ) -> Callable[[F], F]:
        """Serves the decorated function at `uri`, whose `{variables}` are its parameters."""
        if not isinstance(uri, str):
            raise TypeError('a resource needs a URI, as in @mcp.resource("note://{title}")')

        def decorate(fn: F) -> F:
            details = on_wire(title=title, icons=icons, annotations=annotations, _meta=meta)
            details |= {"description": description or fn.__doc__ or "", "mimeType": mime_type or "text/plain"}
            resource = Resource(uri, Function(self, fn, name), details, security or self._resource_security)
            _register(self.resources, uri, resource)
            return fn

        return decorate

    def prompt(self, name: Any = None, *details: Any, **settings: Any) -> Any:
        """Serves the decorated function as a prompt."""
        return _decorator(self._add_prompt, name, details, settings)

    def _add_prompt(
        self,
        fn: Callable[..., Any],
        name: str | None = None,
        title: str | None = None,
        description: str | None = None,
        icons: Any = None,
        meta: dict[str, Any] | None = None,
        tags: Any = None,
    ) -> None:
        details = on_wire(title=title, description=description or fn.__doc__ or "", icons=icons, _meta=meta)
        function = Function(self, fn, name)
        _register(self.prompts, function.name, Prompt(function, details))

    def completion(self) -> Callable[[F], F]:
        """Has the decorated function suggest values, given a reference, an argument and its context."""

        def decorate(fn: F) -> F:
            self.completer = fn
            return fn

        return decorate

    def custom_route(self, path: str, *details: Any, **settings: Any) -> Callable[[F], F]:
        _log.warning("The route %s is not served: the host answers HTTP itself.", path)
        return lambda fn: fn

    def streamable_http_app(self, *details: Any, **settings: Any) -> None:
        """Files make this for a web server to import. Here the host is that server."""

    sse_app = http_app = streamable_http_app

    def get_context(self) -> Context:
        return Context(self)

    async def read_resource(self, uri: Any) -> list[ReadResourceContents]:
        for resource in sorted(self.resources.values(), key=lambda resource: resource.uri != str(uri)):
            if (variables := resource.match(str(uri))) is not None:
                return [resource.render(await settled(resource.read(variables)))]
        raise ResourceNotFoundError(f"Unknown resource: {uri}")

    def run(self, *transport: Any, **settings: Any) -> NoReturn:
        self.made.append(self)
        raise Serving

    async def run_async(self, *transport: Any, **settings: Any) -> NoReturn:
        self.run()

    run_stdio_async = run_sse_async = run_streamable_http_async = run_async

    def start(self) -> None:
        """Enters the lifespan. It is never left, since an instance ends without notice."""
        if self._lifespan:
            calls.answer("{}", self._enter, self._lifespan)

    async def _enter(self, lifespan: Callable[[MCPServer], Any]) -> None:
        # A task of its own, because a lifespan may open task groups.
        async def hold() -> None:
            async with lifespan(self) as self.lifespan_context:
                entered.set_result(None)
                await asyncio.Future()

        entered: asyncio.Future[None] = asyncio.Future()
        self._holder = asyncio.create_task(hold())
        await next(asyncio.as_completed([entered, self._holder]))


def _decorator(add: Callable[..., None], name: Any, details: tuple[Any, ...], settings: dict[str, Any]) -> Any:
    """The `fastmcp` package also allows a decorator without parentheses, which makes `name` the function."""

    def decorate(fn: F) -> F:
        add(fn, None if callable(name) else name, *details, **settings)
        return fn

    return decorate(name) if callable(name) else decorate


def _register(table: dict[str, Any], name: str, entry: Any) -> None:
    if table.setdefault(name, entry) is not entry:
        _log.warning("%s is defined twice; the first is served.", name)
