"""Puts `wasi:http` under `httpx`, `httpx2` and `requests`."""

import http.client
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from .exchange import Request, Response, send, send_async
from .standard import as_http_1


@contextmanager
def _raising(timeout: Any, failure: Any, request: Any) -> Iterator[None]:
    """Turns our errors into the client's own."""
    try:
        yield
    except OSError as error:
        kind = timeout if isinstance(error, TimeoutError) else failure
        raise kind(str(error) or "timed out", request=request) from None


def _text(header: str | bytes) -> str:
    return header if isinstance(header, str) else header.decode("latin-1")


def adapt_httpx(httpx: Any) -> None:
    def outgoing(request: Any, body: bytes) -> Request:
        if request.url.scheme not in ("http", "https"):
            raise httpx.UnsupportedProtocol("the URL must start with http:// or https://", request=request)
        headers = [(_text(name), _text(value)) for name, value in request.headers.raw]
        timeout = request.extensions.get("timeout", {}).get("read")
        return Request(request.method, str(request.url), headers, body, timeout)

    def incoming(response: Response) -> Any:
        headers = [(name, value.encode("latin-1")) for name, value in response.headers]
        return httpx.Response(response.status, headers=headers, stream=httpx.ByteStream(response.body))

    def handle(transport: Any, request: Any) -> Any:
        with _raising(httpx.ReadTimeout, httpx.ConnectError, request):
            return incoming(send(outgoing(request, request.read())))

    async def handle_async(transport: Any, request: Any) -> Any:
        with _raising(httpx.ReadTimeout, httpx.ConnectError, request):
            return incoming(await send_async(outgoing(request, await request.aread())))

    httpx.HTTPTransport.handle_request = handle
    httpx.AsyncHTTPTransport.handle_async_request = handle_async
    for transport, base, methods in (
        (httpx.HTTPTransport, httpx.BaseTransport, ("__enter__", "__exit__", "close")),
        (httpx.AsyncHTTPTransport, httpx.AsyncBaseTransport, ("__aenter__", "__aexit__", "aclose")),
    ):
        # Pools and TLS are the host's, so there is nothing to set up or close.
        transport.__init__ = lambda *arguments, **settings: None
        for method in methods:
            setattr(transport, method, getattr(base, method))


def adapt_requests(requests: Any) -> None:
    def send_prepared(adapter: Any, request: Any, timeout: Any = None, **settings: Any) -> Any:
        body = request.body.read() if hasattr(request.body, "read") else request.body or b""
        parts = [body] if isinstance(body, str | bytes | bytearray) else body
        content = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
        headers = [(_text(name), _text(value)) for name, value in request.headers.items()]
        read_timeout = timeout[1] if isinstance(timeout, tuple) else timeout
        with _raising(requests.ReadTimeout, requests.ConnectionError, request):
            received = as_http_1(send(Request(request.method, request.url, headers, content, read_timeout)))
        # Cookies are read from an `http.client` response.
        connection: Any = SimpleNamespace(makefile=lambda mode: received)
        parsed = http.client.HTTPResponse(connection, method=request.method)
        parsed.begin()
        raw = requests.packages.urllib3.HTTPResponse(
            parsed,
            parsed.getheaders(),
            parsed.status,
            reason=parsed.reason,
            preload_content=False,
            decode_content=False,
            original_response=parsed,
            request_method=request.method,
        )
        return adapter.build_response(request, raw)

    requests.adapters.HTTPAdapter.send = send_prepared
    # Looking for ~/.netrc would count as a denied path.
    requests.sessions.get_netrc_auth = lambda *arguments, **settings: None
