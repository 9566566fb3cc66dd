"""What the programs lean on. It works on every release, and the auditor is not shown it."""

import asyncio
import importlib
import socket
from contextlib import asynccontextmanager, contextmanager
from importlib.metadata import version

import anyio
import uvicorn
from mcp import types
from mcp.shared.memory import create_client_server_memory_streams
from starlette.applications import Starlette
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

MODE = "auto"
"""How a client of SDK 2 connects. The runner sets it."""

IS_NEW = version("mcp").startswith("2.")
Server = getattr(
    importlib.import_module("mcp.server.mcpserver" if IS_NEW else "mcp.server.fastmcp"),
    "MCPServer" if IS_NEW else "FastMCP",
)
http = importlib.import_module("httpx2" if IS_NEW else "httpx")
"""The library that the installed SDK's transports are built on."""

_streams_opened = []

OPENAPI = {"openapi": "3.1.0", "info": {"title": "shop", "version": "1"}, "paths": {}}


def stocked(server):
    @server.tool()
    def add(a: int, b: int) -> int:
        return a + b

    @server.tool()
    async def stall() -> str:
        await anyio.sleep(30)
        return "late"

    @server.resource("note://shelf/first")
    def note() -> str:
        return "milk"

    return server


def shop():
    return stocked(Server("shop"))


def inner(server):
    return getattr(server, "_lowlevel_server" if IS_NEW else "_mcp_server", server)


def watched():
    """A server that takes a log level and subscriptions. For SDK 2 only."""

    async def accept(context, params):
        return types.EmptyResult()

    handlers = ("on_set_logging_level", "on_subscribe_resource", "on_unsubscribe_resource")
    return importlib.import_module("mcp.server").Server("shop", **dict.fromkeys(handlers, accept))


@asynccontextmanager
async def streams(server):
    """A client's two ends of a connection to a server in this process."""
    low = inner(server)
    async with (
        create_client_server_memory_streams() as (near, far),
        anyio.create_task_group() as group,
    ):
        group.start_soon(low.run, *far, low.create_initialization_options())
        yield near
        group.cancel_scope.cancel()


@asynccontextmanager
async def session(server):
    async with streams(server) as ends, importlib.import_module("mcp").ClientSession(*ends) as made:
        await made.initialize()
        yield made


async def settle(session):
    """Leaves the connection of a session in the era that `MODE` asks for."""
    if MODE != "legacy":
        await session.discover()
        await session.list_tools()


async def wait_for(heard):
    """Long where something is due, and briefly where nothing is."""
    with anyio.move_on_after(20 if MODE == "legacy" else 0.5):
        while not heard:
            await anyio.sleep(0.01)


async def listening():
    """Until a client has opened the stream for a server's own messages, if it ever does."""
    await wait_for(_streams_opened)


@contextmanager
def deaf():
    """The address of a port that is ours, and refuses connections."""
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{own.getsockname()[1]}/mcp"


@asynccontextmanager
async def served(app):
    """The address of an ASGI app on loopback."""

    async def observed(scope, receive, send):
        async def sending(message):
            await send(message)
            if scope.get("method") == "GET":
                _streams_opened.append(scope)

        await app(scope, receive, sending)

    with socket.create_server(("127.0.0.1", 0)) as own:
        server = uvicorn.Server(uvicorn.Config(observed, log_level="critical", ws="none"))
        running = asyncio.create_task(server.serve([own]))
        while not (server.started or running.done()):
            await asyncio.sleep(0.01)
        try:
            yield f"http://127.0.0.1:{own.getsockname()[1]}"
        finally:
            server.should_exit = server.force_exit = True
            await running


def forgetful(app):
    """The app, but for having lost the session once a client lists tools."""

    async def wrapped(scope, receive, send):
        if scope.get("method") != "POST":
            return await app(scope, receive, send)
        unread = [await receive()]
        while unread[-1].get("more_body"):
            unread.append(await receive())

        async def again():
            return unread.pop(0) if unread else await receive()

        is_lost = b"tools/list" in b"".join(each["body"] for each in unread)
        return await (Response(status_code=404) if is_lost else app)(scope, again, send)

    return wrapped


def guarded():
    """An app that wants a token at /mcp, and gives one to whoever asks."""

    async def resource(request):
        return Response(status_code=200 if "authorization" in request.headers else 401)

    async def register(request):
        return JSONResponse(await request.json() | {"client_id": "shopper"}, 201)

    async def token(request):
        return JSONResponse({"access_token": "ticket", "token_type": "Bearer"})

    routes = {"/mcp": resource, "/register": register, "/token": token}
    return Starlette(routes=[Route(*each, methods=["GET", "POST"]) for each in routes.items()])


class Storage:
    """Of OAuth tokens. It keeps nothing."""

    async def get_tokens(self, *_):
        return None

    set_tokens = get_client_info = set_client_info = get_tokens
