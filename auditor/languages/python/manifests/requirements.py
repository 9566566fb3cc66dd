"""pip's requirements files, with the files that they include."""

import posixpath
import re
from collections.abc import Callable, Mapping

from auditor.base.dependencies import Need
from auditor.base.source import Source
from auditor.base.words import words_of
from auditor.languages.python.manifests.declarations import Declarations, beside, need_of_extra

_LINE = re.compile(r"^[ \t]*([A-Za-z][^#\\\n]*?)(?:\s+--.*|\s*[#\\].*|\s*)$", re.MULTILINE)
_INCLUDE = re.compile(r"^[ \t]*(?:-[rc]|--requirement|--constraint)[ =]*([^\s#]+)", re.MULTILINE)
_FOR_ALL = {"requirements", "base", "main", "common", "core", "prod", "production", "txt", "in"}


def is_list(path: str) -> bool:
    folder, name = posixpath.split(path.lower())
    is_named = "requirements" in name or posixpath.basename(folder) == "requirements"
    return is_named and name.endswith((".txt", ".in"))


class Lists:
    def __init__(self, open_file: Callable[[str], Source | None], declared: Declarations) -> None:
        self._open = open_file
        self._declared = declared
        self._done: set[str] = set()

    def starts(self, files: Mapping[str, Source]) -> list[Source]:
        """Those that all installs take come first, so that what they include is not optional."""
        paths = dict.fromkeys((*self._declared.included, *filter(is_list, files)))
        order = [Need.REQUIRED, Need.LISTED, Need.EXTRA, Need.DEVELOPMENT]
        ordered = sorted(paths, key=lambda path: order.index(self._purpose(path)[0]))
        return list(filter(None, map(self._open, ordered)))

    def read(self, source: Source, purpose: tuple[Need, str, str] | None = None) -> None:
        if source.path in self._done:
            return
        self._done.add(source.path)
        need, group, home = purpose = purpose or self._purpose(source.path)
        for line in _LINE.finditer(source.text):
            self._declared.require(
                line[1], source, need, group=group, home=home, start=line.start(1)
            )
        for path in _INCLUDE.findall(source.text):
            if included := self._open(beside(source, path)):
                self.read(included, purpose)

    def _purpose(self, path: str) -> tuple[Need, str, str]:
        """Its need, group and home, from the words of its name and of its folder."""
        if path in self._declared.included:
            return self._declared.included[path]
        folder, name = posixpath.split(path)
        home = posixpath.dirname(folder) if folder.lower().endswith("requirements") else folder
        need = need_of_extra(f"{posixpath.basename(home)} {name}")
        if need is Need.EXTRA and _FOR_ALL.issuperset(words_of(name)):
            return Need.REQUIRED if name.endswith(".in") else Need.LISTED, "", home
        return need, name, home
