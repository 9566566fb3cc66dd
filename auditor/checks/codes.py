"""Checks on error codes. Each literal in the watched range is reported by exactly one of them."""

from collections.abc import Iterator, Sequence

from auditor.base.finding import Severity
from auditor.checks.report import Label, Report
from auditor.facts import Change, Facts, Role
from auditor.facts.context.versions import Lane
from auditor.facts.errors.codes import Code, CodeUse
from auditor.spec.model import Spec
from auditor.spec.model.codes import Error


def stale_error_code(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A code is used with a meaning that the revision moved or retired."""
    for code in (*facts.codes.watched, *facts.codes.borrowed()):
        if report := _stale(code, facts, spec):
            yield report
    for name, error in spec.errors.items():
        refusals = facts.refusals.with_other_code(error)
        found = {each.node: (each.code, Severity.ERROR) for each in refusals}
        for number, site in facts.misnumbering.of(error):
            found.setdefault(site.node, (number, Severity.WARNING))
        for node, (number, severity) in found.items():
            yield Report(
                at=(node, f"{spec.name} has {error.code} here"),
                severity=severity,
                message=(
                    f'This code sends {number} for "{error.title}", but {spec.name} peers '
                    f"expect {error.code} and will not recognise it."
                ),
                advice=f"Use {error.code}.",
                rule=name,
                cite=error.cite,
                subject=number,
            )


def reserved_error_code(facts: Facts, spec: Spec) -> Iterator[Report]:
    """An own meaning is given to a code that the specification keeps for itself."""
    for code in facts.codes.watched:
        if not _stale(code, facts, spec) and (report := _reserved(code, facts, spec)):
            yield report


def hardcoded_error_code(facts: Facts, spec: Spec) -> Iterator[Report]:
    """Every other literal in the watched range, with what it was taken to mean."""
    for code in facts.codes.watched:
        if not _stale(code, facts, spec) and not _reserved(code, facts, spec):
            rule = next((use.rule for use in (code.definition, *code.uses) if use.rule), "")
            yield Report(
                at=(code.node, ""),
                severity=Severity.NOTE,
                message=f"{code.value} {_reading(code, facts, spec)}.",
                rule=rule,
                subject=code.value,
                is_undecided=_is_unexplained(code, spec),
                is_aside=all(use.protocol != spec.title for use in (code.definition, *code.uses)),
            )


def _is_unexplained(code: Code, spec: Spec) -> bool:
    """An old number is used in production, and nothing says what for."""
    uses = (code.definition, *code.uses)
    is_old = any(error.former(code.value) for error in spec.errors.values())
    is_silent = all(not u.rule and not u.own_meaning and u.protocol == spec.title for u in uses)
    return is_old and is_silent and not code.is_test and not code.is_bound


def _stale(code: Code, facts: Facts, spec: Spec) -> Report | None:
    uses = facts.staleness.stale_uses(code)
    if not uses:
        return None
    use = next((use for use in uses if use.is_emitted), uses[0])
    error = facts.staleness.error_of(code, use)
    former = error and error.former(code.value)
    assert error and former
    severity = Severity.ERROR if former.is_draft else _by_lane(uses, facts)
    origin = "the draft" if former.is_draft else former.source
    old, new, name = code.value, error.code, f'"{error.title}"'
    advice = f"Use {new}." if new else error.instead
    changes = _repair(code, uses, error, facts)
    if use.rule is None:
        message = (
            f"This code sends {old} with a meaning of its own, but {spec.name} forbids sending "
            f"it, and a peer will read it as {name}."
        )
        advice = spec.codes.advice
    elif new is None:
        message = (
            f"This code sends {old} for {name}, which {spec.name} retired, so a modern peer will "
            "not act on it."
        )
    elif use.is_emitted:
        message = (
            f"This code sends {old} for {name}, as {origin} did, but {spec.name} peers expect "
            f"{new} and will not recognise it."
        )
        if not former.is_draft:
            advice = f"Send {new}; keep {old} only for peers on an older revision."
    elif use.is_accepted:
        message = (
            f"{spec.name} peers send {new} for {name}, but this code looks only for {old}, as in "
            f"{origin}, and will miss the error."
        )
        advice = f"Accept {new}, and keep {old} beside it for older peers."
        if any(each.kind == "replace" for each in changes):
            advice = f"Use {new}. No released revision has {old}."
    else:
        message = f"{old} was {name} only in {origin}; {spec.name} peers send and expect {new}."
    return Report(
        at=(code.node, f"{spec.name} has {new} here" if new and use.rule else "retired"),
        severity=severity,
        message=message,
        advice=advice,
        rule=use.rule or spec.rule_of(error),
        cite=error.cite,
        uses=_labels(uses),
        changes=changes,
        subject=old,
    )


def _repair(code: Code, stale: Sequence[CodeUse], error: Error, facts: Facts) -> list[Change]:
    """Only what is certain: a draft's number whose uses all agree, or a test that may take both."""
    former = error.former(code.value)
    if error.code is None or former is None:
        return []
    # Only a modern peer sends a draft's number, so a test for one is on no legacy lane.
    served = (use for use in stale if use.is_emitted or not former.is_draft)
    if any(facts.staleness.lane(use) is Lane.LEGACY for use in served):
        return []
    is_only_tested = all(use.is_accepted for use in stale)
    is_named = code.definition.site.origin_name is not None
    if former.is_draft and (is_named or not is_only_tested) and _can_renumber(code, stale, facts):
        return [Change("replace", code.node, code.value, error.code)]
    if not is_only_tested or facts.graph.origins(code.node).text:
        return []
    return [Change("accept too", use.site.operand, code.value, error.code) for use in stale]


def _can_renumber(code: Code, stale: Sequence[CodeUse], facts: Facts) -> bool:
    if facts.words.kept.start_a_word_of(code.name):
        return False
    is_sure = code.definition.is_stated or all(use.is_stated or use.is_accepted for use in stale)
    do_all_agree = all(use in stale or use.site.role is Role.COMPUTED for use in code.uses)
    is_single = all(use.site.is_single for use in stale)
    return is_sure and do_all_agree and is_single and not facts.staleness.is_awaited(code)


def _reserved(code: Code, facts: Facts, spec: Spec) -> Report | None:
    if code.is_test or code.is_bound or not spec.reserves(code.value):
        return None
    assigned = next((e for e in spec.errors.values() if e.code == code.value), None)
    uses = [
        use
        for use in facts.staleness.judged_uses(code)
        if use.protocol and not use.is_accepted and not use.rule and not code.definition.rule
        if use.own_meaning or (use.is_emitted and not assigned and use.site.is_single)
    ]
    if not uses:
        return None
    meaning = (
        f'"{uses[0].own_meaning.strip(" :")}"' if uses[0].own_meaning else "an error of its own"
    )
    outcome = (
        f'{spec.name} peers will read it as "{assigned.title}"'
        if assigned
        else f"{spec.name} reserves {spec.codes.reserved}, so peers may give it another meaning"
    )
    return Report(
        at=(code.node, "reserved for the specification"),
        severity=_by_lane(uses, facts),
        message=f"This code uses {code.value} for {meaning}, but {outcome}.",
        advice=spec.codes.advice,
        cite=spec.codes.cite,
        uses=_labels(uses),
        subject=code.value,
    )


def _by_lane(uses: Sequence[CodeUse], facts: Facts) -> Severity:
    if not facts.era.modern:
        return Severity.WARNING
    return Severity.NOTE if facts.staleness.is_legacy_only(uses) else Severity.ERROR


def _labels(uses: Sequence[CodeUse]) -> list[Label]:
    return [(use.node, "sent here" if use.is_emitted else "tested here") for use in uses]


def _reading(code: Code, facts: Facts, spec: Spec) -> str:
    uses = (code.definition, *code.uses)
    protocol = next((use.protocol for use in reversed(uses) if use.protocol), None)
    if code.is_bound:
        return "is the end of a range, not a code"
    if neighbour := next((n for n in spec.neighbours.values() if n.title == protocol), None):
        known = neighbour.codes.get(code.value)
        return f"belongs to {protocol} here" + (f', where it means "{known}"' if known else "")
    place = f"in {'a test of ' * code.is_test}{protocol or 'code of no known protocol'}"
    use = next((use for use in uses if use.rule), None)
    if use and use.rule:
        error = spec.errors[use.rule]
        return f'means "{error.title}" {place}: {_standing(code, error, facts)}'
    if meaning := next((use.own_meaning for use in uses if use.own_meaning), ""):
        return f'has a meaning of its own {place}: "{meaning.strip(" :")[:80]}"'
    return f"has no meaning that the code states, {place}"


def _standing(code: Code, error: Error, facts: Facts) -> str:
    if error.code == code.value:
        return "the released number"
    if any(facts.staleness.is_renumbered(code, use) for use in code.uses):
        return f"an old number, renumbered to {error.code} on the way out"
    if any(facts.staleness.is_tolerated(use) for use in (code.definition, *code.uses)):
        return f"an old number, kept beside the released {error.code}"
    return f"an old number, now {error.code}" if error.code else "a retired number"
