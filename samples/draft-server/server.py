VERSION = "2026-07-28"
CACHED = ("tools/list", "resources/list")


def answer(method, params):
    result = handle(method, params)
    result["resultType"] = "complete"
    if method in CACHED:
        result.update(ttlMs=0, cacheScope="private")
    return result


def handle(method, params):
    client = params["_meta"]["io.modelcontextprotocol/clientInfo"]  # expect: provisional-value
    if method == "server/discover":  # expect: wrong-lane
        return discover()
    if method == "initialize":
        return {"protocolVersion": "2025-11-25", "capabilities": {}, "serverInfo": {"name": "a"}}
    if method == "tools/list":
        return {"tools": []}
    if method == "prompts/list":
        return {"prompts": []}  # expect: missing-result-field
    raise LookupError(client)


def discover():
    return {  # expect: missing-result-field
        "supportedVersions": [VERSION],
        "capabilities": {},
        "serverInfo": {"name": "a"},  # expect: provisional-value
    }


def check_version(meta):
    if meta["io.modelcontextprotocol/protocolVersion"] != VERSION:
        raise ValueError(-32602, "Unsupported protocol version")  # expect: stale-error-code
