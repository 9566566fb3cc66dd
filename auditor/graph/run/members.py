"""Collections: what they hold, and which of that an operation takes."""

from collections.abc import Iterator

from auditor.graph.guards import ALWAYS
from auditor.graph.run.calls import Calls
from auditor.graph.run.records import Entry
from auditor.graph.run.state import Options
from auditor.graph.values import (
    Closure,
    Constant,
    Event,
    Items,
    Record,
    Symbol,
    Value,
)
from auditor.syntax import ir

_MOST_MEMBERS = 300


class Members(Calls):
    def members(self, whole: Value) -> Options | None:
        """What a loop over it goes through, where all of that is known."""
        match whole := self.glance(whole):
            case Items(is_open=False):
                return whole.members
            case Record(kind=None) if not (shape := self.shape(whole)).openings:
                return [(each.guard, each.key) for each in _in_order(shape.entries)]
            case Closure(node=ir.Class(is_enum=True, body=body)):
                fields = (each for each in body if isinstance(each, ir.Bind) and each.value)
                values = (self.defined(each, Symbol(each)) for each in fields)
                return [(ALWAYS, each) for each in values if each]
        return None

    def member_of(self, whole: Value, node: ir.Syntax) -> Value:
        known = self.members(whole)
        members = known or (whole.members if isinstance(whole, Items) else [])
        values = [each for _, each in members]
        other = [] if known else [Symbol(node, base=whole, is_marked=whole.is_marked)]
        return self.one_of(node, values + other)

    def _items(self, node: ir.Items) -> Items:
        found = Items(node, [])
        for part in node.items:
            if isinstance(part, ir.Spread):
                self._extend(found, self.evaluate(part.value))
            else:
                found.members.append((ALWAYS, self.evaluate(part)))
        if node.is_sorted:
            found.members = self._sorted(found.members) or found.members
        found.is_marked |= any(each.is_marked for _, each in found.members)
        return found

    def _sorted(self, members: Options) -> Options:
        """Empty unless all are known texts."""
        known = [(guard, self.glance(each)) for guard, each in members]
        texts = {each: getattr(each, "value", None) for _, each in known}
        is_known = all(isinstance(each, str) for each in texts.values())
        return sorted(known, key=lambda pair: str(texts[pair[1]])) if is_known else []

    def _extend(self, items: Items, more: Value) -> None:
        known = self.members(more)
        if known is None or len(items.members) + len(known) > _MOST_MEMBERS:
            items.is_open = True
            known = [(ALWAYS, Symbol(items.node, base=more, is_marked=more.is_marked))]
        items.members += known

    def _view(self, node: ir.Operation, whole: Value) -> Items:
        rows: Options = [
            (each.guard, each.value if node.operator == "values" else
             Items(node, [(ALWAYS, each.key), (ALWAYS, each.value)]))
            for each in _in_order(self.shape(whole).entries)
        ]  # fmt: skip
        return Items(node, rows, is_marked=whole.is_marked)

    def _sliced(self, whole: Value, bounds: list[Value], node: ir.Syntax) -> Value | None:
        numbers = [getattr(each, "value", None) for each in bounds]
        if not all(isinstance(each, int | None) for each in numbers) or numbers[2:] == [0]:
            return None
        part = slice(*numbers) if numbers[1:] else slice(numbers[0], None)
        match self.glance(whole):
            case Constant(value=str(text)):
                return self.constant(node, text[part])
            case Items(is_open=False, members=members) if all(g == ALWAYS for g, _ in members):
                is_marked = any(each.is_marked for _, each in members[part])
                return Items(node, members[part], is_marked=is_marked)
        return None

    def _picked(self, call: Event) -> Value | None:
        """The first, least or greatest of known members, or else the default."""
        pick = self.library.choosing[ir.name_of(call.node)]
        if call.named:  # such as another order
            return None
        if pick != "first" and len(call.arguments) == 2:
            one, other = map(self.glance, call.arguments)
            if not any(isinstance(getattr(each, "value", None), str) for each in (one, other)):
                return None
            is_taken = self.compare(one, "<=" if pick == "least" else ">=", other, call.node)
            return self.choose(call.node, [(is_taken, one), (-is_taken, other)])
        if not call.arguments or (members := self.members(call.arguments[0])) is None:
            return None
        if pick != "first":
            if not (ordered := self._sorted(members)):
                return self.member_of(call.arguments[0], call.node) if members else None
            members = ordered[::-1] if pick == "greatest" else ordered
        default = call.arguments[1:] or [Constant(call.node, None)]
        options, rest = [], ALWAYS
        for guard, each in (*members, (ALWAYS, default[0])):
            options.append((self.both(rest, guard), each))
            rest = self.both(rest, -guard)
        return self.choose(call.node, options)


def _in_order(entries: dict[object, list[Entry]]) -> Iterator[Entry]:
    return (each for found in reversed(entries.values()) for each in found)
