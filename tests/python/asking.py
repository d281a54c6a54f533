"""Calls that wait for a person, written for the `fastmcp` package."""

import asyncio

from fastmcp import Context, FastMCP

mcp = FastMCP("asking")
started = []
lock = asyncio.Lock()


@mcp.tool
async def ask(question: str, ctx: Context) -> str:
    started.append(question)
    answer = await ctx.elicit(question, response_type=str)
    return f"{question} {answer.data}"


@mcp.tool
async def ask_both(ctx: Context) -> list[int]:
    answers = await asyncio.gather(ctx.elicit("First?", int), ctx.elicit("Second?", int))
    return [answer.data for answer in answers]


@mcp.tool
async def ask_locked(ctx: Context) -> str:
    async with lock:
        return (await ctx.elicit("Sure?", bool)).action


@mcp.tool
async def rhyme(ctx: Context) -> str:
    return (await ctx.sample("A rhyme?")).text


@mcp.tool
def history() -> list[str]:
    return started
