"""Whose object it is, which releases the project admits, and which guards make a use deliberate."""

import pytest

import auditor

OLD_IMPORT = "from mcp.server.fastmcp import FastMCP\n"
TOOL = "from mcp.types import Tool\n"


def manifest(*dependencies, more=""):
    return f'[project]\nname = "app"\nversion = "1"\ndependencies = {list(dependencies)}\n{more}'


def audit(project, code, *dependencies, **files):
    project.write({"pyproject.toml": manifest(*dependencies or ["mcp>=1.9"]), "app.py": code})
    return project.write(files).findings("stale-sdk-use")


def severities(findings):
    return [str(each.severity) for each in findings]


@pytest.mark.parametrize(
    ("dependencies", "severity"),
    [
        (["mcp>=1.9"], "error"),
        (["mcp>=2"], "error"),
        (["mcp>=1.9,<2"], "note"),
        (["fastmcp>=2.3"], "error"),
        (["mcp", "fastmcp<4"], "note"),
        (["requests"], "note"),
    ],
)
def test_the_range_decides_the_severity(project, dependencies, severity):
    assert severities(audit(project, OLD_IMPORT, *dependencies)) == [severity]


def test_a_finding_names_the_release_the_new_spelling_and_the_cap(project):
    (finding,) = audit(project, OLD_IMPORT)
    assert "mcp 2.0.0" in finding.message and "`mcp>=1.9`" in finding.message
    assert "`mcp.server.mcpserver.MCPServer`" in finding.advice and "`mcp<2`" in finding.advice


def test_no_cap_is_advised_under_a_floor(project):
    assert "cap" not in audit(project, OLD_IMPORT, "mcp>=2")[0].advice


@pytest.mark.parametrize(
    ("more", "severity"),
    [("", "warning"), ('[build-system]\nrequires = ["hatchling"]\n', "error")],
)
def test_a_lock_shelters_an_application_but_no_package(project, more, severity):
    lock = 'version = 1\n[[package]]\nname = "mcp"\nversion = "1.26.0"\n'
    files = {"pyproject.toml": manifest("mcp>=1.9", more=more), "uv.lock": lock}
    assert severities(audit(project, OLD_IMPORT, **files)) == [severity]


def test_an_undeclared_sdk_is_undecided(project):
    audit(project, OLD_IMPORT, "requests")
    assert auditor.audit(project.root).undecided == 1


def test_one_symbol_is_one_finding(project):
    code = TOOL + "def show(tool: Tool):\n    return tool.inputSchema\n"
    (finding,) = audit(project, code, **{"other.py": code})
    assert [each.path for each in (finding.place, *finding.related)] == ["app.py", "other.py"]


def test_an_object_is_followed_into_a_file_that_imports_no_sdk(project):
    code = """
        from mcp import ClientSession
        from views import show
        async def run(session: ClientSession):
            kept = {each.name: each for each in (await session.list_tools()).tools}
            return show(kept["a"])
    """
    found = audit(project, code, **{"views.py": "def show(it):\n    return it.inputSchema\n"})
    assert [(each.place.path, str(each.severity)) for each in found] == [("views.py", "error")]


def test_a_folder_named_like_the_sdk_is_not_the_sdk(project):
    files = {"app/tools/mcp/__init__.py": "", "app/tools/mcp/link.py": "from mcp import McpError\n"}
    assert severities(audit(project, "", **files)) == ["error"]


def test_a_read_that_fastmcp_bridges_is_a_note_and_an_assignment_is_not(project):
    code = f"import fastmcp\n{TOOL}def f(t: Tool):\n    t.outputSchema = t.inputSchema\n"
    assert severities(audit(project, code, "fastmcp>=3")) == ["error", "note"]


def test_an_object_of_unknown_origin_is_undecided(project):
    (finding,) = audit(project, TOOL + "def f(thing):\n    return thing.inputSchema\n")
    assert (str(finding.severity), auditor.audit(project.root).undecided) == ("note", 1)


SILENT = {
    "constructor keyword": TOOL + "Tool(name='a', inputSchema={'type': 'object'})",
    "dict key": TOOL + "def f(row):\n    return row['inputSchema']",
    "own class": TOOL + "class Row:\n    inputSchema = 1\nRow().inputSchema",
    "own model's field": """
        from mcp.types import Result
        class Pong(Result):
            echo: str
        Pong(echo="a")
    """,
    "old import first": """
        try:
            from mcp.server.fastmcp import FastMCP
        except ImportError:
            from mcp.server.mcpserver import MCPServer as FastMCP
    """,
    "flag of a probe": """
        from mcp.server import Server
        try:
            from mcp import MCPError
            IS_NEW = True
        except ImportError:
            IS_NEW = False
        def register(server: Server):
            server.list_tools()
        def build():
            if not IS_NEW:
                register(Server("a"))
    """,
    "version number": """
        from importlib.metadata import version
        if version("mcp").startswith("1."):
            from mcp import McpError
    """,
    "both spellings": TOOL
    + "def f(t: Tool):\n    return getattr(t, 'input_schema', 0) or getattr(t, 'inputSchema', 0)",
    "helper given both": """
        from mcp.types import Tool
        def field(item, *names):
            return next(getattr(item, each) for each in names if hasattr(item, each))
        def f(tool: Tool):
            return field(tool, "input_schema", "inputSchema")
    """,
    "new call after a TypeError": """
        from mcp import ClientSession
        async def f(session: ClientSession, cursor, params):
            try:
                return await session.list_tools(cursor)
            except TypeError:
                return await session.list_tools(params=params)
    """,
    "starred target": """
        from mcp.client.streamable_http import streamable_http_client
        async def f(url):
            async with streamable_http_client(url) as (read, write, *_):
                return read, write
    """,
    "member put back": """
        from mcp.server import Server
        server = Server("a")
        if not hasattr(Server, "request_context"):
            Server.request_context = property(lambda self: None)
        server.request_context
    """,
    "logged dump": TOOL + "def f(t: Tool, log):\n    log.info('%s', t.model_dump())",
    "both timeout codes": """
        from mcp.types import ErrorData
        def is_late(error: ErrorData):
            return error.code in (408, -32001)
    """,
}


@pytest.mark.parametrize("code", SILENT.values(), ids=SILENT)
def test_what_works_on_both_majors_is_silent(project, code):
    assert audit(project, code) == []


UNGUARDED = {
    "handler that gives up": """
        try:
            from mcp.server.fastmcp import FastMCP
        except ImportError:
            raise SystemExit("install mcp")
    """,
    "handler that leaves no server": """
        try:
            from mcp.server.fastmcp import FastMCP
        except ImportError:
            FastMCP = None
    """,
    "import in a function": "def f():\n    from mcp import McpError",
    "old spelling alone": TOOL + "def f(t: Tool):\n    return hasattr(t, 'inputSchema')",
    "name through a constant": TOOL
    + "KEY = 'inputSchema'\ndef f(t: Tool):\n    return getattr(t, KEY, None)",
    "dotted name": "import mcp\nmcp.McpError",
    "patched by name": "import mcp\nfrom unittest.mock import patch\npatch('mcp.shared.session.X')",
    "spread keywords": """
        from mcp import ClientSession
        async def f(session: ClientSession, cursor):
            options = {"cursor": cursor}
            return await session.list_tools(**options)
    """,
}


@pytest.mark.parametrize("code", UNGUARDED.values(), ids=UNGUARDED)
def test_what_only_looks_guarded_is_an_error(project, code):
    assert severities(audit(project, code)) == ["error"]


@pytest.mark.parametrize("suffix", ["md", "html"])
def test_the_report_lists_the_work_before_a_cap_is_lifted(project, suffix):
    audit(project, OLD_IMPORT, "mcp<2")
    project.run("report", "--output", f"audit.{suffix}")
    work = project.read(f"audit.{suffix}").partition("Before lifting the cap")[2]
    assert "mcp.server.mcpserver.MCPServer" in work.partition("The changelog")[0]


def test_an_object_is_known_among_very_many_collections(project):
    rows = " or ".join(f"[other.Kind{n}()]" for n in range(70))
    code = f"{TOOL}import other\ndef show():\n    tool = {rows} or Tool()\n"
    assert severities(audit(project, code + "    return tool.inputSchema\n")) == ["error"]
