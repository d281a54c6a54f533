"""Prompts and their messages."""

from typing import Any

from ..models.dumping import to_text
from .content import Content, Media, on_wire
from .functions import Function
from .types import ContentBlock, PromptMessage, TextContent


class Message(PromptMessage):
    def __init__(self, content: Any, role: str = "user") -> None:
        if isinstance(content, str):
            content = TextContent(text=content)
        super().__init__(role=role, content=content.to_content() if isinstance(content, Media) else content)


class UserMessage(Message):
    pass


class AssistantMessage(Message):
    def __init__(self, content: Any, role: str = "assistant") -> None:
        super().__init__(content, role)


class Prompt:
    def __init__(self, function: Function, details: dict[str, Any]) -> None:
        self.function = function
        arguments = [
            on_wire(name=member.key, description=member.info.description, required=member.required)
            for member in function.members.values()
        ]
        self.definition = {"name": function.name, "arguments": arguments, **details}


def as_messages(value: Any) -> list[tuple[str, Content]]:
    """What a prompt's function returned, as roles and content."""
    messages = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, dict):
            item = Message(item.get("content"), item.get("role", "user"))
        elif not isinstance(item, PromptMessage):
            item = Message(item if isinstance(item, str | Media | ContentBlock) else to_text(item))
        messages.append((item.role, item.content))
    return messages
