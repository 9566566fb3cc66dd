"""Functions, classes, enums and the annotations that say which class a value has."""

from abc import abstractmethod

from tree_sitter import Node

from auditor.languages.typescript.walker.bindings import BindingWalker
from auditor.languages.typescript.walker.scopes import field, has_keyword, parts, span
from auditor.syntax import ir

FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_METHODS = ("method_definition", "abstract_method_signature")
_MODIFIERS = ("accessibility_modifier", "readonly", "override_modifier")


class DefinitionWalker(BindingWalker):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.lowerers |= {**dict.fromkeys(FUNCTIONS, self.function), "class": self.kind}

    @abstractmethod
    def statements(self, nodes: list[Node]) -> list[ir.Syntax]: ...

    def function(self, node: Node, name: str = "", *, is_method: bool = False) -> ir.Function:
        start, end = span(node)
        made = ir.Function(
            start, end, name, [], [], [], self.annotation(field(node, "return_type"))
        )
        made.is_async = has_keyword(node, "async")
        with self.inner(is_function=True):
            if is_method or node.type != "arrow_function":
                receiver = ir.Parameter(
                    start, start, "this", "receiver", variable=self.declare("this")
                )
                made.parameters += [receiver] * is_method
            alone = field(node, "parameter")
            for each in [alone] if alone else parts(field(node, "parameters")):
                self._parameter(each, made)
            if (body := field(node, "body")) and body.type == "statement_block":
                made.body += self.statements(parts(body))
            elif body:
                made.body += self.result(body)
        return made

    def result(self, node: Node) -> list[ir.Syntax]:
        value = self.expression(node)
        return [value if isinstance(value, ir.Exit) else ir.Exit(*span(node), "return", value)]

    def _parameter(self, node: Node, function: ir.Function) -> None:
        pattern = field(node, "pattern") or node
        is_rest = pattern.type == "rest_pattern"
        pattern = next(iter(parts(pattern)), pattern) if is_rest else pattern
        if pattern.type == "this":
            return
        start, end = span(pattern)
        name = self.spelling(pattern) if pattern.type == "identifier" else f"<parameter {start}>"
        made = ir.Parameter(
            start, end, name, "rest" if is_rest else "plain", variable=self.declare(name)
        )
        made.annotation = self.annotation(field(node, "type"))
        if default := field(node, "value"):
            made.value = self.expression(default)
        elif node.type == "optional_parameter":
            made.value = ir.Literal(end, end, None)
        function.parameters.append(made)
        if pattern.type.endswith("_pattern"):
            function.body += self.unpack(pattern, self.read(name, start, start), start, end, "let")
        elif any(each.type in _MODIFIERS for each in node.children):  # it declares a field too
            own = ir.Get(
                start, end, self.read("this", start, start), ir.Literal(start, end, name), True
            )
            function.body.append(ir.Bind(start, end, own, self.read(name, end, end)))

    def annotation(self, node: Node | None) -> ir.Syntax | None:
        """Only the classes in it. What else a type holds is never sent."""
        if node is None:
            return None
        start, end = span(node)
        if node.type in ("type_identifier", "identifier"):
            return self.name(node)
        if node.type == "nested_type_identifier" and (owner := field(node, "module")):
            return ir.Get(start, end, self.expression(owner), self.key(field(node, "name")), True)
        if node.type not in (
            "type_annotation",
            "parenthesized_type",
            "union_type",
            "generic_type",
            "type_arguments",
        ):
            return None
        match list(filter(None, map(self.annotation, parts(node)))):
            case [kind, argument] if node.type == "generic_type":
                return ir.Get(start, end, kind, argument)
            case [_, _, *_] as several if node.type == "union_type":
                return ir.Operation(start, end, "|", several)
            case found:
                return next(iter(found), None)

    def kind(self, node: Node, name: str = "") -> ir.Class:
        made = ir.Class(*span(node), name, [], [], [], is_model=False)
        for each in parts(node):
            if each.type == "decorator":
                made.decorators += self.each(each)
            for clause in parts(each) if each.type == "class_heritage" else ():
                made.bases += (
                    [self.part(clause, "value")] if clause.type == "extends_clause" else []
                )
        decorators: list[ir.Syntax] = []
        for each in parts(field(node, "body")):
            if each.type == "decorator":
                decorators += self.each(each)
            elif each.type in _METHODS or each.type == "public_field_definition":
                made.body.append(member := self._class_member(each, made))
                if isinstance(member, ir.Function):
                    member.decorators, decorators = decorators, []
            elif each.type in ("class_static_block", "ERROR"):
                made.body.append(self.expression(each))
        return made

    def _class_member(self, node: Node, owner: ir.Class) -> ir.Syntax:
        key, value = self.key(field(node, "name")), field(node, "value")
        name = str(key.value) if isinstance(key, ir.Literal) else f"<{key.start}>"
        variable = owner.members.setdefault(name, next(self.numbers))
        if node.type not in _METHODS and not (value and value.type in FUNCTIONS):
            target = ir.Name(key.start, key.end, name, variable)
            with self.inner(is_function=True):
                self.declare("this")
                given = self.labelled(name, value) if value else None
            return ir.Bind(*span(node), target, given, self.annotation(field(node, "type")))
        method = self.function(value or node, name, is_method=True)
        method.start, method.variable = node.start_byte, variable
        if name == "constructor":
            method.kind = "constructor"
        elif node.type == "abstract_method_signature":
            method.kind = "abstract"
        elif has_keyword(node, "get"):
            method.kind = "property"
        return method

    def enum(self, node: Node, name: str) -> ir.Class:
        """A member may name an earlier one without the enum's own name."""
        made = ir.Class(*span(node), name, [], [], [], is_enum=True, is_model=False)
        with self.inner() as scope:
            for each in parts(field(node, "body")):
                key = self.key(field(each, "name") or each)
                label = str(getattr(key, "value", ""))
                target = ir.Name(key.start, key.end, label, self.declare(label))
                made.body.append(ir.Bind(*span(each), target, self.part(each, "value")))
            made.members = scope.variables
        return made

    def namespace(self, node: Node, name: str) -> ir.Class:
        made = ir.Class(*span(node), name, [], [], [], is_model=False)
        with self.inner(is_function=True) as scope:
            made.body, made.members = self.statements(parts(field(node, "body"))), scope.variables
        return made
