"""What shows a protocol or an era, and how peers agree on one."""

from datetime import date
from typing import Literal

from packaging.ranges import VersionRange
from packaging.version import Version

from auditor.base.dependencies import releases, since
from auditor.spec.model.table import Constants, Integer, Phrases, Table


class Marks(Table, frozen=True):
    """What shows, in source code, that a protocol or an era is meant."""

    imports: tuple[str, ...] = ()
    strings: tuple[str, ...] = ()
    words: tuple[str, ...] = ()


class Neighbour(Marks, frozen=True, kw_only=True):
    title: str
    codes: dict[Integer, str] = {}


class Era(Marks, frozen=True):
    versions: tuple[str, ...] = ()
    drafts: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    servers: tuple[str, ...] = ()


class OptIn(Table, frozen=True):
    """How code asks an SDK for the revision, where it otherwise speaks only older ones."""

    names: tuple[str, ...] = ()
    idle: tuple[str, ...] = ()


class Sdk(Table, frozen=True):
    speaks_from: str = ""
    successors: tuple[str, ...] = ()
    registry: Literal["pypi", "npm"] = "pypi"
    final_from: str = ""
    latest: str = ""
    cite: str = ""
    same_as: str = ""
    needs: dict[str, dict[str, str]] = {}
    uncapped: str = ""
    changes: tuple[str, ...] = ()
    package: str = ""
    serves_older: bool = True
    opt_in: OptIn | None = None
    constants: Constants = {}

    def __post_init__(self) -> None:
        if bool(self.speaks_from) == bool(self.successors):
            raise ValueError("give either `speaks-from` or `successors`")
        for release in (self.speaks_from or "0", self.final_from or "0"):
            Version(release)
        releases(self.uncapped)
        for spans in self.needs.values():
            for specifiers in (*spans, *spans.values()):
                releases(specifiers)

    @property
    def new_releases(self) -> VersionRange:
        """From the first pre-release of the one that speaks the revision."""
        return since(self.speaks_from) if self.speaks_from else VersionRange.empty()


class Timeline(Table, frozen=True):
    draft: date | None = None
    candidate: date | None = None
    final: date | None = None


class Negotiation(Table, frozen=True):
    probe: str
    handshake: str
    offer: str
    rejection: str
    legacy_answers: tuple[Integer, ...]
    cite: str
    handshake_cite: str
    rejection_status: Integer
    handshake_words: Phrases = ()
    receivers: tuple[str, ...] = ()
    probe_calls: tuple[str, ...] = ()
    handshake_calls: tuple[str, ...] = ()


class Versioning(Table, frozen=True):
    """For versions that are plain numbers, and mean nothing by themselves."""

    words: Phrases
    header: str = ""
    absent: str = ""
    cite: str = ""


class Claim(Table, frozen=True):
    key: str
    within: tuple[str, ...]
    method: str
    cite: str
    when: dict[str, str] = {}
