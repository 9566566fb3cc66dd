"""A proxy that filters the headers by a set."""

import httpx
from fastapi import FastAPI, Request, Response

REVISIONS = ("2025-11-25", "2026-07-28")
PASSED = {"accept", "content-type", "mcp-protocol-version", "mcp-method", "mcp-name"}

app = FastAPI()
upstream = httpx.AsyncClient(base_url="https://tools.example")


@app.post("/mcp")
async def relay(request: Request):
    if request.headers.get("mcp-protocol-version") not in REVISIONS:
        return Response(status_code=400)
    headers = {key: value for key, value in request.headers.items() if key.lower() in PASSED}
    reply = await upstream.post("/mcp", content=await request.body(), headers=headers)
    return Response(reply.content, reply.status_code, media_type=reply.headers["content-type"])
