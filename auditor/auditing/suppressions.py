"""Comments that silence findings: `# spec-auditor: ignore[check, ...] reason`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from auditor.auditing.identity import outside
from auditor.auditing.selection import Selection, unknown
from auditor.base.errors import UnreadableError
from auditor.base.finding import Finding, Place, Severity
from auditor.base.source import Source
from auditor.checks import UNUSED_SUPPRESSION
from auditor.checks.report import Report
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.syntax.navigation import walk
from auditor.workspace.modules import Modules

_COMMENT = re.compile(
    r"(?:#|//|/?\*)[ \t]*spec-auditor:[ \t]*(?:ignore(-file)?[ \t]*\[([^]\n]*)\]|\S*)"
)
_NO_CODE = re.compile(r"\s*(?:#(?!\w+ ?[=(:;]).*|//.*|(?:/\*|\*[ /])(?!.*\*/\s*\S).*)?")


class Suppression(Struct, frozen=True):
    place: Place
    name: str
    """A check, or a check and a rule. Empty where the comment is malformed."""
    first: int
    last: int
    """The lines that it covers."""

    def covers(self, finding: Finding) -> bool:
        places = (finding.place, *finding._uses) if finding._is_repeated else (finding.place,)
        return self.name in (finding.check, f"{finding.check}:{finding.rule}") and any(
            each.path == self.place.path and self.first <= each.line <= self.last for each in places
        )


def unsuppressed(finding: Finding, comments: Iterable[Suppression]) -> Finding | None:
    """A comment on a cause covers all its uses, and one on a use those of its own file."""
    files = {each.place.path for each in comments if each.covers(finding)}
    return None if files and not finding._is_repeated else outside(finding, files)


def find_suppressions(modules: Modules, sources: Iterable[Source]) -> list[Suppression]:
    found: list[Suppression] = []
    for source in (*sources, *modules.inventory.manifests.values()):
        if b"spec-auditor:" in source.searchable and not source.path.endswith((".json", ".jsonl")):
            with suppress(UnreadableError):  # reported by its own check, where it matters
                loaded = modules.load([source]) if source.is_code else []
                found += _read(source, loaded[0].tree if loaded else None)
    return found


def unused(
    suppressions: Iterable[Suppression],
    selection: Selection,
    specs: Sequence[Spec],
    unjudged: Sequence[Spec],
) -> Iterator[Report]:
    """An ignore comment matches nothing.

    One for a check that did not run is left alone, and so is one that may be for a protocol which
    is spoken but `unjudged`.
    """
    for each in suppressions:
        check, _, rule = each.name.partition(":")
        is_judged = check != UNUSED_SUPPRESSION and selection.covers(check, rule)
        is_judged &= all(unknown(each.name, [spec]) for spec in unjudged)
        if not each.name:
            cause = "it should read `spec-auditor: ignore[check] reason`"
        elif fault := unknown(each.name, specs):
            cause = f"there is no {fault}"
        elif is_judged:
            cause = f"`{each.name}` finds nothing here"
        else:
            continue
        yield Report(
            at=each.place,
            severity=Severity.WARNING,
            message=f"This comment suppresses nothing: {cause}{'' if cause.endswith('?') else '.'}",
            advice="Remove it, or put it on the line that a finding points at.",
            subject=each.name,
        )


def _read(source: Source, tree: ir.File | None) -> Iterator[Suppression]:
    commented = {source.position(start)[0]: start for start in (tree.comments if tree else ())}
    for match in _COMMENT.finditer(source.text):
        place = source.place(match.start(), match.end())
        is_in_string = tree and commented.get(place.line, match.end()) > match.start()
        if is_in_string:
            continue
        lines = range(1, len(source.lines) + 1)
        if not match[1]:
            code = (
                at for at in lines[place.line - 1 :] if not _NO_CODE.fullmatch(source.lines[at - 1])
            )
            line = next(code, place.line)
            lines = _statement_at(line, tree.body, source) if tree else range(line, line + 1)
        for check in (match[2] or "").replace(",", " ").split() or [""]:
            yield Suppression(place, check, lines.start, lines.stop - 1)


def _statement_at(line: int, block: Sequence[ir.Syntax], source: Source) -> range:
    """The lines of a simple statement, of a compound one's head, or of a whole definition."""

    def span(node: ir.Syntax) -> range:
        first = min(each.start for each in (node, *getattr(node, "decorators", ())))
        return range(source.position(first)[0], source.position(node.end)[0] + 1)

    for node in block:
        whole = span(node)
        if line not in whole:
            continue
        match node:
            case ir.Function(body=body) | ir.Class(body=body):
                is_head = not body or line < span(body[0])[0] or line == span(node)[0]
                return whole if is_head else _statement_at(line, body, source)
            case ir.Branch(is_expression=False, then=then) if line <= span(node.test)[-1] or (
                then and line < span(then[0])[0]
            ):
                return range(whole[0], max(span(node.test)[-1], line) + 1)
            case ir.Branch() | ir.Try() | ir.Loop(is_expression=False) | ir.Handler():
                return _statement_at(line, node.children(), source)
        for each in walk(node):  # for a callback, whose statements are its own
            if isinstance(each, ir.Function | ir.Handler) and line in span(each)[1:-1]:
                return _statement_at(line, each.body, source)
        return whole
    return range(line, line + 1)
