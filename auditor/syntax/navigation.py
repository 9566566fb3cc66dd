"""Getting about in a linked tree."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TypeVar

from auditor.base.memo import per_scope
from auditor.syntax import ir

N = TypeVar("N", bound=ir.Node)


def walk(*roots: ir.Syntax) -> Iterator[ir.Syntax]:
    """The roots and all below them, parents first."""
    pending = list(reversed(roots))
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children()))


def find(kind: type[N], *roots: ir.Syntax) -> Iterator[N]:
    return (node for node in walk(*roots) if isinstance(node, kind))


def within(scope: ir.Scope) -> Iterator[ir.Syntax]:
    """The nodes that run in the scope, in order; of an inner scope, only its definition."""
    pending = scope.body[::-1]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, ir.Function | ir.Class):
            pending += reversed(node.children())


@per_scope
def size(scope: ir.Scope) -> int:
    return sum(1 for _ in walk(*scope.body))


def is_wrapper(function: ir.Function) -> bool:
    """So few statements that it counts as a part of those that call it."""
    return len(function.body) < 4


def ancestry(node: ir.Syntax) -> Iterator[tuple[ir.Syntax, ir.Syntax]]:
    """Each (child, parent) pair from the node up to its file."""
    while node.parent:
        yield node, node.parent
        node = node.parent


def enclosing(node: ir.Syntax, kind: type[N]) -> N | None:
    parent = node.parent
    while parent and not isinstance(parent, kind):
        parent = parent.parent
    return parent if isinstance(parent, kind) else None


def file_of(node: ir.Syntax) -> ir.File:
    while node.parent:
        node = node.parent
    assert isinstance(node, ir.File)
    return node


def path_of(node: ir.Syntax) -> str:
    return file_of(node).path


def scope_of(node: ir.Syntax) -> ir.Scope:
    """Decorators, defaults and bases are evaluated outside the definition that they belong to."""
    child = node
    while parent := child.parent:
        if type(parent) is ir.Function:
            is_default = child is not node and type(child) is ir.Parameter
            if not is_default and child not in parent.decorators:
                return parent
        elif type(parent) is ir.Class and child not in (*parent.decorators, *parent.bases):
            return parent
        child = parent
    assert isinstance(child, ir.File)
    return child


def is_within(node: ir.Syntax, outer: ir.Syntax) -> bool:
    return node is outer or any(parent is outer for _, parent in ancestry(node))


def block_of(node: ir.Syntax) -> Sequence[ir.Syntax]:
    """The statements among which the node stands; empty for a part of an expression."""
    for field in ("body", "then", "otherwise", "cleanup"):
        block: Sequence[ir.Syntax] = getattr(node.parent, field, ())
        if node in block:
            return block
    return ()


def always_exits(block: Sequence[ir.Syntax]) -> bool:
    match block:
        case [*_, ir.Exit(kind=kind)]:
            return kind != "yield"
        case [*_, ir.Branch(then=then, otherwise=otherwise)]:
            return always_exits(then) and always_exits(otherwise)
        case [*_, ir.Try(body=body, handlers=handlers)]:
            return always_exits(body) and all(always_exits(each.body) for each in handlers)
    return False


def is_annotation(node: ir.Syntax) -> bool:
    return any(getattr(parent, "annotation", None) is child for child, parent in ancestry(node))


def is_written(node: ir.Syntax) -> bool:
    return isinstance(node.parent, ir.Bind) and node.parent.target is node


def is_callee(node: ir.Syntax) -> bool:
    return isinstance(node.parent, ir.Call) and node.parent.callee is node


def call_taking(argument: ir.Syntax) -> ir.Call | None:
    parent = argument.parent
    call = parent.parent if isinstance(parent, ir.Entry) else parent
    return call if isinstance(call, ir.Call) and call.callee is not argument else None


def change_to(node: ir.Syntax) -> ir.Syntax | None:
    """The store or the merge that writes into the node's value, however deep."""
    for child, parent in ancestry(node):
        if isinstance(parent, ir.Bind) and child is parent.target and child is not node:
            return change_to(parent) or parent
        if isinstance(parent, ir.Operation) and parent.operator == "merge":
            return parent if child is parent.operands[0] else None
        if child is not getattr(parent, "base", None):
            break
    return None


def arguments_of(call: ir.Call, function: ir.Function) -> dict[ir.Parameter, ir.Syntax]:
    """Parameters that are left to their default, or filled by a spread, are absent."""
    explicit = [each for each in function.parameters if each.kind != "receiver"]
    in_order = takewhile(lambda each: each.kind == "plain", explicit)
    unnamed = takewhile(lambda each: not isinstance(each, ir.Entry | ir.Spread), call.arguments)
    named = {each.name: each.value for each in call.arguments if isinstance(each, ir.Entry)}
    given = dict(zip(in_order, unnamed, strict=False))
    return given | {each: named[each.name] for each in explicit if each.name in named}


def without_label(part: ir.Syntax) -> ir.Syntax:
    """The value of an entry or a named argument; of anything else, itself."""
    return part.value if isinstance(part, ir.Entry) else part


def argument_of(call: ir.Call, position: int, name: str) -> ir.Syntax | None:
    unnamed = takewhile(lambda each: not isinstance(each, ir.Entry | ir.Spread), call.arguments)
    named = (e.value for e in call.arguments if isinstance(e, ir.Entry) and e.name == name)
    return next(iter([*unnamed][position:]), None) or next(named, None)


@per_scope
def returns(function: ir.Function) -> list[ir.Syntax]:
    exits = (node for node in within(function) if isinstance(node, ir.Exit))
    return [node.value for node in exits if node.value and node.kind in ("return", "yield")]


def statement_around(node: ir.Syntax) -> ir.Syntax:
    return next((child for child, _ in ancestry(node) if block_of(child)), node)
