from dataclasses import dataclass

OFFERED = "DRAFT-2026-v1"  # expect: provisional-value


@dataclass
class Discovered:
    supported_versions: list[str]
    server_info: dict[str, str]  # expect: provisional-value


def ask():
    return {"resultType": "inputRequired"}  # expect: provisional-value


def progress():
    return {"status": "incomplete"}


def name_after_discovery(result):
    versions = result["supportedVersions"]
    modern = result["_meta"].get("io.modelcontextprotocol/serverInfo")
    return versions, modern or result.get("serverInfo")
