import httpx


def register(url, back):
    body = {"client_name": "notes", "redirect_uris": [back]}  # expect: missing-requirement
    return httpx.post(url, json=body)


def register_natively(url, back):
    body = {"client_name": "notes", "redirect_uris": [back]}
    body["application_type"] = "native"
    return httpx.post(url, json=body)


def callback(url, query, state):
    code = query["code"]  # expect: missing-requirement
    if query["state"] != state:
        raise PermissionError
    return httpx.post(url, data={"grant_type": "authorization_code", "code": code})


def list_tools(send):
    return send("tools/list", {})
