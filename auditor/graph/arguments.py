"""What a call is given, by place, by name, or through a record that is spread."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.graph import Graph
from auditor.syntax import ir
from auditor.syntax import navigation as nav


class Arguments(Struct, frozen=True):
    unnamed: list[ir.Syntax]
    named: dict[str, tuple[ir.Syntax, ir.Syntax | None]]
    """Where each name is written, and its value."""
    may_have_more: bool
    ways: dict[ir.Syntax, tuple[ir.Syntax, ...]]
    """For each such place, the names that take it to the call."""

    def given(self, name: str, position: int | None) -> tuple[ir.Syntax, ir.Syntax | None] | None:
        if position is not None and 0 <= position < len(self.unnamed):
            return self.unnamed[position], self.unnamed[position]
        return self.named.get(name)


def of(call: ir.Call, graph: Graph) -> Arguments:
    """A record that is spread counts with the keys that its file gives it."""
    unnamed: list[ir.Syntax] = []
    named: dict[str, tuple[ir.Syntax, ir.Syntax | None]] = {}
    ways: dict[ir.Syntax, tuple[ir.Syntax, ...]] = {}
    may_have_more = getattr(call.parent, "operator", "") == "partial"
    for each in call.arguments:
        if isinstance(each, ir.Spread | ir.Entry):
            for key, value, way in _entries(each, graph, set(), ()):
                named[ir.name_of(key)], ways[key] = (key, value), way
        elif not may_have_more:
            unnamed.append(each)
        may_have_more |= isinstance(each, ir.Spread)
    return Arguments(unnamed, named, may_have_more, ways)


def _entries(
    node: ir.Syntax | None, graph: Graph, seen: set[ir.Syntax], way: tuple[ir.Syntax, ...]
) -> Iterator[tuple[ir.Syntax, ir.Syntax | None, tuple[ir.Syntax, ...]]]:
    if node is None or node in seen:
        return
    seen.add(node)
    parts: list[ir.Syntax | None] = []
    match node:
        case ir.Entry() if node.name:
            yield node, node.value, way
        case ir.Spread() | ir.Record() | ir.Operation(operator="|" | "merge") | ir.Branch():
            parts += node.children()
        case ir.Call() if function := graph.linker.callee(node):
            parts += nav.returns(function)
        case ir.Bind(target=ir.Get(is_attribute=False, name=name)) if name:
            yield node.target, node.value, way
        case ir.Name() | ir.Get(is_attribute=True):
            for each in graph.linker.definitions(node):
                if isinstance(each, ir.Bind):
                    parts += [each.value, *map(nav.change_to, graph.linker.references(each))]
    for part in parts:
        yield from _entries(part, graph, seen, (*way, node))


def calls_given(value: ir.Syntax, graph: Graph) -> Iterator[ir.Call]:
    """Those that take it as an argument, or in a record of options."""
    ends = [value]
    record = value.parent.parent if isinstance(value.parent, ir.Entry) else None
    if graph.library.takes_options and isinstance(record, ir.Record):
        ends += [record, *(site.end for site in graph.uses(record))]
    return filter(None, map(nav.call_taking, ends))


def may_be_given(call: ir.Syntax, name: str) -> bool:
    """A method that is only named, and called elsewhere, may be given anything."""
    if not isinstance(call, ir.Operation):
        return True
    options = (each for rest in call.operands[1:] for each in rest.children())
    return any(isinstance(each, ir.Spread) or ir.name_of(each) == name for each in options)
