"""What `explain` says of a check or a code, and the reference page of all checks."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from auditor.auditing.reporter import citation
from auditor.base.errors import AuditError
from auditor.base.toml import suggestion
from auditor.checks.rules import Gist, rules_of
from auditor.spec.loader import load_spec
from auditor.spec.manual import Page, load_manual
from auditor.spec.model import Spec
from auditor.spec.model.codes import Error

_WIDTH = 96


def explain(topic: str, specs: Sequence[Spec]) -> str:
    """`specs` are the revisions to speak of, each protocol's newest first."""
    if re.fullmatch(
        r"-?[0-9]{1,18}", digits := topic.replace("_", "").replace("\N{MINUS SIGN}", "-")
    ):
        code = int(digits) if int(digits) in specs[0].codes.watched else -abs(int(digits))
        return "\n".join(_code(code, specs))
    manual = load_manual()
    protocols = dict.fromkeys(each.protocol for each in specs)
    newest = [next(each for each in specs if each.protocol == name) for name in protocols]
    if topic in manual:
        return "\n\n".join(_check(topic, manual[topic], newest))
    known, found = list(manual), list[str]()
    for spec in newest:
        rules = {
            f"{c}:{r}": gist for c in manual for r, gist in rules_of(c, spec).items() if r != c
        }
        known += [each.partition(":")[2] for each in rules]
        named = [each for each in rules if topic in (each, each.partition(":")[2])]
        by_gist = {rules[each]: [n for n in named if rules[n] == rules[each]] for each in named}
        found += [_rule(names, gist, spec) for gist, names in by_gist.items()]
    if not found:
        raise AuditError(f"`{topic}` is no code, check or rule{suggestion(topic, known)}")
    return "\n\n".join(found)


def reference_page() -> str:
    parts = [
        "# Checks",
        "Made from `rules/manual.toml` by `spec-auditor explain --all > docs/checks.md`.",
    ]
    manual = load_manual()
    rows = (
        f"| [{name}](#{name}) | {page.severity} | {page.summary} |" for name, page in manual.items()
    )
    parts.append("\n".join(["| Check | At worst | Reports |", "|---|---|---|", *rows]))
    spec = load_spec()
    for name, page in manual.items():
        parts += [f"## {name}", page.markdown()]
        if page.cite:
            cite = citation(page.cite, spec)
            parts.append(f"Source: [{cite.title}]({cite.url}).")
    return "\n\n".join(parts)


def _rule(names: Sequence[str], gist: Gist, spec: Spec) -> str:
    cite = citation(gist.cite, spec) if gist.cite else None
    text = textwrap.fill(gist.text, _WIDTH, break_on_hyphens=False, break_long_words=False)
    return "\n".join([*names, text, *([f"{cite.title}: {cite.url}"] if cite else [])])


def _check(name: str, page: Page, specs: Sequence[Spec]) -> Iterator[str]:
    yield textwrap.fill(f"{name} (at worst: {page.severity}). {page.summary}", _WIDTH)
    yield textwrap.fill(page.why, _WIDTH, break_on_hyphens=False)
    for title, files in (("Bad", page.bad), ("Good", page.good)):
        for path, text in files.items():
            yield f"{title} ({path}):\n\n{textwrap.indent(text, '    ').rstrip()}"
    for spec in specs:
        if rules := ", ".join(each for each in rules_of(name, spec) if each != name):
            yield textwrap.fill(f"Rules of {spec.title}: {rules}.", _WIDTH, break_on_hyphens=False)
    if page.cite:
        cite = citation(page.cite, load_spec())
        yield f"{cite.title}: {cite.url}"


def _code(code: int, specs: Sequence[Spec]) -> Iterator[str]:
    rows = [(spec.name, meaning) for spec in specs for meaning in _meanings(code, spec)]
    rows += [
        (each.title, each.codes[code])
        for name, each in specs[0].neighbours.items()
        if code in each.codes and all(name != spec.protocol for spec in specs)
    ]
    width = max(len(name) for name, _ in rows) + 2
    yield f"{code} means:"
    for name, meaning in rows:
        yield textwrap.fill(
            meaning,
            _WIDTH,
            initial_indent=f"  {name:<{width}}",
            subsequent_indent=" " * (width + 2),
            break_on_hyphens=False,
        )


def _meanings(code: int, spec: Spec) -> list[str]:
    found = [
        f"{title} (from JSON-RPC)" for title, each in spec.codes.standard.items() if each == code
    ]
    found += [_standing(code, error, spec) for error in spec.errors_numbered(code).values()]
    if not found and spec.reserves(code):
        return [f"nothing yet, but {spec.codes.reserved} is reserved and must not be sent"]
    return found or ["nothing; the specification does not define it"]


def _standing(code: int, error: Error, spec: Spec) -> str:
    if not (former := error.former(code)):
        return error.title
    ends = {"from": former.since, "until": former.until}
    span = "".join(f" {word} {day}" for word, day in ends.items() if day)
    fate = f"now {error.code}" if error.code else "now retired"
    origin = "the draft" if former.is_draft else former.source
    advice = "; do not send it, but still accept it" if former.accept else ""
    return f'"{error.title}" only in {origin}{span}, {fate}{advice} ({spec.item_title(error.cite)})'
