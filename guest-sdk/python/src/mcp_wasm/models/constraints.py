"""Bounds, lengths and patterns, as checks and as schema keywords."""

import math
import operator
import re
from typing import Any

from .errors import invalid, plural
from .scalars import Scalar
from .shape import Schema, SchemaWriter, Shape, Wrapper


def _is_multiple(value: Any, step: Any) -> bool:
    return bool(value % step == 0 or (isinstance(value, float) and abs(math.remainder(value, step)) < 1e-9))


# Each bound's test, error type, wording and schema keyword.
_BOUNDS = {
    "gt": (operator.gt, "greater_than", "greater than", "exclusiveMinimum"),
    "ge": (operator.ge, "greater_than_equal", "greater than or equal to", "minimum"),
    "lt": (operator.lt, "less_than", "less than", "exclusiveMaximum"),
    "le": (operator.le, "less_than_equal", "less than or equal to", "maximum"),
    "multiple_of": (_is_multiple, "multiple_of", "a multiple of", "multipleOf"),
}
_LENGTHS = {"min_length": (operator.ge, "too_short", "at least"), "max_length": (operator.le, "too_long", "at most")}
_TIDYING = {"strip_whitespace": "strip", "to_lower": "lower", "to_upper": "upper"}
CONSTRAINTS = frozenset({*_BOUNDS, *_LENGTHS, *_TIDYING, "pattern", "strict", "allow_inf_nan"})


class Constrained(Wrapper):
    def __init__(self, inner: Shape, rules: dict[str, Any]) -> None:
        if isinstance(inner, Constrained):
            rules = inner.rules | rules
            inner = inner.inner
        super().__init__(inner)
        self.rules: dict[str, Any] = rules

    def validate(self, value: Any) -> Any:
        valid = self.inner.validate(value)
        if self.rules.get("strict") and isinstance(self.inner, Scalar):
            widened = self.inner.cls is float and type(value) is int
            if self.inner.cls in (int, float, bool, str) and not (widened or self.inner.fits(value)):
                raise self.inner.wrong_type(value)
        if isinstance(valid, str):
            for name, method in _TIDYING.items():
                valid = getattr(valid, method)() if self.rules.get(name) else valid
        for name, limit in self.rules.items():
            if breach := _breach(name, limit, valid):
                raise invalid(*breach, value)
        return valid

    def schema(self, writer: SchemaWriter) -> Schema:
        schema = self.inner.schema(writer)
        counted = {"array": "Items", "object": "Properties"}.get(schema.get("type", ""), "Length")
        for name, limit in self.rules.items():
            if name in _BOUNDS and isinstance(limit, int | float):
                schema[_BOUNDS[name][3]] = limit
            elif name in _LENGTHS:
                schema[name[:3] + counted] = limit
            elif name == "pattern":
                schema[name] = getattr(limit, "pattern", limit)
        return schema


def _breach(name: str, limit: Any, value: Any) -> tuple[str, str] | None:
    """The type and message of the error, if `value` breaks this rule."""
    if name in _BOUNDS:
        holds, kind, wording, _ = _BOUNDS[name]
        return None if holds(value, limit) else (kind, f"Input should be {wording} {limit}")
    if name in _LENGTHS:
        holds, kind, wording = _LENGTHS[name]
        if holds(len(value), limit):
            return None
        if isinstance(value, str):
            return f"string_{kind}", f"String should have {wording} {plural(limit, 'character')}"
        noun = "Dictionary" if isinstance(value, dict) else type(value).__name__.title()
        return kind, f"{noun} should have {wording} {plural(limit, 'item')} after validation, not {len(value)}"
    if name == "pattern" and not re.search(limit, value):
        return "string_pattern_mismatch", f"String should match pattern '{getattr(limit, 'pattern', limit)}'"
    if name == "allow_inf_nan" and not limit and not math.isfinite(value):
        return "finite_number", "Input should be a finite number"
    return None
