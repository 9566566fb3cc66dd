from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from auditor.base.errors import AuditError
from auditor.base.words import counted, inert
from auditor.cli import options
from auditor.cli.console import Command, open_surveys, output_to, tell

if TYPE_CHECKING:
    from auditor.auditing.fixes import Repair
    from auditor.auditing.survey import Outcome, Survey

_FORMATS = ["text", "concise", "json", "sarif", "github", "gitlab"]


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
@click.option("--allow-empty", is_flag=True, help="Pass when there is no source file.")
@click.option("--tracked", is_flag=True, help="Read only the files that git tracks.")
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
    """Audit folders, files, wheels, sdists or environments. The default is the current folder.

    Exits with 0 when nothing is at or above --fail-on, 1 when something is, and 2 when the audit
    could not be done.
    """
    if fix + diff + bool(write_baseline) > 1:
        raise click.UsageError("give only one of --fix, --diff and --write-baseline")
    if diff and form != "text":
        raise click.UsageError("--diff prints a diff, and takes no --format")
    if write_baseline:
        flags["baseline"] = str(write_baseline)
    with open_surveys(paths, **flags) as surveys:
        if write_baseline:
            return _write_baseline(surveys, write_baseline, min_severity)
        if fix:
            surveys = _fix(surveys)
        outcomes = [each for survey in surveys for each in survey.run()]
        if diff:
            _show_diff(surveys, output)
        else:
            _show(surveys, outcomes, form, min_severity, output)
    if (fix or diff) and (accepted := sum(each.baselined for each in outcomes)):
        tell(f"Not looked at for fixes: {counted(accepted, 'finding')} in the baseline.")
    sys.exit(int(any(each.fails for each in outcomes)))


def _show(
    surveys: Sequence[Survey],
    outcomes: Sequence[Outcome],
    form: str,
    min_severity: str,
    output: Path | None,
) -> None:
    from auditor.auditing.results import result_of
    from auditor.base.finding import Severity
    from auditor.output.formats import write_result

    result = result_of(surveys, outcomes, from_repository=form not in ("text", "concise", "json"))
    shown = [each for each in result.findings if each.severity >= Severity[min_severity.upper()]]
    with output_to(output) as stream:
        write_result(form, result, shown, stream)
    if not shown and any(each.fails for each in outcomes):
        tell("Hidden findings are at or above --fail-on, so the exit code is 1.")


def _write_baseline(surveys: Sequence[Survey], path: Path, min_severity: str) -> None:
    """What the file holds about other paths and other checks is kept."""
    from auditor.auditing.baseline import Baseline, Entry, baseline_text, read_baseline

    survey, *others = surveys
    if others:
        raise AuditError("a baseline belongs to one repository or folder, and these lie in several")
    held = read_baseline(path) if path.is_file() and path.stat().st_size else ()
    kept, fresh = set(held), set[Entry]()
    for outcome in survey.run(use_baseline=False):
        baseline = Baseline(path, held, outcome.job)
        has_notes = "note" in (min_severity, outcome.job.settings.fail_on)
        accepted = (f for f in outcome.findings if has_notes or str(f.severity) != "note")
        fresh.update(map(baseline.entry_of, accepted))
        kept -= baseline.judged()
    entries = kept | fresh
    with output_to(path) as stream:
        stream.write(baseline_text(entries))
    tell(f"Wrote {counted(len(entries), 'finding')} to {path}.")


def _repairs(surveys: Sequence[Survey]) -> list[Repair]:
    from auditor.auditing.fixes import plan_repair

    return [plan_repair(each, each.run()) for each in surveys]


def _show_diff(surveys: Sequence[Survey], output: Path | None) -> None:
    repairs = _repairs(surveys)
    with output_to(output) as stream:
        for line in (line for repair in repairs for line in repair.diff()):
            if stream.isatty():
                print(inert(line.decode(errors="replace").rstrip().expandtabs()), file=stream)
            else:
                stream.buffer.write(line)
    tell(f"Would fix {counted(sum(each.count for each in repairs), 'finding')}.")


def _fix(surveys: Sequence[Survey]) -> list[Survey]:
    from auditor.auditing.fixes import write_repairs

    write_repairs(repairs := _repairs(surveys))
    count, files = sum(each.count for each in repairs), sum(len(each.files) for each in repairs)
    tell(f"Fixed {counted(count, 'finding')} in {counted(files, 'file')}.")
    outcomes = (outcome for each in repairs for outcome in each.after.run())
    left = [f for each in outcomes for f in each.findings if str(f.severity) != "note"]
    if any(each._together for each in left):
        tell(
            "No name is ported, since they go all together or not at all, and some lie outside "
            "these paths, are accepted or ignored, or would break something else."
        )
    if left:
        tell(f"Left to do by hand: {counted(len(left), 'finding')}.")
    return [each.after for each in repairs]
