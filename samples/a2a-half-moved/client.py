"""A client that was moved to A2A 1.0 in part. Each function but the last has one fault."""

import httpx

HEADERS = {"A2A-Version": "1.0"}


def old_method(url):
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "hello"}]}
    body = {"jsonrpc": "2.0", "id": 1, "params": {"message": message}}
    body["method"] = "message/send"  # expect: removed-feature
    return httpx.post(url, json=body, headers=HEADERS).json()


def old_role(url):
    message = {"messageId": "1", "parts": [{"text": "hello"}]}
    message["role"] = "user"  # expect: removed-feature
    body = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
    return httpx.post(url, json=body, headers=HEADERS).json()


def no_version(url):
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "hello"}]}
    body = {"jsonrpc": "2.0", "id": 1, "params": {"message": message}}
    body["method"] = "SendMessage"  # expect: incomplete-envelope
    return httpx.post(url, json=body).json()


def draft_method(url):
    body = {"jsonrpc": "2.0", "id": 1, "params": {"taskId": "1"}}
    body["method"] = "ListTaskPushNotificationConfig"  # expect: provisional-value
    return httpx.post(url, json=body, headers=HEADERS).json()


def whole(url):
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "hello"}]}
    body = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": {"message": message}}
    return httpx.post(url, json=body, headers=HEADERS).json()
