"""The options that several commands take. Each is named as its setting is."""

from pathlib import Path

import click

SEVERITIES = ["note", "warning", "error"]


def _names(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip() for value in values for name in value.split(",") if name.strip())


REVISION = [
    click.Option(
        ["--protocol"],
        multiple=True,
        callback=_names,
        metavar="NAME",
        help="Only this one. Default: each that is spoken.",
    ),
    click.Option(
        ["--revision"], multiple=True, metavar="[PROTOCOL:]REVISION", help="Default: the newest."
    ),
    click.Option(
        ["--rules"], multiple=True, metavar="FILE", help="Judge by your own rules files alone."
    ),
]
PROJECT = [
    *REVISION,
    click.Option(
        ["--exclude"], multiple=True, metavar="GLOB", help="Do not read these, as in .gitignore."
    ),
    click.Option(["--no-cache"], is_flag=True, help="Neither read nor write the cache."),
]
CHECKS = [
    click.Option(
        ["--select"], multiple=True, callback=_names, metavar="CHECK[:RULE],...", help="Only these."
    ),
    click.Option(
        ["--ignore"], multiple=True, callback=_names, metavar="CHECK[:RULE],...", help="Not these."
    ),
]
OUTPUT = click.Option(
    ["--output"], type=Path, metavar="FILE", help="Write here, not to standard output."
)
