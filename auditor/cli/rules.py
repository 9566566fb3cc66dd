import sys
from pathlib import Path

import click

from auditor.base.words import counted, inert
from auditor.cli import options
from auditor.cli.console import Command, output_to, tell

_changelog = click.option(
    "--changelog", type=Path, required=True, metavar="FILE", help="In Markdown."
)
_schema = click.option(
    "--schema", type=Path, required=True, metavar="FILE", help="The final JSON Schema."
)


@click.group()
def rules() -> None:
    """List, draft and verify rules files."""


@rules.command("list", cls=Command)
def list_rules() -> None:
    """List the revisions that come with the package."""
    from auditor.spec.loader import load_spec, shipped

    for revision in reversed(shipped()):
        spec = load_spec(revision)
        items, by_rule = len(spec.changelog), len(spec.cited)
        default = " (default)" if revision == max(shipped()) else ""
        click.echo(
            f"{spec.protocol} {revision}{default}: {items} changes, {by_rule} with rules and "
            f"{items - by_rule} for review"
        )


@rules.command(cls=Command, params=[options.OUTPUT])
@click.option("--revision", required=True, metavar="REVISION", help="The new revision.")
@_changelog
@_schema
@click.option("--previous", type=Path, required=True, metavar="FILE", help="The schema before it.")
@click.option("--candidate", type=Path, metavar="FILE", help="The release candidate's schema.")
@click.option("--protocol", metavar="NAME", help="Default: that of the newest shipped rules.")
def derive(
    revision: str,
    changelog: Path,
    schema: Path,
    previous: Path,
    candidate: Path | None,
    protocol: str | None,
    output: Path | None,
) -> None:
    """Draft a rules file from a changelog and schemas.

    What could not be decided is listed under `undecided`, and as `review` of a changelog item.
    """
    import tomli_w

    from auditor.base.toml import convert
    from auditor.spec.derive import Draft
    from auditor.spec.loader import load_spec
    from auditor.spec.model import Spec
    from auditor.spec.published import Schema, read_changelog

    draft = Draft(
        read_changelog(changelog),
        Schema(schema),
        Schema(previous),
        Schema(candidate) if candidate else None,
    )
    table = draft.table(protocol or load_spec().protocol, revision)
    spec = convert(table, Spec, "the draft")
    with output_to(output) as stream:
        stream.write(tomli_w.dumps(table))
    open_points = len(spec.undecided) + sum(bool(each.review) for each in spec.changelog.values())
    tell(f"{counted(open_points, 'point')} to review: see `undecided` and each `review`.")


@rules.command(cls=Command)
@click.argument("rules_file", type=Path, required=False)
@_changelog
@_schema
def verify(rules_file: Path | None, changelog: Path, schema: Path) -> None:
    """Hold a rules file to its changelog and schema. The default is the newest shipped one.

    Exits with 1 when it leaves out an item or disagrees with the schema.
    """
    from auditor.spec.loader import load_spec
    from auditor.spec.published import Schema, read_changelog
    from auditor.spec.verify import disagreements

    spec, items = load_spec(rules=rules_file), read_changelog(changelog)
    found = disagreements(spec, items, Schema(schema))
    for line in found or [
        f"{spec.name}: all {len(items)} changelog items are covered, and the schema agrees."
    ]:
        click.echo(inert(line))
    sys.exit(int(bool(found)))
