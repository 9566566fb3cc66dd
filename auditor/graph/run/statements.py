"""Control flow. Both sides of a branch are run, one after the other, each under its guard."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from auditor.graph.guards import ALWAYS, NEVER, START, Guard, Path
from auditor.graph.registries import Registries
from auditor.graph.run.expressions import Expressions
from auditor.graph.run.state import Outside
from auditor.graph.values import (
    Atom,
    Closure,
    Constant,
    Event,
    Focus,
    Items,
    Record,
    Symbol,
    Value,
    is_name,
)
from auditor.syntax import ir
from auditor.syntax import navigation as nav

_MOST_NESTED = 110
_MOST_ROUNDS = 40


class Statements(Expressions):
    def __init__(self, linker: Registries, outside: Outside, focus: Focus) -> None:
        super().__init__(linker, outside, focus)
        self._atoms, self._settled, self._defined, self._names = {}, {}, {}, {}
        self._running, self._spent = [], Counter()
        self._depth = 0
        self._caught: list[Value] = []
        self._jumps: dict[str, list[Path]] = {"break": [], "continue": []}
        self._evaluators: dict[type, Callable[[Any], Value | None]] = {
            ir.Literal: lambda node: self.constant(node, node.value),
            ir.Name: self._name,
            ir.Get: self._get,
            ir.Call: self._call,
            ir.Record: lambda node: self._record(node, node.entries),
            ir.Items: self._items,
            ir.Embedded: lambda node: self.unknown(node, *map(self.evaluate, node.documents)),
            ir.Compare: self._compare,
            ir.Logic: self._logic,
            ir.Operation: self._operation,
            ir.Bind: self._assign,
            ir.Branch: self._branch,
            ir.Loop: self._loop,
            ir.Try: self._try,
            ir.Exit: self._exit,
            ir.Assert: self._assert,
            ir.Function: self._define,
            ir.Class: lambda node: None,
            ir.Import: Symbol,
        }

    def execute(self, block: Iterable[ir.Syntax]) -> None:
        for node in block:
            if self.path.guard == NEVER:
                return
            self.evaluate(node)

    def evaluate(self, node: ir.Syntax) -> Value:
        self.guards.spend()
        if self._depth > _MOST_NESTED:
            return Symbol(node, parts=(Constant(node, None),))
        path, frame, evaluator = self.path, self.frame, self._evaluators.get(type(node))
        self._depth += 1
        try:
            value = (
                evaluator(node)
                if evaluator
                else self.unknown(node, *map(self.evaluate, node.children()))
            )
        finally:
            self._depth -= 1
        value = value or Constant(node, None)
        if node in self.focus.places:
            if is_name(value) and (known := self.settle(value)).is_marked:
                value = known
            if not self.is_aside:
                self.meetings.append(Event(node, frame, path, self.tick(), value))
        if frame.seen is not None:
            earlier = frame.seen.get(node, NEVER)
            frame.seen[node] = -self.both(-earlier, -path.guard)
        return value

    def _define(self, node: ir.Function) -> Value:
        closure = Closure(node, self.frame if isinstance(self.frame.scope, ir.Function) else None)
        if node.name:
            self.frame.variables[node.variable] = [(START, closure)]
        return closure

    def _assign(self, node: ir.Bind) -> Value | None:
        if not node.value:
            return None
        is_caught = getattr(node.value, "operator", "") == "caught" and self._caught
        return self._store(node, self._caught[-1] if is_caught else self.evaluate(node.value))

    def _store(self, node: ir.Bind, value: Value) -> Value:
        if isinstance(target := node.target, ir.Name):
            frame = self.frame
            while frame.outer and target.variable not in frame.variables:
                frame = frame.outer
            variables = (frame if target.variable in frame.variables else self.frame).variables
            variables.setdefault(target.variable, []).append((self.path, value))
        elif isinstance(target, ir.Get):
            base, key = self.evaluate(target.base), self.key(target.key)
            base = base if target.is_attribute and self.frame.scope else self.glance(base)
            if node.if_absent:
                return self._set_default(base, key, value, node)
            self.write(base, key, value, target.key)
        return value

    def _set_default(self, base: Value, key: Value, default: Value, node: ir.Bind) -> Value:
        """A default record stands in for the one that an unknown record may already have."""
        shape, path = self.shape(base, only=getattr(key, "value", key)), self.path
        for _, source in shape.openings if isinstance(default, Record) else ():
            self.write(default, None, Symbol(node, base=source, parts=(key,)), node)
        self.narrow(
            -self.guards.either(each.guard for found in shape.entries.values() for each in found)
        )
        self.write(base, key, default, getattr(node.target, "key", node))
        self.path = path
        return self.read(base, key, node, None)

    def _branch(self, node: ir.Branch) -> Value:
        def run(block: list[ir.Syntax]) -> Value:
            if node.is_expression:
                return self.evaluate(block[0])
            self.execute(block)
            return nothing

        nothing, start = Constant(node, None), self.path
        arms, rest = [], ALWAYS
        while True:  # along a chain of `else if`
            holds = self.truth(self.evaluate(node.test), node.test)
            if _is_defensive(node) and not self.guards.matters(holds) and holds != NEVER:
                holds = ALWAYS
            tested = self.path
            self.narrow(holds)
            if self.path.guard != NEVER:
                arms.append((self.both(rest, holds), run(node.then), self.path))
            self.path, rest = self.guards.along(tested, -holds), self.both(rest, -holds)
            following = node.otherwise[0] if len(node.otherwise) == 1 else None
            if self.path.guard == NEVER or not isinstance(following, ir.Branch):
                break
            node = following
        if self.path.guard != NEVER:
            arms.append((rest, run(node.otherwise), self.path))
        self.path = self.guards.join(start, [end for _, _, end in arms])
        return self.choose(node, [arm[:2] for arm in arms]) if node.is_expression else nothing

    def _assert(self, node: ir.Assert) -> None:
        self.narrow(self.truth(self.evaluate(node.test), node.test))

    def _exit(self, node: ir.Exit) -> Value | None:
        value = self.evaluate(node.value) if node.value else Constant(node, None)
        if node.kind == "yield":
            self.frame.yields.append((self.path, value))
            return self.unknown(node)
        if node.kind == "return":
            self.frame.results.append((self.path, value))
        elif node.kind != "raise":
            self._jumps[node.kind].append(self.path)
        elif self.attempts and self.focus.follows_answers:
            error = value if node.value else next(reversed(self._caught), value)
            error = self.choose(node, ((g, self.settle(v)) for g, v in self.options(error)))
            self.raised += [(self.guards.along(self.path, g), v) for g, v in self.options(error)]
        self.narrow(NEVER)
        return None

    def _loop(self, node: ir.Loop) -> Value | None:
        start, outer, self._jumps = self.path, self._jumps, {"break": [], "continue": []}
        made: Record | Items | None = Items(node, []) if node.is_expression else None
        if isinstance(node.body[-1], ir.Entry):
            made = self.record(node)
        self._rounds(node.body, made, start)
        jumps, self._jumps = self._jumps, outer
        self.execute(node.otherwise)
        self.path = self.guards.join(start, [self.path, *jumps["break"]])
        return made

    def _rounds(self, body: Sequence[ir.Syntax], made: Record | Items | None, start: Path) -> None:
        """A loop over known members is unrolled. Any other goes round once, or not at all."""
        match body:
            case [ir.Bind(value=ir.Operation(operator="each", operands=[source])) as bind, *rest]:
                members = self.members(whole := self.evaluate(source))
                if members is None or len(members) > (
                    _MOST_ROUNDS if whole.is_marked or made else 8
                ):
                    members = [(ALWAYS if made else self.chance(bind), self.member_of(whole, bind))]
                    if isinstance(made, Items):
                        made.is_open = True
                for guard, member in members:
                    self._store(bind, member)
                    self._round(guard, rest, made, start)
            case [ir.Branch(test=test, then=then)] if not made:
                self._round(self.truth(self.evaluate(test), test), then, None, start)
                self.narrow(NEVER if isinstance(test, ir.Literal) else ALWAYS)

    def _round(
        self, guard: Guard, body: Sequence[ir.Syntax], made: Record | Items | None, start: Path
    ) -> None:
        before = self.path
        self.narrow(guard)
        if made:
            self._gather(body, made, start)
            self.path = before
        else:
            self.execute(body)
            again, self._jumps["continue"] = self._jumps["continue"], []
            self.path = self.guards.join(
                before, [self.guards.along(before, -guard), self.path, *again]
            )

    def _gather(self, clauses: Sequence[ir.Syntax], made: Record | Items, start: Path) -> None:
        """The rest of a comprehension: its bindings, inner loops and tests, then its element."""
        for at, node in enumerate(clauses[:-1]):
            if getattr(getattr(node, "value", None), "operator", "") == "each":
                return self._rounds(clauses[at:], made, start)
            value = self.evaluate(node)
            self.narrow(ALWAYS if isinstance(node, ir.Bind) else self.truth(value, node))
        if isinstance(element := clauses[-1], ir.Entry):
            self.write(made, self.key(element.key), self.evaluate(element.value), element.key)
        elif isinstance(made, Items) and self.path.guard != NEVER:
            made.members.append(
                (self.guards.since(self.path, start), value := self.evaluate(element))
            )
            made.is_marked |= value.is_marked
        return None

    def _try(self, node: ir.Try) -> None:
        start, outer, self.raised = self.path, self.raised, []
        self.attempts += bool(node.handlers)
        if node.handlers and (mishap := self._mishap(node)) != NEVER:
            self.raised.append((self.guards.along(start, mishap), None))
            self.narrow(-mishap)
        self.execute(node.body)
        self.attempts -= bool(node.handlers)
        raised, self.raised = self.raised, outer
        self.execute(node.otherwise)
        ends, thrown = [self.path], Symbol(node, is_marked=self.focus.follows_answers)
        errors = [(path, error or thrown) for path, error in raised]
        for handler in node.handlers:
            self.path = start
            errors = self._handle(handler, errors)
            ends.append(self.path)
        self.raised += [(path, None if each is thrown else each) for path, each in errors]
        self.path = start
        self.execute(node.cleanup)
        self.path = self.guards.join(start, ends)

    def _mishap(self, node: ir.Try) -> Guard:
        """Any line may raise, unless all that is provided for is that a watched key is missing."""
        caught = {ir.name_of(kind) for each in node.handlers for kind in each.caught or [each]}
        library, statement = self.library, node.body[0] if len(node.body) == 1 else None
        is_for_miss = not caught.isdisjoint(library.misses)
        if statement and is_for_miss and caught <= {*library.misses, *library.misfit_errors}:
            for read in nav.find(ir.Get, statement):
                if read.key in self.focus.places and not read.default:
                    return -self.compare(self.key(read.key), "in", self.evaluate(read.base), read)
        if self.frame.detours and not any(map(_gives_verdict, node.handlers)):
            return NEVER
        return self.guards.atom(Atom("raises", None, None, node, self.time))

    def _handle(
        self, handler: ir.Handler, errors: list[tuple[Path, Value]]
    ) -> list[tuple[Path, Value]]:
        """Runs the handler for the errors that it takes, and gives the others."""
        kinds, start = [self.evaluate(each) for each in handler.caught], self.path
        names = set(map(ir.name_of, handler.caught))
        takes_all = not names or not names.isdisjoint(self.library.catching_all)
        taken, left = [], []
        for path, error in errors:
            takes = (
                ALWAYS
                if takes_all
                else self.guards.either(self.is_a(error, each, handler) for each in kinds)
            )
            taken.append((self.both(self.guards.since(path, start), takes), error))
            left.append((self.guards.along(path, -takes), error))
        self.narrow(self.guards.either(guard for guard, _ in taken))
        self._caught.append(self.choose(handler, taken))
        self.execute(handler.body)
        self._caught.pop()
        return [each for each in left if each[0].guard != NEVER]


def _is_defensive(branch: ir.Branch) -> bool:
    """As in `x.get(k) if isinstance(x, dict) else None`. Input is taken to be well formed."""
    is_type_test = branch.is_expression and getattr(branch.test, "operator", "") == "instance-of"
    return (
        is_type_test and not branch.otherwise[0].children() and not ir.name_of(branch.otherwise[0])
    )


def _gives_verdict(handler: ir.Handler) -> bool:
    """Whether it answers with a constant, by which its callers tell that the attempt failed."""
    given = (each.value for each in nav.walk(*handler.body) if isinstance(each, ir.Exit | ir.Bind))
    return any(isinstance(each, ir.Literal) for each in given)
