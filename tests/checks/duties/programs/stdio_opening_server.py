"""A legacy server that waits for the handshake before it enters its loop."""

import json
import sys


def receive():
    line = sys.stdin.buffer.readline()
    return json.loads(line) if line else sys.exit(0)


def send(request, key, value):
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], key: value}), flush=True)


def main():
    first = receive()
    while first.get("method") != "initialize":
        send(first, "error", {"code": -32601, "message": "Say hello first"})
        first = receive()
    about = {"name": "counter", "version": "1"}
    send(first, "result", dict(protocolVersion="2025-06-18", capabilities={}, serverInfo=about))
    while True:
        request = receive()
        if request["method"] == "tools/list":
            send(request, "result", {"tools": []})


if __name__ == "__main__":
    main()
