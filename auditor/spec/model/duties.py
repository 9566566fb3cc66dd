"""What a revision asks of a server, a client or a proxy."""

from typing import Annotated, Literal

from msgspec import Meta as Limits

from auditor.spec.model.table import Phrases, Table, demand_address

RoleName = Literal["server", "client", "proxy"]
Transport = Literal["stdio", "http"]


class Requirement(Table, frozen=True):
    kind: Literal["served", "read", "entry", "heeded", "sent", "decoded", "listed", "answered"]
    when: Annotated[tuple[str, ...], Limits(min_length=1)]
    needs: str
    otherwise: str
    cite: str
    symbols: tuple[str, ...] = ()
    signs: tuple[str, ...] = ()
    role: RoleName | None = None
    transport: Transport | None = None
    after: str = ""
    under: Phrases = ()
    instead: str = ""


class Step(Table, frozen=True):
    role: RoleName
    do: str
    page: str
    transport: Transport | None = None
    at: tuple[str, ...] = ()
    done: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        demand_address("page", self.page)


class Obligation(Table, frozen=True):
    says: str
    page: str
    checks: tuple[str, ...] = ()
    review: str = ""
    why: str = ""

    def __post_init__(self) -> None:
        demand_address("page", self.page)
        if not self.checks and not (self.review and self.why):
            raise ValueError("give `checks`, or a `review` and `why` no check can decide it")
