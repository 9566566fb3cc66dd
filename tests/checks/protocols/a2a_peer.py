"""Runs the samples against the real a2a-sdk on loopback, and prints how each exchange went."""

import asyncio
import json
import runpy
import socket
import sys
from pathlib import Path

import httpx
import uvicorn
from a2a import types
from a2a.client import ClientConfig, ClientFactory
from a2a.helpers import new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

SAMPLES = Path(sys.argv[1])


class Echo(AgentExecutor):
    async def execute(self, context, event_queue):
        await event_queue.enqueue_event(new_text_message("hello"))

    async def cancel(self, context, event_queue):
        raise NotImplementedError


def card_for(url):
    interface = types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version="1.0")
    return types.AgentCard(name="echo", supported_interfaces=[interface])


def route_for(name, answer):
    async def endpoint(request):
        return JSONResponse(answer(await request.json()))

    return Route(f"/{name}", endpoint, methods=["POST"])


async def sdk_send(url):
    async with httpx.AsyncClient() as http:
        config = ClientConfig(streaming=False, httpx_client=http)
        client = ClientFactory(config).create(card_for(url))
        request = types.SendMessageRequest(message=new_text_message("hello"))
        try:
            return [each.task.id async for each in client.send_message(request)] == ["1"]
        except Exception:
            return False


async def main():
    half, both, servers = (
        runpy.run_path(str(SAMPLES / each))
        for each in (
            "a2a-half-moved/client.py",
            "a2a-both-lanes/client.py",
            "a2a-servers/a2a_echo.py",
        )
    )
    listener = socket.create_server(("127.0.0.1", 0))
    base = f"http://127.0.0.1:{listener.getsockname()[1]}"
    handler = DefaultRequestHandler(Echo(), InMemoryTaskStore(), card_for(base))
    routes = [
        *create_jsonrpc_routes(handler, "/modern"),
        *create_jsonrpc_routes(handler, "/dual", enable_v0_3_compat=True),
        *(route_for(name, servers[name]) for name in ("bare", "wrapped")),
    ]
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=routes), log_level="critical"))
    serving = asyncio.create_task(server.serve([listener]))

    async def code(send, path, *arguments):
        reply = await asyncio.to_thread(send, base + path, *arguments)
        return reply.get("error", {}).get("code")

    names = ("old_method", "old_role", "no_version", "draft_method", "whole")
    seen = {name: await code(half[name], "/modern") for name in names}
    for path in ("/modern", "/dual"):
        seen |= {
            f"{each} to {path}": await code(both["send"], path, each) for each in ("0.3", "1.0")
        }
    seen |= {name: await sdk_send(f"{base}/{name}") for name in ("bare", "wrapped")}
    server.should_exit = True
    await serving
    print(json.dumps(seen))


asyncio.run(main())
