"""What the analysis asks of a language, beside its trees."""

from collections.abc import Callable, Collection, Mapping
from typing import Literal, Protocol

from msgspec import Struct

from auditor.base.finding import Edit
from auditor.base.source import Source
from auditor.syntax import ir


class Library(Struct, frozen=True, kw_only=True):
    """What the usual libraries do, where the lowering cannot tell from a name alone."""

    untyped: Collection[str]
    """Modules whose types say nothing of a value."""
    wrappers: Collection[str]
    """Generic types that have the members of their argument."""
    plain_bases: Collection[str]
    """Base classes that add no field."""
    records: Collection[str]
    """The types of a JSON object."""
    choosing: Collection[str]
    """Functions that give one of their arguments, or a member of it."""
    common_members: Collection[str]
    """So many objects have these that the name does not tell whose one is."""
    observing: Collection[str]
    """Calls that neither send nor change what they are given."""
    posting: Collection[str]
    bodies: Collection[str]
    """The named arguments that hold what is posted."""
    headers: str
    raising: Collection[str]
    """Calls that raise on a failing HTTP status."""
    statuses: Collection[str]
    successes: Collection[str]
    failures: Collection[str]
    """With the last two, the fields of an HTTP response that tell how it went."""
    catching_all: Collection[str]
    refusals: Collection[str]
    """The errors that may stand for a peer's answer, and not for a lack of one."""
    error_bases: Mapping[str, Collection[str]]


class Change(Struct, frozen=True):
    """An edit as a check intends it. A language spells it, or finds that it cannot."""

    kind: Literal["replace", "accept too"]
    node: ir.Syntax
    old: int | str
    new: int | str


class Locator(Protocol):
    def __call__(self, dotted: str, importer: str, level: int = 0) -> str | None:
        """The path of the project's own module of that name, as the importer would find it."""


class Language(Struct, frozen=True, kw_only=True):
    library: Library
    locator: Callable[[Collection[str], Collection[str]], Locator]
    """From the paths of all sources, and of the tests among them."""
    module_word: Callable[[str], str]
    """From a path, the word that every file which imports it must hold."""
    may_define: Callable[[Source, str], bool]
    """Whether the file's bytes allow that it defines a function of that name."""
    spell: Callable[[Change, Source], list[Edit]]
