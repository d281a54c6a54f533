"""`Context`: a running call's way to its client."""

import json
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, get_args

from wit_world.imports import notify

from ..models import TypeAdapter, create_model
from ..models.alias_generators import to_camel
from ..models.annotations import Scope
from ..models.dumping import to_json, to_text
from ..models.records import Record
from ..runtime import calls
from ..runtime.text import well_formed
from .content import on_wire
from .errors import MCPError
from .forms import AcceptedElicitation, CancelledElicitation, DeclinedElicitation, ElicitationResult, form_schema
from .types import (
    INVALID_REQUEST,
    CreateMessageResult,
    ElicitResult,
    ListRootsResult,
    LoggingLevel,
    SamplingMessage,
    TextContent,
)

if TYPE_CHECKING:
    from .resources import ReadResourceContents
    from .server import MCPServer


class ServerSession:
    """`ctx.session`. Notices from a task that has outlived its call are dropped: they would reach another call."""

    def __init__(self, call: calls.Call) -> None:
        self._call = call

    async def report_progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        if self._call is calls.current:
            text = None if message is None else well_formed(str(message))
            notify.progress(float(progress), None if total is None else float(total), text)

    async def send_log_message(self, level: str, data: Any, logger: str | None = None, **ignored: Any) -> None:
        if level not in get_args(LoggingLevel):
            raise ValueError(f"{level!r} is not a log level; use one of {', '.join(get_args(LoggingLevel))}")
        if self._call is calls.current:
            notify.log(level, well_formed(to_json(json.loads(to_text(data)))))

    async def send_resource_updated(self, uri: Any) -> None:
        notify.resource_updated(well_formed(str(uri)))

    async def send_resource_list_changed(self) -> None:
        """The host lists a file's tools, resources and prompts once, as it loads, so no list changes."""

    send_tool_list_changed = send_prompt_list_changed = send_resource_list_changed

    async def elicit(self, **params: Any) -> ElicitResult:
        return ElicitResult.model_validate(await self._ask("elicitation/create", params))

    async def create_message(self, messages: list[Any], *, max_tokens: int, **params: Any) -> CreateMessageResult:
        params.pop("related_request_id", None)
        params |= {"messages": messages, "max_tokens": max_tokens}
        return CreateMessageResult.model_validate(await self._ask("sampling/createMessage", params))

    async def list_roots(self) -> ListRootsResult:
        return ListRootsResult.model_validate(await self._ask("roots/list", {}))

    async def _ask(self, method: str, params: dict[str, Any]) -> Any:
        if (feature := method.partition("/")[0]) not in self._call.facts.get("canAsk", ()):
            raise MCPError(INVALID_REQUEST, f"this client does not offer {feature}, so the tool cannot ask it")
        wire = on_wire(**{to_camel(name): part for name, part in params.items()})
        return await self._call.ask({"method": method, "params": wire})


class Context:
    """Passed to a function that has a parameter of this type."""

    def __init__(self, server: MCPServer) -> None:
        self.mcp_server = self.fastmcp = server
        self._call = calls.current
        self.session = ServerSession(self._call)

    def __class_getitem__(cls, arguments: Any) -> type:
        return cls

    @property
    def request_context(self) -> Any:
        return SimpleNamespace(
            lifespan_context=self.lifespan_context,
            session=self.session,
            request_id=self.request_id,
            request=None,
            meta=None,
        )

    @property
    def lifespan_context(self) -> Any:
        return self.mcp_server.lifespan_context

    @property
    def request_id(self) -> str:
        """Counts this instance's calls; the host keeps the client's own ids to itself."""
        return str(self._call.number)

    @property
    def client_id(self) -> str | None:
        """The token's subject, under OAuth."""
        return self._call.facts.get("caller")

    @property
    def timezone(self) -> str:
        """The host's IANA zone. The sandbox's own local time is UTC."""
        return str(self._call.facts.get("timezone", "UTC"))

    @property
    def request_state(self) -> str | None:
        return self._call.facts.get("requestState")

    @property
    def input_responses(self) -> dict[str, Any] | None:
        responses: TypeAdapter[Any] = TypeAdapter(
            dict[str, ElicitResult | CreateMessageResult | ListRootsResult] | None
        )
        return responses.validate_python(self._call.facts.get("inputResponses"))  # type: ignore[no-any-return]

    async def report_progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        await self.session.report_progress(progress, total, message)

    async def log(self, level: str, data: Any = None, *, message: Any = None, **ignored: Any) -> None:
        """Version 1 of the SDK calls the data `message`."""
        await self.session.send_log_message(level, message if data is None else data)

    async def debug(self, data: Any = None, **more: Any) -> None:
        await self.log("debug", data, **more)

    async def info(self, data: Any = None, **more: Any) -> None:
        await self.log("info", data, **more)

    async def warning(self, data: Any = None, **more: Any) -> None:
        await self.log("warning", data, **more)

    async def error(self, data: Any = None, **more: Any) -> None:
        await self.log("error", data, **more)

    async def notify_resource_updated(self, uri: Any) -> None:
        await self.session.send_resource_updated(uri)

    async def notify_resources_changed(self) -> None:
        await self.session.send_resource_list_changed()

    notify_tools_changed = notify_prompts_changed = notify_resources_changed

    async def read_resource(self, uri: Any) -> list[ReadResourceContents]:
        return await self.mcp_server.read_resource(uri)

    async def elicit(self, message: str, schema: Any = None, *, response_type: Any = None) -> ElicitationResult[Any]:
        """Waits for a person to fill in a form. Other calls run meanwhile.

        The `fastmcp` package calls the schema `response_type`, and takes a single value's type too.
        """
        wanted = schema or response_type or create_model("Confirmation")
        if is_single := not isinstance(Scope().shape(wanted), Record):
            wanted = create_model("Answer", value=wanted)
        form: TypeAdapter[Any] = TypeAdapter(wanted)
        answer = await self.session.elicit(mode="form", message=message, requested_schema=form_schema(form.shape))
        if answer.action != "accept":
            return _refusal(answer)
        data = form.validate_python(answer.content or {})
        return AcceptedElicitation(data.value if is_single else data)

    async def sample(self, messages: Any, *, max_tokens: int = 512, **params: Any) -> Any:
        """The `fastmcp` package's short way to ask the client's model. Returns the reply's content."""
        turns = [
            SamplingMessage(role="user", content=TextContent(text=turn)) if isinstance(turn, str) else turn
            for turn in ([messages] if isinstance(messages, str) else messages)
        ]
        return (await self.session.create_message(turns, max_tokens=max_tokens, **params)).content

    async def elicit_url(self, message: str, url: str, elicitation_id: str) -> ElicitationResult[None]:
        answer = await self.session.elicit(mode="url", message=message, url=url, elicitation_id=elicitation_id)
        return AcceptedElicitation(None) if answer.action == "accept" else _refusal(answer)


def _refusal(answer: ElicitResult) -> DeclinedElicitation | CancelledElicitation:
    return DeclinedElicitation() if answer.action == "decline" else CancelledElicitation()
