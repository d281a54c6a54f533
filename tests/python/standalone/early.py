"""A standalone tool whose top-level code needs nothing from outside, and so runs at build time."""

import os
import random

from _words import GREETING
from mcp.server import MCPServer
from mcp_wasm import instance

mcp = MCPServer()


@mcp.tool()
def greet(name: str) -> str:
    import shouting

    print("greeting", name)
    return f"{GREETING}, {shouting.shout(name)} {os.environ.get('MOOD')} {random.random()}"


@mcp.tool()
def ran_at_build_time() -> bool:
    return instance.baked is mcp


if __name__ == "__main__":
    mcp.run()
