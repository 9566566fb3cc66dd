"""A modern server as one handler class, with its codes in an enumeration."""

import binascii
import json
import re
from enum import IntEnum
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

WRAPPED = re.compile(r"=\?base64\?(.*)\?=")


class Code(IntEnum):
    BAD_REQUEST = -32600
    NO_METHOD = -32601
    BAD_PARAMS = -32602
    INTERNAL = -32603
    HEADERS = -32020
    VERSION = -32022


class Handler(BaseHTTPRequestHandler):
    versions = ("2026-07-28",)
    files = {"note://café": "Buy beans"}
    scope = "private"

    def do_OPTIONS(self):
        self.send_response(204)
        allowed = "Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name"
        self.send_header("Access-Control-Allow-Headers", allowed)
        self.end_headers()

    def do_POST(self):
        self.rpc = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        params = self.rpc.get("params") or {}
        if self.is_current(params) and self.is_routed(params):
            self.dispatch(self.rpc["method"], params)

    def is_current(self, params):
        wanted = self.headers["MCP-Protocol-Version"]
        if wanted != params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion"):
            return self.error(Code.HEADERS, "two versions")
        if wanted in self.versions:
            return True
        return self.error(Code.VERSION, "too new", supported=self.versions, requested=wanted)

    def is_routed(self, params):
        agrees = self.headers["Mcp-Method"] == self.rpc["method"]
        if not agrees:
            return self.error(Code.HEADERS, "two methods")
        target = params.get("name") or params.get("uri")
        if target and self.stated_name() != target:
            return self.error(Code.HEADERS, "two names")
        return True

    def stated_name(self):
        raw = self.headers.get("Mcp-Name", "")
        match = WRAPPED.fullmatch(raw)
        return binascii.a2b_base64(match[1]).decode() if match else raw

    def dispatch(self, method, params):
        match method:
            case "server/discover":
                self.cached(supportedVersions=self.versions, capabilities={"resources": {}})
            case "tools/list":
                self.cached(tools=[])
            case "resources/read":
                text = self.files.get(params["uri"])
                if text is None:
                    self.error(Code.BAD_PARAMS, "resource not found")
                else:
                    self.cached(contents=[{"uri": params["uri"], "text": text}])
            case _:
                self.error(Code.NO_METHOD, method, HTTPStatus.NOT_FOUND)

    def cached(self, **fields):
        hints = {"ttlMs": 1000, "cacheScope": self.scope}
        self.reply(HTTPStatus.OK, {"result": {"resultType": "complete"} | fields | hints})

    def error(self, code, message, status=HTTPStatus.BAD_REQUEST, **data):
        self.reply(status, {"error": {"code": code, "message": message, "data": data}})

    def reply(self, status, outcome):
        payload = json.dumps({"jsonrpc": "2.0", "id": self.rpc.get("id"), **outcome}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        self.wfile.write(payload)
