"""A client for both eras that watches the pipe of its child process."""

import json
import select
import subprocess


def write(child, method, params):
    print(json.dumps(dict(jsonrpc="2.0", id=1, method=method, params=params)), file=child.stdin)
    child.stdin.flush()


def read(child):
    if not select.select([child.stdout], [], [], 3)[0]:
        return {}
    return json.loads(child.stdout.readline())


def connect(command):
    child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    write(child, "server/discover", {"_meta": meta})
    reply = read(child)
    if "result" in reply or reply.get("error", {}).get("code") == -32022:
        return child, reply
    write(child, "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}})
    return child, read(child)
