"""Takes a call to its end, or parks it while its client is asked for input.

A parked call is a suspended coroutine. The host is given only a token for it, as `requestState`, and is free to
bring other calls until the answers come.
"""

import asyncio
import json
import os
from collections.abc import Callable
from functools import cached_property
from itertools import count
from types import CoroutineType
from typing import Any

from .loop import Loop

# Clients may never answer, so beyond this many the oldest parked call is cancelled.
MOST_PARKED = 1024
# Once a call has finished or asked, other ready tasks get this many turns, so that questions go out together.
SPARE_TURNS = 32
_TOKEN_PREFIX = "parked-python-call:"


class InputNeeded(BaseException):
    """Carries the keys of a result that asks for input."""

    def __init__(self, requests: dict[str, Any] | None, state: str | None) -> None:
        self.extra = {key: part for key, part in (("inputRequests", requests), ("requestState", state)) if part}


class NoLongerWaiting(Exception):
    pass


class Call:
    task: asyncio.Task[Any]

    def __init__(self, facts_json: str) -> None:
        self.number = next(_numbers)
        self._facts_json = facts_json
        self.questions: dict[str, tuple[dict[str, Any], asyncio.Future[Any]]] = {}

    @cached_property
    def facts(self) -> dict[str, Any]:
        """The contract's `ctx`. Most calls never look."""
        return dict(json.loads(self._facts_json))

    async def ask(self, request: dict[str, Any]) -> Any:
        if asyncio.get_running_loop() is not _loop:
            raise RuntimeError("a call cannot wait for its client inside asyncio.run; make the tool `async def`")
        key, answer = f"question-{next(_numbers)}", _loop.create_future()
        self.questions[key] = request, answer
        try:
            return await answer
        finally:
            self.questions.pop(key, None)


_loop: Any = Loop()
_numbers = count()
_parked: dict[str, Call] = {}
current = Call("{}")


def answer(facts_json: str, start: Callable[[Any], Any], argument: Any) -> Any:
    """The result of `start(argument)`, awaited if need be, or of the parked call that `facts_json` resumes.

    Raises `InputNeeded` when the call is parked.
    """
    global current
    current = call = Call(facts_json)
    if _TOKEN_PREFIX in facts_json and call.facts.get("requestState", "").startswith(_TOKEN_PREFIX):
        current = _resume(call.facts)
        return _drive(current, None)
    value = start(argument)
    return _drive(call, value) if type(value) is CoroutineType else value


def _resume(facts: dict[str, Any]) -> Call:
    if (call := _parked.pop(facts["requestState"], None)) is None:
        raise NoLongerWaiting(
            "the call that asked is no longer waiting, so the answer was not used. Its file was saved or its "
            'instance replaced; call again. With instance = "fresh", return an InputRequiredResult instead.'
        )
    call.facts = facts
    for key, response in facts.get("inputResponses", {}).items():
        if key in call.questions and not (future := call.questions.pop(key)[1]).done():
            future.set_result(response)
    return call


def _drive(call: Call, coroutine: Any) -> Any:
    _loop._run_forever_setup()
    try:
        if coroutine:
            # Most coroutines finish without waiting, and so never need a turn of the loop.
            call.task = asyncio.Task(coroutine, loop=_loop, eager_start=True)
        while not (call.task.done() or call.questions):
            _loop._run_once()
        for _ in range(SPARE_TURNS if _loop._ready else 0):
            if _loop._ready:
                _loop._run_once()
    except Exception:
        call.task.cancel()
        raise
    finally:
        _loop._run_forever_cleanup()
    if call.task.done():
        return call.task.result()
    if not call.questions:
        return _drive(call, None)
    raise _park(call)


def _park(call: Call) -> InputNeeded:
    if len(_parked) >= MOST_PARKED:
        _parked.pop(next(iter(_parked))).task.cancel()
    token = _TOKEN_PREFIX + os.urandom(12).hex()
    _parked[token] = call
    return InputNeeded({key: request for key, (request, _) in call.questions.items()}, token)
