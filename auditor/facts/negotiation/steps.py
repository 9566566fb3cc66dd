"""Where a client sends its modern probe and its legacy handshake, and what calls those places."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.messages.requests import Requests
from auditor.graph import places
from auditor.graph.guards import Guard
from auditor.graph.places import Function, Node
from auditor.graph.trace import Trace
from auditor.graph.values import Event
from auditor.spec.model.eras import Negotiation

_MOST_CALLERS_UP = 5


class Step(Struct, frozen=True, eq=False):
    node: Node
    chain: tuple[Node, ...]
    """The calls that lead to the node, and the node."""
    call: Event
    guard: Guard
    may_raise: bool | None
    """On an error answer. None where only the code's own handling can tell."""


class Steps(Topic):
    def __init__(self, context: Context, rules: Negotiation, requests: Requests) -> None:
        super().__init__(context)
        self._rules = rules
        self._requests = requests

    @cached_property
    def probes(self) -> dict[Node, str]:
        """Any request that is modern by itself may serve as the probe."""
        requests = self._requests.of(*self.spec.methods)
        by_hand = {each.node: each.method for each in requests if each.is_modern}
        return by_hand | dict.fromkeys(self._requests.sdk_calls(self._rules.probe_calls), "")

    @cached_property
    def true_probes(self) -> list[Node]:
        return [node for node, method in self.probes.items() if method in ("", self._rules.probe)]

    @cached_property
    def handshakes(self) -> list[Node]:
        by_hand = (each.node for each in self._requests.of(self._rules.handshake))
        return [*by_hand, *self._requests.sdk_calls(self._rules.handshake_calls)]

    @cached_property
    def above_probes(self) -> dict[Function, list[Function]]:
        def is_passed(function: Function) -> bool:
            return (
                function in first
                or not self.may_shake_hands(function)
                or bool(places.returns(function))
            )

        first = places.functions_of(self.probes)
        alone = {each: list[Function]() for each in first}
        return alone | self.graph.climb(
            places.functions_of(self.true_probes or self.probes), _MOST_CALLERS_UP, is_passed
        )

    @cached_property
    def above_handshakes(self) -> dict[Function, list[Function]]:
        return self.graph.climb(places.functions_of(self.handshakes), 3)

    def may_shake_hands(self, root: Function) -> bool:
        return root in self.above_handshakes or bool(self.shaking_hands_in(root))

    @memoized([])
    def shaking_hands_in(self, root: Function) -> list[Function]:
        """Of the function and its helpers, those with a call that is a handshake by its name."""
        near = (root, *self.graph.helpers(root))
        return [each for each in near if any(map(self._is_handshake_call, places.calls_in(each)))]

    def _is_handshake_call(self, call: Node) -> bool:
        """One that cannot be read and is named so, or the making of a client for the legacy era."""
        name = places.name_of(call)
        if name in self._rules.handshake_calls:
            return not self.graph.functions_at(getattr(call, "callee", None))
        if not self.words.connection.occur_in(name) or not name[:1].isupper():
            return False
        modes = (
            self.graph.origins(places.value_under(each.key)).text
            for each in getattr(call, "arguments", ())
            if hasattr(each, "is_bare")
        )
        return Lane.LEGACY in map(self.lanes.of_name, (name, *modes))

    @cached_property
    def plain_requests(self) -> list[Node]:
        """The requests that are not modern by themselves, in the functions above a probe."""
        nodes = (each.node for each in self._requests.of(*self.spec.methods) if not each.is_modern)
        return [each for each in nodes if places.function_of(each) in self.above_probes]

    def plain_steps(self, trace: Trace) -> list[Step]:
        sent = self._sent(trace) if self.plain_requests else ()
        return [step for _, step in sent if step.node in self.plain_requests]

    def _sent(self, trace: Trace) -> Iterator[tuple[object, Step]]:
        """Each with its method."""
        for each in self._requests.sendings.find(
            trace, (*self.spec.methods, self._rules.handshake)
        ):
            if each.call and (met := self._requests.naming(trace, each)):
                chain, may_raise = (*met.frame.via, met.node), False if each.is_posted else None
                yield each.method.value, Step(met.node, chain, each.call, each.guard, may_raise)

    def taken(self, trace: Trace) -> tuple[list[Step], list[Step]]:
        sent = list(self._sent(trace))
        handshakes = [step for method, step in sent if method == self._rules.handshake]
        probes = [step for _, step in sent if step.node in self.probes and step not in handshakes]
        for call in trace.calls:
            step = Step(call.node, (*call.frame.via, call.node), call, call.guard, True)
            if call.node in self.probes:
                probes.append(step)
            elif call.node in self.handshakes or self._is_handshake_call(call.node):
                handshakes.append(step)
        return sorted(probes, key=time_of), sorted(handshakes, key=time_of)


def time_of(step: Step) -> int:
    return step.call.time
