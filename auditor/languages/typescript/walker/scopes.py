"""The text under the walker, and the scope that it stands in."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from tree_sitter import Node

from auditor.syntax import ir


class Scope:
    def __init__(self, outer: "Scope | None", *, is_function: bool) -> None:
        self.outer = outer
        self.function: Scope = self if is_function or not outer else outer.function
        self.variables: dict[str, int] = {}


class Scopes:
    def __init__(self, text: str) -> None:
        self.text = text
        self.top = self.scope = Scope(None, is_function=True)
        self.numbers = count(1)
        self._unsettled: list[tuple[ir.Name, Scope]] = []
        """Settled last, since a declaration holds for all of its scope."""

    def spelling(self, node: Node) -> str:
        return self.text[node.start_byte : node.end_byte]

    @contextmanager
    def inner(self, *, is_function: bool = False) -> Iterator[Scope]:
        outer, self.scope = self.scope, Scope(self.scope, is_function=is_function)
        yield self.scope
        self.scope = outer

    def declare(self, name: str, *, is_hoisted: bool = False) -> int:
        scope = self.scope.function if is_hoisted else self.scope
        return scope.variables.setdefault(name, next(self.numbers))

    def read(self, name: str, start: int, end: int) -> ir.Name:
        self._unsettled.append((node := ir.Name(start, end, name), self.scope))
        return node

    def scratch(self, start: int) -> ir.Name:
        """A new variable for a value that the source gives no name."""
        return ir.Name(start, start, name := f"<{start}>", self.declare(name))

    def settle(self) -> None:
        for name, start in self._unsettled:
            scope: Scope | None = start
            while scope and name.name not in scope.variables:
                scope = scope.outer
            name.variable = scope.variables[name.name] if scope else 0


def parts(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if each.type != "comment"] if node else []


def field(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def span(node: Node) -> tuple[int, int]:
    return node.start_byte, node.end_byte


def has_keyword(node: Node, word: str) -> bool:
    return any(each.type == word for each in node.children)


def again(name: ir.Name, at: int) -> ir.Name:
    """Another read of a scratch variable."""
    return ir.Name(at, at, name.name, name.variable)
