VERSION = "2026-07-28"


def handle(method):
    if method == "tools/list":  # expect: missing-requirement
        return {"tools": [], "resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
    if method == "tools/call":
        return {"content": [], "resultType": "complete"}
    return None
