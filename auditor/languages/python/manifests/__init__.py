"""What a project declares about itself: dependencies, shipped packages and where its tests are."""

import posixpath
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cached_property

from auditor.base.dependencies import Dependency
from auditor.base.errors import UnreadableError
from auditor.base.source import Source, folders
from auditor.languages.python.manifests import locks, pyproject, requirements, setuptools
from auditor.languages.python.manifests.declarations import FOR_DEVELOPERS, Declarations

_Reader = Callable[[Source, Declarations], None]
_BUILT = ("METADATA", "PKG-INFO")
_READERS: dict[str, _Reader] = {
    "pyproject.toml": pyproject.read,
    "setup.py": setuptools.read_script,
    **dict.fromkeys(("setup.cfg", "pytest.ini", "tox.ini"), setuptools.read_ini),
    **dict.fromkeys(_BUILT, setuptools.read_metadata),
}
_BUILD_SIGNS = {
    "setup.py": (b"setuptools", b"distutils"),
    "setup.cfg": (b"[metadata]", b"[options"),
}

LIST_SUFFIXES = (".txt", ".in")
"""A requirements file may include any file with one of these."""


def is_manifest(path: str) -> bool:
    return posixpath.basename(path) in _READERS or requirements.is_list(path)


def may_be_read(path: str) -> bool:
    return is_manifest(path) or locks.is_lock(path) or path.lower().endswith(LIST_SUFFIXES)


def homes(paths: Collection[str], read: Callable[[str], bytes]) -> tuple[set[str], dict[str, bool]]:
    """The folders that are a project's, and those that are if no other project holds them.

    Of the latter, True marks those that are a project's even then.
    """
    code = {each for each in paths if each.endswith(".py")}
    with_code = {"", *(above for each in code for above in folders(each))}
    certain, likely = set[str](), dict[str, bool]()
    for path in paths:
        folder, name = posixpath.split(path)
        if name == "pyproject.toml" or (name == "PKG-INFO" and not folder.endswith("-info")):
            certain.add(folder)
        elif name == "METADATA" and folder.endswith(".dist-info"):
            certain.add(posixpath.dirname(folder))
        elif name in _BUILD_SIGNS and any(sign in read(path) for sign in _BUILD_SIGNS[name]):
            certain.add(folder)
        elif name in ("requirements.txt", "requirements.in", *_BUILD_SIGNS) and folder in with_code:
            is_package = any(f"{each}/__init__.py" in code for each in folders(path))
            is_part = is_package or posixpath.basename(folder) in ("src", *FOR_DEVELOPERS)
            likely[folder] = likely.get(folder) or not (is_part or name in _BUILD_SIGNS)
    return certain, likely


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

    def locked_for(self, name: str, folder: str) -> list[Dependency]:
        """All, if a lock at the top names the package, as a workspace's names each member."""
        own = (each for each in self._paths if locks.is_lock(each) and "/" not in each)
        texts = (each.data for each in filter(None, map(self._open, own)))
        return self.locked if any(f'"{name}"'.encode() in each for each in texts) else []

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
