"""A world in which the server gives one particular answer to the modern probe."""

from collections.abc import Sequence
from http import HTTPStatus

from msgspec import Struct
from msgspec.structs import replace

from auditor.base.words import says, words_of
from auditor.facts.landmarks import (
    ERROR_FIELDS,
    RAISING_CALL,
    RESULT_FIELDS,
    STATUS_FIELDS,
    Landmarks,
)
from auditor.graph import Program
from auditor.graph.calls import is_callee
from auditor.graph.folding import fold, holds
from auditor.graph.paths import End, Opaque, PathWalker, State, Value, name_in_state
from auditor.spec.model import Negotiation, Spec
from auditor.syntax import ir

_NOT_AN_ANSWER = (
    *("timeout", "timed", "connect", "os", "url", "transport", "network", "socket", "pipe", "eof"),
    *("cancelled", "interrupt", "import", "decode", "validation", "value", "type", "auth"),
    "connection",
)


class Trail(Struct, frozen=True):
    probe: ir.Syntax | None = None
    guard: ir.Syntax | None = None
    """The last test of the error's code."""
    is_recognised: bool = False
    """The path has told that this is the version rejection."""
    has_looked: bool = False
    """It has read the versions that the rejection offers, or uses its code in a way of its own."""


class Scenario(PathWalker[Trail]):
    """A path halts at the handshake. With no `code`, the probe succeeds."""

    def __init__(
        self,
        program: Program,
        spec: Spec,
        rules: Negotiation,
        marks: Landmarks,
        leading: frozenset[str],
        code: int | None,
    ) -> None:
        """`leading` has the names of the functions that are worth following before the probe."""
        super().__init__(program)
        self._marks = marks
        self._leading = leading
        self._code = code
        self._code_tests: set[ir.Compare] = set()
        self._rejection = spec.errors[rules.rejection]
        self._is_rejected = code == self._rejection.code
        present, absent = Opaque.OBJECT, None
        result, error = (present, absent) if code is None else (absent, present)
        failure = rules.rejection_status if self._is_rejected else Opaque.UNKNOWN
        status = HTTPStatus.OK if code is None else failure
        self._fields: dict[str, Value] = {
            **dict.fromkeys(STATUS_FIELDS, status),
            **dict.fromkeys(RESULT_FIELDS, result),
            **dict.fromkeys(ERROR_FIELDS, error),
        }
        if shape := spec.results.get(rules.probe):
            self._fields[shape.mark] = result

    def body_of(self, node: ir.Syntax, state: State[Trail]) -> ir.Function | None:
        if not isinstance(node, ir.Call | ir.Get) or self._marks.is_handshake(node):
            return None
        if not state.history.probe and ir.name_of(node) not in self._leading:
            return None
        return self._marks.followed(node)

    def is_inert(self, node: ir.Syntax) -> bool:
        return self._marks.is_inert(node)

    def observe(
        self, node: ir.Syntax, state: State[Trail], parts: Sequence[Value]
    ) -> tuple[State[Trail], Value] | None:
        if node in self._marks.probes:
            first = state.history.probe if state.history.guard else node
            state = State(replace(state.history, probe=first), state.known)
        if self._marks.is_handshake(node):
            self.ends += [End("halt", state, node)] if state.history.probe else []
            return None
        if state.history.probe and self._raises(node):
            self.ends.append(End("raise", state, node))
            return None
        if (stored := state.get(name_in_state(node))) is not Opaque.UNKNOWN:
            return state, stored
        seen = self._answer(node, state.history, parts) if state.history.probe else None
        if seen:
            return replace(state, history=seen[0]), seen[1]
        return state, fold(node, parts, self.program)

    def unseen_raise(
        self, entry: State[Trail], reached: Sequence[End[Trail]]
    ) -> State[Trail] | None:
        after = [end for end in reached if end.state.history.probe]
        is_seen = any(end.kind == "raise" or end.state.history.guard for end in after)
        if self._code is None or not after or is_seen:
            return None
        return replace(entry, history=replace(entry.history, probe=after[0].state.history.probe))

    def caught(self, handler: ir.Handler, state: State[Trail]) -> State[Trail] | None:
        names = list(map(ir.name_of, handler.caught))
        if any(says(name, self._rejection.words) for name in names):
            trail = replace(state.history, guard=handler, is_recognised=True)
            return replace(state, history=trail) if self._is_rejected else None
        is_answer = any(set(words_of(name)).isdisjoint(_NOT_AN_ANSWER) for name in names)
        return state if is_answer else None

    def _raises(self, node: ir.Syntax) -> bool:
        if not isinstance(node, ir.Call) or self._code is None:
            return False
        return node in self._marks.probes or (
            self._is_rejected and ir.name_of(node) == RAISING_CALL
        )

    def _answer(
        self, node: ir.Syntax, trail: Trail, parts: Sequence[Value]
    ) -> tuple[Trail, Value] | None:
        """What the server's answer makes of the expression, if anything."""
        fields, offered = self._fields, self._rejection.data[:1]
        match node, parts:
            case ir.Compare(), _ if any(map(self._marks.codes_in, node.operands)):
                return self._code_test(node, trail)
            case ir.Compare(relations=["in" | "not in" as relation]), [str(key), Opaque()] if (
                key in fields
            ):
                return trail, (fields[key] is not None) == (relation == "in")
            case ir.Compare(relations=["in" | "=="]), _ if any(
                map(self._tells_of_rejection, parts)
            ):
                return self._told(node, trail)
            case ((ir.Get(name=name) | ir.Literal(value=name)), _) if name in offered:
                return replace(trail, has_looked=self._is_rejected), Opaque.UNKNOWN
            case ir.Literal() | ir.Name() | ir.Get(), _ if self._marks.hides_rejection(node):
                return replace(trail, has_looked=self._is_rejected), Opaque.UNKNOWN
            case ir.Get(name=name), _ if name in self._fields and not is_callee(node):
                return trail, self._fields[name]
            case ir.Call(), _ if self._marks.asks_for_rejection(node):
                return self._told(node, trail)
            case ir.Call(), _ if self._code is None and not self._marks.probes.isdisjoint(
                ir.walk(node)
            ):
                return trail, Opaque.OBJECT
        return None

    def _tells_of_rejection(self, value: Value) -> bool:
        return isinstance(value, str) and says(value, self._rejection.words)

    def _told(self, guard: ir.Syntax, trail: Trail) -> tuple[Trail, Value]:
        return replace(trail, guard=guard, is_recognised=self._is_rejected), self._is_rejected

    def would_go_alike(self, code: int) -> bool:
        """Whether every test of the code that was met would come out the same for this one."""
        return all(
            self._outcome(each, code) == self._outcome(each, self._code)
            for each in self._code_tests
        )

    def _code_test(self, test: ir.Compare, trail: Trail) -> tuple[Trail, Value]:
        self._code_tests.add(test)
        is_named = any(self._code in self._marks.codes_in(each) for each in test.operands)
        is_told = self._is_rejected and (is_named or test.relations[0][0] in "<>")
        return replace(
            trail, guard=test, is_recognised=trail.is_recognised or is_told
        ), self._outcome(test, self._code)

    def _outcome(self, test: ir.Compare, code: int | None) -> Value:
        """The side that is no constant is taken to be the error's code."""
        links = []
        for left, relation, right in test.links():
            lefts, rights = self._marks.codes_in(left), self._marks.codes_in(right)
            other = rights if relation in ("in", "not in") else rights[0] if rights else code
            links.append(holds(lefts[0] if lefts else code, relation, other))
        return Opaque.UNKNOWN if None in links else all(links)
