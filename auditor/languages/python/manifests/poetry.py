"""Poetry's own tables of dependencies, and its notation for ranges."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any

from msgspec import Struct, convert, structs
from packaging.ranges import VersionRange
from packaging.utils import canonicalize_name

from auditor.base.dependencies import PYTHONS, Dependency, Need, platforms, releases
from auditor.base.source import Source
from auditor.languages.python.manifests.declarations import (
    LONGEST_RANGE,
    Declarations,
    at,
    key_span,
    need_of_extra,
    strings,
)

_POETRY = ("tool", "poetry")
_ADDRESSES = {"git", "path", "url", "file"}


class _Options(Struct):
    version: str = "*"
    python: str = ""
    platform: str = ""
    markers: str = ""


def read(source: Source, table: dict[str, Any], declared: Declarations) -> None:
    # Beside `project.dependencies`, Poetry's own table only steers the lock.
    main = Need.LISTED if at(table, "project.dependencies") else Need.REQUIRED
    extras = {
        extra: set(map(canonicalize_name, strings(names)))
        for extra, names in declared.typed(source, table, (*_POETRY, "extras"), dict).items()
    }
    groups = declared.typed(source, table, (*_POETRY, "group"), dict)
    for group, section in (
        ("main", (*_POETRY, "dependencies")),
        ("dev", (*_POETRY, "dev-dependencies")),
        *((each, (*_POETRY, "group", each, "dependencies")) for each in groups),
    ):
        for name, form in _forms(declared.typed(source, table, section, dict)):
            found = _dependency(source, (*section, name), form)
            if group != "main":
                uses = [(Need.DEVELOPMENT, group)]
            elif form.get("optional"):
                named = [extra for extra, names in extras.items() if found.name in names]
                uses = [(need_of_extra(extra), extra) for extra in named] or [(Need.EXTRA, "")]
            else:
                uses = [(main, "")]
            declared.dependencies += (structs.replace(found, need=n, group=g) for n, g in uses)


def _forms(wanted: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, forms in wanted.items():
        for form in forms if isinstance(forms, list) else [forms]:
            yield name, form if isinstance(form, dict) else {"version": form}


def _dependency(source: Source, keys: Sequence[str], form: dict[str, Any]) -> Dependency:
    name, options, versions, where, problem = keys[-1], _Options(), None, None, ""
    try:
        options = convert(form, _Options)
        where = _platforms(options)
        versions = _range(options.version) if _ADDRESSES.isdisjoint(form) else None
    except (ValueError, KeyError, RecursionError) as error:
        cause = str(error).partition("\n")[0][:120]
        problem = f"`{name}` has no valid range ({cause})"
    start = key_span(source, keys)[0]
    return Dependency(
        name=canonicalize_name(name),
        text=f"{name} {options.version}",
        versions=versions,
        need=Need.REQUIRED,
        source=source,
        start=start,
        end=f"{source.text}\n".index("\n", start),
        home=posixpath.dirname(source.path),
        platforms=where,
        problem=problem,
    )


def _platforms(options: _Options) -> frozenset[str] | None:
    markers = [options.markers] if options.markers else []
    if options.platform:
        markers.append(f"sys_platform == {options.platform!r}")
    if options.python:
        pythons = " ".join(filter(_range(options.python).contains, PYTHONS))
        markers.append(f"python_version in {pythons!r}")
    return frozenset.intersection(*map(platforms, markers)) if markers else None


def _range(constraint: str) -> VersionRange:
    from poetry.core.constraints.version import parse_constraint  # few projects need it

    if len(constraint) > LONGEST_RANGE:
        raise ValueError(f"it is longer than {LONGEST_RANGE:,} characters")
    spans = []
    for span in parse_constraint(constraint).flatten():
        low = f">{'=' * span.include_min}{span.min}" if span.min else ""
        high = f"<{'=' * span.include_max}{span.max}" if span.max else ""
        spans.append(releases(f"{low},{high}"))
    return reduce(or_, spans, VersionRange.empty())
