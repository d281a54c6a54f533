"""Resources and resource templates."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate
from typing import Any
from urllib.parse import parse_qsl, unquote

from ..models.dumping import to_text
from .errors import ResourceNotFoundError
from .functions import Function

_EXPRESSION = re.compile(r"\{([+#./;?&]?)([^}]*)\}")


@dataclass(frozen=True)
class ResourceSecurity:
    """Variables often end up in paths, so by default one that would leave its folder matches nothing."""

    reject_path_traversal: bool = True
    reject_absolute_paths: bool = True
    reject_null_bytes: bool = True
    exempt_params: Collection[str] = ()

    def allows(self, name: str, value: str) -> bool:
        steps = ({"..": -1, ".": 0, "": 0}.get(part, 1) for part in re.split(r"[/\\]", value))
        return name in self.exempt_params or not (
            (self.reject_path_traversal and min(accumulate(steps)) < 0)
            or (self.reject_absolute_paths and re.match(r"[/\\]|[A-Za-z]:", value))
            or (self.reject_null_bytes and "\0" in value)
        )


@dataclass
class ReadResourceContents:
    content: str | bytes
    mime_type: str


class Resource:
    def __init__(self, uri: str, function: Function, details: dict[str, Any], security: ResourceSecurity) -> None:
        variables = {name.rstrip("*") for _, names in _EXPRESSION.findall(uri) for name in names.split(",")}
        if variables != set(function.members):
            raise ValueError(
                f"the variables of {uri!r} are {sorted(variables)}, but the parameters of {function.name} are "
                f"{sorted(function.members)}; make them the same"
            )
        self.uri = uri
        self.definition = {"uriTemplate" if variables else "uri": uri, "name": function.name, **details}
        self._function = function
        self._security = security

    def read(self, variables: dict[str, Any]) -> Any:
        """The function's result, which may be a coroutine."""
        for name, value in variables.items():
            if not all(self._security.allows(name, item) for item in (value if isinstance(value, list) else [value])):
                raise ResourceNotFoundError(f"{name!r} of {self.uri} would lead out of its folder")
        return self._function.invoke(variables)

    def render(self, value: Any) -> ReadResourceContents:
        body = value if isinstance(value, str | bytes) else to_text(value)
        return ReadResourceContents(body, self.definition["mimeType"])

    def match(self, uri: str) -> dict[str, str] | None:
        """For a script that reads its own resources; the host matches what clients ask for."""
        literal, *expressions = _EXPRESSION.split(self.uri)
        pattern, has_query = re.escape(literal), False
        for operator, name, literal in zip(expressions[::3], expressions[1::3], expressions[2::3], strict=True):
            if operator in ("?", "&"):
                has_query = True
            elif name.isidentifier():
                prefix = re.escape(operator.strip("+"))
                pattern += f"{prefix}(?P<{name}>{'.*' if operator in ('+', '#') else '[^/?#]*'})"
            pattern += re.escape(literal)
        path, _, query = uri.partition("?") if has_query else (uri, "", "")
        found = re.fullmatch(pattern, path)
        return found and dict(parse_qsl(query)) | {name: unquote(text) for name, text in found.groupdict().items()}
