METHOD = "eth_getBalance"


def unavailable() -> dict[str, object]:
    return {"code": -32002, "message": "Resource not found"}
