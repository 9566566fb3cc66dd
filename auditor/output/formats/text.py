"""Findings for a person at a terminal."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from auditor.base.finding import Finding, Place, Result, Severity, Standing, Verdict, spoken
from auditor.base.words import counted, inert, listed
from auditor.output.formats.plain import excerpt_parts

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold cyan"}
_FRAME = "bold blue"
_JUDGED_AS = {
    "none": "with no sign of the protocol in production code",
    "legacy": "judged as a legacy-only project",
    "modern": "judged as a modern-only project",
    "dual": "judged as a dual-era project",
}
_MOST_RELATED = 4
_MOST_ROWS = 20
_WIDEST = 100


def print_text(result: Result, shown: Sequence[Finding], stream: TextIO) -> None:
    console = Console(file=stream)
    width = min(console.width, _WIDEST) if console.is_terminal else _WIDEST
    for finding in shown:
        console.print(Text("\n").join(_finding(finding, width)), end="\n\n", soft_wrap=True)
    console.print(Text("\n").join(_summary(result, shown, width)), soft_wrap=True)


def _finding(finding: Finding, width: int) -> Iterator[Text]:
    style, related = _STYLES[finding.severity], finding.related[:_MOST_RELATED]
    margin = " " * max(len(str(place.line)) for place in (finding.place, *related))
    head = f"{finding.severity}[{finding.check}]"
    yield _wrapped(Text(head, style) + ": ", finding.message, width, "bold", indent=2)
    yield from _excerpt(finding.place, margin, "-->", "^", style)
    for place in related:
        yield from _excerpt(place, margin, ":::", "-", _FRAME)
    notes = []
    if more := len(finding.related) - len(related):
        notes.append(("more", f"{counted(more, 'other place')}, listed by --format json"))
    if finding._is_undecided:
        notes.append(("status", "undecided"))
    if finding.advice:
        notes.append(("help", finding.advice))
    if finding.fixable:
        notes.append(("fix", "--fix makes this change, and --diff shows it"))
    if finding.cite:
        notes.append(("spec", f"{finding.cite.title}: {finding.cite.url}".rstrip(": ")))
    for title, text in notes:
        label = Text.assemble((f"{margin} = ", _FRAME), (f"{title}: ", "bold"))
        yield _wrapped(label, text, width, "", indent=len(label))


def _wrapped(label: Text, text: str, width: int, style: str, *, indent: int) -> Text:
    filled = textwrap.fill(
        inert(text),
        width,
        initial_indent=" " * len(label),
        subsequent_indent=" " * indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return Text.assemble(label, (filled[len(label) :], style))


def _excerpt(place: Place, margin: str, arrow: str, mark: str, style: str) -> Iterator[Text]:
    location = f"{inert(place.path)}:{place.line}:{place.column}"
    yield Text.assemble((f"{margin}{arrow} ", _FRAME), location)
    if not place.excerpt:
        return
    before, marked, after = excerpt_parts(place)
    yield Text.assemble((f"{place.line:>{len(margin)}} | ", _FRAME), before, (marked, style), after)
    underline = f"{mark * max(cell_len(marked), 1)} {inert(place.message)}".rstrip()
    yield Text.assemble((f"{margin} | ", _FRAME), " " * cell_len(before), (underline, style))


def _summary(result: Result, shown: Sequence[Finding], width: int) -> Iterator[Text]:
    counts = Counter(finding.severity for finding in shown)
    hidden = Counter(finding.severity for finding in result.findings) - counts
    projects = result._projects
    verdicts = spoken(result._verdicts)
    target = inert(listed(_revisions(each, projects) for each in verdicts))
    is_fleet = len(projects) > 1 or any(each.version for each in projects)
    among = f" of {counted(len(projects), 'project')}" * is_fleet
    scope = f" in {result._files}{among}, against {target}"
    if is_fleet:
        yield from _table(projects)
    if result._checks_left_out:
        scope += f", with {counted(result._checks_left_out, 'check')} switched off"
    if shown:
        tally = (Text(counted(counts[s], str(s)), _STYLES[s]) for s in sorted(counts)[::-1])
        yield Text(", ").join(tally) + f"{scope}."
        for each in () if is_fleet else verdicts:
            why = "; ".join(each.evidence) or "no sign of the protocol in production code"
            label = Text(f"{inert(each.title)} era: " if verdicts[1:] else "Era: ")
            yield _wrapped(label, f"{each.era} ({why}).", width, "", indent=len(label))
    else:
        verdict = "No findings outside the baseline" if result.baselined else "No findings"
        eras = listed(f"{each.era} for {inert(each.title)}" for each in verdicts)
        judged = f", judged as {eras}" if verdicts[1:] else f", {_JUDGED_AS[verdicts[0].era]}"
        yield Text.assemble((verdict, "bold green"), f"{scope}{judged * (not is_fleet)}.")
    if result.undecided:
        how = "--min-severity note lists them" if hidden[Severity.NOTE] else "above"
        places = counted(result.undecided, "place")
        yield Text(f'Undecided: {places} to check by hand ({how}, with "status: undecided").')
    if result._steps:
        steps = counted(result._steps, "step")
        yield Text(f"To migrate: `report` lists {steps} to take, in order, and what to remove.")
    if hidden:
        kinds = listed(counted(hidden[each], str(each)) for each in sorted(hidden)[::-1])
        yield Text(f"Hidden: {kinds} (--min-severity {min(hidden)} shows them).", "dim")
    if result.suppressed:
        yield Text(f"Suppressed by comments: {result.suppressed:,}.", "dim")
    if result.baselined or result.unmatched_in_baseline:
        gone = result.unmatched_in_baseline
        advice = f"; {gone:,} no longer found (--write-baseline drops them)" if gone else ""
        yield Text(f"In the baseline: {result.baselined:,} accepted{advice}.", "dim")
    if result.unread_languages:
        files = (counted(count, f"{name} file") for name, count in result.unread_languages.items())
        yield Text(f"Not read: {listed(files)}.", "dim")
    yield from (Text(inert(each), "dim") for each in result._remarks)


def _revisions(verdict: Verdict, projects: Sequence[Standing]) -> str:
    own = {v.revision for each in projects for v in each.verdicts if v.protocol == verdict.protocol}
    return f"{verdict.title} {listed(sorted(own) or [verdict.revision])}"


def _table(projects: Sequence[Standing]) -> Iterator[Text]:
    """The worst first. A long one leaves out the projects that have nothing to do with it."""
    idle = [p for p in projects if p.era == "none" and not p.errors + p.warnings]
    left_out = set(idle) if len(projects) > _MOST_ROWS else set()
    rows: list[tuple[str, ...]] = [("Project", "Era", "SDK range", "Errors", "Warnings")]
    for each in sorted(set(projects) - left_out, key=lambda each: each.urgency):
        sdks = ", ".join(each.sdks[:2]) + ", ..." * (len(each.sdks) > 2)
        cells = each.title, each.era, sdks or "-", f"{each.errors:,}", f"{each.warnings:,}"
        rows.append(tuple(map(inert, cells)))
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for at, row in enumerate(rows):
        gaps = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        pairs = enumerate(zip(row, gaps, strict=True))
        line = "  ".join(cell + gap if column < 3 else gap + cell for column, (cell, gap) in pairs)
        yield Text(line, "" if at else "bold")
    if left_out:
        yield Text(f"... and {len(left_out):,} with no sign of the protocol", "dim")
    yield Text()
