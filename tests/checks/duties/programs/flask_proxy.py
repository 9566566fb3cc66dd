"""A proxy that spells out each header."""

import requests
from flask import Flask, request

app = Flask(__name__)


@app.post("/mcp")
def relay():
    outgoing = {
        "Accept": request.headers.get("Accept"),
        "Content-Type": "application/json",
        "MCP-Protocol-Version": request.headers.get("MCP-Protocol-Version", "2026-07-28"),
        "Mcp-Method": request.headers.get("Mcp-Method"),
        "Mcp-Name": request.headers.get("Mcp-Name"),
    }
    reply = requests.post(app.config["UPSTREAM"], data=request.get_data(), headers=outgoing)
    return reply.content, reply.status_code
