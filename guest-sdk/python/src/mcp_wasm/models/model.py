"""`BaseModel`, as authors see it."""

import copy
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from types import GenericAlias
from typing import Any, ClassVar, Self, TypeVar

from .adapter import TypeAdapter
from .errors import ValidationError, invalid
from .fields import UNDEFINED, FieldInfo
from .hooks import current, run_validator
from .model_shape import ModelShape
from .shape import Schema


class _ModelFields:
    def __get__(self, instance: Any, owner: type[BaseModel]) -> dict[str, FieldInfo]:
        return {name: member.info for name, member in owner.__shape__.members.items()}


class BaseModel:
    __slots__ = ("__dict__", "__pydantic_extra__", "__pydantic_fields_set__", "__pydantic_private__")
    __shape__: ClassVar[ModelShape]
    __pydantic_extra__: dict[str, Any]
    __pydantic_fields_set__: set[str]
    __pydantic_private__: dict[str, Any]
    model_config: ClassVar[dict[str, Any]] = {}
    model_fields = _ModelFields()

    def __init_subclass__(cls, **settings: Any) -> None:
        super().__init_subclass__()
        config: dict[str, Any] = {}
        for base in reversed(cls.__mro__):
            config |= vars(base).get("model_config", {})
        if old_style := vars(cls).get("Config"):
            config |= {name: value for name, value in vars(old_style).items() if not name.startswith("_")}
        cls.model_config = config | settings
        # A class that is defined in a function may name that function's other classes in quotes.
        cls.__shape__ = ModelShape(cls, sys._getframe(1).f_locals if "<locals>" in cls.__qualname__ else {})

    def __class_getitem__(cls, arguments: Any) -> Any:
        arguments = arguments if isinstance(arguments, tuple) else (arguments,)
        unbound = any(isinstance(argument, TypeVar) for argument in arguments)
        return GenericAlias(cls, arguments) if unbound else _specialize(cls.__shape__, arguments)

    def __init__(self, /, **data: Any) -> None:
        self._build(data)

    def _build(self, given: Any) -> None:
        try:
            self.__shape__.build(self, given)
        except ValidationError as error:
            error.title, error.hides_input = type(self).__name__, bool(self.model_config.get("hide_input_in_errors"))
            raise

    def model_post_init(self, context: Any, /) -> None:
        """Runs once the fields are valid."""

    @classmethod
    def model_validate(cls, obj: Any, **settings: Any) -> Self:
        model: Self = TypeAdapter(cls.__shape__).validate_python(obj, **settings)
        return model

    @classmethod
    def model_validate_json(cls, json_data: str | bytes, **settings: Any) -> Self:
        model: Self = TypeAdapter(cls.__shape__).validate_json(json_data, **settings)
        return model

    @classmethod
    def model_construct(cls, **given: Any) -> Self:
        values, found = {}, set()
        for name, member in cls.__shape__.members.items():
            if (value := given.get(member.key, given.get(name, UNDEFINED))) is not UNDEFINED:
                values[name] = value
                found.add(name)
            elif not member.required:
                values[name] = member.info.make_default(values)
        model: Self = cls.__shape__.assemble(None, values, cls.__shape__.extras(given), found)
        return model

    @classmethod
    def model_json_schema(cls, by_alias: bool = True) -> Schema:
        return TypeAdapter(cls.__shape__).json_schema(by_alias=by_alias)

    @classmethod
    def model_rebuild(cls, **settings: Any) -> None:
        """Names in annotations are looked up at first use, so only the caller's local ones can be news."""
        cls.__shape__.local_names |= dict(sys._getframe(1).f_locals)

    def model_dump(self, **options: Any) -> Any:
        return TypeAdapter(self.__shape__).dump_python(self, **options)

    def model_dump_json(self, **options: Any) -> str:
        return TypeAdapter(self.__shape__).dump_json(self, **options).decode()

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        twin = copy.deepcopy(self) if deep else copy.copy(self)
        for name, value in (update or {}).items():
            twin._store(name, value)
        return twin

    @property
    def model_fields_set(self) -> set[str]:
        return self.__pydantic_fields_set__

    @property
    def model_extra(self) -> dict[str, Any] | None:
        return self.__pydantic_extra__ if self.model_config.get("extra") == "allow" else None

    def __getstate__(self) -> dict[str, Any]:
        return {slot: getattr(self, slot).copy() for slot in BaseModel.__slots__}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for slot, value in state.items():
            object.__setattr__(self, slot, value)

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("__"):
            for table in (self.__pydantic_private__, self.__pydantic_extra__):
                if name in table:
                    return table[name]
        # Raises the usual error, or again the one that a property raised.
        return object.__getattribute__(self, name)

    def __setattr__(self, name: str, value: Any) -> None:
        member, config = self.__shape__.members.get(name), self.model_config
        if name.startswith("_"):
            self.__pydantic_private__[name] = value
        elif isinstance(getattr(type(self), name, None), property):
            object.__setattr__(self, name, value)
        elif member is None and config.get("extra") != "allow":
            raise ValueError(f'"{type(self).__name__}" object has no field "{name}"')
        else:
            try:
                self._assign(name, value)
            except ValidationError as error:
                error.title = type(self).__name__
                raise

    def _assign(self, name: str, value: Any) -> None:
        member, config = self.__shape__.members.get(name), self.model_config
        checked = member and config.get("validate_assignment")
        try:
            if config.get("frozen"):
                raise invalid("frozen_instance", "Instance is frozen", value)
            if member and member.info.frozen:
                raise invalid("frozen_field", "Field is frozen", value)
            current.data = vars(self)
            self._store(name, member.shape.validate(value) if member and checked else value)
        except ValidationError as error:
            raise ValidationError(error.within(name)) from None
        for method, hook in self.__shape__.hooks_for("model_validator").items() if checked else ():
            if hook.mode == "after":
                run_validator(getattr(type(self), method), "plain", self, lambda model: model)

    def _store(self, name: str, value: Any) -> None:
        is_extra = name not in self.__shape__.members and self.model_extra is not None
        (self.__pydantic_extra__ if is_extra else vars(self))[name] = value
        self.__pydantic_fields_set__.add(name)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        yield from ((name, value) for name, value in vars(self).items() if name in self.__shape__.members)
        yield from self.__pydantic_extra__.items()

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, BaseModel):
            return NotImplemented
        return type(self) is type(other) and dict(BaseModel.__iter__(self)) == dict(BaseModel.__iter__(other))

    def __hash__(self) -> int:
        if not self.model_config.get("frozen"):
            raise TypeError(f"unhashable type: {type(self).__name__!r}")
        return hash(tuple(BaseModel.__iter__(self)))

    def _shown(self) -> list[str]:
        hidden = [name for name, info in self.model_fields.items() if not info.repr]
        computed = [(name, getattr(self, name)) for name in self.__shape__.hooks_for("computed")]
        return [f"{name}={value!r}" for name, value in (*BaseModel.__iter__(self), *computed) if name not in hidden]

    def __str__(self) -> str:
        return " ".join(self._shown())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(self._shown())})"


# Pydantic 1's names, which pydantic 2 still answers to.
for _old, _new in {
    "dict": "model_dump",
    "json": "model_dump_json",
    "copy": "model_copy",
    "parse_obj": "model_validate",
    "parse_raw": "model_validate_json",
    "schema": "model_json_schema",
}.items():
    setattr(BaseModel, _old, vars(BaseModel)[_new])
# These were for the type checker; each model's `get_type_hints` would go through them again.
BaseModel.__annotations__ = {}


@cache
def _specialize(shape: ModelShape, arguments: tuple[Any, ...]) -> Any:
    generic = shape.cls
    names = (argument.__name__ if isinstance(argument, type) else repr(argument) for argument in arguments)
    title = f"{generic.__name__}[{', '.join(names).replace('__main__.', '')}]"
    cls: Any = type(title, (generic,), {"__module__": generic.__module__})
    cls.__shape__.type_arguments |= zip(generic.__parameters__, arguments, strict=True)
    return cls


class RootModel[T](BaseModel):
    __pydantic_root_model__ = True
    root: T

    def __init__(self, /, root: Any = UNDEFINED, **data: Any) -> None:
        self._build(data if root is UNDEFINED else root)


def create_model(
    name: str, /, *, __base__: Any = BaseModel, __config__: Any = None, __doc__: str | None = None, **fields: Any
) -> type[BaseModel]:
    """Each field is a type, or a type and a default."""
    pairs = {key: field if isinstance(field, tuple) else (field, ...) for key, field in fields.items()}
    namespace = {key: default for key, (_, default) in pairs.items()}
    namespace["__annotations__"] = {key: annotation for key, (annotation, _) in pairs.items()}
    namespace |= {"model_config": __config__ or {}, "__doc__": __doc__, "__module__": "__main__"}
    return type(name, (__base__,), namespace)
