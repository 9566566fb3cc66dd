"""What `typeof`, `indexOf` and `localeCompare` are asked for, as plain tests."""

from auditor.syntax import ir

_PRIMITIVES = {"string": "str", "number": "int", "boolean": "bool"}
"""By the names that the graph has for them."""
_IS_FOUND = {("!=", -1): True, (">", -1): True, (">=", 0): True, ("==", -1): False, ("<", 0): False}
"""What each test of `indexOf` says."""


def simplify_comparison(test: ir.Compare) -> ir.Syntax:
    start, end, [relation], [call, other] = test.start, test.end, test.relations, test.operands
    if isinstance(call, ir.Literal) and relation in ("==", "!="):
        call, other = other, call
    if not isinstance(call, ir.Call) or not isinstance(other, ir.Literal):
        return test
    match call.callee, call.arguments, other.value:
        case ir.Name(name="typeof"), [value], str(kind):
            return _type_test(test, value, kind)
        case ir.Get(name="indexOf", base=whole), [member], int(at) if (relation, at) in _IS_FOUND:
            is_found = _IS_FOUND[relation, at]
            return ir.Compare(start, end, ["in" if is_found else "not in"], [member, whole])
        case ir.Get(name="localeCompare", base=left), [right], 0:
            return ir.Compare(start, end, [relation], [left, right])
    return test


def _type_test(test: ir.Compare, value: ir.Syntax, kind: str) -> ir.Syntax:
    """Of the other kinds, all that counts is whether there is a value."""
    start, end, is_equal = test.start, test.end, test.relations == ["=="]
    if kind in _PRIMITIVES:
        wanted = ir.Name(end, end, _PRIMITIVES[kind])
        found = ir.Operation(start, end, "instance-of", [value, wanted])
        return found if is_equal else ir.Logic(start, end, "not", [found])
    is_absence, nothing = (kind == "undefined") == is_equal, ir.Literal(end, end, None)
    return ir.Compare(start, end, ["==" if is_absence else "!="], [value, nothing])
