"""Where a server holds a header against the part of the body that it repeats."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from auditor.base.memo import memoized
from auditor.base.words import snake_case
from auditor.facts.context import Topic
from auditor.graph import places
from auditor.graph.guards import NEVER
from auditor.graph.places import Function, Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role
from auditor.graph.values import Atom, Focus, Symbol, Value, provenance
from auditor.workspace.modules import Part

_MOST_SOURCES = 40


class Mirrors(Topic):
    @memoized([])
    def comparisons(self, header: str) -> list[Node]:
        def tests(trace: Trace) -> Iterator[Node]:
            atoms = list(trace.guards.atoms)
            return (each.node for each in atoms if self._header_in(trace, each) == header)

        roots = self.graph.climb(self._readers, 1) if self.names.sites(header) else {}
        found = (self.graph.ask(root, self._focus, tests) or () for root in roots)
        return list(dict.fromkeys(node for nodes in found for node in nodes))

    def is_on_mismatch(self, place: Node) -> bool:
        """Whether a difference leads to the place, and never away from it."""

        def answer(trace: Trace) -> Iterator[bool]:
            guard = trace.guard_at(place)
            for test in (t for t in trace.guards.tests_in(guard) if self._header_in(trace, t)):
                same, different = (
                    trace.given(guard, lambda _, atom, t=test, o=outcome: o if atom is t else None)  # type: ignore[misc]
                    for outcome in (True, False)
                )
                yield same != different and trace.both(same, -different) == NEVER

        root = places.function_of(place)
        if not root or root not in self.graph.climb(self._readers, 2):
            return False
        found = self.graph.ask(root, self._focus, answer)
        return bool(found) and all(found or ())

    def framed(self, header: str) -> list[Node]:
        """Where it goes by a framework's spelling: as a parameter, or as a variable's key."""
        plain = snake_case(header)
        return [
            *self.modules.named(plain, Part.PRODUCTION),
            *self.modules.strings(f"http_{plain}", Part.PRODUCTION),
        ]

    @cached_property
    def _repeated(self) -> dict[str, set[str]]:
        """The keys of the body that each header stands for."""
        rules, meta = self.spec.headers, self.spec.meta
        if not rules or not meta:
            return {}
        names = {"params", *rules.named.values()}
        return {rules.version: {meta.version}, rules.method: {"method"}, rules.name: names}

    @cached_property
    def _readers(self) -> list[Function]:
        """The functions that look a header up, or go through a table that has it."""
        nodes = [node for name in self._repeated for node in self.framed(name)]
        for site in (each for name in self._repeated for each in self.names.sites(name)):
            call = places.call_taking(site.operand)
            if site.role is Role.LOOKED_UP:
                nodes += [site.node, site.end]
            elif call and (helpers := self.graph.functions_at(call.callee)):
                nodes += [
                    site.node,
                    *(statement for each in helpers for statement in each.body[:1]),
                ]
            elif table := places.record_around(site.end):
                nodes += [use.end for use in self.graph.uses(table) if places.is_iterated(use.end)]
        return places.functions_of(nodes)

    @cached_property
    def _focus(self) -> Focus:
        return Focus(leads=frozenset(filter(places.is_short, self._readers)))

    @memoized("")
    def _header_in(self, trace: Trace, atom: Atom) -> str:
        """The header that the test compares with the body, or ""."""
        if atom.relation != "==" or not atom.subject or not isinstance(atom.other, Symbol):
            return ""
        sides = [self._keys_behind(trace, each) for each in (atom.subject, atom.other)]
        for header, keys in self._repeated.items():
            name = snake_case(header)
            if any(
                name in one and name not in two and keys & two for one, two in (sides, sides[::-1])
            ):
                return header
        return ""

    def _keys_behind(self, trace: Trace, value: Value) -> set[str]:
        near = (each for _, option in trace.options(value) for each in provenance(option))
        sources = (*islice(near, _MOST_SOURCES), *islice(provenance(value), _MOST_SOURCES))
        names = {getattr(each, "name", "") for each in sources}
        return names | {snake_case(each).removeprefix("http_") for each in names}
