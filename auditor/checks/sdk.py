"""The check on uses of an SDK that one of its releases breaks."""

from collections import defaultdict
from collections.abc import Iterator
from string import Template

from auditor.base.dependencies import Dependency
from auditor.base.finding import Citation, Severity
from auditor.checks.report import Report
from auditor.facts import Facts
from auditor.facts.sdk.breaks import Breakage, Excuse, Exposure
from auditor.facts.sdk.ports import Port
from auditor.facts.sdk.search import Use
from auditor.spec.model import Spec

_STORIES = {
    "name": ("`$symbol` is gone, so this raises", "Use `$new`."),
    "member": ("`$symbol` is gone, so this raises", "Use `$new`."),
    "silent": (
        "`$symbol` is gone, so this lookup always misses, and nothing raises",
        "Use `$new`.",
    ),
    "override": ("`$owner` never calls `$name`, so this does not run", ""),
    "argument": ("`$owner` takes no `$name`, so this call raises", "Pass it as `$new`."),
    "other-argument": (
        "`$owner` has no field `$name`, so the value is dropped, and nothing raises",
        "Put it into `_meta`, or leave it out.",
    ),
    "position": ("`$owner` does not take `$name` in this place", "Pass `$name` by name."),
    "required": ("`$owner` requires `$name`, so this call raises", "Pass `$name`."),
    "generic": ("`$owner` takes fewer type arguments, so this raises", "Keep the lifespan's type."),
    "awaited": ("`$owner` is a coroutine, so this call does nothing", "Await it."),
    "caught": (
        "`$owner` raises the errors of `$new`, so this handler for those of `$name` never runs",
        "Catch those of `$new` too, and the SDK's own error for an HTTP status.",
    ),
    "package": ("`$name` is no longer installed with it, so this import fails", "Declare `$name`."),
    "key": ('the key "$name" is "$new", so this lookup misses', 'Read "$new".'),
}
_DEFAULT_STORY = ("this use of `$symbol` fails", "")
_EXCUSES = {
    Excuse.UNEVALUATED: "Only type checkers read this place.",
    Excuse.BRIDGED: "For now, the other SDK that the project imports lets such a read pass.",
    Excuse.UNSENT: "That is a fault only if it is sent to a peer.",
}


def stale_sdk_use(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A use of an SDK breaks on a release that the project admits, or will when its cap goes."""
    for breakage in (b for b in facts.breaks.found if b.rule.gone_with not in spec.features):
        first, *others = breakage.uses
        release, port = breakage.rule.release, facts.ports.of(breakage)
        effect, instead = _story(first)
        yield Report(
            at=(first.node, f"breaks on {release.title}"),
            severity=_severity(breakage),
            message=f"On {release.title}, {effect}. {_reach(breakage)}",
            advice=" ".join(filter(None, (instead, _way_out(breakage, port)))),
            rule=release.rule_name(breakage.rule.row),
            cite=Citation(
                item=release.name, title=f"{release.title}: how to port", url=release.guide
            ),
            repeats=[(each.node, "also used here") for each in others],
            changes=port.changes,
            together=port.together,
            subject=(_symbol(first), first.is_silent),
            is_undecided=breakage.exposure is not Exposure.CAPPED
            and (bool(first.doubt) or breakage.exposure is Exposure.UNDECLARED),
            cap=release.cap if breakage.exposure is Exposure.CAPPED else "",
        )


def gone_with_features(facts: Facts, spec: Spec) -> Iterator[Report]:
    """The SDK's names that went with a feature. Under an open range, the range is the error."""
    groups: dict[tuple[str, Severity], list[Breakage]] = defaultdict(list)
    for each in (b for b in facts.breaks.found if b.rule.gone_with in spec.features):
        is_certain = each.exposure is Exposure.REQUIRED and not each.is_tried
        severity = Severity.ERROR if is_certain else Severity.WARNING
        is_own = each.exposure is Exposure.REQUIRED or not _is_in_tests(each, facts)
        is_harmless = each.excuse or each.uses[0].doubt or not is_own
        groups[each.rule.gone_with, Severity.NOTE if is_harmless else severity].append(each)
    for (name, severity), found in groups.items():
        uses = [use for each in found for use in each.uses]
        uses.sort(key=lambda use: facts.modules.is_test(use.node))
        first, *others = (node for use in uses for node in facts.breaks.places_of(use))
        feature, release = spec.features[name], found[0].rule.release
        yield Report(
            at=(first, "removed"),
            severity=severity,
            message=(
                f"{release.title}, which speaks {spec.name}, removed {feature.title}: "
                f"{_story(uses[0])[0]}. {_reach(found[0])}"
            ),
            advice=feature.instead,
            rule=name,
            cite=feature.cite,
            repeats=[(each, "also used here") for each in others],
            subject=severity,
            cap=release.cap if found[0].exposure is Exposure.CAPPED else "",
        )


def open_ranges(facts: Facts, spec: Spec) -> Iterator[Report]:
    """A range admits both the release that code was written for, and one that lacks its names."""
    groups: dict[tuple[Dependency, Exposure], list[Use]] = defaultdict(list)
    for each in facts.breaks.found:
        is_open = each.exposure in (Exposure.OPEN, Exposure.LOCKED) and not each.excuse
        if is_open and each.rule.gone_with and each.admitted and not _is_in_tests(each, facts):
            groups[each.admitted.reasons[0], each.exposure] += each.uses
    for (declared, exposure), uses in groups.items():
        release, is_open = uses[0].rule.release, exposure is Exposure.OPEN
        yield Report(
            at=declared.place(),
            severity=Severity.ERROR if is_open else Severity.WARNING,
            message=(
                f"`{declared.text}` lets {'a fresh install' if is_open else 'the next lock'} get "
                f"{release.title} or later, where {_story(uses[0])[0]}."
            ),
            advice=f"Until the code is ported, the cap `{release.cap}` will do.",
            rule=declared.name,
            cite=spec.sdks[declared.name].cite,
            related=[(each.node, f"gone in {release.title}") for each in uses],
            subject=release.name,
        )


def _is_in_tests(breakage: Breakage, facts: Facts) -> bool:
    return all(facts.modules.is_test(each.node) for each in breakage.uses)


def _severity(breakage: Breakage) -> Severity:
    is_exposed = breakage.exposure not in (Exposure.CAPPED, Exposure.UNDECLARED)
    if not is_exposed or breakage.excuse or breakage.uses[0].doubt:
        return Severity.NOTE
    row = breakage.rule.row
    is_mild = row.is_mild or row.kind == "other-argument"
    return Severity.WARNING if is_mild or breakage.exposure is Exposure.LOCKED else Severity.ERROR


def _symbol(use: Use) -> str:
    rule = use.rule
    owner = rule.owner if rule.row.kind == "name" else rule.short_owner
    return f"{owner}.{use.name or rule.name}".strip(".")


def _story(use: Use) -> tuple[str, str]:
    rule, row = use.rule, use.rule.row
    new = use.path if row.kind == "name" else rule.new
    effect, instead = _STORIES.get("silent" if use.is_silent else row.kind, _DEFAULT_STORY)
    if "$new" in instead and not new:
        instead = "It has no direct successor; see the guide."
    words = {
        "symbol": _symbol(use),
        "owner": rule.short_owner,
        "name": use.name or rule.name,
        "new": new,
        "spelling": rule.new,
    }
    return (
        Template(row.effect or effect).safe_substitute(words),
        Template(row.instead or instead).safe_substitute(words),
    )


def _reach(breakage: Breakage) -> str:
    admitted, doubt = breakage.admitted, breakage.uses[0].doubt
    if breakage.rule.release.is_first and breakage.exposure is Exposure.REQUIRED:
        return f"This is not certain: {doubt}." if doubt else "That is its first final release."
    if not admitted:
        return "No manifest says which release this code gets."
    reason = admitted.reasons[0]
    declared = f"`{reason.text}` in {reason.source.path}"
    if breakage.exposure is Exposure.CAPPED:
        reach = "The declared ranges keep that release away for now."
    elif breakage.exposure is Exposure.LOCKED and admitted.lock:
        reach = (
            f"{declared} admits that release, and only {admitted.lock.source.path} keeps it away."
        )
    elif breakage.exposure is Exposure.REQUIRED:
        reach = "The declared ranges admit no older release."
    else:
        reach = f"{declared} lets a fresh install get that release or a later one."
    excuse = _EXCUSES[breakage.excuse] if breakage.excuse else ""
    return " ".join(filter(None, (reach, excuse, doubt and f"This is not certain: {doubt}.")))


def _way_out(breakage: Breakage, port: Port) -> str:
    if port.obstacle:
        return (
            f"`--fix` renames nothing until `{_symbol(port.obstacle.uses[0])}` is ported by hand."
        )
    if breakage.exposure in (Exposure.OPEN, Exposure.LOCKED) and not port.changes:
        return f"Until the code is ported, the cap `{breakage.rule.release.cap}` will do."
    return ""
