"""The fields that a modern result lacks, and that nothing else may add."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from msgspec import Struct

from auditor.base.words import snake_case
from auditor.facts.context import Context, Doubt, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.results import Result, Results
from auditor.graph import places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.graph.values import Focus
from auditor.workspace.modules import Part


class Shortfall(Struct, frozen=True):
    node: Node
    method: str
    missing: list[str]

    @property
    def path(self) -> str:
        return places.path_of(self.node)


class Shortfalls(Topic):
    def __init__(self, context: Context, dispatch: Dispatch, results: Results) -> None:
        super().__init__(context)
        self._dispatch = dispatch
        self._results = results
        self._doubts: list[Doubt] = []

    def _is_modern(self, result: Result) -> bool:
        """A project may hold a modern proxy and a legacy server, so each server shows its era."""
        if result.method not in self.spec.modern.strings:
            is_completed = self.era.has_modern_sdk and not result.is_enveloped
            if is_completed or not self._results.claims_modern(result.root):
                return False
        return self.lanes.of(result.node) is not Lane.LEGACY

    @cached_property
    def lacking(self) -> list[Shortfall]:
        """What a record lacks in every function that hands it on, and nothing else may add."""
        by_record: dict[tuple[str, Node], list[Result]] = defaultdict(list)
        for result in (each for each in self._results.all if each.method in self.spec.results):
            by_record[result.method, result.node].append(result)
        found = []
        for (method, node), seen in by_record.items():
            missing = self._results.missing(*seen)
            seen = [each for each in seen if each.is_enveloped] or seen
            if (
                not missing
                or not all(each.is_final for each in seen)
                or not any(map(self._is_modern, seen))
            ):
                continue
            certain = [name for name in missing if not self._may_be_added(name, seen)]
            reason = seen[-1].fields.opening
            if certain and not reason:
                found.append(Shortfall(node, method, certain))
            else:
                reason = reason or "code that could not be followed to it writes that field"
                self._doubts.append(
                    Doubt(node, f"Whether this `{method}` result has `{missing[0]}`", reason)
                )
        found.sort(key=lambda each: places.position(each.node))
        return found or list(self._never_written())

    @property
    def doubts(self) -> list[Doubt]:
        blamed = {each.node for each in self.lacking}
        found = [d for d in (*self._results.doubts, *self._doubts) if d.node not in blamed]
        return found or list(islice(self._unfollowed(), 0 if blamed else 1))

    def _unfollowed(self) -> Iterator[Doubt]:
        """Where a server of the revision picks a method by hand, and no result of it was found."""
        methods = self.spec.results
        own = (each for each in self._results.all if each.method in self.spec.modern.strings)
        is_by_hand = not self.era.has_modern_sdk and any(own)
        for method in (each for each in methods if is_by_hand and not self._results.of(each)):
            served = (each for each in self._dispatch.served(method) if each.is_single)
            for site in (s for s in served if self.lanes.of(s.node) is not Lane.LEGACY):
                subject = f"Whether the result of `{method}` has all its fields"
                yield Doubt(site.node, subject, "it could not be followed from here")

    def _never_written(self) -> Iterator[Shortfall]:
        """However a server builds its results, it must name their fields somewhere."""
        for method in () if self.era.has_modern_sdk else self.spec.modern.strings:
            rules = self.spec.results.get(method)
            if not rules or not any(s.role is Role.KEYED for s in self.names.writes(rules.mark)):
                continue
            missing = [name for name in rules.required if not self._is_named(name)]
            own = (s for s in self._dispatch.served(method) if s.is_single or not s.is_read)
            for site in islice(own, 1) if missing else ():
                yield Shortfall(site.node, method, missing)

    def _is_named(self, key: str) -> bool:
        """A model may derive the key from a field's name, unless it gives that field another."""
        fields = map(places.field_at, self.modules.named(snake_case(key), Part.PRODUCTION))
        declared = [each for each in fields if each] + self.modules.named(key, Part.PRODUCTION)
        return bool(self.names.keys(key)) or any(not getattr(f, "alias", None) for f in declared)

    def _may_be_added(self, name: str, seen: list[Result]) -> bool:
        """By a write that belongs to no one result, and may run for this method and this server."""
        kind, given = self.spec.result_kind, self._dispatch.given(seen[0].method)
        own = {places.path_of(f) for each in seen for f in self._results.servers[each.root]}
        for write in self.names.writes(name):
            is_interim = (
                kind
                and name == kind.field
                and self.graph.origins(write.keyed_value).text not in ("", kind.final)
            )
            if is_interim or any(write.operand in each.passed_over for each in seen):
                continue
            if any(write.end in each.misplaced for each in seen) or self._was_run(write, seen):
                continue
            placed = [
                each
                for each in self._results.all
                if getattr(each.fields.entries.get(name), "node", None) is write.end
            ]
            if _is_further_on(placed, seen):
                return True
            is_elsewhere = placed and own.isdisjoint(
                places.path_of(f) for each in placed for f in self._results.servers[each.root]
            )
            if (
                not is_elsewhere
                and self._is_completing(write)
                and not self._is_for_others(write, seen)
                and self.graph.reaches(write.node, self._by_method, given) is not False
            ):
                return True
        return False

    def _was_run(self, write: Site, seen: list[Result]) -> bool:
        """Whether it begins a record, and was followed from everywhere that it runs."""
        if not places.record_around(write.end):
            return False
        roots, scope = {e.root for e in seen if write.operand in e.met}, places.scope_of(write.node)
        callers = self.graph.invocations(scope) if isinstance(scope, places.Function) else ()
        return scope in roots or (bool(callers) and roots.issuperset(map(places.scope_of, callers)))

    @cached_property
    def _by_method(self) -> Focus:
        return Focus(frozenset(self._results.marks), matters=self._results.matters)

    def _is_for_others(self, write: Site, seen: list[Result]) -> bool:
        """Whether its record has a name, and is only taken up for results which were followed."""
        takers, known = self._results.takers_of(write.end), {e.node for e in self._results.all}
        return bool(takers) and all(
            places.spread_into(taker) in known or any(taker in each.passed_over for each in seen)
            for taker in takers
        )

    def _is_completing(self, write: Site) -> bool:
        """Whether it writes into a record from elsewhere, or into a part made for others."""
        record, field = places.record_around(write.end), self.spec.meta and self.spec.meta.field
        homes = (
            [self.graph.key_above(each.end) for each in self.graph.uses(record)] if record else []
        )
        if homes and all(each == field for each in homes):
            return False
        shapes = self.graph.about(write.container, lambda t, v: [t.record(v, is_far=False)])
        common = {*self._results.required, self.spec.meta and self.spec.meta.field} - {
            *self._results.marks.values()
        }
        return all(each.openings or each.entries.keys() <= common for each in shapes)


def _is_further_on(placed: list[Result], seen: list[Result]) -> bool:
    """Whether others get the field from a dispatcher that this handler was not followed to."""
    is_early = any(places.is_within(each.node, each.root) for each in placed)
    is_lost = not any(each.is_enveloped or places.name_of(each.root) for each in seen)
    return is_lost and bool(placed) and not is_early
