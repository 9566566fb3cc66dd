"""What kind of object an expression is, as far as the project and a table of its libraries tell.

A class and its instances are one type. What lies outside the project goes by its dotted path, with
`()` after it for what it returns, and `@` for a function that it decorates.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.graph import branches, places
from auditor.graph.link import Definition, Namespace
from auditor.graph.referrers import Referrers
from auditor.syntax import ir
from auditor.syntax import navigation as nav

LIST, RECORD = "[]", "{}"
_DEEPEST = 12
_MOST_TYPES = 64


class Held(Struct, frozen=True):
    """A collection, with a member under an index, a key, or any of either."""

    member: "Type"
    slot: ir.Scalar = LIST


Type = str | ir.Class | ir.Function | Namespace | Held


class Libraries(Protocol):
    packages: list[str]

    def canonical(self, path: str) -> str:
        """The one path by which a symbol with several is known."""

    def gives(self, path: str) -> Sequence[str]:
        """The classes of its value, each with the marks of the collections that hold it."""


class Types:
    def __init__(self, linker: Referrers, libraries: Libraries) -> None:
        self._linker, self._libraries = linker, libraries
        self._modules, self._library = linker.modules, linker.library
        self._keeping = {*self._library.copying, *self._library.waiting}

    @memoized(())
    def of(self, node: ir.Syntax | None) -> tuple[Type, ...]:
        """Every type that it may have. Empty where nothing is known."""
        found = tuple(dict.fromkeys(self._inferred(node))) if node else ()
        if len(found) > _MOST_TYPES:  # as in records of records that many functions pass around
            return tuple(sorted(found, key=self._remoteness)[:_MOST_TYPES])
        return found

    def _remoteness(self, kind: Type) -> tuple[bool, int]:
        """Whether it is of no library in the table, and in how many collections it lies."""
        depth = 0
        while isinstance(kind, Held):
            kind, depth = kind.member, depth + 1
        is_known = not isinstance(kind, str) or kind.partition(".")[0] in self._libraries.packages
        return not is_known, depth

    def symbols(self, node: ir.Syntax | None) -> list[str]:
        return [each for each in self.of(node) if isinstance(each, str)]

    def ancestry(self, node: ir.Syntax | None) -> list[str]:
        """The outside classes that it is an instance of."""
        own = (each for each in self.of(node) if isinstance(each, ir.Class))
        return [*self.symbols(node), *(base for each in own for base in self.bases(each))]

    def contents(self, node: ir.Syntax) -> list[str]:
        """The outside classes of it and of its members."""
        return [t for t in (*self.of(node), *_members(self.of(node))) if isinstance(t, str)]

    def is_known(self, node: ir.Syntax) -> bool:
        """Whether it has a class, and is not just what some outside function gives."""
        return any(not isinstance(t, str) or _is_class(t) for t in self.of(node))

    def is_only_outside(self, node: ir.Syntax) -> bool:
        return not any(isinstance(t, ir.Class) and not self.bases(t) for t in self.of(node))

    def providers(self, node: ir.Syntax, name: str) -> list[str]:
        """The outside classes and modules from which it gets a member of that name."""
        return [path for each in self.of(node) for path in self.inherited(each, name)]

    def inherited(self, kind: Type, name: str) -> list[str]:
        if not isinstance(kind, ir.Class):
            return [kind] if isinstance(kind, str) else []
        found = self._linker.member(kind, name)
        return self.bases(kind) if all(isinstance(each, Namespace) for each in found) else []

    def bases(self, kind: ir.Class) -> list[str]:
        written = (base for each in self._linker.lineage(kind) for base in each.bases)
        return [path for base in written for path in self.symbols(base)]

    def callees(self, call: ir.Call) -> list[str]:
        """A constructor goes by its class."""
        constructor = self._library.constructor
        return [p.removesuffix(f".{constructor}") for p in self.providers(call.callee, constructor)]

    def _all(self, nodes: Iterable[ir.Syntax | None]) -> list[Type]:
        return [each for node in nodes for each in self.of(node)]

    def _inferred(self, node: ir.Syntax) -> Iterable[Type]:
        match node:
            case ir.Name() | ir.Import():
                return self._narrowed(node, self._defined(self._linker.definitions(node)))
            case ir.Get(is_attribute=True):
                found = [t for owner in self.of(node.base) for t in self._member(owner, node.name)]
                found += self._given(f"*.{node.name}")
                known = (self._libraries.gives(f"{p}.{node.name}") for p in self.symbols(node.base))
                default = self.of(node.default) if node.default and not any(known) else ()
                return self._narrowed(node, [*found, *default])
            case ir.Get():
                return self._generic(node) or self._narrowed(node, self._subscript(node))
            case ir.Call():
                return self._result(node)
            case ir.Operation():
                return self._operation(node)
            case ir.Bind():
                return self.of(node.annotation) or [*self.of(node.value), *self._added_to(node)]
            case ir.Parameter(kind="receiver"):
                return filter(None, [places.class_of(node)])
            case ir.Parameter():
                return self.of(node.annotation) or self._all(
                    [node.value, *self._linker.arguments_for(node)]
                )
            case ir.Function(kind="property"):
                return self._returned(node)
            case ir.Function():
                marks = (getattr(each, "callee", each) for each in node.decorators)
                return [node, *(f"{path}@" for each in marks for path in self.symbols(each))]
            case ir.Class():
                return [node]
            case ir.Logic(operator="and" | "or"):
                return self._all(node.operands)
            case ir.Branch():
                return self._all([*node.then, *node.otherwise])
        return self._collected(node)

    def _defined(self, definitions: Iterable[Definition]) -> list[Type]:
        found: list[Type] = []
        for each in definitions:
            if not isinstance(each, Namespace):
                found += self.of(each)
            elif not each.package:
                found.append(each)
            elif each.package not in self._library.untyped:
                path = self._libraries.canonical(each.dotted)
                found += [path, *self._given(path)]
        return found

    def _member(self, owner: Type, name: str) -> list[Type]:
        found: list[Type] = []
        if isinstance(owner, ir.Class | Namespace):
            own = self._linker.member(owner, name)
            found += self._defined(d for d in own if not getattr(d, "package", ""))
            found += self._defined(own) if isinstance(owner, Namespace) else []
        for path in self.inherited(owner, name) if name else ():
            if path.count(".") < _DEEPEST:
                member = self._libraries.canonical(f"{path}.{name}")
                found += [member, *self._given(member)]
        return found

    def _given(self, path: str) -> Iterator[Type]:
        for text in self._libraries.gives(path):
            found: Type = text.rstrip(LIST + RECORD)
            for at in range(len(text), len(text.rstrip(LIST + RECORD)), -2):
                found = Held(found, text[at - 2 : at])
            yield found

    def _result(self, call: ir.Call) -> list[Type]:
        name, library = ir.name_of(call), self._library
        plain = [each for each in call.arguments if not isinstance(each, ir.Entry)]
        receiver = getattr(call.callee, "base", None)
        if name in library.copying:
            is_function = all(p.islower() for p in self.symbols(receiver)) and plain
            return self._all(plain[:1] if is_function else [receiver])
        if name in library.waiting:
            found = self._all(getattr(each, "value", each) for each in plain)
            return [*found, *map(Held, found)]
        if name in library.choosing and not receiver:
            return _members(self._all(plain[:1]))
        if name in library.zipping and not receiver:
            columns = enumerate(plain, library.zipping[name])
            return [Held(Held(t, at)) for at, each in columns for t in _members(self.of(each))]
        known: list[Type] = []
        unknown: list[Type] = []
        for callee in self.of(call.callee) or self._defined(self._linker.definitions(call.callee)):
            if isinstance(callee, ir.Function):
                known += self._returned(callee)
            elif not isinstance(callee, str) or _is_class(callee):
                known.append(callee)
            else:
                known += self._given(f"{callee}()")
                unknown.append(f"{callee}()")
        return [*(known or self._given(f"*.{name}()" if receiver else "")), *unknown]

    def _returned(self, function: ir.Function) -> list[Type]:
        if declared := self.of(function.annotation):
            return list(declared)
        found = self._all(nav.returns(function))
        is_series = any(getattr(each, "kind", "") == "yield" for each in nav.within(function))
        return [*found, *map(Held, found)] if is_series else found

    def _operation(self, node: ir.Operation) -> Iterable[Type]:
        first = self._all(node.operands[:1])
        values = (t.member for t in first if isinstance(t, Held) and t.slot != LIST)
        match node.operator:
            case "each":
                return _members(first)
            case "values":
                return map(Held, values)
            case "pairs":
                return (Held(Held(each, 1)) for each in values)
            case "slice":
                return first
            case "|":
                return self._all(node.operands)
            case "+":
                return (each for each in self._all(node.operands) if isinstance(each, Held))
            case "convert" | "copy" | "delete" if not node.spelled or node.spelled in self._keeping:
                return first
            case "partial":
                return self.of(getattr(node.operands[0], "callee", None))
            case "super" if kind := places.class_of(node):
                return self._all(kind.bases)
            case "caught" if handler := nav.enclosing(node, ir.Handler):
                return self._all(handler.caught)
        return ()

    def _collected(self, node: ir.Syntax) -> Iterator[Type]:
        is_comprehension = isinstance(node, ir.Loop)
        if not isinstance(node, ir.Items | ir.Record | ir.Loop):
            return
        for index, part in enumerate(node.children()[-1:] if is_comprehension else node.children()):
            if isinstance(part, ir.Spread):
                found = self.of(part.value)
                yield from found if isinstance(node, ir.Record) else map(Held, _members(found))
            elif isinstance(part, ir.Entry):
                yield from (Held(each, part.name or RECORD) for each in self.of(part.value))
            else:
                yield from (Held(t, LIST if is_comprehension else index) for t in self.of(part))

    def _added_to(self, bind: ir.Bind) -> Iterator[Type]:
        """What its file puts into a collection that starts empty."""
        if not isinstance(bind.value, ir.Items | ir.Record):
            return
        for each in self._modules.of(bind).named_like(bind.target):
            match each.parent:
                case ir.Operation(operator="merge", operands=[target, added]) if target is each:
                    yield from map(Held, _members(self.of(added), any_slot=True))
                case ir.Get(parent=ir.Call(arguments=[*_, added])) as method if method.is_attribute:
                    if method.name in self._library.adding:
                        yield from map(Held, self.of(added))
                    elif method.name in self._library.extending:
                        yield from map(Held, _members(self.of(added)))
                case ir.Get(parent=ir.Bind(value=added)) as slot if nav.is_written(slot):
                    yield from (Held(t, slot.name or RECORD) for t in self.of(added))

    def _subscript(self, node: ir.Get) -> list[Type]:
        found = self.of(node.base)
        if isinstance(node.key, ir.Other):  # a slice
            return list(found)
        key = node.key.value if isinstance(node.key, ir.Literal) else None
        is_any = key is None or (isinstance(key, int) and key < 0)
        held = (each for each in found if isinstance(each, Held))
        members = [each.member for each in held if is_any or each.slot in (key, LIST, RECORD)]
        is_generic = ir.name_of(node.base)[:1].isupper() and not members
        return [*(found if is_generic else members), *self.of(node.default)]

    def _generic(self, node: ir.Get) -> list[Type]:
        """What a type such as a list of tools stands for."""
        name, library = ir.name_of(node.base), self._library
        parts = node.key.items if isinstance(node.key, ir.Items) else [node.key]
        if name in library.wrappers:
            return self._all(parts)
        if name in library.streams:
            return [*self._all(parts), *map(Held, self._all(parts))]
        if name in library.lists or name in library.records:
            return [
                Held(t, LIST if name in library.lists else RECORD) for t in self._all(parts[-1:])
            ]
        if name in library.tuples:
            return [Held(t, at) for at, part in enumerate(parts) for t in self.of(part)]
        return []

    @memoized({})
    def _class_tests(self, scope: ir.Scope) -> dict[str, list[ir.Operation]]:
        """By the name of what is tested."""
        found = defaultdict(list)
        for test in self._modules.of(scope).class_tests:
            if scope.start <= test.start < scope.end and nav.scope_of(test) is scope:
                found[ir.name_of(test.operands[0])].append(test)
        return found

    def _narrowed(self, node: ir.Syntax, found: list[Type]) -> list[Type]:
        """A test of its class on the way here tells best, and one elsewhere better than nothing."""
        known = self._class_tests(nav.scope_of(node)).get(ir.name_of(node), ())
        alike = self._modules.of(node).named_like(node) if known else ()
        tests = [e for e in known if e.operands[0] is not node and e.operands[0] in alike]
        if not tests:
            return found

        def kinds(tests: Iterable[ir.Operation]) -> list[Type]:
            named = self._all(each.operands[1] for each in tests)
            return [each.member if isinstance(each, Held) else each for each in named]

        outcomes = dict(branches.certainties(node))
        passed = [each for each in tests if outcomes.get(each)]
        if narrowed := kinds(passed):
            return narrowed
        library = self._library
        collections = {*library.tuples, *library.lists, *library.records}
        if any(ir.name_of(each.operands[1]) in collections for each in passed):
            return [each for each in found if isinstance(each, Held)]
        failed = kinds(each for each in tests if outcomes.get(each) is False)
        return [each for each in found or kinds(tests) if each not in failed]


def _is_class(path: str) -> bool:
    return path.rpartition(".")[2][:1].isupper()


def _members(types: Iterable[Type], *, any_slot: bool = False) -> list[Type]:
    """What a loop over it gets."""
    held = (each for each in types if isinstance(each, Held))
    return [t.member for t in held if any_slot or t.slot == LIST or isinstance(t.slot, int)]
