"""The many spellings of one idea in JavaScript's library, each reduced to a single node."""

from auditor.syntax import ir
from auditor.syntax.navigation import within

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
_SETTERS = ("set", "setHeader", "append", "header")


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
        case "Object.assign", [_, _, *_]:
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
            return (
                ir.Operation(start, end, "partial", [ir.Call(start, end, base, given)])
                if given
                else base
            )
        case "call", [ir.Name(name="this"), *given]:
            return ir.Call(start, end, base, given)
        case "finally", [cleanup]:
            return ir.Operation(start, end, "convert", [base, cleanup], name)
        case "then", [ir.Function() as taking]:
            return ir.Call(start, end, taking, [base])
        case "catch", [ir.Function() as handling]:
            return _attempt(call, base, handling)
        case "then", [ir.Function() as taking, ir.Function() as handling]:
            return _attempt(call, ir.Call(start, taking.end, taking, [base]), handling)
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
            member = ir.Operation(base.start, base.end, "each", [base])
            first = ir.Bind(start, start, _scratch(node, start), member)
            return ir.Loop(
                start,
                end,
                [first, ir.Call(start, end, each, [_scratch(node, end)])],
            )
        case ir.Logic(operands=[ir.Try() as attempt, _]):
            return attempt
        case ir.Operation(operator="|", operands=[target, *added]):
            more = ir.Record(start, end, [e for each in added for e in _as_entries(each)])
            return ir.Operation(start, end, "merge", [target, more])
    return node


def without_handler(node: ir.Syntax) -> list[ir.Syntax]:
    """Within a promise that a reply settles, `send(...).catch(...)` hears of no reply."""
    match node:
        case (
            ir.Logic(operands=[ir.Try(body=[ir.Bind(value=sent)], handlers=[handler]), _])
            | ir.Call(
                callee=ir.Function(body=[ir.Try(body=[ir.Exit(value=sent)], handlers=[handler])])
            )
        ):
            later = ir.Function(handler.start, handler.end, "", [], [], handler.body)
            return [sent, later] if sent else []
    return []


def _attempt(call: ir.Call, tried: ir.Syntax, handling: ir.Function) -> ir.Syntax:
    """A promise with a handler is a `try`. It stays in its function, unless it returns early."""
    start, end = call.start, call.end
    taken = [_bound(p, ir.Operation(p.end, p.end, "caught", [])) for p in handling.parameters[:1]]
    handler = ir.Handler(handling.start, handling.end, [], [*taken, *handling.body])
    exits = [e for e in within(handling) if isinstance(e, ir.Exit) and e.kind == "return"]
    if exits not in ([], handling.body[-1:]):
        attempt = ir.Try(start, end, [ir.Exit(start, tried.end, "return", tried)], [handler], [])
        return ir.Call(start, end, ir.Function(start, end, "", [], [], [attempt]), [])
    given = handler.body.pop().children() if exits else ()
    instead = given[0] if given else ir.Literal(end, end, None)
    handler.body.append(
        ir.Bind(instead.start, handling.end, _scratch(call, instead.start), instead)
    )
    attempt = ir.Try(
        start, end, [ir.Bind(start, tried.end, _scratch(call, start), tried)], [handler], []
    )
    return ir.Logic(start, end, "or", [attempt, _scratch(call, end)])


def _scratch(owner: ir.Syntax, at: int) -> ir.Name:
    """A variable of the node's own. No name in the source has a negative number."""
    return ir.Name(at, at, f"<{owner.end}>", -owner.end)


def _comprehension(call: ir.Call, source: ir.Syntax, each: ir.Function) -> ir.Syntax | None:
    """Where the callback takes the member alone, and only gives a value."""
    start, end, name = call.start, call.end, ir.name_of(call)
    match each.parameters, each.body:
        case [member], [*unpacked, ir.Exit(kind="return", value=value)] if value and all(
            isinstance(statement, ir.Bind) for statement in unpacked
        ):
            body = [
                _bound(member, ir.Operation(source.start, source.end, "each", [source])),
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


def _bound(parameter: ir.Parameter, value: ir.Syntax) -> ir.Syntax:
    target = ir.Name(parameter.start, parameter.end, parameter.name, parameter.variable)
    return ir.Bind(parameter.start, parameter.end, target, value)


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
