from mcp import MCPError

from . import errors
from .errors import Code as Failure

NOTES = {"note://1": "milk"}


def check_headers(method: str, header: str) -> None:
    if method != header:
        raise MCPError(errors.Code.HEADER_MISMATCH.value, "Refused")


def throttle(calls: int) -> None:
    if calls > 1000:
        raise MCPError(Failure.QUOTA_EXCEEDED, "Come back tomorrow")
    if calls > 100:
        raise MCPError(Failure.RATE_LIMITED, "Slow down")


def read(uri: str) -> str:
    if uri not in NOTES:
        raise MCPError(-32002, f"Resource not found: {uri}")  # expect: stale-error-code
    return NOTES[uri]


def warm_up() -> None:
    raise MCPError(-32002, "Still starting")  # expect: stale-error-code
