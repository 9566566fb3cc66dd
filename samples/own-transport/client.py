"""The transport is the project's own, and no line of the project writes the headers."""

import json
from urllib.request import Request, urlopen

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Client:
    def rpc(self, method, params):
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        return json.load(urlopen(Request(self.url, data=body.encode())))["result"]

    def connect(self):
        self.about = self.rpc("server/discover", {"_meta": META})  # expect: incomplete-envelope

    def title(self):
        return self.about["serverInfo"]["name"]  # expect: provisional-value
