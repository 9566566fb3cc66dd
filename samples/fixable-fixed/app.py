"""Each fault here has a fix that is certain. `fixable-fixed` is the outcome."""

PREFIX = "io.modelcontextprotocol/"
VERSION = "2026-07-28"
HEADER_MISMATCH = -32020
LOG_LEVEL = PREFIX + "logLevel"


def is_unsupported_version(error):
    return error.get("code") in (-32022, -32004)


def is_resource_not_found(error):
    return error.code in [-32602, -32002, 404]


def refuse(is_capable):
    if is_capable:
        return {"code": HEADER_MISMATCH}
    return {
        "code": -32021,
        "message": "Missing client capability",
        "data": {"requiredCapabilities": {"elicitation": {}}},
    }
