"""`TypeAdapter`: pydantic's ways in and out of a shape. `BaseModel` has the same ones under other names."""

import json
import sys
from typing import Any

from .annotations import Scope
from .dumping import Options, prune, to_json
from .errors import ValidationError, invalid
from .hooks import current
from .shape import Schema, SchemaWriter, Shape


class TypeAdapter[T]:
    def __init__(self, annotation: Any, *, config: dict[str, Any] | None = None) -> None:
        is_shape = isinstance(annotation, Shape)
        self.shape: Shape = (
            annotation if is_shape else Scope(config or {}, sys._getframe(1).f_globals).shape(annotation)
        )

    def validate_python(
        self, value: Any, *, context: Any = None, from_attributes: bool = False, by_name: bool = False
    ) -> Any:
        outer = current.context, current.from_attributes, current.by_name
        current.context, current.from_attributes, current.by_name = context, from_attributes, by_name
        try:
            return self.shape.validate(value)
        except ValidationError as error:
            error.title = self.shape.title
            raise
        finally:
            current.context, current.from_attributes, current.by_name = outer

    def validate_json(self, text: str | bytes, **settings: Any) -> Any:
        try:
            value = json.loads(text)
        except json.JSONDecodeError as cause:
            error = invalid("json_invalid", f"Invalid JSON: {cause}", text)
            error.title = self.shape.title
            raise error from None
        return self.validate_python(value, **settings)

    def dump_python(
        self, value: Any, *, mode: str = "python", include: Any = None, exclude: Any = None, **options: Any
    ) -> Any:
        return prune(self.shape.dump(value, Options(json=mode == "json", **options)), value, include, exclude)

    def dump_json(self, value: Any, *, indent: int | None = None, **options: Any) -> bytes:
        text = to_json(self.dump_python(value, mode="json", **options))
        return (text if indent is None else json.dumps(json.loads(text), indent=indent, ensure_ascii=False)).encode()

    def json_schema(self, *, by_alias: bool = True) -> Schema:
        return SchemaWriter(field_titles=True, by_alias=by_alias).document(self.shape)
