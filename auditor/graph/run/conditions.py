"""Tests and lookups: the guard under which one holds, with an atom for what is not known."""

import operator
from collections.abc import Callable
from typing import Any

from auditor.graph.guards import ALWAYS, NEVER, Guard
from auditor.graph.run.records import Records, identity
from auditor.graph.run.state import Options
from auditor.graph.values import Atom, Choice, Closure, Constant, Items, Record, Symbol, Value
from auditor.syntax import ir
from auditor.syntax.navigation import is_wrapper, is_written

_RELATIONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "holds": lambda text, part: part in text,
    "starts with": lambda text, part: text.startswith(part),
}
_MIRRORED = {"==": "==", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_MOST_PAIRS = 200


def holds(left: object, relation: str, right: object) -> bool | None:
    try:
        return _RELATIONS[relation](left, right)
    except (TypeError, AttributeError, KeyError):
        return None


class Conditions(Records):
    _atoms: dict[tuple[Symbol, str, object], Guard]

    def test(self, subject: Symbol, relation: Any, other: Value | None, node: ir.Syntax) -> Guard:
        """The same test of the same value is the same atom, wherever it is written."""
        key = subject, relation, identity(other) if other else None
        if key not in self._atoms:
            atom = Atom(relation, subject, other, node, self.time, self.frame.via)
            matters = bool(other and other.is_marked) or self.focus.matters(atom)
            self._atoms[key] = self.guards.atom(atom, matters=matters)
        return self._atoms[key]

    def where(self, value: Value, guard_of: Callable[[Value], Guard]) -> Guard:
        """Several unknowns are tested as one, or each test would double the size of a guard."""
        if type(value) is not Choice:
            return guard_of(value)
        options = self.options(value)
        options = [
            (g, (isinstance(v, Symbol) and self.constant_behind(v)) or v) for g, v in options
        ]
        unknown = {v: g for g, v in options if isinstance(v, Symbol) and not v.writes}
        answers = [each for each in unknown if each.is_marked and self.focus.follows_answers]
        if len(answers) == 1:  # what it replaces is no answer, and that is what a test tells
            del unknown[answers[0]]
        if len(unknown) > 1:
            options = [pair for pair in options if pair[1] not in unknown]
            options.append(
                (-self.guards.either(guard for guard, _ in options), self.blend([*unknown]))
            )
        return self.guards.either(self.both(guard, guard_of(each)) for guard, each in options)

    def truth(self, value: Value, node: ir.Syntax) -> Guard:
        def of(each: Value) -> Guard:
            match each:
                case Constant():
                    return ALWAYS if each.value else NEVER
                case Symbol() if self._is_local_predicate(each) and self.settle(each) is not each:
                    return self.truth(self.settle(each), node)
                case Symbol():
                    return self.test(each, "true", None, node)
                case Record() | Items() if self.library.has_plain_objects:
                    return ALWAYS
                case Items(is_open=False):
                    return self.guards.either(guard for guard, _ in each.members)
                case Record(kind=None) if not each.borrowers and all(w.key for w in each.writes):
                    return self.guards.either(w.guard for w in each.writes if w.value)
                case Record(kind=None) | Items():
                    return self.chance(node)
            return ALWAYS

        if isinstance(value, Choice) and value.truth:
            anyway, reached, last = value.truth
            return self.guards.either((anyway, self.both(reached, self.truth(last, node))))
        return self.where(value, of)

    def _is_local_predicate(self, symbol: Symbol) -> bool:
        """A short function of the same file, be it made by another: it costs little to enter."""
        if self.is_aside or not (symbol.call or symbol.base):
            return False
        named = self.linker.modules.of(symbol.node).names.get(symbol.name, ())
        return any(
            is_wrapper(each) if isinstance(each, ir.Function) else symbol.call and _is_global(each)
            for each in named
        )

    def glance(self, value: Value) -> Value:
        """Settles what is cheap to settle: a name, or a call that is short or takes only constants.

        What has been written to stays as it is, since it carries those writes.
        """
        if isinstance(value, Choice):
            first = value.options[0][1]
            assert not isinstance(first, Choice)
            return self.choose(first.node, ((g, self.glance(v)) for g, v in self.options(value)))
        root: Value = value
        while isinstance(root, Symbol) and root.base:
            root = root.base
        is_costly = (
            isinstance(root, Symbol)
            and root.call is not None
            and not all(isinstance(each, Constant) for each in root.call.given)
            and not self._is_local_predicate(root)
        )
        has_writes = isinstance(value, Record | Symbol) and value.writes
        return value if is_costly or has_writes else self.settle(value)

    def compare(self, left: Value, relation: str, right: Value, node: ir.Syntax) -> Guard:
        if relation in ("!=", "not in"):
            return -self.compare(left, "==" if relation == "!=" else "in", right, node)
        if relation == "in":
            return self._membership(left, right, node)
        is_named = isinstance(right, Symbol) and isinstance(right.node, ir.Name)
        if isinstance(right, Symbol) and (is_named or not isinstance(left, Constant)):
            right = self.glance(right)
        if isinstance(left, Symbol) and isinstance(right, Symbol):
            left = self.glance(left)
        if len(self.options(left)) * len(self.options(right)) > _MOST_PAIRS:
            return self.chance(node)
        return self.where(
            left, lambda a: self.where(right, lambda b: self._pair(a, relation, b, node))
        )

    def _pair(self, left: Value, relation: str, right: Value, node: ir.Syntax) -> Guard:
        match left, right:
            case Constant(), Constant() if (
                known := holds(left.value, relation, right.value)
            ) is not None:
                return ALWAYS if known else NEVER
            case _, Items(is_open=False) if relation == "starts with":
                starts = (self.compare(left, relation, each, node) for _, each in right.members)
                return self.guards.either(starts)
            case Symbol(), Constant(value=bool(wanted)) if relation == "==":
                return self.truth(left, node) * (1 if wanted else -1)
            case Symbol(), Constant(value=None) if (
                self._is_local_predicate(left) and self.settle(left) is not left
            ):
                return self.compare(self.settle(left), relation, right, node)
            case Symbol(node=ir.Name()), Constant(value=None) if getattr(
                self.constant_behind(left), "value", None
            ):
                return NEVER
            case Symbol(), _:
                return self.test(left, relation, right, node)
            case _, Symbol() if relation in _MIRRORED:
                return self._pair(right, _MIRRORED[relation], left, node)
            case _ if relation == "==" and (
                type(left) is not type(right) or isinstance(left, Closure)
            ):
                return ALWAYS if left.node is right.node else NEVER  # type: ignore[union-attr]
        return self.chance(node)

    def _membership(self, member: Value, container: Value, node: ir.Syntax) -> Guard:
        def of(whole: Value) -> Guard:
            match whole:
                case Items():
                    matches = [
                        self.both(guard, self.compare(member, "==", each, node))
                        for guard, each in whole.members
                    ]
                    return self.guards.either(
                        [*matches, self.chance(node) if whole.is_open else NEVER]
                    )
                case Constant():
                    return self.where(member, lambda part: self._pair(whole, "holds", part, node))
                case Symbol(node=ir.Operation(operator="range"), parts=[low, high, *_]):
                    above = self.compare(member, ">=", low, node)
                    return self.both(above, self.compare(member, "<", high, node))
                case Record() | Symbol():
                    return self.where(member, lambda key: self._presence(whole, key, node))
            return self.chance(node)

        is_named = isinstance(member, Symbol) and (member.name.isupper() or container.is_marked)
        if is_named and not isinstance(container, Items):
            member = self.glance(member)
        return self.where(self.glance(container), of)

    def _presence(self, whole: Record | Symbol, key: Value, node: ir.Syntax) -> Guard:
        found, open_ = self.lookup(whole, key, node)
        present = [guard for guard, _ in found]
        for guard, source in open_:
            if isinstance(key, Symbol) and not isinstance(source, Record):
                present.append(self.both(guard, self.test(key, "in", source, node)))
            elif isinstance(source, Symbol):
                present.append(self.both(guard, self.test(source, "holds", key, node)))
            else:
                present.append(self.both(guard, self.chance(node)))
        return self.guards.either(present)

    def lookup(
        self, whole: Record | Symbol, key: Value, node: ir.Syntax
    ) -> tuple[Options, Options]:
        """The values that are known to stand under the key, and the unknowns that may hold one."""
        is_exact = isinstance(key, Constant)
        if isinstance(whole, Symbol) and not whole.writes:
            return [], [(ALWAYS, whole)]
        shape = self.shape(whole, only=identity(key) if is_exact else None)
        found: Options = []
        for name, entries in shape.entries.items():
            for entry in entries:
                if name is identity(key) or is_exact:
                    found.append((entry.guard, entry.value))
                elif isinstance(entry.key, Constant):
                    same = self.compare(key, "==", entry.key, node)
                    found.append((self.both(entry.guard, same), entry.value))
        rest = -self.guards.either(guard for guard, _ in found)
        anywhere = self.guards.either(guard for guard, _ in shape.openings)
        open_ = [(anywhere, source) for _, source in shape.openings[:1]]
        if not open_ and any(isinstance(w.key, Symbol) and w.key is not key for w in whole.writes):
            open_ = [(ALWAYS, whole)]
        deleted = (w.guard for w in whole.writes if w.key and identity(w.key) == identity(key))
        rest = self.both(rest, -self.guards.either(deleted))
        return found, [(self.both(guard, rest), source) for guard, source in open_]


def _is_global(name: ir.Syntax) -> bool:
    return is_written(name) and isinstance(getattr(name.parent, "parent", None), ir.File)
