def test_no_envelope(client):
    body = {"jsonrpc": "2.0", "id": 1, "method": "server/discover"}
    reply = client.post("/mcp", json=body, headers={"MCP-Protocol-Version": "2026-07-28"})
    assert reply.status_code == 400
