"""A record as a flat fact: the keys that it may have, and why it may have others."""

from collections.abc import Callable, Iterable
from sys import maxsize

from msgspec import Struct

from auditor.graph import places
from auditor.graph.guards import NEVER, Guard
from auditor.graph.places import Node
from auditor.graph.run.records import Shape
from auditor.graph.trace import Trace
from auditor.graph.values import Choice, Constant, Symbol, Value


class Field(Struct, frozen=True):
    node: Node
    """Where its key is written."""
    value: Value
    guard: Guard


class Fields(Struct, frozen=True):
    entries: dict[str, Field] = {}
    node: Node | None = None
    """Where it is made."""
    opening: str = ""
    """Why it may have other keys."""
    is_callers: bool = False
    """Those would come from whoever calls, and not from a setting."""
    is_shared: bool = False
    """Code that was not followed gets hold of it."""


class Reader(Struct, frozen=True):
    """Reads records as they are at one time, on the paths that `within` leaves."""

    trace: Trace
    within: Callable[[Guard], Guard]
    at: int = maxsize

    def fields(self, *values: Value | None, normal: Callable[[str], str] = str) -> Fields:
        shapes = [self.trace.record(each, self.at) for each in values if each]
        entries: dict[str, Field] = {}
        openings = [source for s in shapes for guard, source in s.openings if self.may(guard)]
        for key, found in (pair for shape in shapes for pair in shape.entries.items()):
            if not (possible := [each for each in found if self.may(each.guard)]):
                continue
            if isinstance(key, str):
                value = Choice([(each.guard, each.value) for each in possible])
                guard = self.trace.guards.either(each.guard for each in possible)
                entries.setdefault(normal(key), Field(possible[-1].node, value, guard))
            elif isinstance(key, Symbol) and not _has_prefix(key):
                openings.append(key)
        made = [record for shape in shapes for guard, record in shape.records if self.may(guard)]
        return Fields(
            entries,
            next((each.node for each in reversed(made) if not isinstance(each, Symbol)), None),
            _reason(openings[0]) if openings else "",
            any(map(_is_argument, openings)),
            self._is_shared(shapes),
        )

    def inner(self, outer: Fields, key: str) -> Fields:
        """The record under the key. An absent one is empty, unless the outer one is open."""
        if key not in outer.entries:
            return Fields({}, outer.node, outer.opening, outer.is_callers, outer.is_shared)
        found = self.fields(outer.entries[key].value)
        is_shared = found.is_shared or outer.is_shared
        return Fields(found.entries, found.node, found.opening, found.is_callers, is_shared)

    def may(self, guard: Guard) -> bool:
        return self.within(guard) != NEVER

    def _is_shared(self, shapes: Iterable[Shape]) -> bool:
        lent = (b.call for shape in shapes for _, each in shape.records for b in each.borrowers)
        return any(call and not call.is_entered and call.time < self.at for call in lent)


def _has_prefix(key: Symbol) -> bool:
    """A key such as f"X-{name}" is none of the protocol's."""
    return not key.base and not key.call and bool(key.parts) and isinstance(key.parts[0], Constant)


def _is_argument(source: Value) -> bool:
    while isinstance(source, Symbol) and source.base:
        source = source.base
    if not isinstance(source, Symbol) or getattr(source.node, "kind", "") == "receiver":
        return False
    function = places.function_of(source.node)
    return not function or function.kind != "constructor"


def _reason(source: Value) -> str:
    name = getattr(source, "name", "")
    return f"it takes keys from {f'`{name}`' if name else 'a value'}, which cannot be read here"
