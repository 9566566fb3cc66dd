"""What a project claims, and what its author means to happen."""

import pytest

VERSION = '"io.modelcontextprotocol/protocolVersion": "2026-07-28"'
CAPABILITIES = '"io.modelcontextprotocol/clientCapabilities": {}'


@pytest.fixture(autouse=True)
def no_sdk(project):
    project.write({"pyproject.toml": '[project]\nname = "mcp-kiln"\n'})


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("not isinstance(who, dict)", ["gate.py:11 provisional-value"]),
        ("who is None", ["gate.py:11 provisional-value"]),
        ("not who or not abilities", ["gate.py:11 provisional-value"]),
        ("who is not None and not isinstance(who, dict)", []),
        ("who is None and abilities is None", []),
    ],
)
def test_an_optional_key_is_demanded_where_its_absence_alone_is_refused(project, test, expected):
    source = f"""
        def parts(meta):
            if meta is None:
                return None, None
            return (
                meta.get("io.modelcontextprotocol/clientInfo"),
                meta.get("io.modelcontextprotocol/clientCapabilities"),
            )

        def admit(meta):
            who, abilities = parts(meta)
            if {test}:
                raise ValueError("bad metadata")
        """
    assert project.write({"gate.py": source}).found("provisional-value") == expected


@pytest.mark.parametrize(("newest", "is_stale"), [("2026-07-28", True), ("2025-11-25", False)])
def test_a_server_claims_the_versions_that_its_helper_in_another_file_agrees_on(
    project, newest, is_stale
):
    versions = f"""
        KNOWN = ("2025-06-18", "{newest}")

        def agree(wanted):
            return wanted if wanted in KNOWN else "2025-06-18"
        """
    server = """
        from versions import agree

        def answer(message):
            if message["method"] == "initialize":
                result = {"protocolVersion": agree(message["params"]["protocolVersion"])}
            elif message["method"] == "tools/list":
                result = {"tools": []}
            return {"jsonrpc": "2.0", "id": message["id"], "result": result}
        """
    project.write({"versions.py": versions, "server.py": server})
    checks = "wrong-lane", "missing-result-field", "missing-requirement"
    assert {each.check for each in project.findings(*checks)} == set(checks * is_stale)


def test_a_method_name_without_a_version_leaves_a_project_with_its_migration_list(project):
    source = """
        def answer(method):
            if method == "initialize":
                return {"protocolVersion": "2024-11-05"}
            return {"error": {"code": -32601}}

        def try_out(send):
            return all(
                send({"jsonrpc": "2.0", "id": 1, "method": each})["error"]["code"] == -32601
                for each in ("server/discover", "prompts/list")
            )
        """
    assert project.write({"server.py": source}).found() == ["server.py:2 removed-feature"]


@pytest.mark.parametrize(("name", "severity"), [("probe_mismatch", "note"), ("fetch", "error")])
def test_a_gap_is_undecided_in_a_file_that_breaks_requests_on_purpose(project, name, severity):
    source = f"""
        def whole(send):
            meta = {{{VERSION}, {CAPABILITIES}}}
            send({{"jsonrpc": "2.0", "id": 1, "method": "tools/list", "params": {{"_meta": meta}}}})

        def {name}(send):
            meta = {{{VERSION}, {CAPABILITIES}}}
            send({{"jsonrpc": "2.0", "id": 2, "method": "tools/list", "params": {{"_meta": meta}}}})

        def bare(send):
            send({{"jsonrpc": "2.0", "id": 3, "method": "server/discover", "params": {{}}}})
        """
    found = project.write({"trials.py": source}).findings("incomplete-envelope")
    assert [(each.place.line, str(each.severity)) for each in found] == [(10, severity)]


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ('"error" not in reply', ["tests/test_gate.py:6 incomplete-envelope"]),
        ('reply.get("error") is None', ["tests/test_gate.py:6 incomplete-envelope"]),
        ('"result" not in reply', []),
        ('"error" in reply', []),
    ],
)
def test_a_request_from_a_helper_is_judged_by_what_each_test_expects(project, claim, expected):
    tests = f"""
        def request(method="tools/list"):
            meta = {{{VERSION}}}
            return {{"jsonrpc": "2.0", "id": 1, "method": method, "params": {{"_meta": meta}}}}

        def test_listing(gate):
            reply = gate.take(request())
            assert {claim}
        """
    project.write({"gate.py": 'REVISION = "2026-07-28"', "tests/test_gate.py": tests})
    assert project.found("incomplete-envelope") == expected


def test_the_fields_of_one_object_are_taken_together(project):
    source = f"""
        from dataclasses import dataclass

        @dataclass
        class Way:
            version: str
            is_bare: bool

        def connect(send):
            for way in [Way("2026-07-28", True), Way("2025-11-25", False)]:
                if way.is_bare:
                    method, params = "server/discover", {{"_meta": {{{VERSION}, {CAPABILITIES}}}}}
                else:
                    method, params = "initialize", {{"protocolVersion": way.version}}
                send({{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}})
        """
    assert project.write({"client.py": source}).found("wrong-lane") == []
    swapped = source.replace('"2026-07-28", True', '"2026-07-28", False')
    assert project.write({"client.py": swapped}).found("wrong-lane") == ["client.py:13 wrong-lane"]


def test_a_transport_that_writes_only_the_old_headers_is_blamed_for_stamped_requests(project):
    source = f"""
        import httpx

        class Link:
            def deliver(self, message):
                httpx.post(self.url, json=message, headers={{"Mcp-Session-Id": self.session}})

        def discover(transport):
            meta = {{{VERSION}, {CAPABILITIES}}}
            body = {{"jsonrpc": "2.0", "id": 1, "method": "server/discover"}}
            transport.send({{**body, "params": {{"_meta": meta}}}})
        """
    assert project.write({"link.py": source}).found("incomplete-envelope") == [
        "link.py:5 incomplete-envelope"
    ]


@pytest.mark.parametrize(("path", "count"), [("oauth-protected-resource", 1), ("openid", 0)])
def test_a_login_belongs_to_the_protocol_where_its_package_finds_servers_that_way(
    project, path, count
):
    registration = """
        import httpx

        def register(url):
            return httpx.post(url, json={"client_name": "kiln", "redirect_uris": ["http://[::1]"]})
        """
    project.write(
        {
            "kiln/__init__.py": 'REVISION = "2026-07-28"\nfrom kiln.login import register',
            "kiln/login/__init__.py": "from .register import register\nTRIES = 3",
            "kiln/login/register.py": registration,
            "kiln/login/lookup.py": f'PLACE = "/.well-known/{path}"',
        }
    )
    assert len(project.found("missing-requirement")) == count
