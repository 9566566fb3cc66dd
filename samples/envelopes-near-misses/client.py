import httpx

PREFIX = "io.modelcontextprotocol/"
TASKS = PREFIX + "tasks"


def send(url, message):
    meta = message.setdefault("params", {}).setdefault("_meta", {})
    meta[f"{PREFIX}protocolVersion"] = "2026-07-28"
    meta.setdefault(PREFIX + "clientCapabilities", {"extensions": {TASKS: {}}})
    headers = {"mcp-protocol-version": "2026-07-28", "mcp-method": message["method"]}
    return httpx.post(url, json=message, headers=headers)


def discover(url, trace):
    params = {"_meta": {"traceparent": trace}}
    return send(url, {"jsonrpc": "2.0", "id": 1, "method": "server/discover", "params": params})


def cancel(url):
    body = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
    return httpx.post(url, json=body, headers={"MCP-Protocol-Version": "2026-07-28"})


def capabilities(meta):
    return meta.get(PREFIX + "clientCapabilities") or meta.get(PREFIX + "capabilities")
