"""What the workspace asks of a language: where its projects are, and what their files mean."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Protocol

from msgspec import Struct

from auditor.base.dependencies import Declared, Dependency
from auditor.base.errors import UnreadableError
from auditor.base.source import Source
from auditor.syntax.language import Language, Pin

Read = Callable[[str], bytes]
"""Gives nothing for a file that is absent."""
Open = Callable[[str], Source | None]
"""Gives None for a file that is absent, or whose problem it has noted itself."""


class Manifest(Protocol):
    files: dict[str, Source]
    """Those that were read."""

    @property
    def declared(self) -> Declared: ...

    @property
    def locked(self) -> list[Dependency]: ...

    @property
    def problems(self) -> dict[str, UnreadableError]: ...

    def locked_for(self, name: str, folder: str) -> list[Dependency]:
        """What its lock holds the package in that folder to, if that is a workspace's member."""


class Member(Protocol):
    """One project. Its paths count from its folder."""

    folder: str
    sources: dict[str, Source]
    tests: frozenset[str]
    links: list[str]
    manifest: Manifest

    @property
    def key(self) -> str:
        """Its name as a requirement has it."""

    @property
    def required(self) -> set[str]: ...

    def whole(self, path: str) -> str:
        """The path from the root of the set of files."""


class Company(Struct, frozen=True):
    """The projects of one language in a set of files. Paths count from its root."""

    members: Sequence[Member]
    paths: Collection[str]
    """Of all their sources, under all their names."""
    sdks: Collection[str]
    """An SDK is judged by its releases, and not by a copy of its source that lies nearby."""
    read: Read
    is_in_reach: Callable[[str, Member], bool]


class Resolver(Protocol):
    def __call__(self, member: Member, dotted: str, importer: str, level: int) -> str | None:
        """The file that an import names. The importer is one of the member's."""


class FrontEnd(Struct, frozen=True, kw_only=True, eq=False):
    language: Language
    suffixes: tuple[str, ...]
    is_manifest: Callable[[str], bool]
    homes: Callable[[Collection[str], Read], tuple[set[str], dict[str, bool]]]
    """The folders that are a project's; and others, of which True marks those that are one even
    within another project."""
    read_project: Callable[
        [Sequence[str], Open, Mapping[str, Source], bool], tuple[Manifest, Callable[[str], bool]]
    ]
    """From its paths, its code, and whether it is a built package: its manifest, and its tests."""
    ships_builds: bool
    """Whether a package is a folder of its own, which may hold only what a build made."""
    copies: Callable[[Collection[str], Read], set[str]]
    """Those of a project's files that a build made from others of them."""
    package_key: Callable[[str], str]
    resolver: Callable[[Company], Resolver]
    modules_named: Callable[[Source], Iterable[tuple[str, int]]]
    """Each module that a file may import, with its level. Nothing is parsed."""
    run_before: Callable[[str], Iterable[str]]
    """The files that a runner imports for a test, if they exist."""
    pin_module: Callable[[Iterable[Pin], Member, str], tuple[str, list[str]]]
    """The text of a test for the pins, and a remark on whatever had to be left out."""
