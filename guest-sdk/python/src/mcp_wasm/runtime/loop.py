"""An asyncio event loop for a guest with no threads and no sockets: it waits on WASI's pollables."""

import asyncio
import time
from collections.abc import Callable

from wit_world.imports import monotonic_clock, poll


class Loop(asyncio.BaseEventLoop):
    """Also its own selector. The methods with underscores are the ones that `BaseEventLoop` expects."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self
        self._waiting: dict[asyncio.Future[None], poll.Pollable] = {}

    async def until_ready(self, pollable: poll.Pollable) -> None:
        future = self.create_future()
        self._waiting[future] = pollable
        try:
            await future
        finally:
            del self._waiting[future]

    def select(self, timeout: float | None) -> list[asyncio.Future[None]]:
        if not self._waiting:
            if timeout is None:
                raise RuntimeError("the call awaits something that nothing is left to finish, such as a held lock")
            if timeout > 0:
                time.sleep(timeout)
            return []
        futures = list(self._waiting)
        return [futures[index] for index in wait(list(self._waiting.values()), timeout)]

    def _process_events(self, ready: list[asyncio.Future[None]]) -> None:
        for future in ready:
            if not future.done():
                future.set_result(None)

    def _write_to_self(self) -> None:
        """There is no other thread to wake this one."""

    def run_in_executor[*A, T](self, executor: object, func: Callable[[*A], T], *args: *A) -> asyncio.Future[T]:
        """Runs `func` here and now, outside the loop as a thread would be. `asyncio.to_thread` comes this way."""
        future = self.create_future()
        asyncio._set_running_loop(None)
        try:
            future.set_result(func(*args))
        except Exception as error:
            future.set_exception(error)
        finally:
            asyncio._set_running_loop(self)
        return future


def wait(pollables: list[poll.Pollable], timeout: float | None) -> list[int]:
    """Blocks until some are ready, and says which. After `timeout` seconds, none may be."""
    if timeout is None:
        return poll.poll(pollables)
    with monotonic_clock.subscribe_duration(int(min(max(timeout, 0), 1e9) * 1e9)) as timer:
        return [index for index in poll.poll([*pollables, timer]) if index < len(pollables)]


def install() -> None:
    """Makes `asyncio.run` and `asyncio.new_event_loop` use this loop."""
    asyncio.events._get_event_loop_policy()._loop_factory = Loop  # type: ignore[attr-defined]
