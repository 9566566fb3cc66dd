from pathlib import Path
from typing import Any

import click

from auditor.cli import options
from auditor.cli.console import Command, open_surveys, output_to, tell


@click.command(cls=Command, params=[options.OUTPUT, *options.PROJECT])
@click.argument("path", type=Path, default=".")
def pin(path: Path, output: Path | None, **flags: Any) -> None:
    """Print a test that pins your constants to the spec.

    It is for pytest, or for the runner that the package uses: vitest, jest, node:test or Deno.
    Save it among your tests, or where its header says. It passes on released values and fails on
    stale ones.
    """
    from auditor.output.pinning import pins_for

    with open_surveys([path], **flags) as surveys:
        text, remarks = pins_for([job for each in surveys for job in each.jobs if job.is_named])
    with output_to(output) as stream:
        stream.write(text)
    for remark in remarks:
        tell(remark)
