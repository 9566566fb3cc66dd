"""Runs programs on the loopback interface, with the official SDK at the other end."""

import asyncio
import socket
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from types import SimpleNamespace

import uvicorn
from mcp import Client


def loaded(text):
    names = {"__name__": "program"}
    exec(text, names)
    return SimpleNamespace(**names)


@contextmanager
def serving_handler(handler, **attributes):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(attributes)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/mcp"
        finally:
            server.shutdown()


@contextmanager
def serving_app(app):
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        finally:
            server.should_exit = True
            thread.join()


def outcome(server, action, **options):
    """What the action gives on the SDK's client, or the error that ends it."""

    async def run():
        async with Client(server, read_timeout_seconds=20, **options) as client:
            return await action(client)

    try:
        return asyncio.run(run())
    except Exception as error:
        while inner := getattr(error, "exceptions", None):
            error = inner[0]
        return error
