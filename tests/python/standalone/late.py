"""A standalone tool whose top-level code looks outside, and so must run in each instance."""

import os
import random
import time

from mcp.server import MCPServer

mcp = MCPServer()
MOOD = os.environ.get("MOOD")
DRAWN = random.random()
STARTED = time.time()


@mcp.tool()
def at_start() -> dict[str, str | float | None]:
    return {"mood": MOOD, "drawn": DRAWN, "started": STARTED}
