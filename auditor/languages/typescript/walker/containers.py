"""Lists and records that the library builds from others."""

from auditor.languages.typescript.walker.scopes import bound
from auditor.syntax import ir

_QUANTIFIERS: dict[str, ir.Operator] = {"some": "any", "every": "all"}


def as_comprehension(call: ir.Call, source: ir.Syntax, each: ir.Function) -> ir.Syntax | None:
    """Where the callback takes the member alone, and only gives a value."""
    start, end, name = call.start, call.end, ir.name_of(call)
    match each.parameters, each.body:
        case [member], [*unpacked, ir.Exit(kind="return", value=value)] if value:
            taken = bound(member, ir.Operation(source.start, source.end, "each", [source]))
        case _:
            return None
    if not all(isinstance(statement, ir.Bind) for statement in unpacked):
        return None
    loop = ir.Loop(start, end, [taken, *unpacked, value], is_expression=True)
    if name in _QUANTIFIERS:
        return ir.Operation(start, end, _QUANTIFIERS[name], [loop], name)
    if name in ("filter", "find"):
        loop.body.append(ir.Name(end, end, member.name, member.variable))
    return ir.Call(start, end, ir.Name(start, start, name), [loop]) if name == "find" else loop


def as_entries(sources: list[ir.Syntax]) -> list[ir.Syntax]:
    """Of the record that is made from other records, or from lists of pairs."""
    return [entry for each in sources for entry in _entries(each)]


def _entries(source: ir.Syntax) -> list[ir.Syntax]:
    match source:
        case ir.Record(entries=entries):
            return entries
        case ir.Loop(body=[*_, row]) if entry := _as_entry(row):
            source.body[-1] = entry
        case ir.Items(items=[_, *_] as rows) if all(found := list(map(_as_entry, rows))):
            return list(filter(None, found))
    return [ir.Spread(source.start, source.end, source)]


def _as_entry(row: ir.Syntax) -> ir.Syntax | None:
    match row:
        case ir.Items(items=[key, value]):
            return ir.Entry(row.start, row.end, key, value)
    return None
