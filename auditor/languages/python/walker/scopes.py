"""Python's scoping: gives each name in a tree the number of its variable."""

from collections.abc import Collection, Iterator, Sequence
from itertools import count

from auditor.syntax import ir


class _Scope:
    def __init__(self, outer: "_Scope | None", *, is_class: bool = False) -> None:
        # What a class binds is hidden from the scopes within it.
        self.outer: _Scope | None = outer.outer if outer and outer.is_class else outer
        self.is_class: bool = is_class
        self.variables: dict[str, int] = {}
        self.foreign: set[str] = set()
        """Declared `global` or `nonlocal`."""


def settle_scopes(tree: ir.File, declared_outer: Collection[ir.Syntax]) -> None:
    settler, top = _Settler(declared_outer), _Scope(None)
    settler.visit(tree.body, top)
    tree.members = top.variables
    for name, start in settler.unsettled:
        scope: _Scope | None = start
        while scope and name.name not in scope.variables:
            scope = scope.outer
        name.variable = scope.variables[name.name] if scope else 0


class _Settler:
    def __init__(self, declared_outer: Collection[ir.Syntax]) -> None:
        self._declared_outer = declared_outer
        self._numbers: Iterator[int] = count(1)
        self.unsettled: list[tuple[ir.Name, _Scope]] = []
        """A function's names are settled last, since a binding anywhere in it makes one local."""

    def visit(self, nodes: Sequence[ir.Syntax], scope: _Scope) -> None:
        for node in nodes:
            if type(node) is ir.Name:
                self._read(node, scope)
            elif type(node) is ir.Bind and type(node.target) is ir.Name:
                self.visit(node.children()[:-1], scope)
                if node.target.name not in scope.foreign:
                    self._bind(node.target.name, scope)
                self._read(node.target, scope)
            elif type(node) is ir.Function:
                self._function(node, scope)
            elif type(node) is ir.Class:
                self.visit([*node.decorators, *node.bases], scope)
                inner = _Scope(scope, is_class=True)
                self.visit(node.body, inner)
                node.members, node.variable = inner.variables, self._bind(node.name, scope)
            elif type(node) is ir.Import:
                node.variable = self._bind(node.name, scope)
            elif type(node) is ir.Loop and node.is_expression:
                inner = _Scope(None)
                inner.outer = scope
                self.visit(node.body, inner)
            elif type(node) is not ir.Literal:
                self.visit(node.children(), scope)

    def _function(self, node: ir.Function, scope: _Scope) -> None:
        inner = _Scope(scope)
        self.visit([*node.decorators, *filter(None, [node.annotation])], scope)
        for parameter in node.parameters:
            self.visit(parameter.children(), scope)
            parameter.variable = self._bind(parameter.name, inner)
        self.visit(node.body, inner)
        node.variable = self._bind(node.name, scope)

    def _read(self, name: ir.Name, scope: _Scope) -> None:
        if name in self._declared_outer and scope.outer:
            scope.foreign.add(name.name)
        is_before_binding = scope.is_class and name.name not in scope.variables
        self.unsettled.append((name, scope.outer if is_before_binding and scope.outer else scope))

    def _bind(self, name: str, scope: _Scope) -> int:
        return scope.variables.setdefault(name, next(self._numbers)) if name else 0
