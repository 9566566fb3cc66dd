"""Calls: which are entered, and how arguments become parameters."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from auditor.base import limits
from auditor.graph.guards import ALWAYS, NEVER, START, Guard
from auditor.graph.run.elsewhere import Elsewhere
from auditor.graph.run.state import Options
from auditor.graph.values import (
    Atom,
    Choice,
    Closure,
    Constant,
    Event,
    Frame,
    Items,
    Record,
    Symbol,
    Value,
    Write,
)
from auditor.syntax import ir
from auditor.syntax import navigation as nav

_MOST_NODES = 1200
_MOST_CALLS_DOWN = 12
_MOST_ENUM_MEMBERS = 30


class Calls(Elsewhere):
    _running: list[ir.Function]
    _spent: Counter[ir.Function]

    @abstractmethod
    def members(self, whole: Value) -> Options | None: ...

    def call(self, event: Event) -> Value:
        """A call that is not worth entering now gives a symbol, which can be settled later."""

        def make(callee: Value) -> Value:
            each = Event(
                event.node, self.frame, self.path, self.tick(), callee, event.arguments, event.named
            )
            if not self.is_aside:
                self.calls.append(each)
            each.result = (self._is_worth_entering(each) and self._enter(each)) or self._put_off(
                each
            )
            return each.result

        return self.fork(event.node, self.options(event.value), make)

    def enter_late(self, call: Event) -> Value | None:
        if call.frame.detours >= self.focus.detours:
            return None
        with self.elsewhere(call.frame, call.path, call.time or None):
            return self._enter(call)

    @cached_property
    def _lead_names(self) -> frozenset[str]:
        leads = self.focus.leads
        classes = (ir.name_of(each.parent) for each in leads if each.kind == "constructor")
        return frozenset((*classes, *(each.name for each in leads)))

    @cached_property
    def _without_marks(self) -> Callable[[Guard], Guard]:
        def outcome(atom: Atom) -> bool | None:
            return False if atom.other and atom.other.is_marked else None

        return self.guards.assuming(outcome)

    def _is_worth_entering(self, call: Event) -> bool:
        callee = call.value
        name = callee.node.name if isinstance(callee, Closure) else getattr(callee, "name", "")
        if name in self._lead_names or (isinstance(callee, Closure) and callee.frame):
            return True
        if any(isinstance(v, Closure) and v.node in self.focus.leads for v in call.arguments):
            return True
        if (
            self.is_aside
            or self.frame.detours >= self.focus.detours
            or self.guards.steps > limits.STEPS / 4
        ):
            return False
        receiver = callee.receiver if isinstance(callee, Closure) else None
        marked = [each for each in (*call.given, receiver) if each and each.is_marked]
        if marked if self.focus.follows_texts else any(not isinstance(v, Constant) for v in marked):
            return True
        is_chosen = self.focus.follows_choices and not self.frame.detours
        return is_chosen and self._without_marks(self.path.guard) == NEVER

    def _put_off(self, call: Event) -> Symbol:
        self._name_options(call)
        result = self.unknown(call.node, call.value, *call.given)
        result.name, result.call = ir.name_of(call.node), call
        result.is_marked &= self.focus.follows_answers
        for argument in call.given:
            for _, each in self.options(argument):
                if isinstance(each, Record | Symbol) and result.name not in self.library.observing:
                    each.borrowers.append(result)
        if self.focus.follows_answers and result.name in self.library.adding:
            self._add_member(call)
        is_sending = any(_is_message(each) and not _is_answer(each) for each in call.given)
        is_watched = self.attempts and (is_sending or call.node in self.focus.places)
        if self.focus.follows_answers and (is_watched or result.name in self.library.raising):
            raises = self.test(result, "raises", None, call.node)
            self.raised.append((self.guards.along(self.path, raises), None))
            self.narrow(-raises)
        return result

    def _add_member(self, call: Event) -> None:
        """So that a later test finds it in a collection whose other members are not known."""
        match getattr(call.value, "base", None), call.arguments:
            case Symbol() as whole, [Symbol() as member]:
                self.write(whole, member, member, call.node)

    def _name_options(self, call: Event) -> None:
        """Where a language has no named arguments, a posting takes them as a last record."""
        library = self.library
        if not library.takes_options or call.named or not call.arguments:
            return
        *others, last = call.arguments
        is_posting = ir.name_of(call.node) in library.posting
        if not is_posting and not (others and isinstance(last, Record)):
            return
        keys = self.shape(last).entries.keys() if isinstance(last, Record | Symbol) else ()
        has_body = any(each in keys for each in library.bodies)
        is_likely = has_body or library.headers in keys or len(others) > 1
        if (is_posting and is_likely) or (has_body and "method" in keys):
            call.arguments, call.named = tuple(others), Record(call.node, is_marked=last.is_marked)
            call.named.writes = [Write(0, ALWAYS, None, last, call.node)]

    def _enter(self, call: Event) -> Value | None:
        """None where the callee is not the project's, or cannot be followed."""
        callee = self.settle(call.value)
        if isinstance(callee, Symbol):
            callee = self.settle(
                callee, is_far=isinstance(callee.node, ir.Parameter) and not self.is_late
            )
        targets = [
            pair
            for guard, each in self.options(callee)
            for pair in self._targets(call, guard, each)
        ]
        if not targets or len(call.frame.via) > _MOST_CALLS_DOWN:
            return None
        call.is_entered = True
        return self.fork(call.node, targets, lambda target: self._invoke(target, call))

    def _targets(self, call: Event, guard: Guard, callee: Value) -> list[tuple[Guard, Closure]]:
        """A method also stands for those that heirs define in its place."""
        if not isinstance(callee, Closure) or callee.node in (*self._running, call.frame.scope):
            return []
        method, is_test = callee.node, self.linker.modules.is_test
        if isinstance(method, ir.Function) and method not in self.focus.leads:
            is_carrying = any(map(_is_message, call.given))
            self._spent[method] += 0 if is_carrying else nav.size(method)
            if (nav.size(method) if is_carrying else 2 * self._spent[method]) > _MOST_NODES:
                return []
        if is_test(call.node) and not is_test(method) and self.frame.scope:
            return []  # the code under test answers for itself
        if not isinstance(method, ir.Function) or not isinstance(method.parent, ir.Class):
            return [(guard, callee)]
        if method.kind == "abstract":
            found = self.linker.members(self.linker.subclasses(method.parent), method.name)
            own = [e for e in found if isinstance(e, ir.Function) and e.kind != "abstract"]
        else:
            own = [method, *self._overriding_leads(method, callee.receiver)]
        if own == [method]:
            return [(guard, callee)]
        closures = [
            Closure(each, receiver=callee.receiver) for each in own if each not in self._running
        ]
        options = self.options(self.one_of(method, closures))
        return [(self.both(guard, g), each) for g, each in options if isinstance(each, Closure)]

    def _overriding_leads(self, method: ir.Function, receiver: Value | None) -> list[ir.Function]:
        """What runs in its place, where the receiver may be of an heir."""
        is_open = isinstance(receiver, Symbol) and isinstance(receiver.node, ir.Parameter)
        named = self.focus.leads if is_open and method.name in self._lead_names else ()
        found = (
            each
            for each in named
            if each.name == method.name and isinstance(each.parent, ir.Class) and each is not method
            if method.parent in self.linker.lineage(each.parent)
        )
        return sorted(found, key=lambda each: (nav.path_of(each), each.start))

    def _invoke(self, target: Closure, call: Event) -> Value:
        arguments, named = call.arguments, call.named
        if target.bound:
            arguments, named = (*target.bound.arguments, *arguments), self.record(call.node)
            for each in filter(None, (target.bound.named, call.named)):
                self.write(named, None, each, call.node)
        if isinstance(target.node, ir.Function):
            return self._run(target.node, target, call, arguments, named)
        if target.node.is_enum and arguments:
            return self._enum_member(target, arguments[0], call.node)
        instance = self.record(call.node, target.node)
        if constructor := self.linker.constructor(target.node):
            self._run(constructor, Closure(constructor, receiver=instance), call, arguments, named)
        else:
            self._fill(instance, target.node, arguments, named)
        return instance

    def _enum_member(self, kind: Closure, value: Value, node: ir.Syntax) -> Value:
        """A value that is no member's raises."""
        members = self.members(kind) or []
        if not isinstance(value, Symbol) or not 0 < len(members) <= _MOST_ENUM_MEMBERS:
            return value
        options = [(self.compare(value, "==", each, node), each) for _, each in members]
        self.narrow(self.guards.either(guard for guard, _ in options))
        return self.choose(node, options)

    def _fill(
        self, instance: Record, kind: ir.Class, arguments: tuple[Value, ...], named: Record | None
    ) -> None:
        """A class with no constructor of its own is a model: a record of its fields."""
        given = self.shape(named).entries if named else {}
        if set(self.linker.outside_bases(kind)) - set(self.library.plain_bases):
            self.write(instance, None, self.unknown(kind, *arguments), kind)
        for at, field in enumerate(self.linker.parameters_of(kind)):
            name = field.name
            alias = self.settle(self.value_at(field.alias)) if field.alias else None
            alias = alias or self._derived_key(kind, self.constant(field.target, name))
            passed = [
                each.value
                for key in (name, getattr(alias, "value", name))
                for each in given.get(key, ())
            ]
            default = Symbol(field.target, name=name) if field.value else None
            if value := next(iter([*arguments[at : at + 1], *passed]), default):
                for key in filter(None, (self.constant(field.target, name), alias)):
                    self.write(instance, key, value, field.target)
        for write in named.writes if named else ():
            if write.value and not write.key:
                self.write(instance, None, write.value, write.node)

    def _derived_key(self, model: ir.Class, name: Constant) -> Value | None:
        """What the project's own function, which the model is set to use, makes of the name."""
        for kind in self.linker.lineage(model):
            names = self.linker.modules.of(kind).names
            for option in (each for word in self.library.aliasing for each in names.get(word, ())):
                rule = getattr(option.parent if nav.is_written(option) else option, "value", None)
                if rule and nav.is_within(option, kind):
                    key = self.apply(rule, name)
                    return key if key is None or isinstance(key, Constant) else Symbol(rule)
        return None

    def apply(self, function: ir.Syntax, value: Value) -> Value | None:
        with self.elsewhere(Frame()):
            return self._enter(
                Event(function, self.frame, START, self.time, self.evaluate(function), (value,))
            )

    def _run(
        self,
        function: ir.Function,
        target: Closure,
        call: Event,
        arguments: tuple[Value, ...],
        named: Record | None,
    ) -> Value:
        caller, start = self.frame, self.path
        detours = 0 if function in self.focus.leads else caller.detours + 1
        frame = Frame(function, (*caller.via, call.node), target.frame, detours)
        self._bind(frame, function, target.receiver, arguments, named)
        self.frame = frame
        self._running.append(function)
        try:
            self.execute(function.body)
        finally:
            self.frame = caller
            self._running.pop()
        ends = [*frame.results, (self.path, Constant(call.node, None))]
        self.path = self.guards.join(start, [path for path, _ in ends])
        given = [
            (self.guards.since(p, start, is_exact=True), v)
            for p, v in frame.yields or ends
            if p.guard != NEVER
        ]
        if frame.yields and not function.decorators:
            return Items(call.node, given, is_marked=any(each.is_marked for _, each in given))
        return self.choose(call.node, given)

    def _bind(
        self,
        frame: Frame,
        function: ir.Function,
        receiver: Value | None,
        arguments: tuple[Value, ...],
        named: Record | None,
    ) -> None:
        waiting, rest = list(arguments), self.record(function)
        given = self.shape(named) if named else None
        entries = dict(given.entries) if given else {}
        is_vague = bool(given and given.openings) or any(
            isinstance(getattr(each, "node", None), ir.Spread) for each in arguments
        )
        for each in function.parameters:
            value: Value
            if each.kind == "receiver":
                is_unbound = not receiver and waiting and function.decorators
                value = waiting.pop(0) if is_unbound else receiver or Symbol(each, name=each.name)
            elif each.kind == "rest":
                value, waiting = Items(each, [(ALWAYS, v) for v in waiting], is_vague), []
            elif each.kind == "options":
                value = rest
            elif passed := entries.pop(each.name, None):
                value = self.choose(each, [(entry.guard, entry.value) for entry in passed])
            elif waiting:
                value = waiting.pop(0)
            elif each.value and not is_vague:
                value = self.value_at(each.value)
            elif self.library.pads_arguments and function.name and not is_vague:
                value = Constant(each, None)
            else:
                value = self.unknown(function, *arguments)
            frame.variables[each.variable] = [(START, value)]
        for entry in (entry for found in entries.values() for entry in found):
            self.write(rest, entry.key, entry.value, entry.node)
        for _, source in given.openings if given else ():
            self.write(rest, None, source, function)


def _is_message(value: Value) -> bool:
    """Marked, and neither an object that holds something marked nor a part of an answer."""
    return value.is_marked and not getattr(value, "kind", None) and not getattr(value, "name", "")


def _is_answer(value: Value) -> bool:
    """Made from what a call gave, and from no marked text or record of the project's."""
    if isinstance(value, Choice):
        return all(_is_answer(each) or not each.is_marked for _, each in value.options)
    if not isinstance(value, Symbol):
        return False
    return bool(value.call or value.base) or all(_is_answer(v) for v in value.parts if v.is_marked)
