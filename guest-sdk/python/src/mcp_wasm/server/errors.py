"""The official SDK's exceptions. Raising one is an ordinary failure, reported without a traceback."""

from typing import Any

from .types import ElicitRequestURLParams, ErrorData


class MCPServerError(Exception):
    pass


class ToolError(MCPServerError):
    pass


class PromptError(MCPServerError):
    pass


class ResourceError(MCPServerError):
    pass


class ResourceNotFoundError(ResourceError):
    pass


class MCPError(Exception):
    def __init__(self, code: int | ErrorData, message: str = "", data: Any = None) -> None:
        """Version 1 of the SDK passes an `ErrorData`."""
        self.error = code if isinstance(code, ErrorData) else ErrorData(code=code, message=message, data=data)
        self.code, self.message, self.data = self.error.code, self.error.message, self.error.data
        super().__init__(self.message)


class UrlElicitationRequiredError(ToolError):
    def __init__(self, elicitations: list[ElicitRequestURLParams], message: str | None = None) -> None:
        visits = [f"{visit.message}: {visit.url}" for visit in elicitations]
        super().__init__("\n".join([message or "URL elicitation required", *visits]))


McpError = MCPError
