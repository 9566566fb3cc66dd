"""What matters on the way from a probe to a handshake, so that all else can be passed over."""

from collections import Counter
from collections.abc import Iterable

from auditor import ir
from auditor.facts.lanes import Lane, Lanes
from auditor.program import Program
from auditor.program.calls import callee_of, is_callee
from auditor.program.memo import memoized
from auditor.spec.model import JSON_RPC_ERRORS, Negotiation
from auditor.words import words_of

_MOST_CALLS_DOWN = 3
_CLIENT_WORDS = frozenset(("client", "session", "transport", "connection"))
_ANSWER_FIELDS = ("error", "result", "status", "status_code", "raise_for_status")


class Landmarks:
    def __init__(
        self,
        program: Program,
        rules: Negotiation,
        lanes: Lanes,
        probes: Iterable[ir.Syntax],
        handshakes: Iterable[ir.Syntax],
        code_tests: Iterable[ir.Syntax],
    ) -> None:
        self._program = program
        self._rules = rules
        self._lanes = lanes
        self.probes = frozenset(probes)
        self._handshakes = frozenset(handshakes)
        functions = functions_around([*self.probes, *self._handshakes, *code_tests])
        counts = Counter(function.name for function in functions)
        self._by_name = {each.name: each for each in functions if counts[each.name] == 1}

    @memoized(None)
    def callee(self, node: ir.Call | ir.Get) -> ir.Function | None:
        """Of a call or a property. On an object of no known class, a unique name decides."""
        resolver, namesake = self._program.resolver, self._by_name.get(ir.name_of(node))
        if isinstance(node, ir.Get):
            is_property = namesake and "property" in map(ir.name_of, namesake.decorators)
            return namesake if is_property and node.is_attribute else None
        function = callee_of(node, resolver) if resolver.definitions(node.callee) else namesake
        return None if function and _is_abstract(function) else function

    @memoized(False)
    def is_handshake(self, node: ir.Syntax) -> bool:
        if not isinstance(node, ir.Call):
            return node in self._handshakes
        name = ir.name_of(node)
        if name in self._rules.handshake_calls:
            return self.callee(node) is None
        if not name[:1].isupper() or _CLIENT_WORDS.isdisjoint(words_of(name)):
            return False
        modes = (
            each for each in node.arguments if isinstance(each, ir.Entry) and each.name == "mode"
        )
        hints = [name, *(self._program.text(each.value) for each in modes)]
        return Lane.LEGACY in map(self._lanes.of_name, hints)

    def codes_in(self, operand: ir.Syntax) -> tuple[int, ...]:
        is_constant = (
            not isinstance(operand, ir.Get | ir.Call)
            or ir.name_of(operand).isupper()
            or ir.name_of(operand) == "value"
        )
        known = self._program.values(operand).known if is_constant else ()
        return tuple(each for each in known if isinstance(each, int) and each in JSON_RPC_ERRORS)

    @memoized(False)
    def may_shake_hands(self, function: ir.Function, depth: int = _MOST_CALLS_DOWN) -> bool:
        nodes = [
            each
            for each in ir.walk(*function.body)
            if isinstance(each, ir.Call) or each in self._handshakes
        ]
        if any(map(self.is_handshake, nodes)):
            return True
        callees = (self.callee(each) for each in nodes if isinstance(each, ir.Call))
        return depth > 0 and any(self.may_shake_hands(each, depth - 1) for each in callees if each)

    @memoized(False)
    def matters(self, function: ir.Function, depth: int = _MOST_CALLS_DOWN) -> bool:
        """Whether it probes, shakes hands or looks at an answer, or calls something that does."""
        calls = []
        for node in ir.walk(*function.body):
            if node in self.probes or node in self._handshakes:
                return True
            if isinstance(node, ir.Get) and node.name in _ANSWER_FIELDS and not is_callee(node):
                return True
            if isinstance(node, ir.Compare) and any(
                self.codes_in(each) or getattr(each, "value", "") in _ANSWER_FIELDS
                for each in node.operands
            ):
                return True
            if isinstance(node, ir.Call):
                calls.append(node)
        if any(
            self.is_handshake(call) or ir.name_of(call) in _ANSWER_FIELDS[-1:] for call in calls
        ):
            return True
        return depth > 0 and any(
            self.matters(each, depth - 1) for each in map(self.callee, calls) if each
        )


def functions_around(nodes: Iterable[ir.Syntax]) -> list[ir.Function]:
    return list(dict.fromkeys(filter(None, (ir.enclosing(node, ir.Function) for node in nodes))))


def _is_abstract(function: ir.Function) -> bool:
    match function.body:
        case [] | [ir.Other(parts=[])]:
            return True
        case [ir.Exit(kind="raise", value=error)]:
            return ir.name_of(error) == "NotImplementedError"
    return False
