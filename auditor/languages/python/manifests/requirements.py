"""pip's requirements files, with the files that they include."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct, structs

from auditor.base.dependencies import Need
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.base.words import words_of
from auditor.languages.python.manifests.declarations import (
    FOR_DEVELOPERS,
    Declarations,
    beside,
    need_of_extra,
    offset_of,
)

_COMMENT_OR_CONTINUATION = re.compile(r"(?<!\S)#.*|#(?!\S*egg=).*|\\[ \t]*(?:\n|\Z)")
_INCLUDE = re.compile(r"(-[rc]|--requirement|--constraint)[\s=]*(.+)")
_EDITABLE = re.compile(r"(?:-e|--editable)[\s=]*|")
_FOR_ALL = {
    *("requirements", "base", "main", "common", "core", "prod", "production", "runtime"),
    *("lock", "locked", "frozen", "pinned", "txt", "in"),
}


class _Purpose(Struct, frozen=True):
    need: Need
    group: str
    home: str
    is_constraint: bool = False


def is_list(path: str) -> bool:
    folder, name = posixpath.split(path.lower())
    is_named = "requirements" in name or posixpath.basename(folder) == "requirements"
    return is_named and name.endswith((".txt", ".in"))


class Lists:
    """A file is read once for each purpose, since several installs may include it."""

    def __init__(self, open_file: Callable[[str], Source | None], declared: Declarations) -> None:
        self._open = open_file
        self._declared = declared
        self._done: dict[str, set[_Purpose]] = {}

    def read_all(self, paths: Iterable[str]) -> None:
        """Those that all installs take come first, so that what they include is not optional."""
        purposes = {path: _purpose(path) for path in paths if is_list(path)}
        for source, path, extra in self._declared.included:
            if included := self._included(source, path, offset_of(path, source, 0)):
                home = posixpath.dirname(source.path)
                self._read(included, _Purpose(need_of_extra(extra), extra, home))
                purposes.pop(included.path, None)
        order = [Need.REQUIRED, Need.LISTED, Need.EXTRA, Need.DEVELOPMENT]
        for path, purpose in sorted(purposes.items(), key=lambda each: order.index(each[1].need)):
            is_taken = purpose.group and path in self._done
            if not is_taken and (found := self._open(path)):
                self._read(found, purpose)

    def _read(self, source: Source, purpose: _Purpose) -> None:
        pending = [(source, purpose)]
        while pending:
            source, purpose = pending.pop()
            if purpose not in (done := self._done.setdefault(source.path, set())):
                done.add(purpose)
                try:
                    pending += self._read_lines(source, purpose)
                except UnreadableError as problem:
                    self._declared.problems[source.path] = problem

    def _read_lines(self, source: Source, purpose: _Purpose) -> list[tuple[Source, _Purpose]]:
        """Returns the files that it includes."""
        found = []
        for start, line in _lines(source.text):
            if option := _INCLUDE.fullmatch(line):
                path = option[2].strip("\"'").replace("\\", "/")
                narrows = purpose.is_constraint or option[1] in ("-c", "--constraint")
                if included := self._included(source, path, start):
                    found.append((included, structs.replace(purpose, is_constraint=narrows)))
            elif not (text := _EDITABLE.sub("", line, count=1)).startswith("-"):
                text = re.split(r"\s--", text)[0]
                self._declared.require(text, source, start=start, **structs.asdict(purpose))
        return found

    def _included(self, source: Source, path: str, offset: int) -> Source | None:
        if not (found := self._open(beside(source, path))):
            cause = f"it includes `{path}`, which is no `.txt` or `.in` file of the project"
            self._declared.complain(source, cause, offset)
        return found


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """With their offsets, which blanking keeps true."""
    blanked = _COMMENT_OR_CONTINUATION.sub(lambda found: " " * len(found[0]), text)
    return ((line.start(), line[0].rstrip()) for line in re.finditer(r"\S.*", blanked))


def _purpose(path: str) -> _Purpose:
    """From the words of its name and of its folder."""
    home, name = posixpath.split(path)
    if posixpath.basename(home).lower() == "requirements":
        home = posixpath.dirname(home)
    folder = posixpath.basename(home).lower()
    if folder in ("test", "tests"):  # which run with the project around them
        return _Purpose(Need.DEVELOPMENT, path, posixpath.dirname(home))
    if folder in FOR_DEVELOPERS:
        return _Purpose(Need.DEVELOPMENT, path, home)
    if _FOR_ALL.issuperset(words_of(name)):
        return _Purpose(Need.REQUIRED if name.endswith(".in") else Need.LISTED, "", home)
    return _Purpose(need_of_extra(name), posixpath.splitext(name)[0], home)
