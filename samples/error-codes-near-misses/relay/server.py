from mcp import MCPError


def missing(uri: str, version: str) -> MCPError:
    if version >= "2026-07-28":
        return MCPError(-32602, f"Resource not found: {uri}")
    return MCPError(-32002, f"Resource not found: {uri}")  # expect: stale-error-code=note


def reject(version: str) -> MCPError:
    return MCPError(-32022, f"Unsupported protocol version {version}")
