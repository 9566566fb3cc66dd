from pathlib import Path
from typing import Any

import click

from auditor.cli import options
from auditor.cli.console import Command, open_jobs, output_to, tell

_FORMS = {".html": "html", ".htm": "html", ".md": "md", ".markdown": "md"}


@click.command(cls=Command, params=[*options.PROJECT])
@click.argument("path", type=Path, default=".")
@click.option("--output", type=Path, required=True, metavar="FILE", help="Ending in .html or .md.")
def report(path: Path, output: Path, **flags: Any) -> None:
    """Write a full audit for a reviewer, as HTML or Markdown.

    It runs every check and uses no baseline. It exits with 0 whatever it finds.
    """
    from auditor.base.errors import AuditError
    from auditor.checks import CHECK_NAMES
    from auditor.output.report.document import build_document
    from auditor.output.report.pages import render_page

    if not (form := _FORMS.get(output.suffix.lower())):
        raise AuditError(f"{output}: the name must end in .html or .md")
    with open_jobs([path], select=CHECK_NAMES, **flags) as [job]:
        document = build_document(job.run(use_baseline=False), path.resolve().name)
    with output_to(output) as stream:
        stream.write(render_page(document, form))
    tell(f"Wrote {output}.")
