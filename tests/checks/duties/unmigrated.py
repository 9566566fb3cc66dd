"""A server of 2025-11-25 with sessions, which `test_migration.py` takes through its list."""

import json
import uuid
from http.server import BaseHTTPRequestHandler

NOTES = {"note://café": "Buy beans"}
SESSIONS = set()


def answer(method, params):
    if method == "initialize":
        about = {"name": "notes", "version": "1"}
        offer = {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}, "resources": {}}}
        return {"result": {**offer, "serverInfo": about}}
    if method == "tools/list":
        return {"result": {"tools": [{"name": "count", "inputSchema": {"type": "object"}}]}}
    if method == "tools/call":
        return {"result": {"content": [{"type": "text", "text": str(len(NOTES))}]}}
    if method == "resources/read":
        if params["uri"] not in NOTES:
            return {"error": {"code": -32002, "message": "Resource not found"}}
        return {"result": {"contents": [{"uri": params["uri"], "text": NOTES[params["uri"]]}]}}
    return {"error": {"code": -32601, "message": "Method not found"}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method, params = message["method"], message.get("params", {})
        session = self.headers["Mcp-Session-Id"]
        if method == "initialize":
            SESSIONS.add(session := uuid.uuid4().hex)
        if session not in SESSIONS:
            return self.reply(400, message, {"error": {"code": -32600, "message": "No session"}})
        return self.reply(200, message, answer(method, params), session)

    def reply(self, status, message, outcome, session=None):
        is_request = "id" in message
        body = json.dumps({"jsonrpc": "2.0", "id": message.get("id"), **outcome}) * is_request
        self.send_response(status if is_request else 202)
        self.send_header("Content-Type", "application/json")
        if session:
            self.send_header("Mcp-Session-Id", session)
        self.end_headers()
        self.wfile.write(body.encode())
