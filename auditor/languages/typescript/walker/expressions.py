"""Expressions. A part that a syntax error left out is lowered as something unknown."""

from abc import abstractmethod
from collections.abc import Callable
from typing import get_args

from tree_sitter import Node

from auditor.languages.data.json import number
from auditor.languages.typescript.walker.comparisons import simplify_comparison
from auditor.languages.typescript.walker.literals import lower_number, lower_string
from auditor.languages.typescript.walker.scopes import Scope, Scopes, field, parts, span
from auditor.syntax import ir

_KEYWORDS = {"true": True, "false": False, "null": None, "undefined": None}
_RELATIONS: dict[str, ir.Relation] = {
    **{each: each for each in get_args(ir.Relation)},
    "===": "==",
    "!==": "!=",
}
_TRANSPARENT = (
    *("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"),
    *("instantiation_expression", "computed_property_name", "jsx_expression"),
)
_TYPES = {
    *("type_annotation", "type_arguments", "type_parameters", "ambient_declaration", "jsx_text"),
    *("interface_declaration", "type_alias_declaration", "function_signature", "hash_bang_line"),
}


class ExpressionWalker(Scopes):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.label = ""
        """The name or the key that the expression at hand is given."""
        self.lowerers: dict[str, Callable[[Node], ir.Syntax]] = {
            **dict.fromkeys(("identifier", "shorthand_property_identifier", "this"), self.name),
            **dict.fromkeys(_KEYWORDS, lambda n: ir.Literal(*span(n), _KEYWORDS[n.type])),
            **dict.fromkeys(_TRANSPARENT, self.first),
            **dict.fromkeys(("string", "template_string"), self._string),
            "type_assertion": lambda node: self.expression(parts(node)[-1]),
            "super": lambda node: ir.Operation(*span(node), "super", []),
            "number": lambda node: lower_number(self.text, *span(node)),
            "member_expression": self.member,
            "subscript_expression": self._subscript,
            "object": self._object,
            "array": lambda node: ir.Items(*span(node), self.each(node)),
            "spread_element": self._spread,
            "binary_expression": self._binary,
            "unary_expression": self._unary,
            "ternary_expression": self._ternary,
            "sequence_expression": self._sequence,
            "await_expression": self._await,
            "yield_expression": self._yield,
        }

    @abstractmethod
    def function(
        self, node: Node, name: str = "", *, holder: Scope | None = None
    ) -> ir.Function: ...

    @abstractmethod
    def statement(self, node: Node) -> list[ir.Syntax]: ...

    def expression(self, node: Node) -> ir.Syntax:
        if lower := self.lowerers.get(node.type):
            return lower(node)
        inner = () if node.type in _TYPES else parts(node)
        return ir.Other(*span(node), [each for part in inner for each in self.statement(part)])

    def part(self, node: Node, name: str) -> ir.Syntax:
        found = field(node, name)
        return self.expression(found) if found else _missing(node)

    def first(self, node: Node) -> ir.Syntax:
        found = parts(node)
        return self.expression(found[0]) if found else _missing(node)

    def value_of(self, node: Node, label: str, name: str = "value") -> ir.Syntax:
        outer, self.label = self.label, label or self.label
        lowered, self.label = self.part(node, name), outer
        return lowered

    def each(self, node: Node | None) -> list[ir.Syntax]:
        return list(map(self.expression, parts(node)))

    def name(self, node: Node) -> ir.Syntax:
        return self.read(self.spelling(node), *span(node))

    def key(self, owner: Node, name: str) -> ir.Syntax:
        """Quoted or not, it is the same text. A private name is that without its sign."""
        node = owner if "identifier" in owner.type else field(owner, name)
        if not node:
            return _missing(owner)
        if "identifier" in node.type:
            return ir.Literal(*span(node), self.spelling(node).removeprefix("#"))
        return self.expression(node)

    def member(self, node: Node) -> ir.Get:
        return ir.Get(*span(node), self.part(node, "object"), self.key(node, "property"), True)

    def _subscript(self, node: Node) -> ir.Syntax:
        """A key that is absent gives `undefined`, and throws nothing."""
        start, end = span(node)
        base, key = self.part(node, "object"), self.part(node, "index")
        is_index = isinstance(key, ir.Literal) and isinstance(key.value, int)
        return ir.Get(
            start, end, base, key, default=None if is_index else ir.Literal(end, end, None)
        )

    def _string(self, node: Node) -> ir.Syntax:
        holes = [
            ir.Operation(*span(each), "convert", [self.first(each)])
            for each in node.named_children
            if each.type == "template_substitution"
        ]
        return lower_string(self.text, *span(node), holes)

    def _object(self, node: Node) -> ir.Syntax:
        """Its methods know it as `this`, which is the constant that holds it if there is one."""
        start, end = span(node)
        with self.inner() as scope:
            record = ir.Record(start, end, [self._entry(each, scope) for each in parts(node)])
        if not scope.is_asked_for_this:
            return record
        if holder := _constant_holding(node):
            scope.this = self.spelling(holder)
            return record
        scope.this = name = f"<{start}>"
        variable = scope.variables[name] = next(self.numbers)
        return ir.Bind(start, end, ir.Name(start, start, name, variable), record)

    def _entry(self, node: Node, scope: Scope) -> ir.Syntax:
        if node.type not in ("pair", "method_definition", "shorthand_property_identifier"):
            return self.expression(node)
        key = self.key(node, "key" if node.type == "pair" else "name")
        name, written = str(getattr(key, "value", "")), field(node, "value") or node
        if written.type in ("method_definition", "function_expression"):
            value: ir.Syntax = self.function(written, holder=scope)
        else:
            value = self.value_of(node, name) if node.type == "pair" else self.name(node)
        if isinstance(value, ir.Function) and name.isidentifier():
            value.name, value.variable = name, next(self.numbers)
        return ir.Entry(*span(node), key, value)

    def _spread(self, node: Node) -> ir.Syntax:
        """`...(test && more)` adds nothing where the test fails."""
        (start, end), value = span(node), self.first(node)
        if isinstance(value, ir.Logic) and value.operator == "and":
            more = value.operands.pop()
            test = value if len(value.operands) > 1 else value.operands[0]
            value = ir.Branch(value.start, end, test, [more], [ir.Literal(end, end, None)], True)
        return ir.Spread(start, end, value)

    def _binary(self, node: Node) -> ir.Syntax:
        (start, end), sign = span(node), getattr(field(node, "operator"), "type", "")
        left, right = self.part(node, "left"), self.part(node, "right")
        if sign in ("&&", "||", "??"):
            both = ir.Logic(start, end, "and" if sign == "&&" else "or", [left, right])
            if isinstance(left, ir.Logic) and left.operator == both.operator:
                both.operands = [*left.operands, right]
            return both
        if sign in ("+", "-"):
            total = ir.Operation(start, end, "+" if sign == "+" else "-", [left, right])
            if isinstance(left, ir.Operation) and left.operator == sign:
                total.operands = left.operands
                total.operands.append(right)
            return total
        if sign == "instanceof":
            return ir.Operation(start, end, "instance-of", [left, right])
        if sign not in _RELATIONS:
            return ir.Other(start, end, [left, right])
        return simplify_comparison(ir.Compare(start, end, [_RELATIONS[sign]], [left, right]))

    def _unary(self, node: Node) -> ir.Syntax:
        (start, end), operand = span(node), self.part(node, "argument")
        match getattr(field(node, "operator"), "type", ""), operand:
            case "!", ir.Literal(value=0 | 1 as value):
                return ir.Literal(start, end, not value)
            case "!", _:
                return ir.Logic(start, end, "not", [operand])
            case "-", ir.Literal(value=int(value) | float(value)):
                return number(start, end, -value)
            case "-", _:
                return ir.Operation(start, end, "-", [ir.Literal(start, start, 0), operand])
            case "void", ir.Literal():
                return ir.Literal(start, end, None)
            case "void" | "+", _:
                return operand
            case "delete", _:
                return ir.Operation(start, end, "delete", [operand])
            case "typeof", _:
                return ir.Call(start, end, ir.Name(start, start, "typeof"), [operand])
        return ir.Other(start, end, [operand])

    def _ternary(self, node: Node) -> ir.Syntax:
        test, then, otherwise = (
            self.part(node, each) for each in ("condition", "consequence", "alternative")
        )
        return ir.Branch(*span(node), test, [then], [otherwise], True)

    def _sequence(self, node: Node) -> ir.Syntax:
        """A block has no value, so `block or last` is the last. `(0, m.f)(x)` is a plain call."""
        *before, last = parts(node)
        block = [each for part in before if part.type != "number" for each in self.statement(part)]
        if not block:
            return self.expression(last)
        effects = ir.Try(node.start_byte, last.start_byte, block, [], [])
        return ir.Logic(*span(node), "or", [effects, self.expression(last)])

    def _yield(self, node: Node) -> ir.Syntax:
        if self.scope.function.is_compiled_async:
            return self._await(node)
        return ir.Exit(*span(node), "yield", self.first(node) if parts(node) else None)

    def _await(self, node: Node) -> ir.Syntax:
        awaited = self.first(node)
        if isinstance(awaited, ir.Call):
            awaited.is_awaited = True
        return awaited


def _constant_holding(node: Node) -> Node | None:
    holder = node.parent
    while holder and holder.type in _TRANSPARENT:
        holder = holder.parent
    name = holder and holder.type == "variable_declarator" and field(holder, "name")
    return name if name and name.type == "identifier" else None


def _missing(owner: Node) -> ir.Syntax:
    return ir.Other(owner.end_byte, owner.end_byte, [])
