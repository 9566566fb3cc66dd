"""A file, with the imports and exports of an ES module."""

from tree_sitter import Node

from auditor.languages.typescript.specifiers import dotted_name
from auditor.languages.typescript.walker.scopes import field, has_keyword, parts, span
from auditor.languages.typescript.walker.statements import Block, StatementWalker
from auditor.syntax import ir


class ModuleWalker(StatementWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.aliases: dict[str, str] = {}
        """For each name that something is exported under, its own."""
        self._offered: set[str] = set()
        """The other names that are exported."""
        self.handlers |= {"import_statement": self._import, "export_statement": self._export}

    def file(self, root: Node) -> ir.File:
        body = self.statements(parts(root))
        if "fetch" not in self.top.variables and "fetch(" in self.text:
            body.insert(0, ir.Import(0, 0, "fetch", "web", "fetch", 0, self.declare("fetch")))
        self.settle()
        known = self.top.variables
        exported = {name: known[own] for name, own in self.aliases.items() if own in known}
        offered = sorted({*self._offered, *exported})
        return ir.File(0, len(self.text), body, members=known | exported, exported=offered)

    def imported(self, at: ir.Syntax, name: str, source: ir.Syntax, member: str = "") -> ir.Syntax:
        module, level = dotted_name(str(getattr(source, "value", "")))
        variable = self.declare(name) if name not in ("", "*") else 0
        origin = ir.Other(*_within_quotes(source), [])
        return ir.Import(at.start, at.end, name, module, member, level, variable, origin)

    def _import(self, node: Node) -> Block:
        whole, found = ir.Other(*span(node), []), Block()
        for clause in parts(node):
            source = self.part(clause if clause.type == "import_require_clause" else node, "source")
            for each in parts(clause) if clause.type.endswith("_clause") else ():
                at = ir.Other(*span(each), [])
                if each.type == "identifier":
                    member = "default" if clause.type == "import_clause" else ""
                    found.append(self.imported(at, self.spelling(each), source, member))
                elif each.type == "namespace_import":
                    found += [self.imported(at, self.spelling(n), source) for n in parts(each)]
                elif each.type == "named_imports":
                    found += [self._specified(one, source) for one in parts(each)]
        return found or [self.imported(whole, "", self.part(node, "source"))]

    def _specified(self, node: Node, source: ir.Syntax) -> ir.Syntax:
        member, name = self._renaming(node)
        at = field(node, "name") or node
        return self.imported(ir.Other(at.start_byte, node.end_byte, []), name, source, member)

    def _renaming(self, node: Node) -> tuple[str, str]:
        """Both names of `a as b`."""
        first = field(node, "name") or node
        return self.spelling(first).strip("\"'"), self.spelling(field(node, "alias") or first)

    def _export(self, node: Node) -> Block:
        whole, source = ir.Other(*span(node), []), field(node, "source")
        if declaration := field(node, "declaration"):
            block = self.statement(declaration)
            if block and has_keyword(node, "default"):
                self.aliases["default"] = ir.name_of(block[0])
            elif self.scope is self.top:
                self._offered.update(map(ir.name_of, block))
            return block
        lists = [each for each in parts(node) if each.type in ("export_clause", "namespace_export")]
        if not lists and source:
            return [self.imported(whole, "*", self.expression(source), "*")]
        if not lists:
            values = [self.expression(each) for each in parts(node)[-1:]]
            return [each for value in values for each in self.exported("default", value, whole)]
        if not source:
            self.aliases |= {new: own for own, new in map(self._renaming, parts(lists[0]))}
            return []
        if lists[0].type == "namespace_export":
            return [
                self.imported(whole, self.spelling(n), self.expression(source))
                for n in parts(lists[0])
            ]
        return [self._specified(each, self.expression(source)) for each in parts(lists[0])]

    def exported(self, name: str, value: ir.Syntax, at: ir.Syntax) -> Block:
        if isinstance(value, ir.Name):
            self.aliases[name] = value.name
            return []
        self._offered.add(name)
        variable = self.top.variables.setdefault(name, next(self.numbers))
        if isinstance(value, ir.Function | ir.Class):
            value.name, value.variable = name, variable
            return [value]
        return [ir.Bind(at.start, at.end, ir.Name(at.start, at.start, name, variable), value)]


def _within_quotes(text: ir.Syntax) -> tuple[int, int]:
    quote = text.end - text.start > 1
    return text.start + quote, text.end - quote
