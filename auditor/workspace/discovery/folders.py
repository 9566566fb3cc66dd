"""The files in a folder that count. In a repository, git says which those are."""

import os
import posixpath
import stat
from collections.abc import Callable, Collection, Sequence
from functools import cache, partial
from pathlib import Path

from auditor.base.errors import AuditError, UnreadableError
from auditor.base.source import folders, is_below, joined
from auditor.languages.sources import CODE_SUFFIXES
from auditor.workspace.discovery import git
from auditor.workspace.discovery.files import (
    FileSet,
    is_read,
    may_matter,
    refuse_oversize,
    unread_language,
)

LIBRARY_NAMES = ("site-packages", "dist-packages", "node_modules")
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_NEVER_SOURCE = {".git", ".hg", ".svn", ".mypy_cache", ".ruff_cache", "__pycache__"}
_INSTALLED = {".tox", ".nox", ".eggs", "__pypackages__", *LIBRARY_NAMES}
_BUILD_OUTPUT = {"build", "dist"}


def read_folder(root: Path, named: Sequence[str], *, only_tracked: bool) -> FileSet:
    """What is `named` is read even where git ignores it."""
    walk = _Walk(root, only_tracked)
    for start in ("", *named):
        walk.add(start)
    return walk.finish()


class _Walk:
    """Paths are plain strings here, since making objects of them costs more than listing."""

    def __init__(self, root: Path, only_tracked: bool) -> None:
        self._root = root
        self._only_tracked = only_tracked
        self._files = FileSet(root, root.name)
        self._seen: set[str] = set()
        self._left_out: set[str] = set()
        self._asked: set[str] = set()
        """The folders for which git has said what is left out."""
        self._links: list[str] = []
        self._tracked_folders = cache(self._list_tracked_folders)

    def add(self, start: str) -> None:
        if not (self._root / start).is_dir():
            return self._add_file(start)
        pending = [start]
        while pending:
            if (folder := pending.pop()) not in self._seen:
                pending += self._list(folder, is_named=folder == start)
        return None

    def finish(self) -> FileSet:
        """A link to what is read under its own name is only another name for it."""
        files, paths = self._files, list(self._files.readers)
        for link in self._links:
            real = Path(os.path.realpath(self._root / link))
            is_inside = real.is_relative_to(self._root)
            target = real.relative_to(self._root).as_posix() if is_inside else ""
            if target in files.readers and real.suffix == Path(link).suffix:
                files.links[link] = target
            elif os.path.isdir(real):  # noqa: PTH112 (Path.is_dir raises on some errors)
                below = (each for each in paths if target and is_below(each, target))
                files.links |= {link + each.removeprefix(target): each for each in below}
            else:
                self._add_file(link)
        return files

    def _list(self, folder: str, *, is_named: bool) -> list[str]:
        """Adds its files, and returns its folders."""
        try:
            entries = {entry.name: entry for entry in os.scandir(f"{self._root}/{folder}")}
        except OSError as error:
            if is_named:
                raise AuditError(f"{self._root / folder}: {error.strerror}") from error
            cause = f"it is a folder that cannot be listed ({error.strerror})"
            self._files.readers[f"{folder}/"] = partial(_refuse, cause)
            return []
        if not is_named and self._is_made(folder, entries):
            parent, name = posixpath.split(folder)
            if (
                name not in _BUILD_OUTPUT
                or joined(parent, "package.json") not in self._files.readers
            ):
                return []
            self._files.built.add(folder)
        self._seen.add(folder)
        self._ask_git(folder, entries)
        name = posixpath.basename(folder) or self._root.name
        if name in LIBRARY_NAMES or sum(each.endswith(".dist-info") for each in entries) > 1:
            self._files.libraries.add(folder)
        inner, prefix = [], folder and f"{folder}/"
        for name, entry in entries.items():
            if name in _NEVER_SOURCE or (path := prefix + name) in self._left_out:
                continue
            if entry.is_symlink():
                self._links.append(path)
            elif entry.is_dir():
                inner.append(path)
            elif may_matter(name):
                self._add_file(path)
        return inner

    def _add_file(self, path: str) -> None:
        if is_read(path) or unread_language(path):
            self._files.readers[path] = partial(_read, f"{self._root}/{path}")

    def _is_made(self, folder: str, held: Collection[str]) -> bool:
        """Whether a build or an installer made it, and git tracks nothing in it."""
        parent, name = posixpath.split(folder)
        if name.endswith(".egg-info"):
            return parent not in self._files.libraries
        if name == "node_modules":
            return not any(is_below(folder, each) for each in self._files.libraries)
        is_output = name in _BUILD_OUTPUT and "__init__.py" not in held
        if not (is_output or name in _INSTALLED or any(m in held for m in ENVIRONMENT_MARKERS)):
            return False
        above = (each for each in (*folders(folder), "") if each in self._files.repositories)
        return (top := next(above, None)) is None or folder not in self._tracked_folders(top)

    def _list_tracked_folders(self, repository: str) -> set[str]:
        tracked = self._answer(git.tracked, repository)
        return {
            above for path in tracked if path.endswith(CODE_SUFFIXES) for above in folders(path)
        }

    def _ask_git(self, folder: str, held: Collection[str]) -> None:
        if ".git" in held:
            self._files.repositories.add(folder)
            question = git.untracked if self._only_tracked else git.ignored
        elif ".gitignore" in held and not self._is_settled(folder):
            question = git.ignored_outside_git
        else:
            return
        self._asked.add(folder)
        self._left_out = {each for each in self._left_out if not is_below(each, folder)}
        self._left_out |= self._answer(question, folder)

    def _is_settled(self, folder: str) -> bool:
        return any(is_below(folder, each) for each in self._asked | self._files.libraries)

    def _answer(self, question: Callable[[Path], set[str]], folder: str) -> set[str]:
        try:
            return {posixpath.join(folder, each) for each in question(self._root / folder)}
        except git.GitError as error:
            if self._only_tracked:
                raise AuditError(f"the tracked files are not known: {error}") from error
            self._files.remarks.append(f"Files that git ignores were read too: {error}.")
            return set()


def _read(name: str) -> bytes:
    path = Path(name)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is not a regular file")
        refuse_oversize(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"it cannot be opened ({error.strerror})") from error


def _refuse(cause: str) -> bytes:
    raise UnreadableError(cause)
