"""Turns what a check found, in terms of nodes, into a finding in terms of places."""

from itertools import chain

from auditor.base.finding import Citation, Finding, Identity, Place
from auditor.checks.report import Label, Report
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.workspace.modules import Modules


def to_finding(report: Report, check: str, modules: Modules, spec: Spec) -> Finding:
    def place(label: Label) -> Place:
        return place_of(label[0], modules, label[1])

    primary = report.at if isinstance(report.at, Place) else place(report.at)
    uses = list(map(place, chain(report.uses, report.repeats or ())))
    others = chain(map(place, report.related), uses)
    related = {(each.path, each.line, each.column): each for each in others}
    related.pop((primary.path, primary.line, primary.column), None)
    labels = list(dict.fromkeys(each.message for each in related.values()))
    owners = [] if isinstance(report.at, Place) else _owners(report.at[0])
    edits = [modules.language.spell(c, modules.of(c.node).source) for c in report.changes]
    return Finding(
        protocol=spec.protocol,
        check=check,
        rule=report.rule or check,
        severity=report.severity,
        message=report.message,
        advice=report.advice,
        place=primary,
        related=tuple(
            sorted(related.values(), key=lambda each: (labels.index(each.message), each))
        ),
        cite=_cited(report.cite, spec),
        _edits=tuple(dict.fromkeys(chain(*edits))) if all(edits) else (),
        _together=report.together,
        _cap=report.cap,
        _is_aside=report.is_aside,
        _is_undecided=report.is_undecided,
        _identity=Identity(report.rule, tuple(owners), str(report.subject)),
        _uses=tuple(dict.fromkeys(uses)),
        _is_repeated=report.repeats is not None,
    )


def place_of(node: ir.Syntax, modules: Modules, message: str = "") -> Place:
    return modules.of(node).source.place(node.start, node.end, message)


def citation(item: str, spec: Spec) -> Citation:
    return Citation(
        item=item,
        title=spec.item_title(item),
        url=spec.url and spec.url + spec.changelog[item].page,
    )


def _cited(source: str | Citation, spec: Spec) -> Citation | None:
    if isinstance(source, Citation):
        return source
    return citation(source, spec) if source else None


def _owners(node: ir.Syntax) -> list[str]:
    """The definitions around the node. A local variable is too easily renamed to be one."""
    return [
        each.name
        for _, each in nav.ancestry(node)
        if isinstance(each, ir.Function | ir.Class)
        or (isinstance(each, ir.Bind) and each.name.isupper())
    ]
