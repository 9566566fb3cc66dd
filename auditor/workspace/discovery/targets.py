"""From the paths that a user names to the sets of files that they lie in."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from auditor.base.errors import AuditError
from auditor.base.source import is_below
from auditor.base.toml import read_file
from auditor.workspace.discovery import git
from auditor.workspace.discovery.archives import is_archive, read_archive
from auditor.workspace.discovery.files import SETTINGS_FILE, FileSet
from auditor.workspace.discovery.folders import ENVIRONMENT_MARKERS, LIBRARY_NAMES, read_folder

_LIBRARIES = ("lib*/*/site-packages", "Lib/site-packages")
PROJECT_MARKERS = ("pyproject.toml", "setup.py", "package.json", "deno.json", SETTINGS_FILE, ".git")
_WORKSPACE = re.compile(rb"(?m)^\[tool\.[\w.]+\.workspace\]|\"workspaces\"\s*:")


class Target(Struct, frozen=True):
    files: FileSet
    named: tuple[str, ...] = ("",)
    """The parts that were asked about."""

    def covers(self, path: str) -> bool:
        return any(is_below(path, each) for each in self.named)

    def display(self, path: str, *, from_repository: bool = False) -> str:
        """Relative to the working directory, or else to the top of the repository."""
        if not (root := self.files.root):
            return path
        start = git.repository_of(root) if from_repository else None
        try:
            return Path(os.path.relpath(root / path, start or os.curdir)).as_posix()
        except ValueError:  # on another drive
            return (root / path).as_posix()


def find_targets(paths: Sequence[Path], *, only_tracked: bool = False) -> Iterator[Target]:
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on some errors)
            raise AuditError(f"{path}: no such file or folder")
    yield from (Target(read_archive(each)) for each in dict.fromkeys(paths) if is_archive(each))
    reals = (each.resolve() for each in paths if not is_archive(each))
    roots = {each: _root_of(each) for real in reals for each in _libraries(real) or [real]}
    by_root: dict[Path, list[str]] = {}
    for path, root in roots.items():
        if root.name not in LIBRARY_NAMES:
            root = min(filter(root.is_relative_to, roots.values()), key=lambda up: len(up.parts))
        by_root.setdefault(root, []).append("/".join(path.relative_to(root).parts))
    for root, named in by_root.items():
        if only_tracked and not holds(root, [".git"]):
            raise AuditError(f"{root}: git tracks nothing here, so --tracked cannot be used")
        yield Target(read_folder(root, named, only_tracked=only_tracked), tuple(named))


def _libraries(path: Path) -> list[Path]:
    """Those of a virtual environment."""
    patterns = _LIBRARIES if holds(path, ENVIRONMENT_MARKERS) else ()
    return sorted({each.resolve() for pattern in patterns for each in path.glob(pattern)})


def _root_of(path: Path) -> Path:
    """The repository; outside git, the workspace or else the nearest project."""
    folder = path if path.is_dir() else path.parent
    above = (folder, *folder.parents)
    libraries = (each for each in above if each.name in LIBRARY_NAMES)
    if (library := next(libraries, None)) and not (folder / "package.json").is_file():
        return library
    listing = (each for each in above if holds(each, ["requirements.txt"]))
    marked = (each for each in above if holds(each, PROJECT_MARKERS))
    nearest = next(marked, None) or next(listing, folder)
    if repository := git.repository_of(nearest):
        # A home folder that is kept in git is too wide to be one piece of work.
        is_apart = repository != nearest and (
            library or repository == Path("~").expanduser() or git.is_ignored(repository, nearest)
        )
        return nearest if is_apart else repository
    return nearest if library else next(filter(_is_workspace, nearest.parents), nearest)


def _is_workspace(folder: Path) -> bool:
    manifests = filter(Path.is_file, (folder / "pyproject.toml", folder / "package.json"))
    is_declared = any(_WORKSPACE.search(read_file(each)) for each in manifests)
    return is_declared or holds(folder, ["pnpm-workspace.yaml"])


def holds(folder: Path, names: Iterable[str]) -> bool:
    return any(os.path.lexists(folder / name) for name in names)
