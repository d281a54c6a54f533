"""A shape is what an annotation means: how to check a value, dump it, and describe it in JSON Schema."""

from collections.abc import Callable
from typing import Any

from .dumping import Options, dump
from .errors import UnsupportedType, invalid

Schema = dict[str, Any]


class Shape:
    """By itself, the shape of `Any`."""

    # Names the shape in errors.
    title = "any"

    def validate(self, value: Any) -> Any:
        """Returns `value` converted to this shape, or raises `ValidationError`."""
        return value

    def fits(self, value: Any) -> bool:
        """Whether `value` needs no conversion. Unions prefer such a member."""
        return True

    def dump(self, value: Any, options: Options) -> Any:
        return dump(value, options)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {}


ANY = Shape()


class Wrapper(Shape):
    """A shape that changes part of another."""

    def __init__(self, inner: Shape) -> None:
        self.inner = inner
        self.title = inner.title

    def validate(self, value: Any) -> Any:
        return self.inner.validate(value)

    def fits(self, value: Any) -> bool:
        return self.inner.fits(value)

    def dump(self, value: Any, options: Options) -> Any:
        return self.inner.dump(value, options)

    def schema(self, writer: SchemaWriter) -> Schema:
        return self.inner.schema(writer)


class Instance(Shape):
    """Any other class, which only Python code can supply."""

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.title = cls.__name__

    def validate(self, value: Any) -> Any:
        if not self.fits(value):
            raise invalid("is_instance_of", f"Input should be an instance of {self.title}", value)
        return value

    def fits(self, value: Any) -> bool:
        return isinstance(value, self.cls)

    def schema(self, writer: SchemaWriter) -> Schema:
        raise UnsupportedType(f"{self.title} has no JSON Schema; make it a dataclass, a TypedDict or a BaseModel")


class SchemaWriter:
    """Writes one JSON Schema, gathering named types under `$defs`."""

    def __init__(self, *, field_titles: bool = False, by_alias: bool = True) -> None:
        self.field_titles = field_titles
        self.by_alias = by_alias
        self._names: dict[object, str] = {}
        self._uses: dict[str, int] = {}
        self._definitions: dict[str, Schema] = {}

    def refer(self, owner: object, title: str, define: Callable[[], Schema]) -> Schema:
        if owner not in self._names:
            name = "".join(letter if letter.isalnum() else "_" for letter in title)
            while name in self._uses:
                name += "_"
            self._names[owner], self._uses[name] = name, 0
            self._definitions[name] = define()
        self._uses[self._names[owner]] += 1
        return {"$ref": f"#/$defs/{self._names[owner]}"}

    def document(self, shape: Shape) -> Schema:
        """The whole schema. Its root is never a reference, since MCP wants to see `type` there."""
        root = shape.schema(self)
        if name := root.pop("$ref", "").removeprefix("#/$defs/"):
            root = self._definitions[name] | root
            if self._uses[name] == 1:
                del self._definitions[name]
        return {"$defs": self._definitions, **root} if self._definitions else root
