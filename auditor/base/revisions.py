"""How a revision is named: `[PROTOCOL:]REVISION`."""

DEFAULT_PROTOCOL = "mcp"


def split_revision(name: str, protocol: str = DEFAULT_PROTOCOL) -> tuple[str, str]:
    named, _, revision = name.rpartition(":")
    return named or protocol, revision
