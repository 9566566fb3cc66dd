import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import libcst as cst

from auditor.languages.data.json import HOLE, holds_json, lower_text, number
from auditor.languages.python.walker.cursor import Cursor
from auditor.languages.python.walker.idioms import assign, simplify_call
from auditor.syntax import ir

_KEYWORDS = {"True": True, "False": False, "None": None}
_ARITHMETIC: dict[type, ir.Operator] = {
    cst.Add: "+",
    cst.AddAssign: "+",
    cst.Subtract: "-",
    cst.SubtractAssign: "-",
    cst.BitOr: "|",
}
_RELATIONS: dict[type, ir.Relation] = {
    cst.Equal: "==",
    cst.Is: "==",
    cst.NotEqual: "!=",
    cst.IsNot: "!=",
    cst.LessThan: "<",
    cst.LessThanEqual: "<=",
    cst.GreaterThan: ">",
    cst.GreaterThanEqual: ">=",
    cst.In: "in",
    cst.NotIn: "not in",
}
_QUOTED_TYPE = re.compile(r"[A-Za-z_][\w.,|\[\] ]{0,200}")
_Interpolated = cst.FormattedString | cst.TemplatedString


class ExpressionWalker(Cursor):
    """Lowers expressions. Each method takes its node's tokens in source order."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._in_annotation = False
        self._lowerers: dict[type, Callable[[Any], ir.Syntax]] = {
            cst.Name: self._name,
            cst.Attribute: self._attribute,
            cst.Subscript: self._subscript,
            cst.Call: self._call,
            cst.Integer: self._number,
            cst.Float: self._number,
            cst.Imaginary: self._number,
            cst.SimpleString: self._plain_string,
            cst.ConcatenatedString: self._string,
            cst.FormattedString: self._string,
            cst.TemplatedString: self._string,
            cst.Dict: self._dict,
            cst.List: self._items,
            cst.Set: self._items,
            cst.Tuple: self._items,
            cst.StarredElement: self._starred,
            cst.ListComp: self._comprehension,
            cst.SetComp: self._comprehension,
            cst.DictComp: self._comprehension,
            cst.GeneratorExp: self._comprehension,
            cst.Comparison: self._comparison,
            cst.BooleanOperation: self._boolean,
            cst.BinaryOperation: self._binary,
            cst.UnaryOperation: self._unary,
            cst.IfExp: self._conditional,
            cst.NamedExpr: self._named,
            cst.Lambda: self._lambda,
            cst.Await: self._await,
            cst.Yield: self._yield,
        }

    def expression(self, node: cst.BaseExpression) -> ir.Syntax:
        lower = self._lowerers.get(type(node), self.other)
        if not node.lpar:
            return lower(node)
        opened = [self.take("(") for _ in node.lpar]
        lowered = lower(node)
        closed = [self.take(")") for _ in node.rpar]
        if isinstance(node, cst.Tuple):
            lowered.start, lowered.end = opened[-1], closed[0] + 1
        return lowered

    def optional(self, node: cst.BaseExpression | None) -> ir.Syntax | None:
        return self.expression(node) if node else None

    def other(self, node: cst.CSTNode) -> ir.Syntax:
        parts = list(self._expressions_in(node))
        return ir.Other(parts[0].start if parts else self.at, self.at, parts)

    def _expressions_in(self, node: cst.CSTNode) -> Iterator[ir.Syntax]:
        for child in node.children:
            if isinstance(child, cst.BaseExpression):
                yield self.expression(child)
            else:
                yield from self._expressions_in(child)

    def identifier(self, node: cst.Name) -> ir.Name:
        start = self.take_word(node.value)
        return ir.Name(start, self.at, unicodedata.normalize("NFKC", node.value))

    def key(self, node: cst.Name) -> ir.Literal:
        name = self.identifier(node)
        return ir.Literal(name.start, name.end, name.name)

    def annotation(self, node: cst.Annotation | None) -> ir.Syntax | None:
        self._in_annotation = True
        lowered = self.optional(node.annotation if node else None)
        self._in_annotation = False
        return lowered

    def arguments(self, nodes: Sequence[cst.Arg]) -> list[ir.Syntax]:
        lowered: list[ir.Syntax] = []
        for node in nodes:
            key = node.keyword and self.key(node.keyword)
            value = self.expression(node.value)
            if key:
                value = ir.Entry(key.start, value.end, key, value, True)
            lowered.append(ir.Spread(value.start, value.end, value) if node.star else value)
        return lowered

    def parameters(self, node: cst.Parameters, *, is_method: bool = False) -> list[ir.Parameter]:
        star = (*node.posonly_params, *node.params, node.star_arg)
        lowered: list[ir.Parameter] = []
        for each in (*star, *node.kwonly_params, node.star_kwarg):
            if isinstance(each, cst.Param):
                name = self.identifier(each.name)
                parameter = ir.Parameter(name.start, name.end, name.name, "plain")
                parameter.annotation = self.annotation(each.annotation)
                parameter.value = self.optional(each.default)
                if each is node.star_arg or each is node.star_kwarg:
                    parameter.kind = "rest" if each is node.star_arg else "options"
                elif is_method and not lowered:
                    parameter.kind = "receiver"
                lowered.append(parameter)
        return lowered

    def arithmetic(self, operator: cst.CSTNode, left: ir.Syntax, right: ir.Syntax) -> ir.Syntax:
        sign = _ARITHMETIC.get(type(operator))
        if sign is None:
            return ir.Other(left.start, self.at, [left, right])
        if isinstance(left, ir.Operation) and left.operator == sign:
            left.operands.append(right)
            left.end = self.at
            return left
        return ir.Operation(left.start, self.at, sign, [left, right])

    def _name(self, node: cst.Name) -> ir.Syntax:
        name = self.identifier(node)
        if name.name in _KEYWORDS:
            return ir.Literal(name.start, name.end, _KEYWORDS[name.name])
        return name

    def _attribute(self, node: cst.Attribute) -> ir.Syntax:
        base, key = self.expression(node.value), self.key(node.attr)
        return ir.Get(base.start, self.at, base, key, True)

    def _subscript(self, node: cst.Subscript) -> ir.Syntax:
        base = self.expression(node.value)
        start, in_annotation = self.take("["), self._in_annotation
        self._in_annotation &= ir.name_of(base) != "Literal"
        keys = [
            self.expression(each.slice.value)
            if isinstance(each.slice, cst.Index)
            else self._bounds(each.slice)
            for each in node.slice
        ]
        self.take("]")
        self._in_annotation = in_annotation
        if not isinstance(node.slice[0].slice, cst.Index) and (
            part := _sliced(base, keys, self.at)
        ):
            return part
        if ir.name_of(base) == "Literal":
            return ir.Operation(base.start, self.at, "one-of", keys)
        key = keys[0] if len(keys) == 1 else ir.Items(start, self.at, keys)
        return ir.Get(base.start, self.at, base, key)

    def _bounds(self, node: cst.BaseSlice) -> ir.Syntax:
        assert isinstance(node, cst.Slice)
        parts = [
            self.optional(each) or ir.Literal(self.at, self.at, None)
            for each in (node.lower, node.upper, node.step)
        ]
        return ir.Other(parts[0].start, self.at, parts)

    def _call(self, node: cst.Call) -> ir.Syntax:
        callee = self.expression(node.func)
        self.take("(")
        in_annotation, self._in_annotation = self._in_annotation, False
        arguments = self.arguments(node.args)
        self._in_annotation = in_annotation
        self.take(")")
        return simplify_call(ir.Call(callee.start, self.at, callee, arguments))

    def _number(self, node: cst.Integer | cst.Float | cst.Imaginary) -> ir.Syntax:
        start = self.take(node.value)
        if isinstance(node, cst.Imaginary) or len(node.value) > 80:
            return ir.Other(start, self.at, [])
        return number(start, self.at, node.evaluated_value)

    def _plain_string(self, node: cst.SimpleString) -> ir.Syntax:
        """In an annotation, it is the type that it spells."""
        if not self._in_annotation or not _QUOTED_TYPE.fullmatch(node.raw_value):
            return self._string(node)
        try:
            quoted = cst.parse_expression(node.raw_value)
        except cst.ParserSyntaxError:
            return self._string(node)
        start = self.take(node.value)
        end, self.at = self.at, start + len(node.prefix + node.quote)
        lowered, self.at = self.expression(quoted), end
        return lowered

    def _string(self, node: cst.BaseExpression) -> ir.Syntax:
        pieces = []
        while isinstance(node, cst.ConcatenatedString):
            pieces.append(node.left)
            node = node.right
        parts: list[ir.Syntax] = []
        starts = []
        for piece in (*pieces, node):
            if isinstance(piece, cst.SimpleString):
                starts.append(self.take(piece.value))
                parts.append(ir.Literal(starts[-1], self.at, _evaluate(piece)))
            elif isinstance(piece, _Interpolated):
                starts.append(self.take(piece.start))
                parts += self._interpolated(piece, piece.parts)
                self.take(piece.end)
        holes = [part for part in parts if not isinstance(part, ir.Literal)]
        text = "".join(str(part.value) if isinstance(part, ir.Literal) else HOLE for part in parts)
        if not holes:
            return lower_text(text, self.text, starts[0], self.at)
        if holds_json(text):
            parts = [lower_text(text, self.text, starts[0], self.at), *holes]
        return ir.Operation(starts[0], self.at, "+", parts)

    def _interpolated(
        self, string: _Interpolated, parts: Sequence[cst.CSTNode]
    ) -> Iterator[ir.Syntax]:
        for part in parts:
            if isinstance(part, cst.FormattedStringText | cst.TemplatedStringText):
                start = self.take(part.value)
                text = part.value.replace("{{", "{").replace("}}", "}")
                yield ir.Literal(start, self.at, text if "r" in string.prefix else _unescape(text))
            elif isinstance(part, cst.FormattedStringExpression | cst.TemplatedStringExpression):
                start = self.take("{")
                value = self.expression(part.expression)
                if part.format_spec:
                    self.take(":")
                    layout = self._interpolated(string, part.format_spec)
                    value = ir.Other(start, self.at, [value, *layout])
                self.take("}")
                yield ir.Operation(start, self.at, "convert", [value])

    def _dict(self, node: cst.Dict) -> ir.Syntax:
        start = self.take("{")
        entries: list[ir.Syntax] = []
        for each in node.elements:
            key = self.expression(each.key) if isinstance(each, cst.DictElement) else None
            value = self.expression(each.value)
            entries.append(
                ir.Entry(key.start, value.end, key, value)
                if key
                else ir.Spread(value.start, value.end, value)
            )
        self.take("}")
        return ir.Record(start, self.at, entries)

    def _items(self, node: cst.List | cst.Set | cst.Tuple) -> ir.Syntax:
        brackets = _brackets(node)
        start = self.take(brackets[0]) if brackets else None
        items = [
            self.expression(each if isinstance(each, cst.StarredElement) else each.value)
            for each in node.elements
        ]
        if brackets:
            self.take(brackets[1])
        if start is None:
            start = items[0].start if items else self.at
        return ir.Items(start, self.at, items)

    def _starred(self, node: cst.StarredElement) -> ir.Syntax:
        value = self.expression(node.value)
        return ir.Spread(value.start, value.end, value)

    def _comprehension(
        self, node: cst.ListComp | cst.SetComp | cst.DictComp | cst.GeneratorExp
    ) -> ir.Syntax:
        brackets = _brackets(node)
        opened = self.take(brackets[0]) if brackets else None
        if isinstance(node, cst.DictComp):
            key, value = self.expression(node.key), self.expression(node.value)
            element: ir.Syntax = ir.Entry(key.start, value.end, key, value)
        else:
            element = self.expression(node.elt)
        start = element.start if opened is None else opened
        body: list[ir.Syntax] = []
        clause: cst.CompFor | None = node.for_in
        while clause:
            target, source = self.expression(clause.target), self.expression(clause.iter)
            # The names are bound before the element, though written after it.
            member = ir.Operation(source.start, source.end, "each", [source])
            body += assign(target, member, start, start)
            body += [self.expression(condition.test) for condition in clause.ifs]
            clause = clause.inner_for_in
        if brackets:
            self.take(brackets[1])
        return ir.Loop(start, self.at, [*body, element], True)

    def _comparison(self, node: cst.Comparison) -> ir.Syntax:
        operands = [self.expression(node.left)]
        operands += [self.expression(each.comparator) for each in node.comparisons]
        relations = [_RELATIONS[type(each.operator)] for each in node.comparisons]
        return ir.Compare(operands[0].start, self.at, relations, operands)

    def _boolean(self, node: cst.BooleanOperation) -> ir.Syntax:
        left, right = self.expression(node.left), self.expression(node.right)
        both = ir.Logic(left.start, self.at, "and", [left, right])
        if isinstance(node.operator, cst.Or):
            both.operator = "or"
        if isinstance(left, ir.Logic) and left.operator == both.operator:
            both.operands = [*left.operands, right]
        return both

    def _binary(self, node: cst.BinaryOperation) -> ir.Syntax:
        left, right = self.expression(node.left), self.expression(node.right)
        return self.arithmetic(node.operator, left, right)

    def _unary(self, node: cst.UnaryOperation) -> ir.Syntax:
        sign = {cst.Minus: "-", cst.Plus: "+", cst.BitInvert: "~"}.get(type(node.operator))
        start = self.take(sign or "not")
        operand = self.expression(node.expression)
        match sign, operand:
            case None, _:
                return ir.Logic(start, self.at, "not", [operand])
            case "-", ir.Literal(value=int(value) | float(value)):
                return number(start, self.at, -value)
            case "~", ir.Literal(value=int(value)):
                return number(start, self.at, -value - 1)
            case "-", _:
                return ir.Operation(start, self.at, "-", [ir.Literal(start, start, 0), operand])
        return ir.Other(start, self.at, [operand])

    def _conditional(self, node: cst.IfExp) -> ir.Syntax:
        then, test = self.expression(node.body), self.expression(node.test)
        otherwise = self.expression(node.orelse)
        return ir.Branch(then.start, self.at, test, [then], [otherwise], True)

    def _named(self, node: cst.NamedExpr) -> ir.Syntax:
        target, value = self.expression(node.target), self.expression(node.value)
        return ir.Bind(target.start, self.at, target, value)

    def _lambda(self, node: cst.Lambda) -> ir.Syntax:
        start = self.take("lambda")
        parameters, value = self.parameters(node.params), self.expression(node.body)
        body: list[ir.Syntax] = [ir.Exit(value.start, value.end, "return", value)]
        return ir.Function(start, self.at, "", [], parameters, body)

    def _await(self, node: cst.Await) -> ir.Syntax:
        awaited = self.expression(node.expression)
        if isinstance(awaited, ir.Call):
            awaited.is_awaited = True
        return awaited

    def _yield(self, node: cst.Yield) -> ir.Syntax:
        start = self.take("yield")
        value = self.optional(node.value.item if isinstance(node.value, cst.From) else node.value)
        return ir.Exit(start, self.at, "yield", value)


def _sliced(base: ir.Syntax, keys: list[ir.Syntax], end: int) -> ir.Syntax | None:
    bounds = [each for key in keys for each in key.children()]
    is_fixed = not keys[1:] and all(isinstance(each, ir.Literal) for each in bounds)
    return ir.Operation(base.start, end, "slice", [base, *bounds]) if is_fixed else None


def _brackets(node: cst.BaseExpression) -> str:
    return "[]" if hasattr(node, "lbracket") else "{}" if hasattr(node, "lbrace") else ""


def _evaluate(node: cst.SimpleString) -> str:
    text = node.raw_value
    return text if "r" in node.prefix else _unescape(text)


def _unescape(text: str) -> str:
    if "\\" not in text:
        return text
    try:
        value = text.encode("latin-1", "backslashreplace").decode("unicode_escape")
    except UnicodeError:
        return text
    return value.encode(errors="replace").decode()
