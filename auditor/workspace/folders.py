"""Projects in folders."""

import os
import stat
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from pathspec import GitIgnoreSpec

from auditor.base.errors import AuditError, UnreadableError
from auditor.workspace.project import Project, may_matter, refuse_oversize

_ROOT_MARKERS = ("pyproject.toml", "setup.py", ".git")
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_NEVER_SOURCE = {
    *(".git", ".hg", ".svn", ".tox", ".nox", ".eggs", ".mypy_cache", ".ruff_cache"),
    *("__pycache__", "__pypackages__", "node_modules", "site-packages"),
}
_BUILD_OUTPUT = {"build", "dist"}

_Ignores = list[tuple[Path, GitIgnoreSpec]]


def root_of(path: Path) -> Path:
    folder = path if path.is_dir() else path.parent
    return next((each for each in (folder, *folder.parents) if _holds(each, _ROOT_MARKERS)), folder)


def repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if _holds(each, [".git"])), None)


def read_folder(root: Path, named: Sequence[Path]) -> Project:
    """All of the project's own files, and those `named` even where they are ignored."""
    project = Project(root)
    seen: set[str] = set()
    for start in (root, *named):
        if start.is_dir():
            _add_folder(project, root, start, seen)
        elif str(start) not in seen:
            _add_file(project, root, str(start))
    return project


def _add_folder(project: Project, root: Path, start: Path, seen: set[str]) -> None:
    """Paths are plain strings here, since making objects of them costs more than listing."""
    pending = [(str(start), _inherited_ignores(start))]
    while pending:
        folder, ignores = pending.pop()
        if folder in seen:
            continue
        seen.add(folder)
        try:
            entries = {entry.name: entry for entry in os.scandir(folder)}
        except OSError as error:
            raise AuditError(f"{folder}: {error.strerror}") from error
        if folder != str(start) and _is_foreign(folder.rpartition(os.sep)[2], entries):
            continue
        ignores = ignores + _ignores_in(Path(folder)) if ".gitignore" in entries else ignores
        for name, entry in entries.items():
            is_folder = entry.is_dir(follow_symlinks=False)
            is_wanted = name not in _NEVER_SOURCE if is_folder else may_matter(name)
            if not is_wanted or _is_ignored(entry.path, ignores, is_folder=is_folder):
                continue
            if is_folder:
                pending.append((entry.path, ignores))
            elif not (entry.is_symlink() and _is_alias(Path(entry.path), root)):
                seen.add(entry.path)
                _add_file(project, root, entry.path)


def _is_alias(link: Path, root: Path) -> bool:
    """A link to a file that is read under its own name."""
    real = Path(os.path.realpath(link))
    return real.is_relative_to(root) and real.suffix == link.suffix and real.is_file()


def _add_file(project: Project, root: Path, path: str) -> None:
    relative = _below(root, path)
    if project.wants(relative):
        project.readers[relative] = partial(_read, Path(path))


def _read(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("it is not a regular file")
        refuse_oversize(status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"it cannot be opened ({error.strerror})") from error


def _holds(folder: Path, names: Sequence[str]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)


def _is_foreign(name: str, held: Collection[str]) -> bool:
    if name in _BUILD_OUTPUT:
        return "__init__.py" not in held
    return name.endswith(".egg-info") or any(marker in held for marker in _ENVIRONMENT_MARKERS)


def _ignores_in(folder: Path) -> _Ignores:
    try:
        lines = _read(folder / ".gitignore").decode("utf-8-sig", "replace").splitlines()
    except UnreadableError:
        return []
    return [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines)))]


def _is_pattern(line: str) -> bool:
    """git passes over a pattern that it cannot read; pathspec would give up on the file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _inherited_ignores(start: Path) -> _Ignores:
    """Those of the folders above, unless they ignore the very folder that was asked for."""
    top = repository_of(start) or start
    above = [folder for folder in reversed(start.parents) if folder.is_relative_to(top)]
    ignores = [each for folder in above for each in _ignores_in(folder)]
    return [] if _is_ignored(str(start), ignores, is_folder=True) else ignores


def _is_ignored(path: str, ignores: _Ignores, *, is_folder: bool) -> bool:
    for folder, spec in reversed(ignores):
        verdict = spec.check_file(_below(folder, path) + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False


def _below(folder: Path, path: str) -> str:
    return path[len(str(folder)) :].replace(os.sep, "/").lstrip("/")
