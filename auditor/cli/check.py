from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from auditor.base.errors import AuditError
from auditor.base.words import counted, inert
from auditor.cli import options
from auditor.cli.console import Command, open_jobs, output_to, tell

if TYPE_CHECKING:
    from auditor.auditing.pipeline import Outcome

_FORMATS = ["text", "json", "sarif", "github", "gitlab"]


@click.command(cls=Command, params=[options.OUTPUT, *options.CHECKS, *options.PROJECT])
@click.argument("paths", nargs=-1, type=Path)
@click.option("--format", "form", type=click.Choice(_FORMATS), default="text")
@click.option(
    "--min-severity",
    type=click.Choice(options.SEVERITIES),
    default="warning",
    help="What is shown. Default: warning.",
)
@click.option(
    "--fail-on",
    type=click.Choice([*options.SEVERITIES, "never"]),
    help="What makes the exit code 1. Default: warning.",
)
@click.option("--baseline", default="", metavar="FILE", help="Pass over the findings in it.")
@click.option("--write-baseline", type=Path, metavar="FILE", help="Accept today's findings.")
@click.option("--fix", is_flag=True, help="Make the changes that are certain.")
@click.option("--diff", is_flag=True, help="Show those changes, and make none.")
@click.option("--allow-empty", is_flag=True, help="Pass when there is no Python file.")
def check(
    paths: tuple[Path, ...],
    form: str,
    output: Path | None,
    min_severity: str,
    write_baseline: Path | None,
    fix: bool,
    diff: bool,
    **flags: Any,
) -> None:
    """Audit folders, files, wheels or sdists. The default is the current folder.

    Exits with 0 when nothing is at or above --fail-on, 1 when something is, and 2 when the audit
    could not be done.
    """
    if fix + diff + bool(write_baseline) > 1:
        raise click.UsageError("give only one of --fix, --diff and --write-baseline")
    if diff and form != "text":
        raise click.UsageError("--diff prints a diff, and takes no --format")
    with open_jobs(paths, **flags) as jobs:
        outcomes = [job.run(use_baseline=not write_baseline) for job in jobs]
        if write_baseline:
            return _write_baseline(outcomes, write_baseline, min_severity)
        if diff:
            _show_diff(outcomes, output)
        elif fix:
            outcomes = _fix(outcomes)
    if not diff:
        _show(outcomes, form, min_severity, output)
    sys.exit(int(any(each.fails for each in outcomes)))


def _show(outcomes: Sequence[Outcome], form: str, min_severity: str, output: Path | None) -> None:
    from auditor.auditing.pipeline import result_of
    from auditor.base.finding import Severity
    from auditor.output.formats import write_result

    result = result_of(outcomes, from_repository=form not in ("text", "json"))
    shown = [each for each in result.findings if each.severity >= Severity[min_severity.upper()]]
    with output_to(output) as stream:
        write_result(form, result, shown, stream)
    if not shown and any(each.fails for each in outcomes):
        tell("Hidden findings are at or above --fail-on, so the exit code is 1.")


def _write_baseline(outcomes: Sequence[Outcome], path: Path, min_severity: str) -> None:
    """What the file holds about other paths and other checks is kept."""
    from auditor.auditing.baseline import baseline_text, entry_of, read_baseline

    outcome, *others = outcomes
    if others:
        raise AuditError("a baseline belongs to one project, and these paths lie in several")
    has_notes = "note" in (min_severity, outcome.job.settings.fail_on)
    entries = {
        entry_of(each) for each in outcome.findings if has_notes or str(each.severity) != "note"
    }
    if path.is_file() and path.stat().st_size:
        entries |= {each for each in read_baseline(path) if not outcome.job.judges(each)}
    with output_to(path) as stream:
        stream.write(baseline_text(entries))
    tell(f"Wrote {counted(len(entries), 'finding')} to {path}.")


def _show_diff(outcomes: Sequence[Outcome], output: Path | None) -> None:
    from auditor.auditing.fixes import plan_repair

    repairs = [plan_repair(each) for each in outcomes]
    with output_to(output) as stream:
        for line in (line for repair in repairs for line in repair.diff()):
            if stream.isatty():
                print(inert(line.decode(errors="replace").rstrip().expandtabs()), file=stream)
            else:
                stream.buffer.write(line)
    tell(f"Would fix {counted(sum(each.count for each in repairs), 'finding')}.")


def _fix(outcomes: Sequence[Outcome]) -> list[Outcome]:
    from auditor.auditing.fixes import plan_repair

    repairs = [plan_repair(each) for each in outcomes]
    for repair in repairs:
        repair.write()
    count, files = sum(each.count for each in repairs), sum(len(each.files) for each in repairs)
    tell(f"Fixed {counted(count, 'finding')} in {counted(files, 'file')}.")
    left = [f for each in repairs for f in each.after.findings if str(f.severity) != "note"]
    if any(each._together for each in left):
        tell(
            "No name is ported, since they go all together or not at all, and some lie outside "
            "these paths, are accepted or ignored, or would break something else."
        )
    if left:
        tell(f"Left to do by hand: {counted(len(left), 'finding')}.")
    return [each.after for each in repairs]
