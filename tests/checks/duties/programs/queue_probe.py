"""A client for both eras whose thread puts the replies of its child process in a queue."""

import json
import queue
import threading
from subprocess import PIPE, Popen

PREFIX = "io.modelcontextprotocol/"


class Peer:
    def __init__(self, command):
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, text=True, bufsize=1)
        self.inbox = queue.Queue()
        threading.Thread(target=self.pump, daemon=True).start()

    def pump(self):
        for line in self.process.stdout:
            self.inbox.put(json.loads(line))

    def exchange(self, method, params):
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        self.process.stdin.write(json.dumps(request) + "\n")
        return self.inbox.get(timeout=5)

    def is_modern(self):
        meta = {PREFIX + "protocolVersion": "2026-07-28", PREFIX + "clientCapabilities": {}}
        try:
            reply = self.exchange("server/discover", {"_meta": meta})
        except queue.Empty:
            return False
        return "error" not in reply or reply["error"]["code"] == -32022

    def open(self):
        if not self.is_modern():
            self.exchange("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}})
