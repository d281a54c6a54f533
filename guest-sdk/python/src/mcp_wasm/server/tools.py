"""A tool: its definition, and its results, shaped as the official SDK shapes them."""

import inspect
import typing
from collections.abc import Sequence
from typing import Annotated, Any, Union, get_args, get_origin

from ..models import BaseModel, ValidationError, create_model
from ..models.annotations import Scope, is_typed_dict
from ..models.dumping import FOR_CLIENT, dump
from ..models.errors import UnsupportedType
from ..models.hooks import current
from ..models.records import Record
from ..models.shape import SchemaWriter
from .content import Content, Media, as_content, on_wire
from .errors import ToolError
from .functions import Function
from .types import CallToolResult, ContentBlock, InputRequiredResult

_BARE_COLLECTIONS = (dict, list, tuple, set, frozenset)


class Output:
    """The structured form of what a function returns."""

    def __init__(self, annotation: Any, scope: Scope) -> None:
        bare = _without_metadata(annotation)
        if bare is dict or (get_origin(bare) is dict and get_args(bare)[0] is str):
            self._wrapped, annotation = False, bare
        elif not isinstance(bare, type) or bare in (str, int, float, bool, bytes, type(None), *_BARE_COLLECTIONS):
            self._wrapped = True
        else:
            self._wrapped = False
            annotation = bare if issubclass(bare, BaseModel) or is_typed_dict(bare) else _model_like(bare)
        wrapper = Record("", {})
        wrapper.members = {"result": scope.member("result", annotation)}
        self._shape = wrapper.members["result"].shape
        self.schema = SchemaWriter().document(wrapper if self._wrapped else self._shape)

    def structure(self, value: Any) -> Any:
        current.by_name = True
        try:
            valid = self._shape.validate(value)
        except ValidationError as error:
            error.title, error.hides_input = self._shape.title, True
            raise ToolError(f"the result does not match the function's return type: {error}") from None
        finally:
            current.by_name = False
        if self._wrapped:
            return {"result": self._shape.dump(valid, FOR_CLIENT)}
        # A model that is the whole result keeps the fields of its own class.
        return dump(valid, FOR_CLIENT) if isinstance(valid, BaseModel) else self._shape.dump(valid, FOR_CLIENT)


class Tool:
    def __init__(self, function: Function, description: str, extra: dict[str, Any], structured: bool | None) -> None:
        self.function = function
        self.description = description
        try:
            self.input_schema = SchemaWriter().document(function)
        except UnsupportedType as error:
            raise TypeError(f"a parameter of the tool {function.name!r} cannot come from a client: {error}") from None
        self._output = None if structured is False else _output_of(function, forced=bool(structured))
        if structured and not self._output:
            raise TypeError(f"structured_output=True needs a return type with a JSON Schema; give {function.name} one")
        self.extra = extra | on_wire(outputSchema=self._output and self._output.schema)

    def render(self, value: Any) -> tuple[Sequence[Content], bool, dict[str, Any] | None]:
        """The result's content, whether it is an error, and its further keys."""
        if type(value) is not str and isinstance(value, CallToolResult):
            extra = {"structuredContent": dump(value.structured_content, FOR_CLIENT), "_meta": value.meta}
            return value.content, value.is_error, on_wire(**extra)
        content = as_content(value)
        if self._output is None:
            return content, False, None
        if not content and value in ([], ()):
            content = ["[]"]
        return content, False, {"structuredContent": self._output.structure(value)}


def _output_of(function: Function, *, forced: bool) -> Output | None:
    if function.returns is inspect.Signature.empty:
        return None
    annotation = function.scope.resolve(function.returns)
    if get_origin(annotation) is Union:
        data = tuple(member for member in get_args(annotation) if member is not InputRequiredResult)
        annotation = Union[data]  # noqa: UP007
    bare = _without_metadata(annotation)
    if bare is CallToolResult and annotation is not bare:
        annotation = bare = get_args(annotation)[1]
    if bare in (CallToolResult, InputRequiredResult) or (
        not forced and (bare in _BARE_COLLECTIONS or _is_content(bare))
    ):
        return None
    try:
        return Output(annotation, function.scope)
    except UnsupportedType:
        return None


def _without_metadata(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _is_content(annotation: Any) -> bool:
    if get_origin(annotation) in (Annotated, Union, list, tuple, Sequence):
        return any(map(_is_content, get_args(annotation)))
    return isinstance(annotation, type) and issubclass(annotation, Media | ContentBlock)


def _model_like(cls: type) -> type[BaseModel]:
    """A model that reads the annotated attributes of a dataclass or any other class."""
    hints = {name: hint for name, hint in typing.get_type_hints(cls).items() if not name.startswith("_")}
    if not hints:
        raise UnsupportedType(f"{cls.__name__} has no annotated attributes")
    defaults = {name: getattr(cls, name, ...) for name in hints}
    # What a class with slots, or a named tuple, has under a field's name is not a default.
    fields: dict[str, Any] = {
        name: (hint, ... if inspect.isdatadescriptor(defaults[name]) else defaults[name])
        for name, hint in hints.items()
    }
    return create_model(cls.__name__, __config__={"from_attributes": True}, **fields)
