"""A server in the style of version 1 of the official SDK, with a main function and an HTTP client."""

import argparse
import logging
import os

import httpx
from dotenv import load_dotenv
from mcp.server.fastmcp import Context, FastMCP
from mcp.server.fastmcp.exceptions import ToolError
from mcp.shared.exceptions import McpError
from mcp.types import INVALID_PARAMS, ErrorData
from mcp_wasm import needs

load_dotenv()
needs("env", "WEATHER_URL", reason="Where the forecasts are")
needs("read", reason="Saved places")

mcp = FastMCP("weather", host="127.0.0.1", port=9000, dependencies=["httpx"])
units = {}


@mcp.tool(annotations={"readOnlyHint": True})
async def forecast(city: str, ctx: Context) -> str:
    """Get the forecast."""
    if not city:
        raise McpError(ErrorData(code=INVALID_PARAMS, message="name a city"))
    logging.info("looking up %s", city)
    await ctx.info(message="asking")
    async with httpx.AsyncClient(base_url=os.environ["WEATHER_URL"]) as client:
        response = await client.get("/forecast", params={"city": city}, timeout=30.0)
    if response.is_error:
        raise ToolError(f"the service answered {response.status_code}")
    return f"{response.json()['degrees']} {units['name']}"


@mcp.tool(task=True)
def survey() -> str:
    return "surveyed"


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--units", default="Celsius")
    units["name"] = parser.parse_args().units
    mcp.run(transport="stdio")
    units.clear()


if __name__ == "__main__":
    main()
