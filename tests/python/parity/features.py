"""Resources, prompts, completion, the lifespan, and all that a `Context` does."""

import asyncio
import warnings
from contextlib import asynccontextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Image, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ResourceNotFoundError, ToolError
from mcp.server.mcpserver.prompts import base
from mcp.types import Completion, PromptReference, SamplingMessage, TextContent
from pydantic import BaseModel, Field

warnings.simplefilter("ignore")
events = []


@dataclass
class State:
    calls: int


@asynccontextmanager
async def lifespan(server):
    await asyncio.sleep(0)
    events.append("lifespan")
    yield State(calls=0)


mcp = MCPServer("features", lifespan=lifespan)


@mcp.resource("config://app", title="Settings", mime_type="application/json")
def settings() -> dict:
    """The settings."""
    return {"theme": "dark"}


@mcp.resource("data://bytes", name="raw", mime_type="application/octet-stream")
async def some_bytes() -> bytes:
    return b"\x00\xff"


@mcp.resource("note://{title}/{page}")
def note(title: str, page: int) -> str:
    """One page."""
    if page > 9:
        raise ResourceNotFoundError("no such page")
    return f"{title}, page {page + 1}"


@mcp.resource("file://docs/{+path}")
def document(path: str) -> str:
    return path


@mcp.prompt(title="Review")
def review(code: Annotated[str, Field(description="What to review.")], depth: int = 1) -> str:
    """Asks for a review."""
    return f"Review {code} {depth + 1} times."


@mcp.prompt()
async def conversation():
    return [
        base.UserMessage("Hello"),
        base.AssistantMessage(Image(data=b"png")),
        {"role": "assistant", "content": {"type": "text", "text": "Hi"}},
        "Plain",
        7,
    ]


@mcp.completion()
async def complete(ref, argument, context):
    if isinstance(ref, PromptReference) and argument.name == "code":
        return Completion(values=[word for word in ("main", "make", "test") if word.startswith(argument.value)])
    return None


@mcp.tool()
async def work(ctx: Context[State], steps: int) -> str:
    for step in range(steps):
        await ctx.report_progress(step + 0.5, steps + 0.5, f"step {step}")
    await ctx.warning({"done": steps})
    state = ctx.request_context.lifespan_context
    state.calls += 1
    return f"call {state.calls} after {events}"


@mcp.tool()
async def own_resource(uri: str, ctx: Context) -> str:
    return repr([(item.content, item.mime_type) for item in await ctx.read_resource(uri)])


class Size(StrEnum):
    SMALL = "small"
    LARGE = "large"


class Booking(BaseModel):
    """A table."""

    guest_name: str = Field(description="Who comes.")
    seats: int = Field(2, ge=1)
    size: Size = Size.SMALL
    side: Literal["in", "out"] | None = None
    extras: list[Literal["cake", "wine"]] = []


@mcp.tool()
async def book(questions: list[str], ctx: Context) -> list[str]:
    events.append("asked")
    answers = [await ctx.elicit(question, Booking) for question in questions]
    return [repr(answer.data) if answer.action == "accept" else answer.action for answer in answers] + events


def ask_booking(question: str):
    return Elicit(question, Booking)


@mcp.tool()
def resolved(question: str, booking: Annotated[Booking, Resolve(ask_booking)]) -> str:
    return booking.guest_name


@mcp.tool()
def resolved_outcome(question: str, outcome: Annotated[ElicitationResult[Booking], Resolve(ask_booking)]) -> str:
    return outcome.action


@mcp.tool()
async def sample(ctx: Context) -> str:
    question = SamplingMessage(role="user", content=TextContent(type="text", text="A poem?"))
    reply = await ctx.session.create_message([question], max_tokens=9, system_prompt="Be brief.")
    roots = await ctx.session.list_roots()
    return f"{reply.content.text} by {reply.model} in {roots.roots[0].uri}"


@mcp.tool()
async def concurrently() -> list[str]:
    async def after(delay, word):
        await asyncio.sleep(delay)
        return word

    results = await asyncio.gather(after(0.02, "slow"), after(0, "quick"), asyncio.to_thread(str.upper, "thread"))
    try:
        await asyncio.wait_for(after(60, "never"), 0.01)
    except TimeoutError:
        results.append("wait_for")
    try:
        async with asyncio.timeout(0.01):
            await asyncio.Event().wait()
    except TimeoutError:
        results.append("timeout")
    queue = asyncio.Queue(maxsize=1)
    async with asyncio.TaskGroup() as group:
        for word in "ab":
            group.create_task(queue.put(word))
        results += [await queue.get(), await queue.get()]
    return results


@mcp.tool()
def own_loop() -> str:
    return asyncio.run(asyncio.sleep(0.001, "slept"))


@mcp.tool()
async def refuse_later() -> str:
    await asyncio.sleep(0.001)
    raise ToolError("too late")


ANSWERS = {
    "Yes?": {"action": "accept", "content": {"guest_name": "Ada", "size": "large"}},
    "No?": {"action": "decline"},
    "Gone?": {"action": "cancel"},
    "sampling/createMessage": {"role": "assistant", "content": {"type": "text", "text": "Roses"}, "model": "m"},
    "roots/list": {"roots": [{"uri": "file:///project"}]},
}
REQUESTS = [
    ("resources/read", {"uri": "config://app"}),
    ("resources/read", {"uri": "data://bytes"}),
    ("resources/read", {"uri": "note://my%20day/1"}),
    ("resources/read", {"uri": "note://a/10"}),
    ("resources/read", {"uri": "file://docs/a/b.txt"}),
    ("resources/read", {"uri": "file://docs/a/%2E%2E/%2E%2E/secret"}),
    ("prompts/get", {"name": "review", "arguments": {"code": "x", "depth": "2"}}),
    ("prompts/get", {"name": "conversation"}),
    (
        "completion/complete",
        {"ref": {"type": "ref/prompt", "name": "review"}, "argument": {"name": "code", "value": "ma"}},
    ),
]
CALLS = [
    ("work", {"steps": 2}),
    ("work", {"steps": 0}),
    ("own_resource", {"uri": "config://app"}),
    ("own_resource", {"uri": "note://a%2Fb/2"}),
    ("own_resource", {"uri": "none://a"}),
    ("book", {"questions": ["Yes?", "No?", "Gone?"]}),
    ("resolved", {"question": "Yes?"}),
    ("resolved", {"question": "No?"}),
    ("resolved_outcome", {"question": "No?"}),
    ("sample", {}),
    ("concurrently", {}),
    ("own_loop", {}),
    ("refuse_later", {}),
]

if __name__ == "__main__":
    events.append("main")
    mcp.run()
    events.append("after run")
