"""One cause is one finding, and its message says what the code does."""

import pytest

CAPABILITIES = "'io.modelcontextprotocol/clientCapabilities': {}"
NO_SDK = {"pyproject.toml": "[project]\nname = 'app'"}
VERSION = "'io.modelcontextprotocol/protocolVersion': '2026-07-28'"
SERVER_MODELS = """
from pydantic import BaseModel, Field

VERSION = "2026-07-28"

class Discovered(BaseModel):
    result_type: str = Field("complete", serialization_alias="{kind}")
    ttl_ms: int = Field(0, serialization_alias="ttlMs")
    cache_scope: str = Field("private", serialization_alias="cacheScope")
    versions: list = Field([VERSION], serialization_alias="supportedVersions")
    capabilities: dict = Field({{}})

def handle(method):
    if method == "server/discover":
        return Discovered().model_dump(by_alias=True)
"""
TRANSPORT = """
from base64 import b64encode

META = {{
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {{}},
}}

class Transport:
    def __init__(self, version):
        self.version = version

    def stamp(self, request):
        request.meta = META

    def headers(self, request):
        name = "=?base64?" + b64encode(request.name.encode()).decode() + "?="
        found = {{"MCP-Protocol-Version": self.version, "Mcp-Name": name}}
        found["{header}"] = request.method
        return found
"""


def test_a_misspelled_key_in_a_shared_constant_is_blamed_once(project):
    requests = "".join(
        f"def ask_{at}(wire):\n"
        f"    wire.send({{'jsonrpc': '2.0', 'id': {at}, 'method': 'tools/list',"
        " 'params': {'_meta': META}})\n"
        for at in range(15)
    )
    meta = f"META = {{{VERSION}, 'io.modelcontextprotocol/client-capabilities': {{}}}}\n"
    project.write(NO_SDK | {"client.py": meta + requests})
    [misspelling] = project.findings("unknown-meta-key")
    [lapse] = project.findings("incomplete-envelope")
    assert misspelling.place.line == 1
    assert {each.line for each in (lapse.place, *lapse.related)} >= set(range(3, 32, 2))


def test_a_fallback_on_the_text_of_an_error_is_described_as_one(project):
    source = """
from mcp import ClientSession

async def connect(session: ClientSession):
    try:
        return await session.discover()
    except Exception as error:
        if "not found" not in str(error):
            raise
    return await session.initialize()
"""
    [finding] = project.write(NO_SDK | {"client.py": source}).findings("unsafe-fallback")
    assert '"not found"' in finding.message
    assert "-32601" not in finding.message


def test_a_field_that_no_model_names_is_missing(project):
    project.write(NO_SDK | {"server.py": SERVER_MODELS.format(kind="outcome")})
    [finding] = project.findings("missing-result-field")
    assert "has no `resultType`" in finding.message


def test_a_field_that_a_model_names_is_there(project):
    project.write(NO_SDK | {"server.py": SERVER_MODELS.format(kind="resultType")})
    assert project.findings("missing-result-field") == []


def test_a_transport_that_writes_one_modern_header_needs_the_others(project):
    project.write(NO_SDK | {"transport.py": TRANSPORT.format(header="X-Verb")})
    [finding] = project.findings("incomplete-envelope")
    assert "has no Mcp-Method header" in finding.message


def test_a_transport_with_every_header_is_left_alone(project):
    project.write(NO_SDK | {"transport.py": TRANSPORT.format(header="Mcp-Method")})
    assert project.findings("incomplete-envelope") == []


def test_a_request_builder_that_vets_its_method_answers_nothing(project):
    source = """
def build(method, params):
    if method not in ("server/discover", "tools/list"):
        raise ValueError(method)
    return {"jsonrpc": "2.0", "method": method, "params": params}, {"Accept": "*/*"}

VERSION = "2026-07-28"
"""
    assert project.write(NO_SDK | {"client.py": source}).findings("missing-result-field") == []


def test_a_probe_and_a_handshake_with_no_common_caller_are_undecided(project):
    source = """
class Client:
    def probe(self):
        self.is_old = "error" in self.wire.send("server/discover")

    def start(self):
        if self.is_old:
            self.wire.send("initialize")
"""
    [note] = project.write(NO_SDK | {"client.py": source}).findings("negotiation-branch")
    assert note.place.line == 7
    assert "could not be decided" in note.message


def test_a_default_that_is_compared_with_another_method_is_not_served(project):
    source = """
class Ping:
    method = "resources/subscribe"

def handle(message: Ping):
    if message.method == "tools/list":
        return {"tools": []}
"""
    assert project.write({"server.py": source}).findings("removed-feature") == []


@pytest.mark.parametrize(("more", "count"), [("", 1), (f", {CAPABILITIES}", 0)])
def test_a_test_that_expects_half_an_envelope_to_succeed_is_reported(project, more, count):
    source = f"""
from server import handle

def test_tools():
    meta = {{{VERSION}{more}}}
    params = {{"_meta": meta}}
    reply = handle({{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": params}})
    assert reply["result"]
"""
    server = "VERSION = '2026-07-28'\ndef handle(message):\n    return message"
    project.write(NO_SDK | {"server.py": server, "tests/test_server.py": source})
    assert len(project.findings("incomplete-envelope")) == count


def test_a_handshake_is_not_modern_because_its_transport_may_stamp_it(project):
    source = f"""
import httpx

OLD = "2025-11-25"

class Client:
    def stamped(self, body):
        if not self.speaks_per_request():
            return body
        body["params"]["_meta"] = {{{VERSION}, {CAPABILITIES}}}
        return body

    def start(self):
        body = {{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {{}}}}
        return httpx.post(self.url, json=self.stamped(body))
"""
    findings = project.write(NO_SDK | {"client.py": source}).findings("removed-feature")
    assert [str(each.severity) for each in findings] == ["note"]


def test_headers_that_a_comprehension_copies_keep_their_own_values(project):
    code = """
    import httpx

    def ask(url):
        meta = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {"_meta": meta}}
        given = {
            "MCP-Protocol-Version": "2026-07-28",
            "Accept": "application/json, text/event-stream",
            "Mcp-Method": "%s",
        }
        return httpx.post(url, json=body, headers={k.lower(): v for k, v in given.items()})
    """
    assert project.write({"a.py": code % "tools/list"}).found() == []
    [finding] = project.write({"a.py": code % "tools/call"}).findings("incomplete-envelope")
    assert "has tools/call in Mcp-Method but tools/list in its body, so" in finding.message
