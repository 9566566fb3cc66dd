"""The many spellings of one idea in JavaScript's library, each reduced to a single node."""

from auditor.languages.typescript.walker.compiled import without_helper
from auditor.languages.typescript.walker.promises import simplify_promise
from auditor.languages.typescript.walker.scopes import bound, own_variable
from auditor.syntax import ir

_SAME = {
    *("Object.freeze", "Object.seal", "Promise.resolve", "expect.objectContaining"),
    *("expect.arrayContaining", "__importDefault", "__importStar", "__toESM"),
}
_FUNCTIONS: dict[str, ir.Operator] = {
    **dict.fromkeys(("String", "Number", "Boolean", "Object.keys", "Buffer.from"), "convert"),
    "structuredClone": "copy",
    "JSON.stringify": "serialize",
    "Object.entries": "pairs",
    "Object.values": "values",
}
_METHODS: dict[str, ir.Operator] = {
    **dict.fromkeys(("toLowerCase", "trim", "toString", "keys"), "convert"),
    "entries": "pairs",
    "values": "values",
}
_MERGING = ("Object.assign", "__assign", "__spreadValues", "__spreadProps")
_SETTERS = ("set", "setHeader", "append", "header")
_PRIMITIVES = {"string": "str", "number": "int", "boolean": "bool"}
"""By the names that the graph has for them."""
_FOUND_AT = {("!=", -1): True, (">", -1): True, (">=", 0): True, ("==", -1): False, ("<", 0): False}
"""What each test of `indexOf` says."""


def written_name(callee: ir.Syntax) -> str:
    """Of a plain name, or of a member of one."""
    match callee:
        case ir.Name(name=name):
            return name
        case ir.Get(base=ir.Name(name=owner), name=name):
            return f"{owner}.{name}"
    return ""


def simplify_call(call: ir.Call) -> ir.Syntax:
    start, end, name, arguments = call.start, call.end, written_name(call.callee), call.arguments
    if any(isinstance(each, ir.Spread) for each in arguments):
        return call
    match name, arguments:
        case _, [value, *_] if name in _SAME:
            return value
        case _, [value, *_] if name in _FUNCTIONS:
            return ir.Operation(start, end, _FUNCTIONS[name], [value], ir.name_of(call))
        case "process.exit" | "Deno.exit", _:
            leaving = ir.Call(start, end, ir.Name(start, start, "SystemExit"), arguments)
            return ir.Exit(start, end, "raise", leaving)
        case "Promise.reject", [error]:
            return ir.Exit(start, end, "raise", error)
        case "Promise.race", [ir.Items(items=[first, *others])]:  # against a deadline, mostly
            return ir.Operation(start, end, "convert", [first, *others], "race")
        case _, [ir.Record(), _, *_] if name in _MERGING:
            return ir.Record(start, end, [e for each in arguments for e in _as_entries(each)])
        case _, [_, _, *_] if name in _MERGING:
            return ir.Operation(start, end, "|", arguments)
        case "Object.hasOwn", [whole, key]:
            return ir.Compare(start, end, ["in"], [key, whole])
        case "Array.isArray", [value]:
            return ir.Operation(start, end, "instance-of", [value, ir.Name(end, end, "list")])
        case "Set" | "Array.from", [ir.Items(items=items)]:
            return ir.Items(start, end, items)
        case "Set" | "Array.from", [] | [_]:
            return ir.Items(start, end, [ir.Spread(start, end, each) for each in arguments])
        case "Map" | "Headers" | "Object.fromEntries" | "URLSearchParams", [] | [_]:
            return ir.Record(start, end, [e for each in arguments for e in _as_entries(each)])
    if plain := without_helper(call):
        return plain
    return _method(call, call.callee) if isinstance(call.callee, ir.Get) else call


def _method(call: ir.Call, callee: ir.Get) -> ir.Syntax:
    start, end, base, name = call.start, call.end, callee.base, callee.name
    is_own = isinstance(base, ir.Name) and base.name == "this"
    match "" if is_own else name, call.arguments:
        case _, [] if name in _METHODS and not is_own:
            return ir.Operation(start, end, _METHODS[name], [base], name)
        case "get" | "getHeader" | "header", [key]:
            return ir.Get(start, end, base, key, default=ir.Literal(end, end, None))
        case "includes" | "has" | "hasOwnProperty", [member]:
            return ir.Compare(start, end, ["in"], [member, base])
        case "startsWith", [prefix]:
            return ir.Compare(start, end, ["starts with"], [base, prefix])
        case "concat", [_, *_]:
            return ir.Operation(start, end, "+", [base, *call.arguments])
        case "bind", [ir.Name(name="this"), *given]:
            partial = ir.Operation(start, end, "partial", [ir.Call(start, end, base, given)])
            return partial if given else base
        case "call", [ir.Name(name="this"), *given]:
            return ir.Call(start, end, base, given)
        case "then" | "catch" | "finally", _:
            return simplify_promise(call, base)
        case "set" | "send", _ if posting := _chained_posting(call, base):
            return posting
        case "map" | "some" | "every" | "filter" | "find", [ir.Function() as each]:
            return _comprehension(call, base, each) or call
    return call


def simplify_statement(node: ir.Syntax) -> ir.Syntax:
    """Of a call whose result is not used."""
    start, end = node.start, node.end
    match node:
        case ir.Call(callee=ir.Get(base=ir.Name(name="this"))):
            return node
        case ir.Call(callee=ir.Get(base=base, name=name), arguments=[key, value]) if (
            name in _SETTERS
        ):
            return ir.Bind(start, end, ir.Get(start, key.end, base, key), value)
        case ir.Call(callee=ir.Get(base=base, name="delete"), arguments=[key]):
            return ir.Operation(start, end, "delete", [ir.Get(start, end, base, key)])
        case ir.Call(callee=ir.Get(base=ir.Name() as base, name="push" | "add"), arguments=added):
            return ir.Operation(start, end, "merge", [base, ir.Items(start, end, added)])
        case ir.Call(callee=ir.Get(base=base, name="forEach"), arguments=[ir.Function() as each]):
            if each.body and isinstance(last := each.body[-1], ir.Exit) and last.kind == "return":
                each.body[-1:] = map(simplify_statement, last.children())
            member = ir.Operation(base.start, base.end, "each", [base])
            first = ir.Bind(start, start, own_variable(node, start), member)
            return ir.Loop(
                start, end, [first, ir.Call(start, end, each, [own_variable(node, end)])]
            )
        case ir.Logic(operands=[ir.Try(handlers=[_]) as attempt, _]):
            return attempt
        case ir.Logic(operator="and" | "or", operands=[*_, last]):
            node.operands[-1] = simplify_statement(last)
        case ir.Branch(then=[one], otherwise=[other]):
            node.then, node.otherwise = [simplify_statement(one)], [simplify_statement(other)]
        case ir.Operation(operator="|", operands=[target, *added]):
            more = ir.Record(start, end, [e for each in added for e in _as_entries(each)])
            return ir.Operation(start, end, "merge", [target, more])
    return node


def simplify_comparison(test: ir.Compare) -> ir.Syntax:
    """With what `typeof`, `indexOf` and `localeCompare` are asked for."""
    start, end, [relation], [left, right] = test.start, test.end, test.relations, test.operands
    if isinstance(left, ir.Literal) and relation in ("==", "!="):
        left, right = right, left
    match left, right:
        case ir.Call(callee=ir.Name(name="typeof"), arguments=[value]), ir.Literal(value=str(kind)):
            return _type_test(test, value, kind)
        case ir.Call(callee=ir.Get(name="indexOf", base=whole), arguments=[member]), ir.Literal():
            if (is_found := _FOUND_AT.get((relation, getattr(right, "value", 1)))) is not None:
                return ir.Compare(start, end, ["in" if is_found else "not in"], [member, whole])
        case ir.Call(callee=ir.Get(name="localeCompare", base=one), arguments=[other]), ir.Literal(value=0):
            return ir.Compare(start, end, [relation], [one, other])
    return test


def _type_test(test: ir.Compare, value: ir.Syntax, kind: str) -> ir.Syntax:
    start, end, is_equal = test.start, test.end, test.relations == ["=="]
    if kind in _PRIMITIVES:
        found = ir.Operation(
            start, end, "instance-of", [value, ir.Name(end, end, _PRIMITIVES[kind])]
        )
        return found if is_equal else ir.Logic(start, end, "not", [found])
    is_absence = (kind == "undefined") == is_equal
    return ir.Compare(
        start, end, ["==" if is_absence else "!="], [value, ir.Literal(end, end, None)]
    )


def _chained_posting(step: ir.Call, posting: ir.Syntax) -> ir.Call | None:
    """`post(url).set(name, value).send(body)` becomes `post(url, { headers, body })`."""
    if not isinstance(posting, ir.Call) or ir.name_of(posting) != "post":
        return None
    at, end = posting.end, step.end
    if len(posting.arguments) == 1:
        headers = ir.Entry(at, at, ir.Literal(at, at, "headers"), ir.Record(at, at, []))
        posting.arguments.append(ir.Record(at, at, [headers]))
    match posting.arguments:
        case [
            _,
            ir.Record(
                entries=[ir.Entry(name="headers", value=ir.Record() as named), *_]
            ) as options,
        ]:
            pass
        case _:
            return None
    match ir.name_of(step), step.arguments:
        case "set", [name, value]:
            named.entries.append(ir.Entry(name.start, value.end, name, value))
        case "set", [several]:
            named.entries += _as_entries(several)
        case "send", [body]:
            options.entries.append(ir.Entry(at, end, ir.Literal(at, at, "body"), body))
        case _:
            return None
    posting.end = end
    return posting


def _comprehension(call: ir.Call, source: ir.Syntax, each: ir.Function) -> ir.Syntax | None:
    """Where the callback takes the member alone, and only gives a value."""
    start, end, name = call.start, call.end, ir.name_of(call)
    match each.parameters, each.body:
        case [member], [*unpacked, ir.Exit(kind="return", value=value)] if value and all(
            isinstance(statement, ir.Bind) for statement in unpacked
        ):
            body = [
                bound(member, ir.Operation(source.start, source.end, "each", [source])),
                *unpacked,
                value,
            ]
        case _:
            return None
    if name in ("filter", "find"):
        body.append(ir.Name(end, end, member.name, member.variable))
    loop = ir.Loop(start, end, body, True)
    if name == "find":
        return ir.Call(start, end, ir.Name(start, start, name), [loop])
    operators: dict[str, ir.Operator] = {"some": "any", "every": "all"}
    return ir.Operation(start, end, operators[name], [loop], name) if name in operators else loop


def _as_entries(argument: ir.Syntax) -> list[ir.Syntax]:
    if isinstance(argument, ir.Record):
        return argument.entries
    if isinstance(argument, ir.Loop) and len(getattr(row := argument.body[-1], "items", ())) == 2:
        argument.body[-1] = ir.Entry(row.start, row.end, row.children()[0], row.children()[1])
    rows = argument.items if isinstance(argument, ir.Items) else []
    pairs = [each for each in rows if isinstance(each, ir.Items) and len(each.items) == 2]
    if rows and pairs == rows:
        return [ir.Entry(each.start, each.end, each.items[0], each.items[1]) for each in pairs]
    return [ir.Spread(argument.start, argument.end, argument)]
