"""A server for both eras, which compares its headers in a loop and looks its statuses up."""

import base64

from aiohttp import web

MODERN = "2026-07-28"
LEGACY = ("2025-06-18", "2025-11-25")
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
STATUS = {-32020: 400, -32022: 400, -32601: 404}


def problem(code, message, **extra):
    return {"error": {"code": code, "message": message, **extra}}


def unwrap(text):
    is_wrapped = text is not None and text[:9] == "=?base64?"
    return base64.b64decode(text[9:-2]).decode() if is_wrapped else text


def modern(headers, method, params):
    asked = params.get("_meta", {}).get(VERSION_KEY)
    mirrors = {
        "MCP-Protocol-Version": asked,
        "Mcp-Method": method,
        "Mcp-Name": params.get("name"),
    }
    for header, expected in mirrors.items():
        if unwrap(headers.get(header)) != expected:
            return problem(-32020, f"{header} does not match the body")
    if asked != MODERN:
        return problem(-32022, "Unsupported", data={"supported": [MODERN], "requested": asked})
    done = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
    if method == "server/discover":
        return {"result": {**done, "supportedVersions": [MODERN], "capabilities": {"tools": {}}}}
    if method == "tools/list":
        return {"result": {**done, "tools": []}}
    if method == "tools/call":
        return {"result": {"resultType": "complete", "content": []}}
    return problem(-32601, "Method not found")


def legacy(method):
    if method == "initialize":
        about = {"name": "clock", "version": "1"}
        return {"result": {"protocolVersion": LEGACY[-1], "capabilities": {}, "serverInfo": about}}
    if method == "tools/list":
        return {"result": {"tools": []}}
    return problem(-32601, "Method not found")


async def post(request):
    call = await request.json()
    params = call.get("params", {})
    stated = request.headers.get("MCP-Protocol-Version")
    if stated == MODERN or VERSION_KEY in params.get("_meta", {}):
        outcome = modern(request.headers, call["method"], params)
        status = STATUS.get(outcome["error"]["code"], 200) if "error" in outcome else 200
    else:
        outcome, status = legacy(call["method"]), 200
    return web.json_response({"jsonrpc": "2.0", "id": call["id"], **outcome}, status=status)


app = web.Application()
app.router.add_post("/mcp", post)
