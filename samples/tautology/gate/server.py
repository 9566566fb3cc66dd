from gate.wire import VERSION, Code

METHOD_HEADER = "Mcp-Method"  # expect: tautological-test


def refusal(method: str, headers: dict[str, str]) -> dict[str, object] | None:
    if headers.get(METHOD_HEADER) != method:
        return {"code": Code.HEADER_MISMATCH.value, "data": {"revision": VERSION}}
    return None
