"""A legacy server that remembers its handshake, and refuses what comes before it."""

import json
import sys


class Server:
    def __init__(self, source=sys.stdin, sink=sys.stdout):
        self.source, self.sink = source, sink
        self.is_ready = False

    def run(self):
        while line := self.source.readline():
            message = json.loads(line)
            if "id" not in message:
                continue
            if not self.is_ready and message["method"] != "initialize":
                self.write(message, error={"code": -32600, "message": "Not initialized"})
                continue
            self.handle(message)

    def handle(self, message):
        if message["method"] == "initialize":
            self.is_ready = True
            about = {"name": "counter", "version": "1"}
            offer = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}}
            self.write(message, result={**offer, "serverInfo": about})
        elif message["method"] == "tools/list":
            self.write(message, result={"tools": []})
        else:
            self.write(message, error={"code": -32601, "message": "Method not found"})

    def write(self, message, **outcome):
        self.sink.write(json.dumps({"jsonrpc": "2.0", "id": message["id"], **outcome}) + "\n")
        self.sink.flush()


if __name__ == "__main__":
    Server().run()
