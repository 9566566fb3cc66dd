METHODS = ("message/send", "message/stream")


def refuse() -> dict[str, object]:
    return {"code": -32004, "message": "This protocol version does not support that operation"}
