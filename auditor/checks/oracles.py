"""Checks on tests that cannot notice a wrong wire value."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from auditor.base.finding import Severity
from auditor.base.words import counted, listed, quoted
from auditor.checks.report import Report
from auditor.checks.revision import draft_change
from auditor.facts import Facts, Node
from auditor.facts.tests.wire import WireValue
from auditor.spec.model import Spec


def tautological_test(facts: Facts, spec: Spec) -> Iterator[Report]:
    """Tests lean on a production constant for a wire value, and no test pins that value."""
    unpinned: dict[Node, list[WireValue]] = defaultdict(list)
    for wire in facts.wire_values:
        if wire.constant and not facts.oracles.is_pinned(wire) and facts.oracles.leaning(wire.node):
            unpinned[wire.constant].append(wire)
    for values in unpinned.values():
        wire = min(values, key=_is_minor)
        name = wire.constant.name if wire.constant else ""
        leaning = facts.oracles.leaning(wire.node)
        line = facts.modules.language.assertion(wire.pin(), facts.modules.of(wire.node).source)
        yield Report(
            at=(wire.node, "no test holds this value"),
            severity=Severity.NOTE if _is_minor(wire) else Severity.WARNING,
            message=(
                f"Tests take {listed(quoted(each.value) for each in values)} from {name} "
                f"in {counted(len(leaning), 'place')} and never state it, so they stay green even "
                "if peers use another value."
            ),
            advice=f"Add `{line}` to a test.",
            rule=wire.rule,
            cite=wire.cite,
            uses=[(node, "leans on it") for node in leaning],
            subject=name,
        )


def _is_minor(wire: WireValue) -> bool:
    return wire.released is None or wire.is_past


def stale_fixture(facts: Facts, spec: Spec) -> Iterator[Report]:
    """Tests pin a superseded value or shape, and none pins the released one."""
    for rule, error in spec.errors.items():
        if not error.code:
            continue
        for old in (each.code for each in error.was if each.code in spec.codes.watched):
            pins = list(facts.oracles.pins(old, rule))
            if pins and not facts.oracles.has_pin(error.code, rule):
                twins = [c.node for c in facts.codes.numbered(old) if facts.staleness.is_fault(c)]
                change = f'{old} for "{error.title}"', str(error.code)
                yield from _stale(pins, twins, change, rule, error.cite, facts)
    for name, draft in spec.provisional.items():
        if not draft.now:
            continue
        produced = facts.drafts.uses(draft)
        twins = [use.node for use in produced if not use.is_beside_released]
        pinned = facts.oracles.pins(draft.now)
        if any(not twins or facts.drafts.is_released_beside(each, draft) for each in pinned):
            continue
        uses = facts.drafts.in_tests(draft)
        if held := [use for use in uses if facts.oracles.is_held(use.node)]:
            meant = (use for use in held if twins or not facts.intent.is_meant_to_fail(use.node))
            pins, change = [use.node for use in meant], draft_change(draft, held[0].was)
            yield from _stale(pins, twins, change, name, draft.cite, facts)


def _stale(
    pins: Sequence[Node],
    twins: Sequence[Node],
    change: tuple[str, str],
    rule: str,
    cite: str,
    facts: Facts,
) -> Iterator[Report]:
    """`twins` are the places in production that are stale in the same way."""
    meant = [node for node in pins if twins or not facts.intent.is_bad_on_purpose(node)]
    if not meant:
        return
    (old, new), spec = change, facts.spec
    yield Report(
        at=(meant[0], f"{spec.name} has {new}"),
        severity=Severity.WARNING,
        message=(
            f"Tests hold {old} and none holds {new}, as {spec.name} peers have it, so the suite "
            "is green about an exchange that will not take place."
        ),
        advice=f"Add a test with {new}. This one may stay beside it, as a test of older peers.",
        rule=rule,
        cite=cite,
        related=[(node, "production agrees, which is why the tests pass") for node in twins],
        repeats=[(node, "also held here") for node in meant[1:]],
        subject=old,
    )
