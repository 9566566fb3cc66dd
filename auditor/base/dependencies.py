"""What a project says of the releases that it runs with, whatever file it says that in."""

from enum import Enum, auto
from functools import cache

from msgspec import Struct, field
from packaging.markers import Marker
from packaging.ranges import VersionRange
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from auditor.base.errors import UnreadableError
from auditor.base.finding import Place
from auditor.base.source import Source

PYTHONS = ("3.10", "3.11", "3.12", "3.13", "3.14", "3.15")
"""The SDKs run on none that is older."""
_SYSTEM_KEYS = ("sys_platform", "platform_system", "os_name", "platform_machine")
_SYSTEMS = (
    ("linux", "Linux", "posix", "x86_64"),
    ("linux", "Linux", "posix", "aarch64"),
    ("darwin", "Darwin", "posix", "arm64"),
    ("win32", "Windows", "nt", "AMD64"),
)
PLATFORMS = {
    " ".join((python, *system)): dict(
        zip(_SYSTEM_KEYS, system, strict=True),
        python_version=python,
        python_full_version=f"{python}.0",
        implementation_version=f"{python}.0",
        implementation_name="cpython",
        platform_python_implementation="CPython",
        platform_release="0",
        platform_version="0",
    )
    for python in PYTHONS
    for system in _SYSTEMS
}
"""Conditions are tried on these, so that the machine which runs the audit makes no difference."""


class Need(Enum):
    REQUIRED = auto()
    EXTRA = auto()
    """Installed by the users who ask for it."""
    DEVELOPMENT = auto()
    LISTED = auto()
    """For an install from the checkout. It does not travel with a built package."""
    LOCKED = auto()


class Dependency(Struct, frozen=True, eq=False, kw_only=True):
    name: str
    text: str
    """The name and the range, for messages."""
    versions: VersionRange | None
    """None for an address, and for a range that cannot be read."""
    need: Need
    source: Source
    start: int
    end: int
    home: str
    """The folder whose code it is for, or the path of a script that declares it."""
    group: str = ""
    """The extra or the developers' group. Those of one group are installed together."""
    platforms: frozenset[str] | None = None
    """Where it holds, if it has a condition."""
    is_constraint: bool = False
    """It narrows what something else installs, and installs nothing itself."""
    is_pin: bool = False
    problem: str = ""

    @property
    def is_optional(self) -> bool:
        return self.need in (Need.EXTRA, Need.DEVELOPMENT)

    def place(self, message: str = "") -> Place:
        return self.source.place(self.start, self.end, message)


class Declared(Struct):
    """What a project's manifests say."""

    names: set[str] = field(default_factory=set)
    dependencies: list[Dependency] = field(default_factory=list)
    built: set[str] = field(default_factory=set)
    """The folders that are built into a package."""
    private: set[str] = field(default_factory=set)
    """The folders that say that they are no package for others."""
    shipped: set[str] = field(default_factory=set)
    """Patterns for the names of top-level packages."""
    problems: dict[str, UnreadableError] = field(default_factory=dict)
    """The first of each file."""

    @property
    def published(self) -> set[str]:
        """The folders whose package others install, without any lock."""
        return self.built - self.private


@cache
def releases(specifiers: str) -> VersionRange:
    return SpecifierSet(specifiers).to_range()


@cache
def platforms(marker: str, extra: str = "") -> frozenset[str]:
    """Where it holds. Raises `ValueError` or `KeyError` on a marker that has no meaning."""
    holds = Marker(marker).evaluate
    return frozenset(name for name, values in PLATFORMS.items() if holds(values | {"extra": extra}))


def since(release: str) -> VersionRange:
    """The release, its own pre-releases, and all that follow."""
    return releases(f">={Version(release).base_version}.dev0")
