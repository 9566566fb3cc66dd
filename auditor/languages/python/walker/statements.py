from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import Any

import libcst as cst

from auditor.languages.python.walker.definitions import as_field, with_kind
from auditor.languages.python.walker.expressions import ExpressionWalker
from auditor.languages.python.walker.idioms import assign, guard_with
from auditor.syntax import ir

_Block = list[ir.Syntax]
_Subject = Callable[[int], ir.Syntax]
"""Makes a fresh reference, at an offset, to the value that a pattern is matched against."""


class StatementWalker(ExpressionWalker):
    """Lowers statements. One may become several nodes, or none."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.declared_outer: set[ir.Syntax] = set()
        self._in_class = False
        self._statements: dict[type, Callable[[Any], _Block]] = {
            cst.SimpleStatementLine: self._block,
            cst.Expr: self._expression_statement,
            cst.Assign: self._assign,
            cst.AnnAssign: self._annotated_assign,
            cst.AugAssign: self._augmented_assign,
            cst.Del: self._delete,
            cst.Import: self._import,
            cst.LazyImport: self._import,
            cst.ImportFrom: self._import_from,
            cst.LazyImportFrom: self._import_from,
            cst.Return: self._return,
            cst.Raise: self._raise,
            cst.Break: lambda _: [ir.Exit(self.take("break"), self.at, "break")],
            cst.Continue: lambda _: [ir.Exit(self.take("continue"), self.at, "continue")],
            cst.Pass: lambda _: [],
            cst.Global: self._outer,
            cst.Nonlocal: self._outer,
            cst.Assert: self._assert,
            cst.If: self._if,
            cst.Match: self._match,
            cst.For: self._for,
            cst.While: self._while,
            cst.With: self._with,
            cst.Try: self._try,
            cst.TryStar: self._try,
            cst.FunctionDef: self._function,
            cst.ClassDef: self._class,
        }

    def statements(self, nodes: Sequence[cst.CSTNode]) -> _Block:
        block: _Block = []
        for node in nodes:
            lower = self._statements.get(type(node))
            block += lower(node) if lower else [self.other(node)]
        return block

    def _block(self, node: cst.BaseSuite | cst.SimpleStatementLine) -> _Block:
        return self.statements(node.body)

    def _clause(self, node: cst.Else | cst.Finally | None) -> _Block:
        return self._block(node.body) if node else []

    def _expression_statement(self, node: cst.Expr) -> _Block:
        lowered = self.expression(node.value)
        is_prose = isinstance(node.value, cst.SimpleString | cst.ConcatenatedString)
        return [] if is_prose else [lowered]

    def _assign(self, node: cst.Assign) -> _Block:
        first, *others = [self.expression(each.target) for each in node.targets]
        value = self.expression(node.value)
        for target in reversed(others):
            value = ir.Bind(target.start, self.at, target, value)
        return assign(first, value, first.start, self.at)

    def _annotated_assign(self, node: cst.AnnAssign) -> _Block:
        target, annotation = self.expression(node.target), self.annotation(node.annotation)
        value = self.optional(node.value)
        bind = ir.Bind(target.start, self.at, target, value, annotation)
        return as_field(bind) if self._in_class else [bind]

    def _augmented_assign(self, node: cst.AugAssign) -> _Block:
        target, value = self.expression(node.target), self.expression(node.value)
        start, end = target.start, target.end
        if isinstance(node.operator, cst.BitOrAssign):
            return [ir.Operation(start, self.at, "merge", [target, value])]
        before = ir.Name(start, end, target.name if isinstance(target, ir.Name) else "")
        return [ir.Bind(start, self.at, target, self.arithmetic(node.operator, before, value))]

    def _delete(self, node: cst.Del) -> _Block:
        start = self.take("del")
        target = self.expression(node.target)
        return [ir.Operation(start, self.at, "delete", [target])]

    def _outer(self, node: cst.Global | cst.Nonlocal) -> _Block:
        names: _Block = [self.identifier(each.name) for each in node.names]
        self.declared_outer.update(names)
        return [ir.Other(names[0].start, self.at, names)]

    def _dotted(self, node: cst.BaseExpression) -> str:
        if isinstance(node, cst.Attribute):
            return f"{self._dotted(node.value)}.{self._dotted(node.attr)}"
        return self.identifier(cst.ensure_type(node, cst.Name)).name

    def _module(self, node: cst.BaseExpression) -> tuple[str, ir.Other]:
        module = self._dotted(node)
        return module, ir.Other(self.at - len(module), self.at, [])

    def _import(self, node: cst.Import | cst.LazyImport) -> _Block:
        start = self.take("import")
        imports: _Block = []
        for alias in node.names:
            module, origin = self._module(alias.name)
            name = self._dotted(alias.asname.name) if alias.asname else module.partition(".")[0]
            if alias.asname or name == module:
                imports.append(ir.Import(start, self.at, name, module, origin=origin))
            else:
                imports.append(ir.Import(start, self.at, "", module, origin=origin))
                imports.append(ir.Import(start, self.at, name, name))
        return imports

    def _import_from(self, node: cst.ImportFrom | cst.LazyImportFrom) -> _Block:
        start = self.take("from")
        module, origin = self._module(node.module) if node.module else ("", None)
        level = len(node.relative)
        if isinstance(node.names, cst.ImportStar):
            return [ir.Import(start, self.take("*") + 1, "*", module, "*", level, origin=origin)]
        imports: _Block = []
        for alias in node.names:
            member = self.identifier(cst.ensure_type(alias.name, cst.Name))
            name = self._dotted(alias.asname.name) if alias.asname else member.name
            imports.append(
                ir.Import(member.start, self.at, name, module, member.name, level, 0, copy(origin))
            )
        return imports

    def _return(self, node: cst.Return) -> _Block:
        start, value = self.take("return"), self.optional(node.value)
        return [ir.Exit(start, self.at, "return", value)]

    def _raise(self, node: cst.Raise) -> _Block:
        start, error = self.take("raise"), self.optional(node.exc)
        cause = [self.expression(node.cause.item)] if node.cause else []
        return [*cause, ir.Exit(start, self.at, "raise", error)]

    def _assert(self, node: cst.Assert) -> _Block:
        start, test = self.take("assert"), self.expression(node.test)
        explanation = [self.expression(node.msg)] if node.msg else []
        return [ir.Assert(start, self.at, test, explanation)]

    def _if(self, node: cst.If) -> _Block:
        start, test, then = self.take("if"), self.expression(node.test), self._block(node.body)
        orelse = node.orelse
        otherwise = self._if(orelse) if isinstance(orelse, cst.If) else self._clause(orelse)
        return [ir.Branch(start, self.at, test, then, otherwise)]

    def _match(self, node: cst.Match) -> _Block:
        start, value = self.take("match"), self.expression(node.subject)
        name = f"<{start}>"
        bind = ir.Bind(start, self.at, ir.Name(start, start, name), value)
        cases = []
        for case in node.cases:
            opened = self.take("case")
            test = self._pattern(case.pattern, lambda at: ir.Name(at, at, name))
            if guard := self.optional(case.guard):
                test = ir.Logic(test.start, self.at, "and", [test, guard])
            cases.append((opened, test, self._block(case.body)))
        chain: _Block = []
        for opened, test, body in reversed(cases):
            is_default = isinstance(test, ir.Literal) and len(cases) > 1
            chain = body if is_default else [ir.Branch(opened, self.at, test, body, chain)]
        return [bind, *chain]

    def _pattern(self, node: cst.CSTNode, subject: _Subject) -> ir.Syntax:
        """The test that a pattern amounts to."""
        start = self.at
        tests: _Block = []
        match node:
            case cst.MatchValue() | cst.MatchSingleton():
                value = self.expression(node.value)
                return ir.Compare(value.start, value.end, ["=="], [subject(value.start), value])
            case cst.MatchOr():
                tests = [self._pattern(each.pattern, subject) for each in node.patterns]
                return ir.Logic(tests[0].start, self.at, "or", tests)
            case cst.MatchAs():
                tests = [self._pattern(node.pattern, subject)] if node.pattern else []
                if node.name is None:
                    return ir.Literal(start, start, True)
                name = self.identifier(node.name)
                capture = ir.Bind(name.start, name.end, name, subject(name.start))
                always: _Block = [
                    ir.Other(name.start, name.end, [capture]),
                    ir.Literal(name.end, name.end, True),
                ]
                tests.append(ir.Logic(name.start, name.end, "or", always))
            case cst.MatchMapping():
                tests = [self._member(self.expression(each.key), each.pattern, subject)
                         for each in node.elements]  # fmt: skip
                tests += [self.expression(node.rest)] if node.rest else []
            case cst.MatchClass():
                kind = self.expression(node.cls)
                operands = [subject(kind.start), kind]
                tests = [ir.Operation(kind.start, kind.end, "instance-of", operands)]
                tests += [self._pattern(each, _unknown) for each in node.patterns]
                tests += [self._member(self.key(each.key), each.pattern, subject, True)
                          for each in node.kwds]  # fmt: skip
            case cst.MatchList() | cst.MatchTuple():
                tests = self._sequence(node.patterns, subject)
            case cst.MatchSequenceElement():
                return self._pattern(node.value, subject)
        tests = tests or [self.other(node)]
        return ir.Logic(tests[0].start, self.at, "and", tests)

    def _sequence(self, patterns: Sequence[cst.CSTNode], subject: _Subject) -> _Block:
        def member(index: int, at: int) -> ir.Syntax:
            return ir.Get(at, at, subject(at), ir.Literal(at, at, index))

        is_fixed = not any(isinstance(each, cst.MatchStar) for each in patterns)
        return [
            self._pattern(each, partial(member, index) if is_fixed else _unknown)
            for index, each in enumerate(patterns)
        ]

    def _member(
        self, key: ir.Syntax, pattern: cst.MatchPattern, subject: _Subject, is_field: bool = False
    ) -> ir.Syntax:
        def read(at: int) -> ir.Syntax:
            same_key = ir.Literal(at, at, key.value if isinstance(key, ir.Literal) else None)
            return ir.Get(at, at, subject(at), same_key)

        present = ir.Compare(key.start, key.end, ["in"], [key, subject(key.start)], is_field)
        test = self._pattern(pattern, read)
        return ir.Logic(key.start, self.at, "and", [present, test])

    def _for(self, node: cst.For) -> _Block:
        start = self.take("for")
        target, source = self.expression(node.target), self.expression(node.iter)
        member = ir.Operation(source.start, source.end, "each", [source])
        body = assign(target, member, target.start, self.at) + self._block(node.body)
        otherwise = self._clause(node.orelse)
        return [ir.Loop(start, self.at, body, otherwise=otherwise)]

    def _while(self, node: cst.While) -> _Block:
        start, test, body = self.take("while"), self.expression(node.test), self._block(node.body)
        again = ir.Branch(start, self.at, test, body, [])
        otherwise = self._clause(node.orelse)
        return [ir.Loop(start, self.at, [again], otherwise=otherwise)]

    def _with(self, node: cst.With) -> _Block:
        managers: list[_Block] = []
        for item in node.items:
            manager = self.expression(item.item)
            name = item.asname and self.expression(item.asname.name)
            managers.append(assign(name, manager, manager.start, self.at) if name else [manager])
        block = self._block(node.body)
        for first, *unpacked in reversed(managers):
            block = guard_with(first, unpacked + block, self.at)
        return block

    def _try(self, node: cst.Try | cst.TryStar) -> _Block:
        start, body = self.take("try"), self._block(node.body)
        handlers = [self._handler(each) for each in node.handlers]
        otherwise, cleanup = self._clause(node.orelse), self._clause(node.finalbody)
        return [ir.Try(start, self.at, body, handlers, otherwise, cleanup)]

    def _handler(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> ir.Handler:
        start, kinds = self.take("except"), self.optional(node.type)
        caught: _Block = kinds.items if isinstance(kinds, ir.Items) else [kinds] if kinds else []
        body: _Block = []
        if node.name:
            name = self.expression(node.name.name)
            error = ir.Operation(name.end, name.end, "caught", [])
            body.append(ir.Bind(name.start, name.end, name, error))
        body += self._block(node.body)
        return ir.Handler(start, self.at, caught, body)

    def _function(self, node: cst.FunctionDef) -> _Block:
        decorators = [self.expression(each.decorator) for each in node.decorators]
        start, name = self.take("def"), self.identifier(node.name).name
        if node.type_parameters:
            self.other(node.type_parameters)
        is_method = self._in_class and "staticmethod" not in map(ir.name_of, decorators)
        parameters = self.parameters(node.params, is_method=is_method)
        returns = self.annotation(node.returns)
        body = self._scope(node.body, is_class=False)
        function = ir.Function(start, self.at, name, decorators, parameters, body, returns)
        function.is_async = node.asynchronous is not None
        return [with_kind(function, is_method=is_method)]

    def _class(self, node: cst.ClassDef) -> _Block:
        decorators = [self.expression(each.decorator) for each in node.decorators]
        start, name = self.take("class"), self.identifier(node.name).name
        if node.type_parameters:
            self.other(node.type_parameters)
        bases = self.arguments([*node.bases, *node.keywords])
        body = self._scope(node.body, is_class=True)
        is_enum = any(ir.name_of(base).endswith("Enum") for base in bases)
        return [ir.Class(start, self.at, name, decorators, bases, body, is_enum)]

    def _scope(self, body: cst.BaseSuite, *, is_class: bool) -> _Block:
        outer, self._in_class = self._in_class, is_class
        block = self._block(body)
        self._in_class = outer
        return block


def _unknown(at: int) -> ir.Syntax:
    return ir.Other(at, at, [])
