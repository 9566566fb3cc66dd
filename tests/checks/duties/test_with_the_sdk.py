"""The official SDK is the peer: a correct program works with it, and a reported one does not."""

import sys
from urllib.error import HTTPError
from urllib.parse import urlsplit

import httpx2
import pytest
from mcp import MCPError, StdioServerParameters
from mcp.server.mcpserver import MCPServer
from mcp_types import InputRequiredResult
from peers import loaded, outcome, serving_app, serving_handler
from pydantic import ValidationError
from variants import FAULTS, reported, source

MODERN = "2026-07-28"
NOTE = "note://café"


@pytest.fixture
def pair(project):
    """A program that is clean, and the same with a fault that is reported."""

    def both(fault, program):
        good, bad = source(program), source(program, FAULTS[fault][program])
        assert reported(project, good) == set()
        [name] = reported(project, bad)
        assert name.startswith(FAULTS[fault]["reports"])
        return good, bad

    return both


def serving(text):
    program = loaded(text)
    return serving_app(program.app) if hasattr(program, "app") else serving_handler(program.Handler)


def outcomes(texts, action, **options):
    for text in texts:
        with serving(text) as url:
            yield outcome(url, action, **options)


async def read_note(client):
    await client.list_tools()
    return (await client.read_resource(NOTE)).contents[0].text


@pytest.mark.parametrize(
    ("fault", "program", "error", "said"),
    [
        ("invented-cache-scope", "stdlib_server", ValidationError, "cacheScope"),
        ("cache-hints-misplaced", "starlette_server", ValidationError, "ttlMs"),
        ("name-not-decoded", "starlette_server", MCPError, "Mcp-Name differs"),
        ("name-not-decoded", "stdlib_server", MCPError, "two names"),
    ],
)
def test_the_client_cannot_use_a_faulty_server(pair, fault, program, error, said):
    good, bad = outcomes(pair(fault, program), read_note, mode=MODERN)
    assert good == "Buy beans"
    assert isinstance(bad, error)
    assert said in str(bad)


@pytest.mark.parametrize("program", ["starlette_server", "stdlib_server"])
def test_the_client_gets_another_code_for_a_missing_resource(pair, program):
    texts = pair("missing-resource-code", program)
    errors = outcomes(texts, lambda client: client.read_resource("note://none"))
    assert [each.code for each in errors] == [-32602, -32603]


def test_the_client_cannot_go_on_from_a_bare_interim_result(pair):
    texts = pair("interim-result-shape", "starlette_server")
    good, bad = outcomes(texts, lambda client: client.call_tool("count"))
    assert good.content[0].text == "1"
    assert isinstance(bad, ValidationError)


def over_stdio(project, text, action, **options):
    project.write({"server.py": text})
    return outcome(
        StdioServerParameters(command=sys.executable, args=["server.py"]), action, **options
    )


@pytest.mark.parametrize("program", ["stdio_class_server", "stdio_opening_server"])
def test_the_client_loses_a_server_that_exits_on_the_probe(project, pair, program):
    texts = pair("exit-before-the-handshake", program)
    good, bad = (over_stdio(project, each, lambda client: client.list_tools()) for each in texts)
    assert good.tools == []
    assert "closed" in str(bad)


@pytest.mark.filterwarnings("ignore:.*deprecated")
def test_the_client_gets_logs_that_it_did_not_ask_for(project, pair):
    def logs_of(text):
        logs = []

        async def call(client):
            await client.call_tool("count")
            return await client.list_tools()

        async def keep(message):
            logs.append(message.level)

        assert over_stdio(project, text, call, logging_callback=keep).tools
        return logs

    assert list(map(logs_of, pair("logs-unasked", "stdio_server"))) == [[], ["debug"]]


@pytest.fixture(scope="module")
def url():
    server, calls = MCPServer("judge"), []

    @server.resource("note://{title}")
    def note(title):
        return "Buy beans"

    @server.tool()
    def twice() -> str | InputRequiredResult:
        calls.append(None)
        return InputRequiredResult(request_state="once") if len(calls) % 2 else "done"

    with serving_app(server.streamable_http_app()) as address:
        yield address


@pytest.mark.parametrize(
    ("fault", "uri", "error", "said"),
    [
        ("accept", "note://tea", HTTPError, "406"),
        ("name-not-encoded", "note://茶", UnicodeEncodeError, "latin-1"),
        ("name-not-encoded", "note://tea ", HTTPError, "400"),
    ],
)
def test_the_server_does_not_answer_a_faulty_client(pair, url, fault, uri, error, said):
    good, bad = map(loaded, pair(fault, "urllib_client"))
    assert good.read(url, uri)[0]["text"] == "Buy beans"
    with pytest.raises(error, match=said):
        bad.read(url, uri)


def test_an_interim_result_is_taken_for_a_finished_one(pair, url, monkeypatch):
    monkeypatch.setitem(sys.modules, "httpx", httpx2)
    good, bad = map(loaded, pair("interim-by-the-wrong-field", "httpx_client"))
    assert good.Client(url).call("twice", None)[0]["text"] == "done"
    with pytest.raises(KeyError, match="content"):
        bad.Client(url).call("twice", None)


def test_the_server_refuses_what_a_proxy_has_stripped(pair, url):
    def through(text):
        with serving_handler(loaded(text).Handler, upstream=urlsplit(url).netloc) as proxy:
            return outcome(proxy, read_note, mode=MODERN)

    good, bad = map(through, pair("headers-dropped", "stdlib_proxy"))
    assert (good, bad.code) == ("Buy beans", -32020)
