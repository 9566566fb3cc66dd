"""The requests that a project builds by hand."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from sys import maxsize

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.base.source import Source
from auditor.facts.context import TOO_LONG, Context, Doubt, Topic
from auditor.facts.messages.fields import Field, Fields, Reader
from auditor.facts.messages.sendings import Sending, Sendings
from auditor.graph import places
from auditor.graph.guards import NEVER, Guard
from auditor.graph.places import Function, Node, Scope
from auditor.graph.trace import Origins, Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Event, Focus, Record, Symbol, Value, provenance
from auditor.workspace.modules import Part

_MOST_CALLERS_UP = 3
_FEWEST_TRIALS = 4
_MOST_TESTS_OF_A_HELPER = 6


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

    def value(self, fields: Fields, key: str) -> Origins:
        return (
            self.stated.get(fields.entries[key], Origins()) if key in fields.entries else Origins()
        )


class Requests(Topic):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sendings = Sendings(context)
        self.doubts: list[Doubt] = []
        spec = self.spec
        removed = (m for each in spec.features.values() for m in (*each.methods, *each.requests))
        handshake = [spec.negotiation.handshake] if spec.negotiation else []
        current = (*spec.requests, *spec.renamed_methods) if self.era.modern else ()
        self._methods = tuple(dict.fromkeys((*current, *handshake, *removed)))
        mirrored = (
            (spec.headers.version, spec.headers.method, spec.headers.name) if spec.headers else ()
        )
        lone = [spec.version.header] if spec.version and spec.version.header else []
        self._required = (*(spec.meta.required if spec.meta else ()), *mirrored, *lone)

    def of(self, *methods: str) -> list[Request]:
        return [each for each in self._in_production if each.method in methods]

    @cached_property
    def _in_production(self) -> list[Request]:
        return self._from([site for method in self._methods for site in self.names.sites(method)])

    def in_tests(self, methods: Sequence[str]) -> list[Request]:
        """From the files that post to a modern peer, or that lack a key which they need."""
        near, writing = self._test_files

        def is_taken(node: Node) -> bool:
            return self.modules.of(node).source in near and self.intent.is_hopeful(node)

        spelled = (self.modules.strings(each, Part.TESTS, writing.__contains__) for each in methods)
        sites = [site for found in spelled for each in found for site in self.graph.uses(each)]
        found = self._from([site for site in sites if is_taken(site.node)])
        built = self.mentions([site for site in sites if not self.intent.is_hopeful(site.node)])
        for helper in places.functions_of(built):
            nodes = [each for each in built if places.function_of(each) is helper]
            calls = filter(is_taken, self.graph.linker.callers(helper))
            for test in places.functions_of(islice(calls, _MOST_TESTS_OF_A_HELPER)):
                found += self._sent_by(test, nodes, (helper,))
        return found

    @cached_property
    def _test_files(self) -> tuple[set[Source], set[Source]]:
        """By their bytes: those whose requests are judged, and those that may build them."""
        spec, tests = self.spec, self.modules.sources_of(Part.TESTS)
        signs = {text.lower().encode() for text in (*spec.modern_versions, *spec.modern.strings)}
        probes = {each.encode() for each in spec.methods if each in spec.modern.strings}
        keys = {key.lower().encode() for key in (spec.meta.required if spec.meta else ())}
        verbs = (b"post", b"POST") if self.graph.library.takes_options else (b"post",)

        def is_lacking(source: Source) -> bool:
            counts = {source.lowered.count(key) for key in keys & source.strings}
            is_whole = keys <= source.strings and len(counts) < 2
            return not is_whole and not source.strings.isdisjoint(probes | keys)

        posting = {s for s in tests if signs & s.strings and any(map(s.has_word, verbs))}
        lacking = set(filter(is_lacking, tests))
        builders = (s for s in lacking | self.modules.read_with(lacking) if b"jsonrpc" in s.strings)
        return posting | lacking, posting.union(builders)

    def tries_out_peers(self, node: Node) -> bool:
        """Whether its file sends whole modern requests, and breaks others on purpose."""
        return places.path_of(node) in self._probing_files

    @cached_property
    def _probing_files(self) -> set[str]:
        required = set(self.spec.meta.required if self.spec.meta else ())
        modern = [each for each in self._in_production if each.is_modern]
        whole = (each.node for each in modern if required <= each.meta.entries.keys())
        broken = (each.node for each in modern if self.intent.is_meant_to_fail(each.node))
        tried = Counter(map(places.scope_of, {each.node for each in modern}))
        suites = (
            s
            for s, count in tried.items()
            if count >= _FEWEST_TRIALS and self.intent.awaits_refusal(s)
        )
        mixed = set(map(places.path_of, whole)) & set(map(places.path_of, broken))
        return mixed.union(map(places.path_of, suites))

    def mentions(self, sites: Sequence[Site]) -> list[Node]:
        """Where a function takes up the method, or a whole request that is a constant."""
        found = []
        for site in (each for each in sites if each.role is Role.SENT or each.inside):
            record = None if places.function_of(site.node) else places.record_around(site.operand)
            if not self._is_registered(site):
                found += (self._takers(record) if record else []) or [site.node]
        return [each for each in dict.fromkeys(found) if not self.protocols.is_foreign(each)]

    def _takers(self, record: Node) -> list[Node]:
        """Where functions take up a constant record, or a constant that holds it."""
        level = [each.node for each in self.graph.uses(record)]
        for _ in range(_MOST_CALLERS_UP):
            if takers := list(filter(places.function_of, level)):
                return takers
            holders = (d for each in level for d in places.definitions_around(each)[:1])
            level = [r for each in holders for r in self.graph.linker.references(each)]
        return []

    def _is_registered(self, site: Site) -> bool:
        """Whether the method is named to be given a handler."""
        call = places.call_taking(site.operand)
        if not call or not self.words.serving.occur_in(places.name_of(call)):
            return False
        return any(isinstance(each, Function) for each in call.arguments)

    def _from(self, sites: Sequence[Site]) -> list[Request]:
        by_scope: dict[Scope, list[Node]] = defaultdict(list)
        for node in self.mentions(sites):
            by_scope[places.scope_of(node)].append(node)
        return [r for scope, nodes in by_scope.items() for r in self._sent_by(scope, nodes, ())]

    def _sent_by(
        self, root: Scope, nodes: list[Node], builders: tuple[Function, ...]
    ) -> list[Request]:
        """A function that only builds a request is asked again, from each of its callers."""
        leads = self._writers.union(builders)
        focus = Focus(frozenset(self._methods), self._writes.union(nodes), leads)
        found = self.graph.ask(root, focus, partial(self._requests, nodes))
        if found is None:
            self.doubts.append(Doubt(nodes[0], "This request", TOO_LONG))
            return []
        sent = [request for request, is_sent in found if is_sent]
        kept = [request for request, is_sent in found if not is_sent]
        if kept and isinstance(root, Function) and len(builders) < _MOST_CALLERS_UP:
            waiting = [each.node for each in kept]
            for caller in self.graph.outer(root) if places.returns(root) else ():
                sent += self._sent_by(caller, waiting, (*builders, root))
        taken = {each.node for each in sent}
        return sent + [each for each in kept if each.node not in taken]

    @cached_property
    def _shakes_hands(self) -> bool:
        return bool(self.spec.negotiation and self.names.sites(self.spec.negotiation.handshake))

    @cached_property
    def _writes(self) -> frozenset[Node]:
        return frozenset(site.operand for key in self._required for site in self.names.writes(key))

    @cached_property
    def _writers(self) -> frozenset[Function]:
        return frozenset(places.functions_of(self._writes))

    @cached_property
    def _homes(self) -> dict[Node, Scope]:
        return {each: places.scope_of(each) for each in self._writes}

    def _requests(self, nodes: Sequence[Node], trace: Trace) -> Iterator[tuple[Request, bool]]:
        for sending in self.sendings.find(trace, self._methods):
            if (meeting := self.naming(trace, sending)) and meeting.node in nodes:
                is_for_test = self.modules.is_test(meeting.node) and meeting.frame.via
                node = meeting.frame.via[0] if is_for_test else meeting.node
                yield self._request(trace, sending, node), sending.call is not None

    def naming(self, trace: Trace, sending: Sending) -> Event | None:
        """The last watched place that gave the sending its method."""
        time = sending.call.time if sending.call else maxsize
        met = [
            each
            for each in trace.meetings_with(sending.method)
            if each.time < time and trace.both(each.guard, sending.guard) != NEVER
        ]
        in_body = [each for each in met if self.graph.key_above(each.node) in ("", "method")]
        return next(reversed(in_body or met), None)

    def _request(self, trace: Trace, sending: Sending, node: Node) -> Request:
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
                each.value, guard, is_far=key == offer and _is_parameter(trace, each.value)
            )
            for key, each in wanted
            if key in keys
        }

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

    @memoized([])
    def sdk_calls(self, names: tuple[str, ...], part: Part = Part.PRODUCTION) -> list[Node]:
        """Calls by these names, on an SDK's object or on a session in a file that imports one."""
        importers = self.modules.importing(self.spec.identity.imports)
        receivers = self.spec.negotiation.receivers if self.spec.negotiation else ()
        found: list[Node] = []
        for name in names if importers else ():
            calling = {each for each in importers if f"{name}(".encode() in each.searchable}
            for node in self.modules.named(name, part, calling.__contains__):
                receiver = places.name_of(getattr(node, "base", None)).lower()
                if receiver.endswith(receivers) or self.names.is_sdk_symbol(node):
                    is_member = hasattr(node, "base")
                    ends = [each.end for each in self.graph.uses(node)] if is_member else [node]
                    found += filter(None, map(places.call_of, ends))
        return found


def _is_parameter(trace: Trace, value: Value) -> bool:
    return all(
        getattr(getattr(each, "node", None), "kind", "") == "plain"
        for _, each in trace.options(value)
    )


def _written(value: Value | None) -> Record | None:
    return Record(value.node, value.writes) if isinstance(value, Symbol) else None
