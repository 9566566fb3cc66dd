"""`pyproject.toml`, and the same kind of table at the top of a script."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from auditor.base.dependencies import Need
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.languages.python.manifests import poetry
from auditor.languages.python.manifests.declarations import (
    PRIVATE,
    PYTEST_KEYS,
    Declarations,
    at,
    key_span,
    need_of_extra,
    offset_of,
    strings,
    toml_table,
)

_SCRIPT_START = re.compile(r"^# /// script[ \t]*$", re.MULTILINE)
_SCRIPT_BODY = re.compile(r"\n((?:#.*\n)*?)# ///[ \t]*$", re.MULTILINE)
_CONSTRAINTS = ("tool", "uv", "constraint-dependencies")
_DYNAMIC = ("tool", "setuptools", "dynamic")
_SWITCHES = ("tool.uv.package", "tool.poetry.package-mode", "tool.pdm.distribution")
_PACKAGE_KEYS = (
    "project.scripts",
    "tool.setuptools.packages.find.include",
    "tool.hatch.build.targets.wheel.packages",
    "tool.poetry.packages",
)


def read(source: Source, declared: Declarations) -> None:
    table = toml_table(source.data)
    for keys, need, group in _lists(source, table, declared):
        after = key_span(source, keys)[1]
        for text in _texts(source, table, keys, declared):
            start, narrows = offset_of(text, source, after), keys == _CONSTRAINTS
            declared.require(text, source, need, start=start, group=group, is_constraint=narrows)
    poetry.read(source, table, declared)
    _read_dynamic(source, table, declared)
    _read_layout(source, table, declared)
    if _is_built(table):
        declared.built.add(posixpath.dirname(source.path))
    if _is_private(table):
        declared.private.add(posixpath.dirname(source.path))


def read_script(source: Source, declared: Declarations) -> None:
    if not (opening := _SCRIPT_START.search(source.text)):
        return
    if not (body := _SCRIPT_BODY.match(source.text, opening.end())):
        line = source.position(opening.start())[0]
        raise UnreadableError("its `# /// script` comment does not end with `# ///`", line)
    table = toml_table(re.sub(r"(?m)^# ?", "", body[1]).encode())
    after = offset_of("dependencies", source, opening.end())
    for text in declared.typed(source, table, ["dependencies"], list[str]):
        start = offset_of(text, source, after)
        declared.require(text, source, Need.REQUIRED, start=start, home=source.path)


def _lists(
    source: Source, table: dict[str, Any], declared: Declarations
) -> Iterator[tuple[tuple[str, ...], Need, str]]:
    """The keys of each list of requirements, with its need and group."""
    yield ("project", "dependencies"), Need.REQUIRED, ""
    yield _CONSTRAINTS, Need.LISTED, ""
    yield ("tool", "uv", "dev-dependencies"), Need.DEVELOPMENT, "dev"
    extras = ("project", "optional-dependencies")
    for extra in declared.typed(source, table, extras, dict):
        yield (*extras, extra), need_of_extra(extra), extra
    for groups in (("dependency-groups",), ("tool", "pdm", "dev-dependencies")):
        for group in declared.typed(source, table, groups, dict):
            yield (*groups, group), Need.DEVELOPMENT, group


def _texts(
    source: Source, table: dict[str, Any], keys: Sequence[str], declared: Declarations
) -> list[str]:
    if keys[0] != "dependency-groups":
        return declared.typed(source, table, keys, list[str])
    entries = declared.typed(source, table, keys, list[str | dict[Literal["include-group"], str]])
    return [each for each in entries if isinstance(each, str)]


def _read_dynamic(source: Source, table: dict[str, Any], declared: Declarations) -> None:
    dynamic = declared.typed(source, table, _DYNAMIC, dict)
    extras = declared.typed(source, table, (*_DYNAMIC, "optional-dependencies"), dict)
    for extra, paths in (("", dynamic.get("dependencies")), *extras.items()):
        for path in strings(paths):
            declared.include(source, path, extra)


def _read_layout(source: Source, table: dict[str, Any], declared: Declarations) -> None:
    for name in strings(at(table, "project.name"), at(table, "tool.poetry.name")):
        declared.names.add(name)
        declared.shipped.add(name.replace("-", "_"))
    for package in strings(*(at(table, key) for key in _PACKAGE_KEYS)):
        declared.shipped.add(re.split(r"[.:]", posixpath.basename(package.rstrip("/")))[0])
    if isinstance(packages := at(table, "tool.setuptools.packages"), list):
        declared.shipped.update(strings(packages))
    for section in ("tool.pytest", "tool.pytest.ini_options"):
        paths, files = (" ".join(strings(at(table, f"{section}.{key}"))) for key in PYTEST_KEYS)
        declared.add_pytest(source, paths, files)


def _is_built(table: dict[str, Any]) -> bool:
    """Only an install makes a command, and installers supply a build system where none is named."""
    has_commands = bool(at(table, "project.scripts") or at(table, "tool.poetry.scripts"))
    return "build-system" in table or has_commands or any(at(table, key) for key in _SWITCHES)


def _is_private(table: dict[str, Any]) -> bool:
    classifiers = strings(at(table, "project.classifiers"), at(table, "tool.poetry.classifiers"))
    is_switched_off = any(at(table, key) is False for key in _SWITCHES)
    return is_switched_off or any(each.startswith(PRIVATE) for each in classifiers)
