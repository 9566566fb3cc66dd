"""What all tables of a rules file are made of."""

from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta as Limits
from msgspec import Struct

Integer = Annotated[int, Limits(ge=-(2**63), le=2**63 - 1)]
"""As TOML bounds it. Its reader takes any size."""
Constants = dict[str, Integer | str | tuple[str, ...]]
Phrases = tuple[tuple[str, ...], ...]
"""Alternatives, each a set of word stems that must all occur in one name or message."""


class Table(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab", omit_defaults=True):
    pass


def demand_address(key: str, text: str) -> None:
    try:
        urlsplit(text)
    except ValueError as error:
        raise ValueError(f"`{key}` is no valid address ({error})") from error
