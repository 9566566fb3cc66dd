"""A modern client as a class."""

import base64

import httpx

REVISION = "2026-07-28"


def header_safe(text):
    if text.isascii() and text.isprintable() and text == text.strip():
        return text
    return f"=?base64?{base64.b64encode(text.encode()).decode()}?="


class Client:
    def __init__(self, url):
        self.url = url
        self.http = httpx.Client(headers={"Accept": "application/json, text/event-stream"})

    def request(self, method, params, name=None):
        meta = {
            "io.modelcontextprotocol/protocolVersion": REVISION,
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        headers = {"MCP-Protocol-Version": REVISION, "Mcp-Method": method}
        if name is not None:
            headers["Mcp-Name"] = header_safe(name)
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": {**params, "_meta": meta}}
        return self.http.post(self.url, json=body, headers=headers).json()["result"]

    def read(self, uri):
        return self.request("resources/read", {"uri": uri}, uri)["contents"]

    def poll(self, task):
        return self.request("tasks/get", {"taskId": task}, task)

    def call(self, tool, ask):
        result = self.request("tools/call", {"name": tool}, tool)
        while result.get("resultType") == "input_required":
            answers = {key: ask(each) for key, each in result.get("inputRequests", {}).items()}
            again = {"name": tool, "inputResponses": answers}
            if "requestState" in result:
                again["requestState"] = result["requestState"]
            result = self.request("tools/call", again, tool)
        return result["content"]
