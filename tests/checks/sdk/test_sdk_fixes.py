from textwrap import dedent

import pytest

TRANSPORT = """
    from mcp.client.streamable_http import {0}
    async def f(url):
        async with {0}({1}) as (read, write, {2}):
            return read, write
"""
DUMP = "from mcp.types import Tool\ndef f(t: Tool):\n    return t.model_dump({})\n"
SERVER = "from mcp.server.fastmcp import Context, FastMCP\napp = FastMCP({})\n"
FIELD = "from mcp.types import Tool\ndef f(t: Tool):\n    return t.inputSchema\n"


def fix(project, requirement, files, *paths):
    project.write({"requirements.txt": requirement, "pyproject.toml": "", **files})
    return project.run("check", "--fix", *paths).stderr


@pytest.mark.parametrize(
    ("requirement", "before", "after"),
    [
        ("mcp>=1.9", DUMP.format(""), DUMP.format("by_alias=True")),
        ("mcp>=1.9", DUMP.format("mode='json'"), DUMP.format("by_alias=True, mode='json'")),
        (
            "mcp>=1.24",
            TRANSPORT.format("streamablehttp_client", "url", "_"),
            TRANSPORT.format("streamable_http_client", "url", "*_"),
        ),
        (
            "fastmcp>=3",
            "from fastmcp.tools.tool import ToolResult\n",
            "from fastmcp.tools import ToolResult\n",
        ),
        ("mcp>=2", FIELD, FIELD.replace("inputSchema", "input_schema")),
        (
            "mcp>=2",
            SERVER.format("'a'"),
            "from mcp.server.mcpserver import Context, MCPServer\napp = MCPServer('a')\n",
        ),
        (
            "mcp>=2",
            "import mcp.server.fastmcp\nmcp.server.fastmcp.FastMCP()\n",
            "import mcp.server.mcpserver\nmcp.server.mcpserver.MCPServer()\n",
        ),
        (
            "mcp>=2",
            "from mcp import McpError\nclass MCPError: ...\nMcpError\n",
            "from mcp import MCPError as McpError\nclass MCPError: ...\nMcpError\n",
        ),
        (
            "mcp>=2",
            "from mcp import McpError\ndef f(data):\n    raise McpError(data)\n",
            "from mcp import MCPError\ndef f(data):\n    raise MCPError.from_error_data(data)\n",
        ),
    ],
)
def test_what_is_certain_is_ported(project, requirement, before, after):
    fix(project, requirement, {"app.py": before})
    assert project.read("app.py") == dedent(after).lstrip("\n")


@pytest.mark.parametrize(
    ("requirement", "code"),
    [
        ("mcp>=1.9", FIELD),
        ("mcp>=1.9", SERVER.format("'a'")),
        ("mcp<2", DUMP.format("")),
        ("mcp>=1.9", TRANSPORT.format("streamablehttp_client", "url", "*_")),
        ("mcp>=2", TRANSPORT.format("streamablehttp_client", "url, headers={}", "*_")),
        ("mcp>=2", TRANSPORT.format("streamable_http_client", "url", "get") + "    \n"),
        ("fastmcp>=3", "from fastmcp.tools.tool import ParsedFunction, Tool\n"),
    ],
)
def test_what_is_not_certain_is_left(project, requirement, code):
    code = code.replace("return read, write", "return get")
    fix(project, requirement, {"app.py": code})
    assert project.read("app.py") == dedent(code).lstrip("\n")


@pytest.mark.parametrize("arguments", ["'a', host='::'", "'a', 'Be brief.'"])
def test_a_break_behind_the_import_stops_every_rename(project, arguments):
    files = {"app.py": SERVER.format(arguments), "other.py": FIELD}
    assert "by hand" in fix(project, "mcp>=2", files)
    assert {name: project.read(name) for name in files} == files
    assert any("renames nothing until" in each.advice for each in project.findings())


def test_a_port_is_not_made_for_some_paths_alone(project):
    files = {"app.py": SERVER.format("'a'"), "other.py": FIELD}
    assert "all together or not at all" in fix(project, "mcp>=2", files, "app.py")
    assert {name: project.read(name) for name in files} == files


def test_a_name_that_another_file_takes_is_kept(project):
    files = {"sdk.py": "from mcp import McpError\n", "app.py": "from sdk import McpError\n"}
    fix(project, "mcp>=2", files)
    assert project.read("sdk.py") == "from mcp import MCPError as McpError\n"
    assert project.read("requirements.txt") == "mcp>=2"
