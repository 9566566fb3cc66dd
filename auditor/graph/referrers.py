"""The linker's reverse edges: from a definition to what reads or calls it."""

from collections.abc import Iterable, Iterator, Sequence

from auditor.base.memo import memoized
from auditor.graph.link import Linker, Own
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.workspace.modules import Filter, Part

_MOST_CALLING_FILES = 25


class Referrers(Linker):
    @memoized(())
    def references(self, definition: Own, part: Part | None = None) -> tuple[ir.Syntax, ...]:
        """Every name and attribute that may read it; by default, in its own part of the project."""
        part, scope = part or self.modules.part_of(definition), nav.scope_of(definition)
        if isinstance(target := getattr(definition, "target", None), ir.Get):
            assert isinstance(target, ir.Get)
            owners = (each for each in self.owners(target.base) if isinstance(each, ir.Class))
            return self._of_member(list(owners), definition, part)
        if isinstance(definition.parent, ir.Entry):
            return self._of_entry(definition, part)
        if isinstance(scope, ir.Class):
            return self._of_member([scope], definition, part)
        if isinstance(scope, ir.File) and definition.name in scope.members:
            return tuple(self._of_export(definition, part))
        variable = getattr(target or definition, "variable", 0)
        named = self.modules.of(definition).names.get(definition.name, ())
        same = (each for each in named if isinstance(each, ir.Name) and each.variable == variable)
        return tuple(self._reading(same, [definition]))

    @memoized(())
    def callers(self, function: ir.Function) -> tuple[ir.Call, ...]:
        """Calling a class calls its constructor."""
        if self.is_everywhere(function):
            return ()
        names = [*(self.references(function) if function.name else [function])]
        if function.kind == "constructor" and isinstance(function.parent, ir.Class):
            names += self._names_of(function.parent)
        calls = (each.parent for each in names if nav.is_callee(each))
        return tuple(each for each in calls if isinstance(each, ir.Call))

    def _names_of(self, kind: ir.Class) -> list[ir.Syntax]:
        """Its own, and that by which its class methods know it."""
        methods = (each for each in kind.body if isinstance(each, ir.Function) and each.decorators)
        receivers = (p for each in methods for p in each.parameters if p.kind == "receiver")
        return [*self.references(kind), *(e for each in receivers for e in self.references(each))]

    def given_for(self, field: ir.Bind) -> list[ir.Syntax]:
        """What all the calls of a model pass for a field that has no default; or else nothing."""
        kind = field.parent if field.annotation else None
        if not isinstance(kind, ir.Class) or kind.bases or self.constructor(kind):
            return []
        at = [each.name for each in self.parameters_of(kind)].index(field.name)
        calls = (each.parent for each in self._names_of(kind) if nav.is_callee(each))
        given = [nav.argument_of(e, at, field.name) for e in calls if isinstance(e, ir.Call)]
        return list(filter(None, given)) if all(given) else []

    def is_everywhere(self, function: ir.Function) -> bool:
        """So many files may call it that they tell nothing of it, and are not worth parsing."""
        name, kind = function.name, function.parent
        if not isinstance(kind, ir.Class):
            near = self._may_import(nav.path_of(function))
        elif function.kind == "constructor":
            name, near = kind.name, bool
        else:
            near = self._may_hold(self.lineage(kind), name)
        naming = self.modules.holding(name, self.modules.part_of(function)) if name else ()
        return sum(map(near, naming)) > _MOST_CALLING_FILES

    def arguments_for(self, parameter: ir.Parameter) -> Sequence[ir.Syntax]:
        function = parameter.parent
        assert isinstance(function, ir.Function)
        given = (nav.arguments_of(call, function).get(parameter) for call in self.callers(function))
        return [each for each in given if each]

    def callee(self, call: ir.Call) -> ir.Function | None:
        """The project's own function, or a class's constructor."""
        match self.definitions(call.callee):
            case [*_, ir.Function() as function]:
                return function
            case [ir.Class() as kind]:
                return self.constructor(kind)
        return None

    def constructor(self, kind: ir.Class) -> ir.Function | None:
        body = (each for base in self.lineage(kind) for each in base.body)
        return next(
            (f for f in body if isinstance(f, ir.Function) and f.kind == "constructor"), None
        )

    @memoized(())
    def subclasses(self, kind: ir.Class) -> tuple[ir.Class, ...]:
        heirs = ((each, nav.enclosing(each, ir.Class)) for each in self.references(kind))
        direct = [heir for each, heir in heirs if heir and kind in self.bases(heir)]
        return tuple(
            dict.fromkeys(each for heir in direct for each in (heir, *self.subclasses(heir)))
        )

    def _of_export(self, definition: Own, part: Part) -> Iterator[ir.Syntax]:
        """Sought only in files that import its own, or one that passes it on."""
        routes = self._routes_from(definition)
        seen: set[ir.Syntax] = set()
        for name, path in routes:  # grows with each import of it
            routes += [(name, p) for p in self.modules.passing_on(path) if (name, p) not in routes]
            named = self.modules.named(name, part, self._may_import(path))
            for node in self._reading(named, [definition]):
                if node in seen:
                    continue
                seen.add(node)
                if not isinstance(node, ir.Import):
                    yield node
                else:
                    routes += [each for each in self._routes_from(node) if each not in routes]

    def _routes_from(self, binding: ir.Binding) -> list[tuple[str, str]]:
        """Its own name and the others that it is exported under, each with its file."""
        file, named = nav.file_of(binding), getattr(binding, "target", binding)
        variable = getattr(named, "variable", None)
        aliases = (name for name, each in file.members.items() if each == variable)
        return [(name, file.path) for name in dict.fromkeys((binding.name, *aliases))]

    def _of_member(self, owners: list[ir.Class], member: Own, part: Part) -> tuple[ir.Syntax, ...]:
        """A read of what it overrides counts too. A plain name is sought only near its class."""
        name = member.name
        kinds = [base for each in owners for base in self.lineage(each)]
        is_constructor = getattr(member, "kind", "") == "constructor"  # only an heir names that
        is_near = self._may_hold(owners if is_constructor else kinds, name)
        inherited = [each for each in self.members(kinds, name) if isinstance(each, Own)]
        found = tuple(self._reading(self.modules.named(name, part, is_near), [member, *inherited]))
        is_field = isinstance(member, ir.Bind) and isinstance(member.parent, ir.Class)
        return found or tuple(self._on_unknown_objects(member) if is_field else ())

    def _on_unknown_objects(self, field: Own) -> Iterator[ir.Syntax]:
        """Where its own file reads an attribute of that name from an object of no known class."""
        for node in self.modules.of(field).names.get(field.name, ()):
            is_read = isinstance(node, ir.Get) and not nav.is_written(node)
            if is_read and isinstance(node, ir.Get) and not self.owners(node.base):
                yield node

    def _of_entry(self, method: Own, part: Part) -> tuple[ir.Syntax, ...]:
        """A record's function is sought in its own file, and in those that may import that."""
        own = self.modules.of(method).source
        near = {own, *self.modules.mentioning([own])}
        named = self.modules.named(method.name, part, near.__contains__)
        return tuple(self._reading((each for each in named if isinstance(each, ir.Get)), [method]))

    def _may_import(self, path: str) -> Filter:
        word = self.modules.language.module_word(path).encode()
        return lambda source: source.path == path or not word or source.has_word(word)

    @staticmethod
    def _may_hold(kinds: Sequence[ir.Class], member: str) -> Filter:
        words = [each.name.encode() for each in kinds]
        is_distinctive = member.isupper() or "_" in member.strip("_")
        return lambda source: is_distinctive or any(map(source.has_word, words))

    def _reading(self, nodes: Iterable[ir.Syntax], wanted: Sequence[Own]) -> Iterator[ir.Syntax]:
        for node in nodes:
            if not nav.is_written(node) and any(each in wanted for each in self.definitions(node)):
                yield node
