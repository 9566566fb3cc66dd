"""Checks on what a modern request must carry."""

from collections.abc import Iterator, Sequence

from auditor.base.finding import Severity
from auditor.base.words import listed
from auditor.checks.edits import respelled
from auditor.checks.reporter import Report
from auditor.facts import Facts
from auditor.facts.envelopes import Answer, Gap
from auditor.spec.model import Spec
from auditor.syntax import ir


def incomplete_envelope(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A modern request lacks a required header or key, or contradicts itself."""
    for request, gaps in facts.envelopes.incomplete():
        is_test = facts.program.is_test(request.node)
        severity = Severity.WARNING if is_test else Severity.ERROR
        yield _report(request.node, f"This `{request.method}` request", gaps, severity, spec)
    for node, gap in facts.envelopes.never_written():
        yield _report(node, "A request that is completed here", [gap], Severity.ERROR, spec)


def unknown_meta_key(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A near miss of a key that the specification defines."""
    for node, key in facts.envelopes.near_misses():
        text, is_test = facts.program.text(node), facts.program.is_test(node)
        uses = facts.program.sites(node)
        outcome = (
            "finds nothing under it"
            if all(site.is_read for site in uses)
            else "is not understood by them"
        )
        yield Report(
            at=(node, f"the key is {key}"),
            severity=Severity.NOTE if is_test else Severity.ERROR,
            message=(
                f'{spec.name} peers spell this key "{key}", so code that uses "{text}" {outcome}.'
            ),
            advice=f'Write "{key}".',
            cite=spec.meta.cite if spec.meta else "",
            related=[(site.node, "read here" if site.is_read else "written here") for site in uses],
            edits=[]
            if is_test or facts.lanes.reaches_legacy(node)
            else respelled(node, key, facts.program),
            subject=text,
        )


def _report(
    node: ir.Syntax, subject: str, gaps: Sequence[Gap], severity: Severity, spec: Spec
) -> Report:
    rules = spec.meta if gaps[0].answer is Answer.BAD_META else spec.headers
    assert rules
    outcome = f"a server of {spec.name} refuses it with {rules.code}"
    outcome += f" (over HTTP, status {spec.headers.status})" if spec.headers else ""
    if gaps[0].answer is Answer.LEGACY_LANE:
        outcome = "a server's legacy lane answers it, and a migrated server looks unmigrated"
    required = [*(spec.meta.required if spec.meta else ())]
    advice = f"Send {listed(required)} in `params.{spec.meta.field}`." if spec.meta else ""
    if spec.headers and any(gap.answer is not Answer.BAD_META for gap in gaps):
        named = listed(f"`{method}`" for method in spec.headers.named or ["named requests"])
        advice = (
            f"Repeat the body in {spec.headers.version}, {spec.headers.method} and, for {named}, "
            f"{spec.headers.name}. {advice}"
        )
    return Report(
        at=(node, ""),
        severity=severity,
        message=f"{subject} {listed(gap.fault for gap in gaps)}, so {outcome}.",
        advice=advice.strip(),
        cite=rules.cite,
        related=[(gap.node, "stated here") for gap in gaps if gap.node],
    )
