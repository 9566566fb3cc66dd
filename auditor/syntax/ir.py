"""The language-neutral tree that every front end lowers to.

A tree depends on one file's content alone, so it can be cached by content. Offsets count code
points in the file's text with newlines normalised. Nodes compare and hash by identity.

Scoping is settled by the front end: whatever binds or reads a name has a `variable`, a number that
is the same for just those that share one. It is 0 where the file does not bind the name.
"""

from __future__ import annotations

import typing
from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

Scalar = str | int | float | bool | None
Operator = typing.Literal[
    "+",  # numbers, text or lists; also text with values formatted into it
    "-",
    "|",
    "convert",  # the same value in another type
    "copy",
    "serialize",  # to JSON text
    "each",  # any one member of a collection
    "slice",  # of the first operand, by a start, a stop and a step that are numbers or none
    "pairs",  # of a record's keys and values
    "values",
    "any",
    "all",
    "range",  # from the first operand up to, but without, the second
    "one-of",  # a type that admits only the operands
    "instance-of",
    "merge",  # the second operand's entries or members are added to the first
    "delete",
    "partial",  # a function, with some of its arguments
    "super",  # the receiver, as its class's bases see it
    "caught",  # the error that a handler has taken
]
Relation = typing.Literal["==", "!=", "<", "<=", ">", ">=", "in", "not in", "starts with"]


class _Linked(Struct, kw_only=True, array_like=True, omit_defaults=True, eq=False, tag=True):
    # Set when a tree is linked into a program; never stored.
    parent: Syntax | None = None


class Node(_Linked):
    start: int
    end: int

    def children(self) -> Sequence[Syntax]:
        """In the order of evaluation."""
        return ()

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.start}:{self.end}>"


class Literal(Node):
    value: Scalar


class Name(Node):
    name: str
    variable: int = 0


class Get(Node):
    """An attribute, a subscript or a lookup with a default."""

    base: Syntax
    key: Syntax
    is_attribute: bool = False
    default: Syntax | None = None

    @property
    def name(self) -> str:
        return _text(self.key)

    def children(self) -> Sequence[Syntax]:
        return (self.base, self.key, self.default) if self.default else (self.base, self.key)


class Entry(Node):
    """A record's pair, or a call's named argument. A bare key is written without quotes."""

    key: Syntax
    value: Syntax
    is_bare: bool = False

    @property
    def name(self) -> str:
        return _text(self.key)

    def children(self) -> Sequence[Syntax]:
        return (self.key, self.value)


class Spread(Node):
    value: Syntax

    def children(self) -> Sequence[Syntax]:
        return (self.value,)


class Call(Node):
    callee: Syntax
    arguments: list[Syntax]
    is_awaited: bool = False

    def children(self) -> Sequence[Syntax]:
        return (self.callee, *self.arguments)


class Record(Node):
    entries: list[Syntax]

    def children(self) -> Sequence[Syntax]:
        return self.entries


class Items(Node):
    items: list[Syntax]
    is_sorted: bool = False

    def children(self) -> Sequence[Syntax]:
        return self.items


class Embedded(Node):
    """Text that holds JSON, with the documents found in it."""

    documents: list[Syntax]

    def children(self) -> Sequence[Syntax]:
        return self.documents


class Compare(Node):
    relations: list[Relation]
    operands: list[Syntax]
    is_attribute: bool = False
    """It asks whether an object has an attribute, and not whether a collection has a member."""

    def links(self) -> Iterator[tuple[Syntax, Relation, Syntax]]:
        for relation, (left, right) in zip(self.relations, pairwise(self.operands), strict=True):
            yield left, relation, right

    def children(self) -> Sequence[Syntax]:
        return self.operands


class Logic(Node):
    operator: typing.Literal["and", "or", "not"]
    operands: list[Syntax]

    def children(self) -> Sequence[Syntax]:
        return self.operands


class Operation(Node):
    operator: Operator
    operands: list[Syntax]
    spelled: str = ""
    """The function or method that does it, where what it gives is not alike for all of them."""

    def children(self) -> Sequence[Syntax]:
        return self.operands


class Other(Node):
    """Syntax with no meaning to us. Its parts stay visible."""

    parts: list[Syntax]

    def children(self) -> Sequence[Syntax]:
        return self.parts


class Bind(Node):
    """An assignment, which is also an expression. With no value, it declares a field."""

    target: Syntax
    value: Syntax | None
    annotation: Syntax | None = None
    alias: Syntax | None = None
    """The key that a model's field has on the wire."""
    if_absent: bool = False
    size: int = 0
    """How many values it demands, where it is unpacked and none may be left over."""

    @property
    def name(self) -> str:
        return name_of(self.target)

    def children(self) -> Sequence[Syntax]:
        return [part for part in (self.annotation, self.alias, self.value, self.target) if part]


class Import(Node):
    """Binds `name` to a module or to its `member`; "*" binds them all, and "" none.

    `level` is 0 for an absolute import, 1 for this package, 2 for its parent.
    """

    name: str
    module: str
    member: str = ""
    level: int = 0
    variable: int = 0
    origin: Syntax | None = None
    """Where the module's name is written."""

    def children(self) -> Sequence[Syntax]:
        return (self.origin,) if self.origin else ()


class Branch(Node):
    """A statement, or with `is_expression` a choice between two values."""

    test: Syntax
    then: list[Syntax]
    otherwise: list[Syntax]
    is_expression: bool = False

    def children(self) -> Sequence[Syntax]:
        return (self.test, *self.then, *self.otherwise)


class Handler(Node):
    """Catches the errors named in `caught`, or all of them when it is empty."""

    caught: list[Syntax]
    body: list[Syntax]

    def children(self) -> Sequence[Syntax]:
        return (*self.caught, *self.body)


class Try(Node):
    """With `must_fail`, it is a test's claim that the body raises."""

    body: list[Syntax]
    handlers: list[Handler]
    otherwise: list[Syntax]
    cleanup: list[Syntax] = []
    must_fail: bool = False

    def children(self) -> Sequence[Syntax]:
        return (*self.body, *self.handlers, *self.otherwise, *self.cleanup)


class Loop(Node):
    """With `is_expression`, a comprehension: its names are its own, and its element comes last."""

    body: list[Syntax]
    is_expression: bool = False
    otherwise: list[Syntax] = []
    """Runs unless the loop is broken off."""

    def children(self) -> Sequence[Syntax]:
        return (*self.body, *self.otherwise)


class Exit(Node):
    kind: typing.Literal["return", "yield", "raise", "break", "continue"]
    value: Syntax | None = None

    def children(self) -> Sequence[Syntax]:
        return (self.value,) if self.value else ()


class Assert(Node):
    test: Syntax
    explanation: list[Syntax]

    def children(self) -> Sequence[Syntax]:
        return (self.test, *self.explanation)


class Parameter(Node):
    """`value` is the default. A receiver is the object that a method is called on.

    `rest` collects the other unnamed arguments, and `options` the other named ones.
    """

    name: str
    kind: typing.Literal["plain", "receiver", "rest", "options"]
    value: Syntax | None = None
    annotation: Syntax | None = None
    variable: int = 0

    def children(self) -> Sequence[Syntax]:
        return [part for part in (self.annotation, self.value) if part]


class Function(Node):
    name: str
    decorators: list[Syntax]
    parameters: list[Parameter]
    body: list[Syntax]
    annotation: Syntax | None = None
    kind: typing.Literal["plain", "constructor", "property", "abstract", "fixture"] = "plain"
    """A fixture's value is given to the tests that have a parameter of its name."""
    variable: int = 0
    is_async: bool = False

    def children(self) -> Sequence[Syntax]:
        returns = (self.annotation,) if self.annotation else ()
        return (*self.decorators, *self.parameters, *returns, *self.body)


class Class(Node):
    name: str
    decorators: list[Syntax]
    bases: list[Syntax]
    body: list[Syntax]
    is_enum: bool = False
    variable: int = 0
    members: dict[str, int] = {}
    is_model: bool = True
    """False where the language never makes a message from a class's fields."""

    def children(self) -> Sequence[Syntax]:
        return (*self.decorators, *self.bases, *self.body)


class File(Node):
    body: list[Syntax]
    comments: list[int] = []
    """Where each comment starts."""
    members: dict[str, int] = {}
    """A variable is there under each name that it can be imported by."""
    damaged: list[int] = []
    """Where each part starts that has a syntax error, and was read in pieces."""
    exported: list[str] = []
    """Those of `members` that it offers, in a language that hides the others."""
    path: str = ""  # set when linked

    def children(self) -> Sequence[Syntax]:
        return self.body


Syntax = (
    Literal | Name | Get | Entry | Spread | Call | Record | Items | Embedded
    | Compare | Logic | Operation | Other | Bind | Import | Branch | Handler
    | Try | Loop | Exit | Assert | Parameter | Function | Class | File
)  # fmt: skip
Scope = Function | Class | File
Binding = Bind | Import | Parameter | Function | Class


def _text(node: Syntax) -> str:
    return node.value if isinstance(node, Literal) and isinstance(node.value, str) else ""


def name_of(node: Syntax | None) -> str:
    """The last name by which an expression or definition is written, or ""."""
    if isinstance(node, Call):
        return name_of(node.callee)
    return getattr(node, "name", "")
