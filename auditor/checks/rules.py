"""The rules under which each check reports, with a sentence on each."""

from msgspec import Struct

from auditor.base.words import listed
from auditor.checks.revision import draft_change
from auditor.checks.values import allowed_by
from auditor.spec.model import Spec
from auditor.spec.sdk.catalog import load_catalog


class Gist(Struct, frozen=True):
    text: str
    cite: str = ""


def rules_of(check: str, spec: Spec) -> dict[str, Gist]:
    """What a check reports under no rule of its own goes by the check's name."""
    return {check: Gist("")} | _rules_of(check, spec)


def _rules_of(check: str, spec: Spec) -> dict[str, Gist]:
    header = spec.headers.cite if spec.headers else ""
    version = spec.version.cite if spec.version else ""
    match check:
        case "stale-error-code" | "hardcoded-error-code":
            return _errors(spec)
        case "tautological-test" | "stale-fixture":
            return _errors(spec) | _drafts(spec)
        case "provisional-value":
            return _drafts(spec)
        case "unsafe-fallback" if rules := spec.negotiation:
            return {
                rules.rejection: Gist(
                    "A version rejection is no sign of a legacy server.", rules.cite
                ),
                "silence": Gist(
                    "On stdio, no answer to the probe means a legacy server.", rules.cite
                ),
            }
        case "incomplete-envelope":
            return {
                "accept": Gist("A request accepts every kind of response.", header),
                "name-encoding": Gist("A name that is not plain ASCII is wrapped.", header),
                "forwarded-headers": Gist("A proxy passes on the routing headers.", header),
                "version-header": Gist("A request states its version.", version),
            }
        case "wrong-lane":
            return {
                "lane-choice": Gist("The version header alone makes a request modern.", header),
                "mixed-exchange": Gist("An old method's exchange has old content.", version),
            } | {
                name: Gist(f"The version under `{each.key}` must be served.", each.cite)
                for name, each in spec.claims.items()
            }
        case "missing-result-field":
            return (
                _errors(spec)
                | _values(spec)
                | _shapes(spec)
                | {
                    method: Gist(
                        f"The result of `{method}` has {listed(each.required)}.", each.cite
                    )
                    for method, each in spec.results.items()
                }
            )
        case "invalid-wire-value":
            pairs = [f"{each.status} with {code}" for code, each in spec.statuses.items()]
            statuses = {"http-status": Gist(f"Over HTTP, send {listed(pairs)}.")} if pairs else {}
            return _values(spec) | statuses
        case "removed-feature" | "deprecated-feature":
            verb = "removed" if check == "removed-feature" else "deprecates"
            return {
                name: Gist(f"{spec.name} {verb} {each.title}. {each.instead}", each.cite)
                for name, each in spec.features.items()
                if bool(each.removable) == (verb != "removed")
            } | (_renamings(spec) if verb == "removed" else {})
        case "missing-requirement":
            return {
                name: Gist(f"Without `{each.needs}`, {each.otherwise}. {each.instead}", each.cite)
                for name, each in spec.requirements.items()
            }
        case "stale-dependency":
            return {
                name: Gist(
                    f"{name} speaks {spec.name} from {each.speaks_from} on."
                    if each.speaks_from
                    else f"{name} never speaks {spec.name}; {listed(each.successors)} replace it.",
                    each.cite,
                )
                for name, each in spec.sdks.items()
            }
        case "stale-sdk-use":
            return {
                release.rule_name(row): Gist(f"It breaks on {release.title}; see {release.guide}")
                for release in load_catalog(spec, spec.sdks, ()).releases
                for row in release.breaks
            }
    return {}


def _renamings(spec: Spec) -> dict[str, Gist]:
    found = {}
    for name, rule in spec.renamed.items():
        pairs = [f"`{old}` is `{new}`" for old, new in rule.to.items() if new and new != old]
        detail = rule.instead or (f"Now {listed(pairs)}." if pairs else "")
        found[name] = Gist(f"{spec.name} no longer has {rule.title}. {detail}", rule.cite)
    return found


def _shapes(spec: Spec) -> dict[str, Gist]:
    found = {
        name: Gist(f"Each {each.title} has {listed(each.required)}.", each.cite)
        for name, each in spec.records.items()
        if each.required
    }
    for method, each in spec.wrappers.items():
        members = listed(each.one_of, "or")
        found[method] = Gist(f"The result of `{method}` has {members}.", each.cite)
        found |= {m: Gist(f"The result of `{m}` has no wrapper.", each.cite) for m in each.bare_in}
    return found


def _errors(spec: Spec) -> dict[str, Gist]:
    return {
        name: Gist(f'"{each.title}" is {each.code or "retired"} in {spec.name}.', each.cite)
        for name, each in spec.errors.items()
    }


def _drafts(spec: Spec) -> dict[str, Gist]:
    found = {}
    for name, each in spec.provisional.items():
        old, new = draft_change(each, listed(each.was[:1]))
        text = f"A draft had {old}, where {spec.name} has {new}."
        found[name] = Gist(text if each.now else f"{old} has become optional.", each.cite)
    return found


def _values(spec: Spec) -> dict[str, Gist]:
    return {k: Gist(f"`{k}` is {allowed_by(each)}.", each.cite) for k, each in spec.values.items()}
