from pathlib import Path
from typing import Any

import click

from auditor.cli import options
from auditor.cli.console import Command, open_jobs, output_to, tell


@click.command(cls=Command, params=[options.OUTPUT, *options.PROJECT])
@click.argument("path", type=Path, default=".")
def pin(path: Path, output: Path | None, **flags: Any) -> None:
    """Print a pytest module that pins your constants to the spec.

    Save it among your tests. It passes on released values and fails on stale ones.
    """
    from auditor.checks.pins import pin_module
    from auditor.syntax.ir import path_of

    with open_jobs([path], **flags) as [job]:
        facts = job.facts()
        wanted = [each for each in facts.wire_values if job.target.covers(path_of(each.node))]
        text, remarks = pin_module(facts, wanted, job.spec)
    with output_to(output) as stream:
        stream.write(text)
    for remark in remarks:
        tell(remark)
