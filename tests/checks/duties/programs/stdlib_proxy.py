"""A proxy that copies headers in a loop."""

from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler


class Handler(BaseHTTPRequestHandler):
    revision = "2026-07-28"
    copied = ("Accept", "Content-Type", "MCP-Protocol-Version", "Mcp-Method", "Mcp-Name")

    def do_POST(self):
        onward = {}
        for name in self.copied:
            if name in self.headers:
                onward[name] = self.headers[name]
        body = self.rfile.read(int(self.headers["Content-Length"]))
        upstream = HTTPConnection(self.server.upstream)
        upstream.request("POST", "/mcp", body, onward)
        reply = upstream.getresponse()
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.getheader("Content-Type"))
        self.end_headers()
        self.wfile.write(reply.read())
        upstream.close()
