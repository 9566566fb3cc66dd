"""What matters on the way from a probe to a handshake, so that all else can be passed over."""

from collections import Counter
from collections.abc import Iterable

from auditor.base.words import says, words_of
from auditor.facts.lanes import Lane, Lanes
from auditor.graph import Program
from auditor.graph.calls import callee_of, is_callee
from auditor.graph.memo import memoized
from auditor.spec.model import JSON_RPC_ERRORS, Error, Negotiation
from auditor.syntax import ir

_MOST_CALLS_DOWN = 3
_CLIENT_WORDS = frozenset(("client", "session", "transport", "connection"))

# How code reads an answer, in JSON-RPC and in the usual HTTP libraries.
RESULT_FIELDS = ("result", "ok", "is_success")
ERROR_FIELDS = ("error", "is_error")
STATUS_FIELDS = ("status", "status_code", "_status", "http_status")
RAISING_CALL = "raise_for_status"
_ANSWER_FIELDS = (*RESULT_FIELDS, *ERROR_FIELDS, *STATUS_FIELDS, RAISING_CALL)


class Landmarks:
    def __init__(
        self,
        program: Program,
        rules: Negotiation,
        rejection: Error,
        lanes: Lanes,
        probes: Iterable[ir.Syntax],
        handshakes: Iterable[ir.Syntax],
        code_tests: Iterable[ir.Syntax],
    ) -> None:
        self._program = program
        self._rules = rules
        self._rejection = rejection
        self._lanes = lanes
        # Not `memoized`, whose limit on nesting is below that of a tree.
        self._inert: dict[ir.Syntax, bool] = {}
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
        modes = (each for each in node.arguments if isinstance(each, ir.Entry))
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

    def asks_for_rejection(self, call: ir.Call) -> bool:
        name = ir.name_of(call)
        subject = (
            ir.name_of(call.arguments[-1]) if name == "isinstance" and call.arguments else name
        )
        return words_of(name)[:1] in (("is",), ("isinstance",)) and says(
            subject, self._rejection.words
        )

    def hides_rejection(self, node: ir.Syntax) -> bool:
        """Whether it brings the rejection's code in by a table, an enum or text, not by a test."""
        name, code = ir.name_of(node), self._rejection.code
        if isinstance(node, ir.Literal):
            return (
                isinstance(node.value, str)
                and isinstance(node.parent, ir.Compare)
                and str(code).lstrip("-") in node.value
            )
        if not name[:1].isupper() or is_callee(node):
            return False
        test = ir.enclosing(node, ir.Compare)
        if (test and any(map(self.codes_in, test.operands))) or (not test and not name.isupper()):
            return False
        return code in self._program.values(node).known

    @memoized(None)
    def followed(self, node: ir.Call | ir.Get) -> ir.Function | None:
        function = self.callee(node)
        match function:
            case ir.Function(body=[ir.Exit() | ir.Bind()]):
                return function
        return function if function and self._matters(function) else None

    def is_inert(self, node: ir.Syntax) -> bool:
        if node not in self._inert:
            is_active = isinstance(node, ir.Exit) or (
                isinstance(node, ir.Bind) and not _is_local(node)
            )
            is_active = (
                is_active
                or self._is_landmark(node)
                or (isinstance(node, ir.Call) and bool(self.followed(node)))
            )
            self._inert[node] = isinstance(node, ir.Function) or (
                not is_active and all(map(self.is_inert, node.children()))
            )
        return self._inert[node]

    @memoized(False)
    def _matters(self, function: ir.Function, depth: int = _MOST_CALLS_DOWN) -> bool:
        """Whether it probes, shakes hands or looks at an answer, or calls something that does."""
        if any(map(self._is_landmark, ir.walk(*function.body))):
            return True
        callees = map(self.callee, ir.find(ir.Call, *function.body))
        return depth > 0 and any(self._matters(each, depth - 1) for each in callees if each)

    def _is_landmark(self, node: ir.Syntax) -> bool:
        match node:
            case _ if node in self.probes or node in self._handshakes:
                return True
            case ir.Literal() | ir.Name() | ir.Get() if self.hides_rejection(node):
                return True
            case ir.Literal(value=str(text)):
                is_tested = isinstance(node.parent, ir.Compare) and says(
                    text, self._rejection.words
                )
                return is_tested or text in _ANSWER_FIELDS or text in self._rejection.data
            case ir.Compare(operands=operands):
                return any(map(self.codes_in, operands))
            case ir.Call():
                return self.is_handshake(node) or self.asks_for_rejection(node)
        return False


def functions_around(nodes: Iterable[ir.Syntax]) -> list[ir.Function]:
    return list(dict.fromkeys(filter(None, (ir.enclosing(node, ir.Function) for node in nodes))))


def _is_local(bind: ir.Bind) -> bool:
    """A comprehension's variable, or an item of a collection: neither is tracked."""
    is_item = isinstance(bind.target, ir.Get) and not bind.target.is_attribute
    return is_item or (isinstance(bind.parent, ir.Loop) and bind.parent.is_expression)


def _is_abstract(function: ir.Function) -> bool:
    match function.body:
        case [] | [ir.Other(parts=[])]:
            return True
        case [ir.Exit(kind="raise", value=error)]:
            return ir.name_of(error) == "NotImplementedError"
    return False
