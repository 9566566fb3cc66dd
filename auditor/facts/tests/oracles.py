"""What the tests know about a wire value by themselves, and what they take from production."""

from collections.abc import Iterable, Iterator

from auditor.base.memo import memoized
from auditor.facts.context import Context, Topic
from auditor.facts.errors.codes import Code, Codes
from auditor.facts.errors.staleness import Staleness
from auditor.facts.tests.wire import WireValue
from auditor.graph import assertions, places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.workspace.modules import Part


class Oracles(Topic):
    def __init__(self, context: Context, codes: Codes, staleness: Staleness) -> None:
        super().__init__(context)
        self._codes = codes
        self._staleness = staleness

    @memoized([])
    def leaning(self, origin: Node) -> list[Node]:
        """The places in tests that take the value from its production constant."""
        uses = self.graph.uses(origin, Part.ALL)
        sites = filter(self._leans, (*uses, *(s for each in uses for s in self._as_key(each))))
        return list(
            dict.fromkeys(node for site in sites for node in (*self._helpers(site), site.node))
        )

    def _as_key(self, site: Site) -> Iterator[Site]:
        """Where a constant table that has it as a key is gone through."""
        is_constant = site.role is Role.KEYED and places.constant_around(site.end)
        table = places.record_around(site.end) if is_constant else None
        uses = self.graph.uses(table, Part.ALL) if table else ()
        return (each for each in uses if places.is_iterated(each.end) and len(each.trail) == 1)

    def is_pinned(self, wire: WireValue) -> bool:
        """Whether some test would notice another value."""
        if self.has_pin(wire.value, wire.rule):
            return True
        return any(map(self._is_held_to_literal, self.graph.uses(wire.node, Part.ALL)))

    @memoized(False)
    def has_pin(self, value: int | str, rule: str = "") -> bool:
        return any(self.pins(value, rule))

    def pins(self, value: int | str, rule: str = "") -> Iterator[Node]:
        """Where tests hold the value; for a number with many meanings, where it has the rule's."""
        written: Iterable[Node] = self.modules.in_tests(value)
        if isinstance(value, str):
            written = (node for node in written if self.names.is_spelled(node, value))
        elif rule:
            written = (
                code.node for code in self._codes.numbered(value) if self._may_mean(code, rule)
            )
        yield from (
            node for node in written if self.is_held(node) and not self.protocols.is_foreign(node)
        )
        if isinstance(value, str):
            yield from filter(self.is_held, self.names.assembled(value, Part.TESTS))
        if not rule or value not in self.spec.codes.standard.values():
            yield from self.names.imported(value, Part.TESTS)

    def is_held(self, origin: Node) -> bool:
        sites = self.graph.uses(origin)
        return any(
            assertions.is_evidence(site, self.graph.library) and not assertions.is_denied(site.node)
            for site in sites
        )

    def _may_mean(self, code: Code, rule: str) -> bool:
        uses = (code.definition, *code.uses)
        if code.is_bound or not code.is_test:
            return False
        if any(use.rule == rule for use in uses) or self.spec.reserves(code.value):
            return True
        if code.value not in self.spec.codes.watched or any(use.own_meaning for use in uses):
            return False
        # A test that does not say what it means, means what the code under test does.
        return self._meanings(code.value) == {rule}

    @memoized(set())
    def _meanings(self, value: int) -> set[str]:
        """Those that production gives the number."""
        return {
            use.rule or use.own_meaning
            for each in self._codes.numbered(value)
            for use in (each.definition, *each.uses)
            if not use.is_test and not self._staleness.is_tolerated(use)
        } - {""}

    def _leans(self, site: Site) -> bool:
        taken = [each for each in site.trail if not self.modules.is_test(each)]
        is_taken = bool(taken) and self.modules.is_test(site.node) and places.is_plain_trail(taken)
        return is_taken and assertions.is_evidence(site, self.graph.library)

    def _helpers(self, site: Site) -> list[Node]:
        """Where a test's helper or fixture hands the value on."""
        functions = (each for each in site.trail if isinstance(each, places.Function))
        return [
            node
            for each in functions
            if self.modules.is_test(each)
            for node in places.returns(each)
        ]

    def _is_held_to_literal(self, site: Site) -> bool:
        """`assert CODE == -1` notices a change of CODE, whichever of the two is right."""
        is_claim = site.role is Role.COMPARED and site.is_single and self.modules.is_test(site.end)
        return (
            is_claim
            and not assertions.is_denied(site.node)
            and any(map(places.is_literal, places.other_operands(site)))
        )
