"""A modern server as plain functions and a chain of tests."""

import base64

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.routing import Route

VERSIONS = ["2026-07-28"]
NOTES = {"note://café": "Buy beans"}
FRESH = {"ttlMs": 60000, "cacheScope": "public"}


def fail(body, status, code, message, data=None):
    error = {"code": code, "message": message}
    if data is not None:
        error["data"] = data
    return JSONResponse({"jsonrpc": "2.0", "id": body.get("id"), "error": error}, status)


def succeed(body, result):
    result = {"resultType": "complete", **result}
    return JSONResponse({"jsonrpc": "2.0", "id": body["id"], "result": result})


def plain(value):
    if value.startswith("=?base64?") and value.endswith("?="):
        return base64.b64decode(value[9:-2]).decode()
    return value


async def endpoint(request):
    body = await request.json()
    method, params = body["method"], body.get("params", {})
    meta = params.get("_meta", {})
    version = meta.get("io.modelcontextprotocol/protocolVersion")
    if request.headers.get("mcp-protocol-version") != version:
        return fail(body, 400, -32020, "The version header differs from the body")
    if version not in VERSIONS:
        data = {"supported": VERSIONS, "requested": version}
        return fail(body, 400, -32022, "Unsupported protocol version", data)
    if "io.modelcontextprotocol/clientCapabilities" not in meta:
        return fail(body, 400, -32602, "Incomplete _meta")
    if request.headers.get("mcp-method") != method:
        return fail(body, 400, -32020, "Mcp-Method differs from the body")
    if method in ("tools/call", "resources/read"):
        named = plain(request.headers.get("mcp-name", ""))
        if named != params.get("name", params.get("uri")):
            return fail(body, 400, -32020, "Mcp-Name differs from the body")

    if method == "server/discover":
        offer = {"supportedVersions": VERSIONS, "capabilities": {"tools": {}, "resources": {}}}
        return succeed(body, {**offer, **FRESH})
    if method == "tools/list":
        tools = [{"name": "count", "inputSchema": {"type": "object"}}]
        return succeed(body, {"tools": tools, **FRESH})
    if method == "tools/call":
        return succeed(body, {"content": [{"type": "text", "text": str(len(NOTES))}]})
    if method == "resources/read":
        uri = params["uri"]
        if uri not in NOTES:
            return fail(body, 400, -32602, f"No such resource: {uri}")
        return succeed(body, {"contents": [{"uri": uri, "text": NOTES[uri]}], **FRESH})
    return fail(body, 404, -32601, "Method not found")


cors = Middleware(
    CORSMiddleware,
    allow_origins=["https://notes.example"],
    allow_methods=["POST"],
    allow_headers=["Content-Type", "MCP-Protocol-Version", "Mcp-Method", "Mcp-Name"],
)
app = Starlette(routes=[Route("/mcp", endpoint, methods=["POST"])], middleware=[cors])
