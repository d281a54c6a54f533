"""The component's exports. No exception may leave them: that would be a trap, and the script's globals lost."""

import base64
import json
from collections.abc import Callable
from functools import wraps
from typing import Any

from componentize_py_types import Err
from wit_world.exports import prompts, resources, tools

from . import instance, manifest
from .models.dumping import to_json
from .runtime.calls import InputNeeded, answer
from .runtime.explain import explain
from .runtime.text import well_formed
from .server import types
from .server.content import Content, Media, on_wire
from .server.errors import ResourceNotFoundError, ToolError
from .server.prompts import as_messages
from .server.server import MCPServer

# The host has checked the JSON, so `json.loads` would only add to each call's time.
_scan: Any = json.JSONDecoder().scan_once  # type: ignore[attr-defined]


def _fallible[T](export: Callable[..., T]) -> Callable[..., T]:
    """For an export that returns a WIT `result`."""

    @wraps(export)
    def guarded(*arguments: Any) -> T:
        try:
            return export(*arguments)
        except BaseException as error:
            message = well_formed(explain(error, instance.script))
        raise Err(message)

    return guarded


def _server(ctx: str) -> MCPServer:
    """A fresh instance of a standalone component is called without being described first."""
    return instance.running or instance.start(ctx)


def _result(ctx: str, start: Callable[[Any], Any], argument: Any) -> Any:
    value = answer(ctx, start, argument)
    if type(value) is types.InputRequiredResult:
        raise InputNeeded(on_wire(**value.input_requests or {}), value.request_state)
    return value


def _json(plain: Any) -> str:
    return well_formed(to_json(plain))


def _content(item: Content) -> tools.Content:
    if isinstance(item, str):
        return tools.Content_Text(well_formed(item))
    if isinstance(item, Media):
        return _media(item.kind, item.mime_type, item.read())
    block = on_wire(block=item)["block"]
    if block.keys() == {"type", "text"}:
        return _content(block["text"])
    if block.keys() == {"type", "data", "mimeType"}:
        return _media(block["type"], block["mimeType"], base64.b64decode(block["data"]))
    return tools.Content_Other(_json(block))


def _media(kind: str, mime_type: str, data: bytes) -> tools.Content:
    return (tools.Content_Image if kind == "image" else tools.Content_Audio)(tools.Media(well_formed(mime_type), data))


class Tools:
    @_fallible
    def describe(self, ctx: str) -> list[tools.Tool]:
        return [
            tools.Tool(well_formed(name), well_formed(tool.description), _json(tool.input_schema), _json(tool.extra))
            for name, tool in _server(ctx).tools.items()
        ]

    def call(self, name: str, args: str, ctx: str) -> tools.CallResult:
        try:
            if (tool := _server(ctx).tools.get(name)) is None:
                raise ToolError("the script has removed this tool")
            content, is_error, extra = tool.render(_result(ctx, tool.function.invoke, _scan(args.lstrip(), 0)[0]))
            return tools.CallResult([_content(item) for item in content], is_error, _json(extra) if extra else None)
        except InputNeeded as asking:
            return tools.CallResult([], False, _json(asking.extra))
        except BaseException as error:
            message = f"Error executing tool {name}: {explain(error, instance.script)}"
            return tools.CallResult([_content(message)], True, None)


class Manifest:
    def describe(self, ctx: str) -> str:
        return _json({"instance": "kept", "needs": manifest.declared})


class Resources:
    @_fallible
    def describe(self, ctx: str) -> str:
        return _json([resource.definition for resource in _server(ctx).resources.values()])

    @_fallible
    def read(self, uri: str, ctx: str) -> resources.ReadResult:
        facts = json.loads(ctx)
        resource = _server(ctx).resources[facts.get("template") or uri]
        try:
            found = resource.render(_result(ctx, resource.read, facts.get("variables") or {}))
        except InputNeeded as asking:
            return resources.ReadResult([], _json(asking.extra))
        except ResourceNotFoundError:
            return resources.ReadResult([], None)
        data = found.content
        body = resources.Body_Blob(data) if isinstance(data, bytes) else resources.Body_Text(well_formed(data))
        return resources.ReadResult([resources.Contents(uri, found.mime_type, body)], None)


class Prompts:
    @_fallible
    def describe(self, ctx: str) -> str:
        return _json([prompt.definition for prompt in _server(ctx).prompts.values()])

    @_fallible
    def get(self, name: str, args: str, ctx: str) -> prompts.PromptResult:
        prompt = _server(ctx).prompts[name]
        try:
            messages = as_messages(_result(ctx, prompt.function.invoke, json.loads(args)))
        except InputNeeded as asking:
            return prompts.PromptResult([], _json(asking.extra))
        extra = _json({"description": prompt.definition["description"]})
        return prompts.PromptResult([prompts.Message(role, _content(item)) for role, item in messages], extra)


class Completion:
    @_fallible
    def complete(self, request: str, ctx: str) -> list[str]:
        if (complete := _server(ctx).completer) is None:
            return []
        params = types.CompleteRequestParams.model_validate_json(request)
        completion = answer(ctx, lambda asked: complete(asked.ref, asked.argument, asked.context), params)
        values = [] if completion is None else types.Completion.model_validate(completion).values
        return [well_formed(value) for value in values]
