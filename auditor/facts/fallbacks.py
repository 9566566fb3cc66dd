"""The ways from a modern probe to the legacy handshake, and the answers that lead down them."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.facts.codes import Codes
from auditor.facts.landmarks import Landmarks, functions_around
from auditor.facts.lanes import Lanes
from auditor.facts.requests import Requests
from auditor.facts.scenario import Scenario, Trail
from auditor.graph import Program
from auditor.graph.calls import callers_of
from auditor.graph.paths import End, State, TooManyPathsError
from auditor.spec.model import Negotiation, Spec
from auditor.syntax import ir

_MOST_CALLERS_UP = 3
_Ends = Sequence[End[Trail]]


class Fallback(Struct, frozen=True):
    probe: ir.Syntax
    guard: ir.Syntax | None
    turn: ir.Syntax | None
    """The branch that acts on the guard, where a helper holds that."""
    step: ir.Syntax
    """The handshake, or the call that leads to it."""
    handshake: ir.Syntax
    follows_rejection: bool
    """A server that rejects the version gets the handshake all the same."""
    is_rejection_recognised: bool
    triggers: tuple[int, ...]
    """Those of the legacy servers' answers that lead to the handshake."""


class Fallbacks(Struct, frozen=True):
    program: Program
    spec: Spec
    rules: Negotiation
    lanes: Lanes
    codes: Codes
    requests: Requests

    def __iter__(self) -> Iterator[Fallback | ir.Function]:
        """A function stands for a fallback that has too many paths to follow."""
        probes = [
            *self._sendings(self.rules.probe, self.rules.probe_calls),
            *self._tried_requests(),
        ]
        if not probes:
            return
        uses = (use for code in self.codes.watched() for use in code.uses if not use.is_test)
        code_tests = [use.node for use in uses if use.site.is_read]
        handshakes = self._sendings(self.rules.handshake, ())
        rejection = self.spec.errors[self.rules.rejection]
        marks = Landmarks(
            self.program, self.rules, rejection, self.lanes, probes, handshakes, code_tests
        )
        pending, leading, seen = functions_around(probes), frozenset[str](), set()
        for _ in range(1 + _MOST_CALLERS_UP):
            leading |= {function.name for function in pending}
            undecided = []
            for root in pending:
                try:
                    fallback = self._fallback(root, marks, leading)
                except (TooManyPathsError, RecursionError):
                    yield root
                    continue
                if fallback is None:
                    undecided.append(root)
                elif (fallback.probe, fallback.handshake) not in seen:
                    seen.add((fallback.probe, fallback.handshake))
                    yield fallback
            pending = self._callers(undecided)

    def _sendings(self, method: str, calls: Sequence[str]) -> list[ir.Syntax]:
        return [*(each.node for each in self.requests.of(method)), *self.requests.sdk_calls(calls)]

    def _tried_requests(self) -> Iterator[ir.Syntax]:
        """Any request that is modern by itself may serve as the probe."""
        meta = self.spec.meta
        for request in (each for method in self.spec.methods for each in self.requests.of(method)):
            if meta and meta.version in self.requests.meta_in(request.params).entries:
                yield request.node

    def _callers(self, functions: Sequence[ir.Function]) -> list[ir.Function]:
        resolver = self.program.resolver
        return functions_around([call for each in functions for call in callers_of(each, resolver)])

    def _fallback(
        self, root: ir.Function, marks: Landmarks, leading: frozenset[str]
    ) -> Fallback | None:
        if not marks.may_shake_hands(root):
            return None

        def imagined(code: int | None) -> Scenario:
            return Scenario(self.program, self.spec, self.rules, marks, leading, code)

        def ends(scenario: Scenario) -> _Ends:
            return [end for end in scenario.run(root, State(Trail())) if end.state.history.probe]

        rejected = ends(imagined(self.spec.errors[self.rules.rejection].code))
        legacy: dict[int, _Ends] = {}
        last: Scenario | None = None
        for code in self.rules.legacy_answers:
            last = last if last and last.would_go_alike(code) else imagined(code)
            legacy[code] = ends(last)
        failed = [end for each in (*legacy.values(), rejected) for end in each]
        if not _halts(failed) or not _depends_on_answer(ends(imagined(None)), failed):
            return None
        wrong = _wrongly_halting(rejected, [end for each in legacy.values() for end in each])
        witness = max(wrong or _halts(failed), key=lambda end: bool(end.state.history.guard))
        trail = witness.state.history
        assert trail.probe
        triggers = tuple(code for code, each in legacy.items() if _halts(each))
        return Fallback(
            trail.probe,
            trail.guard,
            _turn(root, trail.guard),
            witness.via or witness.node,
            witness.node,
            bool(wrong),
            trail.is_recognised,
            triggers,
        )


def _halts(ends: _Ends) -> list[End[Trail]]:
    return [end for end in ends if end.kind == "halt"]


def _depends_on_answer(succeeded: _Ends, failed: _Ends) -> bool:
    """A tool that tries both eras in turn, whatever it is told, does not fall back."""
    return not _halts(succeeded) or bool(
        {end.node for end in succeeded} - {end.node for end in failed}
    )


def _wrongly_halting(ends: _Ends, legacy: _Ends) -> list[End[Trail]]:
    """Unknown tests make paths that cannot happen, so those that saw the most have the say."""
    if any(end.state.history.has_looked for end in ends):
        return []
    if recognised := [end for end in ends if end.state.history.is_recognised]:
        shared = {(end.via, end.node) for end in _halts(legacy)}
        is_certain = len(_halts(recognised)) == len(recognised)
        return [
            end for end in _halts(recognised) if is_certain or (end.via, end.node) not in shared
        ]
    return _halts([end for end in ends if end.state.history.guard] or ends)


def _turn(root: ir.Function, guard: ir.Syntax | None) -> ir.Syntax | None:
    helper = ir.enclosing(guard, ir.Function) if guard else None
    tests = (each.test for each in ir.find(ir.Branch, root))
    calls = ir.find(ir.Call, *tests)
    return next((call for call in calls if helper and ir.name_of(call) == helper.name), None)
