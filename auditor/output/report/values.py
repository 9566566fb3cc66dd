"""The table of wire values."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import Struct

from auditor.auditing.reporter import place_of
from auditor.base.finding import Place
from auditor.base.words import quoted
from auditor.facts import Facts
from auditor.facts.tests.wire import UNSTATED, WireValue
from auditor.graph.uses import Role
from auditor.syntax import ir
from auditor.syntax.navigation import path_of


class ValueRow(Struct, frozen=True):
    value: str
    meaning: str
    released: str
    """What it should be, where it is stale."""
    is_unknown: bool
    """The specification gives it no meaning, and neither does the code."""
    literals: list[Place]
    defined: list[Place]
    emitted: list[Place]
    accepted: list[Place]
    pins: list[Place]
    is_pinned: bool


def value_rows(facts: Facts, covers: Callable[[str], bool]) -> list[ValueRow]:
    groups: dict[tuple[int | str, str], list[WireValue]] = defaultdict(list)
    for wire in facts.wire_values:
        if covers(path_of(wire.node)):
            value = facts.names.normal(wire.value) if isinstance(wire.value, str) else wire.value
            groups[value, wire.meaning].append(wire)
    rows = [_row(group, facts) for group in groups.values()]
    return sorted(
        rows, key=lambda row: (not row.released, row.value.startswith('"'), row.value.lower())
    )


def _row(group: list[WireValue], facts: Facts) -> ValueRow:
    def places(nodes: Iterable[ir.Syntax]) -> list[Place]:
        return sorted({place_of(node, facts.modules) for node in nodes})

    first = group[0]
    sites = [site for wire in group for site in wire.sites]
    # A name is sent by being a key; a code that is a key is being looked for.
    sending = {Role.SENT, Role.DECLARED, *([Role.KEYED] if isinstance(first.value, str) else [])}
    stale = (each.released for each in group if each.released not in (None, each.value))
    return ValueRow(
        value=quoted(first.value),
        meaning=first.meaning,
        released=next(map(quoted, stale), ""),
        is_unknown=first.meaning == UNSTATED,
        literals=places(each.node for each in group),
        defined=places(each.node for each in group if each.constant),
        emitted=places(site.node for site in sites if site.role in sending),
        accepted=places(
            s.node for s in sites if s.role not in sending and (s.is_read or s.role is Role.KEYED)
        ),
        pins=places(facts.oracles.pins(first.value, first.rule)),
        is_pinned=any(map(facts.oracles.is_pinned, group)),
    )
