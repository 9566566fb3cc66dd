"""What a project declares about itself: dependencies, shipped packages and where its tests are."""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from auditor.base.dependencies import Dependency
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.languages.python.manifests import locks, pyproject, requirements, setuptools
from auditor.languages.python.manifests.declarations import Declarations

_Reader = Callable[[Source, Declarations], None]
_BUILT = ("METADATA", "PKG-INFO")
_READERS: dict[str, _Reader] = {
    "pyproject.toml": pyproject.read,
    "setup.py": setuptools.read_script,
    **dict.fromkeys(("setup.cfg", "pytest.ini", "tox.ini"), setuptools.read_ini),
    **dict.fromkeys(_BUILT, setuptools.read_metadata),
}
_SCRIPT_BLOCK = re.compile(rb"^# /// script", re.MULTILINE)

LIST_SUFFIXES = (".txt", ".in")
"""A requirements file may include any file with one of these."""


def is_manifest(path: str) -> bool:
    return posixpath.basename(path) in _READERS or requirements.is_list(path)


def may_be_read(path: str) -> bool:
    return is_manifest(path) or locks.is_lock(path) or path.lower().endswith(LIST_SUFFIXES)


class Manifest:
    def __init__(self, paths: Iterable[str], read: Callable[[str], Source | None]) -> None:
        """`read` gives None for a file that is absent, or whose problem it has noted itself."""
        self._paths, self._read = sorted(paths), read
        self.declared = Declarations()
        self.files: dict[str, Source] = {}
        self.problems: dict[str, UnreadableError] = {}
        for path in sorted(filter(is_manifest, self._paths), key=_is_built):
            if (source := self._open(path)) and (reader := _READERS.get(posixpath.basename(path))):
                self._attempt(reader, source)
        lists = requirements.Lists(self._open, self.declared)
        for source in lists.starts(self.files):
            self._attempt(lambda each, _: lists.read(each), source)

    def read_scripts(self, code: Mapping[str, Source]) -> None:
        for source in code.values():
            if b"/// script" in source.data and _SCRIPT_BLOCK.search(source.data):
                self._attempt(pyproject.read_script, source)

    @cached_property
    def locked(self) -> list[Dependency]:
        """Read on first use, since a lock is long."""
        found = Declarations()
        for source in filter(None, map(self._open, filter(locks.is_lock, self._paths))):
            self._attempt(lambda each, _: locks.read(each, found), source)
        return found.dependencies

    def _open(self, path: str) -> Source | None:
        if path not in self.files and (source := self._read(path)):
            self.files[path] = source
        return self.files.get(path)

    def _attempt(self, reader: _Reader, source: Source) -> None:
        try:
            reader(source, self.declared)
        except UnreadableError as problem:
            self.problems[source.path] = problem


def _is_built(path: str) -> bool:
    return posixpath.basename(path) in _BUILT
