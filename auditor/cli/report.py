from pathlib import Path
from typing import Any

import click

from auditor.cli import options
from auditor.cli.console import Command, open_surveys, output_to, tell

_FORMS = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md"}


@click.command(cls=Command, params=[*options.PROJECT])
@click.argument("paths", nargs=-1, type=Path)
@click.option("--output", type=Path, required=True, metavar="FILE", help="Ending in .html or .md.")
def report(paths: tuple[Path, ...], output: Path, **flags: Any) -> None:
    """Write a full audit for a reviewer, as HTML or Markdown.

    It runs every check and uses no baseline. It exits with 0 whatever it finds.
    """
    from auditor.base.errors import AuditError
    from auditor.checks import CHECK_NAMES
    from auditor.output.report.document import build_dossier
    from auditor.output.report.pages import render_page

    if not (form := _FORMS.get(output.suffix.lower())):
        raise AuditError(f"{output}: the name must end in .html or .md")
    names = [each.resolve().name for each in paths or [Path()]]
    with open_surveys(paths, select=CHECK_NAMES, **flags) as surveys:
        dossier = build_dossier(surveys, names[0] if len(names) == 1 else "")
    with output_to(output) as stream:
        stream.write(render_page(dossier, form))
    tell(f"Wrote {output}.")
