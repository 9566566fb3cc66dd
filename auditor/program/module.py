"""One file, linked and indexed."""

from collections import defaultdict
from collections.abc import Iterator

from auditor import ir
from auditor.source import Source

Binding = ir.Bind | ir.Import | ir.Parameter | ir.Function | ir.Class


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
        self._scopes: dict[ir.Scope, dict[str, list[Binding]]] = {}
        tree.path = source.path
        self._link()

    def _link(self) -> None:
        names, pending = self.names, [(self.tree, self.tree.children())]
        parent: ir.Syntax
        while pending:
            parent, children = pending.pop()
            for node in children:
                node.parent = parent
                if type(node) is ir.Name:
                    names[node.name].append(node)
                elif type(node) is ir.Literal:
                    self._index_literal(node, parent)
                else:
                    pending.append((node, node.children()))  # type: ignore[arg-type]
                    if type(node) is ir.Import:
                        self.imports.append(node)
                        names[node.member].append(node)
                    elif type(node) is ir.Function or type(node) is ir.Class:
                        names[node.name].append(node)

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

    def bindings(self, scope: ir.Scope) -> dict[str, list[Binding]]:
        """What is bound in the scope itself, by name, in order."""
        if scope not in self._scopes:
            found = self._scopes[scope] = defaultdict(list)
            parameters = scope.parameters if isinstance(scope, ir.Function) else []
            for node in (*parameters, *within(scope)):
                if isinstance(node, Binding) and not is_member_write(node):
                    found[node.name].append(node)
        return self._scopes[scope]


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
