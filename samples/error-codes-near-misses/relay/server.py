from mcp import MCPError


def missing(uri: str, version: str) -> MCPError:
    if version >= "2026-07-28":
        return MCPError(-32602, f"Resource not found: {uri}")
    return MCPError(-32002, f"Resource not found: {uri}")  # expect: stale-error-code=note


def reject(version: str) -> MCPError:
    return MCPError(-32022, f"Unsupported protocol version {version}")


def refuse(reason: str) -> MCPError:
    match reason:
        case "unnamed":
            return MCPError(-32020, "Mcp-Name is required")
        case "undeclared":
            return MCPError(-32021, "The client must support sampling")
        case "edited":
            return MCPError(-32004, "Spreadsheet version mismatch")
    return MCPError(-32001, "Column header mismatch")


class Old:  # a unit that serves one old revision
    protocol_version = "2025-06-18"

    def read(self) -> MCPError:
        return MCPError(-32002, "Resource not found")  # expect: stale-error-code=note
