"""A second server in the project, which never claims the modern revision."""


def handle(method):
    if method == "initialize":
        return {"protocolVersion": "2025-06-18"}
    if method == "prompts/list":
        return {"prompts": []}
    return None
