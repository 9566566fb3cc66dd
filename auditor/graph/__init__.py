"""A project as one graph of values, asked on demand. It knows no protocol and no language.

origins(node)               the constants that it may be
uses(node)                  where it is sent, compared or used as a key
reaches(place, focus, given)  whether the place can run, with one wire input fixed
ask(root, focus, question)  a question about a function's calls and records
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from auditor.base.memo import memoized
from auditor.graph import places
from auditor.graph.guards import ALWAYS, NEVER, OutOfStepsError
from auditor.graph.link import Namespace
from auditor.graph.registries import Registries
from auditor.graph.run.state import Outside
from auditor.graph.run.statements import Statements
from auditor.graph.trace import Given, Origins, Trace
from auditor.graph.uses import Follower, Role, Site
from auditor.graph.values import Constant, Focus, Value
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.workspace.module import Module
from auditor.workspace.modules import Modules, Part

T = TypeVar("T")
_GIVING_UP = (OutOfStepsError, RecursionError)
_MOST_CALLERS = 8


class Graph:
    def __init__(self, modules: Modules, outside: Outside) -> None:
        self.modules = modules
        self.linker = Registries(modules)
        self.library = self.linker.library
        self._outside = outside
        self._loose = self._trace(None, Focus())
        self.abandoned: list[ir.Syntax] = []
        """The values about which a question ran out of steps."""

    def _trace(self, root: ir.Scope | None, focus: Focus) -> Trace:
        return Trace(Statements(self.linker, self._outside, focus), root)

    def ask(
        self, root: ir.Scope, focus: Focus, question: Callable[[Trace], Iterable[T]]
    ) -> list[T] | None:
        """None where the budget of steps runs out."""
        try:
            trace = self._trace(root, focus)
            trace.guards.steps = 0
            return list(question(trace))
        except _GIVING_UP:
            return None

    def about(
        self, node: ir.Syntax | None, question: Callable[[Trace, Value], Iterable[T]]
    ) -> list[T]:
        """A question about one value, with no function in view. Empty where it is abandoned."""
        if node is None:
            return []
        spent, self._loose.guards.steps = self._loose.guards.steps, 0
        try:
            return list(question(self._loose, self._loose.value_at(node)))
        except _GIVING_UP:
            self._loose = self._trace(None, Focus())
            self.abandoned.append(node)
            return []
        finally:
            self._loose.guards.steps = spent

    def names_behind(self, node: ir.Syntax, *, is_far: bool = False) -> list[str]:
        """The keys, attributes, parameters or texts that an expression stands for."""

        def names(trace: Trace, value: Value) -> Iterator[str]:
            for _, each in (ALWAYS, value), *trace.options(value, is_far=is_far):
                yield str(each.value) if isinstance(each, Constant) else getattr(each, "name", "")

        return self.about(node, names)

    @memoized(Origins())
    def origins(self, node: ir.Syntax | None) -> Origins:
        if isinstance(node, ir.Literal):
            return Origins((node.value,), True)
        return next(iter(self.about(node, lambda trace, value: [trace.origins(value)])), Origins())

    @memoized(())
    def uses(self, origin: ir.Syntax, part: Part | None = None) -> tuple[Site, ...]:
        """By default, those in the origin's own part of the project."""
        return Follower(self.linker, lambda key: self.origins(key).only, part).sites(origin)

    def reaches(self, place: ir.Syntax, focus: Focus, given: Given) -> bool | None:
        """Within its own function. None where that could not be followed."""
        try:
            if trace := self._kept_trace(nav.scope_of(place), focus):
                trace.guards.steps = 0
                return trace.given(trace.guard_at(place), given) != NEVER
        except _GIVING_UP:
            pass
        return None

    @memoized(None)
    def _kept_trace(self, root: ir.Scope, focus: Focus) -> Trace | None:
        traces = self.ask(root, focus, lambda trace: [trace])
        return traces[0] if traces else None

    @memoized(())
    def invocations(self, function: ir.Function) -> tuple[ir.Syntax, ...]:
        """Where it is called, be it out of a table, or handed to code that will call it."""
        if self.linker.is_everywhere(function):
            return ()
        if function.kind == "constructor":
            return self.linker.callers(function)
        named = (site.operand for site in self.invoking(function))
        return (*named, *self.linker.lookups_for(function))

    def invoking(self, function: ir.Function) -> list[Site]:
        """Those of its invocations that its name leads to."""
        is_sought = function.kind != "constructor" and not self.linker.is_everywhere(function)
        return (
            [each for each in self.uses(function) if each.role is not Role.IDLE]
            if is_sought
            else []
        )

    def outer(self, function: ir.Function) -> list[ir.Function]:
        """The functions that invoke it. Too many tell nothing of it, and count as none."""
        scopes = dict.fromkeys(map(nav.scope_of, self.invocations(function)))
        found = [each for each in scopes if isinstance(each, ir.Function) and each is not function]
        return found if len(found) <= _MOST_CALLERS else []

    def climb(
        self,
        start: Iterable[ir.Function],
        levels: int,
        is_passed: Callable[[ir.Function], object] = bool,
    ) -> dict[ir.Function, list[ir.Function]]:
        """The functions and their callers, innermost first, each with the callers taken."""
        found: dict[ir.Function, list[ir.Function]] = {}
        for level in range(levels + 1):
            fresh = [each for each in dict.fromkeys(start) if each not in found]
            found |= {f: self.outer(f) if level < levels and is_passed(f) else [] for f in fresh}
            start = [caller for each in fresh for caller in found[each]]
        return found

    def with_computed(self, origins: Sequence[ir.Syntax]) -> list[ir.Syntax]:
        """The origins, and every constant that is added up or formatted from one of them."""
        found = list(origins)
        seen = set(found)
        for origin in found:  # grows with each sum
            kinds = set(map(type, self.origins(origin).known))
            for site in self.uses(origin):
                total = site.consumer
                is_sum = getattr(total, "operator", "") in ("+", "-") and total not in seen
                for each in self._constants_from(total) if is_sum else ():
                    if each not in seen and set(map(type, self.origins(each).known)) == kinds:
                        seen.add(each)
                        found.append(each)
        return found

    def _constants_from(self, total: ir.Syntax) -> list[ir.Syntax]:
        """The sum, or where its function is given a part of it, the calls that complete it."""
        function = places.function_of(total)
        is_given = function and not self.origins(total).is_complete and nav.is_wrapper(function)
        calls = self.linker.callers(function) if function and is_given else ()
        return [each for each in (total, *calls) if self.origins(each).is_complete]

    @memoized([])
    def method_texts(self, scope: ir.Scope) -> list[tuple[int, str]]:
        """The texts like "a/b" that it passes or puts under a key, in order, after their ends."""
        named = (each for each in nav.walk(*scope.body) if isinstance(each, ir.Literal | ir.Name))
        given = (each for each in named if places.call_taking(each) or places.entry_above(each))
        texts = ((each.end, self.origins(each).text) for each in given)
        return sorted(p for p in texts if "/" in p[1] and " " not in p[1] and p[1].islower())

    @memoized([])
    def keys_into(self, table: ir.Syntax) -> list[ir.Syntax]:
        """The expressions by which a table, which is written out or named, is looked up."""
        named = [table.parent] if isinstance(table, ir.Record) else self.linker.definitions(table)
        readers = (r for e in named if isinstance(e, ir.Bind) for r in self.linker.references(e))
        return [
            lookup.key
            for each in (table, *readers)
            if isinstance(lookup := each.parent, ir.Get) and lookup.base is each
            if not lookup.is_attribute and not nav.is_written(lookup)
        ]

    @memoized(set())
    def first_numbers(self, module: Module, name: str) -> set[int]:
        """Those that the file's calls by that name are given first."""
        calls = filter(None, map(places.call_of, module.names.get(name, ())))
        given = (self.origins(each).only for call in calls for each in call.arguments[:1])
        return {each for each in given if isinstance(each, int)}

    def constructor_arguments(self, kind: ir.Class | None) -> list[ir.Syntax]:
        calls = map(places.call_of, self.linker.references(kind) if kind else ())
        return [each for call in calls if call for each in call.arguments]

    def key_above(self, node: ir.Syntax) -> str:
        """The key or the argument's name under which it stands."""
        entry = places.entry_above(node)
        return self.origins(entry.key).text if entry else ""

    @memoized([])
    def helpers(self, function: ir.Function) -> list[ir.Function]:
        """The short functions of its own file that it calls."""
        names = self.modules.of(function).names
        calls = (
            each for each in places.calls_in(function) if len(names.get(ir.name_of(each), ())) > 1
        )
        found = (each for call in calls for each in self.functions_at(call.callee))
        return list(filter(places.is_short, dict.fromkeys(found)))

    def functions_at(self, node: ir.Syntax | None) -> list[ir.Function]:
        """Those that an expression is or names, by itself or as text."""
        if isinstance(node, ir.Literal):
            found: Iterable[object] = self.modules.of(node).names.get(str(node.value), ())
        else:
            found = (node, *self.linker.definitions(node)) if node else ()
        return [each for each in found if isinstance(each, ir.Function)]

    def functions_ending(self, ending: str) -> list[ir.Function]:
        """Those of production whose names end so. `ending` is in lower case."""
        head = f"{ending}(".encode()
        files = self.modules.where(lambda source: head in source.lowered, Part.PRODUCTION)
        named = (
            found for f in files for name, found in f.names.items() if name.lower().endswith(ending)
        )
        return [each for found in named for each in found if isinstance(each, ir.Function)]

    def is_parameter(self, node: ir.Syntax) -> bool:
        return any(isinstance(each, ir.Parameter) for each in self.linker.definitions(node))

    def is_given(self, node: ir.Syntax) -> bool:
        """Whether it declares a parameter, or reads a field that has no value of its own."""
        fields = (e for e in self.linker.definitions(node) if isinstance(e, ir.Bind))
        return getattr(node, "kind", "") == "plain" or any(not each.value for each in fields)

    def outside_symbol(self, node: ir.Syntax) -> str:
        """The dotted path of what the expression names outside the project, or ""."""
        found = (each for each in self.linker.definitions(node) if isinstance(each, Namespace))
        return next((each.dotted for each in found if each.package), "")

    def values_below(
        self, roots: Iterable[ir.Syntax], is_wanted: Callable[[ir.Syntax], object] = bool
    ) -> Iterator[ir.Scalar]:
        """The literals written, and the constants that are named or put together."""
        for node in nav.walk(*roots):
            is_part = nav.is_callee(node) or getattr(node.parent, "base", None) is node
            if not is_part and is_wanted(node) and self._may_be_constant(node):
                yield from self.origins(node).known

    def _may_be_constant(self, node: ir.Syntax) -> bool:
        """A quick look, which spares following every field of every object."""
        if isinstance(node, ir.Get):
            return node.name[:1].isupper() or ir.name_of(node.base)[:1].isupper()
        if isinstance(node, ir.Name):
            values = (getattr(each, "value", None) for each in self.linker.reaching(node))
            return not any(isinstance(each, ir.Call) and each.arguments for each in values)
        return isinstance(node, ir.Literal) or getattr(node, "operator", "") == "+"
