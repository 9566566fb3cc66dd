"""A modern client that takes its names from a table, and keeps one session."""

from base64 import standard_b64encode

import requests

MEDIA = ["application/json", "text/event-stream"]
NAMED_BY = {"tools/call": "name", "resources/read": "uri", "tasks/cancel": "taskId"}
ENVELOPE = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}

session = requests.Session()
session.headers["Accept"] = ", ".join(MEDIA)


class NeedsInput(Exception):
    pass


def routing(method, params):
    found = {"mcp-protocol-version": "2026-07-28", "mcp-method": method}
    if method in NAMED_BY:
        subject = params[NAMED_BY[method]]
        found["mcp-name"] = "=?base64?" + standard_b64encode(subject.encode()).decode() + "?="
    return found


def rpc(url, method, **params):
    payload = dict(jsonrpc="2.0", id=7, method=method, params=dict(params, _meta=ENVELOPE))
    result = session.post(url, json=payload, headers=routing(method, params)).json()["result"]
    kind = result.get("resultType", "complete")
    if kind == "input_required":
        raise NeedsInput(result)
    return result


def run_tool(url, tool, arguments):
    return rpc(url, "tools/call", name=tool, arguments=arguments)


def fetch(url, uri):
    return rpc(url, "resources/read", uri=uri)


def cancel(url, task):
    return rpc(url, "tasks/cancel", taskId=task)
