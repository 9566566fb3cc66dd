"""A key of a record, and what the code around it shows of which record that is.

    status = {"state": s, "at": now}    written; beside `at`; called `status`
    task["status"].get("state")         read; called `status`, within `task`
    class Status: state: State          declared; called `Status`

Keys and names are in snake case, since a model's fields are often spelled that way.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.base.words import snake_case
from auditor.graph import Graph, places
from auditor.graph.uses import Role, Site
from auditor.syntax import ir
from auditor.syntax import navigation as nav

Action = Literal["written", "read", "declared"]
_MOST_STEPS = 4
_MOST_CALLERS = 6


class Shape(Struct, frozen=True):
    node: ir.Syntax
    values: dict[str, ir.Syntax | None] = {}
    """Its keys. Each has its value where that is written here."""
    names: Sequence[frozenset[str]] = ()
    """What it is called, and then what each record around it is called."""
    is_closed: bool = False
    maker: str = ""
    """The outside class or function that is given the keys."""
    compared: frozenset[tuple[str, object]] | None = None
    """Of one that comes from elsewhere: each key, with each constant that it is compared with."""


class Slot(Struct, frozen=True):
    node: ir.Syntax
    key: str
    action: Action
    shape: Shape
    is_attribute: bool = False

    @property
    def is_literal(self) -> bool:
        """Its spelling is that on the wire, as no model stands between."""
        return self.action != "declared" and not isinstance(self.shape.node, ir.Call)

    @property
    def is_stored(self) -> bool:
        """Put into a record that was made before."""
        return self.action == "written" and isinstance(self.node.parent, ir.Get)


class Slots:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._linker = graph, graph.linker

    def of_key(self, node: ir.Syntax) -> Slot | None:
        """`node` is a key, or the entry, lookup or field that has one."""
        holder = node if isinstance(node, ir.Entry | ir.Get) else node.parent
        match holder:
            case ir.Entry(parent=ir.Record() | ir.Call() as whole) if node is not holder.value:
                shape = self.shape(whole)
                return Slot(holder.key, self._key(holder.key), "written", shape) if shape else None
            case ir.Get() if node is holder or node is holder.key:
                action: Action = "written" if nav.is_written(holder) else "read"
                key, shape = self._key(holder.key), self._held(holder.base)
                return Slot(holder.key, key, action, shape, holder.is_attribute)
            case ir.Compare(relations=["in" | "not in"], operands=[key_node, base]):
                if key_node is node:
                    return Slot(node, self._key(node), "read", self._held(base))
            case ir.Bind(parent=ir.Class() as model) if node is not holder.value:
                return self._field(holder, model)
        return None

    def of_value(self, origin: ir.Syntax) -> Iterator[tuple[ir.Syntax, Slot]]:
        """The keys that a constant is put under or is compared with, each with where that is."""
        match origin.parent:
            case ir.Entry(value=value) as entry if value is origin:
                yield from ((origin, slot) for slot in filter(None, [self.of_key(entry)]))
            case ir.Bind(parent=ir.Class(is_enum=True) as kind):
                yield from ((origin, slot) for slot in self._fields_of_type(kind))
        for site in self._graph.uses(origin):
            yield from ((site.node, slot) for slot in self._at(site, _MOST_STEPS - 2))

    def _at(self, site: Site, steps: int) -> Iterator[Slot]:
        holder, last = site.consumer, site.trail[-1] if site.trail else None
        if isinstance(holder, ir.Compare):
            reads = (each for other in places.other_operands(site) for each in self.sources(other))
            yield from filter(None, (self.of_key(e) for e in reads if isinstance(e, ir.Get)))
        elif site.role is Role.KEYED:
            yield from self._lookups_in(site.container)
        elif isinstance(last, ir.Bind) and last is holder and isinstance(last.parent, ir.Class):
            yield from [] if last.parent.is_enum else [self._field(last, last.parent)]
        elif isinstance(holder, ir.Bind) and isinstance(holder.target, ir.Get):
            yield from filter(None, [self.of_key(holder.target)])
        elif isinstance(holder, ir.Entry) and site.is_single and (slot := self.of_key(holder)):
            yield slot
        elif steps and site.is_single and (parameter := self._parameter_for(site.end)):
            for reader in self._linker.references(parameter):
                for inner in self._graph.uses(reader):
                    yield from self._at(inner, steps - 1)

    def _lookups_in(self, table: ir.Syntax | None) -> Iterator[Slot]:
        for key in self._graph.keys_into(table) if table else ():
            reads = (each for each in self.sources(key) if isinstance(each, ir.Get))
            yield from filter(None, map(self.of_key, reads))

    def _parameter_for(self, argument: ir.Syntax) -> ir.Parameter | None:
        call = nav.call_taking(argument)
        function = self._linker.callee(call) if call else None
        given = nav.arguments_of(call, function) if call and function else {}
        return next((each for each, value in given.items() if value is argument), None)

    def _key(self, node: ir.Syntax) -> str:
        return snake_case(self._graph.origins(node).text)

    def _field(self, field: ir.Bind, model: ir.Class) -> Slot:
        key = self._key(field.alias) if field.alias else snake_case(field.name)
        return Slot(field.target, key, "declared", self._model(model))

    def _fields_of_type(self, kind: ir.Class) -> Iterator[Slot]:
        for reference in filter(nav.is_annotation, self._linker.references(kind)):
            field = nav.enclosing(reference, ir.Bind)
            if field and isinstance(field.parent, ir.Class):
                yield self._field(field, field.parent)

    @memoized(None)
    def shape(self, whole: ir.Syntax) -> Shape | None:
        """Of a record, of a class, or of a call that makes an object."""
        if isinstance(whole, ir.Class):
            return self._model(whole)
        own, maker, values = [], "", dict[str, ir.Syntax | None]()
        if isinstance(whole, ir.Call):
            model, maker = self.class_made(whole), self._graph.outside_symbol(whole.callee)
            if not model and not ir.name_of(whole)[:1].isupper():
                return None
            own = [ir.name_of(whole)]
            values |= self._model(model).values if model else {}
        parts = whole.arguments if isinstance(whole, ir.Call) else whole.children()
        values |= {self._key(e.key): e.value for e in parts if isinstance(e, ir.Entry)}
        is_closed = all(isinstance(each, ir.Entry) for each in parts) and "" not in values
        if isinstance(named := whole.parent, ir.Bind) and isinstance(named.target, ir.Name):
            values = self._touched(named.target) | values
            changes = map(nav.change_to, self._graph.modules.of(whole).named_like(named.target))
            is_closed &= not any(isinstance(each, ir.Operation) for each in changes)
        is_closed &= not places.is_spread(whole) and not isinstance(whole.parent, ir.Operation)
        first, *rest = [*self._names_above(whole), frozenset[str]()]
        names = [first.union(map(snake_case, own)), *rest]
        return Shape(whole, values, names, is_closed and (bool(maker) or not own), maker)

    def class_made(self, call: ir.Call) -> ir.Class | None:
        found = self._linker.definitions(call.callee)
        return next((each for each in found if isinstance(each, ir.Class)), None)

    @memoized(None)
    def _model(self, model: ir.Class) -> Shape:
        fields = (each for kind in self._linker.lineage(model) for each in places.fields_of(kind))
        values = {self._key(f.alias) if f.alias else snake_case(f.name): f.value for f in fields}
        return Shape(model, values, [frozenset([snake_case(model.name)])])

    def _names_above(self, node: ir.Syntax) -> Iterator[frozenset[str]]:
        for child, parent in nav.ancestry(node):
            match parent:
                case ir.Entry():
                    yield frozenset([self._key(parent.key)])
                case ir.Bind():
                    yield frozenset([snake_case(parent.name)])
                    return
                case ir.Call(callee=ir.Get(base=base)) if (
                    ir.name_of(parent) in self._graph.library.adding
                ):
                    yield frozenset([snake_case(ir.name_of(base))])
                    return
                case ir.Exit():
                    yield frozenset([snake_case(ir.name_of(nav.scope_of(parent)))])
                    return
                case ir.Call() if not isinstance(child, ir.Entry):
                    return

    def _held(self, base: ir.Syntax) -> Shape:
        """Of a value that keys are read from or written to."""
        sources = self.sources(base)
        values, names = self._touched(base), {snake_case(ir.name_of(each)) for each in sources}
        for each in sources:
            if isinstance(each, ir.Record) and (made := self.shape(each)):
                values = made.values | values
            elif isinstance(each, ir.Parameter) and each.annotation:
                names.add(snake_case(ir.name_of(each.annotation)))
        outer = (each.base for each in sources if isinstance(each, ir.Get))
        around = (ir.name_of(each) for holder in outer for each in self.sources(holder))
        called = [frozenset(names), frozenset(map(snake_case, around))]
        return Shape(base, values, called, compared=frozenset(self._compared(base)))

    def _compared(self, name: ir.Syntax) -> Iterator[tuple[str, object]]:
        for read in (each.parent for each in self._mentions(name)):
            if isinstance(read, ir.Get) and isinstance(test := read.parent, ir.Compare):
                others = (self._graph.origins(each) for each in test.operands if each is not read)
                yield from ((self._key(read.key), v) for each in others for v in each.known)

    def _mentions(self, name: ir.Syntax) -> Sequence[ir.Syntax]:
        return (
            self._graph.modules.of(name).named_like(name) if isinstance(name, ir.Name) else [name]
        )

    def _touched(self, name: ir.Syntax) -> dict[str, ir.Syntax | None]:
        """The keys that are read from the same variable or written to it."""
        found: dict[str, ir.Syntax | None] = {}
        for each in self._mentions(name):
            match each.parent:
                case ir.Get(base=base, key=key) as access if base is each:
                    is_stored = nav.is_written(access)
                    found[self._key(key)] = places.value_under(key) if is_stored else None
                case ir.Compare(relations=["in" | "not in"], operands=[key, base]) if base is each:
                    found.setdefault(self._key(key), None)
        return found

    @memoized(())
    def sources(self, node: ir.Syntax) -> tuple[ir.Syntax, ...]:
        """The expression, and those that it is another name for or is a member of."""
        found, level = dict[ir.Syntax, None](), [node]
        for _ in range(2 * _MOST_STEPS):
            found |= dict.fromkeys(level)
            level = [each for one in level for each in self._before(one) if each not in found]
        return tuple(found)

    def _before(self, node: ir.Syntax) -> Sequence[ir.Syntax]:
        match node:
            case ir.Name():
                own = self._linker.definitions(node)
                return [each for each in own if isinstance(each, ir.Bind | ir.Parameter)]
            case ir.Bind(value=value):
                return [value] if value else []
            case ir.Parameter(kind="plain"):
                return self._linker.arguments_for(node)[:_MOST_CALLERS]
            case ir.Get(is_attribute=True, name="value") | ir.Get(key=ir.Literal(value=int())):
                return [node.base]
            case ir.Operation(operator="each" | "convert" | "copy") | ir.Logic():
                return node.operands
            case ir.Branch():
                return [*node.then, *node.otherwise]
            case ir.Items() | ir.Spread():
                return node.children()
            case ir.Loop(is_expression=True):
                return node.body[-1:]
        return []

    def shapes_under(self, slot: Slot) -> Iterator[Shape]:
        """The records that are written under the key, alone or in a list."""
        value = slot.shape.values.get(slot.key)
        yield from self.shapes_in(value) if value and slot.action == "written" else ()

    def shapes_in(self, value: ir.Syntax) -> Iterator[Shape]:
        made = (each for each in self.sources(value) if isinstance(each, ir.Record | ir.Call))
        return filter(None, map(self.shape, made))


def keys_above(node: ir.Syntax) -> list[ir.Syntax]:
    """The keys of all the entries that it lies within."""
    around = nav.ancestry(node)
    return [
        each.key for child, each in around if isinstance(each, ir.Entry) and child is each.value
    ]


def group_around(node: ir.Syntax) -> ir.Syntax:
    """The function that it lies in; or else its class, or its statement."""
    scope = nav.scope_of(node)
    if not isinstance(scope, ir.File):
        return scope
    return next((child for child, parent in nav.ancestry(node) if parent is scope), node)
