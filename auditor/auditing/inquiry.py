"""The audit of one project against one protocol."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from msgspec import Struct

from auditor.auditing.reporter import to_finding
from auditor.base.dependencies import Dependency
from auditor.base.finding import Finding, Severity
from auditor.checks import CHECKS
from auditor.facts import Facts
from auditor.facts.context.era import Era
from auditor.spec.model import Spec
from auditor.workspace.modules import Modules


class Standpoint(Struct, frozen=True):
    """What an inquiry tells of the project, beside its findings."""

    spec: Spec
    era: Era
    sdks: list[Dependency]
    steps: int
    """How many its migration has."""


class Inquiry:
    def __init__(
        self, modules: Modules, spec: Spec, speaks: Sequence[str], checks: Collection[str]
    ) -> None:
        self.spec, self._checks = spec, checks
        self.facts = Facts(modules, spec, speaks)

    @cached_property
    def found(self) -> list[Finding]:
        found = (
            to_finding(report, name, self.facts.modules, self.spec)
            for name, check in CHECKS.items()
            if name in self._checks
            for report in check(self.facts, self.spec)
        )
        return list(dict.fromkeys(found))

    @property
    def standpoint(self) -> Standpoint:
        facts = self.facts
        steps = sum(1 for _ in facts.migration.tasks())
        return Standpoint(self.spec, facts.era, facts.releases.declared, steps)

    @property
    def is_idle(self) -> bool:
        """The protocol's name or strings are there by chance."""
        faults = (each for each in self.found if not each._is_aside)
        return self.facts.era.name == "none" and all(f.severity is Severity.NOTE for f in faults)


def pooled(inquiries: Iterable[Inquiry]) -> Iterator[Finding]:
    """What any protocol would say of a place is said once, by the one that it belongs to."""

    def spot(finding: Finding) -> tuple[str, int, int]:
        return finding.place.path, finding.place.line, finding.place.column

    found = [each for inquiry in inquiries for each in inquiry.found]
    ranked = sorted(found, key=lambda each: each._is_aside)
    speakers = {spot(each): each.protocol for each in reversed(ranked)}
    return (each for each in found if not each._is_aside or speakers[spot(each)] == each.protocol)
