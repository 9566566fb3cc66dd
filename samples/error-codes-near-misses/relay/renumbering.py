RELEASED = {-32003: -32021}


def needs(capability: str) -> dict[str, object]:
    return {"code": -32003, "message": f"Missing required client capability: {capability}"}


def leave(error: dict[str, int]) -> dict[str, int]:
    return {**error, "code": RELEASED.get(error["code"], error["code"])}
