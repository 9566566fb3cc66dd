"""The report's migration list, followed step by step on a small legacy server."""

import re
from functools import reduce

import httpx2
import pytest
from peers import loaded, outcome, serving_handler
from variants import FAULTS, HERE, edited, reported, source

LEGACY = (HERE / "unmigrated.py").read_text(encoding="utf-8")
DISCOVER = """\
    if method == "server/discover":
        capabilities = {"tools": {}, "resources": {}}
        return {"result": {"supportedVersions": ["2026-07-28"], "capabilities": capabilities}}
    if method == "tools/list":"""
VERSION = """\
        version = params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion")
        if version not in (None, "2026-07-28"):
            data = {"supported": ["2026-07-28"], "requested": version}
            error = {"code": -32022, "message": "Unsupported protocol version", "data": data}
            return self.reply(200, message, {"error": error})
        session = self"""
SESSIONLESS = """\
        if version:
            outcome = answer(method, params, version)
            return self.reply(200, message, outcome)
        session = self"""
KIND = """\
            if "result" in outcome:
                outcome["result"]["resultType"] = "complete"
            return self.reply(200, message, outcome)"""
HINTS = """= "complete"
                if method != "tools/call":
                    outcome["result"].update(ttlMs=0, cacheScope="private")"""
HEADERS = """\
        stated, name = self.headers["MCP-Protocol-Version"], self.headers.get("Mcp-Name", "")
        if name.startswith("=?base64?"):
            name = base64.b64decode(name[9:-2]).decode()
        if (version or stated == "2026-07-28") and (
            stated != version
            or self.headers["Mcp-Method"] != method
            or name != params.get("name", params.get("uri", ""))
        ):
            error = {"code": -32020, "message": "Header mismatch"}
            return self.reply(200, message, {"error": error})
        if version not in"""
STATUSES = {
    '200, message, {"error": error})\n        if version not': (
        '400, message, {"error": error})\n        if version not'
    ),
    '200, message, {"error": error})': '400, message, {"error": error})',
    "return self.reply(200, message, outcome)": (
        'is_unknown = outcome.get("error", {}).get("code") == -32601\n'
        "            return self.reply(404 if is_unknown else 200, message, outcome)"
    ),
}
# What a step says, what stands at its place, and the edits that follow it.
STEPS = [
    ("`server/discover`", '"initialize"', {'    if method == "tools/list":': DISCOVER}),
    ("-32022", '"initialize"', {"        session = self": VERSION}),
    (
        "without `Mcp-Session-Id`",
        "Mcp-Session-Id",
        {"        session = self": SESSIONLESS, "params):": "params, version=None):"},
    ),
    ("resultType", "tools/call", {"            return self.reply(200, message, outcome)": KIND}),
    ("`ttlMs`", "tools/list", {'= "complete"': HINTS}),
    ("-32602", "resources/read", {"-32002": '-32602 if version == "2026-07-28" else -32002'}),
    (
        "`Mcp-Method`",
        '"initialize"',
        {"        if version not in": HEADERS, "import json": "import base64\nimport json"},
    ),
    ("404", '"initialize"', STATUSES),
]
MIGRATED = reduce(edited, (edits for _, _, edits in STEPS), LEGACY)


def stages(project, text):
    """For each heading of the list, its rows as (the line of code, the instruction)."""
    project.write({"pyproject.toml": '[project]\nname = "app"\n', "app.py": text})
    project.run("report", "--output", "report.md")
    section = project.read("report.md").partition("\n## Migration\n")[2].partition("\n## ")[0]
    row = re.compile(r"At `app\.py:(\d+)`: (.*) \[Specification\]\(https://")
    return {
        part.partition("\n")[0]: [(text.split("\n")[int(n) - 1], do) for n, do in row.findall(part)]
        for part in section.split("\n### ")[1:]
    }


async def use(client):
    tools = [each.name for each in (await client.list_tools()).tools]
    count = (await client.call_tool("count")).content[0].text
    note = (await client.read_resource("note://café")).contents[0].text
    return client.protocol_version, tools, count, note


def test_the_list_has_each_step_in_order_and_at_its_place(project):
    (adding, additions), (removing, removals) = stages(project, LEGACY).items()
    assert (adding, removing[:11]) == ("Add, as a server over HTTP", "Then remove")
    for (line, instruction), (said, place, _) in zip(additions, STEPS, strict=True):
        assert said in instruction
        assert place in line
    assert [each.partition(".")[0] for _, each in removals] == [
        "Remove the initialize handshake",
        "Remove protocol sessions",
    ]
    assert "`report` lists 8 steps" in project.run("check").stdout


@pytest.mark.parametrize(
    ("text", "mode", "version"),
    [
        (LEGACY, "auto", "2025-11-25"),
        (MIGRATED, "auto", "2026-07-28"),
        (MIGRATED, "legacy", "2025-11-25"),
    ],
    ids=["before", "after", "after, with an old client"],
)
def test_the_steps_bring_the_sdk_into_modern_mode(text, mode, version):
    with serving_handler(loaded(text).Handler) as url:
        assert outcome(url, use, mode=mode) == (version, ["count"], "1", "Buy beans")


@pytest.mark.parametrize(
    ("method", "header", "version", "expected"),
    [
        ("tools/list", "tools/call", "2026-07-28", (400, -32020)),
        ("tools/list", "tools/list", "2099-01-01", (400, -32022)),
        ("tools/other", "tools/other", "2026-07-28", (404, -32601)),
    ],
)
def test_the_migrated_server_refuses_as_the_steps_say(method, header, version, expected):
    params = {"_meta": {"io.modelcontextprotocol/protocolVersion": version}}
    with serving_handler(loaded(MIGRATED).Handler) as url:
        reply = httpx2.post(
            url,
            json={"jsonrpc": "2.0", "id": 1, "method": method, "params": params},
            headers={"MCP-Protocol-Version": version, "Mcp-Method": header},
        )
    assert (reply.status_code, reply.json()["error"]["code"]) == expected


def test_the_migrated_server_is_clean_and_has_no_list(project):
    assert reported(project, MIGRATED) == set()
    assert stages(project, MIGRATED) == {}


def test_a_server_on_stdio_gets_no_step_about_headers(project):
    rows = stages(project, source("stdio_class_server"))["Add, as a server over stdio"]
    assert len(rows) == 4
    assert [each for _, each in rows if "Mcp-" in each or "status" in each] == []


def test_a_proxy_that_names_no_revision_is_told_what_to_pass_on(project):
    edits = FAULTS["headers-dropped"]["flask_proxy"] | {', "2026-07-28"': ""}
    [(line, instruction), _] = stages(project, source("flask_proxy", edits))[
        "Add, as a proxy over HTTP"
    ]
    assert "MCP-Protocol-Version" in line
    assert "`Mcp-Method`" in instruction
