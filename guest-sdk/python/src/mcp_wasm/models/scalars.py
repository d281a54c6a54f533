"""Shapes of single values, with pydantic's lax conversions: "5" is a fine int, but 5 is not a str."""

import inspect
import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from ipaddress import IPv4Address, IPv6Address
from pathlib import Path
from typing import Any
from uuid import UUID

from .dumping import FOR_CLIENT, dump
from .errors import ValidationError, invalid
from .shape import Schema, SchemaWriter, Shape

_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}
_TRUTH = dict.fromkeys(("1", "on", "t", "true", "y", "yes"), True) | dict.fromkeys(
    ("0", "off", "f", "false", "n", "no"), False
)
_DURATION = re.compile(
    r"(?P<minus>-?)P(?=.)(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?)?"
)
_DURATION_UNITS = (365 * 86400, 30 * 86400, 7 * 86400, 86400, 3600, 60, 1)
# Pydantic reads a larger timestamp as milliseconds.
_LATEST_TIMESTAMP = 2e10


class Scalar(Shape):
    """`convert` raises `TypeError` for the wrong kind of value, and `ValueError` for one that it cannot read."""

    def __init__(
        self, cls: type, noun: str, convert: Callable[[Any], Any], schema: Schema, *, unreadable: str = ""
    ) -> None:
        self.cls = cls
        self.title = cls.__name__.lower()
        self._message = f"Input should be {noun}"
        self._unreadable = unreadable
        self._convert = convert
        self._schema = schema

    def validate(self, value: Any) -> Any:
        if type(value) is self.cls:
            return value
        try:
            return self._convert(value)
        except ValidationError:
            raise
        except TypeError, AttributeError:
            raise self.wrong_type(value) from None
        except (ValueError, ArithmeticError) as error:
            raise invalid(f"{self.title}_parsing", f"{self._message}, {self._unreadable or error}", value) from None

    def wrong_type(self, value: Any) -> ValidationError:
        return invalid("string_type" if self.cls is str else f"{self.title}_type", self._message, value)

    def fits(self, value: Any) -> bool:
        return type(value) is self.cls

    def schema(self, writer: SchemaWriter) -> Schema:
        return dict(self._schema)


class Choice(Shape):
    """A `Literal`."""

    def __init__(self, values: Sequence[Any]) -> None:
        self.values = values
        self.title = f"literal[{','.join(map(repr, values))}]"

    def validate(self, value: Any) -> Any:
        for choice in self.values:
            if _plain(choice) == _plain(value) and isinstance(choice, bool) == isinstance(value, bool):
                return choice
        raise invalid("literal_error", _one_of(self.values), value)

    def fits(self, value: Any) -> bool:
        return any(type(choice) is type(value) and choice == value for choice in self.values)

    def schema(self, writer: SchemaWriter) -> Schema:
        schema = _enumerate(self.values)
        if len(self.values) == 1:
            schema["const"] = schema.pop("enum")[0]
        return schema


class Members(Shape):
    """An `Enum`. `as_values` is the setting `use_enum_values`."""

    def __init__(self, cls: type[Enum], *, as_values: bool) -> None:
        self.cls = cls
        self.title = cls.__name__
        self._as_values = as_values

    def validate(self, value: Any) -> Any:
        try:
            member = self.cls(int(value) if issubclass(self.cls, int) and isinstance(value, str) else value)
        except ValueError:
            raise invalid("enum", _one_of([member.value for member in self.cls]), value) from None
        return member.value if self._as_values else member

    def fits(self, value: Any) -> bool:
        return isinstance(value, self.cls)

    def schema(self, writer: SchemaWriter) -> Schema:
        return writer.refer(self.cls, self.title, lambda: heading(self.cls) | _enumerate(list(self.cls)))


def heading(cls: type) -> Schema:
    """A class's name and docstring as schema keywords."""
    doc = inspect.cleandoc(cls.__doc__ or "")
    # Dataclasses and named tuples make up a docstring from their signature.
    written = doc and not doc.startswith(f"{cls.__name__}(")
    return {"description": doc, "title": cls.__name__} if written else {"title": cls.__name__}


def _enumerate(values: Sequence[Any]) -> Schema:
    plain = [dump(value, FOR_CLIENT) for value in values]
    kinds = {_JSON_TYPES.get(type(value)) for value in plain}
    return {"enum": plain, "type": kinds.pop()} if len(kinds) == 1 and None not in kinds else {"enum": plain}


def _one_of(values: Sequence[Any]) -> str:
    *others, last = map(repr, values)
    return f"Input should be {', '.join(others)} or {last}" if others else f"Input should be {last}"


def _plain(value: Any) -> Any:
    return value.value if isinstance(value, Enum) else value


def _to_str(value: Any) -> str:
    value = _plain(value)
    return value.decode() if isinstance(value, bytes | bytearray) else str.__str__(value)


def _to_int(value: Any) -> int:
    if isinstance(value, str):
        return int(re.sub(r"\.0*$", "", value.strip()))
    number = int(_plain(value))
    if isinstance(value, float | Decimal) and number != value:
        raise invalid("int_from_float", "Input should be a valid integer, got a number with a fractional part", value)
    return number


def _to_bool(value: Any) -> bool:
    if not isinstance(value, str | int | float):
        raise TypeError
    if (truth := _TRUTH.get(value.lower() if isinstance(value, str) else f"{value:g}")) is None:
        raise ValueError
    return truth


def _to_none(value: Any) -> None:
    raise invalid("none_required", "Input should be None", value)


def _to_datetime(value: Any) -> datetime:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return datetime.fromtimestamp(value / 1000 if abs(value) > _LATEST_TIMESTAMP else value, UTC)
    return datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)


def _to_date(value: Any) -> date:
    moment = _to_datetime(value)
    if moment.time() != time():
        raise ValueError("but it has a time of day")
    return moment.date()


def _to_timedelta(value: Any) -> timedelta:
    if not isinstance(value, str):
        return timedelta(seconds=value)
    if not (found := _DURATION.fullmatch(value)):
        clock = time.fromisoformat(value)
        return datetime.combine(date.min, clock) - datetime.min
    seconds = sum(float(amount or 0) * unit for amount, unit in zip(found.groups()[1:], _DURATION_UNITS, strict=True))
    return timedelta(seconds=-seconds if found["minus"] else seconds)


def formatted(name: str) -> Schema:
    return {"format": name, "type": "string"}


_ALL = (
    Scalar(str, "a valid string", _to_str, {"type": "string"}),
    Scalar(int, "a valid integer", _to_int, {"type": "integer"}, unreadable="unable to parse string as an integer"),
    Scalar(float, "a valid number", float, {"type": "number"}, unreadable="unable to parse string as a number"),
    Scalar(bool, "a valid boolean", _to_bool, {"type": "boolean"}, unreadable="unable to interpret input"),
    Scalar(type(None), "None", _to_none, {"type": "null"}),
    Scalar(
        bytes,
        "a valid bytes",
        lambda value: value.encode() if isinstance(value, str) else bytes(memoryview(value)),
        formatted("binary"),
    ),
    Scalar(datetime, "a valid datetime", _to_datetime, formatted("date-time")),
    Scalar(date, "a valid date", _to_date, formatted("date")),
    Scalar(time, "a valid time", time.fromisoformat, formatted("time")),
    Scalar(timedelta, "a valid timedelta", _to_timedelta, formatted("duration"), unreadable="such as PT1H30M"),
    Scalar(UUID, "a valid UUID", UUID, formatted("uuid")),
    Scalar(Path, "a valid path", Path, formatted("path")),
    Scalar(IPv4Address, "a valid IPv4 address", IPv4Address, formatted("ipv4")),
    Scalar(IPv6Address, "a valid IPv6 address", IPv6Address, formatted("ipv6")),
    Scalar(
        Decimal,
        "a valid decimal",
        lambda value: Decimal(str(value)),
        {"anyOf": [{"type": "number"}, {"type": "string"}]},
        unreadable="such as 12.50",
    ),
)
SCALARS = {scalar.cls: scalar for scalar in _ALL}
