"""A modern server as one loop over standard input."""

import json
import sys

SPOKEN = {"2026-07-28"}


def emit(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def answer(method, params):
    meta = params.get("_meta", {})
    revision = meta.get("io.modelcontextprotocol/protocolVersion")
    if revision not in SPOKEN:
        data = {"supported": sorted(SPOKEN), "requested": revision}
        return {"error": {"code": -32022, "message": "Unsupported version", "data": data}}
    caller = meta.get("io.modelcontextprotocol/clientInfo", {})
    result = {"resultType": "complete"}
    if method == "server/discover":
        result.update(supportedVersions=sorted(SPOKEN), capabilities={"tools": {}})
        result.update(ttlMs=0, cacheScope="public")
    elif method == "tools/list":
        result.update(tools=[{"name": "count", "inputSchema": {"type": "object"}}])
        result.update(ttlMs=30000, cacheScope="private")
    elif method == "tools/call":
        if meta.get("io.modelcontextprotocol/logLevel") == "debug":
            emit(method="notifications/message", params={"level": "debug", "data": caller})
        result["content"] = [{"type": "text", "text": "1"}]
    else:
        return {"error": {"code": -32601, "message": "Method not found"}}
    return {"result": result}


def main():
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:
            emit(id=request["id"], **answer(request["method"], request.get("params", {})))


if __name__ == "__main__":
    main()
