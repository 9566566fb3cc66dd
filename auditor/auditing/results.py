"""The outcomes of all projects as one result, with paths as the user would write them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from auditor.auditing.digests import Standpoint
from auditor.auditing.identity import moved, order
from auditor.auditing.job import Job
from auditor.auditing.survey import Outcome, Survey
from auditor.base.finding import Finding, Result, Severity, Standing, Verdict
from auditor.base.revisions import DEFAULT_PROTOCOL
from auditor.base.words import counted
from auditor.checks import CHECK_NAMES
from auditor.facts.context.era import Era
from auditor.languages.sources import language_of
from auditor.spec.model import Spec


def result_of(
    surveys: Sequence[Survey], outcomes: Sequence[Outcome], *, from_repository: bool = False
) -> Result:
    findings = [_displayed(f, o.job, from_repository) for o in outcomes for f in o.findings]
    shown = [each for each in outcomes if each.findings or _has_own_input(each.job)]
    jobs = [each.job for each in shown]
    standpoints = [each for job in jobs for each in job.digest.standpoints]
    verdicts = _verdicts(standpoints) or (_verdict(surveys[0].specs[0], Era()),)
    return Result(
        protocol=verdicts[0].protocol,
        revision=verdicts[0].revision,
        era=verdicts[0].era,
        era_evidence=verdicts[0].evidence,
        findings=tuple(_unique(sorted(findings, key=order))),
        files_read=sum(job.inventory.own.code_files for job in jobs),
        unread_languages=dict(_unread_languages(surveys, jobs).most_common()),
        suppressed=sum(each.suppressed for each in outcomes),
        baselined=sum(each.baselined for each in outcomes),
        unmatched_in_baseline=sum(each.unmatched_in_baseline for each in outcomes),
        _verdicts=verdicts,
        _projects=tuple(_by_path(shown)),
        _files_by_language=_files_by_language(jobs),
        _remarks=tuple(dict.fromkeys(_remarks(surveys, jobs))),
        _checks_left_out=max((len(CHECK_NAMES) - len(j.selection.checks) for j in jobs), default=0),
        _steps=sum(each.steps for each in standpoints),
    )


def standing_of(outcome: Outcome) -> Standing:
    job, counts = outcome.job, Counter(each.severity for each in outcome.findings)
    sdks = (sdk for each in job.digest.standpoints for sdk in each.sdks)
    return Standing(
        path=_label(job),
        name=job.inventory.own.name,
        version=job.project.version,
        verdicts=_verdicts(job.digest.standpoints),
        sdks=tuple(dict.fromkeys(sdks)),
        errors=counts[Severity.ERROR],
        warnings=counts[Severity.WARNING],
    )


def _verdicts(standpoints: Sequence[Standpoint]) -> tuple[Verdict, ...]:
    """One a protocol, with the newest revision that it is judged by."""
    eras: dict[str, Era] = {}
    for each in sorted(standpoints, key=lambda each: each.protocol != DEFAULT_PROTOCOL):
        seen, own = eras.get(each.protocol, Era()), each.era
        eras[each.protocol] = Era(seen.modern or own.modern, seen.legacy or own.legacy)
    newest = {each.protocol: each for each in sorted(standpoints, key=lambda each: each.revision)}
    return tuple(_verdict(newest[protocol], era) for protocol, era in eras.items())


def _verdict(spec: Spec | Standpoint, era: Era) -> Verdict:
    return Verdict(
        protocol=spec.protocol,
        title=spec.title,
        revision=spec.revision,
        era=era.name,
        evidence=era.evidence,
    )


def _by_path(outcomes: Sequence[Outcome]) -> Iterator[Standing]:
    """The languages of one folder are one project to the user."""
    groups = defaultdict(list)
    for each in outcomes:
        groups[_label(each.job)].append(each)
    for group in groups.values():
        rows = list(map(standing_of, group))
        yield replace(
            rows[0],
            verdicts=_verdicts([point for each in group for point in each.job.digest.standpoints]),
            sdks=tuple(sdk for each in rows for sdk in each.sdks),
            errors=sum(each.errors for each in rows),
            warnings=sum(each.warnings for each in rows),
        )


def _files_by_language(jobs: Sequence[Job]) -> dict[str, int]:
    code = (each for job in jobs for each in job.inventory.own.code_paths)
    return dict(Counter(map(language_of, code)).most_common())


def _has_own_input(job: Job) -> bool:
    return job.is_named and bool(job.inventory.own.code_files)


def _label(job: Job) -> str:
    if job.target.files.root:
        return job.target.display(job.project.label)
    return f"{job.target.files.name}/{job.project.label}".rstrip("/")


def _unread_languages(surveys: Sequence[Survey], jobs: Sequence[Job]) -> Counter[str]:
    named = {job.inventory.own for job in jobs}
    others = (m for s in surveys for m in s.members if s.target.covers(m.project.folder))
    named.update(each for each in others if not each.code_files)
    return sum((each.unread_languages for each in named), Counter[str]())


def _remarks(surveys: Sequence[Survey], jobs: Sequence[Job]) -> Iterator[str]:
    yield from (each for survey in surveys for each in survey.target.files.remarks)
    if copies := sum(len(job.inventory.own.copies) for job in jobs):
        yield f"Passed over: {counted(copies, 'file')} of build output or type declarations."
    if bundles := sum(s.content != s.data for j in jobs for s in j.inventory.own.sources.values()):
        yield f"Passed over: the dependencies that are bundled into {counted(bundles, 'file')}."
    if installed := sum(each.installed for each in surveys):
        silent = installed - sum(job.project.is_installed for job in jobs)
        total = counted(installed, "installed package")
        yield f"No sign of the protocol in {silent:,} of {total}."


def _unique(findings: Iterable[Finding]) -> Iterator[Finding]:
    seen: Counter[str] = Counter()
    for finding in findings:
        copies = seen[finding.fingerprint]
        seen[finding.fingerprint] += 1
        yield replace(finding, fingerprint=f"{finding.fingerprint}-{copies}") if copies else finding


def _displayed(finding: Finding, job: Job, from_repository: bool) -> Finding:
    def display(path: str) -> str:
        return job.target.display(job.whole(path), from_repository=from_repository)

    edits = finding._edits if job.is_editable else ()
    return replace(moved(finding, display), project=_label(job), _edits=edits)
