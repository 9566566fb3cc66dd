"""The HTTP status with which a hand-written server sends an error."""

from collections.abc import Iterable, Iterator
from functools import partial
from http import HTTPStatus

from auditor.base.words import words_of
from auditor.facts.context import Topic
from auditor.facts.context.versions import Lane
from auditor.graph import mentions, places
from auditor.graph.guards import NEVER, Guard
from auditor.graph.places import Function
from auditor.graph.run.conditions import holds
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import (
    Atom,
    Choice,
    Constant,
    Focus,
    Items,
    Symbol,
    Value,
    Write,
    provenance,
)
from auditor.spec.model.codes import JSON_RPC_ERRORS
from auditor.workspace.modules import Part

_STATUSES = range(200, 600)
_MOST_CALLERS_UP = 3
UNKNOWN = 0


class Statuses(Topic):
    def beside(self, site: Site, *, is_for_any_version: bool) -> set[int]:
        """Those that the function which names the code pairs it with."""
        root = places.function_of(site.node)
        return self._found(site, [root] if root else [], is_for_any_version, is_near=True)

    def farther(self, site: Site, *, is_for_any_version: bool) -> set[int]:
        """Those that its callers pair it with, or that an error object takes along."""
        roots = self.graph.climb(places.functions_of([site.node]), _MOST_CALLERS_UP)
        return self._found(site, roots, is_for_any_version, is_near=False)

    def is_mapped(self, sent: Site, sites: Iterable[Site], status: int) -> bool:
        """Whether a table or a test of the code, or its error's class, may give it the status."""
        call = places.call_taking(sent.operand)
        for kind in self.graph.linker.definitions(call.callee) if call else ():
            if isinstance(kind, places.Class):
                named = (e for e in self.graph.linker.references(kind) if not places.call_of(e))
                takers = [places.handler_around(e) or places.statement_around(e) for e in named]
                if any(self._names(each, status) for each in (kind, *takers)):
                    return True
        for site in (each for each in sites if each.role not in (Role.SENT, Role.IDLE)):
            value = site.keyed_value
            if value and self.graph.about(value, lambda t, v: _numbers(t, v, status)):
                return True
            if not value and self._names(places.scope_of(site.end), status):
                return True
        return False

    def picked_by(self, test: places.Node, code: int) -> set[int]:
        """Those that the code gets from a choice between statuses which the test makes."""

        def as_code(_: Trace, atom: Atom) -> bool | None:
            is_code = atom.constant in JSON_RPC_ERRORS
            return holds(code, atom.relation, atom.constant) if is_code else None

        def statuses(trace: Trace) -> Iterator[int]:
            for _, values, _ in self._responses(trace, is_near=True):
                for options in (each.options for each in values if isinstance(each, Choice)):
                    tests = (each for guard, _ in options for each in trace.guards.tests_in(guard))
                    if all(_status_of(v) for _, v in options) and any(
                        t.node is test for t in tests
                    ):
                        yield from (
                            _status_of(v) for g, v in options if trace.given(g, as_code) != NEVER
                        )

        return set(self.graph.ask(places.scope_of(test), Focus(), statuses) or ())

    def is_paired(self, site: Site, status: int) -> bool:
        """Whether the statement that sends the code names the status."""
        return self._names(places.statement_around(site.node), status)

    def is_named(self, status: int) -> bool:
        """Anywhere in production, by its number or as a library names it."""
        phrase = next((each.name for each in HTTPStatus if each == status), str(status))
        squeezed = phrase.title().replace("_", "")
        own = (
            s for s in self.modules.sources.values() if s.path not in self.modules.inventory.tests
        )
        return bool(self.modules.named(phrase, Part.PRODUCTION)) or any(
            str(status).encode() in each.searchable or squeezed.encode() in each.searchable
            for each in own
            if each.is_code
        )

    def _names(self, scope: places.Node, status: int) -> bool:
        words = mentions.vocabulary(scope)
        named = (_status_named(each) for each in words if isinstance(each, str))
        return status in named or status in self.graph.values_below([scope])

    def _found(
        self, site: Site, roots: Iterable[Function], is_for_any_version: bool, *, is_near: bool
    ) -> set[int]:
        lanes, roots = self.lanes.focus, list(roots)
        code = frozenset(self.graph.origins(site.node).known)
        leads = lanes.leads if is_near else lanes.leads | frozenset(roots)
        focus = Focus(code, lanes.places | {site.node}, leads, lanes.matters)
        question = partial(self._statuses, site, is_for_any_version, is_near)
        found: set[int] = set()
        for root in roots:
            if is_near or is_for_any_version or self.lanes.of(root) is not Lane.LEGACY:
                answer = self.graph.ask(root, focus, question)
                found.update([UNKNOWN] if answer is None else answer)
        return found

    def _statuses(
        self, site: Site, is_for_any_version: bool, is_near: bool, trace: Trace
    ) -> Iterator[int]:
        inputs = [] if is_for_any_version else [self.lanes.given(self.spec.revision)]
        met = [each for each in trace.meetings if each.node is site.node]
        sent = trace.guards.either(each.guard for each in met)
        codes = [each.value for each in met]

        def holds(value: Value) -> bool:
            return any(each in codes for each in provenance(value))

        def possible(guard: Guard, value: Value) -> list[int]:
            within = trace.both(sent, guard)
            options = trace.options(value)
            left = (v for g, v in options if trace.given(trace.both(within, g), *inputs) != NEVER)
            return list(map(_status_of, left))

        for guard, values, default in self._responses(trace, is_near):
            if any(map(holds, values)):
                parts = [possible(guard, each) for each in values if not holds(each)]
                yield from [each for part in parts if any(part) for each in part] or default
        for call in trace.calls:
            is_setter = places.name_of(call.node) in self.graph.library.status_setters
            ways = (trace.guards.since(call.path, each.path, is_exact=True) for each in met)
            if is_setter and call.arguments and any(each != NEVER for each in ways):
                yield from possible(call.guard, call.arguments[0])

    def _responses(
        self, trace: Trace, is_near: bool
    ) -> Iterator[tuple[Guard, list[Value], list[int]]]:
        """What may pair a body with a status: its parts, and the status if none is among them."""
        library = self.graph.library
        for guard, value in trace.results:
            pairs = ((g, each) for g, each in trace.options(value) if isinstance(each, Items))
            for option, each in pairs:
                yield trace.both(guard, option), [member for _, member in each.members], []
        for call in list(trace.calls):
            name = places.name_of(call.node)
            if not call.is_entered and name not in library.observing:
                keys = (
                    [getattr(w.key, "value", None) for w in call.named.writes] if call.named else []
                )
                is_stated = len(call.arguments) > 1 or not {None, *library.statuses}.isdisjoint(
                    keys
                )
                is_plain = not is_stated and not getattr(call.result, "writes", ())
                default = HTTPStatus.OK.value if is_plain else UNKNOWN
                yield call.guard, list(call.given), [default] * (name in library.responses)
        for guard, record in [] if is_near else list(trace.records):
            if record.kind:
                fields = (each for each in record.writes if _may_hold_status_or_code(each))
                yield guard, [each.value for each in fields if each.value], []


def _may_hold_status_or_code(field: Write) -> bool:
    return not {"status", "http", "code"}.isdisjoint(words_of(str(getattr(field.key, "value", ""))))


def _numbers(trace: Trace, value: Value, status: int) -> list[int]:
    """The status, wherever it is a part of the value."""
    parts = (each for _, option in trace.options(value) for each in provenance(option))
    return [status for each in parts if _status_of(each) == status]


def _status_of(value: Value) -> int:
    if isinstance(value, Symbol) and not value.call:
        return _status_named(value.name)
    if isinstance(value, Constant) and isinstance(value.value, int) and value.value in _STATUSES:
        return value.value
    digits, space, _ = str(getattr(value, "value", "")).partition(" ")  # as in "404 Not Found"
    return int(digits) if space and digits.isdecimal() and int(digits[:4]) in _STATUSES else UNKNOWN


def _status_named(name: str) -> int:
    """As in `NOT_FOUND` and `HTTP_404_NOT_FOUND`."""
    match words_of(name):
        case "http", digits, *_ if digits.isdigit():
            return int(digits)
    return int(HTTPStatus.__members__.get(name, UNKNOWN))
