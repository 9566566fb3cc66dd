"""Turns what a check found, in terms of nodes, into a finding in terms of places."""

from collections.abc import Iterable

from msgspec import Struct

from auditor.base.finding import Citation, Edit, Finding, Place, Severity
from auditor.base.source import Source
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.workspace.modules import Modules

Label = tuple[ir.Syntax, str]


class Report(Struct, frozen=True, kw_only=True):
    at: Label | Place
    severity: Severity
    message: str
    advice: str = ""
    rule: str = ""
    cite: str = ""
    related: Iterable[Label] = ()
    edits: Iterable[Edit] = ()
    subject: object = ""
    """What is at fault, such as a code's value. With the enclosing names, it identifies it."""


def to_finding(report: Report, check: str, modules: Modules, spec: Spec) -> Finding:
    def place(label: Label) -> Place:
        return place_of(label[0], modules, label[1])

    primary = report.at if isinstance(report.at, Place) else place(report.at)
    related = {(each.path, each.line, each.column): each for each in map(place, report.related)}
    related.pop((primary.path, primary.line, primary.column), None)
    labels = list(dict.fromkeys(each.message for each in related.values()))
    owners = [] if isinstance(report.at, Place) else _owners(report.at[0])
    return Finding(
        check=check,
        rule=report.rule or check,
        severity=report.severity,
        message=report.message,
        advice=report.advice,
        place=primary,
        related=tuple(
            sorted(related.values(), key=lambda each: (labels.index(each.message), each))
        ),
        cite=citation(report.cite, spec) if report.cite else None,
        _edits=tuple(dict.fromkeys(report.edits)),
        fingerprint=repr((check, report.rule, primary.path, owners, str(report.subject))),
    )


def place_of(node: ir.Syntax, modules: Modules, message: str = "") -> Place:
    return place_in(modules.of(node).source, node.start, node.end, message)


def place_in(source: Source, start: int, end: int, message: str = "") -> Place:
    (line, column), (end_line, end_column) = source.position(start), source.position(end)
    return Place(
        path=source.path,
        line=line,
        column=column,
        end_line=end_line,
        end_column=end_column,
        message=message,
        excerpt=source.lines[line - 1],
    )


def citation(item: str, spec: Spec) -> Citation:
    return Citation(
        item=item,
        title=spec.item_title(item),
        url=spec.url and spec.url + spec.changelog[item].page,
    )


def _owners(node: ir.Syntax) -> list[str]:
    """The definitions around the node. A local variable is too easily renamed to be one."""
    return [
        each.name
        for _, each in ir.ancestry(node)
        if isinstance(each, ir.Function | ir.Class)
        or (isinstance(each, ir.Bind) and each.name.isupper())
    ]
