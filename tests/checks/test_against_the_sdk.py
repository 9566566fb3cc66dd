"""The official SDK's server, run in process, is the judge of what a request gets."""

import itertools
import runpy
import sys
from contextlib import suppress
from types import SimpleNamespace

import pytest
from mcp.server.mcpserver import MCPServer
from starlette.testclient import TestClient
from support import SAMPLES

ACCEPT = {"Accept": "application/json, text/event-stream"}
VERSION = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
METAS = [
    {},
    {"_meta": {VERSION: "2026-07-28"}},
    {"_meta": {CAPABILITIES: {}}},
    {"_meta": {"protocol-version": "2026-07-28", "client-capabilities": {}}},
    {"_meta": {VERSION: "2025-11-25", CAPABILITIES: {}}},
    {"_meta": {VERSION: "2026-07-28", CAPABILITIES: {}}},
    {VERSION: "2026-07-28", CAPABILITIES: {}},
]


@pytest.fixture(scope="module")
def post():
    server = MCPServer("judge")
    server.tool(name="echo")(lambda: "hello")
    with TestClient(server.streamable_http_app(), base_url="http://127.0.0.1:8000") as client:
        yield lambda body, headers: client.post("/mcp", json=body, headers=ACCEPT | headers)


def requests():
    methods = ["server/discover", "tools/list", "tools/call"]
    versions, names = [None, "2025-06-18", "2026-07-28"], [None, "other", "echo"]
    for method, version, mirror, name, meta in itertools.product(
        methods, versions, range(3), names, METAS
    ):
        stated = {
            "MCP-Protocol-Version": version,
            "Mcp-Method": [None, "prompts/list", method][mirror],
            "Mcp-Name": name,
        }
        params = meta | ({"name": "echo"} if method == "tools/call" else {})
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        is_meta_modern = "2026-07-28" in meta.get("_meta", {}).values()
        if method == "server/discover" or version == "2026-07-28" or is_meta_modern:
            yield body, {key: value for key, value in stated.items() if value}


def test_exactly_the_requests_that_get_no_modern_answer_are_reported(project, post):
    table = list(requests())
    calls = (f"httpx.post(URL, json={body}, headers={ACCEPT | headers})" for body, headers in table)
    project.write(
        {"client.py": "\n".join([*(f"def f(): {call}" for call in calls), "import httpx"])}
    )
    messages = {each.place.line: each.message for each in project.findings("incomplete-envelope")}
    assert 0 < len(messages) < len(table)
    for line, (body, headers) in enumerate(table, 1):
        reply, message = post(body, headers), messages.get(line)
        assert (message is None) == ("resultType" in reply.text), (body, headers)
        if message:
            code = reply.json()["error"]["code"]
            # With no session, the SDK's legacy lane answers -32600.
            assert ("legacy lane" if code == -32600 else str(code)) in message, (body, headers)


@pytest.mark.parametrize(
    ("sample", "sent"),
    [("stale-client", ["server/discover", "initialize"]), ("repaired-client", ["server/discover"])],
)
def test_only_the_stale_client_shakes_hands_after_a_rejection(post, sample, sent, monkeypatch):
    wire = runpy.run_path(SAMPLES / sample / "weather/wire.py") | {"MODERN_VERSION": "2099-01-01"}
    monkeypatch.setitem(sys.modules, "weather.wire", SimpleNamespace(**wire))
    client = runpy.run_path(SAMPLES / sample / "weather/client.py")
    methods = []

    def record(body, headers):
        methods.append(body["method"])
        reply = post(body, headers)
        return reply.json() if reply.is_error else {}

    with suppress(ConnectionError):
        client["connect"](record)
    assert methods == sent
