"""One HTTP request and its whole response, waited for by blocking or on the event loop."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from componentize_py_types import Err, Ok
from wit_world.imports import outgoing_handler, streams, types
from wit_world.imports.poll import Pollable

from ..runtime import loop

_CHUNK = 1 << 20
# These describe a connection, and the connection is the host's.
_HOP_HEADERS = frozenset(
    {
        "connection",
        "content-length",
        "host",
        "http2-settings",
        "keep-alive",
        "proxy-authenticate",
        "proxy-authorization",
        "proxy-connection",
        "te",
        "transfer-encoding",
        "upgrade",
    }
)
_Wait = Callable[[Pollable], Awaitable[None]]


@dataclass
class Request:
    method: str
    url: str
    headers: Iterable[tuple[str, str]]
    body: bytes
    # The longest wait for any one step, in seconds.
    timeout: float | None


@dataclass
class Response:
    status: int
    headers: list[tuple[str, str]]
    body: bytes


def send(request: Request) -> Response:
    """Raises `TimeoutError` or `ConnectionError`."""

    async def block(pollable: Pollable) -> None:
        if not loop.wait([pollable], request.timeout):
            raise TimeoutError("timed out")

    try:
        _exchange(request, block).send(None)
    except StopIteration as finished:
        response: Response = finished.value
    return response


async def send_async(request: Request) -> Response:
    running: Any = asyncio.get_running_loop()
    return await _exchange(request, lambda pollable: asyncio.wait_for(running.until_ready(pollable), request.timeout))


async def _exchange(request: Request, wait: _Wait) -> Response:
    async def ready(source: Any) -> None:
        with source.subscribe() as pollable:
            await wait(pollable)

    # The host traps if a resource is dropped before one that came from it; the stack drops them in order.
    with ExitStack() as resources:
        try:
            outgoing = _outgoing(request)
            body = outgoing.body()
            pending = resources.enter_context(outgoing_handler.handle(outgoing, None))
            await _write(body, request.body, ready)
            while (outcome := pending.get()) is None:
                await ready(pending)
            result: Any = outcome.value
            if not isinstance(result, Ok):
                raise result
            incoming = resources.enter_context(result.value)
            with incoming.headers() as fields:
                headers = [(name, value.decode("latin-1")) for name, value in fields.entries()]
            stream = resources.enter_context(resources.enter_context(incoming.consume()).stream())
            content = await _read(stream, ready)
            return Response(incoming.status(), [pair for pair in headers if pair[0] != "transfer-encoding"], content)
        except Err as error:
            failure = _failure(error.value, urlsplit(request.url).netloc.rpartition("@")[2])
        raise failure


def _outgoing(request: Request) -> types.OutgoingRequest:
    request.url.encode()
    url = urlsplit(request.url)
    headers = [(name, value) for name, value in request.headers if name.lower() not in _HOP_HEADERS]
    if request.body or request.method in ("POST", "PUT", "PATCH"):
        headers.append(("content-length", str(len(request.body))))
    outgoing = types.OutgoingRequest(types.Fields.from_list([(name, text.encode("latin-1")) for name, text in headers]))
    method = getattr(types, f"Method_{request.method.title()}", None)
    outgoing.set_method(method() if method else types.Method_Other(request.method))
    outgoing.set_scheme(types.Scheme_Https() if url.scheme == "https" else types.Scheme_Http())
    outgoing.set_authority(url.netloc.rpartition("@")[2])
    outgoing.set_path_with_query((url.path or "/") + (url.query and f"?{url.query}"))
    return outgoing


async def _write(body: types.OutgoingBody, content: bytes, ready: Callable[[Any], Awaitable[None]]) -> None:
    try:
        with body.write() as stream:
            sent = 0
            while sent < len(content):
                if room := min(stream.check_write(), _CHUNK):
                    stream.write(content[sent : sent + room])
                    sent += room
                else:
                    await ready(stream)
        types.OutgoingBody.finish(body, None)
    except Err:
        pass  # The request was refused or answered early, and the response says which.


async def _read(stream: streams.InputStream, ready: Callable[[Any], Awaitable[None]]) -> bytes:
    chunks = []
    try:
        while True:
            chunks.append(stream.read(_CHUNK))
            if not chunks[-1]:
                await ready(stream)
    except Err as error:
        if isinstance(error.value, streams.StreamError_Closed):
            return b"".join(chunks)
        raise Err(types.http_error_code(error.value.value) or error.value.value.to_debug_string()) from None


def _failure(code: Any, host: str) -> OSError:
    """Words for an error code, such as `ErrorCode_ConnectionRefused`."""
    if isinstance(code, types.ErrorCode_HttpRequestDenied | types.ErrorCode_DestinationIpProhibited):
        return ConnectionRefusedError(f"{host} is not granted to this tool")
    if code is None or isinstance(code, str):
        return ConnectionError(f"{host}: {code or 'the URL or method is not valid'}")
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", type(code).__name__.removeprefix("ErrorCode_")).lower()
    detail = getattr(code, "value", None)
    message = f"{host}: {words} ({detail})" if isinstance(detail, str | int) else f"{host}: {words}"
    return TimeoutError(message) if "timeout" in words else ConnectionError(message)
