"""The audit, from paths to a result."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from auditor.baseline import read_baseline
from auditor.checks import CHECK_NAMES, CHECKS, UNUSED_SUPPRESSION
from auditor.checks.reporter import to_finding
from auditor.errors import AuditError
from auditor.facts import Facts
from auditor.facts.era import Era
from auditor.finding import Finding, Place, Result, Severity
from auditor.loading.inventory import Inventory
from auditor.loading.targets import Target, find_targets
from auditor.loading.trees import Engine, Trees
from auditor.program.modules import Modules
from auditor.settings import Settings, read_settings
from auditor.spec.loader import load_spec, shipped
from auditor.spec.model import Spec
from auditor.suppressions import find_suppressions, unused
from auditor.toml import suggestion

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
        select=tuple(select),
        ignore=tuple(ignore),
        exclude=tuple(exclude),
        baseline=os.fspath(baseline or ""),
    )
    with opened(
        list(map(Path, named)), flags, Engine(cache=cache), allow_empty=allow_empty
    ) as jobs:
        return result_of([job.run() for job in jobs])


class Job:
    """One project, read and ready to be audited."""

    def __init__(self, target: Target, settings: Settings, trees: Trees) -> None:
        self.target = target
        self.settings = settings
        self.trees = trees
        self.spec = load_spec(settings.revision, Path(settings.rules) if settings.rules else None)
        self.checks = _chosen_checks(settings, self.spec)
        self.inventory = Inventory(target.project, settings)

    def facts(self) -> Facts:
        modules = Modules(self.inventory, self.trees, self.spec.signs)
        return Facts(modules, self.spec, self.settings.speaks)

    def run(self, *, use_baseline: bool = True) -> "Outcome":
        facts = self.facts()
        modules = facts.program.modules
        reports = (
            (name, each)
            for name in self.checks
            if name in CHECKS
            for each in CHECKS[name](facts, self.spec)
        )
        found = [to_finding(report, name, modules, self.spec) for name, report in reports]
        found = list(dict.fromkeys(found))
        comments = find_suppressions(modules)
        if UNUSED_SUPPRESSION in self.checks:
            idle = list(unused(comments, found, set(self.checks) - {UNUSED_SUPPRESSION}))
            found += [to_finding(each, UNUSED_SUPPRESSION, modules, self.spec) for each in idle]
        live = [each for each in found if not any(comment.covers(each) for comment in comments)]
        has_baseline = use_baseline and self.settings.baseline
        accepted = read_baseline(Path(self.settings.baseline)) if has_baseline else ()
        known = {entry.fingerprint for entry in accepted}
        numbered = list(_numbered(live))
        current = {each.fingerprint for each in numbered}
        asked = self._asked(numbered)
        new = [each for each in asked if each.fingerprint not in known]
        gone = [
            e
            for e in accepted
            if e.fingerprint not in current
            and e.check in self.checks
            and self.target.covers(e.path)
        ]
        return Outcome(
            self, facts, new, len(self._asked(found)) - len(asked), len(asked) - len(new), len(gone)
        )

    def _asked(self, findings: Iterable[Finding]) -> list[Finding]:
        covers = self.target.covers
        return [f for f in findings if any(covers(place.path) for place in (f.place, *f.related))]


@dataclass(frozen=True)
class Outcome:
    job: Job
    facts: Facts
    findings: list[Finding]
    """Their paths count from the project's root."""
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
        if not allow_empty and not any(job.inventory.code_files for job in jobs):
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
    )


def _chosen_checks(settings: Settings, spec: Spec) -> list[str]:
    eras = [spec.revision, *spec.legacy.versions, *shipped(), "legacy", "modern"]
    for names, known, noun in (
        (settings.select + settings.ignore, CHECK_NAMES, "check"),
        (settings.speaks, tuple(dict.fromkeys(eras)), "revision in `speaks`:"),
    ):
        for name in names:
            if name not in known:
                raise AuditError(f"unknown {noun} `{name}`{suggestion(name, known)}")
    selected = settings.select or CHECK_NAMES
    return [name for name in CHECK_NAMES if name in selected and name not in settings.ignore]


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
