"""What an expression may stand for, and what a run records. All compare by identity."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from typing import Literal

from msgspec import Struct

from auditor.graph.guards import START, Guard, Path
from auditor.syntax import ir

Via = tuple[ir.Syntax, ...]
"""The calls that were entered on the way to a place, outermost first."""


class Focus(Struct, frozen=True):
    """What a question is about. A run enters only the calls that this makes worth entering."""

    texts: frozenset[ir.Scalar] = frozenset()
    """These constants are marked, and so is all that holds one or is made from one."""
    places: frozenset[ir.Syntax] = frozenset()
    """Where names stand for those constants, and whatever else should be watched."""
    leads: frozenset[ir.Function] = frozenset()
    """Always entered."""
    matters: Callable[[Atom], bool] = lambda _: False
    """The tests that the question will decide, beside those against a marked constant."""
    detours: int = 3
    """How many calls deep to go from a lead."""
    follows_texts: bool = True
    """Whether to enter a call that is given a marked constant by itself."""
    follows_choices: bool = False
    """Whether to enter the calls that run only when something equals a marked constant."""
    follows_answers: bool = False
    """Whether a call that takes something marked out of sight gives something marked, or raises."""


class _Value(Struct, eq=False, kw_only=True):
    is_marked: bool = False


class Constant(_Value):
    node: ir.Syntax
    value: ir.Scalar | ir.Bind
    """An enum's member with no value of its own is its definition."""


class Write(Struct, eq=False):
    """With no `key` it spreads the value's own entries, and with no `value` it deletes."""

    time: int
    guard: Guard
    key: Value | None
    value: Value | None
    node: ir.Syntax


class _Mutable(_Value):
    node: ir.Syntax
    writes: list[Write] = []
    birth: Path = START
    """Its writes have their guards from here on."""
    borrowers: list[Symbol] = []
    """The calls that were given it and not entered. They may have changed it."""


class Record(_Mutable):
    """A dict, or an object of one of the project's classes."""

    kind: ir.Class | None = None


class Symbol(_Mutable):
    """A value that is not known, or not yet: a parameter, a field, a call's result."""

    name: str = ""
    base: Value | None = None
    """What it is a field or a member of."""
    parts: tuple[Value, ...] = ()
    """What it is computed from."""
    call: Event | None = None
    fields: dict[object, Symbol] = {}


class Items(_Value):
    node: ir.Syntax
    members: list[tuple[Guard, Value]]
    is_open: bool = False


class Closure(_Value):
    """A function or a class, with the receiver and the arguments that are bound to it."""

    node: ir.Function | ir.Class
    frame: Frame | None = None
    receiver: Value | None = None
    bound: Event | None = None


class Choice(_Value):
    options: list[tuple[Guard, Value]]
    truth: tuple[Guard, Guard, Value] | None = None
    """Of `and` and `or`: where it is true anyway, and where it is as true as its last operand."""


Value = Constant | Record | Symbol | Items | Closure | Choice


class Frame(Struct, eq=False):
    """One activation of a function."""

    scope: ir.Syntax | None = None
    via: Via = ()
    outer: Frame | None = None
    """The frame that the function was defined in."""
    detours: int = 0
    """How many calls were entered since the last lead."""
    variables: dict[int, list[tuple[Path, Value]]] = {}
    """The assignments to each, in order."""
    results: list[tuple[Path, Value]] = []
    yields: list[tuple[Path, Value]] = []
    seen: dict[ir.Syntax, Guard] | None = None


class Event(Struct, eq=False):
    """A call, or a meeting with a watched place."""

    node: ir.Syntax
    frame: Frame
    path: Path
    time: int
    value: Value
    """The callee, or the place's value."""
    arguments: tuple[Value, ...] = ()
    named: Record | None = None
    result: Value | None = None
    is_entered: bool = False

    @property
    def guard(self) -> Guard:
        return self.path.guard

    @property
    def given(self) -> tuple[Value, ...]:
        named = (each.value for each in self.named.writes if each.value) if self.named else ()
        return (*self.arguments, *named)


class Atom(Struct, eq=False):
    """A test of a value that is not known."""

    relation: Literal[
        "==",
        "<",
        "<=",
        ">",
        ">=",
        "holds",
        "starts with",
        "in",
        "true",
        "is a",
        "raises",
        "any",
        "vague",
    ]
    """ "holds" is `in` from the container's side; "any" is a matter of chance, and
    "vague" stands for a condition that grew too large."""
    subject: Symbol | None
    other: Value | None
    node: ir.Syntax
    time: int
    via: Via = ()

    @property
    def constant(self) -> ir.Scalar | ir.Bind:
        return self.other.value if isinstance(self.other, Constant) else None

    @property
    def presence(self) -> tuple[str, bool]:
        """The key whose presence it tests, or "", and whether it holds when the key is there."""
        if self.relation == "holds":
            return self.constant if isinstance(self.constant, str) else "", True
        is_null = (
            self.relation == "==" and isinstance(self.other, Constant) and self.constant is None
        )
        is_test = self.subject and (is_null or self.relation in ("true", "is a"))
        return self.subject.name if self.subject and is_test else "", not is_null


def is_name(value: Value) -> bool:
    """Whether it may be another name for a constant, as a call with no arguments may."""
    return isinstance(value, Symbol) and not (value.call and value.call.given)


def provenance(value: Value | None, skipped: Collection[Value] = ()) -> Iterator[Value]:
    """The value and all that it was made from, nearest first."""
    pending, seen = [value] if value else [], {value, *skipped}
    for each in pending:  # grows with each source
        yield each
        sources: tuple[Value | None, ...] = ()
        if isinstance(each, Symbol):
            sources = (each.base, *each.parts)
        elif isinstance(each, Record):
            sources = tuple(write.value for write in each.writes)
        elif isinstance(each, Items | Choice):
            sources = tuple(
                v for _, v in (each.members if isinstance(each, Items) else each.options)
            )
        fresh = [source for source in dict.fromkeys(sources) if source and source not in seen]
        seen.update(fresh)
        pending += fresh
