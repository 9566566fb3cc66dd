"""The errors that a server sends by hand: their codes, their data and their HTTP statuses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from msgspec import Struct

from auditor.base.words import says, snake_case
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.duties.mirrors import Mirrors
from auditor.facts.duties.roles import Transports
from auditor.facts.duties.statuses import UNKNOWN, Statuses
from auditor.facts.errors.codes import Codes
from auditor.facts.errors.meanings import Wording
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.fields import Fields, Reader
from auditor.graph import branches, places
from auditor.graph.places import Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Atom, Event, Focus, Value, provenance
from auditor.graph.wording import near_texts, passed_texts
from auditor.spec.model.codes import JSON_RPC_ERRORS, Error
from auditor.workspace.modules import Part

T = TypeVar("T")


class Refusal(Struct, frozen=True):
    node: Node
    code: int = 0
    status: int = 0
    missing: tuple[str, ...] = ()


class Refusals(Topic):
    def __init__(self, context: Context, codes: Codes, dispatch: Dispatch) -> None:
        super().__init__(context)
        self._codes, self._dispatch = codes, dispatch
        self._mirrors, self._statuses = Mirrors(context), Statuses(context)
        self._transports = Transports(context)

    def with_other_code(self, error: Error) -> Iterator[Refusal]:
        """Where a general code is sent for this error, by its words or by the way to it."""
        causes = [node for text in error.causes for node in self._causes(text)]
        is_mismatch = self.spec.headers is not None and error.code == self.spec.headers.code
        own = {error.code, *(each.code for each in error.was)}
        general = (*self.spec.codes.standard.values(), self.spec.codes.watched.high)
        for code in (each for each in general if (causes or is_mismatch) and each not in own):
            for site in self._emitted(code):
                if error.code in self.graph.origins(site.operand).known or self._is_replaced(
                    site, error
                ):
                    continue  # it is chosen here, by the era or by the cause
                texts = [*near_texts(self.graph, site.node, site)]
                users: Sequence[Node] = [site.node]
                if isinstance(kind := places.scope_of(site.node), places.Class):
                    texts, users = [*texts, kind.name], self.graph.linker.references(kind)
                if not (wording := self._wording(texts, error)):
                    continue
                is_found = (
                    (wording.states(error) and self.names.are_near(users, causes))
                    or (is_mismatch and self._mirrors.is_on_mismatch(site.node))
                    or self._is_failed_lookup(site, wording, error)
                )
                nodes = [site.node] if is_found else self._callers_for(site, error, causes)[:1]
                yield from (Refusal(each, code) for each in nodes if self._is_modern(site, code))

    def _is_replaced(self, default: Site, error: Error) -> bool:
        """Whether an heir has the error's own code in the place of this field."""
        own = self._codes.sites(error.code) if error.code and default.trail else ()
        return any(each.node is default.node for each in own)

    def _wording(self, texts: Iterable[str], error: Error) -> Wording | None:
        """None where they state another error."""
        filler = self.words.filler.union(self.spec.identity.words)
        wording = Wording(tuple(each for each in texts if each not in error.data), (), filler)
        others = (each for each in self.spec.errors.values() if each is not error)
        return None if any(map(wording.states, others)) else wording

    def _callers_for(self, site: Site, error: Error, causes: Sequence[Node]) -> list[Node]:
        """The calls that have a helper send its one code for this error."""
        scopes = set(map(places.scope_of, causes))
        name = places.name_of(places.scope_of(site.node))
        if not any(name in map(places.name_of, places.calls_in(each)) for each in scopes):
            return []
        return [
            call
            for call, texts in passed_texts(self.graph, site)
            if places.scope_of(call) in scopes
            if (wording := self._wording(texts, error)) and wording.states(error)
        ]

    def _is_failed_lookup(self, site: Site, wording: Wording, error: Error) -> bool:
        """As "No such page" is, where the method's own subject was sought in vain."""
        keys = [self.spec.headers.named.get(each) for each in error.methods if self.spec.headers]
        subjects = " ".join({phrase[0] for phrase in error.words})
        if not any(keys) or not any(says(f"{subjects} {t}", error.words) for t in wording.near):
            return False
        scope = places.scope_of(site.node)
        if not self._is_only_for(error.methods, site.node, 1):
            return False
        if handler := places.handler_around(site.node):
            kinds = set(map(places.name_of, handler.caught))
            others = kinds.difference(self.graph.library.misses)
            return bool(kinds) and all(says(f"{subjects} {each}", error.words) for each in others)

        def is_sought(atom: Atom) -> bool:
            sought = atom.subject if atom.relation == "in" else atom.other
            parts = [sought] if atom.relation == "in" else list(provenance(atom.subject))[1:]
            return any(getattr(each, "name", "") in keys for each in parts)

        def tests(trace: Trace) -> Iterator[bool]:
            return map(is_sought, trace.guards.tests_in(trace.guard_at(site.node))[-1:])

        return any(self.graph.ask(scope, Focus(), tests) or ())

    def _is_only_for(self, methods: Sequence[str], node: Node, callers_up: int) -> bool:
        """Whether it lies in the handler or the branch of one of them, or is called only there."""
        function = places.function_of(node)
        for site in (each for method in methods for each in self._dispatch.served(method)):
            is_test = site.role is Role.COMPARED and site.is_single
            branch = branches.on_match(site.consumer) if is_test else ()
            is_in_branch = any(places.is_within(node, each) for each in branch)
            if is_in_branch or function in self._dispatch.handlers(site):
                return True
        calls = self.graph.invocations(function) if function and callers_up else ()
        return bool(calls) and all(self._is_only_for(methods, c, callers_up - 1) for c in calls)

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

        if not error.code or not error.requires:
            return
        uses = (use for code in self._codes.numbered(error.code) for use in code.uses)
        others = {use.node for use in uses if use.own_meaning}
        fields = (each for each in self._emitted(error.code) if not places.function_of(each.node))
        for site in (each for each in fields if each.node not in others):
            if missing := self._never_named(error):
                yield Refusal(site.node, missing=missing)
        for site in (each for each in self._sent(error.code) if each.node not in others):
            found = self._ask(site, partial(lacking, error.code or 0, site))
            if found and all(found) and not self._is_completed_elsewhere(error, found[-1]):
                yield Refusal(site.node, missing=found[-1])
            elif not found and (missing := self._never_written(error, site)):
                yield Refusal(site.node, missing=missing)

    def _never_written(self, error: Error, site: Site) -> tuple[str, ...]:
        """The keys that are missing from the data of an error which is raised."""
        call = places.call_taking(site.operand)
        is_for_base = places.name_of(call) == self.graph.library.constructor
        if not call or not (is_for_base or places.is_raised(call)):
            return ()
        # What follows the code and the message may be data that was made out of sight.
        given = [getattr(e, "value", e) if hasattr(e, "is_bare") else e for e in call.arguments]
        rest = given[given.index(site.operand) + 2 :]
        shapes = [self.graph.about(each, lambda t, v: [Reader(t, int).fields(v)]) for each in rest]
        if any(not each or each[0].opening for each in shapes):
            return ()
        keys = {key for (fields,) in shapes for key in fields.entries}
        if keys.isdisjoint(error.requires):
            return self._never_named(error)
        missing = tuple(key for key in error.requires if key not in keys)
        return () if self._is_completed_elsewhere(error, missing) else missing

    def _never_named(self, error: Error) -> tuple[str, ...]:
        """However a server builds an error, it must name the data's keys."""

        def is_named(key: str) -> bool:
            fields = map(places.field_at, self.modules.named(key, Part.PRODUCTION))
            return bool(self.names.keys(key)) or any(fields)

        served = (site for each in self.spec.methods for site in self._dispatch.served(each))
        if not any(served) and not any(n for text in error.causes for n in self._causes(text)):
            return ()
        return tuple(k for k in error.requires if not is_named(k) and not is_named(snake_case(k)))

    def with_other_status(self, code: int, wanted: int) -> Iterator[Refusal]:
        """The status is `UNKNOWN` where all that is known is that it is never the wanted one."""
        statuses, is_for_any = self._statuses, self._is_for_any_version(code)
        sites = self._sent(code) if self.names.literals(self.spec.revision) else ()
        paired = (each for each in sites if statuses.is_paired(each, wanted))
        right = set(places.functions_of(each.node for each in paired))
        for site in sites:
            if statuses.is_paired(site, wanted):
                continue
            found = statuses.beside(site, is_for_any_version=is_for_any)
            if not found and right & self.graph.climb(places.functions_of([site.node]), 3).keys():
                continue  # a caller answers that case first
            if not found and self._is_for_modern_http(site, code):
                if statuses.is_mapped(site, self._codes.sites(code), wanted):
                    continue
                found = statuses.farther(site, is_for_any_version=is_for_any)
                if not found and not statuses.is_named(wanted):
                    yield Refusal(site.node, code, UNKNOWN)
            found.discard(HTTPStatus.METHOD_NOT_ALLOWED)  # that is about the HTTP method
            if found and found.isdisjoint((wanted, UNKNOWN)):
                yield Refusal(site.node, code, min(found))

    def left_out_of_statuses(self, code: int, wanted: int) -> Iterator[Refusal]:
        """Where the status is picked by the error's code, for the revision's other codes alone."""
        own = self._codes.sites(code)
        is_provided = (e.role is not Role.SENT or self._statuses.is_paired(e, wanted) for e in own)
        if not self._sent(code) or any(is_provided):
            return
        beside = (self._statuses.beside(each, is_for_any_version=True) for each in self._sent(code))
        if any(each - {UNKNOWN} for each in beside):
            return
        others = (site for each in self.spec.statuses for site in self._codes.sites(each))
        for test in dict.fromkeys(each.consumer for each in others if each.role is Role.COMPARED):
            found = self._statuses.picked_by(test, code)
            if found and wanted not in found:
                yield Refusal(test, code, min(found))

    def _is_for_modern_http(self, site: Site, code: int) -> bool:
        """Whether a function that serves modern requests over HTTP leads to it."""
        headers, rules = self.spec.headers, self.spec.negotiation
        transports = self._transports.transports("server", site.node)
        if not headers or not rules or self.era.has_modern_sdk or "http" not in transports:
            return False

        def above(sites: list[Site]) -> set[places.Function]:
            return set(self.graph.climb(places.functions_of(each.node for each in sites), 3))

        reads = [
            s for n in (headers.version, headers.method) for s in self.names.sites(n) if s.is_read
        ]
        roots = above([site])
        by_probe, by_header = (
            roots & above(self._dispatch.served(rules.probe)),
            roots & above(reads),
        )
        if not self._is_for_any_version(code):
            return bool(by_probe & by_header)
        return bool(by_header or (by_probe and transports == {"http"}))

    def _ask(self, site: Site, question: Callable[[Trace], Iterator[T]]) -> list[T]:
        lanes = self.lanes.focus
        code = self.graph.origins(site.node).known
        focus = Focus(frozenset(code), lanes.places | {site.node}, lanes.leads, lanes.matters)
        return self.graph.ask(places.scope_of(site.node), focus, question) or []

    def _sent(self, code: int) -> list[Site]:
        sites = (s for s in self._emitted(code) if s.is_single and places.function_of(s.node))
        return [each for each in sites if self._is_modern(each, code)]

    def _is_modern(self, site: Site, code: int) -> bool:
        """Whether a modern peer may get it."""
        return self._is_for_any_version(code) or self.lanes.at(site) is not Lane.LEGACY

    def _emitted(self, code: int) -> list[Site]:
        """Also as a class's field, or in a row with its message."""
        sites = self._codes.sites(code) if self.era.can_be_modern else ()
        return [
            each
            for each in sites
            if each.role is Role.SENT and self.protocols.is_own(each.node)
            if places.scopes_around(each.node) and not self.modules.is_borrowed(each.node)
            if each.is_single or not self._has_other_code(each, code)
            if not self.intent.is_bad_on_purpose(each.node)
        ]

    def _has_other_code(self, site: Site, code: int) -> bool:
        known = self.graph.origins(site.operand).known
        return code not in known or any(each in JSON_RPC_ERRORS for each in known if each != code)

    def _is_for_any_version(self, code: int) -> bool:
        """What only another version gets to is then a refusal of it, and no legacy lane."""
        return self.era.name == "modern" or self.spec.reserves(code)

    def _causes(self, text: str) -> Iterator[Node]:
        """Where the header or key is read, or the method is served."""
        yield from (site.node for site in self.names.sites(text) if site.is_read)
        yield from self._mirrors.framed(text) if text in self.spec.header_names else ()
        for site in self._dispatch.served(text):
            yield from (each.body[0] for each in self._dispatch.handlers(site) if each.body)

    def _is_sdk_call(self, call: Event) -> bool:
        return self.names.is_sdk_symbol(getattr(call.node, "callee", call.node))

    def _is_completed_elsewhere(self, error: Error, keys: tuple[str, ...]) -> bool:
        """By a store into a record from elsewhere, in a file that knows the code or its cause."""
        causes = (node for text in error.causes for node in self._causes(text))
        known = (each.node for each in self._codes.sites(error.code or 0))
        paths = set(map(places.path_of, (*known, *causes)))
        writes = (each for key in keys for each in self.names.writes(key, Part.PRODUCTION))
        stores = (e for e in writes if e.role is Role.KEYED and not places.record_around(e.end))
        return any(places.path_of(each.node) in paths for each in stores)


def _holds(trace: Trace, value: Value, site: Site) -> bool:
    met = [each.value for each in trace.meetings if each.node is site.node]
    return any(each in met for each in provenance(value))


def _missing(reader: Reader, error: Fields, keys: tuple[str, ...]) -> tuple[str, ...]:
    data = reader.inner(error, "data")
    present = set(map(snake_case, data.entries))
    return () if data.opening else tuple(key for key in keys if snake_case(key) not in present)
