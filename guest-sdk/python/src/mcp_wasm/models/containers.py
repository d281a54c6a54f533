"""Shapes made of other shapes: lists, tuples, dicts and unions."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import repeat
from typing import Any

from .dumping import FOR_CLIENT, Options, dump, dump_key, same_collection
from .errors import Problem, ValidationError, invalid, plural
from .shape import ANY, Schema, SchemaWriter, Shape, Wrapper


def _is_collection(value: Any) -> bool:
    return type(value) is list or (isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping))


def _validate_each(shapes: Iterable[Shape], items: Iterable[Any]) -> list[Any]:
    valid = []
    problems: list[Problem] = []
    for index, (shape, item) in enumerate(zip(shapes, items, strict=False)):
        try:
            valid.append(shape.validate(item))
        except ValidationError as error:
            problems += error.within(index)
    if problems:
        raise ValidationError(problems)
    return valid


class Items(Shape):
    """A list, set, deque or tuple of any length."""

    def __init__(self, cls: Any, item: Shape) -> None:
        self.cls = cls
        self.item = item
        self.title = f"{cls.__name__}[{item.title}]"

    def validate(self, value: Any) -> Any:
        if not _is_collection(value):
            raise invalid(f"{self.cls.__name__}_type", f"Input should be a valid {self.cls.__name__}", value)
        return self.cls(_validate_each(repeat(self.item), value))

    def fits(self, value: Any) -> bool:
        return isinstance(value, self.cls) and all(map(self.item.fits, value))

    def dump(self, value: Any, options: Options) -> Any:
        if not _is_collection(value):
            return dump(value, options)
        return same_collection(value, [self.item.dump(item, options) for item in value], options)

    def schema(self, writer: SchemaWriter) -> Schema:
        schema = {"items": self.item.schema(writer), "type": "array"}
        return schema | {"uniqueItems": True} if self.cls in (set, frozenset) else schema


class Positions(Shape):
    """A tuple with a type for each position."""

    def __init__(self, items: Sequence[Shape]) -> None:
        self.items = items
        self.title = f"tuple[{', '.join(item.title for item in items)}]"

    def validate(self, value: Any) -> Any:
        if not _is_collection(value):
            raise invalid("tuple_type", "Input should be a valid tuple", value)
        given = list(value)
        if len(given) != len(self.items):
            kind = "too_long" if len(given) > len(self.items) else "too_short"
            raise invalid(kind, f"Tuple should have {plural(len(self.items), 'item')}, not {len(given)}", value)
        return tuple(_validate_each(self.items, given))

    def fits(self, value: Any) -> bool:
        sized = isinstance(value, tuple) and len(value) == len(self.items)
        return sized and all(shape.fits(item) for shape, item in zip(self.items, value, strict=True))

    def dump(self, value: Any, options: Options) -> Any:
        if not self.fits(value):
            return dump(value, options)
        items = [shape.dump(item, options) for shape, item in zip(self.items, value, strict=True)]
        return same_collection(value, items, options)

    def schema(self, writer: SchemaWriter) -> Schema:
        items = [item.schema(writer) for item in self.items]
        return {"maxItems": len(items), "minItems": len(items), "prefixItems": items, "type": "array"}


class Entries(Shape):
    """A dict."""

    def __init__(self, key: Shape, item: Shape) -> None:
        self.key = key
        self.item = item
        self.title = f"dict[{key.title},{item.title}]"

    def validate(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise invalid("dict_type", "Input should be a valid dictionary", value)
        valid = {}
        problems: list[Problem] = []
        for key, item in value.items():
            try:
                key = self.key.validate(key)
            except ValidationError as error:
                problems += error.within(key, "[key]")
            try:
                valid[key] = self.item.validate(item)
            except ValidationError as error:
                problems += error.within(key)
        if problems:
            raise ValidationError(problems)
        return valid

    def fits(self, value: Any) -> bool:
        return isinstance(value, dict) and all(map(self.key.fits, value)) and all(map(self.item.fits, value.values()))

    def dump(self, value: Any, options: Options) -> Any:
        if not isinstance(value, Mapping):
            return dump(value, options)
        return {dump_key(key, options): self.item.dump(item, options) for key, item in value.items()}

    def schema(self, writer: SchemaWriter) -> Schema:
        schema = {"additionalProperties": self.item.schema(writer) or True, "type": "object"}
        names = self.key.schema(writer)
        if "$ref" in names or (names.pop("type", None) == "string" and names):
            schema["propertyNames"] = names
        return schema


class Nullable(Wrapper):
    def validate(self, value: Any) -> Any:
        return None if value is None else self.inner.validate(value)

    def fits(self, value: Any) -> bool:
        return value is None or self.inner.fits(value)

    def dump(self, value: Any, options: Options) -> Any:
        return None if value is None else self.inner.dump(value, options)

    def schema(self, writer: SchemaWriter) -> Schema:
        return _any_of([self.inner.schema(writer), {"type": "null"}])


class Either(Shape):
    """A union. A member that needs no conversion wins, then the record that takes most of the keys given."""

    def __init__(self, members: Sequence[Shape]) -> None:
        self.members = members
        self.title = f"union[{','.join(member.title for member in members)}]"

    def validate(self, value: Any) -> Any:
        def preference(member: Shape) -> tuple[bool, int]:
            keys = getattr(member, "keys", ()) if isinstance(value, dict) else ()
            return not member.fits(value), -sum(key in value for key in keys)

        failures = {}
        for member in sorted(self.members, key=preference):
            try:
                return member.validate(value)
            except ValidationError as error:
                failures[member] = error.within(member.title)
        raise ValidationError([problem for member in self.members for problem in failures[member]])

    def fits(self, value: Any) -> bool:
        return any(member.fits(value) for member in self.members)

    def dump(self, value: Any, options: Options) -> Any:
        fitting = [member for member in self.members if member.fits(value)] or [ANY]
        exact = (member for member in fitting if getattr(member, "cls", None) is type(value))
        return next(exact, fitting[0]).dump(value, options)

    def schema(self, writer: SchemaWriter) -> Schema:
        return _any_of([member.schema(writer) for member in self.members])


class Tagged(Either):
    """A union of records, told apart by the `Literal` in their field `tag`."""

    def __init__(self, members: Sequence[Any], tag: str) -> None:
        super().__init__(members)
        self._tag = tag
        self._by_tag = {
            dump(choice, FOR_CLIENT): member for member in members for choice in member.members[tag].shape.values
        }

    def validate(self, value: Any) -> Any:
        tag = value.get(self._tag) if isinstance(value, Mapping) else getattr(value, self._tag, None)
        if tag is None:
            raise invalid("union_tag_not_found", f"Unable to extract tag using discriminator {self._tag!r}", value)
        if not isinstance(tag := dump(tag, FOR_CLIENT), str | int) or tag not in self._by_tag:
            expected = ", ".join(map(repr, self._by_tag))
            message = f"Input tag '{tag}' found using {self._tag!r} does not match any of the expected tags: {expected}"
            raise invalid("union_tag_invalid", message, value)
        try:
            return self._by_tag[tag].validate(value)
        except ValidationError as error:
            raise ValidationError(error.within(tag)) from None

    def schema(self, writer: SchemaWriter) -> Schema:
        mapping = {str(tag): member.schema(writer)["$ref"] for tag, member in self._by_tag.items()}
        members = [member.schema(writer) for member in self.members]
        return {"discriminator": {"mapping": mapping, "propertyName": self._tag}, "oneOf": members}


def _any_of(schemas: list[Schema]) -> Schema:
    flat: list[Schema] = []
    for schema in schemas:
        flat += [part for part in (schema["anyOf"] if list(schema) == ["anyOf"] else [schema]) if part not in flat]
    return {"anyOf": flat} if len(flat) > 1 else flat[0]
