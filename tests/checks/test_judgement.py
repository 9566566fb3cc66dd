"""Each rule of judgement has a case that fires, and a near miss that differs only by that rule."""

from textwrap import dedent, indent

import pytest

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
HEADERS = {"MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "add"}
RETIRED = 'MCPError(-32002, "Resource not found")'


@pytest.fixture
def judge(project):
    """The severities of what one check finds in a source, in the order of their places."""

    def severities(check, source):
        project.write({"app.py": source})
        assert not project.findings("unreadable-file")
        return [str(each.severity) for each in project.findings(check)]

    return severities


@pytest.fixture
def dual(project):
    project.configure('speaks = ["2025-11-25", "2026-07-28"]')


def faults(severities):
    return [each for each in severities if each != "note"]


def tool_call(meta=META, headers=HEADERS):
    return f"""
        import json, os
        import httpx

        def add(url):
            params = {{"name": "add", "_meta": {meta}}}
            body = {{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}}
            return httpx.post(url, json=body, headers={headers})
        """


# Records


@pytest.mark.parametrize(
    ("part", "known"),
    [
        ("meta", '"io.modelcontextprotocol/protocolVersion": "2026-07-28"'),
        ("headers", '"MCP-Protocol-Version": "2026-07-28"'),
    ],
    ids=["meta", "headers"],
)
@pytest.mark.parametrize(
    ("rest", "expected"),
    [
        ('**{"traceparent": "00"}', ["error"]),
        ('**json.loads(os.environ["EXTRA"])', []),
        ('os.environ["KEY"]: os.environ["VALUE"], os.environ["OTHER"]: ""', []),
    ],
    ids=["closed", "unknown-spread", "unknown-keys"],
)
def test_an_open_record_lacks_nothing(judge, part, known, rest, expected):
    source = tool_call(**{part: f"{{{known}, {rest}}}"})
    assert faults(judge("incomplete-envelope", source)) == expected


@pytest.mark.parametrize(
    ("header", "value", "expected"),
    [
        ("Mcp-Method", "tools/list", ["error"]),
        ("Mcp-Method", "tools/call", []),
        ("Mcp-Name", "subtract", ["error"]),
        ("Mcp-Name", "=?base64?YWRk?=", []),
        ("MCP-Protocol-Version", "2025-11-25", ["error"]),
    ],
)
def test_a_header_must_agree_with_the_body(judge, header, value, expected):
    source = tool_call(headers=HEADERS | {header: value})
    assert faults(judge("incomplete-envelope", source)) == expected


# Lanes. A retired code is a note where only old peers can receive it, and an error elsewhere.


def raised_if(guard):
    return f"""
        from mcp import MCPError

        def read(version, is_strict):
            if {guard}:
                raise {RETIRED}
        """


def raised_unless(guard):
    return f"""
        from mcp import MCPError

        def read(version, is_strict):
            if {guard}:
                return None
            raise {RETIRED}
        """


@pytest.mark.usefixtures("dual")
@pytest.mark.parametrize(
    ("form", "guard", "expected"),
    [
        (raised_if, 'version == "2025-11-25" or is_strict', "error"),
        (raised_if, 'version == "2025-11-25" and is_strict', "note"),
        (raised_if, 'version == "2025-11-25" or version == "2026-07-28"', "error"),
        (raised_if, 'version == "2025-11-25" or version == "2025-06-18"', "note"),
        (raised_unless, 'version == "2026-07-28" and is_strict', "error"),
        (raised_unless, 'version == "2026-07-28" or is_strict', "note"),
    ],
)
def test_either_side_of_an_or_lets_a_peer_in(judge, form, guard, expected):
    assert judge("stale-error-code", form(guard)) == [expected]


@pytest.mark.usefixtures("dual")
@pytest.mark.parametrize(
    ("form", "guard", "expected"),
    [
        (raised_unless, 'version > "2026-07-28"', "error"),
        (raised_unless, 'version >= "2026-07-28"', "note"),
        (raised_unless, '"2026-07-28" < version', "error"),
        (raised_unless, '"2026-07-28" <= version', "note"),
        (raised_unless, 'version > "2025-11-25"', "note"),
        (raised_if, 'version <= "2026-07-28"', "error"),
        (raised_if, 'version < "2026-07-28"', "note"),
        (raised_if, 'version >= "2025-11-25"', "error"),
    ],
)
def test_a_strict_comparison_leaves_out_the_revision_it_names(judge, form, guard, expected):
    assert judge("stale-error-code", form(guard)) == [expected]


@pytest.mark.usefixtures("dual")
@pytest.mark.parametrize(
    ("second_caller", "expected"), [("2026-07-28", "error"), ("2025-06-18", "note")]
)
def test_a_function_is_on_the_lane_of_all_its_callers(judge, second_caller, expected):
    source = f"""
        from mcp import MCPError

        def give_up():
            raise {RETIRED}

        def read(version):
            if version == "2025-11-25":
                give_up()

        def watch(version):
            if version == "{second_caller}":
                give_up()
        """
    assert judge("stale-error-code", source) == [expected]


# Inheritance


@pytest.mark.parametrize(("inherited", "expected"), [(-32601, ["error"]), (-32022, [])])
def test_a_method_is_inherited(judge, inherited, expected):
    source = f"""
        from mcp import ClientSession, MCPError

        class Base:
            def is_final(self, error):
                return error.code == {inherited}

        class Client(Base):
            async def connect(self, session: ClientSession):
                try:
                    return await session.discover()
                except MCPError as error:
                    if self.is_final(error):
                        raise
                return await session.initialize()
        """
    assert faults(judge("unsafe-fallback", source)) == expected


@pytest.mark.parametrize(("own", "expected"), [("pass", ["error"]), ('OFFER = "2025-11-25"', [])])
def test_a_constant_is_inherited_unless_it_is_overridden(judge, own, expected):
    source = f"""
        import httpx

        class Base:
            OFFER = "2026-07-28"

        class Client(Base):
            {own}

        def connect(url):
            params = {{"protocolVersion": Client.OFFER, "capabilities": {{}}}}
            body = {{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}}
            return httpx.post(url, json=body)
        """
    assert faults(judge("wrong-lane", source)) == expected


@pytest.mark.parametrize(("base", "expected"), [("Failure", ["error"]), ("Exception", [])])
def test_an_exception_is_caught_by_its_base(judge, base, expected):
    source = f"""
        class Failure(Exception):
            pass

        class Final({base}):
            pass

        def probe(wire):
            reply = wire.send("server/discover")
            if "error" in reply:
                if reply["error"]["code"] == -32022:
                    raise Final
                raise Failure
            return reply

        def connect(wire):
            try:
                return probe(wire)
            except Failure:
                return wire.send("initialize")
        """
    assert faults(judge("unsafe-fallback", source)) == expected


# Loops


@pytest.mark.parametrize("loop", ["for _ in range(tries)", "while tries"])
@pytest.mark.parametrize(("on_rejection", "expected"), [("break", ["error"]), ("raise", [])])
def test_a_probe_in_a_loop_is_followed_out_of_it(judge, loop, on_rejection, expected):
    source = f"""
        from mcp import ClientSession, MCPError

        async def connect(session: ClientSession, tries):
            {loop}:
                tries -= 1
                try:
                    return await session.discover()
                except MCPError as error:
                    if error.code == -32022:
                        {on_rejection}
            return await session.initialize()
        """
    assert faults(judge("unsafe-fallback", source)) == expected


@pytest.mark.parametrize(("on_rejection", "expected"), [("pass", ["error"]), ("continue", [])])
def test_a_fallback_in_a_loop_is_judged(judge, on_rejection, expected):
    source = f"""
        from mcp import ClientSession, MCPError

        async def connect(urls):
            for url in urls:
                session = ClientSession(url)
                try:
                    return await session.discover()
                except MCPError as error:
                    if error.code == -32022:
                        {on_rejection}
                return await session.initialize()
        """
    assert faults(judge("unsafe-fallback", source)) == expected


# Intent


@pytest.mark.parametrize(
    ("name", "body", "expected"),
    [
        ("offer", "assert {}.status_code == 200", ["error"]),
        ("offer", "assert {}.status_code == 400", []),
        ("offer", 'assert "error" in {}.json()', []),
        ("offer", "with pytest.raises(httpx.HTTPError):\n    {}.raise_for_status()", []),
        ("offer_is_taken", "snapshot({})", ["error"]),
        ("offer_is_rejected", "snapshot({})", []),
    ],
    ids=["success", "status", "error", "raises", "named-taken", "named-rejected"],
)
def test_a_request_that_is_meant_to_fail_is_no_fault(judge, name, body, expected):
    """As in a conformance suite, whose probes are production code."""
    source = dedent(f"""
        import httpx
        import pytest

        def {name}(url, snapshot):
            params = {{"protocolVersion": "2026-07-28", "capabilities": {{}}}}
            body = {{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params}}
        """) + indent(body.format("httpx.post(url, json=body)"), "    ")
    assert faults(judge("wrong-lane", source)) == expected


@pytest.mark.parametrize(("status", "expected"), [(200, ["error"]), (400, [])])
def test_a_probe_may_leave_out_a_header_to_see_it_refused(judge, status, expected):
    source = f"""
        import httpx

        def probe(url):
            body = {{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}}
            body["params"] = {{"_meta": {META}}}
            reply = httpx.post(url, json=body, headers={{"MCP-Protocol-Version": "2026-07-28"}})
            assert reply.status_code == {status}
        """
    assert faults(judge("incomplete-envelope", source)) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ('return {"result": {"resultType": "complete"}}', ["error"]),
        ('return {"error": {"code": -32601, "message": "Method not found"}}', []),
        ('raise MCPError(-32601, "Method not found")', []),
    ],
    ids=["served", "error-returned", "error-raised"],
)
def test_a_method_that_is_refused_is_not_served(judge, answer, expected):
    source = f"""
        from mcp import MCPError

        def handle(method, version):
            if version == "2026-07-28":
                if method == "logging/setLevel":
                    {answer}
        """
    assert faults(judge("removed-feature", source)) == expected


# Protocols


@pytest.mark.parametrize("majority", ["resources/list", "eth_blockNumber"])
def test_each_function_of_a_file_speaks_its_own_protocol(project, majority):
    source = f"""
        def first(method):
            if method == "resources/read":
                return {{"code": -32002, "message": "Resource not found"}}

        def second(method):
            if method == "eth_getBalance":
                return {{"code": -32002, "message": "Resource not found"}}

        def third(method):
            return method == "{majority}"
        """
    assert project.write({"app.py": source}).found() == ["app.py:3 stale-error-code"]
