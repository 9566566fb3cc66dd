"""A modern server with registered handlers, and one exception for every refusal."""

from base64 import b64decode

from flask import Flask, jsonify, request
from flask_cors import CORS

NS = "io.modelcontextprotocol/"
REVISION = "2026-07-28"
SUBJECTS = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
BROWSER_HEADERS = ("content-type", "mcp-protocol-version", "mcp-method", "mcp-name")
HANDLERS = {}
PAGES = {}

app = Flask(__name__)
CORS(app, allow_headers=BROWSER_HEADERS)


class Refusal(Exception):
    def __init__(self, code, text, http=400, details=None):
        self.code, self.text, self.http, self.details = code, text, http, details


@app.errorhandler(Refusal)
def refuse(refusal):
    error = {"code": refusal.code, "message": refusal.text, "data": refusal.details}
    return jsonify(jsonrpc="2.0", id=request.json.get("id"), error=error), refusal.http


def handles(method):
    def register(function):
        HANDLERS[method] = function
        return function

    return register


@handles("server/discover")
def discover(params):
    return dict(
        resultType="complete",
        supportedVersions=[REVISION],
        capabilities={"resources": {}, "tools": {}},
        ttlMs=0,
        cacheScope="private",
    )


@handles("resources/read")
def read(params):
    try:
        page = PAGES[params["uri"]]
    except KeyError:
        raise Refusal(-32602, "Unknown page") from None
    result = {"resultType": "complete", "contents": [page]}
    result["ttlMs"] = 5000
    result["cacheScope"] = "private"
    return result


@handles("tools/call")
def wipe(params):
    if "elicitation" not in params["_meta"][NS + "clientCapabilities"]:
        needs = {"requiredCapabilities": {"elicitation": {}}}
        raise Refusal(-32021, "Missing client capability", details=needs)
    if not params.get("inputResponses"):
        form = {"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}}
        question = {"method": "elicitation/create", "params": form}
        return {"resultType": "input_required", "inputRequests": {"sure": question}}
    PAGES.clear()
    return {"resultType": "complete", "content": []}


def check_version(message):
    asked = message["params"]["_meta"].get(NS + "protocolVersion")
    if asked != request.headers.get("MCP-Protocol-Version"):
        raise Refusal(-32020, "Header mismatch")
    if asked != REVISION:
        details = dict(supported=[REVISION], requested=asked)
        raise Refusal(-32022, "Unsupported protocol version", details=details)


def check_routing(message):
    verb = request.headers.get("Mcp-Method")
    if verb != message["method"]:
        raise Refusal(-32020, "Wrong method header")
    subject = request.headers.get("Mcp-Name", "")
    if subject.startswith("=?base64?"):
        subject = b64decode(subject.removeprefix("=?base64?").removesuffix("?=")).decode()
    if (key := SUBJECTS.get(message["method"])) and subject != message["params"][key]:
        raise Refusal(-32020, "Wrong name header")


@app.post("/mcp")
def serve():
    message = request.get_json()
    check_version(message)
    check_routing(message)
    handler = HANDLERS.get(message["method"])
    if handler is None:
        raise Refusal(-32601, "No such method", http=404)
    return jsonify(jsonrpc="2.0", id=message["id"], result=handler(message["params"]))
