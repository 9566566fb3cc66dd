from mcp.server.fastmcp import FastMCP  # expect: stale-sdk-use

app = FastMCP("orchard", port=8100)  # expect: stale-sdk-use


@app.tool()
def ripe(tree: str) -> bool:
    return tree == "plum"
