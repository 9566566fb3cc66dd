"""Looking back: the constant values that an expression may have."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from msgspec import Struct

from auditor.graph.memo import memoized
from auditor.graph.resolver import Definition, Namespace, Resolver
from auditor.syntax import ir
from auditor.workspace.module import within

_MOST_VALUES = 256
_LONGEST_TEXT = 2000
_MOST_ALIASES = 8


class Outside(Struct, frozen=True):
    """The constants that the project may import from packages that we cannot read."""

    packages: Sequence[str]
    constants: Mapping[str, int | str | tuple[str, ...]]

    def values(self, symbol: Namespace) -> tuple[ir.Scalar, ...]:
        value = self.constants.get(symbol.name, ()) if symbol.is_outside_in(self.packages) else ()
        return value if isinstance(value, tuple) else (value,)


class Values(Struct, frozen=True):
    """An expression's possible values; for a collection, its members."""

    known: tuple[ir.Scalar, ...] = ()
    is_complete: bool = False

    @staticmethod
    def union(parts: Iterable["Values"]) -> "Values":
        parts = list(parts)
        known = dict.fromkeys(value for part in parts for value in part.known)
        is_complete = all(part.is_complete for part in parts) and len(known) <= _MOST_VALUES
        return Values(tuple(islice(known, _MOST_VALUES)), is_complete)


UNKNOWN = Values()


class Evaluator:
    def __init__(self, resolver: Resolver, outside: Outside) -> None:
        self.resolver = resolver
        self._outside = outside

    def value(self, node: ir.Syntax | None) -> ir.Scalar:
        """The one value that the expression must have, else None."""
        found = self.values(node) if node else UNKNOWN
        return found.known[0] if found.is_complete and len(found.known) == 1 else None

    def text(self, node: ir.Syntax | None) -> str:
        value = self.value(node)
        return value if isinstance(value, str) else ""

    def behind(self, node: ir.Syntax) -> ir.Syntax:
        """The expression that a name stands for, where it has just one; else the node itself."""
        for _ in range(_MOST_ALIASES):
            match self.resolver.definitions(node):
                case [ir.Bind(value=value)] if value:
                    node = value
                case _:
                    break
        return node

    @memoized(UNKNOWN)
    def values(self, node: ir.Syntax) -> Values:
        match node:
            case ir.Literal(value=value):
                return Values((value,), True)
            case ir.Operation(operator="+" | "-", operands=operands):
                return self._arithmetic(node, [self.values(each) for each in operands])
            case ir.Operation(operator="range", operands=[low, high]):
                first, last = self.value(low), self.value(high)
                if isinstance(first, int) and isinstance(last, int) and last - first < _MOST_VALUES:
                    return Values(tuple(range(first, last)), True)
            case ir.Record(entries=entries):
                keys = (each.key if isinstance(each, ir.Entry) else each for each in entries)
                return Values.union(map(self.values, keys))
            case ir.Name() | ir.Get(is_attribute=True) if found := self.resolver.definitions(node):
                if not is_enum_value(node):
                    return Values.union(map(self._defined, found))
            case ir.Get(is_attribute=False) if entries := self._looked_up(node):
                return Values.union(map(self.values, entries))
            case ir.Call(callee=callee) if found := self.resolver.definitions(callee):
                return Values.union(self._returned(each) for each in found)
        parts = alternatives(node)
        return Values.union(map(self.values, parts)) if parts or is_empty(node) else UNKNOWN

    def _defined(self, definition: Definition) -> Values:
        match definition:
            case Namespace() if known := self._outside.values(definition):
                return Values(known, True)
            case ir.Bind(value=value, annotation=annotation) if source := value or annotation:
                return self.values(source)
            case ir.Class(body=body) if is_enum(definition):
                return Values.union(self.values(each) for each in body if isinstance(each, ir.Bind))
            case ir.Parameter(value=default) if default:
                return Values(self.values(default).known)
        return UNKNOWN

    def _looked_up(self, read: ir.Get) -> list[ir.Syntax]:
        """What a constant table holds under the key."""
        is_constant = ir.name_of(read.base).isupper()
        key = self.value(read.key) if is_constant else None
        match self.behind(read.base) if isinstance(key, int) else None:
            case ir.Items(items=items) if not any(isinstance(each, ir.Spread) for each in items):
                return items[key:][:1] if isinstance(key, int) else []
        return [
            entry.value
            for table in (self.resolver.definitions(read.base) if key is not None else ())
            if isinstance(table, ir.Bind) and isinstance(table.value, ir.Record)
            for entry in table.value.entries
            if isinstance(entry, ir.Entry) and self.value(entry.key) == key
        ]

    def _returned(self, callee: Definition) -> Values:
        """Only of a function that is one `return`: a constant in another form."""
        match callee:
            case ir.Function(body=[ir.Exit(kind="return", value=value)]) if value:
                return self.values(value)
        return UNKNOWN

    def _arithmetic(self, node: ir.Operation, parts: list[Values]) -> Values:
        if any(self.is_collection(each) for each in node.operands):
            return Values.union(parts) if node.operator == "+" else UNKNOWN
        if not all(part.is_complete and len(part.known) == 1 for part in parts):
            return UNKNOWN
        terms = [part.known[0] for part in parts]
        numbers = [term for term in terms if isinstance(term, int)]
        if len(numbers) == len(terms) and not _is_formatted(node):
            first, rest = numbers[0], sum(numbers[1:])
            total = first + rest if node.operator == "+" else first - rest
            return Values((total,), True) if abs(total) < 2**63 else UNKNOWN
        text = "".join(map(str, terms))
        return (
            Values((text,), True) if node.operator == "+" and len(text) < _LONGEST_TEXT else UNKNOWN
        )

    @memoized(False)
    def is_collection(self, node: ir.Syntax) -> bool:
        if isinstance(node, ir.Operation) and node.operator == "+":
            return any(map(self.is_collection, node.operands))
        return isinstance(node, ir.Items) or any(
            isinstance(each, ir.Bind) and each.value and self.is_collection(each.value)
            for each in self.resolver.definitions(node)
        )


def alternatives(node: ir.Syntax) -> Sequence[ir.Syntax]:
    """The parts whose values pass unchanged into the expression's own."""
    match node:
        case ir.Items(items=parts) | ir.Logic(operator="or", operands=parts):
            return parts
        case ir.Operation(operator="convert" | "each" | "one-of" | "|", operands=parts):
            return parts
        case ir.Branch(is_expression=True):
            return [*node.then, *node.otherwise]
        case ir.Spread(value=value) | ir.Bind(value=value) if value:
            return [value]
        case ir.Get(base=base) if is_enum_value(node) or _is_position(node):
            return [base]
        case ir.Call(callee=ir.Name(name="max" | "min"), arguments=parts):
            return parts
    return ()


def is_enum(definition: ir.Class) -> bool:
    return any(ir.name_of(base).endswith("Enum") for base in definition.bases)


def is_enum_value(node: ir.Syntax) -> bool:
    return (
        isinstance(node, ir.Get)
        and node.is_attribute
        and node.name == "value"
        and isinstance(node.base, ir.Get | ir.Name)
        and ir.name_of(node.base)[:1].isupper()
    )


def is_empty(node: ir.Syntax) -> bool:
    return isinstance(node, ir.Items) and not node.items


def returns(function: ir.Function) -> list[ir.Syntax]:
    exits = (node for node in within(function) if isinstance(node, ir.Exit))
    return [node.value for node in exits if node.value and node.kind in ("return", "yield")]


def _is_position(node: ir.Get) -> bool:
    """`VERSIONS[0]`, but not a part of an unpacked result, whose parts are unlike each other."""
    is_index = isinstance(node.key, ir.Literal) and isinstance(node.key.value, int)
    return is_index and ir.name_of(node.base).isupper()


def _is_formatted(node: ir.Operation) -> bool:
    return all(
        isinstance(each, ir.Operation) and each.operator == "convert" for each in node.operands
    )
