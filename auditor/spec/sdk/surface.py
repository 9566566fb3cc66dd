"""What one release of an SDK offers, in terms that hold for every language."""

from typing import Literal

from msgspec import Struct


class Signature(Struct, frozen=True):
    positional: tuple[str, ...]
    named: tuple[str, ...]
    required: tuple[str, ...]
    takes_more: bool
    takes_any_name: bool


class Symbol(Struct, eq=False):
    """One definition, however many paths lead to it. Inherited members count as its own."""

    kind: Literal["module", "class", "function", "value"]
    path: str
    members: dict[str, "Symbol"] = {}
    gives: list[tuple["Symbol", str]] = []
    """The classes of its value or its result, each with the marks of what holds it."""
    signature: Signature | None = None
    exports: set[str] = set()
    """The members of a module that it means to offer, and does not merely use."""
    is_open: bool = False
    """It may have members that cannot be seen."""
    extras: Literal["kept", "dropped", ""] = ""
    """What a model does with a field that it does not declare."""

    def __repr__(self) -> str:
        return f"<{self.kind} {self.path}>"

    def at(self, path: str) -> "Symbol | None":
        found: Symbol | None = self
        for name in path.split(".")[1:]:
            found = found and found.members.get(name)
        return found


class Surface(Struct, frozen=True):
    sdk: str
    release: str
    root: Symbol
