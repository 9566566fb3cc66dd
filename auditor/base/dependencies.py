"""What a project says of the releases that it runs with, whatever file it says that in."""

from enum import Enum, auto
from functools import cache

from msgspec import Struct
from packaging.ranges import VersionRange
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from auditor.base.finding import Place
from auditor.base.source import Source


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
    """The extra. Those of one group are installed together."""
    is_conditional: bool = False
    """It holds on some platforms only, so others of its name are alternatives."""
    is_pin: bool = False
    problem: str = ""

    @property
    def is_optional(self) -> bool:
        return self.need in (Need.EXTRA, Need.DEVELOPMENT)

    def place(self, message: str = "") -> Place:
        return self.source.place(self.start, self.end, message)


@cache
def releases(specifiers: str) -> VersionRange:
    return SpecifierSet(specifiers).to_range()


def since(release: str) -> VersionRange:
    """The release, its own pre-releases, and all that follow."""
    return releases(f">={Version(release).base_version}.dev0")
