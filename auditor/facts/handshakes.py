"""Where the handshake, which only the legacy lane answers, is mixed up with the modern revision."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import snake_case, words_of
from auditor.facts.era import Era
from auditor.facts.intent import claims_near, is_meant_to_fail
from auditor.facts.lanes import Lane, Lanes
from auditor.facts.names import Names
from auditor.facts.requests import Requests
from auditor.facts.results import Results
from auditor.graph import Program
from auditor.graph.calls import arguments_for
from auditor.spec.model import Negotiation, Spec
from auditor.syntax import ir
from auditor.workspace.module import scope_of
from auditor.workspace.modules import Part

_CHECKING = {
    "test",
    "health",
    "healthy",
    "healthcheck",
    "check",
    "verify",
    "smoke",
    "supports",
    "speaks",
    "is",
}


class Handshakes(Struct, frozen=True):
    program: Program
    spec: Spec
    rules: Negotiation
    era: Era
    lanes: Lanes
    names: Names
    requests: Requests
    results: Results

    def made(self, part: Part) -> list[ir.Syntax]:
        by_hand = (each.node for each in self.requests.of(self.rules.handshake, part))
        # A model sends nothing.
        calls = [name for name in self.rules.handshake_calls if name.islower()]
        return [*by_hand, *self.requests.sdk_calls(calls, part)]

    def modern_offers(self) -> Iterator[ir.Syntax]:
        """The versions that production code offers in a handshake, where they are modern."""
        by_hand = (
            each.params.value(self.rules.offer) for each in self.requests.of(self.rules.handshake)
        )
        for offer in dict.fromkeys(filter(None, (*by_hand, *self._offers_in_models()))):
            is_modern = self._is_modern(offer) or self._is_given_modern(offer)
            if is_modern and not is_meant_to_fail(offer, self.program):
                yield offer

    def modern_agreements(self) -> Iterator[ir.Syntax]:
        """Where a server's answer to the handshake may name the modern revision."""
        for record in self.results.answering(self.rules.handshake):
            match answer := self.program.shapes.of(record).value(self.rules.offer):
                case None:
                    continue
                case _ if self._is_modern(answer):
                    yield answer
            match self.program.behind(answer):
                case ir.Branch(test=ir.Compare(relations=["in"], operands=[_, accepted])):
                    if self.spec.revision in self.program.values(accepted).known:
                        yield answer

    def _offers_in_models(self) -> Iterator[ir.Syntax]:
        for spelling in (self.rules.offer, snake_case(self.rules.offer)):
            for entry in self.program.outside_named(spelling, Part.PRODUCTION):
                words = words_of(ir.name_of(entry.parent))
                if (
                    isinstance(entry, ir.Entry)
                    and self.rules.handshake in words
                    and "params" in words
                ):
                    yield entry.value

    def _is_given_modern(self, offer: ir.Syntax) -> bool:
        """By a default or by a caller, with no test of the version on the way."""
        given = [self.program.behind(offer)]
        for parameter in self.program.resolver.definitions(given[0]):
            if isinstance(parameter, ir.Parameter):
                given += arguments_for(parameter, self.program.resolver)
        return any(map(self._is_modern, given)) and self.lanes.of(offer) is None

    def false_proofs(self) -> Iterator[ir.Syntax]:
        """Handshakes whose success is taken to show that the peer speaks the modern revision."""
        by_scope = {
            scope_of(node): node
            for part in (Part.PRODUCTION, Part.TESTS)
            for node in self.made(part)
        }
        for scope, node in by_scope.items():
            if isinstance(scope, ir.Function) and self._claims_modern(scope, node):
                also_modern = self._enters_modern_lane(scope)
                if not also_modern and not is_meant_to_fail(node, self.program):
                    yield node

    def untested_lane(self) -> tuple[ir.Syntax, list[ir.Syntax]] | None:
        """Where the modern lane is served by hand, and the tests that only ever shake hands."""
        served = self.requests.served(self.rules.probe)
        if not served or not self.names.literals(self.spec.revision):
            return None
        if any(self.names.sites(text, Part.TESTS) for text in self.spec.modern.strings):
            return None
        if self.era.has_modern_sdk or self.requests.sdk_calls(self.rules.probe_calls, Part.TESTS):
            return None  # an SDK's client takes the modern lane unasked
        made = self.made(Part.TESTS)
        return (served[0].node, made) if made else None

    def _is_modern(self, version: ir.Syntax) -> bool:
        symbol = self.program.outside_symbol(version).rpartition(".")[2]
        if (
            symbol
            and self.era.has_modern_sdk
            and any(symbol == sdk.latest for sdk in self.spec.sdks.values())
        ):
            return True
        return self.program.text(version) in self.spec.modern_versions

    def _claims_modern(self, function: ir.Function, handshake: ir.Syntax) -> bool:
        words = set(words_of(function.name))
        if words.isdisjoint(_CHECKING):
            return False
        claimed = set(self.program.values_below(claims_near(handshake)))
        if not claimed.isdisjoint(self.spec.legacy.versions):
            return False  # it knows that an old revision answers
        if any(map(self._holds_answer_to_modern, ir.find(ir.Compare, function))):
            return True
        knows_better = words & {
            *words_of(self.rules.handshake),
            "handshake",
            "fallback",
            "falls",
            "no",
            "not",
        }
        return self.lanes.of_name(function.name) is Lane.MODERN and not knows_better

    def _holds_answer_to_modern(self, test: ir.Compare) -> bool:
        is_denial = test.relations[0] in ("!=", "not in") and isinstance(test.parent, ir.Assert)
        fields = [
            words_of(ir.name_of(self.program.behind(each)))
            for each in test.operands
            if self.program.value(each) is None
        ]
        return (
            not is_denial
            and words_of(self.rules.offer) in fields
            and any(map(self._is_modern, test.operands))
        )

    def _enters_modern_lane(self, function: ir.Function) -> bool:
        names = map(ir.name_of, ir.find(ir.Call, function))
        is_called = any(
            name in self.rules.probe_calls or self.lanes.of_name(name) is Lane.MODERN
            for name in names
        )
        return is_called or self.names.is_among(self.spec.modern.strings, [function])
