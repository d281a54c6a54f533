"""The tools that the behaviour tests expect of every SDK."""

import math
import os
import random
import urllib.request
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import Completion, ToolAnnotations
from mcp_wasm import store
from pydantic import BaseModel, Field

mcp = MCPServer()
calls = 0


@dataclass
class Point:
    x: float
    y: float


class Stats(BaseModel):
    count: int
    total: float


class Name(BaseModel):
    name: str


@mcp.tool(annotations=ToolAnnotations(read_only_hint=True))
def echo(text: Annotated[str, Field(description="The text to return.")]) -> str:
    """Return the text unchanged."""
    return text


@mcp.tool()
def add(a: int, b: int) -> int:
    """Add two whole numbers."""
    return a + b


@mcp.tool()
def greet(name: str, greeting: str = "Hello") -> str:
    """Greet someone."""
    return f"{greeting}, {name}!"


@mcp.tool()
def paint(colour: Literal["red", "green"]) -> str:
    """Name a colour."""
    return colour


@mcp.tool()
def stats(values: list[float]) -> Stats:
    """Count and sum numbers."""
    return Stats(count=len(values), total=sum(values))


@mcp.tool()
def distance(point: Point) -> float:
    """Measure from the origin."""
    return math.hypot(point.x, point.y)


@mcp.tool()
def refuse(reason: str) -> str:
    """Fail on purpose."""
    raise ToolError(reason)


@mcp.tool()
def crash() -> str:
    """Fail unexpectedly."""
    raise RuntimeError("boom")


@mcp.tool()
def pixel() -> Image:
    """Return an image."""
    return Image(data=b"\x89PNG", format="png")


@mcp.tool()
def chatter() -> str:
    """Print."""
    print("chatter on stdout")
    return "done"


@mcp.tool()
def count() -> int:
    """Count calls."""
    global calls
    calls += 1
    return calls


@mcp.tool(name="random")
def random_number() -> str:
    """Draw a number."""
    return str(random.random())


@mcp.tool()
def remember(key: str, value: str) -> str:
    """Store a value."""
    store[key] = value
    return "ok"


@mcp.tool()
def recall(key: str) -> str:
    """Fetch a stored value."""
    return store.get(key, "nothing")


@mcp.tool()
def read_text(path: str) -> str:
    """Read a file."""
    return Path(path).read_text()


@mcp.tool()
def write_text(path: str, text: str) -> str:
    """Write a file."""
    Path(path).write_text(text)
    return "ok"


@mcp.tool()
def variable(name: str) -> str:
    """Read an environment variable."""
    return os.environ.get(name, "unset")


@mcp.tool()
def download(url: str) -> str:
    """Fetch a URL."""
    with urllib.request.urlopen(url) as response:
        return response.read().decode()


@mcp.tool()
async def work(steps: int, ctx: Context) -> str:
    """Report progress."""
    for step in range(1, steps + 1):
        await ctx.report_progress(step, steps)
    await ctx.info("worked")
    return "done"


@mcp.tool()
async def ask_name(ctx: Context) -> str:
    """Ask for a name."""
    answer = await ctx.elicit("What is your name?", Name)
    return f"Hello, {answer.data.name}!" if answer.action == "accept" else "No name given."


@mcp.resource("behaviour://readme")
def readme() -> str:
    """Some text."""
    return "Read me."


@mcp.resource("behaviour://bytes", name="bytes", mime_type="application/octet-stream")
def some_bytes() -> bytes:
    """Some bytes."""
    return b"\x00\x01\xff"


@mcp.resource("behaviour://shout/{word}")
def shout(word: str) -> str:
    """A word in upper case."""
    return word.upper()


@mcp.prompt()
def review(title: str) -> str:
    """Ask for a review."""
    return f"Review {title}."


@mcp.completion()
async def complete(ref, argument, context) -> Completion:
    titles = ["alpha", "alps", "beta"] if argument.name == "title" else []
    return Completion(values=[title for title in titles if title.startswith(argument.value)])


if __name__ == "__main__":
    mcp.run()
