"""The schema of an SDK's table. `docs/sdks.md` describes each key for those who write one.

A symbol is a dotted path. With `()` after it, it is what a call gives; with `[]` or `{}`, a list or
a record of that.
"""

from typing import Literal

from packaging.version import Version

from auditor.spec.model.table import Table

Kind = Literal[
    "name", "package", "generic", "tested", "override", "key",
    "member", "dump", "value", "kept", "state",
    "argument", "other-argument", "position", "required", "awaited", "caught",
    "size", "returns", "thread",
]  # fmt: skip


class Break(Table, frozen=True, eq=False):
    kind: Kind
    of: tuple[str, ...] = ()
    names: dict[str, str] = {}
    """Each with its new spelling, or ""."""
    rule: str = ""
    effect: str = ""
    instead: str = ""
    is_rename: bool = False
    """The new spelling is all that a use needs."""
    safe_from: str = ""
    """The first release that has the new spelling, where that is an old one."""
    number: int | None = None
    types: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    """As JSON."""
    known: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    guards: tuple[str, ...] = ()
    feature: str = ""
    is_mild: bool = False


class Release(Table, frozen=True, eq=False):
    format: Literal[1]
    sdk: str
    release: str
    package: str
    guide: str = ""
    is_first: bool = False
    """The package has no earlier final release. What breaks was written for the one it replaces."""
    breaks: tuple[Break, ...] = ()
    added: tuple[str, ...] = ()
    """The names that no earlier release has."""
    companions: tuple[str, ...] = ()
    """The other packages that come with it."""
    aliases: dict[str, str] = {}
    gives: dict[str, tuple[str, ...]] = {}
    gone_with: dict[str, str] = {}
    """For the start of a path, the feature of the rules file whose removal took it along."""
    bridged: dict[str, tuple[str, ...]] = {}
    """The old members of another SDK that can still be read once this one is imported."""

    def __post_init__(self) -> None:
        for release in (self.release, *(each.safe_from or "0" for each in self.breaks)):
            Version(release)

    @property
    def title(self) -> str:
        return f"{self.sdk} {self.release}"

    @property
    def version(self) -> Version:
        return Version(self.release)

    @property
    def name(self) -> str:
        return f"{self.sdk}-{self._short}"

    def rule_name(self, row: Break) -> str:
        return f"{self.name}/{row.rule or row.kind}"

    @property
    def cap(self) -> str:
        return f"{self.sdk}<{self._short}"

    @property
    def _short(self) -> str:
        return self.release.removesuffix(".0").removesuffix(".0")
