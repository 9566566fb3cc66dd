"""The audit of one project, up to what the checks find."""

from functools import cached_property
from pathlib import Path

from auditor.auditing.identity import outside
from auditor.auditing.reporter import to_finding
from auditor.auditing.selection import Selection
from auditor.auditing.suppressions import Suppression, find_suppressions
from auditor.base.errors import AuditError
from auditor.base.finding import Finding, Severity
from auditor.base.toml import suggestion
from auditor.checks import CHECKS
from auditor.facts import Facts
from auditor.facts.context.era import is_spoken_in_code
from auditor.spec.loader import shipped
from auditor.spec.model import Spec
from auditor.workspace.discovery.targets import Target
from auditor.workspace.inventory import Inventory
from auditor.workspace.modules import Modules
from auditor.workspace.parsing.trees import Trees


class Job:
    """Paths count from the project's folder."""

    def __init__(self, target: Target, inventory: Inventory, spec: Spec, trees: Trees) -> None:
        self.target, self.inventory, self._trees = target, inventory, trees
        self.project, self.whole = inventory.own.project, inventory.own.whole
        self.settings, self.language = self.project.settings, self.project.front_end.language
        self.spec = spec.for_registry(self.language.registry)
        self.selection = Selection(self.settings.select, self.settings.ignore, spec)
        _refuse_unknown_eras(self.settings.speaks, spec)

    @property
    def root(self) -> Path:
        return (self.target.files.root or Path()) / self.project.folder

    @property
    def is_editable(self) -> bool:
        return bool(self.target.files.root) and not self.project.is_installed

    def covers(self, path: str) -> bool:
        """Whether it lies under the paths that were named."""
        return self.target.covers(self.whole(path))

    @cached_property
    def is_named(self) -> bool:
        own = self.inventory.own
        return any(map(self.covers, (*own.sources, *self.inventory.manifests, *own.problems)))

    @property
    def is_needed(self) -> bool:
        """Whether one of its findings could have a place under the paths that were named."""
        return self.is_named or any(map(self.covers, self.inventory.sources))

    @cached_property
    def facts(self) -> Facts:
        modules = Modules(self.inventory, self._trees, self.spec.signs)
        return Facts(modules, self.spec, self.settings.speaks)

    @cached_property
    def found(self) -> list[Finding]:
        found = dict.fromkeys(
            to_finding(report, name, self.facts.modules, self.spec)
            for name, check in CHECKS.items()
            if name in self.selection.checks
            for report in check(self.facts, self.spec)
        )
        own = filter(None, map(self._own_part, found))
        return [each for each in own if self.selection.has(each.check, each.rule)]

    def _own_part(self, finding: Finding) -> Finding | None:
        """That its tests bear on a fault in borrowed code does not make the fault its own."""
        borrowed, tests = self.inventory.borrowed, self.inventory.tests
        if finding._is_repeated:
            return outside(finding, borrowed, is_accepted=False)
        causes = (each for each in finding.related if each.path not in tests)
        return finding if any(p.path not in borrowed for p in (finding.place, *causes)) else None

    @cached_property
    def comments(self) -> list[Suppression]:
        return find_suppressions(self.facts.modules)

    @property
    def speaks(self) -> bool:
        has_error = any(each.severity is Severity.ERROR for each in self.found)
        return has_error or is_spoken_in_code(self.facts.modules, self.spec, self.facts.protocols)


def _refuse_unknown_eras(speaks: tuple[str, ...], spec: Spec) -> None:
    known = [*dict.fromkeys((spec.revision, *spec.legacy.versions, *shipped(), "legacy", "modern"))]
    for name in speaks:
        if name not in known:
            raise AuditError(f"unknown revision in `speaks`: `{name}`{suggestion(name, known)}")
