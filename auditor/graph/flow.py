"""Looking forward: every place that a constant reaches, through all the names it goes by."""

from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct

from auditor.graph.calls import parameter_for
from auditor.graph.resolver import Own
from auditor.graph.values import Evaluator, alternatives
from auditor.syntax import ir
from auditor.workspace.modules import Part

_LONGEST_TRAIL = 12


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
    COMPUTED = auto()
    """An operand of a sum or of formatted text."""
    IDLE = auto()
    """Given a name that nothing reads."""


class Site(Struct, frozen=True):
    """Where a value ends up."""

    node: ir.Syntax
    """The literal itself, or the last name that refers to it."""
    operand: ir.Syntax
    """The largest expression around `node` that may still have the value."""
    role: Role
    trail: tuple[Own, ...]
    """The definitions that the value passed through, first one first."""

    @property
    def is_single(self) -> bool:
        """Not one of a collection."""
        groups = (getattr(each, "value", None) for each in self.trail)
        return not any(isinstance(each, ir.Items) for each in (self.operand, *groups))

    @property
    def origin_name(self) -> Own | None:
        """The first name that the value was given."""
        return next(iter(self.trail), None)

    @property
    def keyed_value(self) -> ir.Syntax | None:
        """What is stored under it, where it is a key."""
        holder = self.consumer.parent if isinstance(self.consumer, ir.Get) else self.consumer
        is_stored = self.role is Role.KEYED and isinstance(holder, ir.Entry | ir.Bind)
        return getattr(holder, "value", None) if is_stored else None

    @property
    def container(self) -> ir.Syntax | None:
        """What it is looked up in, where it is a key."""
        return self.consumer.base if isinstance(self.consumer, ir.Get) else None

    @property
    def is_read(self) -> bool:
        return self.role in (Role.COMPARED, Role.LOOKED_UP, Role.BOUND)

    @property
    def consumer(self) -> ir.Syntax:
        assert self.operand.parent
        return self.operand.parent


def trace(origin: ir.Syntax, evaluator: Evaluator, part: Part | None) -> list[Site]:
    return list(_Tracer(evaluator, part).follow(origin, ()))


class _Tracer:
    def __init__(self, evaluator: Evaluator, part: Part | None) -> None:
        self._part = part
        self._evaluator = evaluator
        self._seen: set[Own] = set()

    def follow(self, node: ir.Syntax, trail: tuple[Own, ...]) -> Iterator[Site]:
        operand = node
        for operand, parent in ir.ancestry(node):
            holder = _holder(operand, parent)
            if holder:
                yield from self._through(holder, node, operand, trail)
                if not isinstance(parent.parent, ir.Bind | ir.Compare):
                    return
            elif not self._passes(operand, parent):
                break
        role = Role.COMPARED if self._is_only_compared(operand) else _role(operand)
        yield Site(node, operand, role, trail)

    def _is_only_compared(self, argument: ir.Syntax) -> bool:
        """Whether it is handed to a predicate of the project's, such as `has_code(error, ...)`."""
        resolver = self._evaluator.resolver
        parameter = parameter_for(argument, resolver)
        readers = resolver.references(parameter) if parameter else ()
        return bool(readers) and all(isinstance(each.parent, ir.Compare) for each in readers)

    def _through(
        self, holder: Own, node: ir.Syntax, operand: ir.Syntax, trail: tuple[Own, ...]
    ) -> Iterator[Site]:
        if holder in self._seen or len(trail) >= _LONGEST_TRAIL:
            return
        self._seen.add(holder)
        trail = (*trail, holder)
        readers = self._evaluator.resolver.references(holder, self._part)
        if isinstance(holder, ir.Function):
            readers = tuple(each.parent for each in readers if isinstance(each.parent, ir.Call))
        if _is_field(holder):
            role = Role.DECLARED if getattr(holder, "annotation", None) is operand else Role.SENT
            yield Site(node, operand, role, trail)
        elif not readers:
            yield Site(node, operand, Role.IDLE, trail)
        for reader in readers:
            yield from self.follow(reader, trail)

    def _passes(self, child: ir.Syntax, parent: ir.Syntax) -> bool:
        if isinstance(parent, ir.Operation) and parent.operator == "+":
            return self._evaluator.is_collection(parent)
        if isinstance(parent, ir.Get | ir.Items) and ir.is_annotation(parent):
            return True
        return not isinstance(parent, ir.Bind) and child in alternatives(parent)


def _holder(child: ir.Syntax, parent: ir.Syntax) -> Own | None:
    """The definition that gives the value a name, if that is what `parent` does."""
    match parent:
        case ir.Bind(target=ir.Name()) if child is not parent.target:
            return parent
        case ir.Bind(target=ir.Get(is_attribute=True), value=ir.Items()) if child is parent.value:
            return parent
        case ir.Parameter() if child is parent.value:
            return parent
        case ir.Exit(kind="return" | "yield", parent=ir.Function(body=[_]) as function):
            return function if function.name else None
    return None


def _is_field(holder: Own) -> bool:
    """A class's lower-case attribute is read through its instances, which we cannot follow."""
    in_class = isinstance(holder, ir.Bind | ir.Function) and isinstance(holder.parent, ir.Class)
    is_collection = isinstance(getattr(holder, "value", None), ir.Items)
    return in_class and holder.name.islower() and not is_collection


def _role(operand: ir.Syntax) -> Role:
    match parent := operand.parent:
        case ir.Compare(relations=relations):
            return Role.BOUND if {"<", "<=", ">", ">="} & set(relations) else Role.COMPARED
        case ir.Operation(operator="range"):
            return Role.BOUND
        case ir.Operation(operator="+" | "-"):
            return Role.COMPUTED
        case ir.Entry(key=key) if key is operand:
            return Role.KEYED
        case ir.Get(key=key, parent=owner) if key is operand:
            is_write = isinstance(owner, ir.Bind) and owner.target is parent
            return Role.KEYED if is_write else Role.LOOKED_UP
        case ir.Get(base=base) if base is operand:
            return Role.COMPUTED
        case ir.Other() | ir.Logic() | ir.Branch() | ir.File() | ir.Loop():
            return Role.COMPUTED
    return Role.SENT
