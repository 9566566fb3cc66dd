"""What a compiler makes of an enum or a namespace: a function that fills its one parameter."""

from collections.abc import Iterator

from auditor.syntax import ir


def as_enum(call: ir.Syntax, numbers: Iterator[int]) -> ir.Class | None:
    """Its name is still to be given."""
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
