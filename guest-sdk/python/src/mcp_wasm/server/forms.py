"""Elicitation forms, and the three ways in which a person can answer one."""

from dataclasses import dataclass
from typing import Any, TypeVar

from ..models.shape import Schema, SchemaWriter, Shape

T = TypeVar("T")


@dataclass
class AcceptedElicitation[T]:
    data: T
    action: str = "accept"


@dataclass
class DeclinedElicitation:
    action: str = "decline"
    data = None


@dataclass
class CancelledElicitation:
    action: str = "cancel"
    data = None


ElicitationResult = AcceptedElicitation[T] | DeclinedElicitation | CancelledElicitation


def form_schema(shape: Shape) -> Schema:
    """MCP allows a form only flat fields, with no references and no null."""
    schema = SchemaWriter(field_titles=True).document(shape)
    definitions = schema.pop("$defs", {})
    for name, field in schema["properties"].items():
        choices = [choice for choice in field.pop("anyOf", []) if choice != {"type": "null"}]
        if len(choices) == 1:
            field.update(choices[0])
        if field.get("default", True) is None:
            del field["default"]
        field.setdefault("title", name.title().replace("_", " "))
        _list_choices(field.get("items", field), definitions)
        offers_choices = field.get("items", {}).keys() & {"enum", "anyOf"}
        if field.get("type") not in ("string", "integer", "number", "boolean") and not offers_choices:
            raise TypeError(f"a form cannot ask for {name!r}; use str, int, float, bool or a choice of strings")
    return schema


def _list_choices(field: Schema, definitions: dict[str, Any]) -> None:
    if "$ref" in field:
        definition = definitions.get(field.pop("$ref").rpartition("/")[2], {})
        field.update({key: definition[key] for key in ("enum", "type") if key in definition})
    elif isinstance(field.get("const"), str):
        field["enum"] = [field["const"]]
