"""Checks on how a project chooses between the eras."""

from collections.abc import Iterator

from auditor.base.finding import Severity
from auditor.base.words import listed
from auditor.checks.dialects import mismatches
from auditor.checks.report import Label, Report, undecided
from auditor.facts import Facts
from auditor.facts.negotiation.fallbacks import Fallback
from auditor.spec.model import Spec
from auditor.spec.model.eras import Negotiation


def unsafe_fallback(facts: Facts, spec: Spec) -> Iterator[Report]:
    """The legacy handshake is reached after a modern rejection, or only on one particular code."""
    for fallback in facts.fallbacks:
        rules = spec.negotiation
        if rules and isinstance(fallback, Fallback) and (report := _unsafe(fallback, rules, spec)):
            yield report


def negotiation_branch(facts: Facts, spec: Spec) -> Iterator[Report]:
    """Every other place that decides between modern and legacy, and on what."""
    for fallback in facts.fallbacks:
        if not isinstance(fallback, Fallback):
            yield undecided(fallback)
        elif (rules := spec.negotiation) and not _unsafe(fallback, rules, spec):
            yield Report(
                at=(fallback.step, "falls back here"),
                severity=Severity.NOTE,
                message=(
                    f"This code falls back to `{rules.handshake}` when the modern probe fails, "
                    "but not blindly after a version rejection."
                ),
                related=_trail(fallback),
            )
    for decision in facts.decisions:
        yield Report(
            at=(decision.test, ""),
            severity=Severity.NOTE,
            message=(
                f"This branch tests a version against {decision.version} "
                f"with `{decision.relation}`; "
                f"a later, unknown version goes {decision.unknown_goes}."
            ),
            related=[(decision.comparison, "the comparison")],
            subject=decision.version,
        )


def wrong_lane(facts: Facts, spec: Spec) -> Iterator[Report]:
    """Code or a test names the modern revision, but does what only the legacy lane answers."""
    yield from mismatches(facts, spec)
    if not (handshakes := facts.handshakes):
        return
    rules = handshakes.rules
    for offer in handshakes.modern_offers:
        yield Report(
            at=(offer, "no handshake can agree on this"),
            severity=Severity.WARNING if facts.modules.is_test(offer) else Severity.ERROR,
            message=(
                f"This `{rules.handshake}` names {spec.revision}, which has no handshake, so a "
                "server answers with an older revision or refuses."
            ),
            advice=(
                "Offer "
                f"{spec.legacy.versions[-1] if spec.legacy.versions else 'an older revision'} "
                f"here, and reach {spec.revision} through `{rules.probe}`."
            ),
            cite=rules.handshake_cite,
            subject="offer",
        )
    for answer in handshakes.modern_agreements():
        yield Report(
            at=(answer, "no handshake can agree on this"),
            severity=Severity.ERROR,
            message=(
                f"This answer to `{rules.handshake}` can name {spec.revision}, which has no "
                "handshake, so a client is told of a revision that it cannot then speak."
            ),
            advice="Agree only on older revisions here.",
            cite=rules.handshake_cite,
            subject="answer",
        )
    for handshake in handshakes.false_proofs():
        yield Report(
            at=(handshake, "only the legacy lane answers this"),
            severity=Severity.WARNING,
            message=(
                f"A successful `{rules.handshake}` is taken as proof of {spec.revision}, but it "
                "succeeds only where a server still serves an older revision."
            ),
            advice=f"Send a complete `{rules.probe}`, and check its result.",
            cite=rules.handshake_cite,
            subject="proof",
        )
    if facts.headers and (test := facts.headers.lane_chosen_by_body()):
        header = facts.headers.rules.version
        yield Report(
            at=(test, "the body alone decides"),
            severity=Severity.WARNING,
            message=(
                f"A request with {spec.revision} in {header} and no version in its body takes the "
                "legacy lane here, and gets an old result where it must be refused."
            ),
            advice=f"Let {header} choose the modern lane too, and refuse a body that lacks it.",
            rule="lane-choice",
            cite=facts.headers.rules.cite,
        )
    if untested := handshakes.untested_lane():
        served, tests = untested
        yield Report(
            at=(served, "no test gets here"),
            severity=Severity.WARNING,
            message=(
                f"This project serves {spec.revision} by hand, but its tests only do the legacy "
                "handshake, so they are green about a lane that they never enter."
            ),
            advice=f"Add a test that sends a complete `{rules.probe}`.",
            cite=rules.handshake_cite,
            related=[(node, "takes the legacy lane") for node in tests],
            subject="suite",
        )


def _unsafe(fallback: Fallback, rules: Negotiation, spec: Spec) -> Report | None:
    rejection, severity, rule = spec.errors[rules.rejection], Severity.ERROR, rules.rejection
    missed = [code for code in rules.legacy_answers if code not in fallback.triggers]
    if fallback.follows_rejection:
        lapse = (
            "goes on to"
            if fallback.is_rejection_recognised
            else "takes it for a legacy server and sends"
        )
        message = (
            f"When a server of {spec.name} rejects the version with {rejection.code}, this code "
            f"{lapse} the removed `{rules.handshake}`."
        )
        advice = f"Stop on {rejection.code}, or choose from the versions that it offers."
    elif missed and fallback.triggers:
        trigger = (
            f'an error whose text holds "{fallback.text}"'
            if fallback.text
            else listed(fallback.triggers)
        )
        others = "in other words" if fallback.text else f"with {listed(missed, 'or')}"
        message = (
            f"This code falls back to `{rules.handshake}` only on {trigger}, so it gives up on "
            f"the legacy servers that answer the probe {others}."
        )
        advice = f"Fall back on every error but {rejection.code}."
        severity = Severity.ERROR if len(fallback.triggers) == 1 else Severity.WARNING
    elif fallback.ignores_silence:
        message = (
            f"This code falls back to `{rules.handshake}` only on an answer, so it never connects "
            "to a legacy server on stdio that leaves the probe unanswered."
        )
        advice = "Give the probe a timeout, and fall back when that runs out."
        severity, rule = Severity.WARNING, "silence"
    else:
        return None
    return Report(
        at=(fallback.step, "falls back here"),
        severity=severity,
        message=message,
        advice=advice,
        rule=rule,
        cite=rules.cite,
        related=_trail(fallback),
    )


def _trail(fallback: Fallback) -> list[Label]:
    steps = [
        (fallback.probe, "the probe"),
        (fallback.guard, "the test of the error"),
        (fallback.turn, "which decides here"),
        (fallback.handshake, "the handshake"),
    ]
    return [(node, label) for node, label in steps if node]
