"""Schemas, as zod and its kin write them, become the models that they describe."""

from collections.abc import Iterator

from auditor.syntax import ir

_LIBRARIES = {"z", "zod", "v", "Schema", "S", "Type", "Joi", "yup"}
_BUILDERS = {"object", "looseObject", "strictObject", "extend", "safeExtend", "Struct"}
_LENIENT = {"optional", "nullish", "default", "catch", "prefault", "exactoptional", "optionalwith"}


def simplify_schema(call: ir.Call, label: str, numbers: Iterator[int]) -> ir.Syntax:
    """`label` is the name or the key that the schema is given."""
    match _plain_name(call), call.arguments:
        case "literal", [value] if _root(call) in _LIBRARIES or isinstance(call.callee, ir.Name):
            subject = ir.Other(value.start, value.start, [])
            return (
                ir.Compare(call.start, call.end, ["=="], [subject, value])
                if _is_number(value)
                else call
            )
        case name, [ir.Record(entries=entries) as shape, *rest] if _describes(name, entries):
            model = ir.Class(
                shape.start, shape.end, label, [], [ir.Name(call.start, call.start, "Schema")], []
            )
            for entry in entries:
                model.body.append(
                    _field(entry, model, next(numbers)) if isinstance(entry, ir.Entry) else entry
                )
            call.arguments = [model, *rest]
    return call


def _describes(builder: str, entries: list[ir.Syntax]) -> bool:
    values = [each.value for each in entries if isinstance(each, ir.Entry)]
    if any(isinstance(each, ir.Literal | ir.Function) for each in values):
        return False
    calls = [each for each in values if isinstance(each, ir.Call)]
    is_described = any(
        _root(each) in _LIBRARIES and isinstance(each.callee, ir.Get) for each in calls
    )
    return is_described or (builder in _BUILDERS and bool(values))


def _field(entry: ir.Entry, model: ir.Class, variable: int) -> ir.Syntax:
    """One that may be left out has a value."""
    key, name = entry.key, entry.name or ir.name_of(entry.key)
    is_lenient = any(_plain_name(each).lower() in _LENIENT for each in _calls(entry.value))
    default = ir.Literal(entry.end, entry.end, None) if is_lenient else None
    target = ir.Name(key.start, key.end, name, model.members.setdefault(name, variable))
    alias = None if entry.name.isidentifier() else key
    return ir.Bind(
        entry.start,
        entry.end,
        target,
        default,
        ir.Other(entry.value.start, entry.end, [entry.value]),
        alias,
    )


def _calls(node: ir.Syntax) -> Iterator[ir.Call]:
    """Those of a chain, the last first."""
    while isinstance(node, ir.Call | ir.Get):
        if isinstance(node, ir.Call):
            yield node
        node = node.callee if isinstance(node, ir.Call) else node.base


def _root(call: ir.Call) -> str:
    *_, first = _calls(call)
    return _plain_name(getattr(first.callee, "base", first.callee))


def _plain_name(node: ir.Syntax) -> str:
    """Bundlers number the names that clash."""
    return ir.name_of(node).rstrip("$0123456789")


def _is_number(node: ir.Syntax) -> bool:
    return isinstance(node, ir.Literal) and type(node.value) is int
