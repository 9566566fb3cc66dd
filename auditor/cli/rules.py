import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from auditor.base.errors import AuditError
from auditor.base.words import counted, inert
from auditor.cli import options
from auditor.cli.console import Command, output_to, tell


def _wheels(flag: str, meaning: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(flag, type=Path, multiple=True, metavar="WHEEL", help=meaning)


@click.group()
def rules() -> None:
    """List, draft and verify rules files."""


@rules.command("list", cls=Command)
def list_rules() -> None:
    """List the revisions that come with the package."""
    from auditor.spec.loader import load_spec, shipped

    for revisions in shipped().values():
        for age, spec in enumerate(map(load_spec, revisions.values())):
            items, by_rule = len(spec.changelog), len(spec.cited)
            click.echo(
                f"{spec.protocol} {spec.revision}{'' if age else ' (default)'}: {items} changes, "
                f"{by_rule} with rules and {items - by_rule} for review"
            )


@rules.command(cls=Command, params=[options.OUTPUT])
@click.option("--revision", metavar="REVISION", help="The new revision.")
@click.option("--changelog", type=Path, metavar="FILE", help="In Markdown.")
@click.option("--schema", type=Path, metavar="FILE", help="The final JSON Schema, or .proto file.")
@click.option("--previous", type=Path, metavar="FILE", help="The schema before it.")
@click.option("--candidate", type=Path, metavar="FILE", help="The release candidate's schema.")
@click.option("--protocol", metavar="NAME", help="Default: the shipped one that has its methods.")
@_wheels("--old", "The SDK's last release before the break.")
@_wheels("--new", "Its first release after it. Repeat it for packages that are parts of the SDK.")
@_wheels("--latest", "Its latest release. What that has again is left out.")
@click.option("--moved", multiple=True, metavar="OLD=NEW", help="A renamed module or class.")
def derive(
    output: Path | None,
    old: Sequence[Path],
    new: Sequence[Path],
    latest: Sequence[Path],
    moved: Sequence[str],
    **published: Any,
) -> None:
    """Draft a rules file from a changelog and schemas, or an SDK's table from its wheels.

    What could not be decided is listed under `undecided`, and as `review` of a changelog item.
    """
    if not (old or new or latest or moved):
        _demand(
            **{name: published[name] for name in ("revision", "changelog", "schema", "previous")}
        )
        return _derive_rules(output, **published)
    _demand(old=old, new=new)
    if any(published.values()):
        raise click.UsageError("give either wheels or a changelog with its schemas")
    if not all(each.count("=") == 1 for each in moved):
        raise click.UsageError("--moved takes OLD=NEW")
    return _derive_table(output, old, new, latest, dict(each.split("=") for each in moved))


def _demand(**given: object) -> None:
    if missing := [f"--{name}" for name, value in given.items() if not value]:
        raise click.UsageError(f"Missing option '{missing[0]}'.")


def _derive_table(
    output: Path | None,
    old: Sequence[Path],
    new: Sequence[Path],
    latest: Sequence[Path],
    moved: Mapping[str, str],
) -> None:
    if not find_spec("griffe"):
        raise AuditError("reading wheels needs griffe: pip install 'spec-auditor[derive]'")
    from auditor.languages.python.wheels import read_surface
    from auditor.spec.choice import choose
    from auditor.spec.sdk.derive import Comparison, table_text

    peers = [each for spec in choose().chosen for each in spec.identity.imports]
    before, after = read_surface(old, peers), read_surface(new, peers)
    if before.root.path != after.root.path:
        raise AuditError(f"{old[0]} and {new[0]} are not releases of one package")
    table = Comparison(
        before, after, read_surface(latest, peers) if latest else None, moved
    ).table()
    with output_to(output) as stream:
        stream.write(table_text(table, before.release))
    tell(f"{counted(len(table.breaks), 'row')}. Write by hand what a comparison cannot see.")


def _derive_rules(
    output: Path | None,
    revision: str,
    changelog: Path,
    schema: Path,
    previous: Path,
    candidate: Path | None,
    protocol: str | None,
) -> None:
    import tomli_w

    from auditor.base.toml import convert
    from auditor.spec.choice import protocol_with
    from auditor.spec.derive import Draft
    from auditor.spec.model import Spec
    from auditor.spec.published import Schema, read_changelog

    final, before = Schema(schema), Schema(previous)
    items = read_changelog(changelog, revision)
    draft = Draft(items, final, before, Schema(candidate) if candidate else None)
    table = draft.table(protocol or protocol_with({*final.methods, *before.methods}), revision)
    spec = convert(table, Spec, "the draft")
    with output_to(output) as stream:
        stream.write(tomli_w.dumps(table))
    open_points = len(spec.undecided) + sum(bool(each.review) for each in spec.changelog.values())
    tell(f"{counted(open_points, 'point')} to review: see `undecided` and each `review`.")


@rules.command(cls=Command)
@click.argument("rules_file", type=Path, required=False)
@click.option("--changelog", type=Path, required=True, metavar="FILE", help="In Markdown.")
@click.option(
    "--schema",
    type=Path,
    required=True,
    metavar="FILE",
    help="The final JSON Schema, or .proto file.",
)
def verify(rules_file: Path | None, changelog: Path, schema: Path) -> None:
    """Hold a rules file to its changelog and schema. The default is the newest shipped one.

    Exits with 1 when it leaves out an item or disagrees with the schema.
    """
    from auditor.spec.loader import load_spec
    from auditor.spec.published import Schema, read_changelog
    from auditor.spec.verify import disagreements

    spec = load_spec(rules_file)
    items = read_changelog(changelog, spec.revision)
    found = disagreements(spec, items, Schema(schema))
    for line in found or [
        f"{spec.name}: all {len(items)} changelog items are covered, and the schema agrees."
    ]:
        click.echo(inert(line))
    sys.exit(int(bool(found)))
