import sys
from pathlib import Path

import click

from auditor.cli.console import Command, output_to, progress_bar

_SEVERITIES = ["note", "warning", "error"]


def _names(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


@click.command(cls=Command)
@click.argument("paths", nargs=-1, type=Path)
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
@click.option("--output", type=Path, metavar="FILE", help="Write here, not to standard output.")
@click.option(
    "--min-severity",
    type=click.Choice(_SEVERITIES),
    default="warning",
    help="What is shown. Default: warning.",
)
@click.option(
    "--fail-on",
    type=click.Choice([*_SEVERITIES, "never"]),
    default="warning",
    help="What makes the exit code 1. Default: warning.",
)
@click.option("--select", multiple=True, callback=_names, metavar="CHECK,...", help="Only these.")
@click.option("--ignore", multiple=True, callback=_names, metavar="CHECK,...", help="Not these.")
@click.option("--revision", metavar="REVISION", help="Default: the newest.")
@click.option("--rules", type=Path, metavar="FILE", help="A rules file of your own.")
@click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--allow-empty", is_flag=True, help="Pass when there is no Python file.")
def check(
    paths: tuple[Path, ...],
    form: str,
    output: Path | None,
    min_severity: str,
    fail_on: str,
    select: list[str],
    ignore: list[str],
    revision: str | None,
    rules: Path | None,
    no_cache: bool,
    allow_empty: bool,
) -> None:
    """Audit folders, files, wheels or sdists. The default is the current folder.

    Exits with 0 when nothing is at or above --fail-on, 1 when something is, and 2 when the audit
    could not be done.
    """
    from auditor.finding import Severity
    from auditor.pipeline import Engine, chosen_checks, run
    from auditor.spec.loader import load_spec

    spec, checks = load_spec(revision, rules), chosen_checks(select, ignore)
    with progress_bar() as progress:
        engine = Engine(cache=not no_cache, progress=progress)
        result = run(paths or [Path()], spec, checks, engine, allow_empty)
    shown = [each for each in result.findings if each.severity >= Severity[min_severity.upper()]]
    with output_to(output) as stream:
        if form == "json":
            from auditor.render.json import render_json

            stream.write(render_json(result, shown))
        else:
            from rich.console import Console

            from auditor.render.text import print_text

            print_text(result, shown, Console(file=stream))
    if fail_on != "never":
        sys.exit(int(any(each.severity >= Severity[fail_on.upper()] for each in result.findings)))
