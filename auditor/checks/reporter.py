"""Turns what a check found, in terms of nodes, into a finding in terms of places."""

from collections.abc import Iterable
from dataclasses import dataclass

from auditor import ir
from auditor.finding import Citation, Finding, Place, Severity
from auditor.program.modules import Modules
from auditor.source import Source
from auditor.spec.model import Spec

Label = tuple[ir.Syntax, str]


@dataclass(frozen=True, kw_only=True)
class Report:
    at: Label | Place
    severity: Severity
    message: str
    advice: str = ""
    rule: str = ""
    cite: str = ""
    related: Iterable[Label] = ()
    subject: object = ""
    """What is at fault, such as a code's value. With the enclosing names, it identifies it."""


def to_finding(report: Report, check: str, modules: Modules, spec: Spec) -> Finding:
    def place(label: Label) -> Place:
        node, message = label
        return place_in(modules.of(node).source, node.start, node.end, message)

    primary = report.at if isinstance(report.at, Place) else place(report.at)
    related = {(each.path, each.line, each.column): each for each in map(place, report.related)}
    related.pop((primary.path, primary.line, primary.column), None)
    owners = [] if isinstance(report.at, Place) else _owners(report.at[0])
    return Finding(
        check=check,
        rule=report.rule or check,
        severity=report.severity,
        message=report.message,
        advice=report.advice,
        place=primary,
        related=tuple(related.values()),
        cite=citation(report.cite, spec) if report.cite else None,
        fingerprint=repr((check, report.rule, primary.path, owners, str(report.subject))),
    )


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
        item=item, title=spec.item_title(item), url=spec.url + spec.changelog[item].page
    )


def _owners(node: ir.Syntax) -> list[str]:
    named = (each for _, each in ir.ancestry(node) if isinstance(each, ir.Function | ir.Class))
    return [each.name for each in named]
