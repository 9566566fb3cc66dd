"""Which releases of an SDK a file may be run with."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from operator import and_, or_

from msgspec import Struct
from packaging.ranges import VersionRange

from auditor.base.dependencies import PLATFORMS, Dependency, Need, releases
from auditor.base.memo import memoized
from auditor.base.source import folders
from auditor.spec.model import Spec
from auditor.workspace.inventory import Inventory


class Admitted(Struct, frozen=True):
    versions: VersionRange
    """What a fresh install can get."""
    reasons: tuple[Dependency, ...]
    """The declarations that say so, the SDK's own first."""
    lock: Dependency | None = None
    """What holds an application to one of those releases."""
    locked: VersionRange | None = None
    """The releases that it then gets."""


class Releases:
    def __init__(self, inventory: Inventory, spec: Spec) -> None:
        self._inventory = inventory
        self._sdks = spec.sdks

    @cached_property
    def declared(self) -> list[Dependency]:
        """The outermost first, and those required before those that are optional."""
        found = self._of_sdks(self._inventory.dependencies)
        found = [each for each in found if not self._is_idle(each, found)]
        return sorted(found, key=lambda each: (each.source.path.count("/"), each.is_optional))

    @cached_property
    def locked(self) -> list[Dependency]:
        return self._of_sdks(self._inventory.locked) if self.declared else []

    def admitted(self, sdk: str, path: str) -> Admitted | None:
        """None where nothing says which releases the file gets."""
        return self._admitted(sdk, self._home(path), path in self._inventory.tests)

    def installed_with(self, path: str) -> set[str]:
        """The names of all that is declared for the file, SDK or not."""
        homes = {self._home(path), path, *folders(path), ""}
        everything = self._inventory.dependencies
        is_test = path in self._inventory.tests
        own = (each for each in everything if each.home in homes)
        return {each.name for each in own if is_test or each.need is not Need.DEVELOPMENT}

    def _of_sdks(self, dependencies: Iterable[Dependency]) -> list[Dependency]:
        return [d for d in dependencies if d.name in self._sdks and d.versions is not None]

    def sdk_of(self, dependency: Dependency) -> str:
        return self._sdks[dependency.name].same_as or dependency.name

    def _is_idle(self, each: Dependency, others: Sequence[Dependency]) -> bool:
        """A constraint on an SDK that those which are asked for do not bring."""
        if not each.is_constraint:
            return False
        asked = {self.sdk_of(d) for d in others if d.home == each.home and not d.is_constraint}
        brought = asked.union(*(self._sdks[name].needs for name in asked))
        return bool(asked) and self.sdk_of(each) not in brought

    def _home(self, path: str) -> str | None:
        """The nearest that names an SDK. A project's only one holds wherever it lies."""
        homes = {each.home for each in self.declared}
        shared = {each for each in homes if each not in self._inventory.sources}
        above = (each for each in (path, *folders(path), "") if each in homes)
        return next(above, shared.pop() if len(shared) == 1 else None)

    @memoized(None)
    def _admitted(self, sdk: str, home: str | None, is_test: bool) -> Admitted | None:
        own = [each for each in self.declared if each.home == home]
        required = [each for each in own if each.need is Need.REQUIRED]
        listed = [each for each in own if each.need is Need.LISTED]
        is_application = home not in self._inventory.manifest.declared.published
        pins = [each for each in listed if each.is_pin and required]
        if is_application or not required:
            required += [each for each in listed if each not in pins]
        tools = [each for each in own if each.need is Need.DEVELOPMENT]
        extras = [each for each in own if each.need is Need.EXTRA]
        bases = [required]
        if is_test or not (required or extras):
            bases = self._with_tools(sdk, required, tools)
        installs = (each for base in bases for each in (base, *_with_each_group(base, extras)))
        if not (found := self._any_of(sdk, installs)):
            return None
        lock = self._lock(sdk, home or "", pins, found.versions) if is_application else None
        held = lock and self._together(sdk, [lock])
        return Admitted(found.versions, found.reasons, lock, held.versions if held else None)

    def _with_tools(
        self, sdk: str, required: list[Dependency], tools: list[Dependency]
    ) -> list[list[Dependency]]:
        """All the developers' groups at once, unless they conflict, as a test matrix's do."""
        found = self._any_of(sdk, [required + tools])
        if tools and found and found.versions.is_empty:
            return _with_each_group(required, tools)
        return [required + tools]

    def _lock(
        self, sdk: str, home: str, pins: Sequence[Dependency], admitted: VersionRange
    ) -> Dependency | None:
        """The nearest. One outside the range is out of date, and the next install replaces it."""
        is_script = home in self._inventory.sources
        for folder in (home,) if is_script else (home, *folders(home), ""):
            entries = [each for each in (*pins, *self.locked) if each.home == folder]
            own = [each for each in entries if self.sdk_of(each) == sdk]
            held = [
                (found.versions.is_disjoint(self._sdks[sdk].new_releases), each)
                for each in own or entries
                if (found := self._together(sdk, [each]))
                and not found.versions.is_disjoint(admitted)
            ]
            if entries:  # of a release for each platform, the new one is what may break
                return min(held, key=lambda pair: pair[0])[1] if held else None
        return None

    def _any_of(self, sdk: str, installs: Iterable[Sequence[Dependency]]) -> Admitted | None:
        ways = (self._together(sdk, each) for one in installs for each in _by_platform(one))
        if not (possible := [each for each in ways if each]):
            return None
        reasons = dict.fromkeys(reason for each in possible for reason in each.reasons)
        return Admitted(
            reduce(or_, (each.versions for each in possible)),
            tuple(sorted(reasons, key=lambda each: self.sdk_of(each) != sdk)),
        )

    def _together(self, sdk: str, install: Sequence[Dependency]) -> Admitted | None:
        """Its own range, narrowed by the SDKs that need it and by those that it needs."""
        by_sdk: dict[str, list[Dependency]] = defaultdict(list)
        for each in install:
            by_sdk[self.sdk_of(each)].append(each)
        ranges = {name: _common(found) for name, found in by_sdk.items()}
        reasons, versions = list(by_sdk[sdk]), ranges.get(sdk, releases(""))
        for other, wanted in ranges.items():
            if needs := self._sdks[other].needs.get(sdk):
                versions &= _fitting(needs.items(), wanted)
                reasons += by_sdk[other]
            elif reasons and (needs := self._sdks[sdk].needs.get(other)):
                versions &= _fitting(((need, span) for span, need in needs.items()), wanted)
                reasons += by_sdk[other]
        return Admitted(versions, tuple(reasons)) if reasons else None


def _with_each_group(base: list[Dependency], optional: list[Dependency]) -> list[list[Dependency]]:
    groups = dict.fromkeys(each.group for each in optional)
    return [[*base, *(each for each in optional if each.group == group)] for group in groups]


def _by_platform(install: Sequence[Dependency]) -> Iterable[Sequence[Dependency]]:
    """The different sets that the platforms get of it."""
    return dict.fromkeys(
        tuple(each for each in install if each.platforms is None or platform in each.platforms)
        for platform in PLATFORMS
    )


def _common(declarations: Sequence[Dependency]) -> VersionRange:
    return reduce(and_, (each.versions for each in declarations if each.versions is not None))


def _fitting(pairs: Iterable[tuple[str, str]], wanted: VersionRange) -> VersionRange:
    """The second ranges of the pairs whose first has a wanted release."""
    found = (releases(second) for first, second in pairs if not wanted.is_disjoint(releases(first)))
    return reduce(or_, found, VersionRange.empty())
