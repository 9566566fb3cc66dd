from enum import IntEnum

from mcp import MCPError


class Code(IntEnum):
    HEADER_MISMATCH = -32001  # expect: stale-error-code
    RATE_LIMITED = -32029  # expect: reserved-error-code
    QUOTA_EXCEEDED = -32020  # expect: reserved-error-code
    UPSTREAM_DOWN = -32099  # expect: reserved-error-code
    BUSY = -32019


class MissingCapabilityError(MCPError):
    def __init__(self, needed: dict[str, object]) -> None:
        data = {"requiredCapabilities": needed}
        super().__init__(code=-32_003, message="Refused", data=data)  # expect: stale-error-code
