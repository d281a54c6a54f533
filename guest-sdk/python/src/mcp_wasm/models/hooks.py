"""Validators and serializers that an author writes: markers for `Annotated`, and decorators for methods."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from types import SimpleNamespace
from typing import Any, ClassVar

from .dumping import Options, dump
from .errors import ValidationError, invalid
from .fields import required_arguments
from .shape import Schema, SchemaWriter, Shape, Wrapper


@dataclass
class ValidationInfo:
    """The validation in progress. There are no threads, so one object serves; validators get a copy."""

    data: dict[str, Any] = field(default_factory=dict)
    field_name: str | None = None
    context: Any = None
    by_name: bool = False
    from_attributes: bool = False


current = ValidationInfo()


class Marker:
    """Something in `Annotated` that changes the shape to its left."""

    def apply(self, inner: Shape, field_name: str | None) -> Shape:
        raise NotImplementedError


@dataclass(frozen=True)
class _Validator(Marker):
    func: Callable[..., Any]
    mode: ClassVar[str]

    def apply(self, inner: Shape, field_name: str | None) -> Shape:
        return Checked(inner, self.func, self.mode, field_name)


class BeforeValidator(_Validator):
    mode = "before"


class AfterValidator(_Validator):
    mode = "after"


class PlainValidator(_Validator):
    mode = "plain"


class WrapValidator(_Validator):
    mode = "wrap"


@dataclass(frozen=True)
class PlainSerializer(Marker):
    func: Callable[..., Any]
    return_type: Any = None
    when_used: str = "always"

    def apply(self, inner: Shape, field_name: str | None) -> Shape:
        return _Serialized(inner, self)

    def run(self, inner: Shape, value: Any, options: Options) -> Any:
        if ("json" in self.when_used and not options.json) or ("unless-none" in self.when_used and value is None):
            return inner.dump(value, options)
        info = SimpleNamespace(mode="json" if options.json else "python", context=None)
        return dump(self.func(value, info) if required_arguments(self.func) == 2 else self.func(value), options)


@dataclass(eq=False)
class WithJsonSchema(Marker):
    json_schema: Schema
    mode: str | None = None

    def apply(self, inner: Shape, field_name: str | None) -> Shape:
        return inner if self.mode == "serialization" else Described(inner, lambda _: dict(self.json_schema))


class Described(Wrapper):
    """A shape whose schema is written by `write`."""

    def __init__(self, inner: Shape, write: Callable[[SchemaWriter], Schema]) -> None:
        super().__init__(inner)
        self._write = write

    def schema(self, writer: SchemaWriter) -> Schema:
        return self._write(writer)


class _Serialized(Wrapper):
    def __init__(self, inner: Shape, serializer: PlainSerializer) -> None:
        super().__init__(inner)
        self._serializer = serializer

    def dump(self, value: Any, options: Options) -> Any:
        return self._serializer.run(self.inner, value, options)


class Checked(Wrapper):
    """Runs an author's function before, after, around or instead of the shape's own validation."""

    def __init__(self, inner: Shape, function: Callable[..., Any], mode: str, field_name: str | None) -> None:
        super().__init__(inner)
        self._function = function
        self._mode = mode
        self._field_name = field_name

    def validate(self, value: Any) -> Any:
        return run_validator(self._function, self._mode, value, self.inner.validate, self._field_name)

    def schema(self, writer: SchemaWriter) -> Schema:
        return {} if self._mode == "plain" else self.inner.schema(writer)


def run_validator(
    function: Callable[..., Any], mode: str, value: Any, inner: Callable[[Any], Any], field_name: str | None = None
) -> Any:
    arguments = [value, inner] if mode == "wrap" else [inner(value) if mode == "after" else value]
    if required_arguments(function) == len(arguments) + 1:
        arguments.append(replace(current, field_name=field_name))
    try:
        outcome = function(*arguments)
    except ValidationError:
        raise
    except ValueError as error:
        raise invalid("value_error", f"Value error, {error}", value) from None
    except AssertionError as error:
        raise invalid("assertion_error", f"Assertion failed, {error}", value) from None
    return inner(outcome) if mode == "before" else outcome


@dataclass(eq=False)
class Hook:
    """A decorated method. It stays an ordinary attribute of its class, which finds it by `role`."""

    role: str
    method: Any
    mode: str = "plain"
    fields: tuple[str, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)

    def __get__(self, instance: Any, owner: type) -> Any:
        return self.method.__get__(instance, owner)

    def covers(self, role: str, name: str) -> bool:
        return self.role == role and (name in self.fields or "*" in self.fields)


def _on_class(method: Any) -> Any:
    """Pydantic lets a validator whose first parameter is `cls` leave out `@classmethod`."""
    code = getattr(method, "__code__", None)
    return classmethod(method) if code and code.co_varnames[:1] == ("cls",) else method


def field_validator(*fields: str, mode: str = "after", check_fields: bool = True) -> Callable[[Any], Any]:
    if not fields or not all(isinstance(name, str) for name in fields):
        raise TypeError('name the fields to check, as in @field_validator("name")')
    return lambda method: Hook("validator", _on_class(method), mode, fields, {"check_fields": check_fields})


def validator(*fields: str, pre: bool = False, always: bool = False, allow_reuse: bool = True) -> Callable[[Any], Any]:
    """Pydantic 1's decorator, whose function may take the earlier fields as `values`."""

    def decorate(method: Any) -> Hook:
        function = getattr(method, "__func__", method)
        wants_values = "values" in function.__code__.co_varnames[: function.__code__.co_argcount]

        def check(cls: type, value: Any, info: ValidationInfo) -> Any:
            return function(cls, value, values=info.data) if wants_values else function(cls, value)

        return Hook("validator", classmethod(check), "before" if pre else "after", fields, {"always": always})

    return decorate


def model_validator(*, mode: str) -> Callable[[Any], Any]:
    return lambda method: Hook("model_validator", _on_class(method), mode)


def field_serializer(*fields: str, when_used: str = "always", return_type: Any = None) -> Callable[[Any], Any]:
    return lambda method: Hook("serializer", method, fields=fields, settings={"when_used": when_used})


def model_serializer(method: Any = None, *, mode: str = "plain", return_type: Any = None) -> Any:
    return Hook("model_serializer", method, mode) if method else lambda method: model_serializer(method, mode=mode)


def computed_field(method: Any = None, **settings: Any) -> Any:
    if method is None:
        return lambda method: computed_field(method, **settings)
    if hasattr(method, "attrname"):
        # A `cached_property` learns its name only as a direct attribute of a class.
        method.attrname = method.func.__name__
    return Hook("computed", property(method) if callable(method) else method, settings=settings)
