"""The draft said -32004 for an unsupported protocol version. Prose is not a literal."""

from mcp import MCPError

REQUEST_TIMEOUT = -32001
CAPABILITY_DENIED_BY_POLICY = -32003
RESERVED_MIN, RESERVED_MAX = -32099, -32020


def is_version_rejection(error: MCPError) -> bool:
    return error.code in (-32022, -32004)


def is_missing_resource(error: MCPError) -> bool:
    return error.code in {-32602, -32002}


def is_from_the_specification(code: int) -> bool:
    return RESERVED_MIN <= code <= RESERVED_MAX
