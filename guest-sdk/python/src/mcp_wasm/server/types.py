"""The MCP messages that a server's own code builds or reads: `mcp.types`."""

from typing import Annotated, Any, Literal

from ..models import AnyUrl, BaseModel, BeforeValidator, Field
from ..models.alias_generators import to_camel, to_snake

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603

Role = Literal["user", "assistant"]
LoggingLevel = Literal["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"]
_Uri = Annotated[str, BeforeValidator(lambda uri: str(uri) if isinstance(uri, AnyUrl) else uri)]


class MCPModel(BaseModel, alias_generator=to_camel, populate_by_name=True):
    meta: dict[str, Any] | None = Field(None, alias="_meta")

    def __getattr__(self, name: str) -> Any:
        """Version 1 of the SDK spells fields in camel case."""
        return super().__getattr__(name) if to_snake(name) not in vars(self) else vars(self)[to_snake(name)]


class ErrorData(MCPModel):
    code: int
    message: str
    data: Any = None


class Icon(MCPModel):
    src: str
    mime_type: str | None = None
    sizes: list[str] | None = None
    theme: str | None = None


class Annotations(MCPModel):
    audience: list[Role] | None = None
    priority: float | None = None
    last_modified: str | None = None


class ToolAnnotations(MCPModel):
    title: str | None = None
    read_only_hint: bool | None = None
    destructive_hint: bool | None = None
    idempotent_hint: bool | None = None
    open_world_hint: bool | None = None


class TextResourceContents(MCPModel):
    uri: _Uri
    mime_type: str | None = None
    text: str


class BlobResourceContents(MCPModel):
    uri: _Uri
    mime_type: str | None = None
    blob: str


class ContentBlock(MCPModel):
    annotations: Annotations | None = None


class TextContent(ContentBlock):
    type: Literal["text"] = "text"
    text: str


class ImageContent(ContentBlock):
    type: Literal["image"] = "image"
    data: str
    mime_type: str


class AudioContent(ContentBlock):
    type: Literal["audio"] = "audio"
    data: str
    mime_type: str


class EmbeddedResource(ContentBlock):
    type: Literal["resource"] = "resource"
    resource: TextResourceContents | BlobResourceContents


class ResourceLink(ContentBlock):
    type: Literal["resource_link"] = "resource_link"
    uri: _Uri
    name: str
    title: str | None = None
    description: str | None = None
    mime_type: str | None = None
    size: int | None = None
    icons: list[Icon] | None = None


AnyContent = TextContent | ImageContent | AudioContent | EmbeddedResource | ResourceLink


class CallToolResult(MCPModel):
    content: list[AnyContent]
    structured_content: Any = None
    is_error: bool = False


class PromptMessage(MCPModel):
    role: Role
    content: AnyContent


class PromptReference(MCPModel):
    type: Literal["ref/prompt"] = "ref/prompt"
    name: str


class ResourceTemplateReference(MCPModel):
    type: Literal["ref/resource"] = "ref/resource"
    uri: str


class CompletionArgument(MCPModel):
    name: str
    value: str


class CompletionContext(MCPModel):
    arguments: dict[str, str] | None = None


class CompleteRequestParams(MCPModel):
    ref: PromptReference | ResourceTemplateReference
    argument: CompletionArgument
    context: CompletionContext | None = None


class Completion(MCPModel):
    values: list[str]
    total: int | None = None
    has_more: bool | None = None


class SamplingMessage(PromptMessage):
    pass


class ModelHint(MCPModel):
    name: str | None = None


class ModelPreferences(MCPModel):
    hints: list[ModelHint] | None = None
    cost_priority: float | None = None
    speed_priority: float | None = None
    intelligence_priority: float | None = None


class CreateMessageResult(PromptMessage):
    model: str
    stop_reason: str | None = None


class Root(MCPModel):
    uri: AnyUrl
    name: str | None = None


class ListRootsResult(MCPModel):
    roots: list[Root]


class ElicitRequestFormParams(MCPModel):
    mode: Literal["form"] = "form"
    message: str
    requested_schema: dict[str, Any]


class ElicitRequestURLParams(MCPModel):
    mode: Literal["url"] = "url"
    message: str
    url: str
    elicitation_id: str | None = None


class ElicitRequest(MCPModel):
    method: Literal["elicitation/create"] = "elicitation/create"
    params: ElicitRequestFormParams | ElicitRequestURLParams


class ElicitResult(MCPModel):
    action: Literal["accept", "decline", "cancel"]
    content: dict[str, Any] | None = None


class InputRequiredResult(MCPModel):
    input_requests: dict[str, Any] | None = None
    request_state: str | None = None
