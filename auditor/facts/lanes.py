"""Which era's peers can reach a place."""

from collections.abc import Iterable, Iterator
from enum import Enum

from auditor.base.words import words_of
from auditor.graph import Program
from auditor.graph.calls import callee_of, callers_of
from auditor.graph.memo import memoized
from auditor.graph.values import returns
from auditor.spec.model import Spec
from auditor.syntax import ir


class Lane(Enum):
    LEGACY = "legacy"
    MODERN = "modern"


Sides = tuple[Lane | None, Lane | None]
"""The lane on which a test is true, and the lane on which it is false."""

_NEITHER: Sides = (None, None)
_MOST_CALLERS_UP = 3


class Lanes:
    def __init__(self, program: Program, spec: Spec) -> None:
        self._program = program
        self._spec = spec

    def of(self, node: ir.Syntax) -> Lane | None:
        return self._lane(node, _MOST_CALLERS_UP)

    def reaches_legacy(self, origin: ir.Syntax) -> bool:
        """Whether some use of the value lies on the legacy lane."""
        return any(self.of(site.node) is Lane.LEGACY for site in self._program.sites(origin))

    def guarded(self, node: ir.Syntax) -> Lane | None:
        """The lane that a test on the way to the node establishes."""
        for test, is_true in conditions(node):
            if lane := self.sides(test)[0 if is_true else 1]:
                return lane
        return None

    def of_version(self, value: object) -> Lane | None:
        if value in self._spec.modern_versions:
            return Lane.MODERN
        return Lane.LEGACY if value in self._spec.legacy.versions else None

    def of_name(self, name: str) -> Lane | None:
        """By a word such as "legacy", or a revision's digits as in `v2025_11_25`."""
        words = words_of(name)
        digits = "".join(word for word in words if word.isdigit())
        eras = {Lane.MODERN: self._spec.modern, Lane.LEGACY: self._spec.legacy}
        named = [lane for lane, era in eras.items() if set(era.words) & set(words)]
        for version in (self._spec.revision, *self._spec.legacy.versions) if digits[3:] else ():
            if "".join(filter(str.isdigit, version)) in (digits, digits[-8:]):
                named += filter(None, [self.of_version(version)])
        return _agreed(named)

    def _lane(self, node: ir.Syntax, callers_up: int) -> Lane | None:
        if lane := self.guarded(node):
            return lane
        scopes = [each for _, each in ir.ancestry(node) if isinstance(each, ir.Function | ir.Class)]
        names = [*(each.name for each in scopes), *reversed(ir.path_of(node).split("/"))]
        if lane := next(filter(None, map(self.of_name, names)), None):
            return lane
        if lane := next(filter(None, map(self._of_class, scopes)), None):
            return lane
        if scopes and isinstance(scopes[0], ir.Function) and callers_up:
            return self._of_callers(scopes[0], callers_up - 1)
        return None

    def _of_class(self, scope: ir.Function | ir.Class) -> Lane | None:
        """By the one revision that a class says it is for."""
        if not isinstance(scope, ir.Class):
            return None
        fields = (each for each in scope.body if isinstance(each, ir.Bind))
        stated = (
            each
            for each in fields
            if set(words_of(each.name)) - {"protocol"} == {"version"} and each.value
        )
        return _agreed(self.of_version(self._program.value(each.value)) for each in stated)

    @memoized(None)
    def _of_callers(self, function: ir.Function, callers_up: int) -> Lane | None:
        calls = callers_of(function, self._program.resolver)
        return _agreed(self._lane(call, callers_up) for call in calls)

    @memoized(_NEITHER)
    def sides(self, test: ir.Syntax) -> Sides:
        match test:
            case ir.Logic(operator="not", operands=[inner]):
                return _flipped(self.sides(inner))
            case ir.Logic(operator=operator, operands=operands):
                return _joined(operator, [self.sides(each) for each in operands])
            case ir.Compare():
                return _joined("and", [self._compared(*link) for link in test.links()])
            case ir.Operation(operator="convert", operands=[inner]) | ir.Bind(value=inner) if inner:
                return self.sides(inner)
            case ir.Name() | ir.Get() | ir.Call():
                found = [self.sides(each) for each in self._stands_for(test)]
                decided = {each for each in found if each != _NEITHER}
                return decided.pop() if len(decided) == 1 else self._by_name(test)
        return _NEITHER

    def _stands_for(self, test: ir.Syntax) -> Iterator[ir.Syntax]:
        """The expressions behind a flag, a property or a predicate."""
        resolver = self._program.resolver
        if isinstance(test, ir.Call):
            function = callee_of(test, resolver)
            yield from returns(function) if function else ()
            return
        for each in resolver.definitions(test):
            if isinstance(each, ir.Function):
                yield from returns(each)
            elif isinstance(each, ir.Bind) and each.value:
                yield each.value

    def _by_name(self, test: ir.Syntax) -> Sides:
        lane = self.of_name(ir.name_of(test))
        if isinstance(test, ir.Call) and not lane:  # such as `at_least(version, REVISION)`
            is_ordering = {"least", "gte", "ge", "after", "since"} & set(words_of(ir.name_of(test)))
            named = (self.of_version(self._program.value(each)) for each in test.arguments)
            return _sides_of(Lane.MODERN) if is_ordering and Lane.MODERN in named else _NEITHER
        return _sides_of(lane)

    def _compared(self, left: ir.Syntax, relation: ir.Relation, right: ir.Syntax) -> Sides:
        if relation in ("!=", "not in"):
            return _flipped(self._compared(left, "==" if relation == "!=" else "in", right))
        if isinstance(right, ir.Literal) and isinstance(right.value, bool | None):
            is_negated = relation == "==" and not right.value
            return _flipped(self.sides(left)) if is_negated else self.sides(left)
        for side, is_upper in ((right, relation in ("<", "<=")), (left, relation in (">", ">="))):
            lane = self._of_operand(side)
            if lane and relation in ("==", "in"):
                return _sides_of(lane) if self._is_whole_era(side) else (lane, None)
            if lane is Lane.MODERN:
                is_inclusive = relation in ("<=", ">=")
                if is_upper != is_inclusive:
                    return _sides_of(Lane.LEGACY if is_upper else Lane.MODERN)
            elif lane:
                return (Lane.LEGACY, None) if is_upper else (None, Lane.LEGACY)
        return _NEITHER

    def _of_operand(self, node: ir.Syntax) -> Lane | None:
        found = self._program.values(node)
        if not found.is_complete:
            is_constant = ir.name_of(node).isupper()
            return self.of_name(ir.name_of(node)) if is_constant else None
        return _agreed(map(self._of_value, found.known)) or (
            self.of_name(ir.name_of(node)) if isinstance(node, ir.Get) else None
        )

    def _of_value(self, value: ir.Scalar) -> Lane | None:
        if value in self._spec.legacy.strings or value in self._spec.legacy.words:
            return Lane.LEGACY
        if value in self._spec.modern.strings or value in self._spec.modern.words:
            return Lane.MODERN
        return self.of_version(value)

    def _is_whole_era(self, node: ir.Syntax) -> bool:
        """Otherwise a peer that fails the test may just use another method or old revision."""
        known = set(self._program.values(node).known)
        spec = self._spec
        names_era = known & {*spec.modern_versions, *spec.modern.words, *spec.legacy.words}
        return bool(names_era) or not known or known >= set(spec.legacy.versions[-2:])


def conditions(node: ir.Syntax) -> Iterator[tuple[ir.Syntax, bool]]:
    """Each test that must have come out a certain way for the node to run, nearest first."""
    for child, parent in ir.ancestry(node):
        block = ir.block_of(child)
        for earlier in reversed(block[: block.index(child)] if block else ()):
            while isinstance(earlier, ir.Branch):
                if ir.always_exits(earlier.then):
                    yield earlier.test, False
                elif ir.always_exits(earlier.otherwise):
                    yield earlier.test, True
                is_chain = len(earlier.otherwise) == 1 and ir.always_exits(earlier.then)
                earlier = earlier.otherwise[0] if is_chain else earlier.test
        if isinstance(parent, ir.Branch) and child is not parent.test:
            yield parent.test, child in parent.then
        elif isinstance(parent, ir.Logic) and parent.operator != "not":
            for earlier in parent.operands[: parent.operands.index(child)]:
                yield earlier, parent.operator == "and"


def _agreed(lanes: Iterable[Lane | None]) -> Lane | None:
    first = None
    for lane in lanes:
        if lane is None or (first and lane is not first):
            return None
        first = lane
    return first


def _sides_of(lane: Lane | None) -> Sides:
    if lane is None:
        return _NEITHER
    return lane, Lane.MODERN if lane is Lane.LEGACY else Lane.LEGACY


def _flipped(sides: Sides) -> Sides:
    return sides[1], sides[0]


def _joined(operator: str, parts: list[Sides]) -> Sides:
    if operator == "or":
        return _flipped(_joined("and", [_flipped(each) for each in parts]))
    when_true = _agreed(filter(None, (each[0] for each in parts)))
    return when_true, _agreed(each[1] for each in parts)
