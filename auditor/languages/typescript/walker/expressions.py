"""Expressions. A part that a syntax error left out is lowered as something unknown."""

import re
from abc import abstractmethod
from collections.abc import Callable

from tree_sitter import Node

from auditor.languages.data.json import HOLE, holds_json, lower_text, number
from auditor.languages.typescript.walker.scopes import Scopes, field, parts, span
from auditor.syntax import ir

_KEYWORDS = {"true": True, "false": False, "null": None, "undefined": None}
_RELATIONS: dict[str, ir.Relation] = {
    **dict.fromkeys(("==", "==="), "=="),
    **dict.fromkeys(("!=", "!=="), "!="),
    **{"<": "<", "<=": "<=", ">": ">", ">=": ">=", "in": "in"},  # noqa: PIE800
}
_TRANSPARENT = (
    *("parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"),
    *("instantiation_expression", "computed_property_name", "jsx_expression"),
)
_TYPES = {
    *("type_annotation", "type_arguments", "type_parameters", "ambient_declaration", "jsx_text"),
    *("interface_declaration", "type_alias_declaration", "function_signature", "hash_bang_line"),
}
_PRIMITIVES = {"string": "str", "number": "int", "boolean": "bool"}
"""By the names that the graph has for them."""
_ESCAPE = re.compile(r"\\(?:u\{(0*\w{1,5})\}|u([\da-fA-F]{4})|x([\da-fA-F]{2})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}


class ExpressionWalker(Scopes):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.label = ""
        """The name or the key that the expression at hand is given."""
        self.lowerers: dict[str, Callable[[Node], ir.Syntax]] = {
            **dict.fromkeys(("identifier", "shorthand_property_identifier", "this"), self.name),
            **dict.fromkeys(_KEYWORDS, lambda n: ir.Literal(*span(n), _KEYWORDS[n.type])),
            **dict.fromkeys(_TRANSPARENT, lambda n: self.expression(next(iter(parts(n)), None))),
            **dict.fromkeys(("string", "template_string"), self._string),
            "type_assertion": lambda node: self.expression(parts(node)[-1]),
            "super": lambda node: ir.Operation(*span(node), "super", []),
            "number": self._number,
            "member_expression": self._member,
            "subscript_expression": self._subscript,
            "object": self._object,
            "array": lambda node: ir.Items(*span(node), self.each(node)),
            "spread_element": self._spread,
            "binary_expression": self._binary,
            "unary_expression": self._unary,
            "ternary_expression": self._ternary,
            "sequence_expression": self._sequence,
            "await_expression": self._await,
            "yield_expression": lambda n: ir.Exit(
                *span(n), "yield", next(iter(self.each(n)), None)
            ),
        }

    @abstractmethod
    def function(self, node: Node, name: str = "") -> ir.Function: ...

    @abstractmethod
    def statement(self, node: Node) -> list[ir.Syntax]: ...

    def expression(self, node: Node | None) -> ir.Syntax:
        if node is None:
            return ir.Other(0, 0, [])
        if lower := self.lowerers.get(node.type):
            return lower(node)
        inner = () if node.type in _TYPES else parts(node)
        return ir.Other(*span(node), [each for part in inner for each in self.statement(part)])

    def part(self, node: Node, name: str) -> ir.Syntax:
        found = field(node, name)
        return self.expression(found) if found else ir.Other(node.end_byte, node.end_byte, [])

    def labelled(self, label: str, node: Node | None) -> ir.Syntax:
        outer, self.label = self.label, label or self.label
        lowered, self.label = self.expression(node), outer
        return lowered

    def each(self, node: Node | None) -> list[ir.Syntax]:
        return list(map(self.expression, parts(node)))

    def name(self, node: Node) -> ir.Syntax:
        return self.read(self.spelling(node), *span(node))

    def key(self, node: Node | None) -> ir.Syntax:
        """Quoted or not, it is the same text. A private name is that without its sign."""
        if node and "identifier" in node.type:
            return ir.Literal(*span(node), self.spelling(node).removeprefix("#"))
        return self.expression(node)

    def _member(self, node: Node) -> ir.Syntax:
        return ir.Get(
            *span(node), self.part(node, "object"), self.key(field(node, "property")), True
        )

    def _subscript(self, node: Node) -> ir.Syntax:
        """A key that is absent gives `undefined`, and throws nothing."""
        start, end = span(node)
        base, key = self.part(node, "object"), self.part(node, "index")
        is_index = isinstance(key, ir.Literal) and isinstance(key.value, int)
        return ir.Get(
            start, end, base, key, default=None if is_index else ir.Literal(end, end, None)
        )

    def _number(self, node: Node) -> ir.Syntax:
        digits = self.spelling(node).replace("_", "").removesuffix("n")
        try:
            return number(*span(node), int(digits, 0) if digits[1:2] in "xXoObB" else float(digits))
        except ValueError:
            return ir.Other(*span(node), [])

    def _string(self, node: Node) -> ir.Syntax:
        start, end = span(node)
        pieces: list[ir.Syntax] = []
        at = start + 1
        for hole in (each for each in node.named_children if each.type == "template_substitution"):
            pieces += self._text(at, hole.start_byte)
            pieces.append(
                ir.Operation(*span(hole), "convert", self.each(hole) or [self.part(hole, "")])
            )
            at = hole.end_byte
        pieces += self._text(at, end - 1)
        holes = [each for each in pieces if not isinstance(each, ir.Literal)]
        text = "".join(str(each.value) if isinstance(each, ir.Literal) else HOLE for each in pieces)
        if not holes:
            return lower_text(text, self.text, start, end)
        if holds_json(text):
            pieces = [lower_text(text, self.text, start, end), *holes]
        return ir.Operation(start, end, "+", pieces)

    def _text(self, start: int, end: int) -> list[ir.Syntax]:
        text = _ESCAPE.sub(_unescaped, self.text[start:end]).encode(errors="replace").decode()
        return [ir.Literal(start, end, text)] if text else []

    def _object(self, node: Node) -> ir.Syntax:
        entries: list[ir.Syntax] = []
        for each in parts(node):
            if each.type == "pair":
                key = self.key(field(each, "key"))
                value = self.labelled(str(getattr(key, "value", "")), field(each, "value"))
            elif each.type == "method_definition":
                key, value = self.key(field(each, "name")), self.function(each)
            elif each.type == "shorthand_property_identifier":
                key, value = self.key(each), self.name(each)
            else:
                entries.append(self.expression(each))
                continue
            entries.append(ir.Entry(*span(each), key, value))
        return ir.Record(*span(node), entries)

    def _spread(self, node: Node) -> ir.Syntax:
        """`...(test && more)` adds nothing where the test fails."""
        (start, end), value = span(node), self.expression(next(iter(parts(node)), None))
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
        return _comparison(ir.Compare(start, end, [_RELATIONS[sign]], [left, right]))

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
        """Compilers write `(0, m.f)(x)` for `f(x)`."""
        *before, last = self.each(node)
        effects = [each for each in before if not isinstance(each, ir.Literal)]
        return ir.Operation(*span(node), "convert", [last, *effects]) if effects else last

    def _await(self, node: Node) -> ir.Syntax:
        awaited = self.expression(next(iter(parts(node)), None))
        if isinstance(awaited, ir.Call):
            awaited.is_awaited = True
        return awaited


def _comparison(test: ir.Compare) -> ir.Syntax:
    """With what `typeof` and `indexOf` are asked for."""
    start, end, [relation] = test.start, test.end, test.relations
    found: ir.Syntax
    match test.operands:
        case [
            ir.Call(callee=ir.Name(name="typeof"), arguments=[value]),
            ir.Literal(value=str(kind)),
        ]:
            if kind in _PRIMITIVES:
                kinds = ir.Name(end, end, _PRIMITIVES[kind])
                found = ir.Operation(start, end, "instance-of", [value, kinds])
            else:
                is_absence = (kind == "undefined") == (relation == "==")
                nothing = ir.Literal(end, end, None)
                return ir.Compare(start, end, ["==" if is_absence else "!="], [value, nothing])
            return found if relation == "==" else ir.Logic(start, end, "not", [found])
        case [
            ir.Call(callee=ir.Get(name="indexOf", base=whole), arguments=[member]),
            ir.Literal(value=edge),
        ]:
            if (relation, edge) in (("!=", -1), (">", -1), (">=", 0), ("==", -1), ("<", 0)):
                is_absent = relation in ("==", "<")
                return ir.Compare(start, end, ["not in" if is_absent else "in"], [member, whole])
    return test


def _unescaped(found: re.Match[str]) -> str:
    if found[4] is not None:
        return _ESCAPED.get(found[4], found[4])
    digits = found[1] or found[2] or found[3]
    return chr(int(digits, 16)) if re.fullmatch(r"[\da-fA-F]+", digits) else found[0]
