"""The check on values that the revision does not allow where they stand."""

from collections import defaultdict
from collections.abc import Iterator

from auditor.base.finding import Severity
from auditor.base.words import listed, quoted
from auditor.checks.report import Report
from auditor.facts import Facts
from auditor.facts.duties.values import Misfit
from auditor.spec.model import Spec
from auditor.spec.model.messages import Values


def invalid_wire_value(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A constant stands under a key, or a status with an error, that does not allow it."""
    for key, rule in spec.values.items():
        alike: dict[object, list[Misfit]] = defaultdict(list)
        for each in facts.values.invalid(key, rule):
            alike[each.value, each.is_read].append(each)
        for misfit, *others in alike.values():
            outcome = "this test never holds" if misfit.is_read else "a validating peer refuses it"
            yield Report(
                at=(misfit.node, "not allowed here"),
                severity=Severity.WARNING if misfit.is_read else Severity.ERROR,
                message=f"{spec.name} has no {quoted(misfit.value)} under `{key}`, so {outcome}.",
                advice=f"Use {allowed_by(rule)}.",
                rule=key,
                cite=rule.cite,
                repeats=[(each.node, "has the same value") for each in others],
                subject=misfit.value,
            )
        for misfit in facts.values.misplaced(key, rule):
            yield Report(
                at=(misfit.node, f"belongs under {key}"),
                severity=Severity.ERROR,
                message=(
                    f"{spec.name} peers have {quoted(misfit.value)} under `{key}`, but this code "
                    f"has it under `{misfit.key}`, so such a result is taken for a finished one."
                ),
                advice=f"Use the key `{key}`.",
                rule=key,
                cite=rule.cite,
                subject=misfit.key,
            )
    yield from _statuses(facts, spec)


def _statuses(facts: Facts, spec: Spec) -> Iterator[Report]:
    for code, rule in spec.statuses.items():
        found = list(facts.refusals.with_other_status(code, rule.status))
        for refusal in found or facts.refusals.left_out_of_statuses(code, rule.status):
            status = f"HTTP status {refusal.status}" if refusal.status else "another HTTP status"
            yield Report(
                at=(refusal.node, f"sent with {status}"),
                severity=Severity.WARNING,
                message=(
                    f"This code sends {code} with {status}, where {spec.name} "
                    f"requires {rule.status}, so clients and gateways that go by the status "
                    "misread it."
                ),
                advice=f"Answer modern requests with status {rule.status} here.",
                rule="http-status",
                cite=rule.cite,
                subject=code,
            )


def allowed_by(rule: Values) -> str:
    if rule.allowed:
        return listed(map(quoted, rule.allowed), "or")
    return f"a whole number of at least {rule.minimum}"
