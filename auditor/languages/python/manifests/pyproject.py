"""`pyproject.toml`, and the same kind of table at the top of a script."""

import posixpath
import re
from typing import Any

from auditor.base.dependencies import Need
from auditor.base.source import Source
from auditor.languages.python.manifests import poetry
from auditor.languages.python.manifests.declarations import (
    PYTEST_KEYS,
    Declarations,
    at,
    beside,
    need_of_extra,
    strings,
    tables_at,
    toml_table,
)

_SCRIPT_BLOCK = re.compile(r"^# /// script\n((?:#(?: .*)?\n)+?)# ///$", re.MULTILINE)
_NEEDS = {
    "project.dependencies": Need.REQUIRED,
    "dependency-groups": Need.DEVELOPMENT,
    "tool.uv.dev-dependencies": Need.DEVELOPMENT,
    "tool.pdm.dev-dependencies": Need.DEVELOPMENT,
    "tool.uv.constraint-dependencies": Need.LISTED,
}
_PACKAGE_KEYS = (
    "project.scripts",
    "tool.setuptools.packages.find.include",
    "tool.hatch.build.targets.wheel.packages",
    "tool.poetry.packages",
)


def read(source: Source, declared: Declarations) -> None:
    table = toml_table(source.data)
    for key, need in _NEEDS.items():
        for text in strings(at(table, key)):
            declared.require(text, source, need)
    for extra, texts in tables_at(table, "project.optional-dependencies").items():
        for text in strings(texts):
            declared.require(text, source, need_of_extra(extra), group=extra)
    declared.dependencies += poetry.dependencies(source, table)
    _read_dynamic(source, table, declared)
    _read_layout(source, table, declared)
    if _is_published(table):
        declared.published.add(posixpath.dirname(source.path))


def read_script(source: Source, declared: Declarations) -> None:
    for block in _SCRIPT_BLOCK.findall(source.text)[:1]:
        table = toml_table(re.sub(r"(?m)^# ?", "", block).encode())
        for text in strings(table.get("dependencies")):
            declared.require(text, source, Need.REQUIRED, home=source.path)


def _read_dynamic(source: Source, table: dict[str, Any], declared: Declarations) -> None:
    home = posixpath.dirname(source.path)
    for path in strings(at(table, "tool.setuptools.dynamic.dependencies")):
        declared.included[beside(source, path)] = Need.REQUIRED, "", home
    for extra, paths in tables_at(table, "tool.setuptools.dynamic.optional-dependencies").items():
        for path in strings(paths):
            declared.included[beside(source, path)] = need_of_extra(extra), extra, home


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


def _is_published(table: dict[str, Any]) -> bool:
    switches = ("tool.uv.package", "tool.poetry.package-mode", "tool.pdm.distribution")
    classifiers = strings(at(table, "project.classifiers"), at(table, "tool.poetry.classifiers"))
    is_private = any(each.startswith("Private ::") for each in classifiers)
    is_switched_off = any(at(table, key) is False for key in switches)
    return "build-system" in table and not is_private and not is_switched_off
