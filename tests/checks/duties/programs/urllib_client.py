"""A modern client as one function, which adds its headers one by one."""

import base64
import json
import urllib.request


def read(url, uri):
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    params = {"uri": uri, "_meta": meta}
    body = {"jsonrpc": "2.0", "id": 1, "method": "resources/read", "params": params}
    request = urllib.request.Request(url, json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    request.add_header("Accept", "application/json, text/event-stream")
    request.add_header("MCP-Protocol-Version", "2026-07-28")
    request.add_header("Mcp-Method", "resources/read")
    request.add_header("Mcp-Name", "=?base64?{}?=".format(base64.b64encode(uri.encode()).decode()))
    with urllib.request.urlopen(request) as response:
        result = json.load(response)["result"]
    match result.get("resultType"):
        case "input_required":
            raise PermissionError(uri)
        case _:
            return result["contents"]
