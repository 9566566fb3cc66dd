"""All that the report says, ready for either template."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import urljoin

from msgspec import Struct, structs

from auditor.auditing.inquiry import Inquiry
from auditor.auditing.reporter import citation
from auditor.auditing.results import result_of, standing_of
from auditor.auditing.survey import Outcome, Survey
from auditor.base.finding import Finding, Result, Severity, Standing, Verdict, spoken
from auditor.base.source import Source
from auditor.base.words import counted, listed
from auditor.output.report.history import History, read_history
from auditor.output.report.migration import Stage, migration_stages
from auditor.output.report.values import ValueRow, value_rows
from auditor.spec.model import is_listed
from auditor.spec.model.duties import Obligation

_NEGOTIATION_CHECKS = ("unsafe-fallback", "negotiation-branch")
_MOST_FIRST_STEPS = 5


class ChangeRow(Struct, frozen=True):
    title: str
    summary: str
    url: str
    is_checked: bool
    review: str
    faults: Sequence[Finding]
    notes: int


class Document(Struct, frozen=True):
    """On one project and one protocol."""

    title: str
    verdict: Verdict
    standing: Standing
    revision: str
    result: Result
    counts: Mapping[str, int]
    faults: Sequence[Finding]
    """The errors, then the warnings. Paths count from the project's root."""
    notes: Sequence[Finding]
    capped: Mapping[str, Sequence[Finding]]
    """For each cap on an SDK, the work to do before it is lifted."""
    first_steps: Sequence[Finding]
    migration: Sequence[Stage]
    obligations: Sequence[tuple[Obligation, str]]
    """Each with its address."""
    unread: Sequence[Finding]
    excluded: Sequence[str]
    listed: Sequence[ChangeRow]
    unlisted: Sequence[ChangeRow]
    values: Sequence[ValueRow]
    branches: Sequence[Finding]
    history: History
    sources: Mapping[str, Source]


class Dossier(Struct, frozen=True):
    name: str
    revision: str
    result: Result
    documents: Sequence[Document]
    """The worst first."""


def build_dossier(surveys: Sequence[Survey], name: str) -> Dossier:
    runs = ((each, each.run(use_baseline=False, keep_facts=True)) for each in surveys)
    outcomes = [(survey, outcome) for survey, found in runs for outcome in found]
    result = result_of(surveys, [outcome for _, outcome in outcomes])
    paths = {each.path for each in result._projects}
    shown = (each for each in outcomes if standing_of(each[1]).path in paths)
    documents = [document for each in shown for document in _documents(*each)]
    # A second language with no part in the protocol, such as a page's scripts, needs no chapter.
    telling = {each.standing.path for each in documents if _is_telling(each)}
    quiet = {each.standing.path: each for each in documents if each.standing.path not in telling}
    documents = [*filter(_is_telling, documents), *quiet.values()]
    return Dossier(
        name=name or counted(len(paths), "project"),
        revision=listed(
            sorted({each.revision for each in documents}) or [surveys[0].specs[0].name]
        ),
        result=result,
        documents=sorted(documents, key=lambda each: each.standing.urgency),
    )


def _is_telling(document: Document) -> bool:
    return document.verdict.era != "none" or bool(document.result.findings)


def _documents(survey: Survey, outcome: Outcome) -> Iterator[Document]:
    """What is found under a protocol that is not spoken goes with the first that is."""
    named = [each.protocol for each in spoken(standing_of(outcome).verdicts)]
    for inquiry in (each for each in outcome.job.inquiries if each.spec.protocol in named):
        own = [
            each
            for each in outcome.findings
            if inquiry.spec.protocol == (each.protocol if each.protocol in named else named[0])
        ]
        yield _document(survey, structs.replace(outcome, findings=own), inquiry)


def _document(survey: Survey, outcome: Outcome, inquiry: Inquiry) -> Document:
    job, spec, standing = outcome.job, inquiry.spec, standing_of(outcome)
    verdict = next(each for each in standing.verdicts if each.protocol == spec.protocol)
    findings = sorted(outcome.findings, key=lambda each: (-each.severity, each.place))
    faults = [each for each in findings if each.severity > Severity.NOTE]
    branches = [each for each in findings if each.check in _NEGOTIATION_CHECKS]
    caps = sorted({each._cap for each in findings if each._cap})
    kinds = {(each.check, each.rule): each for each in reversed(faults)}.values()
    values, sources = value_rows(inquiry.facts, job.covers), job.sources

    def change(item: str) -> ChangeRow:
        entry, cited = spec.changelog[item], [f for f in findings if f.cite and f.cite.item == item]
        found = [each for each in cited if each.severity > Severity.NOTE]
        title = item.removeprefix("unlisted-").replace("-", " ").capitalize()
        url = citation(item, spec).url
        return ChangeRow(
            title,
            entry.summary,
            url,
            item in spec.cited,
            entry.review,
            found,
            len(cited) - len(found),
        )

    return Document(
        title=standing.title + f" ({spec.title})" * bool(spoken(standing.verdicts)[1:]),
        verdict=verdict,
        standing=standing,
        revision=spec.name,
        result=result_of([survey], [outcome]),
        counts=Counter(str(each.severity) for each in findings),
        faults=faults,
        notes=[each for each in findings if each.severity is Severity.NOTE and not each._cap],
        capped={cap: [each for each in findings if each._cap == cap] for cap in caps},
        first_steps=sorted(kinds, key=faults.index)[:_MOST_FIRST_STEPS],
        migration=migration_stages(
            inquiry, [f for f in outcome.findings if f.protocol == spec.protocol]
        ),
        obligations=[(each, urljoin(spec.url, each.page)) for each in spec.obligations.values()],
        unread=[each for each in findings if each.check == "unreadable-file"],
        excluded=job.settings.exclude,
        listed=[change(item) for item in spec.changelog if is_listed(item)],
        unlisted=[change(item) for item in spec.changelog if not is_listed(item)],
        values=values,
        branches=branches,
        history=read_history(
            job.root if job.target.files.root else None, sources, values, branches, spec
        ),
        sources=sources,
    )
