"""Statements. One may become several nodes, or none."""

from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from auditor.languages.typescript.walker.compiled import as_enum, enum_name
from auditor.languages.typescript.walker.definitions import FUNCTIONS, DefinitionWalker
from auditor.languages.typescript.walker.effects import simplify_statement
from auditor.languages.typescript.walker.promises import without_handler
from auditor.languages.typescript.walker.scopes import field, parts, span
from auditor.languages.typescript.walker.switches import Case, lower_switch
from auditor.languages.typescript.walker.testing import as_claim, as_test
from auditor.syntax import ir
from auditor.syntax.navigation import always_exits

Block = list[ir.Syntax]


class StatementWalker(DefinitionWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        function, kind = partial(self._defined, self.function), partial(self._defined, self.kind)
        self.handlers: dict[str, Callable[[Node], Block]] = {
            **dict.fromkeys(("lexical_declaration", "variable_declaration"), self._declaration),
            **dict.fromkeys(("function_declaration", "generator_function_declaration"), function),
            **dict.fromkeys(("class_declaration", "abstract_class_declaration"), kind),
            **dict.fromkeys(("statement_block", "else_clause", "finally_clause"), self._block),
            **dict.fromkeys(("empty_statement", "interface_declaration"), lambda _: []),
            **dict.fromkeys(("type_alias_declaration", "function_signature"), lambda _: []),
            "enum_declaration": partial(self._defined, self.enum),
            "internal_module": partial(self._defined, self.namespace),
            "expression_statement": lambda node: self.statements(parts(node)),
            "sequence_expression": lambda node: self.statements(parts(node)),
            "labeled_statement": lambda node: self._clause(node, "body"),
            "ERROR": lambda node: self.statements(parts(node)),
            "return_statement": self._return,
            "throw_statement": lambda node: [ir.Exit(*span(node), "raise", self.first(node))],
            "break_statement": lambda node: [ir.Exit(*span(node), "break")],
            "continue_statement": lambda node: [ir.Exit(*span(node), "continue")],
            "if_statement": self._if,
            "switch_statement": self._switch,
            "try_statement": self._try,
            "for_in_statement": self._for_each,
            **dict.fromkeys(("for_statement", "while_statement", "do_statement"), self._loop),
        }

    def statements(self, nodes: list[Node]) -> Block:
        return [each for node in nodes for each in self.statement(node)]

    def statement(self, node: Node) -> Block:
        lower = self.handlers.get(node.type)
        return lower(node) if lower else self.effect(self.expression(node))

    def effect(self, value: ir.Syntax) -> Block:
        """An expression whose value is not used."""
        if isinstance(value, ir.Literal) and isinstance(value.value, str) and " " in value.value:
            return []  # a directive
        if self.is_in_promise and (sent := without_handler(value)):
            return sent
        if test := as_test(value):
            test.variable = next(self.numbers)
            return [test]
        if (name := enum_name(value)) and (enum := as_enum(value, self.numbers)):
            enum.name, enum.variable = name, self.declare(name, is_hoisted=True)
            return [enum]
        return [self._named_later(value) or as_claim(value) or simplify_statement(value)]

    def _named_later(self, value: ir.Syntax) -> ir.Function | None:
        """A function that is assigned to a variable of this scope has that variable's name."""
        match value:
            case ir.Bind(target=ir.Name(name=name), value=ir.Function() as function):
                if variable := self.scope.variables.get(name):
                    function.start, function.name, function.variable = value.start, name, variable
                    return function
        return None

    def result(self, node: Node) -> Block:
        match block := super().result(node):
            case [ir.Exit(value=value)] if value and (claim := as_claim(value)):
                return [claim]
        return block

    def _return(self, node: Node) -> Block:
        block = [each for value in parts(node)[:1] for each in self.result(value)]
        if len(block) == 1 and isinstance(block[0], ir.Exit):
            block[0].start = node.start_byte
        return block if always_exits(block) else [*block, ir.Exit(*span(node), "return")]

    def _block(self, node: Node) -> Block:
        with self.inner():
            return self.statements(parts(node))

    def _clause(self, node: Node, name: str) -> Block:
        return self.statement(found) if (found := field(node, name)) else []

    def _defined(self, lower: Callable[[Node, str], ir.Function | ir.Class], node: Node) -> Block:
        name = self.spelling(found) if (found := field(node, "name")) else "default"
        variable, made = self.declare(name), lower(node, name)
        made.variable = variable
        return [made]

    def _declaration(self, node: Node) -> Block:
        keyword = node.children[0].type
        return [each for part in parts(node) for each in self.declarator(part, keyword)]

    def declarator(self, node: Node, keyword: str) -> Block:
        """A function or a class that a constant is made for has that constant's name."""
        (start, end), value = span(node), field(node, "value")
        if not (target := field(node, "name")) or node.type != "variable_declarator":
            return self.statement(node)
        name = self.spelling(target) if target.type == "identifier" else ""
        if name and not value and keyword == "var":
            self.declare(name, is_hoisted=True)
            return []
        given = self.value_of(node, name) if value else ir.Literal(end, end, None)
        given = as_enum(given, self.numbers) or given
        if name and isinstance(given, ir.Function | ir.Class) and value:
            given.start = start if value.type in FUNCTIONS else given.start
            given.name, given.variable = name, self.declare(name, is_hoisted=keyword == "var")
            return [given]
        binds = self.unpack(target, given, start, end, keyword)
        if isinstance(binds[0], ir.Bind):
            binds[0].annotation = self.annotation(field(node, "type"))
        return binds

    def _if(self, node: Node) -> Block:
        test = self.part(node, "condition")
        return [
            ir.Branch(
                *span(node),
                test,
                self._clause(node, "consequence"),
                self._clause(node, "alternative"),
            )
        ]

    def _switch(self, node: Node) -> Block:
        value = self.part(node, "value")
        with self.inner():
            cases = [self._case(each) for each in parts(field(node, "body"))]
            return lower_switch(*span(node), value, cases, self.scratch)

    def _case(self, node: Node) -> Case:
        label = self.part(node, "value") if field(node, "value") else None
        written = parts(node) if node.is_error else node.children_by_field_name("body")
        return Case(node.end_byte, label, self.statements(written))

    def _try(self, node: Node) -> Block:
        body, handlers = self._clause(node, "body"), []
        if clause := field(node, "handler"):
            with self.inner():
                name = field(clause, "parameter")
                error = ir.Operation(clause.start_byte, clause.start_byte, "caught", [])
                taken = self.unpack(name, error, *span(name), "let") if name else []
                handlers.append(ir.Handler(*span(clause), [], taken + self._clause(clause, "body")))
        return [ir.Try(*span(node), body, handlers, [], self._clause(node, "finalizer"))]

    def _for_each(self, node: Node) -> Block:
        source, target = self.part(node, "right"), field(node, "left") or node.children[0]
        member = ir.Operation(source.start, source.end, "each", [source])
        keyword = getattr(field(node, "kind"), "type", "")
        with self.inner():
            body = self.unpack(target, member, target.start_byte, source.end, keyword)
            return [ir.Loop(*span(node), body + self._clause(node, "body"))]

    def _loop(self, node: Node) -> Block:
        start, end = span(node)
        with self.inner():
            before, written = self._clause(node, "initializer"), field(node, "condition")
            if written and written.type == "expression_statement":
                written = next(iter(parts(written)), None)
            is_tested = written and written.type not in ("empty_statement", ";")
            test = (
                self.expression(written)
                if written and is_tested
                else ir.Literal(start, start, True)
            )
            body = self._clause(node, "body")
            body += [] if always_exits(body) else self._clause(node, "increment")
        if node.type == "do_statement":
            body.append(ir.Branch(test.start, end, test, [], [ir.Exit(end, end, "break")]))
            test = ir.Literal(start, start, True)
            body.append(ir.Exit(end, end, "break"))
        return [*before, ir.Loop(start, end, [ir.Branch(start, end, test, body, [])])]
