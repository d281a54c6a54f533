"""Runs unchanged on the official SDK and on the host. The driver overwrites the edit's number."""

from mcp.server import MCPServer

mcp = MCPServer()


@mcp.tool()
def echo(text: str) -> str:
    """Return the text."""
    return text


@mcp.tool()
def version(text: str) -> str:
    """Say which edit this is."""
    return f"edit 000000: {text}"


@mcp.tool()
def primes(below: int) -> str:
    """Count the primes below a number."""
    count = 0
    for n in range(2, below):
        d = 2
        while d * d <= n and n % d:
            d += 1
        count += d * d > n
    return str(count)


if __name__ == "__main__":
    mcp.run()
