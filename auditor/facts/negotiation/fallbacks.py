"""The ways from a modern probe to the legacy handshake, and the answers that lead down them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from http import HTTPStatus
from itertools import takewhile
from sys import maxsize

from msgspec import Struct
from msgspec.structs import replace

from auditor.facts.context import TOO_LONG, Context, Doubt, Topic
from auditor.facts.duties.roles import Roles
from auditor.facts.errors.codes import Codes
from auditor.facts.messages.requests import Requests
from auditor.facts.negotiation.answers import Answer, is_code_test, is_thrown
from auditor.facts.negotiation.silence import Silence
from auditor.facts.negotiation.steps import Step, Steps, time_of
from auditor.graph import places
from auditor.graph.guards import NEVER, Guard
from auditor.graph.places import Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role
from auditor.graph.values import Atom, Closure, Focus, Symbol, Value, provenance
from auditor.spec.model.eras import Negotiation
from auditor.workspace.modules import Part

_SUBJECT = "Whether a version rejection stops this handshake"


class Fallback(Struct, frozen=True):
    probe: Node
    guard: Node | None
    turn: Node | None
    """The call that acts on the guard, where a helper holds that."""
    step: Node
    """The handshake, or the call that leads to it."""
    handshake: Node
    follows_rejection: bool
    """A server that rejects the version gets the handshake all the same."""
    is_rejection_recognised: bool
    triggers: tuple[int, ...]
    """Those of the legacy servers' answers that lead to the handshake."""
    text: str
    """What it looks for in the error's text, where it tests no code."""
    ignores_silence: bool
    on_success: frozenset[Node]
    """The requests that are sent only once the probe has succeeded."""


class Fallbacks(Topic):
    def __init__(
        self, context: Context, rules: Negotiation, codes: Codes, requests: Requests, roles: Roles
    ) -> None:
        super().__init__(context)
        self._rules = rules
        self._codes = codes
        self._silence = Silence(context, roles)
        self._steps = Steps(context, rules, requests)
        self._rejection = self.spec.errors[rules.rejection]
        self._marks = [
            each.mark for method, each in self.spec.results.items() if method == rules.probe
        ]

    def __iter__(self) -> Iterator[Fallback | Doubt]:
        found = list(self._within_functions()) or list(self._within_scripts())
        yield from found or self._unlinked()

    def _unlinked(self) -> Iterator[Doubt]:
        """One file sends both, and whatever chooses between them is out of sight."""
        steps = self._steps
        probing = set(map(places.path_of, steps.true_probes))
        near = {places.path_of(each): each for each in steps.handshakes} if probing else {}
        if not any(map(steps.may_shake_hands, steps.above_probes)):
            reason = "no function was found that leads to both the probe and the handshake"
            yield from (Doubt(near[path], _SUBJECT, reason) for path in near if path in probing)

    def _within_functions(self) -> Iterator[Fallback | Doubt]:
        """Each is judged in the innermost function in which the answer decides."""
        pending = places.functions_of(self._steps.probes)
        seen: set[object] = set(pending)
        for root in pending:  # grows with the callers of each that decides nothing
            found = (
                self.graph.ask(root, self._focus, self._fallbacks)
                if self._steps.may_shake_hands(root)
                else []
            )
            if found is None:
                yield Doubt(
                    root, "Whether a version rejection stops this function's handshake", TOO_LONG
                )
            for each in found or ():
                if (key := getattr(each, "step", each)) not in seen:
                    seen.add(key)
                    yield each
            callers = (
                [each for each in self._steps.above_probes[root] if each not in seen]
                if found == []
                else []
            )
            seen.update(callers)
            pending += callers

    def _within_scripts(self) -> Iterator[Fallback | Doubt]:
        """Where the top level of a file leads to both the probe and the handshake."""
        steps = self._steps

        def scopes(nodes: Iterable[Node], above: Iterable[places.Function]) -> list[places.Scope]:
            calls = (call for each in above for call in self.graph.invocations(each))
            return list(dict.fromkeys(map(places.scope_of, (*nodes, *calls))))

        probing = scopes(steps.true_probes, steps.above_probes) if steps.true_probes else []
        files = [each for each in probing if not each.parent]
        for root in scopes(steps.handshakes, steps.above_handshakes) if files else ():
            if root in files:
                yield from self.graph.ask(root, self._focus, self._fallbacks) or ()

    @cached_property
    def _focus(self) -> Focus:
        spec, rules = self.spec, self._rules
        codes = {
            *rules.legacy_answers,
            *(each.code for each in self._rejection.was),
            self._rejection.code or 0,
        }
        tests = [
            site
            for code in sorted(codes & set(spec.codes.watched.members))
            for site in self._codes.sites(code)
        ]
        nodes = [node for site in tests if site.is_read for node in (site.node, site.end)]
        near = frozenset(
            self.modules.of(each).source for each in (*self._steps.above_probes, *nodes)
        )
        reads = [
            site.node
            for key in self._rejection.data[:1]
            for site in self.names.keys(key, Part.PRODUCTION, near)
            if site.is_read
        ]
        leads = (
            *self._steps.above_probes,
            *self._steps.above_handshakes,
            *(
                each
                for root in self._steps.above_probes
                for each in self._steps.shaking_hands_in(root)
            ),
            *places.functions_of([*nodes, *reads]),
        )
        any_answer = Answer(self, self._rejection, self._marks, (), range(maxsize))

        def matters(atom: Atom) -> bool:
            return any_answer.outcome(atom) is not None

        sent = (*self._steps.probes, *self._steps.handshakes, *self._steps.plain_requests)
        watched = frozenset((*sent, *nodes, *reads))
        return Focus(
            frozenset((*spec.methods, rules.handshake, *codes)),
            watched,
            frozenset(leads),
            matters,
            follows_choices=True,
            follows_answers=True,
        )

    def _fallbacks(self, trace: Trace) -> Iterator[Fallback | Doubt]:
        probes, handshakes = self._steps.taken(trace)
        ways: dict[tuple[Node, Step], list[Step]] = defaultdict(list)
        for handshake in handshakes:
            before = (each for each in probes if time_of(each) < time_of(handshake))
            possible = [p for p in before if trace.both(p.guard, handshake.guard) != NEVER]
            if probe := max(possible, key=partial(_shared, handshake), default=None):
                ways[handshake.chain[_shared(handshake, probe)], probe].append(handshake)
        for (step, first), taken in ways.items():
            earlier = [p for p in probes if time_of(first) <= time_of(p) < time_of(taken[-1])]
            probed = trace.guards.either(each.guard for each in earlier)
            guard = trace.both(probed, trace.guards.either(each.guard for each in taken))
            answer = self._answer(trace, earlier, time_of(taken[-1]))
            found = self._judged(trace, guard, answer, earlier[0], step, taken[0])
            if not found:  # sent at once, while the answer decides only which era is settled on
                concluded = trace.both(guard, self._concluding_legacy(trace, taken))
                found = self._judged(
                    trace,
                    concluded,
                    self._answer(trace, earlier, maxsize),
                    earlier[0],
                    step,
                    taken[0],
                )
            yield from filter(None, [found])

    def _concluding_legacy(self, trace: Trace, handshakes: Sequence[Step]) -> Guard:
        """Where it gives that era's name or version, or a part of the handshake's answer.

        Or, if it gives the revision on some ways, a version that it has been told.
        """
        named = (*self.spec.legacy.words, *self.spec.legacy.versions)
        answers = {each.call.result for each in handshakes}
        options = [
            (trace.both(g, o), v) for g, value in trace.results for o, v in trace.options(value)
        ]
        gives_revision = any(getattr(v, "value", None) == self.spec.revision for _, v in options)

        def is_legacy(value: Value) -> bool:
            parts = [each for _, each in getattr(value, "members", ())] or [value]
            is_named = any(getattr(each, "value", None) in named for each in parts)
            is_told = gives_revision and getattr(value, "name", "") == self._rules.offer
            return is_named or is_told or not answers.isdisjoint(provenance(value))

        return trace.guards.either(guard for guard, value in options if is_legacy(value))

    def _answer(self, trace: Trace, probes: Sequence[Step], until: int) -> Answer:
        times = range(time_of(probes[0]), until)
        tests = (each for each in trace.guards.atoms if each.subject and each.time in times)
        is_examined = any(
            (is_code_test(each) or each.presence[0] in ("error", "result"))
            and not any(isinstance(v, Symbol) and is_thrown(v) for v in provenance(each.subject))
            for each in tests
        )
        raising = [
            p.call.result
            for p in probes
            if p.may_raise or (p.may_raise is None and not is_examined)
        ]
        return Answer(self, self._rejection, self._marks, raising, times)

    def _judged(
        self,
        trace: Trace,
        guard: Guard,
        success: Answer,
        probe: Step,
        step: Node,
        handshake: Step,
    ) -> Fallback | Doubt | None:
        """Compares the handshake's guards after each answer, less that after a success."""
        regardless, status = trace.given(guard, success), self._rules.rejection_status

        def after(code: int | None, status: int) -> Guard:
            return trace.both(
                trace.given(guard, replace(success, code=code, status=status)), -regardless
            )

        rejected = after(self._rejection.code, status)
        legacy = {code: after(code, status) for code in self._rules.legacy_answers}
        others = (HTTPStatus.OK, HTTPStatus.NOT_FOUND)
        triggers = tuple(
            c
            for c in legacy
            if any(g != NEVER for g in (legacy[c], *(after(c, s) for s in others)))
        )
        if rejected == NEVER and not triggers:
            return None
        is_blind = any(g != NEVER and trace.both(g, -rejected) == NEVER for g in legacy.values())
        is_willing = trace.both(rejected, -trace.guards.either(legacy.values())) != NEVER
        follows = (is_blind or is_willing) and not self._reads_offer(
            trace, replace(success, code=self._rejection.code, status=status)
        )
        tests = [each for each in trace.guards.tests_in(guard) if each.time in success.times]
        if follows and not is_willing and self._may_tell_unseen(trace, tests, success.times):
            reason = "the error's code is tested in code that could not be followed from here"
            return Doubt(step, _SUBJECT, reason)
        telling = [each for each in tests if is_code_test(each) or success.codes_told_by(each)]
        test = telling[-1] if telling else None
        is_text = test is not None and all(
            each.relation in ("holds", "starts with") or isinstance(each.constant, str)
            for each in telling
        )
        is_named = any(
            each.constant == self._rejection.code and each.time in success.times
            for each in trace.guards.atoms
        )
        return Fallback(
            probe.node,
            test.node if test else None,
            test.via[0] if test and test.via else None,
            step,
            handshake.node,
            follows,
            is_willing or is_named,
            triggers,
            str(test.constant) if test and is_text else "",
            probe.node in self._steps.true_probes and self._silence.is_ignored(probe),
            frozenset(self._on_success(trace, success, probe)),
        )

    def _on_success(self, trace: Trace, success: Answer, probe: Step) -> Iterator[Node]:
        refused = [replace(success, code=each) for each in self._rules.legacy_answers]
        for each in self._steps.plain_steps(trace):
            guard = trace.both(each.guard, probe.guard)
            is_reached = time_of(each) > time_of(probe) and trace.given(guard, success) != NEVER
            if is_reached and all(trace.given(guard, answer) == NEVER for answer in refused):
                yield each.node

    def _reads_offer(self, trace: Trace, rejection: Answer) -> bool:
        """Whether it looks at the versions that the rejection lists."""
        reads = (
            each
            for each in trace.meetings
            if getattr(each.value, "value", None) in self._rejection.data[:1]
        )
        return any(
            each.time in rejection.times and trace.given(each.guard, rejection) != NEVER
            for each in reads
        )

    def _may_tell_unseen(self, trace: Trace, tests: Sequence[Atom], times: range) -> bool:
        """Whether an unknown number, or an error's class, may stand for the rejection's code."""
        met = {each.node for each in trace.meetings}
        sites = self._codes.sites(self._rejection.code or 0)
        tested = {site.node for site in sites if site.is_read}
        is_unseen = bool(tested) and tested.isdisjoint(met)
        kinds = [each.other for each in tests if each.subject and is_thrown(each.subject)]
        is_kept = any(
            each.role is Role.SENT and not places.function_of(each.node) for each in sites
        )
        vague = (each for each in trace.guards.atoms if each.time in times and _is_vague_test(each))
        return (is_kept and any(vague)) or (
            is_unseen and sum(isinstance(each, Closure) for each in kinds) > 1
        )


def _is_vague_test(atom: Atom) -> bool:
    """Of a code, against a value that is not known."""
    is_code = atom.subject is not None and atom.subject.name == "code"
    return is_code and atom.relation in ("==", "in") and isinstance(atom.other, Symbol)


def _shared(handshake: Step, probe: Step) -> int:
    """For how many calls the way to the handshake is the way to the probe."""
    pairs = zip(handshake.chain[:-1], (*probe.call.frame.via, probe.call.node), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] is pair[1], pairs))
