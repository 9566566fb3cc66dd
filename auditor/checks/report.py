"""What a check finds, in terms of nodes."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.base.finding import Citation, Place, Severity
from auditor.facts import Change, Node
from auditor.facts.context import Doubt

Label = tuple[Node, str]


class Report(Struct, frozen=True, kw_only=True):
    at: Label | Place
    severity: Severity
    message: str
    advice: str = ""
    rule: str = ""
    cite: str | Citation = ""
    """An item of the changelog, or another source."""
    related: Iterable[Label] = ()
    """The places that explain it."""
    uses: Iterable[Label] = ()
    """Where the value at fault is used."""
    repeats: Iterable[Label] | None = None
    """The other places with the same fault, where a check gathers them into one finding."""
    changes: Iterable[Change] = ()
    """The fix. It is offered only if the language can spell every part."""
    together: int = 0
    """How many fixes, with this one, are made all at once or not at all."""
    cap: str = ""
    """The cap on a dependency that keeps the fault away."""
    subject: object = ""
    """What is at fault, such as a code's value. With the enclosing names, it identifies it."""
    is_undecided: bool = False
    is_aside: bool = False
    """It is not about this protocol, and gives way to what another says of the same place."""


def undecided(doubt: Doubt, cite: str = "") -> Report:
    return Report(
        at=(doubt.node, "not decided"),
        severity=Severity.NOTE,
        message=f"{doubt.subject} could not be decided: {doubt.reason}.",
        advice="Check this by hand.",
        cite=cite,
        is_undecided=True,
    )
