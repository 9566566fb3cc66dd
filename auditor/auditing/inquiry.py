"""The audit of one project against one protocol."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property

from auditor.auditing.digests import Standpoint
from auditor.auditing.reporter import to_finding
from auditor.base.finding import Finding, Severity
from auditor.checks import CHECKS
from auditor.facts import Facts
from auditor.spec.model import Spec
from auditor.workspace.modules import Modules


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
        spec, declared = self.spec, facts.releases.declared
        needed = [each for each in declared if not each.is_optional] or declared
        sdks = [each.text for each in needed]
        return Standpoint(spec.protocol, spec.title, spec.revision, facts.era, sdks, steps)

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
