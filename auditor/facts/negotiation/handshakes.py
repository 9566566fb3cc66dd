"""Where the handshake, which only the legacy lane answers, is mixed up with the modern revision."""

from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse

from auditor.base.source import Source
from auditor.base.words import snake_case, words_of
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.request import Request
from auditor.facts.messages.requests import Requests
from auditor.facts.messages.results import Results
from auditor.graph import assertions, branches, places
from auditor.graph.places import Function, Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Site
from auditor.graph.values import Record
from auditor.spec.model.eras import Negotiation
from auditor.workspace.modules import Part


class Handshakes(Topic):
    def __init__(
        self,
        context: Context,
        rules: Negotiation,
        requests: Requests,
        dispatch: Dispatch,
        results: Results,
    ) -> None:
        super().__init__(context)
        self.rules = rules
        self._requests = requests
        self._dispatch = dispatch
        self._results = results

    @cached_property
    def modern_offers(self) -> list[Node]:
        """The versions that are offered in a handshake, where they are modern."""
        # A server of the project's own that agrees to the offer has a finding for that.
        is_by_sdk = self.era.has_modern_sdk and not self._dispatch.served(self.rules.handshake)
        sent = self._requests.in_tests([self.rules.handshake], self._offering if is_by_sdk else ())
        tested = (each for each in sent if each.is_posted or is_by_sdk)
        by_hand = filter(
            None, map(self._modern_offer, (*self._requests.of(self.rules.handshake), *tested))
        )
        offers = dict.fromkeys((*by_hand, *self._offers_in_models(), *self._headers_on_sdk()))
        return [
            each
            for each in offers
            if not self.intent.is_meant_to_fail(each) and not self._knows_better(each)
        ]

    @property
    def _offering(self) -> set[Source]:
        """The test files that may put the revision into a handshake."""
        words = {each.lower().encode() for each in (self.rules.handshake, self.rules.offer)}
        tests = {each for each in self.modules.sources_of(Part.TESTS) if words <= each.strings}
        sites = self.names.sites(self.spec.revision, Part.TESTS) if tests else ()
        return tests.intersection(self.modules.of(each.node).source for each in sites)

    def modern_agreements(self) -> list[Node]:
        """Where a server's answer to the handshake may name the modern revision."""
        results = (each for each in self._results.of(self.rules.handshake) if each.agreement)
        named = (
            each
            for each in results
            if self._results.claims_modern(each.root) or self.era.has_modern_sdk
        )
        return list(dict.fromkeys(filter(None, (each.agreement for each in named))))

    def false_proofs(self) -> Iterator[Node]:
        """Handshakes whose success is taken to show that the peer speaks the modern revision."""
        made = [each.node for each in self._requests.of(self.rules.handshake)]
        made += [*self._sdk_calls(Part.PRODUCTION), *self._in_tests]
        offering = set(map(places.function_of, self.modern_offers))
        for function, node in {places.function_of(each): each for each in made}.items():
            if function and not (function in offering and self.modules.is_test(node)):
                users = self.graph.climb(
                    [function], 0 if self.modules.is_test(node) else 2, places.is_wrapper
                )
                is_proof = any(
                    self._claims_modern(each) and not self._enters_modern_lane(each)
                    for each in users
                )
                yield from [node] * (is_proof and not self.intent.is_meant_to_fail(node))

    def untested_lane(self) -> tuple[Node, list[Node]] | None:
        """Where the modern lane is served by hand, and the tests that only ever shake hands."""
        served = self._dispatch.served(self.rules.probe)
        if not served or not self.names.literals(self.spec.revision):
            return None
        if self.era.has_modern_sdk or self._requests.sdk_calls(self.rules.probe_calls, Part.TESTS):
            return None  # an SDK's client takes the modern lane unasked
        if any(self.names.sites(text, Part.TESTS) for text in self.spec.modern.strings):
            return None
        return (served[0].node, self._in_tests) if self._in_tests else None

    @cached_property
    def _in_tests(self) -> list[Node]:
        sites = self.names.sites(self.rules.handshake, Part.TESTS)
        by_hand = (
            each
            for each in sites
            if each.is_single and self.graph.key_above(each.operand) in ("", "method")
        )
        return [
            *self._requests.mentions(list(filterfalse(self._is_only_parsed, by_hand))),
            *self._sdk_calls(Part.TESTS),
        ]

    def _is_only_parsed(self, site: Site) -> bool:
        record = places.record_around(site.operand)
        calls = (
            places.call_taking(each.operand) for each in (self.graph.uses(record) if record else ())
        )
        return any(self.words.inspecting.occur_in(places.name_of(each)) for each in calls)

    def _sdk_calls(self, part: Part) -> list[Node]:
        # A model sends nothing.
        return self._requests.sdk_calls(
            tuple(filter(str.islower, self.rules.handshake_calls)), part
        )

    def _modern_offer(self, request: Request) -> Node | None:
        """Always, or by a default or a caller with no test of the version on the way."""
        offered = request.value(request.params, self.rules.offer)
        if self.spec.modern_versions.isdisjoint(offered.known):
            is_meant = self.modules.is_test(request.node) or self.intent.is_meant_to_fail(
                request.node
            )
            return None if is_meant else request.modern_header
        node = places.value_under(request.params.entries[self.rules.offer].node)
        if self._knows_better(request.node):
            return None
        if not offered.only and self.modules.is_test(node):  # one row of several
            return None if self.rules.offer in self.intent.claimed(request.node) else node
        # Callers that pick the version may pick a flag to go with it.
        is_picked = any(self.graph.is_parameter(test) for test, _ in branches.conditions(node))
        return node if offered.only or not (is_picked or self.lanes.of(node)) else None

    def _knows_better(self, offer: Node) -> bool:
        """A test may offer the revision to see that an older one is agreed on."""
        helper = places.function_of(offer) if self.modules.is_test(offer) else None
        calls = self.graph.linker.callers(helper) if helper else ()
        modern = [c for c in calls if self.spec.revision in self.graph.values_below(c.arguments)]
        claims = map(self.intent.claimed, (offer, *modern) if self.modules.is_test(offer) else ())
        return any(not each.isdisjoint(self.spec.legacy.versions) for each in claims)

    def _offers_in_models(self) -> Iterator[Node]:
        for spelling in dict.fromkeys((self.rules.offer, snake_case(self.rules.offer))):
            for entry in self.names.near_sdk(spelling, Part.PRODUCTION):
                value = getattr(entry, "value", None)
                is_params = {self.rules.handshake, "params"} <= set(
                    words_of(places.name_of(entry.parent))
                )
                if value and is_params and self._is_modern(value):
                    yield value

    def _headers_on_sdk(self) -> Iterator[Node]:
        """A version header that an SDK's connection is made with goes on its handshake too."""
        writes = self.names.writes(self.spec.headers.version) if self.spec.headers else []
        modern = {site.end for site in writes if self._is_modern(site.keyed_value)}
        for call in self._sdk_calls(Part.PRODUCTION) if modern else ():
            sources = self.graph.about(call, Trace.sources)
            keys = (w.node for each in sources if isinstance(each, Record) for w in each.writes)
            yield from (places.value_under(each) for each in keys if each in modern)

    def _is_modern(self, version: Node | None) -> bool:
        return self.graph.origins(version).only in self.spec.modern_versions

    def _claims_modern(self, function: Function) -> bool:
        if not self.words.checking.occur_in(function.name) and self.modules.is_test(function):
            return False
        claimed = set(self.graph.values_below(assertions.claims_in(function)))
        if not claimed.isdisjoint(self.spec.legacy.versions):
            return False  # it knows that an old revision answers
        is_checking = self.words.checking.occur_in(function.name)
        if is_checking and any(map(self._holds_answer_to_modern, places.comparisons_in(function))):
            return True
        knows_better = self.words.knowing.occur_in(
            function.name
        ) or self.rules.handshake in words_of(function.name)
        return is_checking and self.lanes.of_name(function.name) is Lane.MODERN and not knows_better

    def _holds_answer_to_modern(self, test: Node) -> bool:
        operands, offer = test.children(), words_of(self.rules.offer)
        others = filterfalse(self._is_modern, operands)
        names = (name for each in others for name in self.graph.names_behind(each))
        is_held = any(map(self._is_modern, operands)) and not assertions.is_denied(operands[0])
        return is_held and offer in map(words_of, names)

    def _enters_modern_lane(self, function: Function) -> bool:
        names = map(places.name_of, places.calls_in(function))
        is_called = any(
            name in self.rules.probe_calls or self.lanes.of_name(name) is Lane.MODERN
            for name in names
        )
        signs = set(map(self.names.normal, self.spec.modern.strings))
        texts = (each for each in self.graph.values_below(function.body) if isinstance(each, str))
        return is_called or any(self.names.normal(each) in signs for each in texts)
