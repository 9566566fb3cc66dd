"""Calls, assignments and the patterns that they unpack into."""

from tree_sitter import Node

from auditor.languages.typescript.walker.expressions import ExpressionWalker
from auditor.languages.typescript.walker.idioms import simplify_call
from auditor.languages.typescript.walker.schemas import simplify_schema
from auditor.languages.typescript.walker.scopes import again, field, parts, span
from auditor.syntax import ir

_PATTERNS = ("object_pattern", "array_pattern")
_WITH_DEFAULT = ("assignment_pattern", "object_assignment_pattern")


class BindingWalker(ExpressionWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.is_in_promise = False
        self.lowerers |= {
            "call_expression": self._call,
            "new_expression": self._new,
            "assignment_expression": self._assignment,
            "augmented_assignment_expression": self._augmented,
            "update_expression": self._update,
        }

    def unpack(
        self, target: Node, value: ir.Syntax, start: int, end: int, keyword: str = ""
    ) -> list[ir.Syntax]:
        """One plain binding for each name. With a `keyword`, the names are declared."""
        if target.type in _WITH_DEFAULT:
            value = ir.Logic(
                value.start, target.end_byte, "or", [value, self.part(target, "right")]
            )
            target = field(target, "left") or target
        if target.type not in _PATTERNS:
            return [ir.Bind(start, end, self._target(target, keyword), value)]
        whole = self.scratch(target.start_byte)
        binds: list[ir.Syntax] = [ir.Bind(start, start, whole, value)]
        for index, each in _numbered(target):
            taken: ir.Syntax = again(whole, each.start_byte)
            if each.type == "rest_pattern":
                taken, inner = ir.Other(*span(each), [taken]), next(iter(parts(each)), each)
            elif target.type == "array_pattern":
                at = each.start_byte
                taken, inner = ir.Get(at, at, taken, ir.Literal(at, at, index)), each
            else:
                key = self.key(field(each, "key") or field(each, "left") or each)
                is_plain = isinstance(key, ir.Literal) and str(key.value).isidentifier()
                absent = None if is_plain else ir.Literal(key.end, key.end, None)
                taken = ir.Get(key.start, key.end, taken, key, is_plain, absent)
                inner = field(each, "value") or each
            binds += self.unpack(inner, taken, *span(each), keyword)
        return binds

    def _target(self, node: Node, keyword: str) -> ir.Syntax:
        if "identifier" in node.type:
            if keyword:
                self.declare(self.spelling(node), is_hoisted=keyword == "var")
            return self.name(node)
        target = self.expression(node)
        if isinstance(target, ir.Get):
            target.default = None
        return target

    def _assignment(self, node: Node) -> ir.Syntax:
        binds = self.unpack(
            field(node, "left") or node.children[0], self.part(node, "right"), *span(node)
        )
        return binds[0] if len(binds) == 1 else ir.Other(*span(node), binds)

    def _augmented(self, node: Node) -> ir.Syntax:
        (start, end), sign = span(node), getattr(field(node, "operator"), "type", "")
        target, value = (
            self._target(field(node, "left") or node.children[0], ""),
            self.part(node, "right"),
        )
        if sign in ("??=", "||=") and isinstance(target, ir.Get):
            return ir.Bind(start, end, target, value, if_absent=True)
        before = self.read(target.name if isinstance(target, ir.Name) else "", start, target.end)
        if sign in ("??=", "||=", "&&="):
            value = ir.Logic(start, end, "and" if sign == "&&=" else "or", [before, value])
        elif sign == "+=":
            value = ir.Operation(start, end, "+", [before, value])
        else:
            value = ir.Other(start, end, [before, value])
        return ir.Bind(start, end, target, value)

    def _update(self, node: Node) -> ir.Syntax:
        target = self._target(field(node, "argument") or node.children[0], "")
        return ir.Bind(*span(node), target, ir.Other(*span(node), []))

    def _call(self, node: Node) -> ir.Syntax:
        """The grammar takes `await f<T>(x)` for `(await f)<T>(x)`, and `!f<T>(x)` likewise."""
        start, end = span(node)
        written, given = field(node, "function"), field(node, "arguments")
        callee = self.part(node, "function")
        denial = callee if written and written.type == "unary_expression" else None
        if isinstance(denial, ir.Logic):
            callee = denial.operands[0]
        if isinstance(callee, ir.Operation) and callee.operator == "super":
            callee = ir.Get(
                start, callee.end, callee, ir.Literal(start, start, "constructor"), True
            )
        elif written and written.type == "import":
            callee = ir.Name(*span(written), "require")
        is_tagged = given is not None and given.type == "template_string"
        arguments = [self.expression(given)] if is_tagged else self.each(given)
        call = ir.Call(callee.start if denial else start, end, callee, arguments)
        call.is_awaited = written is not None and written.type == "await_expression"
        made = simplify_schema(call, self.label, self.numbers)
        made = simplify_call(call) if made is call else made
        return ir.Logic(start, end, "not", [made]) if isinstance(denial, ir.Logic) else made

    def _new(self, node: Node) -> ir.Syntax:
        """A promise runs the function that it is given at once."""
        start, end = span(node)
        kind, outer = self.part(node, "constructor"), self.is_in_promise
        self.is_in_promise |= ir.name_of(kind) == "Promise"
        call, self.is_in_promise = (
            ir.Call(start, end, kind, self.each(field(node, "arguments"))),
            outer,
        )
        match call:
            case ir.Call(callee=ir.Name(name="Promise"), arguments=[ir.Function() as body]):
                return ir.Other(start, end, [ir.Call(start, end, body, [])])
        return simplify_call(call)


def _numbered(pattern: Node) -> list[tuple[int, Node]]:
    """An array's pattern may skip places."""
    found, index = [], 0
    for each in pattern.children:
        index += each.type == ","
        if each.is_named and each.type != "comment":
            found.append((index, each))
    return found
