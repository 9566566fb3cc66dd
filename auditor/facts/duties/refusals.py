"""The errors that a server sends by hand: their codes, their data and their HTTP statuses."""

from collections.abc import Callable, Iterator
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from msgspec import Struct

from auditor.base.words import snake_case
from auditor.facts.context import Context, Topic
from auditor.facts.context.lanes import Lane
from auditor.facts.errors.codes import Codes
from auditor.facts.errors.meanings import Wording
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.fields import Fields, Reader
from auditor.graph import places
from auditor.graph.guards import NEVER, Guard
from auditor.graph.places import Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Constant, Event, Focus, Items, Value, provenance
from auditor.graph.wording import near_texts
from auditor.spec.model import Error
from auditor.workspace.modules import Part

T = TypeVar("T")
_STATUSES = range(100, 600)


class Refusal(Struct, frozen=True):
    node: Node
    code: int = 0
    status: int = 0
    missing: tuple[str, ...] = ()


class Refusals(Topic):
    def __init__(self, context: Context, codes: Codes, dispatch: Dispatch) -> None:
        super().__init__(context)
        self._codes, self._dispatch = codes, dispatch

    def with_other_code(self, error: Error) -> Iterator[Refusal]:
        """Where what is sent says that it is this error, beside its cause, under a general code."""
        causes = [node for text in error.causes for node in self._causes(text)]
        own = {error.code, *(each.code for each in error.was)}
        general = (*self.spec.codes.standard.values(), self.spec.codes.watched.high)
        others = [each for each in self.spec.errors.values() if each is not error]
        filler = self.words.filler.union(self.spec.identity.words)
        for code in (each for each in general if causes and each not in own):
            for site in self._sent(code):
                texts = near_texts(self.graph, site.node, site)
                wording = Wording(
                    tuple(each for each in texts if each not in error.data), (), filler
                )
                if error.code in self.graph.origins(site.operand).known:
                    continue  # it is chosen here, by the era or by the cause
                is_said = wording.states(error) and not any(map(wording.states, others))
                if is_said and self.names.are_near([site.node], causes):
                    yield Refusal(site.node, code)

    def without_data(self, error: Error) -> Iterator[Refusal]:
        def lacking(code: int, site: Site, trace: Trace) -> Iterator[tuple[str, ...]]:
            reader = Reader(trace, int)
            made = [record for _, record in trace.records if not record.kind]
            named = [each.named for each in trace.calls if self._is_sdk_call(each)]
            for fields in (reader.fields(each) for each in (*made, *named) if each):
                entry = fields.entries.get("code")
                if entry and "message" in fields.entries and _holds(trace, entry.value, site):
                    is_alone = trace.origins(entry.value).only == code
                    yield _missing(reader, fields, error.requires) if is_alone else ()

        for site in self._sent(error.code) if error.code and error.requires else ():
            found = self._ask(site, partial(lacking, error.code or 0, site))
            if found and all(found) and not self._is_completed_elsewhere(found[-1]):
                yield Refusal(site.node, missing=found[-1])

    def with_other_status(self, code: int, wanted: int) -> Iterator[Refusal]:
        def statuses(site: Site, trace: Trace) -> Iterator[int]:
            modern = (
                [] if self._is_for_any_version(code) else [self.lanes.given(self.spec.revision)]
            )
            for guard, values, default in self._responses(trace):
                if any(_holds(trace, each, site) for each in values):
                    options = (pair for each in values for pair in trace.options(each))
                    numbers = [
                        each.value
                        for option, each in options
                        if isinstance(each, Constant) and each.value in _STATUSES
                        if trace.given(trace.both(guard, option), *modern) != NEVER
                    ]
                    yield from (each for each in numbers or default if isinstance(each, int))

        for site in self._sent(code) if self.names.literals(self.spec.revision) else ():
            found = self._ask(site, partial(statuses, site))
            if found and wanted not in found:
                yield Refusal(site.node, code, found[0])

    def _responses(self, trace: Trace) -> Iterator[tuple[Guard, list[Value], list[int]]]:
        """What may pair a body with a status: its parts, and the status if none is among them."""
        for guard, value in trace.results:
            pairs = ((g, each) for g, each in trace.options(value) if isinstance(each, Items))
            for option, each in pairs:
                yield trace.both(guard, option), [member for _, member in each.members], []
        for call in (each for each in trace.calls if not each.is_entered):
            name = places.name_of(call.node)
            if name not in self.graph.library.observing:
                is_plain = name in self.graph.library.responses and len(call.given) == 1
                yield call.guard, list(call.given), [HTTPStatus.OK.value] * is_plain

    def _ask(self, site: Site, question: Callable[[Trace], Iterator[T]]) -> list[T]:
        lanes = self.lanes.focus
        code = self.graph.origins(site.node).known
        focus = Focus(frozenset(code), lanes.places | {site.node}, lanes.leads, lanes.matters)
        return self.graph.ask(places.scope_of(site.node), focus, question) or []

    def _sent(self, code: int) -> list[Site]:
        sites = self._codes.sites(code) if self.era.can_be_modern else ()
        return [
            each
            for each in sites
            if each.role is Role.SENT and each.is_single and self.protocols.is_own(each.node)
            if places.function_of(each.node)
            if self._is_for_any_version(code) or self.lanes.of(each.node) is not Lane.LEGACY
            if not self.intent.is_bad_on_purpose(each.node)
        ]

    def _is_for_any_version(self, code: int) -> bool:
        """What only another version gets to is then a refusal of it, and no legacy lane."""
        return self.era.name == "modern" or self.spec.reserves(code)

    def _causes(self, text: str) -> Iterator[Node]:
        """Where the header or key is read, or the method is served."""
        yield from (site.node for site in self.names.sites(text) if site.is_read)
        for site in self._dispatch.served(text):
            yield from (each.body[0] for each in self._dispatch.handlers(site) if each.body)

    def _is_sdk_call(self, call: Event) -> bool:
        return self.names.is_sdk_symbol(getattr(call.node, "callee", call.node))

    def _is_completed_elsewhere(self, keys: tuple[str, ...]) -> bool:
        """By a store into a record from elsewhere, such as a function that adds data by code."""
        writes = (each for key in keys for each in self.names.writes(key, Part.PRODUCTION))
        return any(
            each.role is Role.KEYED and not places.record_around(each.end) for each in writes
        )


def _holds(trace: Trace, value: Value, site: Site) -> bool:
    met = [each.value for each in trace.meetings if each.node is site.node]
    return any(each in met for each in provenance(value))


def _missing(reader: Reader, error: Fields, keys: tuple[str, ...]) -> tuple[str, ...]:
    data = reader.inner(error, "data")
    present = set(map(snake_case, data.entries))
    return () if data.opening else tuple(key for key in keys if snake_case(key) not in present)
