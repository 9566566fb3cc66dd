"""From a name or an attribute to the definitions that it may refer to, across files."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.workspace.modules import Modules


class Namespace(Struct, frozen=True):
    """A module or package. With no `path`, it is outside the project or only a folder."""

    dotted: str
    importer: str
    level: int = 0
    path: str | None = None

    @property
    def name(self) -> str:
        return self.dotted.rpartition(".")[2]

    @property
    def package(self) -> str:
        """The outside package that it belongs to, or ""."""
        return "" if self.path or self.level else self.dotted.partition(".")[0]


Own = ir.Bind | ir.Parameter | ir.Function | ir.Class
Definition = Own | Namespace
Definitions = tuple[Definition, ...]
Owner = ir.Class | Namespace


class Linker:
    def __init__(self, modules: Modules) -> None:
        self.modules = modules
        self.library = modules.language.library

    def arguments_for(self, parameter: ir.Parameter) -> Sequence[ir.Syntax]:
        """What the project's callers pass. That takes the reverse edges of `Referrers`."""
        raise NotImplementedError

    @memoized(())
    def definitions(self, node: ir.Syntax) -> Definitions:
        """Imports are looked through. Empty when nothing is known."""
        match node:
            case ir.Name():
                return self._follow(self.reaching(node)) or self._starred(node, node.name)
            case ir.Get(is_attribute=True, name=name) if name:
                if owners := self.owners(node.base):
                    return self.members(owners, name)
                return self._held(node.base, name) or (
                    self._namesake(name) if nav.is_callee(node) else ()
                )
            case ir.Import():
                namespace = self._namespace(node.module, nav.path_of(node), node.level)
                return self.member(namespace, node.member) if node.member else (namespace,)
        return ()

    def reaching(self, node: ir.Name) -> list[ir.Binding]:
        """The bindings that the name may have where it stands."""
        bindings = self.modules.of(node).bindings(node.variable)
        if len(bindings) < 2:
            return bindings
        is_local = nav.scope_of(node) is nav.scope_of(bindings[0])
        return _live(bindings, node if is_local else None)

    @memoized(())
    def owners(self, node: ir.Syntax) -> tuple[Owner, ...]:
        """The classes and modules whose members a value or a definition has."""
        sources: Iterable[ir.Syntax | None]
        match node:
            case ir.Class():
                return (node,)
            case ir.Parameter(kind="receiver"):
                sources = [nav.enclosing(node, ir.Class)]
            case ir.Parameter() | ir.Bind() if node.annotation and self.owners(node.annotation):
                sources = [node.annotation]
            case ir.Parameter():
                sources = [node.value, *self.arguments_for(node)]
            case ir.Bind():
                sources = [node.value]
            case ir.Function():
                sources = [node.annotation] if node.annotation else nav.returns(node)
            case ir.Call():
                sources = [node.callee]
            case ir.Operation(operator="super"):
                sources = getattr(nav.enclosing(node, ir.Class), "bases", ())
            case ir.Operation(operator="|" | "convert" | "copy") | ir.Logic():
                sources = node.operands
            case ir.Branch():
                sources = [*node.then, *node.otherwise]
            case ir.Get(is_attribute=False) if nav.is_annotation(node):
                sources = [
                    node.key if ir.name_of(node.base) in self.library.wrappers else node.base
                ]
            case ir.Items() if nav.is_annotation(node):
                sources = node.items
            case ir.Operation(operator="each", operands=[whole]):
                return self._classes_of(self._contents(whole, None))
            case ir.Get(is_attribute=False):
                key = node.key.value if isinstance(node.key, ir.Literal) else None
                return self._classes_of([*self._contents(node.base, key), node.default])
            case _:
                return self.typed(self.definitions(node))
        return tuple(dict.fromkeys(o for each in sources if each for o in self.owners(each)))

    def _classes_of(self, nodes: Iterable[ir.Syntax | None]) -> tuple[Owner, ...]:
        found = (owner for each in nodes if each for owner in self.owners(each))
        return tuple(dict.fromkeys(each for each in found if isinstance(each, ir.Class)))

    @memoized(())
    def _contents(self, whole: ir.Syntax, key: ir.Scalar) -> tuple[ir.Syntax, ...]:
        """What a list or a table is written with: under the key, or else under any."""
        sources: Iterable[object]
        match whole:
            case ir.Items(items=items) if key is None:
                spread = (self._contents(e.value, None) for e in items if isinstance(e, ir.Spread))
                return tuple(dict.fromkeys((*items, *(e for found in spread for e in found))))
            case ir.Record(entries=entries):
                pairs = (each for each in entries if isinstance(each, ir.Entry))
                return tuple(each.value for each in pairs if key in (None, each.name))
            case ir.Bind():
                sources = [whole.value]
            case ir.Operation(operator="values" | "convert" | "copy" | "slice"):
                sources = whole.operands[:1]
            case _:
                sources = self.definitions(whole)
        nodes = (each for each in sources if isinstance(each, ir.Syntax))
        return tuple(dict.fromkeys(found for e in nodes for found in self._contents(e, key)))

    def typed(self, definitions: Definitions) -> tuple[Owner, ...]:
        found: list[Owner] = []
        for each in definitions:
            if not isinstance(each, Namespace):
                found += self.owners(each)
            elif each.package not in self.library.untyped:
                found.append(each)
        return tuple(dict.fromkeys(found))

    def members(self, owners: Iterable[Owner], name: str) -> Definitions:
        return tuple(dict.fromkeys(each for owner in owners for each in self.member(owner, name)))

    @memoized(())
    def member(self, owner: Owner, name: str) -> Definitions:
        if isinstance(owner, ir.Class):
            own = self._follow([*self._bound(owner, name), *self._stores(owner).get(name, ())])
            inherited = (self.member(base, name) for base in self.bases(owner))
            return own or next(filter(None, inherited), ())
        inner = self._namespace(f"{owner.dotted}.{name}".lstrip("."), owner.importer, owner.level)
        for module in self.modules.load([self.modules.sources[owner.path]] if owner.path else []):
            own = self._follow(self._bound(module.tree, name))
            if found := own or self._starred(module.tree, name):
                return found
        if owner.path and name in self.library.wholes:
            return (owner,)
        return (inner,) if inner.path or not owner.path else ()

    def bases(self, kind: ir.Class) -> list[Owner]:
        plain = (e.base if isinstance(e, ir.Get) and not e.is_attribute else e for e in kind.bases)
        return [base for each in plain for base in self.owners(each)]

    @memoized(())
    def lineage(self, kind: ir.Class) -> tuple[ir.Class, ...]:
        """The class, and those of the project that it descends from."""
        own = (each for each in self.bases(kind) if isinstance(each, ir.Class))
        return tuple(dict.fromkeys([kind, *(each for base in own for each in self.lineage(base))]))

    def parameters_of(self, model: ir.Class) -> list[ir.Bind]:
        """Its declared fields, in the order in which a call fills them.

        One with a default comes before one without only where it must be given by name.
        """
        declared = (each for base in self.lineage(model)[::-1] for each in base.body)
        fields = {f.name: f for f in declared if isinstance(f, ir.Bind) and f.annotation}
        return sorted(fields.values(), key=lambda each: bool(each.value))

    def outside_bases(self, kind: ir.Class) -> list[str]:
        """The names of the bases that the project does not define."""
        own = {each.name for each in self.lineage(kind)}
        bases = (base for each in self.lineage(kind) for base in each.bases)
        names = (ir.name_of(base) for base in bases if not isinstance(base, ir.Entry))
        return [name for name in names if name and name not in own]

    def _bound(self, scope: ir.Class | ir.File, name: str) -> list[ir.Binding]:
        return _live(self.modules.of(scope).bindings(scope.members.get(name, 0)), None)

    @memoized({})
    def _stores(self, owner: ir.Class) -> dict[str, list[ir.Bind]]:
        """What the class's methods assign to their receiver, and the constants added after it."""
        methods = (each for each in owner.body if isinstance(each, ir.Function))
        receivers = {
            p.variable for each in methods for p in each.parameters if p.kind == "receiver"
        }
        found: dict[str, list[ir.Bind]] = {}
        for store in sorted(self.modules.of(owner).stores, key=lambda each: each.start):
            holder = getattr(getattr(store.target, "base", None), "variable", None)
            is_added = holder == owner.variable and store.parent is owner.parent
            if holder in receivers or (is_added and store.name not in owner.members):
                found.setdefault(store.name, []).append(store)
        return found

    def _held(self, holder: ir.Syntax, name: str) -> Definitions:
        """The functions that a record has under the name."""
        records = self._records(holder) if self.library.has_plain_objects else ()
        entries = (each for record in records for each in record.entries)
        values = (e.value for e in entries if isinstance(e, ir.Entry) and e.name == name)
        found = (each for value in values for each in (value, *self.definitions(value)))
        return tuple(each for each in found if isinstance(each, ir.Function))

    @memoized(())
    def _records(self, node: ir.Syntax) -> tuple[ir.Record, ...]:
        """Those that it is, names, or gives when it is called."""
        sources: Iterable[object]
        match node:
            case ir.Record():
                return (node,)
            case ir.Bind():
                sources = [node.value]
            case ir.Call():
                sources = [node.callee]
            case ir.Function():
                sources = nav.returns(node)
            case _:
                sources = self.definitions(node)
        nodes = (each for each in sources if isinstance(each, ir.Syntax))
        return tuple(dict.fromkeys(record for each in nodes for record in self._records(each)))

    @memoized(())
    def _namesake(self, name: str) -> Definitions:
        """On an object of no known class, the project's only method of that name."""
        sources = () if name in self.library.common_members else self.modules.defining(name)
        modules = self.modules.load(sources) if len(sources) == 1 else ()
        named = (each for module in modules for each in module.names[name])
        methods = [
            f for f in named if isinstance(f, ir.Function) and isinstance(f.parent, ir.Class)
        ]
        return tuple(methods) if len(methods) == 1 else ()

    def _namespace(self, dotted: str, importer: str, level: int) -> Namespace:
        return Namespace(dotted, importer, level, self.modules.locate(dotted, importer, level))

    def _follow(self, bindings: Sequence[ir.Binding]) -> Definitions:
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


def _live(bindings: Sequence[ir.Binding], use: ir.Syntax | None) -> list[ir.Binding]:
    """Those that may hold at `use`, or with no `use`, once their scope has run."""
    live: list[ir.Binding] = []
    for binding in reversed(bindings):
        if use and (binding.end > use.start or nav.is_within(use, binding)):
            continue
        live.append(binding)
        is_certain = isinstance(binding.parent, ir.Scope) and (
            use is not None or binding.parent is nav.scope_of(bindings[0])
        )
        if use and not is_certain:
            block = nav.block_of(binding)
            is_certain = any(child in block for child, _ in nav.ancestry(use))
        if is_certain and not (isinstance(binding, ir.Bind) and binding.value is None):
            break
    return live[::-1]
