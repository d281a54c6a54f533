"""Finds the shape that an annotation stands for."""

import dataclasses
import typing
from collections import OrderedDict, abc, defaultdict, deque
from collections.abc import Mapping
from enum import Enum
from functools import cache
from types import NoneType
from typing import Annotated, Any, ForwardRef, Literal, TypeAliasType, TypeVar, Union, get_args, get_origin

from .constraints import CONSTRAINTS, Constrained
from .containers import Either, Entries, Items, Nullable, Positions, Tagged
from .dumping import Options, dump
from .errors import UnsupportedType, invalid
from .fields import UNDEFINED, Field, FieldInfo
from .hooks import Described, Marker
from .records import Member, Record, field_schema
from .scalars import SCALARS, Choice, Members, heading
from .shape import ANY, Instance, Schema, SchemaWriter, Shape

_ITEMS: dict[Any, type] = {
    **{cls: cls for cls in (list, set, frozenset, deque)},
    **dict.fromkeys((abc.Sequence, abc.MutableSequence, abc.Iterable, abc.Collection), list),
    abc.Set: frozenset,
    abc.MutableSet: set,
}
_MAPPINGS = (dict, abc.Mapping, abc.MutableMapping, OrderedDict, defaultdict)
_QUALIFIERS = (typing.Required, typing.NotRequired, typing.ReadOnly, typing.Final)


@dataclasses.dataclass
class Scope:
    """What an annotation's meaning depends on: its model's settings, and the names that it may use."""

    config: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    names: dict[str, Any] = dataclasses.field(default_factory=dict)
    type_arguments: Mapping[Any, Any] = dataclasses.field(default_factory=dict)

    def member(self, name: str, annotation: Any, default: Any = UNDEFINED) -> Member:
        info = FieldInfo.of(self.resolve(annotation), default)
        if generate := self.config.get("alias_generator"):
            for setting in ("alias", "validation_alias", "serialization_alias"):
                vars(info).setdefault(setting, generate(name))
        if self.config.get("validate_default"):
            vars(info).setdefault("validate_default", True)
        shape = self._annotated(info.annotation, info.metadata, name)
        return Member(name, info, shape, info.validation_alias or name, info.is_required())

    def resolve(self, annotation: Any) -> Any:
        """Looks through quotes, type variables and qualifiers."""
        if isinstance(annotation, str):
            return self.resolve(eval(annotation, self.names))
        if isinstance(annotation, ForwardRef):
            return self.resolve(annotation.__forward_arg__)
        if isinstance(annotation, TypeVar):
            return self.type_arguments.get(annotation, annotation.__bound__ or Any)
        if isinstance(annotation, typing.NewType):
            return self.resolve(annotation.__supertype__)
        if get_origin(annotation) in _QUALIFIERS:
            return self.resolve(get_args(annotation)[0])
        return NoneType if annotation is None else annotation

    def shape(self, annotation: Any) -> Shape:
        annotation = self.resolve(annotation)
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if origin is Any or origin is object:
            return ANY
        if origin in SCALARS:
            rules = self._configured_rules(origin)
            return Constrained(SCALARS[origin], rules) if rules else SCALARS[origin]
        if origin is Annotated:
            info = FieldInfo.of(annotation)
            inner = self._annotated(info.annotation, info.metadata, None)
            return Described(inner, lambda writer: info.describe(inner.schema(writer)))
        if origin is Literal:
            return Choice(arguments)
        if origin is Union:
            members = [self.shape(member) for member in arguments if member is not NoneType]
            either = Either(members) if len(members) > 1 else members[0]
            return Nullable(either) if len(members) < len(arguments) else either
        if origin is tuple and arguments and arguments[-1] is not ...:
            return Positions([self.shape(item) for item in arguments])
        if origin is tuple or origin in _ITEMS:
            return Items(_ITEMS.get(origin, tuple), self.shape(arguments[0]) if arguments else ANY)
        if origin in _MAPPINGS:
            return Entries(*map(self.shape, arguments or (Any, Any)))
        return self._named(origin, tuple(map(self.resolve, arguments)))

    def _named(self, origin: Any, arguments: tuple[Any, ...]) -> Shape:
        if isinstance(origin, TypeAliasType):
            return _alias_shape(origin, arguments)
        if not isinstance(origin, type):
            raise UnsupportedType(f"{origin!r} is not a type; for a description, write Annotated[str, Field(...)]")
        cls: Any = origin
        if hasattr(cls, "__shape__"):
            return typing.cast(Shape, (cls[arguments] if arguments else cls).__shape__)
        if issubclass(origin, Enum):
            return Members(origin, as_values=bool(self.config.get("use_enum_values")))
        return _class_shape(cls, arguments)

    def _configured_rules(self, cls: type) -> dict[str, Any]:
        prefixed = {key[4:]: value for key, value in self.config.items() if key.startswith("str_") and cls is str}
        return prefixed | {"strict": True} if self.config.get("strict") else prefixed

    def _annotated(self, annotation: Any, metadata: list[Any], field_name: str | None) -> Shape:
        shape = self.shape(annotation)
        for item in metadata:
            if isinstance(item, Marker):
                shape = item.apply(shape, field_name)
            elif isinstance(item, FieldInfo) or type(item).__module__ == "annotated_types":
                nullable = isinstance(shape, Nullable)
                inner = _narrowed(shape.inner if isinstance(shape, Nullable) else shape, item)
                shape = Nullable(inner) if nullable else inner
        return shape


def _narrowed(shape: Shape, settings: Any) -> Shape:
    if (tag := getattr(settings, "discriminator", None)) and isinstance(shape, Either):
        shape = Tagged(shape.members, tag)
    rules = {name: limit for name in sorted(CONSTRAINTS) if (limit := getattr(settings, name, None)) is not None}
    return Constrained(shape, rules) if rules else shape


def is_typed_dict(cls: Any) -> bool:
    """Unlike `typing.is_typeddict`, this knows those of `typing_extensions` too."""
    return isinstance(cls, type) and hasattr(cls, "__required_keys__")


@cache
def _class_shape(cls: type, arguments: tuple[Any, ...]) -> Shape:
    if dataclasses.is_dataclass(cls):
        return _Dataclass(cls, arguments)
    if is_typed_dict(cls):
        return _TypedDict(cls, arguments)
    return _NamedTuple(cls, arguments) if issubclass(cls, tuple) and hasattr(cls, "_fields") else Instance(cls)


class _ClassRecord(Record):
    def __init__(self, cls: Any, arguments: tuple[Any, ...]) -> None:
        super().__init__(cls.__name__, getattr(cls, "__pydantic_config__", {}))
        self.cls = cls
        self.scope = Scope(self.config, {}, dict(zip(getattr(cls, "__parameters__", ()), arguments, strict=False)))

    def hints(self) -> dict[str, Any]:
        return typing.get_type_hints(self.cls, localns={self.title: self.cls}, include_extras=True)

    def schema(self, writer: SchemaWriter) -> Schema:
        return writer.refer(self, self.title, lambda: self.define(writer))

    def define(self, writer: SchemaWriter) -> Schema:
        return heading(self.cls) | super().schema(writer)


class _TypedDict(_ClassRecord):
    def find_members(self) -> list[Member]:
        members = []
        for name, hint in self.hints().items():
            members.append(member := self.scope.member(name, hint))
            # Under `from __future__ import annotations` the class itself does not see these qualifiers.
            member.required = {typing.Required: True, typing.NotRequired: False}.get(
                get_origin(hint), name in self.cls.__required_keys__
            )
        return members


class _Dataclass(_ClassRecord):
    def find_members(self) -> list[Member]:
        def default(field: dataclasses.Field[Any]) -> Any:
            if field.default_factory is not dataclasses.MISSING:
                return Field(default_factory=field.default_factory)
            return UNDEFINED if field.default is dataclasses.MISSING else field.default

        hints, members = self.hints(), []
        for field in dataclasses.fields(self.cls):
            members.append(member := self.scope.member(field.name, hints[field.name], default(field)))
            member.required &= field.init
        return members

    def validate(self, value: Any) -> Any:
        if self.fits(value):
            return value
        if not isinstance(value, Mapping):
            raise invalid("dataclass_type", f"Input should be a dictionary or an instance of {self.title}", value)
        fields = self.cls.__dataclass_fields__
        values = {name: item for name, item in self.read(value, set()).items() if fields[name].init}
        try:
            return self.cls(**values)
        except ValueError as error:
            raise invalid("value_error", f"Value error, {error}", value) from None

    def fits(self, value: Any) -> bool:
        return isinstance(value, self.cls)

    def dump(self, value: Any, options: Options) -> Any:
        if not self.fits(value):
            return dump(value, options)
        return self.dump_fields({name: getattr(value, name) for name in self.members}, options)


class _NamedTuple(_ClassRecord):
    def find_members(self) -> list[Member]:
        hints, defaults = self.hints(), self.cls._field_defaults
        return [
            self.scope.member(name, hints.get(name, Any), defaults.get(name, UNDEFINED)) for name in self.cls._fields
        ]

    def validate(self, value: Any) -> Any:
        if isinstance(value, list | tuple) and len(value) <= len(self.members):
            value = dict(zip(self.members, value, strict=False))
        return self.cls(**super().validate(value))

    def fits(self, value: Any) -> bool:
        return isinstance(value, self.cls)

    def define(self, writer: SchemaWriter) -> Schema:
        items = [field_schema(name, member, writer) for name, member in self.members.items()]
        least = sum(member.required for member in self.members.values())
        return {"maxItems": len(items), "minItems": least, "prefixItems": items, "type": "array"}


class _Alias(Shape):
    """A `type` statement, which may refer to itself."""

    def __init__(self, alias: TypeAliasType, arguments: tuple[Any, ...]) -> None:
        self.title = alias.__name__
        scope = Scope(type_arguments=dict(zip(alias.__type_params__, arguments, strict=False)))
        self._inner = cache(lambda: scope.shape(alias.__value__))

    def validate(self, value: Any) -> Any:
        return self._inner().validate(value)

    def fits(self, value: Any) -> bool:
        return self._inner().fits(value)

    def dump(self, value: Any, options: Options) -> Any:
        return self._inner().dump(value, options)

    def schema(self, writer: SchemaWriter) -> Schema:
        return writer.refer(self, self.title, lambda: self._inner().schema(writer))


_alias_shape = cache(_Alias)
