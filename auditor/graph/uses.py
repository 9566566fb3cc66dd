"""Looking forward: every place that a value reaches, through all the names it goes by."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from auditor.base import limits
from auditor.graph.link import Own
from auditor.graph.referrers import Referrers
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.workspace.modules import Part

_ANY = object()
_PASSING = ("convert", "copy", "one-of", "|", "any", "all")


class Role(Enum):
    SENT = auto()
    """Put into a message, passed to a call, returned or raised."""
    COMPARED = auto()
    BOUND = auto()
    """One end of a range."""
    LOOKED_UP = auto()
    """The key of a read."""
    KEYED = auto()
    """The key of a record's entry, or of a write."""
    DECLARED = auto()
    """Admitted by a field's type."""
    CALLED = auto()
    TESTED = auto()
    """Decides a branch."""
    COMPUTED = auto()
    """An operand of a sum or of formatted text."""
    IDLE = auto()
    """Given a name that nothing reads."""


class Site(Struct, frozen=True):
    """Where a value ends up."""

    node: ir.Syntax
    """The literal itself, or the last name that refers to it before it enters a call."""
    operand: ir.Syntax
    """The largest expression around `node` that may still have the value."""
    role: Role
    trail: tuple[Own | ir.Entry, ...] = ()
    """The definitions and the tables' entries that the value passed through, first one first."""
    is_single: bool = True
    """Not one of a collection."""
    inside: ir.Syntax | None = None
    """The operand that has the role, where the value is an argument and the callee gives it one."""
    way: tuple[ir.Syntax, ...] = ()
    """The expressions that had the value before `node`, where there is only one such way."""

    @property
    def origin_name(self) -> Own | ir.Entry | None:
        """The first name that the value was given."""
        return next(iter(self.trail), None)

    @property
    def end(self) -> ir.Syntax:
        return self.inside or self.operand

    @property
    def consumer(self) -> ir.Syntax:
        assert self.end.parent
        return self.end.parent

    @property
    def keyed_value(self) -> ir.Syntax | None:
        """What is stored under it, where it is a key."""
        holder = self.consumer.parent if isinstance(self.consumer, ir.Get) else self.consumer
        is_stored = self.role is Role.KEYED and isinstance(holder, ir.Entry | ir.Bind)
        return getattr(holder, "value", None) if is_stored else None

    @property
    def container(self) -> ir.Syntax | None:
        """What it is looked up in, or is a key of."""
        match consumer := self.consumer:
            case ir.Get(base=base) | ir.Compare(relations=["in" | "not in"], operands=[_, base]):
                return None if base is self.end else base
        return consumer.parent if self.role is Role.KEYED else None

    @property
    def is_read(self) -> bool:
        return self.role in (Role.COMPARED, Role.LOOKED_UP, Role.BOUND)


class _Carrier(Struct, frozen=True):
    """How an expression holds the value that is followed."""

    trail: tuple[Own | ir.Entry, ...] = ()
    slots: tuple[object, ...] = ()
    """The index or key under which it lies in each list or record, innermost first."""
    is_single: bool = True
    entry: Site | None = None
    """Where it was put into a record. If that is used whole, it is a message and no table."""
    way: tuple[ir.Syntax, ...] = ()


class Follower:
    """Answers one question, within its budget of steps."""

    def __init__(
        self, linker: Referrers, constant: Callable[[ir.Syntax], object], part: Part | None
    ) -> None:
        self._linker = linker
        self._constant = constant
        self._part = part
        self._entries: list[Site] = []
        self._seen: set[tuple[Own, tuple[object, ...]]] = set()
        self._joined: set[Own] = set()
        """The names that the value gets to in several ways, of which only the first is followed."""
        self._in_callee: dict[tuple[ir.Parameter, tuple[object, ...]], list[Site]] = {}

    def sites(self, origin: ir.Syntax) -> tuple[Site, ...]:
        if (
            isinstance(origin, ir.Function)
            and origin.name
            and not isinstance(origin.parent, ir.Entry)
        ):
            found = self._through(origin, self._readers(origin), _Carrier())
        else:
            found = self._follow(origin, _Carrier())
        sites = list(found)
        alone = (s if self._joined.isdisjoint(s.trail) else replace(s, way=()) for s in sites)
        return tuple(dict.fromkeys(alone)) or tuple(self._entries[:1])

    def _follow(self, node: ir.Syntax, held: _Carrier) -> Iterator[Site]:
        operand = node
        for operand, parent in nav.ancestry(node):
            here = Site(node, operand, Role.SENT, held.trail, held.is_single, way=held.way)
            if isinstance(parent, ir.Bind | ir.Parameter) and _names(parent, operand):
                yield from self._named(parent, here, replace(held, way=(*held.way, node)))
                if isinstance(parent, ir.Parameter) or nav.block_of(parent):
                    return
            elif function := _giving(parent):
                readers = self._results(function)
                yield from self._through(function, readers, replace(held, way=(*held.way, node)))
                yield from [] if readers and not _is_row(operand) else [held.entry or here]
                return
            elif isinstance(parent, ir.Get) and operand is parent.base and held.slots:
                if not self._may_take(parent, held.slots[-1]):
                    if nav.is_callee(parent):
                        yield held.entry or replace(here, role=Role.COMPUTED)
                    return
                held, node = _taken(held, is_single=len(held.slots) == 1), parent
            elif held.slots and self._is_overwritten(operand, parent, held.slots[-1]):
                return
            elif passed := self._passed(here, parent, held):
                held = passed
            else:
                break
        here = Site(node, operand, _role(operand), held.trail, held.is_single, way=held.way)
        if not held.entry:
            yield from self._handed(here, held)
        elif here.role is not Role.TESTED and not _is_searched(operand):
            yield held.entry

    def _passed(self, here: Site, parent: ir.Syntax, held: _Carrier) -> _Carrier | None:
        """How the parent holds the value, if it does."""
        child = here.operand
        match parent:
            case ir.Items() | ir.Get() if nav.is_annotation(parent):
                return held
            case ir.Items(items=items):
                if isinstance(child, ir.Spread):
                    return replace(held, slots=(*held.slots[:-1], _ANY))
                is_shifted = ir.Spread in map(type, items)
                index = (
                    _ANY if is_shifted else (items.index(child), items.index(child) - len(items))
                )
                return replace(held, slots=(*held.slots, index), is_single=False)
            case ir.Entry(parent=ir.Record()) if child is parent.value:
                self._entries.append(here)
                key = self._constant(parent.key)
                slots = (*held.slots, _ANY if key is None else (key,))
                return _Carrier((*held.trail, parent), slots, False, held.entry or here, held.way)
            case ir.Operation(operator="each") if held.slots and not held.entry:
                return _taken(held, is_single=False)
            case ir.Operation(operator="values" | "slice") if held.slots:
                return replace(held, slots=(*held.slots[:-1], _ANY), entry=None)
            case ir.Operation(operator=operator) if operator in _PASSING or (
                operator == "+" and held.slots and not held.entry
            ):
                return held
            case ir.Loop(is_expression=True) if child is parent.body[-1]:
                is_test = (
                    isinstance(parent.parent, ir.Operation) and parent.parent.operator in _PASSING
                )
                return held if is_test else replace(held, slots=(*held.slots, _ANY))
            case ir.Branch(is_expression=True) if child is not parent.test:
                return held
            case ir.Get(default=default) if child is default or self._is_enum_value(parent):
                return held
            case ir.Call() if ir.name_of(parent) in self._linker.library.choosing:
                return _taken(held, is_single=False) if held.slots else held
            case ir.Spread(parent=ir.Items() | ir.Record()) | ir.Record() | ir.Logic():
                return held
        return None

    def _is_overwritten(self, table: ir.Syntax, whole: ir.Syntax, slot: object) -> bool:
        """Whether the table is merged with later entries, of which one has the same key."""
        match whole:
            case ir.Record(entries=entries) if isinstance(table, ir.Spread):
                later = entries[entries.index(table) + 1 :]
            case ir.Operation(operator="|", operands=[first, ir.Record(entries=later)]):
                later = later if first is table else []
            case _:
                return False
        return any(isinstance(e, ir.Entry) and (self._constant(e.key),) == slot for e in later)

    def _may_take(self, read: ir.Get, slot: object) -> bool:
        if nav.is_written(read):
            return False
        key = self._constant(read.key)
        if read.is_attribute and nav.is_callee(read):
            return self._linker.library.has_plain_objects and slot == (key,)
        return not isinstance(slot, tuple) or key is None or key in slot

    def _is_enum_value(self, read: ir.Get) -> bool:
        return read.is_attribute and read.name == "value"

    def _named(self, holder: ir.Bind | ir.Parameter, here: Site, held: _Carrier) -> Iterator[Site]:
        readers, named = self._readers(holder), replace(here, trail=(*held.trail, holder))
        owner = holder.parent if isinstance(holder.parent, ir.Class) else None
        is_attribute = isinstance(getattr(holder, "target", None), ir.Get)
        is_field = is_attribute or (owner is not None and not owner.is_enum and _is_model(owner))
        if isinstance(holder, ir.Bind) and here.operand is not holder.value:
            role = Role.KEYED if here.operand is holder.alias else Role.DECLARED
            yield replace(named, role=role)
        elif is_field and not held.slots and (not readers or self._travels(holder)):
            yield named
        elif not readers:
            yield held.entry or replace(named, role=Role.IDLE)
        yield from self._through(holder, readers, held)

    def _travels(self, field: ir.Bind | ir.Parameter) -> bool:
        """Whether its object is an error or a model, whose fields are read where we cannot see."""
        owner = nav.enclosing(field, ir.Class)
        is_constant = field.parent is owner and field.name.isupper()
        return not is_constant and owner is not None and bool(self._linker.outside_bases(owner))

    def _through(self, holder: Own, readers: Sequence[ir.Syntax], held: _Carrier) -> Iterator[Site]:
        if (holder, held.slots) in self._seen:
            self._joined.add(holder)
        elif len(held.trail) < limits.LONGEST_TRAIL:
            self._seen.add((holder, held.slots))
            for reader in readers:
                yield from self._follow(reader, replace(held, trail=(*held.trail, holder)))

    def _readers(self, holder: Own) -> Sequence[ir.Syntax]:
        return self._linker.references(holder, self._part)

    def _results(self, function: ir.Function) -> Sequence[ir.Syntax]:
        """The expressions that have the value which it gives."""
        if function.kind == "fixture":
            named = self._linker.modules.named(function.name, Part.TESTS)
            taken = ((each, self._linker.definitions(each)) for each in named)
            return [
                each for each, found in taken if any(isinstance(d, ir.Parameter) for d in found)
            ]
        readers = self._readers(function)
        calls = [each.parent for each in readers if each.parent and nav.is_callee(each)]
        return readers if function.kind == "property" else calls

    def _handed(self, here: Site, held: _Carrier) -> Iterator[Site]:
        """An argument has the role that the callee gives it. To send it outweighs all others."""
        call = nav.call_taking(here.operand)
        function = self._linker.callee(call) if call else None
        given = nav.arguments_of(call, function) if call and function else {}
        parameter = next((p for p, argument in given.items() if argument is here.operand), None)
        inner = self._within(parameter, held) if parameter else []
        if call and inner and all(_giving(each.consumer) for each in inner):
            yield from self._follow(call, held)
        elif inner and all(each.role is not Role.SENT for each in inner):
            for each in inner:
                yield replace(here, role=each.role, inside=each.end, is_single=each.is_single)
        else:
            yield here

    def _within(self, parameter: ir.Parameter, held: _Carrier) -> list[Site]:
        if (key := (parameter, held.slots)) not in self._in_callee:
            self._in_callee[key] = []
            if len(self._in_callee) < limits.LONGEST_TRAIL:
                sites = _Inside(self, parameter).sites_of(replace(held, trail=()))
                self._in_callee[key] = [each for each in sites if each.role not in _IDLE]
        return self._in_callee[key]


class _Inside(Follower):
    """Follows a parameter within one call: what its function returns goes to that caller alone."""

    def __init__(self, outer: Follower, parameter: ir.Parameter) -> None:
        super().__init__(outer._linker, outer._constant, outer._part)
        self._in_callee, self._parameter = outer._in_callee, parameter

    def sites_of(self, held: _Carrier) -> Iterator[Site]:
        return self._through(self._parameter, self._readers(self._parameter), held)

    def _results(self, function: ir.Function) -> Sequence[ir.Syntax]:
        return ()

    def _readers(self, holder: Own) -> Sequence[ir.Syntax]:
        is_stored = isinstance(getattr(holder, "target", None), ir.Get)
        return () if is_stored else super()._readers(holder)


_IDLE = (Role.IDLE, Role.COMPUTED, Role.TESTED)


def _taken(held: _Carrier, *, is_single: bool) -> _Carrier:
    slots = held.slots[:-1]
    return _Carrier(held.trail, slots, is_single, held.entry if len(slots) > 1 else None, held.way)


def _names(holder: ir.Bind | ir.Parameter, child: ir.Syntax) -> bool:
    target = getattr(holder, "target", None)
    return child is not target and (not isinstance(target, ir.Get) or target.is_attribute)


def _giving(node: ir.Syntax) -> ir.Function | None:
    """The function whose one result the statement gives: another name for that value."""
    if not isinstance(node, ir.Exit) or node.kind not in ("return", "yield"):
        return None
    function = nav.scope_of(node)
    if not isinstance(function, ir.Function) or not function.name:
        return None
    return function if sum(map(_is_something, nav.returns(function))) == 1 else None


def _is_something(result: ir.Syntax) -> bool:
    parts = result.items if isinstance(result, ir.Items) else [result]
    return not parts or not all(isinstance(p, ir.Literal) and p.value is None for p in parts)


def _is_row(node: ir.Syntax) -> bool:
    """A tuple of unlike things, such as a code with its message."""
    kinds = {type(each.value) for each in node.children() if isinstance(each, ir.Literal)}
    return isinstance(node, ir.Record) or (isinstance(node, ir.Items) and len(kinds) > 1)


def _is_searched(table: ir.Syntax) -> bool:
    return isinstance(table.parent, ir.Compare) and table.parent.relations[0] in ("in", "not in")


def _is_model(kind: ir.Class) -> bool:
    return kind.is_model and bool(kind.bases or kind.decorators)


def _role(operand: ir.Syntax) -> Role:
    match parent := operand.parent:
        case ir.Compare(relations=relations):
            return Role.BOUND if {"<", "<=", ">", ">="} & set(relations) else Role.COMPARED
        case ir.Operation(operator="range"):
            return Role.BOUND
        case ir.Entry(key=key) if key is operand:
            return Role.KEYED
        case ir.Get(key=key) if key is operand:
            return Role.KEYED if nav.is_written(parent) else Role.LOOKED_UP
        case ir.Call(callee=callee) if callee is operand:
            return Role.CALLED
        case ir.Branch(test=test) | ir.Assert(test=test) if test is operand:
            return Role.TESTED
        case ir.Operation(operator="+" | "-" | "each" | "pairs" | "instance-of") | ir.Get():
            return Role.COMPUTED
        case ir.Other() | ir.Branch() | ir.File() | ir.Loop() | ir.Operation(operator="slice"):
            return Role.COMPUTED
    return Role.SENT
