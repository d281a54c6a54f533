"""The shape of anything with named fields: a model, a dataclass, a TypedDict, or a function's arguments."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .dumping import FOR_CLIENT, Options, dump
from .errors import Problem, ValidationError, invalid
from .fields import UNDEFINED, FieldInfo
from .hooks import current
from .shape import Schema, SchemaWriter, Shape


@dataclass(slots=True)
class Member:
    """A field, ready for use."""

    name: str
    info: FieldInfo
    shape: Shape
    # What input calls it.
    key: str
    # False for a key that a TypedDict may lack, as for a field with a default.
    required: bool


class Record(Shape):
    """By itself, validates to a dict."""

    def __init__(self, title: str, config: Mapping[str, Any]) -> None:
        self.title = title
        self.config = config
        self._extra = config.get("extra", "ignore")

    @cached_property
    def members(self) -> dict[str, Member]:
        """Found at first use, since a class may refer to itself or to one that is defined later."""
        return {member.name: member for member in self.find_members()}

    def find_members(self) -> list[Member]:
        raise NotImplementedError

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(member.key for member in self.members.values())

    def validate(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise invalid("dict_type", "Input should be a valid dictionary", value)
        return self.read(value, set()) | self.extras(value)

    def read(self, given: Mapping[str, Any], found: set[str]) -> dict[str, Any]:
        """The valid value of each field by name. Adds the names of those that were given to `found`."""
        values: dict[str, Any] = {}
        problems: list[Problem] = []
        outer, current.data = current.data, values
        for name, member in self.members.items():
            value = given.get(member.key, UNDEFINED)
            if value is UNDEFINED and name in given and self._takes_names():
                value = given[name]
            try:
                if value is not UNDEFINED:
                    found.add(name)
                    values[name] = member.shape.validate(value)
                elif member.required:
                    raise invalid("missing", "Field required", given)
                elif not member.info.is_required():
                    value = member.info.make_default(values)
                    values[name] = member.shape.validate(value) if member.info.validate_default else value
            except ValidationError as error:
                problems += error.within(member.key)
        current.data = outer
        if self._extra == "forbid":
            for key, value in self._unknown(given).items():
                problems += invalid("extra_forbidden", "Extra inputs are not permitted", value).within(key)
        if problems:
            raise ValidationError(problems)
        return values

    def extras(self, given: Mapping[str, Any]) -> dict[str, Any]:
        return self._unknown(given) if self._extra == "allow" else {}

    def _unknown(self, given: Mapping[str, Any]) -> dict[str, Any]:
        known = self.keys.union(self.members) if self._takes_names() else self.keys
        return {key: value for key, value in given.items() if key not in known}

    def _takes_names(self) -> bool:
        return bool(current.by_name or self.config.get("populate_by_name") or self.config.get("validate_by_name"))

    def fits(self, value: Any) -> bool:
        return isinstance(value, dict) and all(
            member.shape.fits(value[name]) if name in value else not member.required
            for name, member in self.members.items()
        )

    def dump(self, value: Any, options: Options) -> Any:
        return self.dump_fields(value, options) if isinstance(value, dict) else dump(value, options)

    def dump_fields(self, values: Mapping[str, Any], options: Options, owner: Any = None) -> dict[str, Any]:
        """Only declared fields are dumped, so what a subclass adds does not reach the client by accident."""
        by_alias = self.config.get("serialize_by_alias") if options.by_alias is None else options.by_alias
        data = {}
        for name, member in self.members.items():
            value, info = values.get(name, UNDEFINED), member.info
            if value is UNDEFINED or info.exclude or (options.exclude_none and value is None):
                continue
            if not (options.exclude_defaults and not info.is_required() and value == info.make_default({})):
                data[(by_alias and info.serialization_alias) or name] = self.dump_field(member, value, options, owner)
        return data

    def dump_field(self, member: Member, value: Any, options: Options, owner: Any) -> Any:
        return member.shape.dump(value, options)

    def schema(self, writer: SchemaWriter) -> Schema:
        keys = {(member.key if writer.by_alias else name): member for name, member in self.members.items()}
        schema: Schema = {"properties": {key: field_schema(key, member, writer) for key, member in keys.items()}}
        if required := [key for key, member in keys.items() if member.required]:
            schema["required"] = required
        if self._extra != "ignore":
            schema["additionalProperties"] = self._extra == "allow"
        return schema | {"type": "object"}


def field_schema(key: str, member: Member, writer: SchemaWriter) -> Schema:
    schema = member.shape.schema(writer)
    if member.info.default is not UNDEFINED:
        # A default without a JSON form still applies; the schema just cannot show it.
        with suppress(TypeError, ValueError):
            schema["default"] = dump(member.info.default, FOR_CLIENT)
    choices = [choice for choice in schema.get("anyOf", [schema]) if choice.get("type") != "null"]
    if writer.field_titles and not (len(choices) == 1 and "$ref" in choices[0]):
        schema["title"] = key.title().replace("_", " ").strip()
    return member.info.describe(schema)
