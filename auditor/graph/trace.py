"""One function as it may run: its calls and its records, each under a guard."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from sys import maxsize

from msgspec import Struct

from auditor.base import limits
from auditor.graph.guards import ALWAYS, NEVER, START, Guard
from auditor.graph.run.records import Shape
from auditor.graph.run.state import Options
from auditor.graph.run.statements import Statements
from auditor.graph.values import (
    Atom,
    Choice,
    Constant,
    Event,
    Items,
    Record,
    Symbol,
    Value,
    provenance,
)
from auditor.syntax import ir
from auditor.syntax import navigation as nav

Given = Callable[["Trace", Atom], bool | None]
"""Fixes a wire input, by saying how each test of it comes out."""

_MOST_NESTED = 6
_MOST_SOURCES = 12


class Origins(Struct, frozen=True):
    """The constants that a value may be; for a collection, those that it holds."""

    known: tuple[ir.Scalar, ...] = ()
    is_complete: bool = False

    @property
    def only(self) -> ir.Scalar:
        return self.known[0] if self.is_complete and len(self.known) == 1 else None

    @property
    def text(self) -> str:
        return self.only if isinstance(self.only, str) else ""


class Trace:
    def __init__(self, run: Statements, root: ir.Scope | None = None) -> None:
        self._run = run
        self._assumed: dict[tuple[Given, ...], Callable[[Guard], Guard]] = {}
        self._meetings_with: dict[Value, list[Event]] = defaultdict(list)
        self._indexed = 0
        self.root = root
        self.guards, self.both = run.guards, run.both
        if root:
            self.guards.budget += limits.STEPS_PER_NODE * nav.size(root)
            run.start(root)
        self._frame, run.path = run.frame, START
        self.calls, self.meetings, self.records = run.calls, run.meetings, run.records
        self.results = [(path.guard, v) for path, v in (*run.frame.results, *run.frame.yields)]

    def guard_at(self, place: ir.Syntax) -> Guard:
        """Of a place in the root. A part that is not evaluated by itself has its parent's."""
        seen, node = self._frame.seen or {}, place
        while node not in seen and node.parent and _is_part(node):
            node = node.parent
        return seen.get(node, NEVER)

    def meetings_with(self, marked: Value) -> list[Event]:
        """Those whose value it is, or is a part of."""
        fresh, self._indexed = self.meetings[self._indexed :], len(self.meetings)
        for meeting in (each for each in fresh if each.value.is_marked):
            for source in provenance(meeting.value):
                self._meetings_with[source].append(meeting)
        return self._meetings_with[marked]

    def value_at(self, node: ir.Syntax) -> Value:
        return self._run.value_at(node)

    def given(self, guard: Guard, *inputs: Given) -> Guard:
        """What is left of the guard. Of several inputs, the first that decides a test counts."""
        if inputs not in self._assumed:

            def outcome(atom: Atom) -> bool | None:
                return next((o for each in inputs if (o := each(self, atom)) is not None), None)

            self._assumed[inputs] = self.guards.assuming(outcome)
        return self._assumed[inputs](guard)

    def known(self, atom: Atom) -> bool | None:
        """An input: how a test of a flag comes out, where its object was made with a constant."""
        maker = atom.subject and getattr(atom.subject.base, "call", None)
        if not atom.subject or not maker or atom.relation != "true":
            return None
        if not isinstance(getattr(self._run.glance(maker.value), "node", None), ir.Class):
            return None
        match self.options(atom.subject):
            case [(_, Constant(value=value))]:
                return bool(value)
        return None

    def retest(self, atom: Atom) -> Guard | None:
        """The same test, of all that other code assigns or passes to its subject."""
        value = atom.subject and self._run.settle(atom.subject, is_far=True)
        if value is None or value is atom.subject:
            return None
        if atom.other:
            return self._run.compare(value, atom.relation, atom.other, atom.node)
        return self._run.truth(value, atom.node)

    def options(
        self, value: Value, *, is_far: bool = False, is_cheap: bool = False, depth: int = 0
    ) -> Options:
        """All that it may turn out to be. `is_far` asks callers, and takes all assignments."""
        found: Options = []
        for guard, each in self._run.options(value):
            is_left = (is_cheap and not is_far) or (isinstance(each, Symbol) and bool(each.writes))
            settled = self._run.glance(each) if is_left else self._run.settle(each, is_far=is_far)
            if isinstance(settled, Choice) and depth < _MOST_NESTED:
                inner = self.options(settled, is_far=is_far, is_cheap=is_cheap, depth=depth + 1)
                found += [(self.both(guard, g), v) for g, v in inner]
            else:
                found.append((guard, settled))
        return found

    def origins(self, value: Value, within: Guard = ALWAYS, *, is_far: bool = False) -> Origins:
        known: dict[ir.Scalar, None] = {}
        is_complete, pending, seen = True, [value], {value}
        for whole in pending:  # grows with each member
            for guard, each in self.options(whole, is_far=is_far, is_cheap=not self.root):
                if self.both(guard, within) == NEVER:
                    continue
                inner: list[Value] = []
                if isinstance(each, Constant) and not isinstance(each.value, ir.Bind):
                    known[each.value] = None
                elif isinstance(each, Items):
                    inner = [member for _, member in each.members]
                elif isinstance(each, Symbol) and isinstance(each.node, ir.Parameter):
                    inner = [self.value_at(each.node.value)] if each.node.value else []
                is_complete &= isinstance(each, Constant) or not getattr(each, "is_open", True)
                pending += [member for member in inner if member not in seen]
                seen.update(inner)
        return Origins(tuple(known), is_complete)

    def sources(self, value: Value) -> Iterator[Value]:
        """All that it may come from, nearest first: through calls, callers and stored state."""
        level, seen = [value], set[Value]()
        for _ in range(2 * _MOST_NESTED):
            found = [
                each for start in level for each in provenance(start, seen) if each not in seen
            ]
            seen.update(found)
            yield from found
            unknown = [
                v
                for v in found
                if isinstance(v, Symbol) and getattr(v.node, "kind", "") != "receiver"
            ]
            level = [self._run.settle(each, is_far=True) for each in unknown[:_MOST_SOURCES]]

    def steps_back(self, symbol: Symbol) -> list[Value]:
        """What it stands for, one step at a time. Further on, a call's arguments are lost."""
        self._run.settle(symbol, is_far=True)
        return [each for each in self._run.unfolded.get(symbol, ()) if each is not symbol]

    def record(self, value: Value, at: int = maxsize, *, is_far: bool = True) -> Shape:
        """Its keys at that time, with their values and guards, and why it may have others."""
        return self._run.shape(value, at, is_far=is_far)

    def given_to(self, call: Event) -> list[Value]:
        """Its arguments, with those that are spread into it."""
        named = self.record(call.named, is_far=False).entries.values() if call.named else ()
        return [*call.arguments, *(each.value for found in named for each in found)]

    def under(self, shape: Shape, key: str) -> Value | None:
        entries = shape.entries.get(key, ())
        options = [(each.guard, each.value) for each in entries]
        return Choice(options, is_marked=any(v.is_marked for _, v in options)) if options else None

    def carried(self, value: Value, depth: int = 0) -> Iterator[tuple[Guard, Record]]:
        """The marked records that it is, or holds as text or in a list."""
        for guard, each in self._run.options(value) if depth < _MOST_NESTED else ():
            parts: list[Value] = []
            if isinstance(each, Record) and each.is_marked:
                yield guard, each
            elif isinstance(each, Items):
                parts = [member for _, member in each.members]
            elif isinstance(each, Symbol) and not each.call and not each.base:
                parts = list(each.parts)
            for part in parts:
                yield from ((self.both(guard, g), r) for g, r in self.carried(part, depth + 1))


def _is_part(node: ir.Syntax) -> bool:
    parent = node.parent
    is_label = isinstance(node, ir.Entry | ir.Spread) or node is getattr(parent, "target", None)
    return is_label or getattr(parent, "operator", "") in ("partial", "delete")
