"""One file, linked and indexed."""

from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter
from typing import get_args

from auditor.base.source import Source
from auditor.syntax import ir

Binding = ir.Bind | ir.Import | ir.Parameter | ir.Function | ir.Class
_SCOPES = frozenset((ir.Function, ir.Class))
_BINDINGS = frozenset(get_args(Binding))
_start = attrgetter("start")


class Module:
    def __init__(self, source: Source, tree: ir.File) -> None:
        self.source = source
        self.tree = tree
        self.strings: dict[str, list[ir.Literal]] = defaultdict(list)
        """Quoted text, by its lower case."""
        self.numbers: dict[int, list[ir.Literal]] = defaultdict(list)
        self.names: dict[str, list[ir.Syntax]] = defaultdict(list)
        """Names, attributes, named arguments, definitions and imported members."""
        self.imports: list[ir.Import] = []
        self._bound: dict[ir.Syntax, list[Binding]] = defaultdict(list)
        self._scopes: dict[ir.Scope, dict[str, list[Binding]]] = {}
        tree.path = source.path
        self._link()

    def _link(self) -> None:
        """The hottest loop of a warm run, hence the exact types."""
        names = self.names
        pending: list[tuple[ir.Syntax, ir.Syntax]] = [(self.tree, self.tree)]
        for parent, scope in pending:  # grows with each inner node
            for node in parent.children():
                node.parent = parent
                if type(node) is ir.Name:
                    names[node.name].append(node)
                elif type(node) is ir.Literal:
                    self._index_literal(node, parent)
                elif type(node) in _BINDINGS:
                    self._index_binding(node, scope)  # type: ignore[arg-type]
                    pending.append((node, node if type(node) in _SCOPES else scope))
                else:
                    pending.append((node, scope))

    def _index_binding(self, node: Binding, scope: ir.Syntax) -> None:
        self._bound[scope].append(node)
        if type(node) is ir.Import:
            self.imports.append(node)
            self.names[node.member].append(node)
        elif type(node) in _SCOPES:
            self.names[node.name].append(node)

    def _index_literal(self, node: ir.Literal, parent: ir.Syntax) -> None:
        value = node.value
        if type(value) is int:
            self.numbers[value].append(node)
        elif type(value) is not str:
            return
        elif (type(parent) is ir.Get and parent.is_attribute and parent.key is node) or (
            type(parent) is ir.Entry and parent.is_bare and parent.key is node
        ):
            self.names[value].append(parent)
        elif len(value) <= 100:
            self.strings[value.lower()].append(node)

    def spelling(self, value: int | str) -> list[ir.Literal]:
        """The literals with the value. Case is ignored, and a number may be digits in a string."""
        numbers = self.numbers.get(value, []) if isinstance(value, int) else []
        return sorted(numbers + self.strings.get(str(value).lower(), []), key=_start)

    def bindings(self, scope: ir.Scope) -> dict[str, list[Binding]]:
        """What is bound in the scope itself, by name, in order."""
        if scope not in self._scopes:
            found = self._scopes[scope] = defaultdict(list)
            for node in self.bound_in(scope):
                if not is_member_write(node):
                    found[node.name].append(node)
        return self._scopes[scope]

    def bound_in(self, scope: ir.Scope) -> list[Binding]:
        return sorted(self._bound.get(scope, ()), key=_start)


def is_member_write(node: ir.Syntax) -> bool:
    return isinstance(node, ir.Bind) and not isinstance(node.target, ir.Name)


def within(scope: ir.Scope) -> Iterator[ir.Syntax]:
    """The nodes that run in the scope, in order; of an inner scope, only its definition."""
    pending = scope.body[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ir.Function | ir.Class):
            pending += reversed(node.children())


def scope_of(node: ir.Syntax) -> ir.Scope:
    """Decorators, defaults and bases are evaluated outside the definition that they belong to."""
    for child, parent in ir.ancestry(node):
        if isinstance(parent, ir.File):
            return parent
        if isinstance(parent, ir.Function | ir.Class) and (
            child in parent.body or (child is node and isinstance(node, ir.Parameter))
        ):
            return parent
    assert isinstance(node, ir.File)
    return node
