"""Checks on what the revision renamed, removed and newly requires."""

from collections import defaultdict
from collections.abc import Iterator

from auditor.base.finding import Severity
from auditor.base.words import listed
from auditor.checks.dialects import misshapen, old_forms
from auditor.checks.report import Report, undecided
from auditor.checks.sdk import gone_with_features
from auditor.facts import Change, Facts
from auditor.facts.context.versions import Lane
from auditor.facts.messages.shortfalls import Shortfall
from auditor.facts.revision.drafts import DraftUse
from auditor.facts.revision.features import FeatureUse
from auditor.spec.model import Spec
from auditor.spec.model.changes import Feature, Provisional

_ABSENCES = {
    "served": ("This server never answers", "Answer"),
    "read": ("This code never reads", "Check"),
    "entry": ("This request has no", "Add"),
    "heeded": ("This code never heeds", "Check"),
    "sent": ("This code never sends", "Send"),
    "answered": ("This server stops instead of answering", "Answer"),
    "decoded": ("This comparison does not first unwrap", "Unwrap"),
    "listed": ("This list lacks", "Add"),
}


def provisional_value(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A version string, name or shape existed only in a draft."""
    for name, rule in spec.provisional.items():
        for use in facts.drafts.uses(rule):
            message, advice = _draft_story(use, rule, spec)
            yield Report(
                at=(use.node, f"in the draft until {rule.until}" if rule.until else "from a draft"),
                severity=Severity.NOTE if use.is_beside_released else Severity.ERROR,
                message=message,
                advice=advice,
                rule=name,
                cite=rule.cite,
                uses=[(site.node, "used here") for site in use.sites],
                changes=[Change("replace", use.node, use.was, rule.now)]
                * facts.drafts.is_certain(use, rule),
                subject=use.was,
            )


def missing_result_field(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A hand-built modern result lacks a field that the revision requires."""
    alike: dict[tuple[str, ...], list[Shortfall]] = defaultdict(list)
    for each in facts.shortfalls.lacking:
        alike[(each.path, each.method, *each.missing)].append(each)
    for result, *others in alike.values():
        fields = [f"`{name}`" for name in result.missing]
        yield Report(
            at=(result.node, ""),
            severity=Severity.ERROR,
            message=(
                f"This `{result.method}` result has no {listed(fields, 'or')}, and nothing adds "
                f"{'them' if fields[1:] else 'it'}, so a client that validates it against "
                f"{spec.name} refuses it."
            ),
            advice=f"Add {listed(fields)}.",
            rule=result.method,
            cite=spec.results[result.method].cite,
            repeats=[(each.node, "lacks the same") for each in others],
        )
    yield from map(undecided, facts.shortfalls.doubts)
    yield from _missing_members(facts, spec)
    yield from misshapen(facts, spec)


def _missing_members(facts: Facts, spec: Spec) -> Iterator[Report]:
    for name, error in spec.errors.items():
        for refusal in facts.refusals.without_data(error):
            keys = [f"`data.{key}`" for key in refusal.missing]
            yield Report(
                at=(refusal.node, ""),
                severity=Severity.ERROR,
                message=(
                    f'This "{error.title}" error has no {listed(keys, "or")}, which {spec.name} '
                    "requires, so a client cannot tell what to send instead."
                ),
                advice=f"Add {listed(keys)}.",
                rule=name,
                cite=error.cite,
            )
    for key, rule in spec.values.items():
        for misfit in facts.values.bare(key, rule):
            members = listed((f"`{each}`" for each in rule.needs[str(misfit.value)]), "or")
            yield Report(
                at=(misfit.node, ""),
                severity=Severity.ERROR,
                message=(
                    f"This `{misfit.value}` result has no {members}, so a client of {spec.name} "
                    "has nothing to go on with."
                ),
                advice=f"Add {members}.",
                rule=key,
                cite=rule.cite,
            )


def removed_feature(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A method, header, field or SDK call is used that the revision removed."""
    yield from old_forms(facts, spec)
    yield from gone_with_features(facts, spec)
    for name, feature in spec.features.items():
        groups: dict[Severity, list[FeatureUse]] = defaultdict(list)
        for use in () if feature.removable else facts.features.uses(name, feature):
            exposed = Severity.WARNING if use.is_mild else Severity.ERROR
            on_lane = exposed if use.lane is Lane.MODERN else Severity.NOTE
            groups[on_lane if facts.era.can_be_modern else Severity.WARNING].append(use)
        for severity, uses in groups.items():
            outcome = {
                Severity.ERROR: "modern peers reach this use and it fails for them",
                Severity.WARNING: "this stops working when the project moves to that revision",
                Severity.NOTE: "this is right only as long as older peers alone reach it",
            }[severity]
            if severity is Severity.WARNING and facts.era.can_be_modern:
                outcome = "with no other way, this fails for peers that have no older revision"
            is_undecided = severity is Severity.NOTE and any(use.lane is None for use in uses)
            message = f"{spec.name} removed {feature.title} (`{uses[0].name}`); {outcome}."
            yield _feature_report(name, feature, uses, severity, message, is_undecided)


def deprecated_feature(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A feature is still valid, but may be removed."""
    for name, feature in spec.features.items():
        if feature.removable and (uses := facts.features.uses(name, feature)):
            message = (
                f"{spec.name} deprecates {feature.title} (`{uses[0].name}`); the earliest removal "
                f"is {feature.removable}."
            )
            yield _feature_report(name, feature, uses, Severity.NOTE, message)


def missing_requirement(facts: Facts, spec: Spec) -> Iterator[Report]:
    """The revision requires something that the project provably lacks."""
    for name, rule in spec.requirements.items():
        for lack in facts.requirements.lacks(rule):
            needs = listed(f"`{each}`" for each in lack.names or [rule.needs])
            absence, advice = _ABSENCES[rule.kind]
            severity = Severity.ERROR if rule.kind == "served" else Severity.WARNING
            yield Report(
                at=(lack.node, ""),
                severity=Severity.NOTE if lack.doubt else severity,
                message=f"{absence} {needs}, which {spec.name} requires: {rule.otherwise}.",
                advice=(rule.instead or f"{advice} {needs}.")
                + f" This is not certain: {lack.doubt}." * bool(lack.doubt),
                is_undecided=bool(lack.doubt),
                rule=name,
                cite=rule.cite,
                related=[(each, "sent on here") for each in lack.senders],
            )


def _draft_story(use: DraftUse, rule: Provisional, spec: Spec) -> tuple[str, str]:
    if rule.kind == "required":
        message = (
            f"{spec.name} peers may leave out {use.was}, but this code demands it, as the draft "
            "did, and refuses them."
        )
        return message, "Make it optional."
    old, new = draft_change(rule, use.was)
    if use.is_beside_released:
        return f"{old} comes from a draft, and is kept beside {new}.", ""
    if use.action == "sends":
        return (
            f"This code sends {old}, as a draft did, but {spec.name} peers know only {new}.",
            f"Send {new}.",
        )
    message = (
        f"{spec.name} peers send {new}, but this code expects {old}, as in a draft, and will not "
        "find it."
    )
    return message, f"Read {new} first."


def draft_change(rule: Provisional, was: str) -> tuple[str, str]:
    """The old form and the released one, in words."""
    if rule.kind == "field":
        return f"`{was}` at the top of the `{rule.under}` result", f'the metadata key "{rule.now}"'
    return f'"{was}"', f'"{rule.now}"'


def _feature_report(
    name: str,
    feature: Feature,
    uses: list[FeatureUse],
    severity: Severity,
    message: str,
    is_undecided: bool = False,
) -> Report:
    return Report(
        at=(uses[0].node, "deprecated" if feature.removable else "removed"),
        severity=severity,
        message=message,
        advice=(uses[0].is_served and feature.instead_in_server) or feature.instead,
        rule=name,
        cite=feature.cite,
        repeats=[(use.node, "also used here") for use in uses[1:]],
        subject=severity,
        is_undecided=is_undecided,
    )
