"""Guards: conditions over tests whose outcome is not known yet.

    if version >= "2026-07-28":     # the test is an atom, A
        return                      # runs under A
    if strict:                      # B
        send(old)                   # runs under (not A) and B

A guard is recorded first and judged later. Given that `version` is modern, A holds and `send` is
out of reach; B stays open. Guards are nodes of one decision diagram, so equal conditions are equal
numbers, and `-guard` is the opposite condition.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from sys import maxsize
from typing import Generic, TypeVar

from msgspec import Struct

from auditor.base import limits

Guard = int
ALWAYS: Guard = 1
NEVER: Guard = -1
Test = TypeVar("Test")
_LARGEST_STEP = 1000


class Path(Struct, eq=False, frozen=True):
    """How a run got to a place: the tests that it passed, as a chain from the last one back."""

    guard: Guard = ALWAYS
    test: Guard = ALWAYS
    before: "Path | None" = None
    length: int = 0
    forgets: int = 0
    """How many of the tests before it are left out of its guard."""


START = Path()


class OutOfStepsError(Exception):
    pass


class _TooLargeError(Exception):
    pass


class Guards(Generic[Test]):
    def __init__(self, vague: Test) -> None:
        self._vague = vague
        self._allowed = 0
        self._mattering: set[Guard] = set()
        self.atoms: list[Test] = []
        self.steps = 0
        self.budget = limits.STEPS
        # Later atoms lie nearer the top, so that adding a condition to a path costs one node.
        self._nodes: list[tuple[int, Guard, Guard]] = [(-1, NEVER, NEVER)] * 2
        self._numbers: dict[tuple[int, Guard, Guard], Guard] = {}
        self._conjunctions: dict[tuple[Guard, Guard], Guard] = {}

    def spend(self) -> None:
        self.steps += 1
        if self.steps > self.budget:
            raise OutOfStepsError

    def atom(self, test: Test, *, matters: bool = False) -> Guard:
        self.atoms.append(test)
        guard = self._node(len(self.atoms) - 1, NEVER, ALWAYS)
        self._mattering.update([guard] * matters)
        return guard

    def matters(self, guard: Guard) -> bool:
        """Whether it depends on an atom that a question will decide."""
        return abs(guard) in self._mattering

    def both(self, one: Guard, other: Guard) -> Guard:
        """Where that would be too large to write down, the later guard becomes an open atom."""
        if one == ALWAYS:
            return other
        if other == ALWAYS:
            return one
        if known := self._conjunctions.get((one, other) if one < other else (other, one)):
            return known
        self._allowed = self.steps + _LARGEST_STEP
        try:
            return self._both(one, other)
        except _TooLargeError:
            self._allowed = maxsize
            vague = self._both(self.atom(self._vague), min(one, other, key=abs))
            self._conjunctions[min(one, other), max(one, other)] = vague
            return vague

    def _both(self, one: Guard, other: Guard) -> Guard:
        if one in (ALWAYS, other):
            return other
        if other == ALWAYS:
            return one
        if NEVER in (one, other) or one == -other:
            return NEVER
        pair = (one, other) if one < other else (other, one)
        if (known := self._conjunctions.get(pair)) is None:
            self.steps += 1
            if self.steps > self._allowed:
                raise _TooLargeError
            top, low, high, other_low, other_high = self._split(one, other)
            known = self._node(top, self._both(low, other_low), self._both(high, other_high))
            self._conjunctions[pair] = known
        return known

    def may_meet(self, one: Guard, other: Guard, steps: int = 24) -> bool:
        """False only where a quick look shows that they exclude each other."""
        pending = [(one, other)]
        while pending and (steps := steps - 1):
            one, other = pending.pop()
            if NEVER in (one, other) or one == -other:
                continue
            if ALWAYS in (one, other) or one == other:
                return True
            _, low, high, other_low, other_high = self._split(one, other)
            pending += (low, other_low), (high, other_high)
        return bool(pending)

    def _split(self, one: Guard, other: Guard) -> tuple[int, Guard, Guard, Guard, Guard]:
        """The latest atom of the two, and what is left of each where that fails and holds."""
        top, low, high = self._nodes[abs(one)]
        other_top, other_low, other_high = self._nodes[abs(other)]
        if one < 0:
            low, high = -low, -high
        if other < 0:
            other_low, other_high = -other_low, -other_high
        if top > other_top:
            return top, low, high, other, other
        if top < other_top:
            return other_top, one, one, other_low, other_high
        return top, low, high, other_low, other_high

    def either(self, guards: Iterable[Guard]) -> Guard:
        none = ALWAYS
        for guard in guards:
            none = self.both(none, -guard)
        return -none

    def along(self, path: Path, test: Guard) -> Path:
        return (
            path
            if test == ALWAYS
            else Path(self.both(path.guard, test), test, path, path.length + 1)
        )

    def since(self, path: Path, other: Path, *, is_exact: bool = False) -> Guard:
        """The tests on the path after it parted from the other: far smaller than its guard.

        Unless `is_exact`, it is asked whether an effect on the path shows on the other.
        """
        if path is other:
            return ALWAYS
        tests, others, forgotten = [], set(), maxsize
        while path is not other:
            if other.before and other.length > path.length:
                others.add(-other.test)
                other = other.before
            elif path.before:
                if path.length < forgotten:
                    tests.append(path.test)
                if path.forgets and not is_exact:
                    forgotten = min(forgotten, path.length - path.forgets)
                path = path.before
        return reduce(self.both, reversed(tests), ALWAYS) if others.isdisjoint(tests) else NEVER

    def join(self, start: Path, ends: Iterable[Path]) -> Path:
        """Where the paths meet. An exit that no test which matters led to is forgotten."""
        live = [each for each in ends if each.guard != NEVER]
        if live == [start]:
            return start
        rest = self.either(self.since(each, start) for each in live)
        is_kept = rest == NEVER or self.matters(rest)
        if len(live) == 1:
            return (
                live[0]
                if is_kept
                else Path(
                    start.guard, ALWAYS, live[0], live[0].length + 1, live[0].length - start.length
                )
            )
        return self.along(start, rest) if is_kept else start

    def assuming(self, outcome: Callable[[Test], bool | None]) -> Callable[[Guard], Guard]:
        """What is left of a guard, once the atoms that `outcome` decides are put in."""
        left: dict[Guard, Guard] = {ALWAYS: ALWAYS}
        outcomes: dict[int, bool | None] = {}

        def rest(guard: Guard) -> Guard:
            if guard < 0:
                return -rest(-guard)
            if guard not in left:
                atom, low, high = self._nodes[guard]
                if atom not in outcomes:
                    outcomes[atom] = outcome(self.atoms[atom])
                if outcomes[atom] is None:
                    left[guard] = self._node(atom, rest(low), rest(high))
                else:
                    left[guard] = rest(high if outcomes[atom] else low)
            return left[guard]

        return rest

    def tests_in(self, guard: Guard) -> list[Test]:
        """The atoms that it depends on, in the order in which they were met."""
        pending, seen = [abs(guard)], {ALWAYS, abs(guard)}
        for node in pending:  # grows with each new node
            for child in {abs(each) for each in self._nodes[node][1:]} - seen:
                seen.add(child)
                pending.append(child)
        return [self.atoms[at] for at in sorted({self._nodes[node][0] for node in seen} - {-1})]

    def _node(self, atom: int, low: Guard, high: Guard) -> Guard:
        if low == high:
            return low
        if high < 0:
            return -self._node(atom, -low, -high)
        if (node := (atom, low, high)) not in self._numbers:
            self._numbers[node] = len(self._nodes)
            bare = self._numbers.get((atom, NEVER, ALWAYS))
            if not self._mattering.isdisjoint((bare, abs(low), high)):
                self._mattering.add(len(self._nodes))
            self._nodes.append(node)
        return self._numbers[node]
