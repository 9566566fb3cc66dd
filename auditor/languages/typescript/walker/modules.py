"""Imports and exports, of ES modules and of CommonJS."""

from tree_sitter import Node

from auditor.languages.typescript.specifiers import dotted_name
from auditor.languages.typescript.walker.idioms import written_name
from auditor.languages.typescript.walker.scopes import field, has_keyword, parts, span
from auditor.languages.typescript.walker.statements import Block, StatementWalker
from auditor.syntax import ir

_EXPORTS = ("exports", "module.exports")


class ModuleWalker(StatementWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._aliases: dict[str, str] = {}
        """For each name that something is exported under, its own."""
        self._offered: set[str] = set()
        """The other names that are exported."""
        self.handlers |= {"import_statement": self._import, "export_statement": self._export}
        self._plain_member = self.lowerers["member_expression"]
        self.lowerers["member_expression"] = self._own_export

    def file(self, root: Node) -> ir.File:
        body = self.statements(parts(root))
        if "fetch" not in self.top.variables and "fetch(" in self.text:
            body.insert(0, ir.Import(0, 0, "fetch", "web", "fetch", 0, self.declare("fetch")))
        self.settle()
        known = self.top.variables
        exported = {name: known[own] for name, own in self._aliases.items() if own in known}
        offered = sorted({*self._offered, *exported})
        return ir.File(0, len(self.text), body, members=known | exported, exported=offered)

    def _imported(self, at: ir.Syntax, name: str, source: ir.Syntax, member: str = "") -> ir.Syntax:
        module, level = dotted_name(str(getattr(source, "value", "")))
        variable = self.declare(name) if name not in ("", "*") else 0
        origin = ir.Other(source.start + 1, source.end - 1, [])
        return ir.Import(at.start, at.end, name, module, member, level, variable, origin)

    def _import(self, node: Node) -> Block:
        whole, found = ir.Other(*span(node), []), Block()
        for clause in parts(node):
            source = self.part(clause if clause.type == "import_require_clause" else node, "source")
            for each in parts(clause) if clause.type.endswith("_clause") else ():
                at = ir.Other(*span(each), [])
                if each.type == "identifier":
                    member = "default" if clause.type == "import_clause" else ""
                    found.append(self._imported(at, self.spelling(each), source, member))
                elif each.type == "namespace_import":
                    found += [self._imported(at, self.spelling(n), source) for n in parts(each)]
                elif each.type == "named_imports":
                    found += [self._specified(one, source) for one in parts(each)]
        return found or [self._imported(whole, "", self.part(node, "source"))]

    def _specified(self, node: Node, source: ir.Syntax) -> ir.Syntax:
        member, name = self._renaming(node)
        at = field(node, "name") or node
        return self._imported(ir.Other(at.start_byte, node.end_byte, []), name, source, member)

    def _renaming(self, node: Node) -> tuple[str, str]:
        """Both names of `a as b`."""
        first = field(node, "name") or node
        return self.spelling(first).strip("\"'"), self.spelling(field(node, "alias") or first)

    def _export(self, node: Node) -> Block:
        whole, source = ir.Other(*span(node), []), field(node, "source")
        if declaration := field(node, "declaration"):
            block = self.statement(declaration)
            if block and has_keyword(node, "default"):
                self._aliases["default"] = ir.name_of(block[0])
            elif self.scope is self.top:
                self._offered.update(map(ir.name_of, block))
            return block
        lists = [each for each in parts(node) if each.type in ("export_clause", "namespace_export")]
        if not lists and source:
            return [self._imported(whole, "*", self.expression(source), "*")]
        if not lists:
            return self._exported(
                "default", self.expression(next(reversed(parts(node)), None)), whole
            )
        if not source:
            self._aliases |= {new: own for own, new in map(self._renaming, parts(lists[0]))}
            return []
        if lists[0].type == "namespace_export":
            return [
                self._imported(whole, self.spelling(n), self.expression(source))
                for n in parts(lists[0])
            ]
        return [self._specified(each, self.expression(source)) for each in parts(lists[0])]

    def _exported(self, name: str, value: ir.Syntax, at: ir.Syntax) -> Block:
        if isinstance(value, ir.Name):
            self._aliases[name] = value.name
            return []
        self._offered.add(name)
        variable = self.top.variables.setdefault(name, next(self.numbers))
        if isinstance(value, ir.Function | ir.Class):
            value.name, value.variable = name, variable
            return [value]
        return [ir.Bind(at.start, at.end, ir.Name(at.start, at.start, name, variable), value)]

    def _own_export(self, node: Node) -> ir.Syntax:
        """`exports.A` is a name of the module's own."""
        read = self._plain_member(node)
        if not isinstance(read, ir.Get) or written_name(read.base) not in _EXPORTS:
            return read
        self._aliases.setdefault(read.name, read.name)
        variable = self.top.variables.setdefault(read.name, next(self.numbers))
        return ir.Name(read.start, read.end, read.name, variable)

    def declarator(self, node: Node, keyword: str) -> Block:
        match block := super().declarator(node, keyword):
            case [ir.Bind(target=ir.Name(name=name), value=value) as bind, *rest] if value:
                member = value.name if isinstance(value, ir.Get) else ""
                if not (source := _required(value.base if isinstance(value, ir.Get) else value)):
                    return block
                if not rest:
                    return [self._imported(bind, name, source, member)]
                reads = [(each, getattr(each, "value", None)) for each in rest]
                if not member and all(isinstance(read, ir.Get) for _, read in reads):
                    return [
                        self._imported(e, ir.name_of(e), source, ir.name_of(read))
                        for e, read in reads
                    ]
        return block

    def effect(self, value: ir.Syntax) -> Block:
        if source := _required(value):
            return [self._imported(value, "", source)]
        match value:
            case ir.Bind(target=target, value=given) if given and written_name(target) in _EXPORTS:
                return self._whole_export(given, value)
            case ir.Bind(target=ir.Name(name=name), value=given) if given and name in self._aliases:
                is_own = isinstance(given, ir.Name | ir.Function | ir.Class)
                if _is_placeholder(given) and self.scope is self.top:
                    return []
                if is_own and self.scope is self.top:
                    return self._exported(name, given, value)
            case ir.Call(arguments=[first, *_]) if "exportStar" in ir.name_of(value) and (
                source := _required(first)
            ):
                return [self._imported(value, "*", source, "*")]
            case ir.Call(
                callee=ir.Get(name="defineProperty"),
                arguments=[
                    ir.Name(name="exports"),
                    ir.Literal(value=str(name)),
                    ir.Record(entries=[*_, last]),
                ],
            ):
                getter = getattr(getattr(last, "value", None), "body", ())
                return [
                    e
                    for each in getter
                    if isinstance(each, ir.Exit) and each.value
                    for e in self._exported(name, each.value, value)
                ]
        return super().effect(value)

    def _whole_export(self, given: ir.Syntax, at: ir.Syntax) -> Block:
        """Of `module.exports = ...`."""
        if source := _required(given):
            return [self._imported(at, "*", source, "*")]
        if not isinstance(given, ir.Record):
            return self._exported("default", given, at)
        named = [each for each in given.entries if isinstance(each, ir.Entry) and each.name]
        others = [each for each in given.entries if each not in named]
        return [
            *(e for each in named for e in self._exported(each.name, each.value, each)),
            *others,
        ]


def _required(value: ir.Syntax) -> ir.Syntax | None:
    """The specifier, where it is a call that imports a module."""
    match value:
        case ir.Call(callee=ir.Name(name="require"), arguments=[ir.Literal(value=str()) as source]):
            return source
    return None


def _is_placeholder(value: ir.Syntax | None) -> bool:
    """Compilers first write `exports.A = exports.B = void 0`."""
    if isinstance(value, ir.Bind):
        return _is_placeholder(value.value)
    return isinstance(value, ir.Literal) and value.value is None
