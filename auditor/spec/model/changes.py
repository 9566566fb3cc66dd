"""What a revision dropped, renamed or never released."""

from datetime import date
from typing import Annotated, Literal

from msgspec import Meta as Limits

from auditor.spec.model.table import Table


class Provisional(Table, frozen=True):
    kind: Literal["text", "field", "data", "required"]
    was: tuple[str, ...]
    cite: str
    now: str = ""
    under: str = ""
    until: date | None = None
    within: tuple[str, ...] = ()
    released_in: str = ""


class Feature(Table, frozen=True):
    title: str
    cite: str
    instead: str = ""
    removable: str = ""
    methods: tuple[str, ...] = ()
    requests: tuple[str, ...] = ()
    headers: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    values: dict[str, tuple[str, ...]] = {}
    fails_on: str | tuple[str, ...] = ()
    guards: tuple[str, ...] = ()
    instead_in_server: str = ""
    instead_with: dict[str, str] = {}
    is_legacy_lane: bool = False

    @property
    def failing(self) -> tuple[str, ...]:
        return (self.fails_on,) if isinstance(self.fails_on, str) else self.fails_on


class Renaming(Table, frozen=True, eq=False):
    title: str
    kind: Literal["method", "header", "path", "key", "value", "tag"]
    to: Annotated[dict[str, str], Limits(min_length=1)]
    cite: str
    under: str = ""
    within: tuple[str, ...] = ()
    telling: tuple[str, ...] = ()
    instead: str = ""
    is_mild: bool = False
    unless_imports: tuple[str, ...] = ()

    @property
    def successors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, self.to.values())))


class ChangelogItem(Table, frozen=True):
    summary: str
    review: str = ""
    page: str = "changelog"
    section: str = ""
