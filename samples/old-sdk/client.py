from mcp import ClientSession
from mcp.types import Tool

try:
    from mcp import MCPError
except ImportError:
    from mcp import McpError as MCPError


def describe(name):
    return Tool(name=name, inputSchema={"type": "object"})


async def schemas(session: ClientSession):
    listing = await session.list_tools()
    return [tool.inputSchema for tool in listing.tools]  # expect: stale-sdk-use


async def succeeds(session: ClientSession, name):
    try:
        result = await session.call_tool(name, {})
    except MCPError:
        return False
    return not getattr(result, "isError", False)  # expect: stale-sdk-use
