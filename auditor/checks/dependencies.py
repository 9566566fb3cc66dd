"""The check on the SDK releases that a project asks for."""

from collections.abc import Iterator

from auditor.base.dependencies import Dependency, Need, releases
from auditor.base.finding import Severity
from auditor.base.words import listed
from auditor.checks.report import Report
from auditor.checks.sdk import open_ranges
from auditor.facts import Facts
from auditor.spec.model import Spec


def stale_dependency(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A declared SDK range cannot speak the revision, or holds only releases with draft values."""
    yield from open_ranges(facts, spec)
    reported = set()  # one line may serve several installs; those that need it come first
    for wanted in (*facts.releases.declared, *facts.releases.locked):
        sdk = spec.sdks[wanted.name]
        message = _cannot_start(wanted, facts, spec) or _too_old(wanted, spec)
        if message and (key := (wanted.source.path, wanted.start, wanted.text)) not in reported:
            reported.add(key)
            is_minor = wanted.is_optional or _has_successor(wanted, facts, spec)
            yield Report(
                at=wanted.place(),
                severity=Severity.NOTE if is_minor else Severity.WARNING,
                message=message,
                advice=_way_forward(wanted.name, spec),
                rule=wanted.name,
                cite=sdk.cite,
            )


def _has_successor(wanted: Dependency, facts: Facts, spec: Spec) -> bool:
    """The old package may then be kept for older peers, or for a library that needs it."""
    needed = {each.name for each in facts.releases.declared if each.need is not Need.DEVELOPMENT}
    return not needed.isdisjoint(spec.sdks[wanted.name].successors)


def _way_forward(name: str, spec: Spec) -> str:
    sdks = {each: spec.sdks[each] for each in spec.sdks[name].successors or [name]}
    options = (f"{each} {sdk.final_from or sdk.speaks_from}" for each, sdk in sdks.items())
    return f"Move to {listed(options, 'or')}{',' * (len(sdks) > 1)} or later."


def _too_old(wanted: Dependency, spec: Spec) -> str:
    """A lock on an older major is the lock's purpose, so only one on a draft is a fault."""
    sdk, versions = spec.sdks[wanted.name], wanted.versions
    assert versions is not None
    is_locked = wanted.need is Need.LOCKED
    if is_locked and versions.is_disjoint(sdk.new_releases):
        return ""
    if sdk.successors or versions.is_disjoint(releases(f">={sdk.speaks_from}")):
        return (
            f"No release in `{wanted.text}` speaks {spec.name}, so peers that have no older "
            "revision cannot connect through it."
        )
    if sdk.final_from and versions.is_disjoint(releases(f">={sdk.final_from}")):
        subject = "The locked release" if is_locked else "Every release in"
        speaking = "" if is_locked else f" that speaks {spec.name}"
        return (
            f"{subject} `{wanted.text}`{speaking} has values from before {spec.revision} was "
            "final, which released peers do not share."
        )
    return ""


def _cannot_start(wanted: Dependency, facts: Facts, spec: Spec) -> str:
    sdk, versions = spec.sdks[wanted.name], wanted.versions
    assert versions is not None
    is_uncapped = sdk.uncapped and versions.is_subset(releases(sdk.uncapped))
    if not is_uncapped or versions.is_empty or wanted.need is Need.LOCKED:
        return ""
    beside = [
        each
        for each in facts.releases.declared
        if each.home == wanted.home and (not each.is_optional or each.group == wanted.group)
    ]
    for needed in sdk.needs:
        new = spec.sdks[needed].new_releases
        ranges = (each.versions for each in beside if each.name == needed)
        if not any(each and each.is_disjoint(new) for each in ranges):
            return (
                f"`{wanted.text}` sets no cap on {needed}, so a fresh install gets a release of "
                f"{needed} on which {wanted.name} cannot be imported."
            )
    return ""
