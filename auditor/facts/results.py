"""The results that a server builds by hand, and the required fields that they never get."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import words_of
from auditor.facts.era import Era
from auditor.facts.lanes import Lane, Lanes, conditions
from auditor.facts.names import Names
from auditor.facts.requests import Requests
from auditor.graph import Program
from auditor.graph.calls import call_taking, callee_of
from auditor.graph.flow import Role, Site
from auditor.graph.memo import memoized
from auditor.graph.shapes import Shape
from auditor.graph.values import returns
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.workspace.modules import Part

_MOST_CALLS_DOWN = 2


class Result(Struct, frozen=True, eq=False):
    method: str
    record: ir.Record
    shape: Shape


class Results:
    def __init__(
        self, program: Program, spec: Spec, era: Era, lanes: Lanes, names: Names, requests: Requests
    ) -> None:
        self._program = program
        self._spec = spec
        self._era = era
        self._lanes = lanes
        self._names = names
        self._requests = requests

    @memoized(())
    def of(self, method: str) -> tuple[Result, ...]:
        """Those in production code."""
        rules = self._spec.results[method]
        records = dict.fromkeys([*self.answering(method), *self.marked(method, Part.PRODUCTION)])
        found = (Result(method, record, self._completed(record)) for record in records)
        signs = {rules.mark, *self._own_fields(method)}
        return tuple(each for each in found if self._is_result(each, signs))

    def marked(self, method: str, part: Part) -> Iterator[ir.Record]:
        """Where no older result has the mark, it tells the method wherever it stands."""
        mark = self._spec.results[method].mark
        sites = self._names.sites(mark, part) if method in self._spec.modern.strings else []
        for site in sites:
            record = site.consumer.parent
            if site.role is Role.KEYED and isinstance(record, ir.Record):
                others = self._own_fields(method) - {mark}
                if others <= self._program.shapes.of(record).entries.keys():
                    yield record

    def lacking(self) -> Iterator[tuple[Result, list[str]]]:
        for result in self._modern():
            required = self._spec.results[result.method].required
            absent = [name for name in required if name not in result.shape.entries]
            missing = [name for name in absent if not self._is_added(name, result.method)]
            if missing and result.shape.is_closed and not self._is_interim(result.shape):
                yield result, missing

    def answering(self, method: str) -> Iterator[ir.Record]:
        """Every record that is built in answer to the method."""
        return self._built_for(self._requests.served(method))

    def modern_dispatches(self, method: str) -> list[Site]:
        """A project may hold a modern proxy and a legacy server, so each file shows its era."""
        signs = (self._spec.revision, *self._spec.modern.strings)
        paths = {ir.path_of(site.node) for text in signs for site in self._names.sites(text)}
        return [
            site
            for site in self._requests.served(method)
            if self._names.literals(self._spec.revision)
            and (ir.path_of(site.node) in paths or not self._era.legacy)
            and self._lanes.of(site.node) is not Lane.LEGACY
        ]

    def _modern(self) -> Iterator[Result]:
        for method in self._spec.results:
            is_new = method in self._spec.modern.strings
            # An SDK completes what its handlers return.
            sites = [] if is_new or self._era.has_modern_sdk else self.modern_dispatches(method)
            built = set(self._built_for(sites))
            for result in self.of(method) if is_new or built else ():
                is_modern = (is_new or result.record in built) and self._lanes.of(
                    result.record
                ) is not Lane.LEGACY
                if is_modern and not self._fills_model(result.record):
                    yield result

    def _fills_model(self, record: ir.Record) -> bool:
        """A model may have defaults for what the record lacks."""
        operands = (site.operand for site in self._program.sites(record))
        callees = (call.callee for call in map(call_taking, operands) if call)
        names = (ir.name_of(getattr(each, "base", each)) for each in callees)
        return any(name[:1].isupper() and "result" in words_of(name) for name in names)

    def _own_fields(self, method: str) -> set[str]:
        results = self._spec.results
        shared = {name for other in results if other != method for name in results[other].required}
        return set(results[method].required) - shared

    def _is_result(self, result: Result, signs: set[str]) -> bool:
        is_nested = (
            isinstance(entry := result.record.parent, ir.Entry)
            and not entry.is_bare
            and entry.name != "result"
        )
        is_listed = isinstance(result.record.parent, ir.Items)
        return not is_nested and not is_listed and not signs.isdisjoint(result.shape.entries)

    def _is_interim(self, shape: Shape) -> bool:
        """Only a final result may be cached, and what marks another kind completes none."""
        kind = self._spec.result_kind
        return kind is not None and self._program.text(shape.value(kind.field)) not in (
            "",
            kind.final,
        )

    def _completed(self, record: ir.Record) -> Shape:
        """With what is written into it under its name."""
        shapes, bind = self._program.shapes, record.parent
        readers = self._program.resolver.references(bind) if isinstance(bind, ir.Bind) else ()
        return Shape.union([shapes.of(record), *map(shapes.of, readers)])

    def _built_for(self, dispatches: list[Site]) -> Iterator[ir.Record]:
        for site in dispatches:
            yield from self._records(self._requests.handling(site), _MOST_CALLS_DOWN)

    def _records(self, block: list[ir.Syntax], depth: int) -> Iterator[ir.Record]:
        """Those built in the block, or by the functions whose results it hands on."""
        for node in ir.walk(*block):
            if isinstance(node, ir.Record):
                yield node
            elif (
                isinstance(node, ir.Call)
                and depth
                and (function := callee_of(node, self._program.resolver))
            ):
                is_handed_on = (
                    isinstance(node.parent, ir.Exit | ir.Entry | ir.Call)
                    or ir.name_of(node.parent) == "result"
                )
                returned = list(map(self._program.behind, returns(function)))
                yield from self._records(returned, depth - 1) if is_handed_on else ()

    @memoized(False)
    def _is_added(self, name: str, method: str) -> bool:
        """Whether code that belongs to no one result may give this method's result the field."""
        own = self._own_keys()
        keywords = self._program.modules.named(name, Part.PRODUCTION)
        writes = [
            *(site.operand for site in self._names.writes(name)),
            *(each.key for each in keywords if isinstance(each, ir.Entry)),
        ]
        return any(key not in own and self._may_serve(key, method) for key in writes)

    @memoized(set())
    def _own_keys(self) -> set[ir.Syntax]:
        results = (each for known in self._spec.results for each in self.of(known))
        return {
            key
            for result in results
            for key, _ in result.shape.entries.values()
            if ir.enclosing(key, ir.Function) is ir.enclosing(result.record, ir.Function)
        }

    def _may_serve(self, write: ir.Syntax, method: str) -> bool:
        if isinstance(write.parent, ir.Entry) and self._is_interim(
            self._program.shapes.of(write.parent)
        ):
            return False
        return not any(self._excludes(test, is_true, method) for test, is_true in conditions(write))

    def _excludes(self, test: ir.Syntax, is_true: bool, method: str) -> bool:
        """Whether the test, coming out that way, leaves only other methods."""
        match test:
            case ir.Logic(operator="and", operands=operands) if is_true:
                return any(self._excludes(each, True, method) for each in operands)
            case ir.Compare(relations=[relation]) if is_true == (relation in ("==", "in")):
                named = {
                    value for each in test.operands for value in self._program.values(each).known
                }
                return method not in named and not named.isdisjoint(self._spec.results)
        return False
