"""Runs the code that a test sends, which may `await`, and returns what it leaves in `result`."""

import ast
import inspect

from mcp.server import MCPServer

mcp = MCPServer()


@mcp.tool()
async def run(code: str):
    names = {}
    running = eval(compile(code, "<test>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
    if inspect.isawaitable(running):
        await running
    return {"result": names.get("result")}
