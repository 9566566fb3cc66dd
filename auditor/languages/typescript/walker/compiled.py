"""What a compiler makes of newer syntax, such as an enum or an async function, turned back."""

from collections.abc import Iterator

from tree_sitter import Node

from auditor.languages.typescript.walker.scopes import field, parts
from auditor.syntax import ir

_ASYNC_HELPERS = (b"__awaiter", b"__async")


def async_generator(statement: Node) -> Node | None:
    """Of `return __awaiter(this, void 0, void 0, function* () { ... })`, or of that call."""
    call = next(iter(parts(statement)), None) if statement.type == "return_statement" else statement
    if not call or call.type != "call_expression" or not (callee := field(call, "function")):
        return None
    given = [each for each in parts(field(call, "arguments")) if each.type == "generator_function"]
    return (
        given[0] if given and (callee.text or b"").rstrip(b")").endswith(_ASYNC_HELPERS) else None
    )


def without_helper(call: ir.Call) -> ir.Syntax | None:
    """What stands for a class's field or private method, on a target that has neither."""
    match ir.name_of(call), call.arguments:
        case ("__classPrivateFieldGet", [_, _, _, method]) | ("__privateMethod", [_, _, method]):
            return method
        case "__publicField", [owner, key, value]:
            return ir.Bind(
                call.start, call.end, ir.Get(call.start, key.end, owner, key, True), value
            )
    return None


def as_enum(call: ir.Syntax, numbers: Iterator[int]) -> ir.Class | None:
    """From a function that fills its one parameter. Its name is still to be given."""
    match call:
        case ir.Call(
            callee=ir.Function(parameters=[whole], body=body), arguments=[ir.Logic() | ir.Record()]
        ):
            stores = [each for each in body if not isinstance(each, ir.Exit)]
        case _:
            return None
    members = [found for each in stores if (found := _member(each, whole.name))]
    if not members or len(members) < len(stores):
        return None
    kind = ir.Class(call.start, call.end, "", [], [], [], is_enum=True, is_model=False)
    for key, value in members:
        name = str(key.value)
        target = ir.Name(key.start, key.end, name, kind.members.setdefault(name, next(numbers)))
        kind.body.append(ir.Bind(key.start, value.end, target, value))
    return kind


def enum_name(call: ir.Syntax) -> str:
    """From `(...)(E || (E = {}))`."""
    match call:
        case ir.Call(arguments=[ir.Logic(operands=[ir.Name(name=name), *_])]):
            return name
    return ""


def _member(store: ir.Syntax, whole: str) -> tuple[ir.Literal, ir.Syntax] | None:
    """Of `E[E["A"] = 1] = "A"`, `E["A"] = "a"` or `E.A = 1`."""
    match store:
        case ir.Bind(target=ir.Get(key=ir.Bind() as inner)):
            return _member(inner, whole)
        case ir.Bind(target=ir.Get(base=ir.Name(name=name), key=ir.Literal() as key), value=value):
            return (key, value) if value and name == whole else None
    return None
