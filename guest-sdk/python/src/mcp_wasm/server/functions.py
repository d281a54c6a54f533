"""Calls an author's function with checked arguments, its `Context`, and what its resolvers supply."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin

from ..models import ValidationError, WithJsonSchema
from ..models.annotations import Scope
from ..models.fields import UNDEFINED
from ..models.records import Record
from .context import Context
from .errors import ToolError
from .forms import AcceptedElicitation

if TYPE_CHECKING:
    from .server import MCPServer

# The official SDK advertises a string, and takes anything.
_UNANNOTATED = Annotated[Any, WithJsonSchema({"type": "string"})]


@dataclass(frozen=True)
class Resolve:
    """In `Annotated`, fills a parameter by calling `fn`, which may return `Elicit`, `Sample` or `ListRoots`."""

    fn: Callable[..., Any]


@dataclass
class Elicit:
    message: str
    schema: Any

    def __class_getitem__(cls, schema: Any) -> type:
        return cls


class Sample:
    def __init__(self, messages: list[Any], **params: Any) -> None:
        self.messages = messages
        self.params = params


class ListRoots:
    pass


class Function(Record):
    """Its members are the parameters that the client supplies."""

    def __init__(self, server: MCPServer, function: Callable[..., Any], name: str | None) -> None:
        self.name = name or function.__name__
        if self.name == "<lambda>":
            raise ValueError("a lambda needs a name; pass name=...")
        super().__init__(f"{getattr(function, '__name__', name)}Arguments", {})
        self.function = function
        self.scope = Scope(names=getattr(inspect.unwrap(function), "__globals__", {}))
        self._server = server
        self._context_parameters: list[str] = []
        self._resolvers: dict[str, tuple[Function, bool]] = {}
        signature = inspect.signature(function)
        self.returns = signature.return_annotation
        self.members = {}
        for parameter in signature.parameters.values():
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                self._add(parameter)

    def _add(self, parameter: inspect.Parameter) -> None:
        name = parameter.name
        annotation = (
            _UNANNOTATED if parameter.annotation is parameter.empty else self.scope.resolve(parameter.annotation)
        )
        parts = (annotation, *get_args(annotation))
        if any(isinstance(part, type) and issubclass(part, Context) for part in parts):
            self._context_parameters.append(name)
        elif resolver := next((part for part in parts if isinstance(part, Resolve)), None):
            outcomes = (parts[1], *get_args(parts[1]))
            wants_outcome = any((get_origin(part) or part) is AcceptedElicitation for part in outcomes)
            self._resolvers[name] = Function(self._server, resolver.fn, name), wants_outcome
        else:
            default = UNDEFINED if parameter.default is parameter.empty else parameter.default
            self.members[name] = self.scope.member(name, annotation, default)

    def invoke(self, given: dict[str, Any]) -> Any:
        """The function's result, which may be a coroutine."""
        try:
            arguments = self.read(given, set())
        except ValidationError as error:
            error.title, error.hides_input = self.title, True
            raise ToolError(str(error)) from None
        if self._resolvers:
            return self._resolve_and_call(arguments, {})
        for name in self._context_parameters:
            arguments[name] = Context(self._server)
        return self.function(**arguments)

    async def _resolve_and_call(self, valid: dict[str, Any], resolved: dict[Any, Any]) -> Any:
        """`resolved` holds each resolver's outcome, so that one which several others need runs once."""
        context = Context(self._server)
        arguments = {name: valid[name] for name in self.members if name in valid}
        arguments |= dict.fromkeys(self._context_parameters, context)
        for name, (resolver, wants_outcome) in self._resolvers.items():
            if resolver.function not in resolved:
                resolved[resolver.function] = await _fulfil(await resolver._resolve_and_call(valid, resolved), context)
            outcome = resolved[resolver.function]
            if outcome.action != "accept" and not wants_outcome:
                raise ToolError(f"Resolver for parameter {name!r} could not resolve: elicitation was {outcome.action}")
            arguments[name] = outcome if wants_outcome else outcome.data
        return await settled(self.function(**arguments))


async def _fulfil(value: Any, context: Context) -> Any:
    if isinstance(value, Elicit):
        return await context.elicit(value.message, value.schema)
    if isinstance(value, Sample):
        value = await context.session.create_message(value.messages, **value.params)
    elif isinstance(value, ListRoots):
        value = await context.session.list_roots()
    return AcceptedElicitation(value)


async def settled(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
