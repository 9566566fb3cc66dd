"""Four tries at asking a server whether it has migrated. Only the last gets a modern answer."""

import httpx

ACCEPT = {"Accept": "application/json, text/event-stream"}
HEADERS = {**ACCEPT, "MCP-Protocol-Version": "2026-07-28", "Mcp-Method": "server/discover"}


def bare(url: str) -> httpx.Response:
    body = {"jsonrpc": "2.0", "id": 1, "method": "server/discover"}  # expect: incomplete-envelope
    return httpx.post(url, json=body, headers=ACCEPT)


def check_modern(url: str) -> bool:
    body = {"jsonrpc": "2.0", "id": 1, "method": "initialize"}  # expect: wrong-lane
    body["params"] = {"protocolVersion": "2025-06-18", "capabilities": {}}
    return httpx.post(url, json=body, headers=ACCEPT).is_success


def headers_only(url: str) -> httpx.Response:
    body = {"jsonrpc": "2.0", "id": 2, "method": "server/discover"}  # expect: incomplete-envelope
    return httpx.post(url, json=body, headers=HEADERS)


def misspelled(url: str) -> httpx.Response:
    meta = {
        "io.modelcontextprotocol/protocol-version": "2026-07-28",  # expect: unknown-meta-key
        "io.modelcontextprotocol/client-capabilities": {},  # expect: unknown-meta-key
    }
    body = {"jsonrpc": "2.0", "id": 3, "method": "server/discover"}  # expect: incomplete-envelope
    body["params"] = {"_meta": meta}
    return httpx.post(url, json=body, headers=HEADERS)


def complete(url: str) -> httpx.Response:
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    body = {"jsonrpc": "2.0", "id": 4, "method": "server/discover", "params": {"_meta": meta}}
    return httpx.post(url, json=body, headers=HEADERS)
