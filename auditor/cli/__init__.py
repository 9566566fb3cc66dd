"""The command line. A command imports the engine only when it runs, so that help is instant."""

from typing import Any

import click

from auditor.base.version import VERSION
from auditor.cli.check import check
from auditor.cli.explain import explain
from auditor.cli.pin import pin
from auditor.cli.report import report
from auditor.cli.rules import rules


class _Main(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows, click would turn the pattern after --exclude into the files that match it.
        return super().main(*arguments, **options, windows_expand_args=False)


@click.group(
    cls=_Main,
    commands=[check, explain, pin, report, rules],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(VERSION, prog_name="spec-auditor")
def main() -> None:
    """Find stale protocol assumptions in source code, and the tests that agree with them."""
