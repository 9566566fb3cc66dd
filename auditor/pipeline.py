"""The audit, from paths to a result."""

import hashlib
import os
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from auditor.checks import CHECKS
from auditor.checks.reporter import to_finding
from auditor.errors import AuditError
from auditor.facts import Facts
from auditor.facts.era import Era
from auditor.finding import Finding, Place, Result
from auditor.loading.inventory import Inventory
from auditor.loading.targets import Target, find_targets
from auditor.loading.trees import Progress, Trees
from auditor.program.modules import Modules
from auditor.spec.loader import load_spec
from auditor.spec.model import Spec
from auditor.toml import suggestion

StrPath = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Engine:
    """How the work is done. None of this changes a result."""

    cache: bool = True
    workers: int = 0
    selective: bool = True
    progress: Progress | None = None


def audit(
    paths: StrPath | Iterable[StrPath] = ".",
    *,
    revision: str | None = None,
    rules: StrPath | None = None,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    allow_empty: bool = False,
    cache: bool = True,
) -> Result:
    """Audit folders, files, wheels or sdists, as `spec-auditor check` does.

    Raises `AuditError` where that command would exit with 2.
    """
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    spec = load_spec(revision, Path(rules) if rules else None)
    checks = chosen_checks(list(select), list(ignore))
    return run([Path(each) for each in named], spec, checks, Engine(cache=cache), allow_empty)


def chosen_checks(select: Collection[str], ignore: Collection[str]) -> list[str]:
    for name in (*select, *ignore):
        if name not in CHECKS:
            raise AuditError(f"unknown check `{name}`{suggestion(name, list(CHECKS))}")
    return [name for name in CHECKS if name in (select or CHECKS) and name not in ignore]


def run(
    paths: Sequence[Path], spec: Spec, checks: Sequence[str], engine: Engine, allow_empty: bool
) -> Result:
    findings: list[Finding] = []
    era, files, languages = Era(), 0, Counter[str]()
    trees = Trees(cache=engine.cache, workers=engine.workers, progress=engine.progress)
    with closing(trees):
        for target in find_targets(paths):
            inventory = Inventory(target.project)
            facts = Facts(Modules(inventory, trees, selective=engine.selective), spec)
            findings += _shown(_numbered(_check(facts, spec, checks)), target)
            era = Era(era.modern or facts.era.modern, era.legacy or facts.era.legacy)
            files += sum(path.endswith(".py") for path in target.project.readers)
            languages += target.project.unread_languages
    if not files and not allow_empty:
        others = f" ({', '.join(languages)} is not read)" if languages else ""
        raise AuditError(f"no Python file in {', '.join(map(str, paths))}{others}")
    return Result(
        protocol=spec.protocol,
        revision=spec.revision,
        era=era.name,
        era_evidence=era.evidence,
        findings=tuple(sorted(findings, key=_order)),
        files_read=files,
        unread_languages=dict(languages.most_common()),
    )


def _check(facts: Facts, spec: Spec, checks: Sequence[str]) -> list[Finding]:
    return [
        to_finding(report, name, facts.program.modules, spec)
        for name in checks
        for report in CHECKS[name](facts, spec)
    ]


def _order(finding: Finding) -> tuple[str, int, int, str, str]:
    place = finding.place
    return place.path, place.line, place.column, finding.check, finding.message


def _numbered(findings: list[Finding]) -> Iterator[Finding]:
    """A second copy of a fault gets a fingerprint of its own."""
    seen: Counter[str] = Counter()
    for finding in sorted(findings, key=_order):
        seen[finding.fingerprint] += 1
        digest = hashlib.sha256(f"{finding.fingerprint}{seen[finding.fingerprint]}".encode())
        yield replace(finding, fingerprint=digest.hexdigest()[:20])


def _shown(findings: Iterable[Finding], target: Target) -> Iterator[Finding]:
    def display(place: Place) -> Place:
        return replace(place, path=target.display(place.path))

    for finding in findings:
        if any(target.covers(place.path) for place in (finding.place, *finding.related)):
            related = tuple(map(display, finding.related))
            yield replace(finding, place=display(finding.place), related=related)
