"""What the readers of all manifests add to."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from msgspec import Struct, field
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from auditor.base.dependencies import Dependency, Need
from auditor.base.errors import AuditError, UnreadableError
from auditor.base.source import Source
from auditor.base.toml import parse_toml
from auditor.base.words import words_of

PYTEST_KEYS = ("testpaths", "python_files")

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")
_FOR_DEVELOPERS = {
    *("dev", "devel", "develop", "development", "test", "tests", "testing", "doc", "docs"),
    *("lint", "typing", "ci", "bench", "benchmark", "benchmarks"),
}


class Declarations(Struct):
    names: set[str] = field(default_factory=set)
    dependencies: list[Dependency] = field(default_factory=list)
    published: set[str] = field(default_factory=set)
    """The folders that are built into a package, which others install without any lock."""
    included: dict[str, tuple[Need, str, str]] = field(default_factory=dict)
    """The requirements files that a build takes in, each with its need, group and home."""
    shipped: set[str] = field(default_factory=set)
    """Patterns for the names of top-level packages."""
    test_paths: set[str] = field(default_factory=set)
    test_files: set[str] = field(default_factory=lambda: {"test_*.py", "*_test.py"})

    def require(
        self,
        text: str,
        source: Source,
        need: Need,
        *,
        group: str = "",
        home: str | None = None,
        start: int | None = None,
    ) -> None:
        """A path or an address with no name before it is passed over."""
        if not (name := _NAME.match(text)) or text[name.end() :].startswith((":", "+", "/")):
            return
        try:
            wanted = Requirement(text)
        except InvalidRequirement:
            wanted = None
        start = offset_of(text, source) if start is None else start
        self.dependencies.append(
            Dependency(
                name=canonicalize_name(name[0]),
                text=f"{canonicalize_name(name[0])}{wanted.specifier}" if wanted else text,
                versions=wanted.specifier.to_range() if wanted and not wanted.url else None,
                need=need,
                source=source,
                start=start,
                end=min(start + len(text), len(source.text)),
                home=posixpath.dirname(source.path) if home is None else home,
                group=group,
                is_conditional=bool(wanted and wanted.marker),
                is_pin=bool(re.search(r"==[^*,;]+($|;)", text.partition(";")[0])),
                problem="" if wanted else f"`{text[:80]}` is no valid requirement",
            )
        )

    def add_pytest(self, source: Source, paths: str, files: str) -> None:
        self.test_paths.update(beside(source, each) for each in paths.split())
        self.test_files.update(files.split())


def need_of_extra(name: str) -> Need:
    return Need.EXTRA if _FOR_DEVELOPERS.isdisjoint(words_of(name)) else Need.DEVELOPMENT


def beside(source: Source, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source.path), path))


def offset_of(text: str, source: Source) -> int:
    """Where a requirement stands; in a list of them if possible, since a name may be the same."""
    wanted = re.escape(text)
    for pattern in (
        rf"""(?:dependencies|requires)"?\s*=\s*\[(?:[^]"']|"[^"]*"|'[^']*')*?["']({wanted})["']""",
        rf"""[\[,\n]\s*["']({wanted})["']""",
        rf"(?<![\w-])({wanted})(?![\w-])",
    ):
        if found := re.search(pattern, source.text):
            return found.start(1)
    return 0


def toml_table(data: bytes) -> dict[str, Any]:
    try:
        return parse_toml(data, "it is not valid TOML")
    except AuditError as error:
        raise UnreadableError(str(error)) from error


def at(table: Any, key: str) -> Any:
    for name in key.split("."):
        table = table.get(name) if isinstance(table, dict) else None
    return table


def tables_at(table: Any, key: str) -> dict[str, Any]:
    return found if isinstance(found := at(table, key), dict) else {}


def strings(*values: object) -> Iterator[str]:
    """Every string in the values, however deep."""
    for value in values:
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | tuple | dict):
            yield from strings(*(value.values() if isinstance(value, dict) else value))
