"""The value of one expression, given the values of its parts."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, cast

from auditor.graph import Program
from auditor.graph.paths import Opaque, Value, truth
from auditor.syntax import ir

_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def fold(node: ir.Syntax, parts: Sequence[Value], program: Program) -> Value:
    match node, parts:
        case ir.Literal(value=value), _:
            return value
        case ir.Logic(), [operand]:
            return Opaque.UNKNOWN if truth(operand) is None else not truth(operand)
        case ir.Compare(relations=relations), _:
            links = [holds(parts[at], each, parts[at + 1]) for at, each in enumerate(relations)]
            return False if False in links else Opaque.UNKNOWN if None in links else True
        case ir.Items(items=items), _ if not any(isinstance(each, ir.Spread) for each in items):
            return tuple(parts)
        case (ir.Entry(), [_, inner]) | (ir.Operation(operator="convert"), [inner]):
            return inner
        case ir.Get(), [tuple(items), int(index)] if 0 <= index < len(items):
            return cast(Value, items[index])
        case ir.Call(callee=ir.Name(name="isinstance")), [_, None | Opaque.OBJECT as subject, _]:
            return False if subject is None else Opaque.UNKNOWN
        case ((ir.Name(name=name) | ir.Get(name=name, is_attribute=True)), _) if name.isupper():
            return _constant(node, program)
    return Opaque.UNKNOWN


def holds(left: Value, relation: ir.Relation, right: Value) -> bool | None:
    if relation in ("!=", "not in"):
        opposite = holds(left, "==" if relation == "!=" else "in", right)
        return None if opposite is None else not opposite
    if relation == "in":
        matches = (
            [holds(left, "==", each) for each in right] if isinstance(right, tuple) else [None]
        )
        return True if True in matches else None if None in matches else False
    if Opaque.UNKNOWN in (left, right):
        return None
    if Opaque.OBJECT in (left, right):
        return False if None in (left, right) else None
    if relation == "==":
        return left == right
    return (
        _ORDERINGS[relation](left, right)
        if isinstance(left, int) and isinstance(right, int)
        else None
    )


def _constant(node: ir.Syntax, program: Program) -> Value:
    found = program.values(node)
    if found.is_complete and program.is_collection(node):
        return found.known
    if (value := program.value(node)) is not None:
        return value
    match program.resolver.definitions(node):
        case [ir.Bind(parent=ir.Class()) as member]:
            return member
    return Opaque.UNKNOWN
