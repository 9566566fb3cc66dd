"""From a name or an attribute to the definitions that it may refer to, across modules."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from auditor.graph.memo import memoized
from auditor.syntax import ir
from auditor.workspace.module import Binding, Module, is_member_write, scope_of
from auditor.workspace.modules import Modules, Part


class Namespace(Struct, frozen=True):
    """A module or package. With no `path`, it is outside the project or only a folder."""

    dotted: str
    importer: str
    level: int = 0
    path: str | None = None

    @property
    def name(self) -> str:
        return self.dotted.rpartition(".")[2]

    def is_outside_in(self, packages: Sequence[str]) -> bool:
        return self.path is None and not self.level and self.dotted.partition(".")[0] in packages


Own = ir.Bind | ir.Parameter | ir.Function | ir.Class
Definition = Own | Namespace
Definitions = tuple[Definition, ...]


class Resolver:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules

    @memoized(())
    def definitions(self, node: ir.Syntax) -> Definitions:
        """Imports are looked through. Empty when nothing is known."""
        match node:
            case ir.Name():
                return self._follow(self.reaching(node)) or self._starred(node, node.name)
            case ir.Get(is_attribute=True, name=name) if name:
                found = (self.member(owner, name) for owner in self.owners(node.base))
                return tuple(dict.fromkeys(each for members in found for each in members))
            case ir.Import():
                namespace = self._namespace(node.module, ir.path_of(node), node.level)
                return self.member(namespace, node.member) if node.member else (namespace,)
        return ()

    def reaching(self, node: ir.Name) -> list[Binding]:
        """The bindings that the name may have where it stands."""
        module, scope, use = self.modules.of(node), scope_of(node), node
        innermost = scope
        while True:
            if scope is innermost or not isinstance(scope, ir.Class):
                bindings = module.bindings(scope).get(node.name, [])
                if found := _live(bindings, use if scope is innermost else None, node):
                    return found
            if isinstance(scope, ir.File):
                return []
            scope = scope_of(scope)

    @memoized(())
    def owners(self, node: ir.Syntax) -> tuple[ir.Class | Namespace, ...]:
        """The classes and modules whose members an expression has."""
        found: list[ir.Class | Namespace] = []
        match node:
            case ir.Call(callee=ir.Name(name="super")) if owner := ir.enclosing(node, ir.Class):
                found += [base for each in owner.bases for base in self.owners(each)]
            case ir.Call(callee=callee):
                found += self.owners(callee)
            case ir.Operation(operator="|", operands=options) | ir.Logic(operands=options):
                found += [owner for option in options for owner in self.owners(option)]
            case ir.Get(is_attribute=False, base=generic, key=argument) if ir.is_annotation(node):
                is_wrapper = ir.name_of(generic) in ("Optional", "Annotated", "Union", "type")
                found += self.owners(argument if is_wrapper else generic)
            case ir.Items(items=options) if ir.is_annotation(node):
                found += [owner for option in options for owner in self.owners(option)]
            case _:
                found += [owner for each in self.definitions(node) for owner in self._typed(each)]
        return tuple(dict.fromkeys(found))

    def _typed(self, definition: Definition) -> Sequence[ir.Class | Namespace]:
        match definition:
            case ir.Class() | Namespace():
                return [definition]
            case ir.Parameter(kind="receiver") if owner := ir.enclosing(definition, ir.Class):
                return [owner]
            case ir.Function(annotation=returns):
                return self.owners(returns) if returns else []
        parts = (definition.annotation, definition.value)
        return [owner for part in parts if part for owner in self.owners(part)]

    @memoized(())
    def member(self, owner: ir.Class | Namespace, name: str) -> Definitions:
        if isinstance(owner, ir.Class):
            own = _live(self.modules.of(owner).bindings(owner).get(name, []), None, owner)
            found = self._follow([*own, *self.attributes(owner).get(name, [])])
            inherited = (
                self.member(base, name) for each in owner.bases for base in self.owners(each)
            )
            return found or next(filter(None, inherited), ())
        dotted = f"{owner.dotted}.{name}".lstrip(".")
        inner = self._namespace(dotted, owner.importer, owner.level)
        for module in self.modules.load([self.modules.sources[owner.path]] if owner.path else []):
            own = _live(module.bindings(module.tree).get(name, []), None, module.tree)
            if found := self._follow(own) or self._starred(module.tree, name):
                return found
        return (inner,) if inner.path or not owner.path else ()

    @memoized({})
    def attributes(self, owner: ir.Class) -> dict[str, list[ir.Bind]]:
        """What the class's methods assign to their receiver."""
        found: dict[str, list[ir.Bind]] = {}
        for method in owner.body:
            if isinstance(method, ir.Function) and method.parameters:
                receiver = method.parameters[0]
                for node in self.modules.of(owner).bound_in(method):
                    match node:
                        case ir.Bind(target=ir.Get(is_attribute=True, base=ir.Name(name=base))):
                            if base == receiver.name and receiver.kind == "receiver":
                                found.setdefault(node.name, []).append(node)
        return found

    def _namespace(self, dotted: str, importer: str, level: int) -> Namespace:
        return Namespace(dotted, importer, level, self.modules.locate(dotted, importer, level))

    def _follow(self, bindings: Sequence[Binding]) -> Definitions:
        found: list[Definition] = []
        for binding in bindings:
            found += self.definitions(binding) if isinstance(binding, ir.Import) else [binding]
        return tuple(dict.fromkeys(found))

    def _starred(self, node: ir.Syntax, name: str) -> Definitions:
        module = self.modules.of(node)
        options = [
            self.member(self._namespace(each.module, module.source.path, each.level), name)
            for each in module.names.get("*", ())
            if isinstance(each, ir.Import)
        ]
        own = (found for found in options if found and not isinstance(found[0], Namespace))
        return next(own, None) or next(filter(None, options), ())

    @memoized(())
    def references(self, definition: Own, part: Part | None = None) -> tuple[ir.Syntax, ...]:
        """Every name and attribute that may read it; by default, in its own part of the project."""
        names, found = [definition.name], []
        for name in names:  # grows with each alias
            for node in self._mentions(definition, name, part or self.modules.part_of(definition)):
                if not isinstance(node, ir.Import):
                    found.append(node)
                elif node.name not in names:
                    names.append(node.name)
        return tuple(found)

    def local_references(self, definition: Own) -> list[ir.Syntax]:
        """Those in its own file, which often settle a question without a search."""
        nodes = self._in_file(self.modules.of(definition), definition.name).get(definition, [])
        return [node for node in nodes if not isinstance(node, ir.Import)]

    def _mentions(self, definition: Own, name: str, part: Part) -> Sequence[ir.Syntax]:
        scope, owner = scope_of(definition), ir.enclosing(definition, ir.Class)
        if owner and (scope is owner or is_member_write(definition)):
            # A member's name may be any common word, so look only where its class is named too.
            is_distinctive = name.isupper() or name.strip("_").count("_") > 1
            return self._in_part(name, part, "" if is_distinctive else owner.name).get(
                definition, ()
            )
        if isinstance(scope, ir.File) and name.isidentifier():
            return self._in_part(name, part, "").get(definition, ())
        nodes = self.modules.of(definition).names.get(name, [])
        return self._by_definition(n for n in nodes if scope.start <= n.start <= scope.end).get(
            definition, ()
        )

    @memoized({})
    def _in_file(self, module: Module, name: str) -> dict[Definition, list[ir.Syntax]]:
        return self._by_definition(module.names.get(name, ()))

    @memoized({})
    def _in_part(self, name: str, part: Part, beside: str) -> dict[Definition, list[ir.Syntax]]:
        near = (lambda source: source.has_word(beside.encode())) if beside else None
        return self._by_definition(self.modules.named(name, part, near))

    def _by_definition(self, nodes: Iterable[ir.Syntax]) -> dict[Definition, list[ir.Syntax]]:
        found: dict[Definition, list[ir.Syntax]] = {}
        for node in nodes:
            for definition in () if is_written(node) else self.definitions(node):
                found.setdefault(definition, []).append(node)
        return found


def is_written(node: ir.Syntax) -> bool:
    return isinstance(node.parent, ir.Bind) and node.parent.target is node


def _live(bindings: Sequence[Binding], use: ir.Syntax | None, asker: ir.Syntax) -> list[Binding]:
    """Those that may hold at `use`, or with no `use`, once their scope has run."""
    live: list[Binding] = []
    for binding in reversed(bindings):
        parent = binding.parent
        assert parent
        if isinstance(parent, ir.Loop) and parent.is_expression and not ir.is_within(asker, parent):
            continue
        if use and (binding.end > use.start or ir.is_within(use, binding)):
            continue
        live.append(binding)
        block = ir.block_of(binding)
        is_certain = isinstance(parent, ir.Scope) or any(
            child in block for child, _ in ir.ancestry(asker)
        )
        if is_certain and not (isinstance(binding, ir.Bind) and binding.value is None):
            break
    return live[::-1]
