"""The projects in a set of files: each folder with a manifest, and each installed distribution."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from msgspec import Struct, field

from auditor.base.source import folders, is_below, is_named_for_tests, seen_from
from auditor.languages.frontend import FrontEnd
from auditor.languages.known import FRONT_ENDS
from auditor.workspace.discovery.files import SETTINGS_FILE
from auditor.workspace.discovery.installed import distributions
from auditor.workspace.discovery.targets import Target
from auditor.workspace.settings import Patterns, Settings, nearest_settings


class Project(Struct, kw_only=True, eq=False):
    """All paths count from the root of the set of files."""

    front_end: FrontEnd
    """A folder with code in two languages holds two projects."""
    folder: str
    label: str
    """The path that stands for it. Distributions share their folder."""
    name: str
    """For want of one in a manifest."""
    version: str = ""
    paths: list[str] = field(default_factory=list)
    settings: Settings
    excluded: Patterns
    tests: Patterns
    home: Path
    """Where the paths in its baseline count from, unless that file lies further up."""
    is_installed: bool = False
    is_marked: bool = True
    """False for the files that no manifest claims."""


def find_projects(target: Target, flags: Settings) -> list[Project]:
    """A project comes before those that lie in it."""
    files, installed = target.files, list(_installed(target, flags))
    taken = {path for each in installed for path in each.paths}
    paths = sorted(files.readers.keys() - taken)
    homes = {each: each.homes(paths, files.read) for each in FRONT_ENDS}
    found = {each: _Folders(target, flags, paths, each, homes) for each in FRONT_ENDS}
    unclaimed = []
    for path in (*paths, *files.links):
        front_end = next(
            (f for f in FRONT_ENDS if path.endswith(f.suffixes) or f.is_manifest(path)), None
        )
        if not front_end:
            unclaimed.append(path)
        elif front_end.ships_builds or files.built.isdisjoint(folders(path)):
            found[front_end].around(path).paths.append(path)
    with_code = {p for f in FRONT_ENDS for p in found[f].found.values() if _has_code(p.paths, f)}
    for path in (each for each in unclaimed if files.built.isdisjoint(folders(each))):
        around = [each.around(path) for each in found.values()]
        max(around, key=lambda each: (each in with_code, len(each.folder))).paths.append(path)
    return [*(p for each in found.values() for p in each.found.values() if p.paths), *installed]


def _has_code(paths: Iterable[str], front_end: FrontEnd) -> bool:
    return any(each.endswith(front_end.suffixes) for each in paths)


def _anchor(target: Target, project_folders: set[str]) -> str:
    """The project in which all the named paths lie. Paths in flags count from it."""
    first = target.named[0]
    above = (each for each in (first, *folders(first)) if each in project_folders)
    return next((each for each in above if all(is_below(n, each) for n in target.named)), "")


def _installed(target: Target, flags: Settings) -> Iterator[Project]:
    files, excluded = target.files, Patterns(flags.exclude)
    below = defaultdict(list)
    for path in files.readers if files.libraries else ():
        holders = [each for each in (*folders(path), "") if each in files.libraries]
        below[holders[-1] if holders else None].append(path)
    for library in sorted(files.libraries):
        for each in distributions(files, library, below[library]):
            front_ends = (f for f in FRONT_ENDS if f.ships_builds == (each.folder != library))
            yield Project(
                front_end=next(front_ends),
                folder=each.folder,
                label=each.label,
                name=each.name,
                version=each.version,
                paths=list(each.paths),
                settings=flags,
                excluded=excluded,
                tests=Patterns(),
                home=(files.root or Path()) / library,
                is_installed=True,
            )


class _Folders:
    """The projects of one language. Another's folder is one too, unless one of these holds it."""

    def __init__(
        self,
        target: Target,
        flags: Settings,
        paths: list[str],
        front_end: FrontEnd,
        homes: Mapping[FrontEnd, tuple[set[str], dict[str, bool]]],
    ) -> None:
        self._target, self._flags, self._front_end, files = target, flags, front_end, target.files
        own, likely = homes[front_end]
        others = {folder for each, _ in homes.values() for folder in each}
        certain = own | {f for f in others if {*own, *likely}.isdisjoint((*folders(f), ""))}
        certain |= files.repositories
        certain |= {posixpath.dirname(each) for each in paths if each.endswith(SETTINGS_FILE)}
        self._anchor = _anchor(target, certain | others)
        self.found = {"": self._project("")}
        self.found[""].is_marked = "" in certain or "" in likely
        for folder in () if files.is_wheel else sorted({*certain, *likely} - {""}):
            outer = self.around(folder)
            is_claimed = folder not in certain and not likely[folder] and outer.is_marked
            is_asked_for = folder in certain and self._is_named(folder)
            if is_asked_for or not (is_claimed or self._is_kept_by(outer, folder)):
                self.found[folder] = self._project(folder)

    def around(self, path: str) -> Project:
        return next(self.found[each] for each in (*folders(path), "") if each in self.found)

    def _is_named(self, folder: str) -> bool:
        return any(is_below(each, folder) for each in self._target.named)

    @staticmethod
    def _is_kept_by(outer: Project, folder: str) -> bool:
        """A manifest among a project's tests is a fixture. One that it excludes is not opened."""
        inner = seen_from(outer.folder, folder)
        is_test = outer.tests.verdict(f"{inner}/")
        if is_test is None:
            is_test = outer.is_marked and any(map(is_named_for_tests, inner.split("/")))
        return is_test or bool(outer.excluded.verdict(f"{inner}/"))

    def _project(self, folder: str) -> Project:
        files, flags = self._target.files, self._flags
        root = files.root or Path()
        settings, home = (
            nearest_settings(root / folder) if files.root else (Settings(), root / folder)
        )
        prefix = "/".join((root / folder).relative_to(home).parts)
        start = self._anchor if is_below(folder, self._anchor) else folder
        excluded = Patterns(settings.exclude, prefix)
        if flags.exclude:
            excluded = Patterns(flags.exclude, seen_from(start, folder))
        elif prefix and self._is_named(folder) and Patterns(settings.exclude).verdict(f"{prefix}/"):
            excluded = Patterns()
        return Project(
            front_end=self._front_end,
            folder=folder,
            label=folder,
            name=posixpath.basename(folder) or files.name,
            settings=settings.overridden_by(flags),
            excluded=excluded,
            tests=Patterns(settings.tests, prefix),
            home=root / start if flags.baseline else home,
        )
