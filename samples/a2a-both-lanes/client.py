"""A client that speaks whichever version of A2A the card names."""

import httpx


def send(url, protocol_version):
    if protocol_version == "1.0":
        message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "hello"}]}
        body = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
        return httpx.post(url, json=body, headers={"A2A-Version": "1.0"}).json()
    message = {"messageId": "1", "role": "user", "parts": [{"kind": "text", "text": "hello"}]}
    body = {"jsonrpc": "2.0", "id": 1, "method": "message/send", "params": {"message": message}}
    return httpx.post(url, json=body).json()
