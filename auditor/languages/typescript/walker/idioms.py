"""The many spellings of one idea in JavaScript's library, each reduced to a single node."""

from auditor.languages.typescript.walker.compiled import without_helper
from auditor.languages.typescript.walker.containers import as_comprehension, as_entries
from auditor.languages.typescript.walker.promises import simplify_promise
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
            return ir.Record(start, end, as_entries(arguments))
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
            return ir.Record(start, end, as_entries(arguments))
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
        case "slice", [ir.Literal()] | [ir.Literal(), ir.Literal()]:
            return ir.Operation(start, end, "slice", [base, *call.arguments])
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
            return as_comprehension(call, base, each) or call
    return call


def _chained_posting(step: ir.Call, posting: ir.Syntax) -> ir.Call | None:
    """`post(url).set(name, value).send(body)` becomes `post(url, { headers, body })`."""
    if not isinstance(posting, ir.Call) or ir.name_of(posting) != "post":
        return None
    at, end = posting.end, step.end
    if len(posting.arguments) == 1:
        empty = ir.Entry(at, at, ir.Literal(at, at, "headers"), ir.Record(at, at, []))
        posting.arguments.append(ir.Record(at, at, [empty]))
    options = next((e.entries for e in posting.arguments[1:] if isinstance(e, ir.Record)), [])
    headers = next((getattr(e, "value", None) for e in options if ir.name_of(e) == "headers"), None)
    match ir.name_of(step), step.arguments, headers:
        case "set", [name, value], ir.Record(entries=entries):
            entries.append(ir.Entry(name.start, value.end, name, value))
        case "set", [several], ir.Record(entries=entries):
            entries.extend(as_entries([several]))
        case "send", [body], ir.Record():
            options.append(ir.Entry(at, end, ir.Literal(at, at, "body"), body))
        case _:
            return None
    posting.end = end
    return posting
