from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

mcp = MCPServer()


@mcp.tool()
def greet(name: str, times: int = 1) -> str:
    """Greet someone by name."""
    if times < 1:
        raise ToolError("times must be at least 1")
    return " ".join([f"Hello, {name}!"] * times)


if __name__ == "__main__":
    mcp.run()
