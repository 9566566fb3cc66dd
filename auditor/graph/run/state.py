"""What a run has done so far, and values that depend on a guard."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeVar

from msgspec import Struct

from auditor.graph.guards import ALWAYS, NEVER, START, Guard, Guards, Path
from auditor.graph.registries import Registries
from auditor.graph.values import (
    Atom,
    Choice,
    Closure,
    Constant,
    Event,
    Focus,
    Frame,
    Record,
    Symbol,
    Value,
)
from auditor.syntax import ir

T = TypeVar("T")
Options = list[tuple[Guard, Value]]
Raised = list[tuple[Path, Value | None]]
"""None is an error from code that was not followed."""
_MOST_UNKNOWNS = 2
_MOST_OPTIONS = 80


class Outside(Struct, frozen=True):
    """The packages that the project may import and we cannot read, and their constants."""

    packages: tuple[str, ...]
    constants: Mapping[str, int | str | tuple[str, ...]]


class State(ABC):
    def __init__(self, linker: Registries, outside: Outside, focus: Focus) -> None:
        self.linker = linker
        self.library = linker.library
        self.outside = outside
        self.focus = focus
        self.guards = Guards(Atom("vague", None, None, ir.Other(0, 0, []), 0))
        self.both = self.guards.both
        self.path = START
        self.frame = Frame()
        self._blends: dict[tuple[Symbol, ...], Symbol] = {}
        self.time = 0
        self.is_late = False
        """While work that was put off is done, the clock stands at the time when it was due."""
        self.is_aside = False
        """While another function is run for a value of its own, its effects are not recorded."""
        self.unfolded: dict[Value, list[Value]] = {}
        """What each symbol first turned out to be, before that was settled in turn."""
        self.calls: list[Event] = []
        self.meetings: list[Event] = []
        self.records: list[tuple[Guard, Record]] = []
        self.raised: Raised = []
        self.attempts = 0
        """How many `try` blocks the run is in."""

    @abstractmethod
    def evaluate(self, node: ir.Syntax) -> Value: ...

    @abstractmethod
    def execute(self, block: Iterable[ir.Syntax]) -> None: ...

    @abstractmethod
    def settle(self, value: Value, *, is_far: bool = False) -> Value:
        """What a symbol turns out to be. `is_far` also asks callers, and takes all assignments."""

    def narrow(self, test: Guard) -> None:
        self.path = self.guards.along(self.path, test)

    def fork(
        self, node: ir.Syntax, options: Sequence[tuple[Guard, T]], work: Callable[[T], Value]
    ) -> Value:
        """Does the work for each option under its guard, and joins the outcomes."""
        start, results, ends = self.path, [], []
        for guard, each in options:
            self.path = self.guards.along(start, guard)
            if self.path.guard != NEVER:
                results.append((guard, work(each)))
                ends.append(self.path)
        self.path = self.guards.join(start, ends)
        return self.choose(node, results)

    def tick(self) -> int:
        self.time += not self.is_late
        return self.time

    def chance(self, node: ir.Syntax) -> Guard:
        return self.guards.atom(Atom("any", None, None, node, self.time))

    def constant(self, node: ir.Syntax, value: ir.Scalar | ir.Bind) -> Constant:
        return Constant(node, value, is_marked=value in self.focus.texts)

    def unknown(self, node: ir.Syntax, *parts: Value) -> Symbol:
        return Symbol(node, parts=parts, is_marked=any(each.is_marked for each in parts))

    def options(self, value: Value) -> Options:
        """Those that can hold where the run now stands."""
        if type(value) is not Choice:
            return [(ALWAYS, value)]
        possible = [
            each for each in value.options if self.guards.may_meet(each[0], self.path.guard)
        ]
        return [(ALWAYS, possible[0][1])] if len(possible) == 1 else possible

    def choose(self, node: ir.Syntax, options: Iterable[tuple[Guard, Value]]) -> Value:
        options = list(options)
        if len(options) == 1 and (options[0][0] == ALWAYS or type(options[0][1]) is not Choice):
            return options[0][1]
        merged: dict[object, tuple[Guard, Value]] = {}
        for outer, value in options:
            for inner, each in value.options if isinstance(value, Choice) else [(ALWAYS, value)]:
                if (guard := self.both(outer, inner)) != NEVER:
                    is_plain = isinstance(each, Constant) and not isinstance(each.value, str)
                    key = (type(each.value), each.value) if is_plain else each  # type: ignore[union-attr]
                    known, first = merged.get(key, (NEVER, each))
                    merged[key] = -self.both(-known, -guard), first
        found = list(merged.values())
        idle = [v for _, v in found if isinstance(v, Symbol) and not (v.call or v.writes)]
        if len(idle) > _MOST_UNKNOWNS:
            named: dict[Value, Value] = {v: c for v in idle if (c := self.constant_behind(v))}
            found = [(guard, named.get(v, v)) for guard, v in found]
            idle = [each for each in idle if each not in named]
        if len(idle) > _MOST_UNKNOWNS:
            found = [pair for pair in found if pair[1] not in idle]
            found.append((-self.guards.either(guard for guard, _ in found), self.blend(idle)))
        if len(found) == 1:
            return found[0][1]
        if not found or len(found) > _MOST_OPTIONS:
            return self.unknown(node, *(each for _, each in found))
        return Choice(found, is_marked=any(each.is_marked for _, each in found))

    def constant_behind(self, symbol: Symbol) -> Value | None:
        """What a name stands for, or a member of one, so that it is not blended with unknowns."""
        root: Value = symbol
        while isinstance(root, Symbol) and root.base:
            root = root.base
        if not isinstance(root, Symbol):
            return None
        call = root.call if isinstance(getattr(root.node, "callee", None), ir.Name) else None
        is_made = call and all(isinstance(each, Constant) for each in call.given)
        found = self.settle(symbol) if is_made or isinstance(root.node, ir.Name) else None
        return found if isinstance(found, Constant | Closure) else None

    def blend(self, unknowns: Sequence[Symbol]) -> Symbol:
        """One unknown that stands for any of several."""
        names, parts = {each.name for each in unknowns}, tuple(unknowns)
        blend = self._blends.setdefault(parts, self.unknown(parts[0].node, *parts))
        blend.name = names.pop() if len(names) == 1 else ""
        return blend

    def one_of(self, node: ir.Syntax, values: Iterable[Value]) -> Value:
        """Any of the values, with nothing to tell which."""
        options, rest = [], ALWAYS
        *others, last = list(values) or [self.unknown(node)]
        for value in others:
            chance = self.chance(node)
            options.append((self.both(rest, chance), value))
            rest = self.both(rest, -chance)
        return self.choose(node, [*options, (rest, last)])

    def boolean(self, node: ir.Syntax, guard: Guard) -> Value:
        return self.choose(node, [(guard, Constant(node, True)), (-guard, Constant(node, False))])

    @contextmanager
    def elsewhere(
        self, frame: Frame, path: Path = START, time: int | None = None
    ) -> Iterator[None]:
        """Works at another place; with no `time`, at one that is not on this run's way."""
        kept = self.frame, self.path, self.raised, self.attempts, self.is_late, self.is_aside
        now = self.time
        self.frame, self.path, self.raised, self.attempts = frame, path, [], 0
        self.time, self.is_late, self.is_aside = time or 0, True, self.is_aside or time is None
        try:
            yield
        finally:
            self.frame, self.path, self.raised, self.attempts, self.is_late, self.is_aside = kept
            self.time = now
