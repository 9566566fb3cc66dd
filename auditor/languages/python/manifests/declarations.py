"""What the readers of all manifests add to."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from msgspec import ValidationError, convert, field
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from auditor.base.dependencies import Declared, Dependency, Need, platforms
from auditor.base.errors import AuditError, UnreadableError
from auditor.base.source import Source
from auditor.base.toml import parse_toml
from auditor.base.words import words_of

T = TypeVar("T")

PRIVATE = "Private ::"
"""PyPI refuses a package with such a classifier."""
PYTEST_KEYS = ("testpaths", "python_files")
LONGEST_RANGE = 2000
"""In characters. The time to join a range's clauses grows with the square of their number."""

_NAME = re.compile(r"[A-Za-z0-9][\w.-]*")
_ADDRESS = re.compile(r"\.|[^\s@;<>=]*[/\\]")
_EGG = re.compile(r"[#&]egg=([\w.-]+)")
FOR_DEVELOPERS = {
    *("dev", "devel", "develop", "development", "test", "tests", "testing", "doc", "docs"),
    *("lint", "typing", "ci", "bench", "benchmark", "benchmarks"),
}


class Declarations(Declared):
    included: list[tuple[Source, str, str]] = field(default_factory=list)
    """The requirements files that a build takes in: who names it, its path, and its extra."""
    test_paths: set[str] = field(default_factory=set)
    test_files: set[str] = field(default_factory=lambda: {"test_*.py", "*_test.py"})

    def require(
        self,
        text: str,
        source: Source,
        need: Need,
        *,
        start: int,
        group: str = "",
        home: str | None = None,
        marker: str = "",
        is_constraint: bool = False,
    ) -> None:
        """A path or an address that does not name its package is passed over."""
        written = text = text.strip()
        if _ADDRESS.match(text):
            text = f"{egg[1]} @ {text.split()[0]}" if (egg := _EGG.search(text)) else ""
        if not (found := _NAME.search(text)):
            return
        name, where, problem = canonicalize_name(found[0]), None, ""
        try:
            wanted = Requirement(text)
            if len(str(wanted.specifier)) > LONGEST_RANGE:
                raise ValueError(text)
            versions = None if wanted.url else wanted.specifier.to_range()
            if condition := wanted.marker or marker:
                where = platforms(str(condition), group)
        except (ValueError, KeyError, RecursionError):
            wanted, versions, problem = None, None, f"`{text[:80]}` is no valid requirement"
        specifiers = wanted.specifier if wanted else ()
        self.dependencies.append(
            Dependency(
                name=name,
                text=f"{name}{wanted.specifier}" if wanted else text,
                versions=versions,
                need=need,
                source=source,
                start=start,
                end=min(start + len(written), len(source.text)),
                home=posixpath.dirname(source.path) if home is None else home,
                group=group,
                platforms=where,
                is_constraint=is_constraint,
                is_pin=any(s.operator[:2] == "==" and "*" not in s.version for s in specifiers),
                problem=problem,
            )
        )

    def include(self, source: Source, path: str, extra: str) -> None:
        self.included.append((source, path, extra))

    def complain(self, source: Source, cause: str, offset: int = 0) -> None:
        """Of one part of a file, whose other parts still count."""
        self.problems.setdefault(source.path, UnreadableError(cause, source.position(offset)[0]))

    def typed(self, source: Source, table: Any, keys: Sequence[str], kind: type[T]) -> T:
        """The list or table under the keys. It is empty where absent, or of another type."""
        depth = 0
        try:
            for key in keys:
                if (table := convert(table, dict).get(key)) is None:
                    return kind()
                depth += 1
            return convert(table, kind)
        except ValidationError as error:
            cause = f"`{'.'.join(keys[:depth])}` has the wrong type ({error})"
            self.complain(source, cause, key_span(source, keys[:depth])[0])
            return kind()

    def add_pytest(self, source: Source, paths: str, files: str) -> None:
        self.test_paths.update(beside(source, each) for each in paths.split())
        self.test_files.update(files.split())


def need_of_extra(name: str) -> Need:
    if not name:
        return Need.REQUIRED
    return Need.EXTRA if FOR_DEVELOPERS.isdisjoint(words_of(name)) else Need.DEVELOPMENT


def beside(source: Source, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(source.path), path))


def key_span(source: Source, keys: Sequence[str]) -> tuple[int, int]:
    """Where the last of some nested keys stands, or else the nearest around it."""
    span, names = (0, 0), [rf"""["']?{re.escape(key)}["']?""" for key in keys]
    for depth in range(len(names), 0, -1):
        header = r"[ \t]*\.[ \t]*".join(names[:depth])
        if found := re.search(rf"(?m)^[ \t]*(\[[ \t]*{header}[ \t]*\])", source.text):
            span, names = found.span(1), names[depth:]
            break
    for name in names:
        span = _search(rf"(?<![\w-])({name})[ \t]*[=:.\]]", source, span[1]) or span
    return span


def offset_of(text: str, source: Source, after: int) -> int:
    """Where a requirement next stands. One that is written with escapes is found by its start."""
    start = re.split(r"""["'\\\n]""", text.strip())[0]
    return (_search(rf"(?<![\w-])({re.escape(start)})(?![\w.-])", source, after) or (after,))[0]


def _search(pattern: str, source: Source, after: int) -> tuple[int, int] | None:
    """The first match that is not commented out. A script's whole table is behind one `#`."""
    text = source.text
    for found in re.compile(pattern).finditer(text, after):
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        if not re.search(r"(?<!\S)#", before.removeprefix("#" * source.is_code)):
            return found.span(1)
    return None


def toml_table(data: bytes) -> dict[str, Any]:
    try:
        return parse_toml(data, "it is not valid TOML")
    except AuditError as error:
        raise UnreadableError(str(error)) from error


def at(table: Any, key: str) -> Any:
    for name in key.split("."):
        table = table.get(name) if isinstance(table, dict) else None
    return table


def strings(*values: object) -> Iterator[str]:
    """Every string in the values, however deep."""
    pending = list(reversed(values))
    while pending:
        if isinstance(value := pending.pop(), str):
            yield value
        elif isinstance(value, list | dict):
            pending += reversed(value.values() if isinstance(value, dict) else value)
