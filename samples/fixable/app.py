"""Each fault here has a fix that is certain. `fixable-fixed` is the outcome."""

PREFIX = "io.modelcontextprotocol/"
VERSION = "DRAFT-2026-v1"  # expect: provisional-value
HEADER_MISMATCH = -32001  # expect: stale-error-code
LOG_LEVEL = PREFIX + "log-level"  # expect: unknown-meta-key


def is_unsupported_version(error):
    return error.get("code") == -32004  # expect: stale-error-code


def is_resource_not_found(error):
    return error.code in [-32002, 404]  # expect: stale-error-code


def refuse(is_capable):
    if is_capable:
        return {"code": HEADER_MISMATCH}
    return {
        "code": -32003,  # expect: stale-error-code
        "message": "Missing client capability",
        "data": {"requiredCapabilities": {"elicitation": {}}},
    }
