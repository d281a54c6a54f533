"""Puts `wasi:http` under `http.client`, so that `urllib.request` keeps its redirects, cookies and errors."""

import http.client
import io
import socket
import urllib.error
import urllib.request
from typing import Any

from .exchange import Request, Response, send


class _Socket:
    """Collects the bytes of a request, and sends it when the response is wanted."""

    def __init__(self, origin: str, timeout: float | None) -> None:
        self._origin = origin
        self._timeout = timeout
        self._written = bytearray()

    def sendall(self, data: bytes) -> None:
        self._written += data

    def makefile(self, mode: str) -> io.BytesIO:
        written, self._written = io.BytesIO(self._written), bytearray()
        method, target, _ = written.readline().decode("latin-1").split()
        headers = http.client.parse_headers(written)
        body = _unchunked(written) if headers.get("Transfer-Encoding") == "chunked" else written.read()
        # Without the slash, a target such as "@other.example" would change the host.
        url = f"{self._origin}/{target.removeprefix('/')}"
        return as_http_1(send(Request(method, url, headers.items(), body, self._timeout)))

    def close(self) -> None:
        self._written.clear()


def _unchunked(written: io.BytesIO) -> bytes:
    chunks = []
    while size := int(written.readline(), 16):
        chunks.append(written.read(size + 2)[:size])
    return b"".join(chunks)


def as_http_1(response: Response) -> io.BytesIO:
    lines = [f"HTTP/1.1 {response.status} {http.client.responses.get(response.status, '')}"]
    lines += [f"{name}: {value}" for name, value in response.headers]
    return io.BytesIO("\r\n".join([*lines, "", ""]).encode("latin-1") + response.body)


def _connect(connection: Any) -> None:
    scheme = "https" if isinstance(connection, HTTPSConnection) else "http"
    host = f"[{connection.host}]" if ":" in connection.host else connection.host.encode("idna").decode()
    port = "" if connection.port == connection.default_port else f":{connection.port}"
    timeout = connection.timeout if isinstance(connection.timeout, int | float | None) else socket.getdefaulttimeout()
    connection.sock = _Socket(f"{scheme}://{host}{port}", timeout)


class HTTPSConnection(http.client.HTTPConnection):
    default_port = http.client.HTTPS_PORT

    def __init__(self, host: str, port: int | None = None, *, context: None = None, **settings: Any) -> None:
        super().__init__(host, port, **settings)


class HTTPSHandler(urllib.request.AbstractHTTPHandler):
    https_request = urllib.request.AbstractHTTPHandler.do_request_

    def https_open(self, request: urllib.request.Request) -> Any:
        return self.do_open(HTTPSConnection, request)


def install() -> None:
    do_open = urllib.request.AbstractHTTPHandler.do_open

    def open_or_url_error(*arguments: Any, **settings: Any) -> Any:
        """`urllib` expects a connection to fail before the response is wanted, and wraps only those errors."""
        try:
            return do_open(*arguments, **settings)
        except ConnectionError as error:
            raise urllib.error.URLError(error) from None

    replacements: list[tuple[Any, str, Any]] = [
        (http.client.HTTPConnection, "connect", _connect),
        (http.client, "HTTPSConnection", HTTPSConnection),
        (urllib.request, "HTTPSHandler", HTTPSHandler),
        (urllib.request.AbstractHTTPHandler, "do_open", open_or_url_error),
        # The host applies the system's proxy settings.
        (urllib.request, "getproxies", dict),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)
