"""`check --fix` takes a server and a client from SDK 1 to SDK 2, which then judges the result."""

import json
import subprocess
import sys

import pytest

SERVER = """
    from mcp import McpError
    from mcp.server.fastmcp import FastMCP
    from mcp.types import ErrorData

    app = FastMCP("pantry")
    STOCK = {"rice": 4}


    @app.tool()
    def count(item: str) -> int:
        if item not in STOCK:
            raise McpError(ErrorData(code=-32602, message=f"no {item} here"))
        return STOCK[item]


    if __name__ == "__main__":
        app.run()
"""
CLIENT = """
    import asyncio
    import json
    import sys

    from mcp import ClientSession, McpError, StdioServerParameters
    from mcp.client.stdio import stdio_client


    async def main():
        server = StdioServerParameters(command=sys.executable, args=["server.py"])
        async with stdio_client(server) as (read, write), ClientSession(read, write) as session:
            greeting = await session.initialize()
            tool = (await session.list_tools()).tools[0]
            result = await session.call_tool("count", {"item": "rice"})
            report = {
                "server": greeting.serverInfo.name,
                "needs": tool.inputSchema["required"],
                "failed": result.isError,
                "answer": result.structuredContent,
                "relayed": {"jsonrpc": "2.0", "id": 1, "result": result.model_dump(mode="json")},
            }
            try:
                await session.call_tool("count", {"item": "tea"})
            except McpError as refusal:
                report["refusal"] = [refusal.error.code, refusal.error.message]
        json.dump(report, sys.stdout)


    asyncio.run(main())
"""


@pytest.fixture
def pantry(project):
    return project.write({"server.py": SERVER, "client.py": CLIENT})


def python(script):
    return subprocess.run(
        [sys.executable, script],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=120,
    )


@pytest.mark.parametrize("script", ["server.py", "client.py"])
def test_neither_starts_before_the_fix(pantry, script):
    assert "cannot import name 'McpError'" in python(script).stderr


def test_the_ported_client_calls_the_ported_server(pantry):
    pantry.run("check", "--fix")

    done = python("client.py")

    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    relayed = report.pop("relayed")["result"]
    assert report == {
        "server": "pantry",
        "needs": ["item"],
        "failed": False,
        "answer": {"result": 4},
        "refusal": [-32602, "no tea here"],
    }
    assert (relayed["isError"], relayed["structuredContent"]) == (False, {"result": 4})


def test_one_fix_leaves_nothing_to_find_or_to_change(pantry):
    assert {each.rule for each in pantry.findings("stale-sdk-use")} == {
        "mcp-2/server-module",
        "mcp-2/error-class",
        "mcp-2/error-constructor",
        "mcp-2/member",
        "mcp-2/dump-by-alias",
    }
    pantry.run("check", "--fix")
    ported = pantry.read("server.py"), pantry.read("client.py")

    assert pantry.findings("stale-sdk-use") == []
    pantry.run("check", "--fix")
    assert (pantry.read("server.py"), pantry.read("client.py")) == ported
