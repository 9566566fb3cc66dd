"""The audit of all the projects in one set of files, with each cause reported once."""

import gc
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path

from msgspec import Struct, structs

from auditor.auditing.baseline import Baseline, Entry, read_baseline
from auditor.auditing.digests import Digests, layout_of, outline_of
from auditor.auditing.identity import moved, numbered
from auditor.auditing.job import Job
from auditor.auditing.reporter import to_finding
from auditor.auditing.suppressions import Suppression, unsuppressed, unused
from auditor.base.finding import Finding, Severity
from auditor.base.source import Source, seen_from
from auditor.checks import UNUSED_SUPPRESSION
from auditor.languages.known import FRONT_ENDS
from auditor.spec.choice import Choice
from auditor.workspace.contents import Contents
from auditor.workspace.discovery.targets import Target
from auditor.workspace.inventory import take_inventories
from auditor.workspace.neighbours import Neighbours
from auditor.workspace.parsing.trees import Trees
from auditor.workspace.projects import Project, find_projects
from auditor.workspace.settings import Settings
from auditor.workspace.signs import has_sign

_BYTES_WORTH_COLLECTING = 3_000_000
_BYTES_LIKE_ANY_JOB = 20_000
"""The facts of the smallest project take as much memory as the trees of that much source."""


class Outcome(Struct, frozen=True):
    job: Job
    findings: list[Finding]
    """Their paths count from the project's folder."""
    suppressed: int
    baselined: int
    unmatched_in_baseline: int = 0

    @property
    def fails(self) -> bool:
        level = self.job.settings.fail_on or "warning"
        return level != "never" and any(
            f.severity >= Severity[level.upper()] for f in self.findings
        )


class Survey:
    def __init__(
        self, target: Target, flags: Settings, choice_of: Callable[[Settings], Choice], trees: Trees
    ) -> None:
        self.target, self._flags, self._choice_of, self._trees = target, flags, choice_of, trees
        self.specs = choice_of(flags).chosen
        self._layout = layout_of(target.files) if trees.cache else b""
        projects = find_projects(target, flags)
        installed = [p for p in projects if p.is_installed and any(map(target.covers, p.paths))]
        self.installed = len(installed)
        """How many distributions were searched."""
        self.members = [Contents(p, target.files) for p in projects if not p.is_installed]
        by_language = ([m for m in self.members if m.project.front_end is f] for f in FRONT_ENDS)
        groups = (*filter(None, by_language), *([each] for each in self._speaking(installed)))
        self.jobs = [job for group in groups for job in self._jobs(group) if job.is_needed]

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {
            j.whole(path): each for j in self.jobs for path, each in j.inventory.sources.items()
        }

    def with_files(self, contents: Mapping[str, bytes]) -> "Survey":
        """As if those files had been changed. Other projects are not audited again."""
        files = self.target.files
        readers = files.readers | {path: partial(bytes, data) for path, data in contents.items()}
        target = Target(structs.replace(files, readers=readers, consulted={}), self.target.named)
        changed = Survey(target, self._flags, self._choice_of, self._trees)
        kept = {
            (job.project.label, job.project.front_end): job
            for job in self.jobs
            if contents.keys().isdisjoint(map(job.whole, job.inventory.sources))
        }
        changed.jobs = [
            kept.get((job.project.label, job.project.front_end), job) for job in changed.jobs
        ]
        return changed

    def run(self, *, use_baseline: bool = True, keep_facts: bool = False) -> list[Outcome]:
        if keep_facts:
            for job in self.jobs:
                job.forgo_cache()  # what the facts say may depend on what was asked before
        else:
            self._digest_in_turn()
        jobs = [job for job in self.jobs if not job.project.is_installed or job.digest.speaks]
        comments = ((job, each) for job in jobs for each in job.digest.comments)
        used = {_key(job, each) for job, each in comments if _is_used(job, each)}
        found = _merged({job: [*job.digest.found, *_idle_comments(job, used)] for job in jobs})
        read = cache(read_baseline)
        outcomes, matched, judged = [], set[Entry](), set[Entry]()
        for job in jobs:
            live, suppressed = _sifted(
                job, found[job], partial(unsuppressed, comments=job.digest.comments)
            )
            live, baselined = list(numbered(live)), 0
            if use_baseline and job.settings.baseline:
                file = Path(job.settings.baseline)
                baseline = Baseline(file, read(file), job)
                matched.update(*map(baseline.matches, live))
                judged |= baseline.judged()
                live, baselined = _sifted(job, live, baseline.remainder)
            asked = [each for each in live if _is_asked(job, each)]
            outcomes.append(Outcome(job, asked, suppressed, baselined))
        gone = len(judged - matched)
        return [structs.replace(o, unmatched_in_baseline=gone) for o in outcomes[:1]] + outcomes[1:]

    def _digest_in_turn(self) -> None:
        """All but the largest, so that memory grows with that one and not with their sum."""
        released = 0
        for job in sorted(self.jobs, key=lambda each: len(each.inventory.sources))[:-1]:
            released += job.finish() + _BYTES_LIKE_ANY_JOB
            if released > _BYTES_WORTH_COLLECTING and not gc.isenabled():
                released = 0
                gc.collect()  # a tree is full of cycles
                gc.freeze()  # what is left lasts for the run

    def _speaking(self, installed: Sequence[Project]) -> Iterator[Contents]:
        """One at a time, since most of an environment is large and has nothing to do with us."""
        for contents in (Contents(each, self.target.files) for each in installed):
            sources = (*contents.manifest.files.values(), *contents.sources.values())
            if contents.code_files and any(has_sign(sources, each) for each in self.specs):
                yield contents

    def _jobs(self, members: Sequence[Contents]) -> Iterator[Job]:
        choices = {each: self._choice_of(each.project.settings) for each in members}
        specs = (spec for each in choices.values() for spec in each.chosen)
        sdks = {package for spec in specs for package in spec.identity.imports}
        files, store = self.target.files, self._trees.cache
        digests = Digests(store, files, self._layout + outline_of(members, sdks)) if store else None
        for inventory in take_inventories(Neighbours(members, files, sdks)):
            yield Job(self.target, inventory, choices[inventory.own], self._trees, digests)


def _is_asked(job: Job, finding: Finding) -> bool:
    return any(job.covers(place.path) for place in (finding.place, *finding.related))


def _sifted(
    job: Job, findings: Sequence[Finding], remainder: Callable[[Finding], Finding | None]
) -> tuple[list[Finding], int]:
    """What is left, and how many of those that were asked for are gone."""
    pairs = [(each, remainder(each)) for each in findings]
    gone = sum(not left and _is_asked(job, each) for each, left in pairs)
    return [left for _, left in pairs if left], gone


def _key(job: Job, comment: Suppression) -> tuple[str, int, str]:
    return job.whole(comment.place.path), comment.place.line, comment.name


def _is_used(job: Job, comment: Suppression) -> bool:
    return any(map(comment.covers, job.digest.found))


def _idle_comments(job: Job, used: set[tuple[str, int, str]]) -> list[Finding]:
    """A comment may be there for the sake of another project that reads its file."""
    if UNUSED_SUPPRESSION not in job.selection.checks:
        return []
    own = (each for each in job.digest.comments if each.place.path not in job.inventory.borrowed)
    if not (idle := [each for each in own if _key(job, each) not in used]):
        return []
    choice = job.choice
    reports = unused(idle, job.selection, choice.known, [*filter(job.may_speak, choice.left_out)])
    return [to_finding(each, UNUSED_SUPPRESSION, job.modules, choice.chosen[0]) for each in reports]


def _merged(found: Mapping[Job, list[Finding]]) -> dict[Job, list[Finding]]:
    """Of the projects that find one fault, it stays with the one that it is worst for."""
    claims: dict[object, list[tuple[Job, Finding]]] = defaultdict(list)
    for job, findings in found.items():
        for each in findings:
            place = job.whole(each.place.path), each.place.line, each.place.column
            claims[place, each.protocol, each.check, each.rule].append((job, each))
    merged: dict[Job, list[Finding]] = {job: [] for job in found}
    for rivals in claims.values():
        keeper, first = max(
            rivals, key=lambda c: (c[1].severity, c[1].place.path in c[0].inventory.own.sources)
        )
        whole = first
        for job, each in rivals:
            if job is not keeper and each.severity is first.severity:
                whole = _joined(whole, moved(each, partial(_translated, job, keeper)))
        merged[keeper] += [whole if f is first else f for job, f in rivals if job is keeper]
    return merged


def _translated(source: Job, target: Job, path: str) -> str:
    return seen_from(target.project.folder, source.whole(path))


def _joined(one: Finding, other: Finding) -> Finding:
    related = tuple(dict.fromkeys((*one.related, *other.related)))
    return replace(one, related=related, _uses=tuple(dict.fromkeys((*one._uses, *other._uses))))
