"""From the paths that a user names to the projects that they lie in."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from auditor.base.errors import AuditError
from auditor.workspace.archives import is_archive, read_archive
from auditor.workspace.folders import read_folder, repository_of, root_of
from auditor.workspace.project import Project


class Target(Struct, frozen=True):
    project: Project
    named: tuple[str, ...] = (".",)
    """The parts of the project that were asked about."""

    def covers(self, path: str) -> bool:
        return any(each in (".", path) or path.startswith(f"{each}/") for each in self.named)

    def display(self, path: str, *, from_repository: bool = False) -> str:
        """Relative to the working directory, or else to the top of the repository."""
        if not (root := self.project.root):
            return path
        start = repository_of(root) if from_repository else None
        return Path(os.path.relpath(root / path, start or os.curdir)).as_posix()


def find_targets(paths: Sequence[Path]) -> Iterator[Target]:
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on some errors)
            raise AuditError(f"{path}: no such file or folder")
    by_root: dict[Path, list[Path]] = {}
    reals = {path.resolve() for path in paths}
    for path in dict.fromkeys(paths):
        if is_archive(path):
            yield Target(read_archive(path))
        else:
            real = path.resolve()
            root = root_of(real)
            if reals.isdisjoint(root.parents):  # else an outer project holds it
                by_root.setdefault(root, []).append(real)
    for root, named in by_root.items():
        parts = tuple(each.relative_to(root).as_posix() for each in named)
        yield Target(read_folder(root, named), parts)
