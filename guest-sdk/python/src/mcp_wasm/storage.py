"""The component's store, as a dict of JSON values."""

import json
from collections.abc import Callable, Iterator, MutableMapping
from functools import cached_property
from typing import Any

from componentize_py_types import Err
from wit_world.imports import atomics
from wit_world.imports import store as keyvalue

from .models.dumping import FOR_CLIENT, dump, to_json


class Store(MutableMapping[str, Any]):
    """Lasts across edits and restarts. Reading gives a copy, so assign a changed value back."""

    def __getitem__(self, key: str) -> Any:
        if (stored := _ask(self._bucket.get, _checked(key))) is None:
            raise KeyError(key)
        return json.loads(stored)

    def __setitem__(self, key: str, value: Any) -> None:
        _ask(self._bucket.set, _checked(key), to_json(dump(value, FOR_CLIENT)).encode())

    def __delitem__(self, key: str) -> None:
        if key not in self:
            raise KeyError(key)
        _ask(self._bucket.delete, key)

    def __contains__(self, key: Any) -> bool:
        return _ask(self._bucket.exists, _checked(key))

    def __iter__(self) -> Iterator[str]:
        # All pages first, so that a loop may delete as it goes.
        page = _ask(self._bucket.list_keys, None)
        keys = page.keys
        while page.cursor is not None:
            page = _ask(self._bucket.list_keys, page.cursor)
            keys += page.keys
        return iter(keys)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def clear(self) -> None:
        for key in self:
            _ask(self._bucket.delete, key)

    def increment(self, key: str, by: int = 1) -> int:
        """Adds to a counter and returns it, in one step even when two servers share the store."""
        if not isinstance(by, int) or not 0 <= by < 2**64:
            raise ValueError(f"a counter goes up by a whole number from 0 to 2**64 - 1, not by {by!r}")
        return _ask(atomics.increment, self._bucket, _checked(key), by)

    @cached_property
    def _bucket(self) -> keyvalue.Bucket:
        return _ask(keyvalue.open, "")


def _checked(key: str) -> str:
    """The bindings trap on anything but valid text, and a trap costs the script its globals."""
    if not isinstance(key, str):
        raise TypeError(f"a key of the store is a str, not {type(key).__name__}; use str({key!r})")
    key.encode()
    return key


def _ask[T](operation: Callable[..., T], *arguments: Any) -> T:
    try:
        return operation(*arguments)
    except Err as error:
        raise OSError(f"the store refused: {getattr(error.value, 'value', error.value)}") from None


store = Store()
