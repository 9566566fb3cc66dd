"""Checks on what a modern request must carry."""

from collections.abc import Iterator

from auditor.base.finding import Severity
from auditor.base.words import listed
from auditor.checks.dialects import missing_versions
from auditor.checks.report import Report, undecided
from auditor.facts import Change, Facts
from auditor.facts.messages.envelopes import Answer, Lapse
from auditor.spec.model import Spec


def incomplete_envelope(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A modern request lacks a required header or key, or contradicts itself."""
    for lapse in facts.envelopes.lapses:
        yield _report(
            lapse, Severity.WARNING if facts.modules.is_test(lapse.node) else Severity.ERROR, spec
        )
    yield from map(undecided, facts.envelopes.doubts)
    yield from missing_versions(facts, spec)
    if not (headers := facts.headers):
        return
    rules = headers.rules
    refusal = f"a server of {spec.name} refuses the request with {rules.code}"
    for omission in {each.node: each for each in headers.dropped_by_proxy()}.values():
        yield Report(
            at=(omission.node, "only these are passed on"),
            severity=Severity.ERROR,
            message=f"This proxy drops {listed(omission.names)}, so {refusal}.",
            advice=f"Pass on {listed(omission.names)} too, and the headers of a tool's parameters.",
            rule="forwarded-headers",
            cite=rules.cite,
        )
    if values := list(headers.sent_unwrapped()):
        yield Report(
            at=(values[0], "may be any text"),
            severity=Severity.NOTE if headers.sends_only_plain_names() else Severity.WARNING,
            message=(
                f"This value goes into {rules.name} as it is, so for a name or URI that is not "
                f"plain ASCII, the HTTP library raises or {refusal}."
            ),
            advice=f"Wrap such a value in Base64, after `{rules.encoded[0]}`.",
            rule="name-encoding",
            cite=rules.cite,
            repeats=[(each, "has the same fault") for each in values[1:]],
        )
    if narrow := facts.envelopes.narrow_accepts():
        yield Report(
            at=(narrow[0], ""),
            severity=Severity.WARNING,
            message=(
                f"This Accept header does not list {listed(rules.accept)}, so a server of "
                f"{spec.name} that may answer with either refuses the request with status 406."
            ),
            advice=f'Send "{", ".join(rules.accept)}", and read both kinds of response.',
            rule="accept",
            cite=rules.cite,
            repeats=[(each, "has the same fault") for each in narrow[1:]],
        )


def unknown_meta_key(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A near miss of a key that the specification defines."""
    for miss in facts.meta_keys.near_misses():
        is_read = all(site.is_read for site in miss.sites)
        outcome = "finds nothing under it" if is_read else "is not understood by them"
        yield Report(
            at=(miss.node, f"the key is {miss.key}"),
            severity=Severity.NOTE if facts.modules.is_test(miss.node) else Severity.ERROR,
            message=(
                f'{spec.name} peers spell this key "{miss.key}", so code that uses "{miss.text}" '
                f"{outcome}."
            ),
            advice=f'Write "{miss.key}".',
            cite=spec.meta.cite if spec.meta else "",
            uses=[(s.node, "read here" if s.is_read else "written here") for s in miss.sites],
            changes=[Change("replace", miss.node, miss.text, miss.key)] * miss.is_certain,
            subject=miss.text,
        )


def _report(lapse: Lapse, severity: Severity, spec: Spec) -> Report:
    gaps = lapse.gaps
    subject = (
        f"This `{lapse.method}` request" if lapse.method else "A request that is completed here"
    )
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
        at=(lapse.node, ""),
        severity=severity,
        message=f"{subject} {listed(gap.fault for gap in gaps)}, so {outcome}.",
        advice=advice.strip(),
        cite=rules.cite,
        related=[
            *(
                (gap.cause, "built here" if gap.keys else "stated here")
                for gap in gaps
                if gap.cause
            ),
            *((node, "written only for other requests") for node in lapse.near_misses),
        ],
        uses=[(node, "has the same fault") for node in lapse.others],
    )
