"""Python's many spellings of one idea, each reduced to a single node."""

from auditor.syntax import ir

_COLLECTIONS = {"list", "tuple", "sorted", "set", "frozenset"}
_FUNCTIONS: dict[str, ir.Operator] = {
    **dict.fromkeys(("int", "str", "bytes", "bool", "MappingProxyType"), "convert"),
    **dict.fromkeys(("copy", "deepcopy", "asdict"), "copy"),
    "any": "any",
    "all": "all",
}
_METHODS: dict[str, ir.Operator] = {
    **dict.fromkeys(("encode", "decode", "lower", "casefold", "strip", "keys"), "convert"),
    **dict.fromkeys(("copy", "model_dump", "_asdict"), "copy"),
    "model_dump_json": "serialize",
    "items": "pairs",
    "values": "values",
}
# Each gives the value of its first argument, sooner or later.
_WAITING = {"wait_for", "shield", "create_task", "ensure_future", "enter_async_context"}
# Each calls the argument at that position with those that follow it.
_CALLING = {"to_thread": 0, "run_sync": 0, "start_soon": 0, "run_in_executor": 1}
_IMPORTING = {"importorskip", "import_module"}
_ASSERTED_RELATIONS: dict[str, ir.Relation] = {
    "assertEqual": "==",
    "assertDictEqual": "==",
    "assertListEqual": "==",
    "assertTupleEqual": "==",
    "assertSetEqual": "==",
    "assertSequenceEqual": "==",
    "assertCountEqual": "==",
    "assertIs": "==",
    "assertNotEqual": "!=",
    "assertIsNot": "!=",
    "assertIn": "in",
    "assertNotIn": "not in",
    "assertLess": "<",
    "assertLessEqual": "<=",
    "assertGreater": ">",
    "assertGreaterEqual": ">=",
}
_EXPECTING_FAILURE = {"raises", "assertRaises", "assertRaisesRegex"}


def simplify_call(call: ir.Call) -> ir.Syntax:
    start, end, name, arguments = call.start, call.end, ir.name_of(call.callee), call.arguments
    if name.startswith("assert"):
        return _assertion(call, name)
    match call.callee, arguments:
        case (
            (ir.Name(name="exit") | ir.Get(base=ir.Name(name="sys" | "os"), name="exit" | "_exit")),
            _,
        ):
            return ir.Exit(
                start,
                end,
                "raise",
                ir.Call(start, end, ir.Name(start, start, "SystemExit"), arguments),
            )
        case ir.Name(name="dict" | "OrderedDict"), _:
            entries = [entry for argument in arguments for entry in _as_entries(argument)]
            return ir.Record(start, end, entries)
        case ir.Name(name="super"), _:
            return ir.Operation(start, end, "super", arguments)
        case _, [_, *_] if name == "partial":
            bound = ir.Call(start, end, arguments[0], arguments[1:])
            return ir.Operation(start, end, "partial", [bound])
        case _ if name in _CALLING and len(arguments) > (at := _CALLING[name]):
            return ir.Call(start, end, arguments[at], arguments[at + 1 :])
        case _, [ir.Call() as awaited, *options] if name in _WAITING or _is_in(call, "asyncio.run"):
            awaited.is_awaited = True
            return _with_remainder(ir.Operation(start, end, "convert", [awaited], name), options)
        case _ if _is_in(call, "asyncio.gather") and ir.Entry not in map(type, arguments):
            return ir.Items(start, end, arguments)
        case _, [ir.Literal(value=str(module)), *_] if name in _IMPORTING and module[:1] != ".":
            return ir.Import(start, end, "", module)
        case ir.Get(base=base), _ if name in _METHODS and (name[:5] == "model" or not arguments):
            made = ir.Operation(start, end, _METHODS[name], [base], name)
            return _with_remainder(made, arguments)
        case _, [value, *options] if name == "dumps":
            encoded = ir.Operation(start, end, "serialize", [value])
            return _with_remainder(encoded, options)
        case ir.Get(base=base), _ if name == "update":
            written = ir.Record(start, end, [e for each in arguments for e in _as_entries(each)])
            return ir.Operation(start, end, "merge", [base, written])
        case _ if any(isinstance(argument, ir.Entry | ir.Spread) for argument in arguments):
            return call
        case ir.Get(base=base), _:
            return _method(call, base, name)
    return _function(call, name)


def _method(call: ir.Call, base: ir.Syntax, name: str) -> ir.Syntax:
    start, end = call.start, call.end
    match name, call.arguments:
        case "get" | "pop", [key, *default] if len(default) < 2:
            absent = default[0] if default else ir.Literal(end, end, None)
            read = ir.Get(start, end, base, key, default=absent)
            return read if name == "get" else ir.Operation(start, end, "delete", [read])
        case "setdefault" | "add_header" | "putheader", [key, value]:
            slot = ir.Get(start, key.end, base, key)
            return ir.Bind(start, end, slot, value, if_absent=name == "setdefault")
        case "extend", [added] if isinstance(base, ir.Name):
            return ir.Operation(start, end, "merge", [base, added])
        case "append", [added] if isinstance(base, ir.Name):
            return ir.Operation(
                start, end, "merge", [base, ir.Items(added.start, added.end, [added])]
            )
        case "startswith", [prefix]:
            return ir.Compare(start, end, ["starts with"], [base, prefix])
        case _, [ir.Literal(value=str())] if _METHODS.get(name) == "convert":
            return ir.Operation(start, end, "convert", [base], name)
        case "cast" | "copy" | "deepcopy" | "asdict", _:
            return _function(call, name)
    return call


def _function(call: ir.Call, name: str) -> ir.Syntax:
    start, end = call.start, call.end
    match name, call.arguments:
        case "getattr", [base, key, *default]:
            return ir.Get(start, end, base, key, True, default[0] if default else None)
        case "cast", [_, value]:
            return value
        case "range", [_, _, *_]:
            return ir.Operation(start, end, "range", call.arguments)
        case "reversed", [value]:
            bounds = (ir.Literal(end, end, each) for each in (None, None, -1))
            return ir.Operation(start, end, "slice", [value, *bounds])
        case "isinstance", [_, _]:
            return ir.Operation(start, end, "instance-of", call.arguments)
        case "hasattr", [base, key]:
            return ir.Compare(start, end, ["in"], [key, base], True)
        case _, [value] if name in _FUNCTIONS:
            return ir.Operation(start, end, _FUNCTIONS[name], [value], name)
        case _, [ir.Items(items=items)] if name in _COLLECTIONS:
            return ir.Items(start, end, items, name == "sorted")
        case _, [value] if name in _COLLECTIONS:
            return ir.Items(start, end, [ir.Spread(start, end, value)], name == "sorted")
    return call


def _assertion(call: ir.Call, name: str) -> ir.Syntax:
    start, end = call.start, call.end
    match call.arguments:
        case [left, right, *explanation] if name in _ASSERTED_RELATIONS:
            test = ir.Compare(start, end, [_ASSERTED_RELATIONS[name]], [left, right])
            return ir.Assert(start, end, test, explanation)
        case [value, *explanation] if name == "assertTrue":
            return ir.Assert(start, end, value, explanation)
        case [value, *explanation] if name == "assertFalse":
            return ir.Assert(start, end, ir.Logic(start, end, "not", [value]), explanation)
    return call if name in _EXPECTING_FAILURE else ir.Assert(start, end, call, [])


def _is_in(call: ir.Call, dotted: str) -> bool:
    return f"{ir.name_of(getattr(call.callee, 'base', None))}.{ir.name_of(call)}" == dotted


def _as_entries(argument: ir.Syntax) -> list[ir.Syntax]:
    """What `dict` makes of an argument."""
    if isinstance(argument, ir.Entry | ir.Spread):
        return [argument]
    rows = argument.items if isinstance(argument, ir.Items) else []
    pairs = [each for each in rows if isinstance(each, ir.Items) and len(each.items) == 2]
    if rows and pairs == rows:
        return [ir.Entry(each.start, each.end, each.items[0], each.items[1]) for each in pairs]
    return [ir.Spread(argument.start, argument.end, argument)]


def _with_remainder(node: ir.Operation, options: list[ir.Syntax]) -> ir.Operation:
    if options:
        node.operands.append(ir.Other(options[0].start, options[-1].end, options))
    return node


def guard_with(manager: ir.Syntax, body: list[ir.Syntax], end: int) -> list[ir.Syntax]:
    """A `with` block is its body, unless the context manager catches errors."""
    call = manager.value if isinstance(manager, ir.Bind) else manager
    name = ir.name_of(call)
    if isinstance(call, ir.Call) and (name == "suppress" or name in _EXPECTING_FAILURE):
        caught: list[ir.Syntax] = [
            ir.Name(kind.start, kind.end, ir.name_of(kind))
            for kind in call.arguments
            if isinstance(kind, ir.Name | ir.Get)
        ]
        handler = ir.Handler(manager.start, manager.end, caught, [])
        return [manager, ir.Try(manager.end, end, body, [handler], [], [], name != "suppress")]
    return [manager, *body]


def assign(target: ir.Syntax, value: ir.Syntax, start: int, end: int) -> list[ir.Syntax]:
    """Unpacking becomes one plain binding for each name."""
    if not isinstance(target, ir.Items):
        return [ir.Bind(start, end, target, value)]
    if (
        isinstance(value, ir.Items)
        and len(value.items) == len(target.items)
        and not any(isinstance(part, ir.Spread) for part in (*target.items, *value.items))
    ):
        pairs = zip(target.items, value.items, strict=True)
        return [bind for name, part in pairs for bind in assign(name, part, start, end)]
    whole = f"<{target.start}>"
    size = 0 if any(isinstance(each, ir.Spread) for each in target.items) else len(target.items)
    binds: list[ir.Syntax] = [ir.Bind(start, end, ir.Name(start, start, whole), value, size=size)]
    for index, name in enumerate(target.items):
        part = ir.Get(end, end, ir.Name(end, end, whole), ir.Literal(end, end, index))
        binds += assign(name.value if isinstance(name, ir.Spread) else name, part, start, end)
    return binds
