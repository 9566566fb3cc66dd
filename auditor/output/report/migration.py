"""The migration list: for each role, what to add, and then what to remove."""

from collections.abc import Sequence
from urllib.parse import urljoin

from msgspec import Struct

from auditor.auditing.inquiry import Inquiry
from auditor.auditing.reporter import place_of
from auditor.base.finding import Finding, Place, Severity
from auditor.base.words import listed

_TRANSPORTS = {"stdio": "stdio", "http": "HTTP"}


class Row(Struct, frozen=True):
    place: Place
    text: str
    url: str


class Stage(Struct, frozen=True):
    title: str
    rows: Sequence[Row]


def migration_stages(inquiry: Inquiry, findings: Sequence[Finding]) -> list[Stage]:
    facts, spec = inquiry.facts, inquiry.spec
    tasks, stages = list(facts.migration.tasks()), []
    for part in dict.fromkeys(each.part for each in tasks):
        over = [name for each, name in _TRANSPORTS.items() if each in part.transports]
        rows = [
            Row(place_of(each.node, facts.modules), each.step.do, urljoin(spec.url, each.step.page))
            for each in tasks
            if each.part is part
        ]
        stages.append(
            Stage(f"Add, as a {part.role}" + (f" over {listed(over)}" if over else ""), rows)
        )
    removals = [
        Row(each.place, f"Remove {spec.removals[each.rule].title}. {each.advice}", each.cite.url)
        for each in findings
        if each.check == "removed-feature" and each.severity > Severity.NOTE and each.cite
    ]
    if stages and removals:
        stages.append(Stage("Then remove, or keep for older peers alone", removals))
    return stages
