"""One request, as it is when it leaves the project."""

from collections.abc import Iterator
from functools import cached_property, partial
from sys import maxsize

from msgspec import Struct

from auditor.facts.context import Context, Topic
from auditor.facts.messages.fields import Field, Fields, Reader
from auditor.facts.messages.sendings import Sending
from auditor.graph import places
from auditor.graph.guards import NEVER, Guard
from auditor.graph.places import Function, Node, Scope
from auditor.graph.trace import Origins, Trace
from auditor.graph.values import Event, Record, Symbol, Value, provenance


class Request(Struct, frozen=True, eq=False):
    node: Node
    """Where it names its method, or where a test calls the helper that does."""
    method: str
    body: Fields
    params: Fields
    meta: Fields
    stray: Fields
    """Metadata that stands beside the parameters, where no server looks."""
    headers: Fields | None
    """None unless it is known to go over HTTP. Its keys are in lower case."""
    stated: dict[Field, Origins]
    """The values under the keys that tell a version, a method or a name."""
    is_modern: bool
    """It names the modern revision, or a method that only that revision has."""
    is_notification: bool
    is_posted: bool
    """Handed straight to an HTTP library, so that the project cannot complete it later."""
    passed_over: frozenset[Node]
    """The writes of required keys that lie on its way and do not run for it."""
    modern_header: Node | None
    """The version that takes it to the modern lane whenever it is sent, whatever its body says."""

    def value(self, fields: Fields, key: str) -> Origins:
        return (
            self.stated.get(fields.entries[key], Origins()) if key in fields.entries else Origins()
        )


class RequestReader(Topic):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        spec = self.spec
        mirrored = (
            (spec.headers.version, spec.headers.method, spec.headers.name) if spec.headers else ()
        )
        lone = [spec.version.header] if spec.version and spec.version.header else []
        self._required = (*(spec.meta.required if spec.meta else ()), *mirrored, *lone)

    @cached_property
    def _shakes_hands(self) -> bool:
        return bool(self.spec.negotiation and self.names.sites(self.spec.negotiation.handshake))

    @cached_property
    def writes(self) -> frozenset[Node]:
        return frozenset(site.operand for key in self._required for site in self.names.writes(key))

    @cached_property
    def writers(self) -> frozenset[Function]:
        meta = self.spec.meta
        stamps = (
            (site.node for site in self.names.writes(meta.field)) if meta and self.writes else ()
        )
        return frozenset(places.functions_of((*self.writes, *stamps)))

    @cached_property
    def _homes(self) -> dict[Node, Scope]:
        return {each: places.scope_of(each) for each in self.writes}

    def read(self, trace: Trace, sending: Sending, node: Node) -> Request:
        spec, call, method = self.spec, sending.call, str(sending.method.value)
        time, field = call.time if call else maxsize, spec.meta.field if spec.meta else ""

        def parts(guard: Guard) -> tuple[Fields, Fields, Fields, Fields | None]:
            reader = Reader(trace, partial(trace.both, guard), time)
            body = reader.fields(sending.body)
            params = reader.inner(body, "params") if sending.body else self._params(reader, sending)
            return body, params, reader.inner(params, field), self._headers(reader, sending)

        guard = sending.guard
        body, params, meta, headers = parts(guard)
        stray = Reader(trace, partial(trace.both, guard), time).inner(body, field)
        stamps = [*meta.entries.values(), *stray.entries.values()]
        modern = trace.guards.either(
            each.guard for each in stamps
            if not spec.modern_versions.isdisjoint(trace.origins(each.value).known)
        )  # fmt: skip
        if spec.meta and (version := meta.entries.get(spec.meta.version)):
            named = trace.origins(version.value, guard, is_far=True)
            is_old = named.is_complete and spec.modern_versions.isdisjoint(named.known)
            modern = modern if is_old else trace.guards.either((modern, version.guard))
        if field in params.entries:
            modern = trace.both(modern, params.entries[field].guard)
        is_stamped = trace.both(guard, -modern) == NEVER
        if trace.both(guard, modern) != NEVER and not is_stamped and method in spec.requests:
            guard, is_stamped = trace.both(guard, modern), True  # judged as it is when modern
            body, params, meta, headers = parts(guard)
        stated = self._stated(trace, guard, params, meta, headers)
        name = spec.headers.version.lower() if spec.headers else ""
        header = headers.entries.get(name) if headers else None
        is_named = header is not None and stated[header].text in spec.modern_versions
        sure = header if header and is_named and trace.both(guard, -header.guard) == NEVER else None
        is_routed = headers and spec.headers and spec.headers.method.lower() in headers.entries
        is_named |= bool(is_routed) and header is None and not self._shakes_hands
        has_no_id = "jsonrpc" in body.entries and "id" not in body.entries and not body.opening
        met = {each.node for each in trace.meetings if trace.both(each.guard, guard) != NEVER}
        entered = {each.frame.scope for each in trace.calls} | {trace.root}
        name = places.name_of(call.node) if call else ""
        return Request(
            node, method, body, params, meta, stray, headers, stated,
            is_modern=is_stamped or is_named or method in spec.modern.strings,
            is_notification=has_no_id or self.words.notifying.occur_in(name),
            is_posted=sending.is_posted,
            passed_over=frozenset(w for w, home in self._homes.items() if home in entered) - met,
            modern_header=places.value_under(sure.node) if sure else None,
        )  # fmt: skip

    def _stated(
        self, trace: Trace, guard: Guard, params: Fields, meta: Fields, headers: Fields | None
    ) -> dict[Field, Origins]:
        spec = self.spec
        offer = spec.negotiation.offer if spec.negotiation else ""
        keys = {
            offer,
            "accept",
            *map(self.names.normal, self._required),
            *(spec.headers.named.values() if spec.headers else ()),
        }
        wanted = (
            pair for each in (params, meta, headers or Fields()) for pair in each.entries.items()
        )
        return {
            each: trace.origins(
                each.value, guard, is_far=key == offer and self._is_given(trace, each)
            )
            for key, each in wanted
            if key in keys
        }

    def _is_given(self, trace: Trace, field: Field) -> bool:
        """By callers. An object's state changes as it negotiates, unless that is a test's."""
        values = (each for _, each in trace.options(field.value))
        plain = (getattr(e, "base", e) if getattr(e, "name", "") == "value" else e for e in values)
        nodes = [getattr(each, "node", field.node) for each in plain]
        return bool(nodes) and all(map(self.graph.is_given, nodes))

    def _params(self, reader: Reader, sending: Sending) -> Fields:
        """The argument after the method. Any named one may be made into the metadata."""
        assert sending.call
        arguments, named = sending.call.arguments, reader.fields(sending.call.named)
        at = next((at for at, each in enumerate(arguments) if each.is_marked), len(arguments))
        found = (
            reader.fields(*arguments[at + 1 : at + 2])
            if arguments[at + 1 :]
            else reader.inner(named, "params")
        )
        is_given = self.spec.meta and any(map(self.spec.meta.is_named_by, named.entries))
        opening = "its metadata is an argument of its own" if is_given else found.opening
        return Fields(
            found.entries, found.node, opening, found.is_callers or bool(is_given), is_shared=True
        )

    def _headers(self, reader: Reader, sending: Sending) -> Fields | None:
        if not (call := sending.call):
            return None
        option, known = self.graph.library.headers, set(map(str.lower, self.spec.header_names))
        others = [each for each in call.arguments if sending.body not in {*provenance(each)}]
        given: list[Value | None] = [
            each
            for each in others
            if isinstance(each, Record)
            if sending.is_posted or known & reader.fields(each, normal=str.lower).entries.keys()
        ]
        named = reader.fields(call.named)
        if not given and not sending.is_posted and option not in named.entries:
            return None
        given += (
            [named.entries[option].value]
            if option in named.entries
            else [call.named] * bool(named.opening)
        )
        late = Reader(reader.trace, reader.within)  # a request object gets headers after its birth
        added = late.fields(_written(call.result), normal=str.lower)
        found = reader.fields(*given, *self._defaults(reader, call), normal=str.lower)
        callee = getattr(call.node, "callee", call.node)
        owner = getattr(callee, "base", callee)
        is_plain = (
            self.graph.outside_symbol(owner).islower()
            and self.graph.outside_symbol(callee).islower()
        )
        entries = added.entries | found.entries
        return Fields(
            entries,
            found.node or call.node,
            found.opening,
            found.is_callers,
            found.is_shared or not is_plain,
        )

    def _defaults(self, reader: Reader, call: Event) -> Iterator[Value]:
        """The headers that the posting client was made with."""
        client = getattr(call.value, "base", None)
        for _, each in reader.trace.options(client, is_far=True) if client else ():
            made = (
                reader.fields(each.call.named)
                if isinstance(each, Symbol) and each.call
                else Fields()
            )
            if field := made.entries.get(self.graph.library.headers):
                yield field.value


def _written(value: Value | None) -> Record | None:
    return Record(value.node, value.writes) if isinstance(value, Symbol) else None
