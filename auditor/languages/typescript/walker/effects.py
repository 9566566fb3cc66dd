"""Calls whose result is not used, as the writes and the loops that they stand for."""

from auditor.languages.typescript.walker.containers import as_entries
from auditor.languages.typescript.walker.scopes import own_variable
from auditor.syntax import ir

_SETTERS = ("set", "setHeader", "append", "header")


def simplify_statement(node: ir.Syntax) -> ir.Syntax:
    match node:
        case ir.Call(callee=ir.Get(base=base)) if ir.name_of(base) != "this":
            return _method(node, base)
        case ir.Logic(operands=[ir.Try(handlers=[_]) as attempt, _]):
            return attempt
        case ir.Logic(operator="and" | "or", operands=[*_, last]):
            node.operands[-1] = simplify_statement(last)
        case ir.Branch(then=[one], otherwise=[other]):
            node.then, node.otherwise = [simplify_statement(one)], [simplify_statement(other)]
        case ir.Operation(operator="|", operands=[target, *added]):
            more = ir.Record(node.start, node.end, as_entries(added))
            return ir.Operation(node.start, node.end, "merge", [target, more])
    return node


def _method(call: ir.Call, base: ir.Syntax) -> ir.Syntax:
    start, end = call.start, call.end
    match ir.name_of(call), call.arguments:
        case name, [key, value] if name in _SETTERS:
            return ir.Bind(start, end, ir.Get(start, key.end, base, key), value)
        case "delete", [key]:
            return ir.Operation(start, end, "delete", [ir.Get(start, end, base, key)])
        case "push" | "add", added if isinstance(base, ir.Name):
            return ir.Operation(start, end, "merge", [base, ir.Items(start, end, added)])
        case "forEach", [ir.Function() as each]:
            return _loop(call, base, each)
    return call


def _loop(call: ir.Call, source: ir.Syntax, each: ir.Function) -> ir.Loop:
    """What the callback returns is not used either."""
    start, end = call.start, call.end
    if each.body and isinstance(last := each.body[-1], ir.Exit) and last.kind == "return":
        each.body[-1:] = map(simplify_statement, last.children())
    member = ir.Operation(source.start, source.end, "each", [source])
    first = ir.Bind(start, start, own_variable(call, start), member)
    return ir.Loop(start, end, [first, ir.Call(start, end, each, [own_variable(call, end)])])
