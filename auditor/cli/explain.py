from collections.abc import Sequence

import click

from auditor.base.words import inert
from auditor.cli import options
from auditor.cli.console import Command


# A negative code looks like an option.
@click.command(
    cls=Command, params=[*options.REVISION], context_settings={"ignore_unknown_options": True}
)
@click.argument("topic", metavar="CHECK|RULE|CODE", required=False)
@click.option("--all", "everything", is_flag=True, help="Print the reference page, in Markdown.")
def explain(
    topic: str | None,
    everything: bool,
    protocol: Sequence[str],
    revision: Sequence[str],
    rules: Sequence[str],
) -> None:
    """Explain a check, a rule or an error code. A code's minus sign may be left out."""
    from auditor.output import explanations
    from auditor.spec.choice import choose
    from auditor.spec.loader import load_spec, shipped

    if everything:
        return click.echo(explanations.reference_page())
    if topic is None:
        raise click.UsageError("name a check, a rule or a code")
    specs = choose(protocol, revision, rules).chosen
    if not (revision or rules):
        specs = tuple(
            load_spec(path) for each in specs for path in shipped()[each.protocol].values()
        )
    return click.echo("\n".join(map(inert, explanations.explain(topic, specs).split("\n"))))
