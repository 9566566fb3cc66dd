"""What a project declares about itself: dependencies, shipped packages and where its tests are."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from typing import Any

from msgspec import Struct, field
from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from auditor.base.errors import AuditError, UnreadableError
from auditor.base.source import Source
from auditor.base.toml import parse_toml

_REQUIRES = re.compile(r"^Requires-Dist: *(.+)$", re.MULTILINE)
_LINE = re.compile(r"^[ \t]*([A-Za-z][^#\\\n]*?)(?:\s+--.*|\s*[#\\].*|\s*)$", re.MULTILINE)


class Dependency(Struct, frozen=True):
    name: str
    versions: SpecifierSet
    is_optional: bool
    source: Source
    start: int
    end: int


class Manifest(Struct):
    names: set[str] = field(default_factory=set)
    dependencies: list[Dependency] = field(default_factory=list)
    shipped: set[str] = field(default_factory=set)
    """Patterns for the names of top-level packages."""
    test_paths: set[str] = field(default_factory=set)
    test_files: set[str] = field(default_factory=lambda: {"test_*.py", "*_test.py"})

    def read(self, source: Source) -> None:
        """Add what one file declares. Raises `UnreadableError`."""
        name = posixpath.basename(source.path)
        if name == "pyproject.toml":
            self._read_pyproject(source)
        elif name in ("METADATA", "PKG-INFO"):
            headers = source.text.partition("\n\n")[0]
            self.names.update(re.findall(r"^Name: *(\S+)", headers, re.MULTILINE))
            for line in _REQUIRES.finditer(headers):
                self._require(source, line[1], line.start(1), is_optional="extra ==" in line[1])
        elif is_requirements(source.path):
            is_optional = name not in ("requirements.txt", "requirements.in", "base.txt")
            for line in _LINE.finditer(source.text):
                self._require(source, line[1], line.start(1), is_optional=is_optional)
        else:
            self._read_ini(source)

    def _read_pyproject(self, source: Source) -> None:
        try:
            table = parse_toml(source.data, "it is not valid TOML")
        except AuditError as error:
            raise UnreadableError(str(error)) from error
        for name in _strings(table, "project.name", "tool.poetry.name"):
            self.names.add(name)
            self.shipped.add(name.replace("-", "_"))
        for text in _strings(table, "project.dependencies"):
            self._require(source, text, _offset(source, text), is_optional=False)
        for text in _strings(table, "project.optional-dependencies", "dependency-groups"):
            self._require(source, text, _offset(source, text), is_optional=True)
        self._read_poetry(source, _at(table, "tool.poetry.dependencies"))
        for package in _strings(
            table,
            "project.scripts",
            "tool.setuptools.packages.find.include",
            "tool.hatch.build.targets.wheel.packages",
            "tool.poetry.packages",
        ):
            self.shipped.add(re.split(r"[.:]", posixpath.basename(package.rstrip("/")))[0])
        if isinstance(_at(table, "tool.setuptools.packages"), list):
            self.shipped.update(_strings(table, "tool.setuptools.packages"))
        for section in ("tool.pytest", "tool.pytest.ini_options"):
            paths, files = (_strings(table, f"{section}.{key}") for key in _PYTEST_KEYS)
            self._add_pytest(source, " ".join(paths), " ".join(files))

    def _read_poetry(self, source: Source, dependencies: object) -> None:
        for name, wanted in dependencies.items() if isinstance(dependencies, dict) else ():
            text = wanted.get("version", "") if isinstance(wanted, dict) else wanted
            key = re.search(rf"^{re.escape(name)}\b.*", source.text, re.MULTILINE)
            if key and isinstance(text, str):
                with suppress(InvalidSpecifier):
                    last_alternative = text.rpartition("|")[2].strip()
                    versions = SpecifierSet(_from_poetry(last_alternative))
                    found = Dependency(
                        canonicalize_name(name), versions, False, source, *key.span()
                    )
                    self.dependencies.append(found)

    def _read_ini(self, source: Source) -> None:
        import configparser  # few projects have such a file

        ini = configparser.ConfigParser(interpolation=None, strict=False)
        try:
            ini.read_string(source.text)
        except configparser.Error as error:
            raise UnreadableError("it is not a valid configuration file") from error
        for section in ("pytest", "tool:pytest"):
            self._add_pytest(source, *(ini.get(section, key, fallback="") for key in _PYTEST_KEYS))
        for text in ini.get("options", "install_requires", fallback="").splitlines():
            self._require(source, text, max(source.text.find(text), 0), is_optional=False)

    def _add_pytest(self, source: Source, paths: str, files: str) -> None:
        folder = posixpath.dirname(source.path)
        self.test_paths.update(posixpath.normpath(posixpath.join(folder, p)) for p in paths.split())
        self.test_files.update(files.split())

    def _require(self, source: Source, text: str, start: int, *, is_optional: bool) -> None:
        # Options, paths and includes stand among requirements, and name no version.
        with suppress(InvalidRequirement):
            wanted = Requirement(text)
            name, end = canonicalize_name(wanted.name), start + len(text)
            self.dependencies.append(
                Dependency(name, wanted.specifier, is_optional, source, start, end)
            )


_PYTEST_KEYS = ("testpaths", "python_files")


def is_requirements(path: str) -> bool:
    folder, name = posixpath.split(path)
    in_folder = posixpath.basename(folder) == "requirements"
    return name.endswith((".txt", ".in")) and (in_folder or fnmatch(name, "*requirements*"))


def _offset(source: Source, text: str) -> int:
    """Where a TOML string stands; in a list rather than alone, since a name may be the same."""
    found = re.search(rf"""[\[,\n]\s*["']({re.escape(text)})["']""", source.text)
    return found.start(1) if found else max(source.text.find(text[:20]), 0)


def _from_poetry(constraint: str) -> str:
    bare = constraint.lstrip("^~= ")
    major, minor, *_ = [*re.findall(r"\d+", bare), "0", "0"]
    if constraint.startswith("^"):
        return f">={bare},<{int(major) + 1}" if major != "0" else f">={bare},<0.{int(minor) + 1}"
    if constraint.startswith("~") and not constraint.startswith("~="):
        return f">={bare},<{major}.{int(minor) + 1}"
    return f"=={constraint}" if constraint[:1].isdigit() else constraint.strip("*")


def _at(table: Any, key: str) -> Any:
    for name in key.split("."):
        table = table.get(name) if isinstance(table, dict) else None
    return table


def _strings(table: dict[str, Any], *keys: str) -> Iterator[str]:
    """Every string at or below the dotted keys."""
    pending = [_at(table, key) for key in keys]
    while pending:
        match pending.pop():
            case str(text):
                yield text
            case list(values):
                pending += values
            case dict(values):
                pending += values.values()
