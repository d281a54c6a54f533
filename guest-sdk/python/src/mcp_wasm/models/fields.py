"""`Field`: what a field says about itself beyond its type."""

import copy
import inspect
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin

from .constraints import CONSTRAINTS
from .dumping import FOR_CLIENT, dump
from .shape import Schema


class _Undefined:
    def __repr__(self) -> str:
        return "PydanticUndefined"


UNDEFINED: Any = _Undefined()
_OLD_NAMES = {"min_items": "min_length", "max_items": "max_length"}
_UNAVAILABLE = {
    "coerce_numbers_to_str",
    "const",
    "decimal_places",
    "exclude_if",
    "max_digits",
    "regex",
    "union_mode",
    "unique_items",
}
_IMMUTABLE = frozenset({str, int, float, bool, type(None)})


class FieldInfo:
    """Only the settings that were given are instance attributes, so that `vars` merges them."""

    annotation: Any = Any
    default: Any = UNDEFINED
    default_factory: Callable[..., Any] | None = None
    alias: str | None = None
    validation_alias: str | None = None
    serialization_alias: str | None = None
    title: str | None = None
    description: str | None = None
    examples: list[Any] | None = None
    deprecated: Any = None
    json_schema_extra: Any = None
    discriminator: str | None = None
    exclude: bool | None = None
    frozen: bool | None = None
    validate_default: bool | None = None
    repr: bool = True

    def __init__(self, **settings: Any) -> None:
        vars(self).update(settings)

    @classmethod
    def of(cls, annotation: Any, default: Any = UNDEFINED) -> FieldInfo:
        """Merges a field's default with each `Field` in its annotation, and leaves the rest in `metadata`."""
        annotation, *metadata = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
        if isinstance(default, FieldInfo):
            metadata.insert(0, default)
        merged = cls()
        for item in (*metadata, default):
            if isinstance(item, FieldInfo):
                vars(merged).update(vars(item))
        if default is not UNDEFINED and default is not ... and not isinstance(default, FieldInfo):
            merged.default = default
        merged.annotation = annotation
        merged.metadata = metadata
        return merged

    metadata: list[Any]

    def is_required(self) -> bool:
        return self.default is UNDEFINED and self.default_factory is None

    def make_default(self, earlier: dict[str, Any]) -> Any:
        """A default that nothing else shares. A factory may ask for the `earlier` fields."""
        if factory := self.default_factory:
            return factory(earlier) if required_arguments(factory) == 1 else factory()
        return self.default if type(self.default) in _IMMUTABLE else copy.deepcopy(self.default)

    def describe(self, schema: Schema) -> Schema:
        """`schema` with the keywords that are meant for its reader."""
        notes = {"title": self.title, "description": self.description, "examples": dump(self.examples, FOR_CLIENT)}
        schema = schema | {key: note for key, note in notes.items() if note is not None}
        if self.deprecated:
            schema["deprecated"] = True
        return extended(schema, self.json_schema_extra)


def extended(schema: Schema, extra: Any) -> Schema:
    """Applies a `json_schema_extra`, which is more keywords or a function that edits the schema."""
    if callable(extra):
        extra(schema)
        return schema
    return schema | dump(extra, FOR_CLIENT) if extra else schema


def required_arguments(function: Callable[..., Any]) -> int | None:
    """How many positional arguments a function written in Python needs."""
    if not inspect.isfunction(plain := getattr(function, "__func__", function)):
        return None
    plain = inspect.unwrap(plain)
    return int(plain.__code__.co_argcount - len(plain.__defaults__ or ()) - inspect.ismethod(function))


def Field(default: Any = UNDEFINED, **settings: Any) -> Any:
    given = {_OLD_NAMES.get(name, name): value for name, value in settings.items() if value is not None}
    if default is not UNDEFINED and default is not ...:
        given["default"] = default
    for name in ("validation_alias", "serialization_alias") if "alias" in given else ():
        given.setdefault(name, given["alias"])
    for name in given.keys() & _UNAVAILABLE:
        raise TypeError(f"Field({name}=...) is not available in the sandbox; check this in a @field_validator")
    # Pydantic copies keywords that it does not know, such as `example`, into the schema.
    unknown = [name for name in given if name not in CONSTRAINTS and not hasattr(FieldInfo, name)]
    if extra := {name: given.pop(name) for name in unknown}:
        given.setdefault("json_schema_extra", extra)
    return FieldInfo(**given)


class PrivateAttr(FieldInfo):
    def __init__(self, default: Any = UNDEFINED, *, default_factory: Callable[[], Any] | None = None) -> None:
        super().__init__(default=default, default_factory=default_factory)
