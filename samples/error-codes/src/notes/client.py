from typing import Any


def versions_offered(error: dict[str, Any]) -> Any:
    match error["code"]:
        case -0x7D04:  # expect: stale-error-code
            return error["data"]["supported"]
    return []


def is_missing_resource(code: int) -> bool:
    return code == -32002  # expect: stale-error-code


async def fetch(client: Any, uri: str) -> Any:
    try:
        return await client.read_resource(uri)
    except Exception as error:
        if getattr(error, "code", 0) != -32002:  # expect: stale-error-code
            raise
