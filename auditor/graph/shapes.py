"""Which keys a hand-built record has by the time it is used."""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import replace

from auditor.graph.calls import call_taking, callee_of
from auditor.graph.memo import memoized
from auditor.graph.resolver import Namespace, is_written
from auditor.graph.values import Evaluator, returns
from auditor.syntax import ir


class Shape(Struct, frozen=True):
    entries: Mapping[str, tuple[ir.Syntax, ir.Syntax]] = {}
    """The key and the value of each entry that it may have."""
    is_closed: bool = True
    """No key of it is unknown."""
    is_shared: bool = False
    """Other code gets hold of it, or of a part, and may add to it."""

    def value(self, key: str) -> ir.Syntax | None:
        return self.entries[key][1] if key in self.entries else None

    @staticmethod
    def union(parts: Iterable["Shape"]) -> "Shape":
        parts = list(parts)
        return Shape(
            {key: entry for part in parts for key, entry in part.entries.items()},
            all(part.is_closed for part in parts),
            any(part.is_shared for part in parts),
        )


OPEN = Shape(is_closed=False)


class Shapes:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._resolver = evaluator.resolver

    def inner(self, outer: Shape, key: str) -> Shape:
        """The record under the key; an absent one is empty."""
        value = outer.value(key)
        found = self.of(value) if value else Shape(is_closed=outer.is_closed)
        return replace(found, is_shared=found.is_shared or outer.is_shared)

    @memoized(OPEN)
    def of(self, node: ir.Syntax) -> Shape:
        match node:
            case ir.Record(entries=parts) | ir.Operation(operator="|", operands=parts):
                return Shape.union(map(self.of, parts))
            case ir.Entry(key=key, value=value):
                return self._entry(key, value)
            case ir.Spread(value=inner) | ir.Embedded(documents=[inner]):
                return self.of(inner)
            case ir.Operation(operator="serialize" | "convert", operands=[inner, *_]):
                return self.of(inner)
            case ir.Literal(value=None):
                return Shape()
            case ir.Call() if function := callee_of(node, self._resolver):
                returned = returns(function)
                return Shape.union(map(self.of, returned)) if returned else OPEN
        match self._resolver.definitions(node):
            case [ir.Bind() as bind] if bind.value:
                others = (each for each in self._resolver.references(bind) if each is not node)
                return Shape.union([self.of(bind.value), *map(self._change, others)])
        return OPEN

    def _entry(self, key: ir.Syntax, value: ir.Syntax) -> Shape:
        text = self._evaluator.text(key)
        return Shape({text: (key, value)}) if text else OPEN

    def _change(self, reference: ir.Syntax) -> Shape:
        """What one use of a record's name does to the record."""
        match parent := reference.parent:
            case ir.Get(parent=ir.Bind(value=value)) if value and is_written(parent):
                is_nested = isinstance(
                    parent.parent and parent.parent.parent, ir.Get | ir.Operation
                )
                return OPEN if is_nested else self._entry(parent.key, value)
            case ir.Get(parent=ir.Operation(operator="delete")):
                return OPEN
            case ir.Get():
                return Shape(is_shared=True)
            case ir.Operation(operator="merge", operands=[target, added]) if target is reference:
                return self.of(added)
        call = call_taking(reference)
        callees = self._resolver.definitions(call.callee) if call else ()
        return Shape(is_shared=bool(call) and not any(isinstance(c, Namespace) for c in callees))
