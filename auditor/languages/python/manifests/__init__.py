"""What a project declares about itself: dependencies, shipped packages and where its tests are."""

import posixpath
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
        manifests = list(filter(None, map(self._open, filter(is_manifest, self._paths))))
        self._read_all(each for each in manifests if not _is_built(each.path))
        requirements.Lists(self._open, self.declared).read_all(self.files)
        # What a build wrote counts last, and the package's own before that of an `.egg-info`.
        built = (each for each in manifests if _is_built(each.path))
        self._read_all(sorted(built, key=lambda each: each.path.count("/")))

    def read_scripts(self, code: Mapping[str, Source]) -> None:
        for source in code.values():
            if b"/// script" in source.data:
                _attempt(pyproject.read_script, source, self.declared)

    @property
    def locked(self) -> list[Dependency]:
        return self._locks.dependencies

    @property
    def problems(self) -> dict[str, UnreadableError]:
        return self.declared.problems | self._locks.problems

    @cached_property
    def _locks(self) -> Declarations:
        """Read on first use, since a lock is long."""
        found = Declarations()
        for source in filter(None, map(self._open, filter(locks.is_lock, self._paths))):
            _attempt(locks.read, source, found)
        return found

    def _open(self, path: str) -> Source | None:
        if path not in self.files and (source := self._read(path)):
            self.files[path] = source
        return self.files.get(path)

    def _read_all(self, sources: Iterable[Source]) -> None:
        for source in sources:
            if reader := _READERS.get(posixpath.basename(source.path)):
                _attempt(reader, source, self.declared)


def _attempt(reader: _Reader, source: Source, declared: Declarations) -> None:
    try:
        reader(source, declared)
    except UnreadableError as problem:
        declared.problems[source.path] = problem


def _is_built(path: str) -> bool:
    return posixpath.basename(path) in _BUILT
