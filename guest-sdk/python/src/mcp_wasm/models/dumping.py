"""Turns values into plain data and JSON text, going by the value alone. Shapes go by the declared type."""

import dataclasses
import json
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from ipaddress import IPv4Address, IPv6Address
from json.encoder import c_make_encoder, encode_basestring  # type: ignore[attr-defined]
from pathlib import PurePath
from typing import Any
from uuid import UUID


@dataclasses.dataclass(frozen=True, slots=True)
class Options:
    """The arguments of `model_dump`."""

    json: bool = False
    by_alias: bool | None = None
    exclude_none: bool = False
    exclude_unset: bool = False
    exclude_defaults: bool = False
    # Stands in for a value that has no JSON form.
    fallback: Callable[[Any], Any] | None = None


class Textual:
    """A value whose JSON form is its `str`."""


FOR_CLIENT = Options(json=True, by_alias=True)
_FOR_READING = Options(json=True, by_alias=True, fallback=str)
_PLAIN = frozenset({str, int, float, bool, type(None)})
_COLLECTIONS = (list, tuple, set, frozenset, deque)


def dump(value: Any, options: Options) -> Any:
    kind = type(value)
    if kind in _PLAIN:
        return value
    if isinstance(value, dict):
        return {dump_key(key, options): dump(item, options) for key, item in value.items()}
    if isinstance(value, _COLLECTIONS):
        return same_collection(value, [dump(item, options) for item in value], options)
    if shape := getattr(kind, "__shape__", None):
        return shape.dump(value, options)
    if dataclasses.is_dataclass(kind):
        return {field.name: dump(getattr(value, field.name), options) for field in dataclasses.fields(kind)}
    return _json_form(value, options) if options.json else value


def same_collection(original: Any, items: list[Any], options: Options) -> Any:
    """JSON has only lists; Python data keeps its kind of collection."""
    return items if options.json else next((kind for kind in _COLLECTIONS if isinstance(original, kind)), list)(items)


def dump_key(key: Any, options: Options) -> Any:
    if type(key) is str or not options.json:
        return key
    plain = dump(key, options)
    if isinstance(plain, list):
        return ",".join(map(str, plain))
    return json.dumps(plain) if isinstance(plain, bool) else str(plain)


def _json_form(value: Any, options: Options) -> Any:
    if isinstance(value, Enum):
        return dump(value.value, options)
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, date | time):
        text = value.isoformat()
        return text[:-6] + "Z" if text.endswith("+00:00") else text
    if isinstance(value, timedelta):
        return _iso_duration(value)
    if isinstance(value, Textual | Decimal | UUID | PurePath | IPv4Address | IPv6Address):
        return str(value)
    if isinstance(value, bytes | bytearray):
        return value.decode()
    if isinstance(value, Iterator):
        return [dump(item, options) for item in value]
    if options.fallback:
        return dump(options.fallback(value), options)
    raise TypeError(f"{type(value).__name__} has no JSON form; convert it to a str, number, list, dict or model")


def _iso_duration(span: timedelta) -> str:
    def units(*amounts: tuple[object, str]) -> str:
        return "".join(f"{amount}{unit}" for amount, unit in amounts if str(amount) != "0")

    size = abs(span)
    seconds = f"{size.seconds % 60}.{size.microseconds:06}".rstrip("0").rstrip(".")
    days = units((size.days // 365, "Y"), (size.days % 365, "D"))
    clock = units((size.seconds // 3600, "H"), (size.seconds // 60 % 60, "M"), (seconds, "S"))
    return f"{'-' if span < timedelta() else ''}P{days}{clock and 'T' + clock}" if span else "PT0S"


def prune(data: Any, source: Any, include: Any, exclude: Any) -> Any:
    """Applies `include` and `exclude`, which name fields and may nest, to `data`, the dump of `source`."""
    if (include is None and exclude is None) or not isinstance(data, dict | list | tuple):
        return data
    include, exclude = (
        chosen if chosen is None or isinstance(chosen, Mapping) else dict.fromkeys(chosen, True)
        for chosen in (include, exclude)
    )
    fields = getattr(type(source), "model_fields", {})
    names = {field.serialization_alias: name for name, field in fields.items()}
    kept = {}
    for key, item in data.items() if isinstance(data, dict) else enumerate(data):
        name = names.get(key, key)
        wanted, unwanted = ((chosen or {}).get(name, (chosen or {}).get("__all__")) for chosen in (include, exclude))
        if unwanted in (True, ...) or (include is not None and wanted is None):
            continue
        part = source[key] if isinstance(source, list | tuple) else getattr(source, str(name), None)
        kept[key] = prune(item, part, None if wanted in (True, ...) else wanted, unwanted or None)
    return kept if isinstance(data, dict) else type(data)(kept.values())


# Made once: `json.dumps` would spend longer on making its encoder than on a small result.
_encode_plain = c_make_encoder(None, None, encode_basestring, None, ":", ",", False, False, False)


def to_json(plain: Any) -> str:
    """Compact, valid JSON for dumped data. NaN and the infinities become null."""
    try:
        return "".join(_encode_plain(plain, 0))
    except ValueError:
        return "".join(_encode_plain(json.loads(json.dumps(plain), parse_constant=lambda _: None), 0))


def to_text(value: Any) -> str:
    """Any value as the JSON that a model reads."""
    encode = c_make_encoder({}, _dump_for_reading, encode_basestring, None, ":", ",", False, False, True)
    try:
        return "".join(encode(value, 0))
    except TypeError:
        # The encoder has no hook for keys, such as dates.
        return "".join(encode(_dump_for_reading(value), 0))


def _dump_for_reading(value: Any) -> Any:
    return dump(value, _FOR_READING)
