"""A client for both eras that probes its child process with asyncio."""

import asyncio
import json

META = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}


class Connection:
    async def start(self, *command):
        pipe = asyncio.subprocess.PIPE
        self.child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe)
        try:
            reply = await asyncio.wait_for(self.ask("server/discover", {"_meta": META}), 2)
        except asyncio.TimeoutError:
            reply = {"error": {"code": 0}}
        if "result" in reply:
            return "modern"
        if reply["error"]["code"] == -32022:
            raise ConnectionError(reply["error"])
        await self.ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}})
        return "legacy"

    async def ask(self, method, params):
        message = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
        self.child.stdin.write(json.dumps(message).encode() + b"\n")
        return json.loads(await self.child.stdout.readline())
