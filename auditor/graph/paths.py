"""Follows every path through a function and the helpers that it calls, in one imagined world.

Only constants are tracked. A test whose outcome is unknown is followed both ways.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from enum import Enum, auto
from typing import Generic, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from auditor.graph import Program
from auditor.graph.calls import arguments_of
from auditor.graph.memo import memoized
from auditor.graph.resolver import is_written
from auditor.syntax import ir

_MOST_STATES = 4
_MOST_ROWS = 12
_MOST_STEPS = 25_000
_MOST_CALLS_DOWN = 4
_CATCHING_ALL = frozenset(("Exception", "BaseException"))

History = TypeVar("History", bound=Hashable)
T = TypeVar("T")


class TooManyPathsError(Exception):
    pass


class Opaque(Enum):
    UNKNOWN = auto()
    OBJECT = auto()
    """Not None, and true."""


Value = Hashable
"""A scalar, a tuple of values, an enum member's definition, or an `Opaque`."""


class State(Struct, Generic[History], frozen=True):
    history: History
    """What the world has made of the path so far."""
    known: frozenset[tuple[str, Value]] = frozenset()
    """By name. Attributes start with a dot, and outlive a call."""

    def get(self, name: str) -> Value:
        return dict(self.known).get(name, Opaque.UNKNOWN)

    def put(self, name: str, value: Value) -> "State[History]":
        kept = {pair for pair in self.known if pair[0] != name}
        added = () if value is Opaque.UNKNOWN else [(name, value)]
        return State(self.history, frozenset(kept.union(added)))

    def part(self, *, attributes: bool) -> frozenset[tuple[str, Value]]:
        return frozenset(pair for pair in self.known if pair[0].startswith(".") == attributes)


class End(Struct, Generic[History], frozen=True):
    """A path leaves its block. A raise has the names of its class and bases, where known."""

    kind: Literal["return", "raise", "break", "continue", "halt"]
    state: State[History]
    node: ir.Syntax
    value: Value = Opaque.UNKNOWN
    via: ir.Syntax | None = None
    """The outermost call that it came through."""


def truth(value: Value) -> bool | None:
    return None if value is Opaque.UNKNOWN or isinstance(value, ir.Bind) else bool(value)


class PathWalker(ABC, Generic[History]):
    def __init__(self, program: Program) -> None:
        self.program = program
        self.ends: list[End[History]] = []
        self._steps = 0
        self._running: list[ir.Function] = []
        self._summaries: dict[Hashable, list[End[History]]] = {}

    @abstractmethod
    def observe(
        self, node: ir.Syntax, state: State[History], parts: Sequence[Value]
    ) -> tuple[State[History], Value] | None:
        """The world's say on an expression whose parts have these values. None ends the path."""

    @abstractmethod
    def body_of(self, node: ir.Syntax, state: State[History]) -> ir.Function | None:
        """The function to follow a call or a property into."""

    @abstractmethod
    def unseen_raise(
        self, entry: State[History], reached: Sequence[End[History]]
    ) -> State[History] | None:
        """The state in which a guarded block may raise from code that was not followed."""

    @abstractmethod
    def caught(self, handler: ir.Handler, state: State[History]) -> State[History] | None:
        """The state in a handler that may catch an error of unknown class."""

    @abstractmethod
    def is_inert(self, node: ir.Syntax) -> bool:
        """Whether nothing in it can change a path or a history."""

    def run(self, function: ir.Function, state: State[History]) -> list[End[History]]:
        key = function, state, len(self._running)
        if key not in self._summaries:
            self._running.append(function)
            rest, ends = self._apart(lambda: self._block(function.body, [state]))
            self._running.pop()
            ends += [End("return", each, function, None) for each in rest]
            self._summaries[key] = list(dict.fromkeys(ends))
        return self._summaries[key]

    def _apart(self, work: Callable[[], T]) -> tuple[T, list[End[History]]]:
        outer, self.ends = self.ends, []
        result, inner = work(), self.ends
        self.ends = outer
        return result, inner

    def _block(
        self, block: Sequence[ir.Syntax], states: list[State[History]]
    ) -> list[State[History]]:
        for node in block:
            live = _merged([self._without_dead_names(state, node) for state in states])
            states = [after for state in live for after in self._statement(node, state)]
        return states

    @memoized({})
    def _last_reads(self, function: ir.Function) -> dict[str, int]:
        names = (each for each in ir.find(ir.Name, function) if not is_written(each))
        return {each.name: each.end for each in sorted(names, key=lambda each: each.end)}

    def _without_dead_names(self, state: State[History], node: ir.Syntax) -> State[History]:
        """Paths that differ only in what is never read again become one."""
        last = self._last_reads(self._running[-1])
        kept = (p for p in state.known if p[0].startswith(".") or last.get(p[0], -1) >= node.start)
        return State(state.history, frozenset(kept)) if state.known else state

    def _statement(self, node: ir.Syntax, state: State[History]) -> list[State[History]]:
        if self.is_inert(node):
            return [state]
        match node:
            case ir.Branch(is_expression=False):
                tested = self._test(node.test, state)
                then = self._block(node.then, [each for each, is_true in tested if is_true])
                return then + self._block(
                    node.otherwise, [e for e, is_true in tested if not is_true]
                )
            case ir.Assert(test=test):
                tested = self._test(test, state)
                self.ends += [End("raise", each, node, ()) for each, holds in tested if not holds]
                return [each for each, holds in tested if holds]
            case ir.Try():
                return self._try(node, state)
            case ir.Loop(is_expression=False):
                rest, ends = self._apart(lambda: self._block(node.body, [state]))
                self.ends += [end for end in ends if end.kind not in ("break", "continue")]
                left = [end.state for end in ends if end.kind == "break"]
                again = rest + [end.state for end in ends if end.kind == "continue"]
                if _is_endless(node):
                    self.ends += [End("return", each, node) for each in again]
                    return left
                return [state, *left, *again]
            case ir.Exit(kind=kind, value=value) if kind != "yield":
                for after, result in self._value(value, state) if value else [(state, None)]:
                    self.ends.append(
                        End(kind, after, node, self._thrown(node) if kind == "raise" else result)
                    )
                return []
        return [after for after, _ in self._value(node, state)]

    def _try(self, node: ir.Try, state: State[History]) -> list[State[History]]:
        rest, ends = self._apart(lambda: self._block(node.body, [state]))
        if unseen := self.unseen_raise(
            state, [*ends, *(End("return", each, node) for each in rest)]
        ):
            ends.append(End("raise", unseen, node))
        after = self._block(node.otherwise, rest)
        for end in ends:
            takers = list(self._takers(node, end)) if end.kind == "raise" else []
            if not takers and end.node is not node:
                self.ends.append(end)
            for handler, inside in takers:
                after += self._block(handler.body, [inside])
        return after

    def _takers(
        self, node: ir.Try, end: End[History]
    ) -> Iterable[tuple[ir.Handler, State[History]]]:
        for handler in node.handlers:
            names = set(map(ir.name_of, handler.caught))
            if (
                not names
                or names & _CATCHING_ALL
                or (isinstance(end.value, tuple) and names & set(end.value))
            ):
                yield handler, end.state
                return
            if end.value is Opaque.UNKNOWN and (inside := self.caught(handler, end.state)):
                yield handler, inside

    def _thrown(self, node: ir.Exit) -> Value:
        handler = ir.enclosing(node, ir.Handler)
        is_again = node.value is None or ir.name_of(node.value).islower()
        kinds = list(handler.caught) if handler and is_again else [node.value] if node.value else []
        if is_again and not handler:
            return Opaque.UNKNOWN
        for kind in kinds:  # grows with each base
            owners = self.program.resolver.owners(kind)
            bases = (base for each in owners if isinstance(each, ir.Class) for base in each.bases)
            kinds += [base for base in bases if base not in kinds]
        return tuple(map(ir.name_of, kinds))

    def _test(self, node: ir.Syntax, state: State[History]) -> list[tuple[State[History], bool]]:
        return [
            (after, is_true)
            for after, value in self._value(node, state)
            for is_true in (True, False)
            if truth(value) in (is_true, None)
        ]

    def _value(self, node: ir.Syntax, state: State[History]) -> list[tuple[State[History], Value]]:
        match node:
            case ir.Function() | ir.Class() | ir.Import():
                return [(state, Opaque.OBJECT)]
            case ir.Call() | ir.Record() | ir.Operation(operator="+") | ir.Loop() if ir.name_of(
                node
            ) != "isinstance" and self.is_inert(node):
                return [(state, Opaque.UNKNOWN)]
            case ir.Logic(operator="and" | "or"):
                return _joined(self._logic(node, state))
            case ir.Branch(is_expression=True, then=[then], otherwise=[otherwise]):
                tested = dict.fromkeys(self._test(node.test, state))
                return [
                    r
                    for s, is_true in tested
                    for r in self._value(then if is_true else otherwise, s)
                ]
            case ir.Bind(target=target, value=source) if source:
                name = name_in_state(target)
                return [(s.put(name, v) if name else s, v) for s, v in self._value(source, state)]
        rows: list[tuple[State[History], tuple[Value, ...]]] = [(state, ())]
        for child in node.children():
            grown = (
                (s, (*parts, v)) for before, parts in rows for s, v in self._value(child, before)
            )
            rows = list(dict.fromkeys(grown))
            if len(rows) > _MOST_ROWS:
                blurred = (Opaque.UNKNOWN,) * len(rows[0][1])
                rows = [(each, blurred) for each in _merged([each for each, _ in rows])]
        return list(dict.fromkeys(r for s, parts in rows for r in self._finish(node, s, parts)))

    def _logic(self, node: ir.Logic, state: State[History]) -> list[tuple[State[History], Value]]:
        decisive, going = node.operator == "or", [state]
        done: list[tuple[State[History], Value]] = []
        for operand in node.operands[:-1]:
            results = [each for before in _merged(going) for each in self._value(operand, before)]
            going = [after for after, value in results if truth(value) is not decisive]
            ending = (
                (after, value) for after, value in results if truth(value) in (decisive, None)
            )
            done += [
                (after, _such_that(decisive) if truth(value) is None else value)
                for after, value in ending
            ]
        return done + [
            each for before in _merged(going) for each in self._value(node.operands[-1], before)
        ]

    def _finish(
        self, node: ir.Syntax, state: State[History], parts: Sequence[Value]
    ) -> list[tuple[State[History], Value]]:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooManyPathsError
        function = self.body_of(node, state) if len(self._running) <= _MOST_CALLS_DOWN else None
        if function is None or function in self._running:
            return [seen] if (seen := self.observe(node, state, parts)) else []
        inner = State(state.history, state.part(attributes=True))
        if isinstance(node, ir.Call):
            given = {
                getattr(a, "value", a) if isinstance(a, ir.Entry) else a: v
                for a, v in zip(node.children(), parts, strict=True)
            }
            for parameter, argument in arguments_of(node, function).items():
                inner = inner.put(parameter.name, given[argument])
        results = []
        for end in self.run(function, inner):
            after = State(
                end.state.history, state.part(attributes=False) | end.state.part(attributes=True)
            )
            if end.kind == "return":
                results.append((after, Opaque.OBJECT if function.is_constructor else end.value))
            else:
                self.ends.append(replace(end, state=after, via=node))
        return results


def _such_that(is_true: bool) -> Value:
    return Opaque.OBJECT if is_true else False


def name_in_state(node: ir.Syntax) -> str:
    if isinstance(node, ir.Get):
        return f".{node.name}" if node.is_attribute else ""
    return node.name if isinstance(node, ir.Name) else ""


def _is_endless(loop: ir.Loop) -> bool:
    match loop.body:
        case [ir.Branch(test=ir.Literal(value=True))]:
            return True
    return False


def _joined(results: list[tuple[State[History], Value]]) -> list[tuple[State[History], Value]]:
    """Paths that differ in nothing but a value are one path."""
    values: dict[State[History], Value] = {}
    for state, value in results:
        if values.setdefault(state, value) != value:
            is_alike = truth(value) is truth(values[state]) is not None
            values[state] = _such_that(bool(truth(value))) if is_alike else Opaque.UNKNOWN
    return list(values.items())


def _merged(states: list[State[History]]) -> list[State[History]]:
    """Past the limit, the states with one history keep only what they agree on."""
    if len(states) < 2:
        return states
    groups: dict[History, list[State[History]]] = defaultdict(list)
    for state in dict.fromkeys(states):
        groups[state.history].append(state)
    for history, group in groups.items():
        if len(group) > _MOST_STATES:
            groups[history] = [State(history, frozenset.intersection(*(s.known for s in group)))]
    return [state for group in groups.values() for state in group]
