"""Makes threads, processes and sockets fail at once, with what to use instead."""

import _thread
import asyncio
import multiprocessing.process
import os
import socket
import subprocess
import threading
from collections.abc import Callable
from typing import Any, NoReturn

_THREADS = "threads are not available in the sandbox; call the function directly, or use asyncio tasks"
_PROCESSES = "subprocesses are not available in the sandbox; do the work in Python, or call a granted host over HTTP"
_SOCKETS = "raw sockets are not available in the sandbox; use urllib.request, httpx or requests with a granted host"


def _refusal(kind: type[Exception], message: str) -> Callable[..., NoReturn]:
    def refuse(*arguments: Any, **settings: Any) -> NoReturn:
        raise kind(message)

    return refuse


def install() -> None:
    """Each raises what it would on a machine that is out of that resource, which libraries are ready for."""
    refusals: list[tuple[Any, str, type[Exception], str]] = [
        (threading.Thread, "start", RuntimeError, _THREADS),
        (_thread, "start_new_thread", RuntimeError, _THREADS),
        (subprocess.Popen, "__init__", OSError, _PROCESSES),
        (os, "system popen pipe", OSError, _PROCESSES),
        (multiprocessing.process.BaseProcess, "start", OSError, _PROCESSES),
        (asyncio.BaseEventLoop, "subprocess_exec subprocess_shell", OSError, _PROCESSES),
        (socket.socket, "__init__", OSError, _SOCKETS),
        (socket, "getaddrinfo gethostbyname", OSError, _SOCKETS),
    ]
    for owner, names, kind, message in refusals:
        for name in names.split():
            setattr(owner, name, _refusal(kind, message))
