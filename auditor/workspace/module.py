"""One file, linked and indexed."""

from collections import defaultdict
from operator import attrgetter

from auditor.base.source import Source
from auditor.syntax import ir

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
        self.stores: list[ir.Bind] = []
        """The assignments to an attribute."""
        self.unpackings: list[ir.Bind] = []
        self.class_tests: list[ir.Operation] = []
        self._bindings: dict[int, list[ir.Binding]] = defaultdict(list)
        tree.path = source.path
        self._link()

    def _link(self) -> None:
        """The hottest loop of a warm run, hence the exact types."""
        names, bindings = self.names, self._bindings
        pending: list[ir.Syntax] = [self.tree]
        for parent in pending:  # grows with each inner node
            for node in parent.children():
                node.parent = parent
                if type(node) is ir.Name:
                    names[node.name].append(node)
                elif type(node) is ir.Literal:
                    self._index_literal(node, parent)
                else:
                    pending.append(node)
            if type(parent) is ir.Bind:
                if type(parent.target) is ir.Name:
                    bindings[parent.target.variable].append(parent)
                    if parent.size:
                        self.unpackings.append(parent)
                elif type(parent.target) is ir.Get and parent.target.is_attribute:
                    self.stores.append(parent)
            elif type(parent) is ir.Parameter:
                bindings[parent.variable].append(parent)
            elif type(parent) is ir.Function or type(parent) is ir.Class:
                bindings[parent.variable].append(parent)
                names[parent.name].append(parent)
            elif type(parent) is ir.Import:
                bindings[parent.variable].append(parent)
                names[parent.member].append(parent)
                self.imports.append(parent)
            elif type(parent) is ir.Operation:
                if parent.spelled:
                    names[parent.spelled].append(parent)
                elif parent.operator == "instance-of":
                    self.class_tests.append(parent)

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
        elif len(value) <= 300:
            self.strings[value.lower()].append(node)

    def spelling(self, value: int | str) -> list[ir.Literal]:
        """The literals with the value. Case is ignored, and a number may be digits in a string."""
        numbers = self.numbers.get(value, []) if isinstance(value, int) else []
        return sorted(numbers + self.strings.get(str(value).lower(), []), key=_start)

    def named_like(self, target: ir.Syntax) -> list[ir.Syntax]:
        """The reads of the same variable, and of attributes of the same name."""
        variable = getattr(target, "variable", None)
        named = self.names.get(ir.name_of(target), ())
        return [each for each in named if getattr(each, "variable", variable) == variable]

    def bindings(self, variable: int) -> list[ir.Binding]:
        """In the order in which they are written."""
        return sorted(self._bindings.get(variable, ()), key=_start) if variable else []
