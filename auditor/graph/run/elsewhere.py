"""Values that other code made: constants, attributes, and what callers pass."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property

from auditor.graph.guards import ALWAYS, NEVER, START, Guard
from auditor.graph.link import Definition, Definitions, Namespace
from auditor.graph.run.conditions import Conditions
from auditor.graph.values import Closure, Constant, Event, Frame, Items, Record, Symbol, Value
from auditor.syntax import ir
from auditor.syntax import navigation as nav

_MOST_SOURCES = 16


class Elsewhere(Conditions):
    _settled: dict[tuple[Symbol, bool], Value]
    _defined: dict[Definition, Value | None]

    @abstractmethod
    def enter_late(self, call: Event) -> Value | None: ...

    @abstractmethod
    def apply(self, function: ir.Syntax, value: Value) -> Value | None:
        """What the function gives for the value. None where it cannot be followed."""

    @abstractmethod
    def member_of(self, whole: Value, node: ir.Syntax) -> Value: ...

    @abstractmethod
    def read(self, base: Value, key: Value, node: ir.Syntax, default: Value | None) -> Value: ...

    def settle(self, value: Value, *, is_far: bool = False) -> Value:
        if not isinstance(value, Symbol):
            return value
        if (value, is_far) not in self._settled:
            self.guards.spend()
            self._settled[value, is_far] = value  # what depends on itself stays unknown
            found = self._find(value, is_far) or value
            self.unfolded.setdefault(value, []).append(found)
            if isinstance(found, Symbol) and not found.writes:
                found = self.settle(found, is_far=is_far)
            self._settled[value, is_far] = found
        return self._settled[value, is_far]

    def _find(self, symbol: Symbol, is_far: bool) -> Value | None:
        if is_far and (near := self.settle(symbol)) is not symbol:
            return near
        if symbol.call:
            return None if is_far else self.enter_late(symbol.call)
        if isinstance(symbol.node, ir.Parameter):
            return self._passed(symbol.node) if is_far else None
        if symbol.base and symbol.parts:
            is_own = _is_attribute(symbol) and symbol.name != "value"  # else an enum's
            base = self.settle(symbol.base, is_far=is_far and not is_own)
            if base is not symbol.base:
                with self.elsewhere(Frame()):
                    return self.read(base, symbol.parts[0], symbol.node, None)
        found = [each for each in self.definitions(symbol) if not _is_declaration(each)]
        if is_far and not found and (filled := self._filled(symbol)):
            return filled
        found += self._overrides(symbol) if is_far else ()
        if is_far and all(isinstance(each, Namespace) for each in found):
            found = [*self._attached(symbol)] or found
        if (
            symbol.base
            and not is_far
            and sum(not isinstance(each, Namespace) for each in found) > 1
        ):
            return None
        values = [self.defined(each, symbol) for each in found[:_MOST_SOURCES]]
        if not values or None in values or len(found) > _MOST_SOURCES:
            return None
        if symbol.base and isinstance(values[0], Constant) and not values[0].value and not is_far:
            return None  # a placeholder, which is filled where we do not look
        return self.one_of(symbol.node, map(self._when_assigned, found, filter(None, values)))

    def _filled(self, symbol: Symbol) -> Value | None:
        """A field that is only declared is a parameter of its class."""
        fields = (each for each in self.definitions(symbol) if isinstance(each, ir.Bind))
        given = [each for field in fields for each in self.linker.given_for(field)]
        is_known = 0 < len(given) <= _MOST_SOURCES
        return self.one_of(symbol.node, map(self.value_at, given)) if is_known else None

    def _overrides(self, symbol: Symbol) -> list[ir.Bind]:
        """The fields that the heirs of a receiver's class have under the name."""
        receiver = symbol.base.node if isinstance(symbol.base, Symbol) else None
        is_own = isinstance(receiver, ir.Parameter) and receiver.kind == "receiver"
        kind = nav.enclosing(receiver, ir.Class) if receiver and is_own else None
        body = (
            each for heir in (self.linker.subclasses(kind) if kind else ()) for each in heir.body
        )
        return [e for e in body if isinstance(e, ir.Bind) and e.value and e.name == symbol.name]

    def _attached(self, symbol: Symbol) -> list[ir.Bind]:
        """What a lead stores on a library's object, such as the state of a request."""
        holder = getattr(symbol.base, "name", "") if _is_attribute(symbol) else ""
        files = dict.fromkeys(map(self.linker.modules.of, self.focus.leads)) if holder else ()
        found = (each for file in files for each in file.stores if each.name == symbol.name)
        return sorted(
            (
                each
                for each in found
                if ir.name_of(getattr(each.target, "base", None)) == holder and each.value
                if nav.scope_of(each) in self.focus.leads
            ),
            key=lambda each: (nav.path_of(each), each.start),
        )

    def _when_assigned(self, definition: Definition, value: Value) -> Value:
        """A lead may set a flag to a constant under the very test that the flag then stands for."""
        if isinstance(definition, ir.Bind) and isinstance(value, Constant) and value.value is True:
            scope = nav.scope_of(definition)
            if isinstance(scope, ir.Function) and scope in self.focus.leads:
                with self.elsewhere(Frame()):
                    seen = self.start(scope)
                return self.boolean(definition, seen.get(definition, NEVER))
        return value

    def definitions(self, symbol: Symbol) -> Definitions:
        if not symbol.base:
            return () if symbol.parts else self.linker.definitions(symbol.node)
        if not _is_attribute(symbol):
            return ()
        owners = self.linker.owners(symbol.base.node) if isinstance(symbol.base, Symbol) else ()
        return self.linker.members(owners, symbol.name) or self.linker.definitions(symbol.node)

    def defined(self, definition: Definition, reader: Symbol) -> Value | None:
        """The value that a definition gives. None where it is no better known than its reader."""
        if isinstance(definition, ir.Function | ir.Class):
            is_bound = isinstance(definition.parent, ir.Class) and isinstance(
                definition, ir.Function
            )
            closure = Closure(definition, receiver=reader.base if is_bound else None)
            if isinstance(definition, ir.Function) and definition.kind == "property":
                return self.enter_late(Event(reader.node, Frame(), START, self.time, closure))
            return self._wrapped(closure) if definition.decorators else closure
        if isinstance(definition, Namespace):
            return self._imported(definition, reader.node)
        if definition not in self._defined:
            self._defined[definition] = None
            self._defined[definition] = self._assigned(definition, reader)
        return self._defined[definition]

    def _wrapped(self, closure: Closure) -> Value:
        """With the project's decorators, where it is a lead or they put one around it."""
        value: Value = Closure(closure.node)
        for decorator in reversed(closure.node.decorators):
            if closure.node in self.focus.leads or ir.name_of(decorator) in self._around_leads:
                value = self.apply(decorator, value) or value
        if not isinstance(value, Closure) or value.node is closure.node:
            return closure
        given = (closure.receiver,) if closure.receiver else ()
        bound = Event(closure.node, Frame(), START, 0, value, given)
        return Closure(value.node, value.frame, bound=bound)

    @cached_property
    def _around_leads(self) -> set[str]:
        outer = (each for lead in self.focus.leads for _, each in nav.ancestry(lead))
        return {each.name for each in outer if isinstance(each, ir.Function)}

    def _imported(self, symbol: Namespace, node: ir.Syntax) -> Value | None:
        known = self.outside.constants if symbol.package in self.outside.packages else {}
        member = ".".join(symbol.dotted.split(".")[-2:])
        match known.get(member, known.get(symbol.name)):
            case tuple(values):
                return Items(node, [(ALWAYS, self.constant(node, each)) for each in values])
            case int(value) | str(value):
                return self.constant(node, value)
        return None

    def _assigned(self, definition: ir.Bind | ir.Parameter, reader: Symbol) -> Value | None:
        if isinstance(definition, ir.Parameter):
            return Symbol(definition, name=definition.name)
        source = definition.value or definition.annotation
        assert source
        value = self._defined[definition] = self.value_at(source)
        if getattr(definition.parent, "is_enum", False) and not isinstance(value, Constant):
            return self.constant(definition, definition)
        if isinstance(value, Record | Items) and self._settled.get((reader, False)) is reader:
            self._settled[reader, False] = value  # the statements that change it read it too
        for statement in () if isinstance(value, Constant) else self._changes(definition, value):
            is_certain = statement.parent is definition.parent
            with self.elsewhere(Frame()):
                self.narrow(ALWAYS if is_certain else self.chance(statement))
                self.evaluate(statement)
            self._register_leads(statement)
        return value

    def _register_leads(self, store: ir.Syntax) -> None:
        """Runs the decorators and the calls by which the store files a lead in its table."""
        for taker, function in self.linker.filed_by(store) if self.focus.leads else ():
            if function in self.focus.leads and taker in function.decorators:
                self.apply(taker, self._wrapped(Closure(function)))
            elif function in self.focus.leads:
                self.settle(self.value_at(taker))

    def _changes(self, definition: ir.Bind, value: Value) -> Iterator[ir.Syntax]:
        """The statements of its file that write into the value, or lend a local record."""
        variable = getattr(definition.target, "variable", None)
        is_lent = isinstance(value, Record) and isinstance(nav.scope_of(definition), ir.Function)
        for reader in self.linker.modules.of(definition).named_like(definition.target):
            change = nav.change_to(reader) or (is_lent and variable and nav.call_taking(reader))
            if change and definition in self.linker.definitions(reader):
                yield change

    def merge(self, target: Value, added: Value, node: ir.Syntax) -> None:
        for guard, each in self.options(target):
            if isinstance(each, Items):
                members = getattr(self.settle(added), "members", None)
                each.is_open |= members is None
                within = self.both(guard, self.path.guard)
                each.members = each.members + [(self.both(within, g), v) for g, v in members or ()]
                each.is_marked |= added.is_marked
        self.write(target, None, added, node)

    def _passed(self, parameter: ir.Parameter) -> Value | None:
        function = parameter.parent
        assert isinstance(function, ir.Function)
        if row := self._row_for(parameter, function):
            return row
        calls = self.linker.callers(function) if parameter.kind == "plain" else ()
        given = [nav.arguments_of(call, function).get(parameter, parameter.value) for call in calls]
        is_spread = any(isinstance(each, ir.Spread) for call in calls for each in call.arguments)
        if None in given or is_spread or not 0 < len(set(given)) <= _MOST_SOURCES:
            return None
        return self.one_of(parameter, map(self.value_at, filter(None, dict.fromkeys(given))))

    def _row_for(self, parameter: ir.Parameter, test: ir.Function) -> Value | None:
        """What a decorator runs the test with, once for each row of a table."""
        for each in test.decorators:
            match each:
                case ir.Call(arguments=[ir.Literal(value=str(text)), rows, *_]):
                    names = text.replace(",", " ").split()
                    if ir.name_of(each) in self.library.tabling and parameter.name in names:
                        row = self.member_of(self.value_at(rows), each)
                        index = Constant(each, names.index(parameter.name))
                        return self.read(row, index, each, None) if names[1:] else row
        return None

    def value_at(self, node: ir.Syntax) -> Value:
        """The value of an expression that is not on the run's way."""
        with self.elsewhere(Frame()):
            return self.evaluate(node)

    def start(self, scope: ir.Scope) -> dict[ir.Syntax, Guard]:
        """Runs it with unknown arguments, and gives the guard of each of its nodes."""
        parameters = getattr(scope, "parameters", ())
        seen: dict[ir.Syntax, Guard] = {}
        self.frame = Frame(scope, seen=seen)
        for each in parameters:
            self.frame.variables[each.variable] = [(START, Symbol(each, name=each.name))]
        self.execute(scope.body)
        return seen


def _is_attribute(symbol: Symbol) -> bool:
    return getattr(symbol.node, "is_attribute", False)


def _is_declaration(definition: Definition) -> bool:
    is_typed = getattr(getattr(definition, "annotation", None), "operator", "") == "one-of"
    return isinstance(definition, ir.Bind) and definition.value is None and not is_typed
