"""The value of each kind of expression."""

from auditor.graph.guards import ALWAYS, NEVER, Guard, Path
from auditor.graph.run.members import Members
from auditor.graph.run.state import Options
from auditor.graph.values import (
    Choice,
    Closure,
    Constant,
    Event,
    Frame,
    Items,
    Record,
    Symbol,
    Value,
    is_name,
)
from auditor.syntax import ir
from auditor.syntax import navigation as nav

_LONGEST_TEXT = 2000


class Expressions(Members):
    _names: dict[tuple[ir.Syntax | None, int, str], Symbol]

    def _name(self, node: ir.Name) -> Value:
        frame: Frame | None = self.frame
        while frame:
            if assignments := frame.variables.get(node.variable):
                return self._latest(node, assignments)
            frame = frame.outer
        key = nav.file_of(node), node.variable, node.name
        if len(self.linker.modules.of(node).bindings(node.variable)) > 1:
            return Symbol(node, name=node.name)
        value = self._names.get(key) or self._names.setdefault(key, Symbol(node, name=node.name))
        return self._as_lead(value, node)

    def _as_lead(self, value: Value, node: ir.Name | ir.Get) -> Value:
        """A lead that is handed on must not get lost among unknown values."""
        is_lead = isinstance(value, Symbol) and node.name in self._lead_names
        return self.settle(value) if is_lead and not nav.is_callee(node) else value

    def _latest(self, node: ir.Name, assignments: list[tuple[Path, Value]]) -> Value:
        """Goes back until an assignment must have run."""
        options, rest = [], ALWAYS
        for path, value in reversed(assignments):
            if (taken := self.guards.since(path, self.path)) != NEVER:
                if taken == rest == ALWAYS and getattr(value, "truth", None):
                    return value
                options += [
                    (self.both(self.both(rest, taken), g), v) for g, v in self.options(value)
                ]
                if (rest := self.both(rest, -taken)) == NEVER:
                    break
        return self.choose(node, options)

    def key(self, node: ir.Syntax) -> Value:
        return self.glance(self.evaluate(node))

    def _get(self, node: ir.Get) -> Value:
        base, key = self.evaluate(node.base), self.evaluate(node.key)
        if not node.is_attribute:
            base = self.glance(base)
            key = key if isinstance(base, Record) and key.is_marked else self.glance(key)
        elif isinstance(key, Symbol) and (named := self._leads_by_name(base, key, node)):
            return named
        value = self.read(base, key, node, self.evaluate(node.default) if node.default else None)
        return self._as_lead(value, node)

    def _leads_by_name(self, base: Value, name: Symbol, node: ir.Get) -> Value | None:
        """A member that is fetched by a computed name may be any lead that the object has."""
        found: Options = []
        for guard, whole in self.options(base):
            for lead in sorted(self._lead_names):
                key = Constant(node, lead)
                member = Symbol(node, name=lead, base=whole, parts=(key,))
                kind = getattr(whole, "kind", None)
                known = self.linker.member(kind, lead) if kind else self.definitions(member)
                if not self.focus.leads.isdisjoint(known):
                    is_named = self.both(guard, self.test(name, "==", key, node))
                    found.append((is_named, self.settle(member)))
        rest = -self.guards.either(guard for guard, _ in found)
        return self.choose(node, [*found, (rest, self.unknown(node))]) if found else None

    def read(self, base: Value, key: Value, node: ir.Syntax, default: Value | None) -> Value:
        if type(base) is Symbol and not base.writes and type(key) is not Choice:
            return self.field(base, key, node)
        found: Options = []
        for outer, whole in self.options(base):
            for inner, name in self.options(key):
                within = self.both(outer, inner)
                found += [
                    (self.both(within, g), v) for g, v in self._under(whole, name, node, default)
                ]
        return self.choose(node, found)

    def _under(self, whole: Value, key: Value, node: ir.Syntax, default: Value | None) -> Options:
        name = key.value if isinstance(key, Constant) else None
        match whole:
            case Record() | Symbol():
                found, open_ = self.lookup(whole, key, node)
                rest = -self.guards.either(guard for guard, _ in found)
                if (
                    isinstance(whole, Record)
                    and whole.kind
                    and isinstance(name, str)
                    and rest != NEVER
                ):
                    return [
                        *found,
                        (
                            rest,
                            self._member(whole.kind, whole, key, node)
                            or self.field(whole, key, node),
                        ),
                    ]
                found += [(guard, self.field(source, key, node)) for guard, source in open_]
                rest = self.both(rest, -self.guards.either(guard for guard, _ in open_))
                is_absent = default is not None and not getattr(whole, "borrowers", ())
                missing = default if default and is_absent else self.field(whole, key, node)
                return found + [(rest, missing)] * (rest != NEVER)
            case Items(members=members) if not getattr(node, "is_attribute", False):
                is_fixed = not whole.is_open and all(guard == ALWAYS for guard, _ in members)
                if isinstance(name, int) and is_fixed and -len(members) <= name < len(members):
                    return [members[name]]
                return [(ALWAYS, self.member_of(whole, node))]
            case Closure(node=ir.Class() as kind) if member := self._member(kind, whole, key, node):
                return [(ALWAYS, member)]
            case Constant() if name == "value":
                return [(ALWAYS, whole)]
            case Constant(value=None):
                return []
        return [(ALWAYS, self.field(whole, key, node))]

    def _member(self, kind: ir.Class, receiver: Value, key: Value, node: ir.Syntax) -> Value | None:
        """What the class itself gives. What methods assign is on the object, if they have run."""
        found = self.linker.member(kind, str(getattr(key, "value", "")))
        own = [each for each in found if isinstance(getattr(each, "parent", None), ir.Class)]
        is_empty = not own or (isinstance(own[-1], ir.Bind) and not own[-1].value)
        return None if is_empty else self.defined(own[-1], Symbol(node, base=receiver))

    def _record(self, node: ir.Record | ir.Call, parts: list[ir.Syntax]) -> Record:
        record = self.record(node)
        for part in parts:
            if isinstance(part, ir.Entry):
                key, value = self.key(part.key), self.evaluate(part.value)
                is_row = key.is_marked and isinstance(part.value, ir.Name) and not part.is_bare
                self.write(record, key, self.glance(value) if is_row else value, part.key)
            else:
                self.write(
                    record,
                    None,
                    self.evaluate(part.value if isinstance(part, ir.Spread) else part),
                    part,
                )
        return record

    def event(self, node: ir.Call) -> Event:
        callee, arguments = self.evaluate(node.callee), []
        named = [each for each in node.arguments if isinstance(each, ir.Entry)]
        options: list[ir.Syntax] = [*named]
        for each in node.arguments:
            if not isinstance(each, ir.Entry | ir.Spread):
                arguments.append(self.evaluate(each))
            elif isinstance(each, ir.Spread):
                spread = self.settle(self.evaluate(each.value))
                arguments += [v for _, v in spread.members] if isinstance(spread, Items) else []
                options += [] if isinstance(spread, Items) else [each]
        record = self._record(node, options) if options else None
        return Event(node, self.frame, self.path, self.time, callee, tuple(arguments), record)

    def _call(self, node: ir.Call) -> Value:
        if isinstance(node.callee, ir.Get) and node.callee.name in self.library.observing:
            return Symbol(node, parts=(Constant(node, None),))
        event = self.event(node)
        is_choice = isinstance(node.callee, ir.Name) and node.callee.name in self.library.choosing
        return (is_choice and self._picked(event)) or self.call(event)

    def _compare(self, node: ir.Compare) -> Value:
        values, guard = [self.evaluate(each) for each in node.operands], ALWAYS
        for at, relation in enumerate(node.relations):
            guard = self.both(guard, self.compare(values[at], relation, values[at + 1], node))
        return self.boolean(node, guard)

    def _logic(self, node: ir.Logic) -> Value:
        if node.operator == "not":
            return self.boolean(node, -self.truth(self.evaluate(node.operands[0]), node))
        start, going, results, ends = self.path, ALWAYS, [], []
        for operand in node.operands:
            value = self.evaluate(operand)
            stops = ALWAYS
            if operand is not node.operands[-1]:
                stops = self.truth(value, operand) * (1 if node.operator == "or" else -1)
            results.append((self.both(going, stops), value))
            ends.append(self.guards.along(self.path, stops))
            going = self.both(going, -stops)
            self.narrow(-stops)
            if self.path.guard == NEVER:
                break
        self.path = self.guards.join(start, ends)
        outcome, (reached, last) = self.choose(node, results), results[-1]
        if isinstance(outcome, Choice | Symbol) and stops == ALWAYS and results[1:]:
            if isinstance(outcome, Symbol):  # a blend of the operands
                outcome = Choice([(ALWAYS, outcome)], is_marked=outcome.is_marked)
            earlier = -reached if node.operator == "or" else NEVER
            outcome.truth = earlier, reached, last
        return outcome

    def _operation(self, node: ir.Operation) -> Value:
        match node.operator, node.operands:
            case "partial", [ir.Call() as call]:
                event = self.event(call)
                if isinstance(target := self.settle(event.value), Closure):
                    return Closure(target.node, target.frame or Frame(), target.receiver, event)
                return self.unknown(node, *event.given)
            case "delete", [ir.Get() as read]:
                value = self.evaluate(read)
                self.write(self.glance(self.evaluate(read.base)), self.key(read.key), None, node)
                return value
            case "super", _:
                return Symbol(node)
        values = [self.evaluate(each) for each in node.operands]
        match node.operator, values:
            case "convert", [value, *_]:
                return value
            case "copy" | "|", _ if not any(isinstance(each, Constant | Items) for each in values):
                copy = self.record(node, getattr(values[0], "kind", None))
                for each in values[:1] if node.operator == "copy" else values:
                    self.write(copy, None, each, node)
                return copy
            case "+" | "-" | "|" | "one-of" | "copy", _:
                return self._sum(node, values)
            case "serialize", [value, *options]:
                return self.unknown(node, self.glance(value), *options)
            case "merge", [target, added]:
                self.merge(self.glance(target), added, node)
            case "slice", [whole, *bounds] if part := self._sliced(whole, bounds, node):
                return part
            case "each", [whole]:
                return self.member_of(whole, node)
            case "pairs" | "values", [whole] if self.members(whole) is not None:
                return self._view(node, self.settle(whole))
            case "any" | "all", [Items(members=members)]:
                sign = 1 if node.operator == "any" else -1
                hits = (self.both(g, sign * self.truth(each, node)) for g, each in members)
                return self.boolean(node, sign * self.guards.either(hits))
            case "instance-of", [value, kinds]:
                return self.boolean(node, self.where(value, lambda v: self.is_a(v, kinds, node)))
        return self.unknown(node, *values)

    def _sum(self, node: ir.Operation, values: list[Value]) -> Value:
        is_prose = any(isinstance(v, Constant) and " " in str(v.value) for v in values)
        parts = values if is_prose else [self._term(each) for each in values]
        if node.operator == "one-of":
            return self.one_of(node, parts)
        if node.operator != "-" and any(isinstance(each, Items) for each in parts):
            joined = Items(node, [], is_marked=any(each.is_marked for each in parts))
            for each in parts:
                self._extend(joined, each)
            return joined
        match [each for each in parts if not isinstance(each, Constant)]:
            case [Choice(options=options) as varying] if not is_prose and all(
                isinstance(each, Constant) for _, each in options
            ):
                sums = (
                    (guard, self._sum(node, [each if p is varying else p for p in parts]))
                    for guard, each in options
                )
                return self.choose(node, sums)
        terms = [each.value for each in parts if isinstance(each, Constant)]
        numbers = [each for each in terms if isinstance(each, int)]
        is_formatted = all(getattr(each, "operator", "") == "convert" for each in node.operands)
        if len(numbers) == len(parts) and not is_formatted and node.operator in "+-":
            total = numbers[0] + sum(numbers[1:]) * (1 if node.operator == "+" else -1)
            if abs(total) < 2**63:
                return self.constant(node, total)
        elif len(terms) == len(parts) and node.operator == "+":
            text = "".join(map(str, terms))
            if len(text) < _LONGEST_TEXT:
                return self.constant(node, text)
        return self.unknown(node, *parts)

    def _term(self, value: Value) -> Value:
        """A call is left alone: few sums are constants, and those do not call much."""
        settled = self.settle(value) if is_name(value) else value
        is_known = isinstance(settled, Choice) and all(
            isinstance(each, Constant) for _, each in settled.options
        )
        return settled if is_known or isinstance(settled, Constant | Items) else value

    def is_a(self, value: Value, kinds: Value, node: ir.Syntax) -> Guard:
        """Whether the value is an instance of the class, or of one of several."""
        if isinstance(kinds := self.settle(kinds), Items):
            return self.guards.either(self.is_a(value, each, node) for _, each in kinds.members)
        name = kinds.node.name if isinstance(kinds, Closure) else getattr(kinds, "name", "")
        if isinstance(value, Symbol) and not self._ancestors(value):
            return self.test(value, "is a", kinds, node)
        if isinstance(value, Constant):
            return (
                ALWAYS
                if name == type(value.value).__name__
                else NEVER
                if value.value is None or name in self.library.records
                else self.chance(node)
            )
        if isinstance(value, Record) and not value.kind:
            return ALWAYS if name in self.library.records else NEVER
        if ancestors := self._ancestors(value):
            return ALWAYS if name in ancestors else NEVER
        return NEVER if name in self.library.records else self.chance(node)

    def _ancestors(self, value: Value) -> set[str]:
        """The names of its class and of that one's bases, where those are known."""
        made = value.call.value if isinstance(value, Symbol) and value.call else value
        kind = value.kind if isinstance(value, Record) else getattr(self.settle(made), "node", None)
        if isinstance(kind, ir.Class) and isinstance(value, Record | Closure | Symbol):
            names = {each.name for each in self.linker.lineage(kind)}
            names.update(self.linker.outside_bases(kind))
        else:
            names = {getattr(made, "name", "")} & self.library.error_bases.keys()
        return names.union(*(self.library.error_bases.get(each, ()) for each in names))
