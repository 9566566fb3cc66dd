"""The parts of several checks that judge a renamed vocabulary, and the records that carry it."""

from collections import defaultdict
from collections.abc import Iterator

from auditor.base.finding import Severity
from auditor.base.words import listed
from auditor.checks.report import Report
from auditor.facts import Facts
from auditor.facts.context.forms import Form
from auditor.facts.dialects.leftovers import Fate
from auditor.spec.model import Spec
from auditor.spec.model.changes import Renaming

_OUTCOMES = {
    Fate.KEPT: "this is kept for older peers",
    Fate.UNKNOWN: "this is right only as long as older peers alone meet it",
    Fate.UNMOVED: "this stops working when the project moves to that revision",
    Fate.ALONE: "the project claims that revision, and this holds only for older peers",
}


def old_forms(facts: Facts, spec: Spec) -> Iterator[Report]:
    for name, rule in spec.renamed.items():
        groups: dict[Severity, list[tuple[Fate, Form]]] = defaultdict(list)
        for each in facts.leftovers.of(rule):
            groups[_severity(each.fate, each.form, rule)].append((each.fate, each.form))
        for severity, found in groups.items():
            found.sort(key=lambda pair: (-pair[0].value, pair[1].origin is not pair[1].node))
            (fate, first), forms = found[0], [form for _, form in found]
            yield Report(
                at=(first.node, "removed"),
                severity=severity,
                message=(
                    f"{spec.name} {change_of(rule, first.text)}; "
                    f"{_OUTCOMES.get(fate) or _failure(first, rule)}."
                ),
                advice=rule.instead or _advice(forms, rule),
                rule=name,
                cite=rule.cite,
                related=[(f.origin, "spelled here") for f in forms if f.origin is not f.node],
                repeats=[(each.node, "also used here") for each in forms[1:]],
                subject=severity,
                is_undecided=fate is Fate.UNKNOWN,
            )


def change_of(rule: Renaming, old: str) -> str:
    spelled = f'`{rule.under}: "{old}"`' if rule.under else f"`{old}`"
    if rule.kind == "tag" or not rule.to[old]:
        return f"removed {rule.title} ({spelled})"
    return f"replaced {rule.title} ({spelled} is now `{rule.to[old]}`)"


def _severity(fate: Fate, form: Form, rule: Renaming) -> Severity:
    if fate in (Fate.KEPT, Fate.UNKNOWN):
        return Severity.NOTE
    is_ignored = rule.is_mild or (rule.kind == "tag" and form.action != "read")
    return Severity.ERROR if fate is Fate.MET and not is_ignored else Severity.WARNING


def _failure(form: Form, rule: Renaming) -> str:
    if form.action == "read":
        return "modern peers never send what this code looks for"
    if form.action == "declared":
        return "this model does not fit what modern peers send and expect"
    if rule.kind in ("key", "header", "path"):
        return "modern peers do not look for it"
    is_ignored = rule.kind == "tag"
    return f"modern peers are sent this, and {'ignore or refuse' if is_ignored else 'refuse'} it"


def _advice(forms: list[Form], rule: Renaming) -> str:
    new = [f"`{each}`" for each in dict.fromkeys(rule.to[form.text] for form in forms) if each]
    return f"Use {listed(new)} with modern peers." if new else ""


def missing_versions(facts: Facts, spec: Spec) -> Iterator[Report]:
    rules, found = spec.version, facts.version_header.lacking()
    for stated in dict.fromkeys(each.stated for each in found) if rules else ():
        assert rules
        first, *others = (each for each in found if each.stated == stated)
        fault = f"has {stated} in {rules.header}" if stated else f"has no {rules.header} header"
        taken = stated or rules.absent
        outcome = f"takes it for {taken} and refuses the method" if taken else "refuses it"
        yield Report(
            at=(first.node, ""),
            severity=Severity.ERROR,
            message=f"This `{first.method}` request {fault}, so a server of {spec.name} {outcome}.",
            advice=f"Send `{rules.header}: {spec.revision}`.",
            rule="version-header",
            cite=rules.cite,
            related=[(first.headers, "sent here")] if first.headers else [],
            repeats=[(each.node, "has the same fault") for each in others],
            subject=stated,
        )


def mismatches(facts: Facts, spec: Spec) -> Iterator[Report]:
    for name, claim in spec.claims.items():
        found = list(facts.mismatches.false_claims(claim))
        for method in dict.fromkeys(each.method for each in found):
            first, *others = (each for each in found if each.method == method)
            yield Report(
                at=(first.node, f"clients choose {first.version}"),
                severity=Severity.ERROR,
                message=(
                    f"This declares {spec.title} {first.version}, so clients send `{method}`, "
                    "which nothing in this project answers."
                ),
                advice=f"Answer `{method}`, or declare only the version that is served.",
                rule=name,
                cite=claim.cite,
                related=[(first.server, "only the other version is served")],
                repeats=[(each.node, "also declared here") for each in others],
                subject=first.version,
            )
    for each in {each.content.node: each for each in facts.mismatches.misreadings()}.values():
        request, content = each.request, each.content
        fault = "looks only for" if content.action == "read" else "answers with"
        yield Report(
            at=(request.node, "an older revision's method"),
            severity=Severity.ERROR,
            message=(
                f"An exchange that begins with `{request.text}` has the older revision's content, "
                f"but this code {fault} `{content.text}`, which only {spec.name} has."
            ),
            advice=f"Move the whole exchange to {spec.name}, or keep to the old forms in it.",
            rule="mixed-exchange",
            cite=each.rule.cite,
            related=[(content.node, f"only in {spec.name}")],
            subject=request.text,
        )


def misshapen(facts: Facts, spec: Spec) -> Iterator[Report]:
    for name, kind in spec.records.items():
        found = list(facts.shapes.incomplete(kind))
        for missing in dict.fromkeys(each.missing for each in found):
            first, *others = (each.node for each in found if each.missing == missing)
            keys = [f"`{key}`" for key in missing]
            yield Report(
                at=(first, ""),
                severity=Severity.ERROR,
                message=(
                    f"This {kind.title} has no {listed(keys, 'or')}, which {spec.name} requires, "
                    "so a modern peer refuses it or takes it for an older revision's."
                ),
                advice=f"Add {listed(keys)}.",
                rule=name,
                cite=kind.cite,
                repeats=[(each, "lacks the same") for each in others],
                subject=missing,
            )
    for method, wrapper in spec.wrappers.items():
        for each in facts.shapes.unwrapped(method, wrapper):
            bare = spec.records[wrapper.one_of[each.key]].title
            members = listed((f"`{key}`" for key in wrapper.one_of), "or")
            yield Report(
                at=(each.node, "not wrapped"),
                severity=Severity.ERROR,
                message=(
                    f"This `{method}` result is a bare {bare}, but a client of {spec.name} looks "
                    f"for {members} in it, and finds nothing."
                ),
                advice=f"Put it under `{each.key}`.",
                rule=method,
                cite=wrapper.cite,
                related=[(each.served, "served here"), (each.made, "made here")],
            )
        for other in wrapper.bare_in:
            for each in facts.shapes.overwrapped(other, wrapper):
                bare = spec.records[wrapper.one_of[each.key]].title
                yield Report(
                    at=(each.node, "wrapped"),
                    severity=Severity.ERROR,
                    message=(
                        f"This `{other}` result has its {bare} under `{each.key}`, but a client of "
                        f"{spec.name} takes the result itself for the {bare}, and finds no field."
                    ),
                    advice=f"Answer with the bare {bare}. `{method}` is what wraps it.",
                    rule=other,
                    cite=wrapper.cite,
                    related=[(each.served, "served here"), (each.made, "made here")],
                )
