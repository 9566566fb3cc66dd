"""Poetry's own tables of dependencies, and its notation for ranges."""

import posixpath
import re
from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import Any

from packaging.ranges import VersionRange
from packaging.utils import canonicalize_name

from auditor.base.dependencies import Dependency, Need, releases
from auditor.base.source import Source
from auditor.languages.python.manifests.declarations import strings, tables_at

_ADDRESSES = {"git", "path", "url", "file"}


def dependencies(source: Source, table: dict[str, Any]) -> Iterator[Dependency]:
    groups = tables_at(table, "tool.poetry.group").values()
    for wanted, need in (
        (tables_at(table, "tool.poetry.dependencies"), Need.REQUIRED),
        (tables_at(table, "tool.poetry.dev-dependencies"), Need.DEVELOPMENT),
        *((tables_at(each, "dependencies"), Need.DEVELOPMENT) for each in groups),
    ):
        for name, forms in wanted.items():
            for form in forms if isinstance(forms, list) else [forms]:
                options = form if isinstance(form, dict) else {"version": form}
                yield _dependency(source, name, options, need, isinstance(forms, list))


def _dependency(
    source: Source, name: str, options: dict[str, Any], need: Need, is_conditional: bool
) -> Dependency:
    constraint, versions, problem = next(strings(options.get("version")), "*"), None, ""
    try:
        versions = _range(constraint) if _ADDRESSES.isdisjoint(options) else None
    except ValueError:
        problem = f"`{constraint[:80]}` is no valid range"
    written = rf"""["']?{re.escape(name)}["']?"""
    key = re.search(
        rf"^[ \t]*({written}\s*[=.].*|\[.*dependencies\.{written}\].*)", source.text, re.M
    )
    return Dependency(
        name=canonicalize_name(name),
        text=f"{name} {constraint}",
        versions=versions,
        need=Need.EXTRA if options.get("optional") else need,
        source=source,
        start=key.start(1) if key else 0,
        end=key.end(1) if key else 0,
        home=posixpath.dirname(source.path),
        is_conditional=is_conditional,
        problem=problem,
    )


def _range(constraint: str) -> VersionRange:
    from poetry.core.constraints.version import parse_constraint  # few projects need it

    spans = []
    for span in parse_constraint(constraint).flatten():
        low = f">{'=' * span.include_min}{span.min}" if span.min else ""
        high = f"<{'=' * span.include_max}{span.max}" if span.max else ""
        spans.append(releases(f"{low},{high}"))
    return reduce(or_, spans, VersionRange.empty())
