"""A client that speaks MCP 2026-07-28, and falls back to the handshake for older servers."""

from collections.abc import Callable
from typing import Any

from weather.wire import MODERN_VERSION, UNSUPPORTED_PROTOCOL_VERSION

Json = dict[str, Any]
Post = Callable[[Json, dict[str, str]], Json]


def connect(post: Post) -> str:
    """The era that the server turned out to speak."""
    reply = discover(post)
    if "result" in reply:
        return "modern"
    if is_version_rejection(reply):
        raise ConnectionError("the server shares no protocol version with this client")
    offer = {"protocolVersion": "2025-11-25", "capabilities": {}}
    post({"id": 2, "method": "initialize", "params": offer}, {})
    return "legacy"


def discover(post: Post) -> Json:
    meta = {
        "io.modelcontextprotocol/protocolVersion": MODERN_VERSION,
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    request = {"jsonrpc": "2.0", "id": 1, "method": "server/discover", "params": {"_meta": meta}}
    return post(request, {"MCP-Protocol-Version": MODERN_VERSION, "Mcp-Method": "server/discover"})


def is_version_rejection(reply: Json) -> bool:
    return bool(reply["error"]["code"] == UNSUPPORTED_PROTOCOL_VERSION)
