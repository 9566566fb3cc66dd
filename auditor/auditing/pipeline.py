"""The audit, from paths to a result."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from auditor.auditing.baseline import Entry, read_baseline
from auditor.auditing.reporter import to_finding
from auditor.auditing.selection import Selection
from auditor.auditing.suppressions import find_suppressions, unused
from auditor.base.errors import AuditError
from auditor.base.finding import Finding, Place, Result, Severity
from auditor.base.toml import suggestion
from auditor.base.words import listed
from auditor.checks import CHECK_NAMES, CHECKS, UNUSED_SUPPRESSION
from auditor.facts import Facts
from auditor.facts.context.era import Era
from auditor.facts.duties.migration import Task
from auditor.spec.loader import load_spec, shipped
from auditor.spec.model import Spec
from auditor.workspace.inventory import Inventory
from auditor.workspace.modules import Modules
from auditor.workspace.parsing.trees import Engine, Trees
from auditor.workspace.settings import Settings, read_settings
from auditor.workspace.targets import Target, find_targets

StrPath = str | os.PathLike[str]


def audit(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    revision: str | None = None,
    rules: StrPath | None = None,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    exclude: Iterable[str] = (),
    baseline: StrPath | None = None,
    allow_empty: bool = False,
    cache: bool = True,
) -> Result:
    """Audit folders, files, wheels or sdists, as `spec-auditor check` does.

    Arguments override the project's settings. Raises `AuditError` where the command exits with 2.
    """
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    flags = Settings(
        revision=revision or "",
        rules=os.fspath(rules or ""),
        select=_several(select),
        ignore=_several(ignore),
        exclude=_several(exclude),
        baseline=os.fspath(baseline or ""),
    )
    with opened(
        list(map(Path, named)), flags, Engine(cache=cache), allow_empty=allow_empty
    ) as jobs:
        return result_of([job.run() for job in jobs])


def _several(names: Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


class Job:
    """One project, read and ready to be audited."""

    def __init__(self, target: Target, settings: Settings, trees: Trees) -> None:
        self.target = target
        self.settings = settings
        self.trees = trees
        self.spec = load_spec(settings.revision, Path(settings.rules) if settings.rules else None)
        self.selection = Selection(settings.select, settings.ignore, self.spec)
        _refuse_unknown(settings.speaks, _eras(self.spec), "revision in `speaks`:")
        self.inventory = Inventory(target.project, settings)

    @property
    def has_input(self) -> bool:
        """Whether the project has code, and the paths named hold something that is read."""
        inventory = self.inventory
        read = (*inventory.sources, *inventory.manifests, *inventory.problems)
        return inventory.code_files > 0 and any(map(self.target.covers, read))

    def facts(self) -> Facts:
        modules = Modules(self.inventory, self.trees, self.spec.signs)
        return Facts(modules, self.spec, self.settings.speaks)

    def run(self, *, use_baseline: bool = True) -> "Outcome":
        facts = self.facts()
        live, suppressed = self._suppress(self._find(facts), facts)
        live = list(_numbered(live))
        has_baseline = use_baseline and self.settings.baseline
        accepted = read_baseline(Path(self.settings.baseline)) if has_baseline else ()
        known = {entry.fingerprint for entry in accepted}
        gone = known - {each.fingerprint for each in live}
        asked = self._asked(live)
        return Outcome(
            job=self,
            facts=facts,
            findings=[each for each in asked if each.fingerprint not in known],
            tasks=list(facts.migration.tasks()),
            suppressed=len(self._asked(suppressed)),
            baselined=sum(each.fingerprint in known for each in asked),
            unmatched_in_baseline=sum(
                each.fingerprint in gone and self.judges(each) for each in accepted
            ),
        )

    def judges(self, entry: Entry) -> bool:
        """Whether this run would find the entry's fault again, if it is still there."""
        return self.selection.has(entry.check, entry.rule) and self.target.covers(entry.path)

    def _find(self, facts: Facts) -> list[Finding]:
        found = (
            to_finding(report, name, facts.modules, self.spec)
            for name, check in CHECKS.items()
            if name in self.selection.checks
            for report in check(facts, self.spec)
        )
        return [each for each in dict.fromkeys(found) if self.selection.has(each.check, each.rule)]

    def _suppress(self, found: list[Finding], facts: Facts) -> tuple[list[Finding], list[Finding]]:
        """Those that stay, with the comments that match nothing; and those that are suppressed."""
        modules = facts.modules
        comments = find_suppressions(modules)
        if UNUSED_SUPPRESSION in self.selection.checks:
            idle = unused(comments, found, self.selection, self.spec)
            found = found + [
                to_finding(each, UNUSED_SUPPRESSION, modules, self.spec) for each in idle
            ]
        suppressed = {each for each in found if any(comment.covers(each) for comment in comments)}
        return [each for each in found if each not in suppressed], list(suppressed)

    def _asked(self, findings: Iterable[Finding]) -> list[Finding]:
        covers = self.target.covers
        return [f for f in findings if any(covers(place.path) for place in (f.place, *f.related))]


class Outcome(Struct, frozen=True):
    job: Job
    facts: Facts
    findings: list[Finding]
    """Their paths count from the project's root."""
    tasks: list[Task]
    suppressed: int
    baselined: int
    unmatched_in_baseline: int

    @property
    def fails(self) -> bool:
        level = self.job.settings.fail_on or "warning"
        return level != "never" and any(
            f.severity >= Severity[level.upper()] for f in self.findings
        )


@contextmanager
def opened(
    paths: Sequence[Path], flags: Settings, engine: Engine, *, allow_empty: bool = False
) -> Iterator[list[Job]]:
    """A job for each project that the paths lie in."""
    with closing(Trees(engine)) as trees:
        jobs = [
            Job(target, read_settings(target.project.root).overridden_by(flags), trees)
            for target in find_targets(paths or [Path()])
        ]
        if len(names := sorted({job.spec.name for job in jobs})) > 1:
            raise AuditError(f"these projects are set to {listed(names)}; audit them one by one")
        if not allow_empty and not any(job.has_input for job in jobs):
            languages = [name for job in jobs for name in job.target.project.unread_languages]
            others = f" ({', '.join(languages)} is not read)" if languages else ""
            raise AuditError(f"no Python file in {', '.join(map(str, paths)) or '.'}{others}")
        yield jobs


def result_of(outcomes: Sequence[Outcome], *, from_repository: bool = False) -> Result:
    era, spec = Era(), outcomes[0].job.spec
    for each in outcomes:
        era = Era(era.modern or each.facts.era.modern, era.legacy or each.facts.era.legacy)
    findings = [
        _displayed(f, each.job.target, from_repository) for each in outcomes for f in each.findings
    ]
    languages = sum((each.job.target.project.unread_languages for each in outcomes), Counter[str]())
    return Result(
        protocol=spec.protocol,
        revision=spec.revision,
        era=era.name,
        era_evidence=era.evidence,
        findings=tuple(_unique(sorted(findings, key=_order))),
        files_read=sum(each.job.inventory.code_files for each in outcomes),
        unread_languages=dict(languages.most_common()),
        suppressed=sum(each.suppressed for each in outcomes),
        baselined=sum(each.baselined for each in outcomes),
        unmatched_in_baseline=sum(each.unmatched_in_baseline for each in outcomes),
        _checks_left_out=len(CHECK_NAMES)
        - min(len(each.job.selection.checks) for each in outcomes),
        _steps=sum(len(each.tasks) for each in outcomes),
    )


def _refuse_unknown(names: Iterable[str], known: Sequence[str], noun: str) -> None:
    for name in names:
        if name not in known:
            raise AuditError(f"unknown {noun} `{name}`{suggestion(name, known)}")


def _eras(spec: Spec) -> list[str]:
    named = (spec.revision, *spec.legacy.versions, *shipped(), "legacy", "modern")
    return list(dict.fromkeys(named))


def _order(finding: Finding) -> tuple[str, int, int, str, str]:
    place = finding.place
    return place.path, place.line, place.column, finding.check, finding.message


def _numbered(findings: list[Finding]) -> Iterator[Finding]:
    """A second copy of a fault gets a fingerprint of its own. A note never shifts a fault's."""
    for finding in _unique(sorted(findings, key=lambda each: (-each.severity, _order(each)))):
        digest = hashlib.sha256(finding.fingerprint.encode(errors="replace"))
        yield replace(finding, fingerprint=digest.hexdigest()[:20])


def _unique(findings: Iterable[Finding]) -> Iterator[Finding]:
    seen: Counter[str] = Counter()
    for finding in findings:
        copies = seen[finding.fingerprint]
        seen[finding.fingerprint] += 1
        yield replace(finding, fingerprint=f"{finding.fingerprint}-{copies}") if copies else finding


def _displayed(finding: Finding, target: Target, from_repository: bool) -> Finding:
    def display(place: Place) -> Place:
        return replace(place, path=target.display(place.path, from_repository=from_repository))

    edits = finding._edits if target.project.root else ()
    return replace(
        finding,
        place=display(finding.place),
        related=tuple(map(display, finding.related)),
        _edits=edits,
    )
