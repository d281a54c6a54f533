"""The shape of a `BaseModel` class: its fields, settings and hooks, inherited ones included."""

import typing
from annotationlib import Format, get_annotations
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import Any, ClassVar, get_origin

from .annotations import Scope
from .dumping import Options, dump
from .errors import invalid
from .fields import UNDEFINED, FieldInfo, extended
from .hooks import Checked, Hook, PlainSerializer, current, run_validator
from .records import Member, Record, field_schema
from .scalars import heading
from .shape import Schema, SchemaWriter

_SETTINGS = frozenset(
    {
        "alias_generator",
        "arbitrary_types_allowed",
        "defer_build",
        "extra",
        "from_attributes",
        "frozen",
        "hide_input_in_errors",
        "json_encoders",
        "json_schema_extra",
        "populate_by_name",
        "protected_namespaces",
        "serialize_by_alias",
        "str_max_length",
        "str_min_length",
        "str_strip_whitespace",
        "str_to_lower",
        "str_to_upper",
        "strict",
        "title",
        "use_enum_values",
        "validate_assignment",
        "validate_by_alias",
        "validate_by_name",
        "validate_default",
    }
)
# Pydantic 2 only warns about these settings of pydantic 1.
_IGNORED_SETTINGS = frozenset({"allow_population_by_field_name", "orm_mode", "schema_extra"})


class ModelShape(Record):
    def __init__(self, cls: Any, local_names: Mapping[str, Any]) -> None:
        """Takes the fields' defaults out of `cls`, where they would show through a deleted attribute."""
        super().__init__(cls.__name__, cls.model_config)
        for name in self.config.keys() - _SETTINGS - _IGNORED_SETTINGS:
            raise TypeError(f"the pydantic setting {name!r} of {self.title} is not available in the sandbox; remove it")
        self.cls = cls
        self.local_names: dict[str, Any] = {}
        self.type_arguments: dict[Any, Any] = {}
        self.defaults: dict[str, Any] = {}
        self.private: dict[str, FieldInfo] = {}
        self.hooks: dict[str, Hook] = {}
        for base in reversed(cls.__mro__[1:]):
            if inherited := vars(base).get("__shape__"):
                for table in ("local_names", "type_arguments", "defaults", "private"):
                    getattr(self, table).update(getattr(inherited, table))
            self._find_hooks(base)
        self._find_hooks(cls)
        self.local_names |= {**local_names, cls.__name__: cls}
        self._take_defaults()

    def _find_hooks(self, cls: type) -> None:
        self.hooks |= {name: hook for name, hook in vars(cls).items() if isinstance(hook, Hook)}

    def _take_defaults(self) -> None:
        annotated = get_annotations(self.cls, format=Format.FORWARDREF)
        for name, value in list(vars(self.cls).items()):
            if isinstance(value, FieldInfo) and name not in annotated and not name.startswith("_"):
                raise TypeError(f"the field {self.title}.{name} needs a type, as in `{name}: str = Field(...)`")
        private = [name for name, value in vars(self.cls).items() if _is_private_data(name, value)]
        for name in dict.fromkeys([*annotated, *private]):
            if name == "model_config" or name.startswith("__") or _is_class_variable(annotated.get(name)):
                continue
            default = vars(self.cls).get(name, UNDEFINED)
            if default is not UNDEFINED:
                delattr(self.cls, name)
            if name.startswith("_"):
                self.private[name] = FieldInfo.of(Any, default)
            else:
                self.defaults[name] = default

    def find_members(self) -> list[Member]:
        nested = {name: value for name, value in vars(self.cls).items() if isinstance(value, type)}
        hints = typing.get_type_hints(self.cls, localns=self.local_names | nested, include_extras=True)
        scope = Scope(self.config, {}, self.type_arguments)
        members = [scope.member(name, hints[name], default) for name, default in self.defaults.items()]
        for name, hook in self.hooks.items():
            for field in set(hook.fields) - {"*", *self.defaults} if hook.settings.get("check_fields") else ():
                raise TypeError(f"the validator {self.title}.{name} names {field!r}, which is not a field")
            for member in members:
                if hook.covers("validator", member.name):
                    member.shape = Checked(member.shape, getattr(self.cls, name), hook.mode, member.name)
                    member.info.validate_default = member.info.validate_default or hook.settings.get("always")
        return members

    def hooks_for(self, role: str) -> dict[str, Hook]:
        return {name: hook for name, hook in self.hooks.items() if hook.role == role}

    @cached_property
    def is_root(self) -> bool:
        return getattr(self.cls, "__pydantic_root_model__", False)

    def validate(self, value: Any) -> Any:
        if not self.fits(value) and isinstance(value, dict) and self.cls.__init__.__module__ != _MODEL_MODULE:
            return self.cls(**value)
        return self.build(None, value)

    def build(self, instance: Any, given: Any) -> Any:
        """Runs the model's validators around filling `instance`, or a new one."""
        step: Callable[[Any], Any] = partial(self._fill, instance)
        for name, hook in self.hooks_for("model_validator").items():
            if hook.mode != "before":
                step = partial(run_validator, getattr(self.cls, name), hook.mode, inner=step)
        return step(given)

    def _fill(self, instance: Any, given: Any) -> Any:
        if instance is None and self.fits(given):
            return given
        for name, hook in reversed(self.hooks_for("model_validator").items()):
            if hook.mode == "before":
                given = run_validator(getattr(self.cls, name), "before", given, lambda value: value)
        found: set[str] = set()
        if self.is_root:
            values, extras = {"root": self.members["root"].shape.validate(given)}, {}
        else:
            given = self._as_mapping(given)
            values, extras = self.read(given, found), self.extras(given)
        return self.assemble(instance, values, extras, found | set(extras))

    def _as_mapping(self, given: Any) -> Mapping[str, Any]:
        if isinstance(given, Mapping):
            return given
        if (current.from_attributes or self.config.get("from_attributes")) and type(given).__module__ != "builtins":
            return {key: getattr(given, key) for key in self.keys if hasattr(given, key)}
        raise invalid("model_type", f"Input should be a valid dictionary or instance of {self.title}", given)

    def assemble(self, instance: Any, values: dict[str, Any], extras: dict[str, Any], found: set[str]) -> Any:
        instance = object.__new__(self.cls) if instance is None else instance
        private = {name: info.make_default({}) for name, info in self.private.items() if not info.is_required()}
        object.__setattr__(instance, "__dict__", values)
        object.__setattr__(instance, "__pydantic_fields_set__", found)
        object.__setattr__(instance, "__pydantic_extra__", extras)
        object.__setattr__(instance, "__pydantic_private__", private)
        instance.model_post_init(current.context)
        return instance

    def fits(self, value: Any) -> bool:
        return isinstance(value, self.cls)

    def dump(self, value: Any, options: Options) -> Any:
        if not self.fits(value):
            return dump(value, options)
        for name, hook in self.hooks_for("model_serializer").items():
            handler = [partial(self._dump_model, options=options)] if hook.mode == "wrap" else []
            return dump(getattr(value, name)(*handler), options)
        return self._dump_model(value, options)

    def _dump_model(self, model: Any, options: Options) -> Any:
        if self.is_root:
            return self.members["root"].shape.dump(model.root, options)
        values = {name: getattr(model, name) for name in model.model_fields_set} if options.exclude_unset else None
        data = self.dump_fields(vars(model) if values is None else values, options, model)
        others = dict(model.__pydantic_extra__)
        for name, hook in self.hooks_for("computed").items():
            alias = hook.settings.get("alias") or self.config.get("alias_generator", str)(name)
            others[alias if options.by_alias else name] = getattr(model, name)
        kept = {key: value for key, value in others.items() if value is not None or not options.exclude_none}
        return data | dump(kept, options) if kept else data

    def dump_field(self, member: Member, value: Any, options: Options, owner: Any) -> Any:
        for name, hook in self.hooks.items():
            if hook.covers("serializer", member.name):
                return PlainSerializer(getattr(owner, name), **hook.settings).run(member.shape, value, options)
        if options.json and (encode := self.config.get("json_encoders", {}).get(type(value))):
            return dump(encode(value), options)
        return member.shape.dump(value, options)

    def schema(self, writer: SchemaWriter) -> Schema:
        return writer.refer(self, self.title, lambda: self._define(writer))

    def _define(self, writer: SchemaWriter) -> Schema:
        body = field_schema("", self.members["root"], writer) if self.is_root else super().schema(writer)
        named = body | heading(self.cls) | {"title": self.config.get("title") or self.title}
        return extended(named, self.config.get("json_schema_extra"))


_MODEL_MODULE = f"{__package__}.model"


def _is_private_data(name: str, value: Any) -> bool:
    is_code = isinstance(value, type) or hasattr(value, "__get__")
    return name.startswith("_") and not (is_code or name.startswith("_abc_"))


def _is_class_variable(annotation: Any) -> bool:
    text = getattr(annotation, "__forward_arg__", annotation)
    if isinstance(text, str):
        return text.partition("[")[0].rpartition(".")[2] == "ClassVar"
    return annotation is ClassVar or get_origin(annotation) is ClassVar
