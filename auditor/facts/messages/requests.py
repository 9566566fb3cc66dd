"""Finding the requests that a project builds by hand."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from sys import maxsize

from auditor.base.memo import memoized
from auditor.base.source import Source
from auditor.facts.context import TOO_LONG, Context, Doubt, Topic
from auditor.facts.messages.request import Request, RequestReader
from auditor.facts.messages.sendings import Sending, Sendings
from auditor.graph import places
from auditor.graph.guards import NEVER
from auditor.graph.places import Function, Node, Scope
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Event, Focus
from auditor.workspace.modules import Part

_MOST_CALLERS_UP = 3
_FEWEST_TRIALS = 4
_MOST_TESTS_OF_A_HELPER = 6


class Requests(Topic):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.sendings, self._reader = Sendings(context), RequestReader(context)
        self.doubts: list[Doubt] = []
        spec = self.spec
        removed = (m for each in spec.features.values() for m in (*each.methods, *each.requests))
        handshake = [spec.negotiation.handshake] if spec.negotiation else []
        current = (*spec.requests, *spec.renamed_methods) if self.era.modern else ()
        self._methods = tuple(dict.fromkeys((*current, *handshake, *removed)))

    def of(self, *methods: str) -> list[Request]:
        return [each for each in self._in_production if each.method in methods]

    @cached_property
    def _in_production(self) -> list[Request]:
        sites = (site for method in self._methods for site in self.names.sites(method))
        return self._from([each for each in sites if self.modules.is_taken_up(each.node)])

    def in_tests(self, methods: Sequence[str], more: Collection[Source] = ()) -> list[Request]:
        """From the files that post to a modern peer, lack a key which they need, or are `more`."""
        near, writing = (each.union(more) for each in self._test_files)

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
        leads = self._reader.writers.union(builders)
        focus = Focus(frozenset(self._methods), self._reader.writes.union(nodes), leads)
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

    def _requests(self, nodes: Sequence[Node], trace: Trace) -> Iterator[tuple[Request, bool]]:
        for sending in self.sendings.find(trace, self._methods):
            if (meeting := self.naming(trace, sending)) and meeting.node in nodes:
                is_for_test = self.modules.is_test(meeting.node) and meeting.frame.via
                node = meeting.frame.via[0] if is_for_test else meeting.node
                yield self._reader.read(trace, sending, node), sending.call is not None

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
