"""Records: what is written into them, and what they hold at a given time."""

from collections.abc import Iterator
from sys import maxsize

from msgspec import Struct

from auditor.graph.guards import ALWAYS, NEVER, Guard
from auditor.graph.run.state import State
from auditor.graph.values import Choice, Constant, Record, Symbol, Value, Write
from auditor.syntax import ir

_MOST_NESTED = 30


class Entry(Struct, frozen=True):
    guard: Guard
    key: Value
    value: Value
    node: ir.Syntax
    """Where the key is written."""
    record: Record | Symbol
    """What it was first written into."""


class Shape(Struct):
    entries: dict[object, list[Entry]] = {}
    """By the key's value; by the key itself where that is unknown."""
    openings: list[tuple[Guard, Value]] = []
    """The unknown values whose entries it has too."""
    records: list[tuple[Guard, Record | Symbol]] = []
    """All that it is made of, outermost first."""


def identity(key: Value) -> object:
    return key.value if isinstance(key, Constant) else key


class Records(State):
    def write(self, target: Value, key: Value | None, value: Value | None, node: ir.Syntax) -> None:
        time = self.tick()
        for outer, record in self.options(target):
            for inner, each in self.options(key) if key else [(ALWAYS, None)]:
                if isinstance(record, Record | Symbol):
                    guard = self.both(
                        self.guards.since(self.path, record.birth), self.both(outer, inner)
                    )
                    record.writes.append(Write(time, guard, each, value, node))
                    if isinstance(record, Record):
                        record.is_marked |= any(part.is_marked for part in (each, value) if part)

    def record(self, node: ir.Syntax, kind: ir.Class | None = None) -> Record:
        record = Record(node, birth=self.path, kind=kind)
        if not self.is_aside:
            self.records.append((self.path.guard, record))
        return record

    def shape(
        self, value: Value, at: int = maxsize, *, is_far: bool = False, only: object = None
    ) -> Shape:
        """With `only`, no other key is looked for."""
        found = Shape()
        self._collect(found, value, ALWAYS, at, is_far, only, {}, 0)
        return found

    def _collect(
        self,
        found: Shape,
        value: Value,
        guard: Guard,
        at: int,
        is_far: bool,
        only: object,
        hidden: dict[object, Guard],
        depth: int,
    ) -> None:
        """Goes from the last write to the first. `hidden` says where a key is overwritten."""
        for option, each in self.options(value):
            within = self.both(guard, option)
            if isinstance(each, Choice):
                self._collect(found, each, within, at, is_far, only, hidden, depth + 1)
            if isinstance(each, Constant | Choice) or within == NEVER:
                continue
            if not isinstance(each, Record | Symbol) or depth > _MOST_NESTED:
                found.openings.append((within, each))
                continue
            found.records.append((within, each))
            if depth and isinstance(each, Record) and _has_unwritten_fields(each.kind):
                found.openings.append((within, each))
            for borrower in each.borrowers if is_far else ():
                if borrower.call and borrower.call.time < at:
                    self.settle(borrower)
            for write in self._writes(each, at):
                self.guards.spend()
                key = identity(write.key) if write.key else None
                if write.key and only is not None and key != only:
                    continue
                applies = self.both(within, write.guard)
                if write.key is None:
                    assert write.value
                    then = write.time or at
                    self._collect(
                        found, write.value, applies, then, is_far, only, hidden, depth + 1
                    )
                    continue
                covered = hidden.get(key, NEVER)
                if write.value and (shown := self.both(applies, -covered)) != NEVER:
                    entry = Entry(shown, write.key, write.value, write.node, each)
                    found.entries.setdefault(key, []).append(entry)
                hidden[key] = -self.both(-covered, -applies)
            if isinstance(each, Symbol):
                settled = self.settle(each, is_far=is_far)
                if settled is each:
                    found.openings.append((within, each))
                else:
                    self._collect(found, settled, within, at, is_far, only, hidden, depth + 1)

    def _writes(self, record: Record | Symbol, at: int) -> Iterator[Write]:
        """Latest first. A field that was written into counts as a write of that field."""
        due = sorted((each for each in record.writes if each.time <= at), key=lambda w: w.time)
        yield from reversed(due)
        for key, field in list(record.fields.items()) if isinstance(record, Symbol) else ():
            if isinstance(key, str) and _is_written(field):
                yield Write(0, ALWAYS, Constant(field.node, key), field, field.node)

    def field(self, base: Value, key: Value, node: ir.Syntax) -> Symbol:
        """The unknown value under the key. Asked twice, it is the same one."""
        fields = base.fields if isinstance(base, Symbol) else {}
        if (found := fields.get(identity(key))) is None:
            name = key.value if isinstance(key, Constant) and isinstance(key.value, str) else ""
            is_marked = base.is_marked and isinstance(base, Symbol)
            found = Symbol(node, name=name, base=base, parts=(key,), is_marked=is_marked)
            fields[identity(key)] = found
        return found


def _has_unwritten_fields(kind: ir.Class | None) -> bool:
    """Only a model's initial values are written into its objects."""
    return bool(kind and not kind.is_model and any(isinstance(each, ir.Bind) for each in kind.body))


def _is_written(symbol: Symbol) -> bool:
    return bool(symbol.writes) or any(map(_is_written, symbol.fields.values()))
