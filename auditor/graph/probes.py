"""How code that serves several releases of a library tells them apart, and what it then avoids."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cached_property

from auditor.base.memo import memoized
from auditor.graph import Graph, branches, places
from auditor.graph.mentions import handlers_around, is_only_tested, readers, vocabulary
from auditor.syntax import ir
from auditor.syntax import navigation as nav
from auditor.workspace.module import Module

_MOST_CALLERS = 12


class _Unknown(Enum):
    UNRELATED = auto()
    """It does not depend on the release."""
    VAGUE = auto()
    """It depends on the release, in a way that is not worked out."""


UNRELATED, VAGUE = _Unknown


class Probes:
    """What happens on one release."""

    def __init__(
        self,
        graph: Graph,
        broken: Mapping[ir.Syntax, str],
        added: Collection[str],
        packages: Collection[str],
    ) -> None:
        """`broken` has each use that fails there, with its new spelling if it has one.

        `added` are the names that no earlier release has, and `packages` those that come with it.
        """
        self._graph, self._library, self._modules = graph, graph.library, graph.modules
        self._broken, self._added, self._packages = broken, added, packages

    @memoized(False)
    def is_avoided(self, node: ir.Syntax) -> bool:
        """Whether it does not run, or fails only to make way for what works."""
        if self._is_skipped(node):
            return True
        ways = self._ways_into(nav.scope_of(node))
        return 0 < len(ways) <= _MOST_CALLERS and all(map(self.is_avoided, ways))

    @memoized(False)
    def depends_on_release(self, value: ir.Syntax) -> bool:
        """As it is written, as callers pass it, or as a helper picks it."""
        linker, sources = self._graph.linker, self._sources(value)
        taken = (each for each in sources if isinstance(each, ir.Parameter))
        passed = (each for parameter in taken for each in linker.arguments_for(parameter))
        tests = (test for each in sources[1:] for test, _ in branches.conditions(each))
        return any(self._value(each) is not UNRELATED for each in (value, *tests)) or any(
            map(self.depends_on_release, (*passed, *filter(None, map(_given, sources))))
        )

    @memoized(False)
    def is_asked_in(self, module: Module) -> bool:
        """Whether the file keeps, for all its code, what it found out about the release."""
        binds = (each for each in nav.within(module.tree) if isinstance(each, ir.Bind))
        return any(self._value(each.target) is not UNRELATED for each in binds)

    def _ways_into(self, scope: ir.Scope) -> Sequence[ir.Syntax]:
        if isinstance(scope, ir.File):
            return self._modules.imports_of(scope.path)
        if self._is_skipped(scope) or not scope.name or isinstance(scope, ir.Class):
            return [scope]
        if any(getattr(each, "callee", None) for each in scope.decorators):
            return [scope]  # it is registered where it is defined
        named = self._graph.linker.references(scope)
        if not named and isinstance(scope.parent, ir.Class):
            named = self._graph.linker.references(scope.parent)
        is_dead = self.is_avoided(scope)
        return [scope] if is_dead else [each for each in named if not nav.is_annotation(each)]

    @memoized(False)
    def _is_skipped(self, node: ir.Syntax) -> bool:
        """By what stands around it."""
        for test, outcome in branches.conditions(node):
            value = self._value(test)
            is_against = value is VAGUE or (value is not UNRELATED and bool(value) != outcome)
            if is_against and not _only_refuses(test, node):
                return True
        for child, parent in nav.ancestry(node):
            if any(map(self._may_rule_out, getattr(parent, "decorators", ()))):
                return True
            if isinstance(parent, ir.Try) and child not in parent.cleanup:
                is_fallback = isinstance(child, ir.Handler)
                if self._succeeds(parent) if is_fallback else self._gives_way(parent):
                    return True
            block = nav.block_of(child)
            for earlier in block[: block.index(child)] if block else ():
                is_last_word = nav.always_exits(getattr(earlier, "body", ()))
                if isinstance(earlier, ir.Try) and is_last_word and self._succeeds(earlier):
                    return True
        return False

    def _may_rule_out(self, decorator: ir.Syntax) -> bool:
        """Whether it lets a test run on some releases alone."""
        is_mark = isinstance(decorator, ir.Call) and self._modules.is_test(decorator)
        given = decorator.children()[1:2] if is_mark else ()
        return any(self._value(each) is not UNRELATED for each in given)

    @memoized(False)
    def _succeeds(self, attempt: ir.Try) -> bool:
        """Whether it tries what works, and falls back only where that is not there."""
        tried = list(nav.walk(*attempt.body))
        if any(each in self._broken and not self._is_skipped(each) for each in tried):
            return False
        fallback = [each for each in _alternative(attempt) if each in self._broken]
        if self._catches(attempt.handlers, self._library.import_errors):
            imports = [each for each in tried if isinstance(each, ir.Import)]
            if any(map(self._is_installed, imports)):
                return True
        is_caught = self._catches(attempt.handlers, self._library.misfit_errors)
        return is_caught and (
            any(self._replaces(tried, each) for each in fallback) or self._tries_again(attempt)
        )

    def _tries_again(self, attempt: ir.Try) -> bool:
        """Whether a handler for a misfit alone makes the same call in another way."""
        tried = set(map(ir.name_of, nav.find(ir.Call, *attempt.body)))
        return any(
            {*map(ir.name_of, each.caught)} <= {*self._library.misfit_errors}
            and each.caught
            and not tried.isdisjoint(map(ir.name_of, nav.find(ir.Call, *each.body)))
            for each in attempt.handlers
        )

    @memoized(False)
    def _gives_way(self, attempt: ir.Try) -> bool:
        """Whether its body fails, and the program then has another way."""
        instead = _alternative(attempt)
        for failing in (each for each in nav.walk(*attempt.body) if each in self._broken):
            is_import = isinstance(failing, ir.Import)
            errors = self._library.import_errors if is_import else self._library.misfit_errors
            around = (pair for pair in handlers_around(failing) if self._catches(pair[1:], errors))
            owner, handler = next(around, (None, None))
            if owner is not attempt or not handler:
                continue
            if self._replaces([each for each in instead if each not in self._broken], failing):
                return True
            if is_import and not places.raises(handler.body) and self._does_without(failing):
                return True
        return False

    def _does_without(self, failing: ir.Syntax) -> bool:
        """Whether another path serves the release, or all that is lost has no successor."""
        attempt, module = nav.enclosing(failing, ir.Try), self._modules.of(failing)
        assert attempt
        own = [each for each in nav.walk(*attempt.body) if isinstance(each, ir.Import)]
        if all(is_only_tested(each, self._graph) for each in own):
            return True  # no object is of a class that is gone
        if places.function_of(failing) and not any(readers(each, self._graph) for each in own):
            return True  # it only asks whether that is there
        files = (module, *self._modules.importers_of(module.source.path))
        imports = (each for file in files for each in file.imports if self._is_installed(each))
        others = [each for each in imports if not nav.is_within(each, attempt)]
        new = self._broken[failing]
        if any(each.member in self._added or each.member == new for each in others):
            return True
        return bool(others) and all(self._broken.get(each) == "" for each in own)

    def _replaces(self, nodes: Sequence[ir.Syntax], failing: ir.Syntax) -> bool:
        """Whether they do in a way that works what the failing use was to do."""
        if isinstance(failing, ir.Import):
            return any(isinstance(each, ir.Import) and self._is_installed(each) for each in nodes)
        call = failing if isinstance(failing, ir.Call) else nav.enclosing(failing, ir.Call)
        is_argument = call and not nav.is_within(failing, call.callee)
        for each in nodes:
            name = ir.name_of(each)
            is_new = name == self._broken[failing] or name in self._added
            if isinstance(each, ir.Call) and is_argument and name == ir.name_of(call):
                if self._broken.keys().isdisjoint(nav.walk(each)):
                    return True
            elif name and is_new and not isinstance(each, ir.Name | ir.Bind):
                return True
        return False

    def _is_installed(self, node: ir.Import) -> bool:
        package = node.module.partition(".")[0]
        return not node.level and package in self._packages and node not in self._broken

    def _catches(self, handlers: Sequence[ir.Handler], errors: Collection[str]) -> bool:
        wanted = {*errors, *self._library.catching_all}
        return any(not h.caught or wanted & set(map(ir.name_of, h.caught)) for h in handlers)

    @memoized(UNRELATED)
    def _value(self, node: ir.Syntax) -> object:
        """Where the release decides it. An object of which no more is known is True."""
        match node:
            case ir.Compare(is_attribute=True, operands=[ir.Literal(value=name), _]):
                return False if node in self._broken else name in self._added or UNRELATED
            case ir.Get(is_attribute=True, default=default) if default:
                if node in self._broken:
                    return getattr(default, "value", None)
                if node.name in self._added:
                    return VAGUE if nav.enclosing(node, ir.Function) else True
            case ir.Operation(operator="instance-of", operands=[_, kind]):
                return VAGUE if self.depends_on_release(kind) else UNRELATED
            case ir.Logic(operator="not", operands=[operand]):
                return value if isinstance(value := self._value(operand), _Unknown) else not value
            case ir.Logic():
                return _joined(list(map(self._value, node.operands)), node.operator == "or")
            case ir.Compare(relations=[relation], operands=[left, ir.Literal(value=right)]):
                return _compared(self._value(left), relation, right)
            case ir.Branch() if not isinstance(test := self._value(node.test), _Unknown):
                return self._outcome((node.then if test else node.otherwise)[0])
        if self._asks_release(node):
            return VAGUE
        if sources := self._sources(node):
            is_returned = isinstance(nav.statement_around(sources[0]), ir.Exit)
            found = self._last_of(sources, is_first_taken=is_returned)
            return VAGUE if found is UNRELATED and not self._flags.isdisjoint(sources) else found
        is_made_by_library = isinstance(node, ir.Call) and self._is_in_packages(node.callee)
        parts = () if is_made_by_library else node.children()
        return VAGUE if any(self._value(each) is VAGUE for each in parts) else UNRELATED

    @cached_property
    def _flags(self) -> set[ir.Syntax]:
        """The constants that somewhere choose between an old member and its new spelling.

        That shows what they stand for, however they are worked out.
        """
        found: set[ir.Syntax] = set()
        for old, new in self._broken.items():
            for test, outcome in branches.conditions(old) if isinstance(old, ir.Get) else ():
                instead = nav.find(ir.Get, *branches.consequences(test, is_true=not outcome))
                if any(_is_respelling(each, old, new) for each in instead):
                    flag = test.operands[0] if isinstance(test, ir.Compare) else test
                    sources = self._sources(flag) if isinstance(flag, ir.Name | ir.Get) else ()
                    found.update(e for e in sources if isinstance(nav.scope_of(e), ir.File))
        return found

    def _last_of(self, sources: Sequence[ir.Syntax], *, is_first_taken: bool) -> object:
        live = [each for each in sources if not self._is_skipped(each)]
        tests = (self._value(test) for each in sources for test, _ in branches.conditions(each))
        if VAGUE in tests and len(sources) > 1:
            is_flag = all(isinstance(_given(each), ir.Literal) for each in sources)
            return VAGUE if is_flag else UNRELATED
        if len(live) < len(sources):
            return self._outcome(live[0 if is_first_taken else -1]) if live else UNRELATED
        found = {self._value(value) for each in live if (value := _given(each))}
        return VAGUE if VAGUE in found else found.pop() if len(found) == 1 else UNRELATED

    def _outcome(self, source: ir.Syntax) -> object:
        value = source.value if isinstance(source, ir.Bind | ir.Exit) else source
        if isinstance(value, ir.Literal):
            return value.value
        found = self._value(value) if value else UNRELATED
        return True if found is UNRELATED else found

    def _sources(self, node: ir.Syntax) -> list[ir.Syntax]:
        """The bindings or returns, of whichever file, that may give it its value."""
        linker = self._graph.linker
        match node:
            case ir.Call() if (function := linker.callee(node)) and places.is_short(function):
                return [each.parent for each in nav.returns(function) if each.parent]
            case ir.Name():
                bindings = self._modules.of(node).bindings(node.variable)
                return list(self._through_imports(bindings, set()))
            case ir.Get(is_attribute=True):
                return [each for each in linker.definitions(node) if isinstance(each, ir.Bind)]
            case ir.Get(key=ir.Literal(value=int(index))):
                return self._members(node.base, index)
        return []

    @memoized([])
    def _members(self, row: ir.Syntax | None, index: int) -> list[ir.Syntax]:
        """What may stand at that place of a tuple."""
        if isinstance(row, ir.Items):
            return row.items[index:][:1]
        rows = map(_given, self._sources(row)) if row else ()
        return [member for each in rows for member in self._members(each, index)]

    def _through_imports(
        self, bindings: Sequence[ir.Binding], seen: set[str]
    ) -> Iterator[ir.Binding]:
        for each in bindings:
            path = isinstance(each, ir.Import) and self._modules.locate(
                each.module, nav.path_of(each), each.level
            )
            if not isinstance(each, ir.Import) or not path or path in seen:
                yield each
                continue
            for module in self._modules.load([self._modules.sources[path]]):
                found = module.bindings(module.tree.members.get(each.member, 0))
                yield from self._through_imports(found, {*seen, path})

    def _asks_release(self, node: ir.Syntax) -> bool:
        name = ir.name_of(node)
        if isinstance(node, ir.Call) and any(map(self._is_package_name, node.arguments)):
            helper = self._graph.linker.callee(node)
            if helper and not vocabulary(helper).isdisjoint(self._library.probing):
                return True
        if name not in self._library.probing or not isinstance(node, ir.Call | ir.Get | ir.Name):
            return False
        for each in nav.walk(node):
            if isinstance(each, ir.Literal) and each.parent is node:
                package, _, module = str(each.value).partition(".")
                if package in self._packages and (module or self._library.probing[name]):
                    return True
            elif self._is_in_packages(each):
                return True
        return False

    def _is_package_name(self, node: ir.Syntax) -> bool:
        return isinstance(node, ir.Literal) and node.value in self._packages

    def _is_in_packages(self, node: ir.Syntax) -> bool:
        return self._graph.outside_symbol(node).partition(".")[0] in self._packages


def _is_respelling(read: ir.Get, old: ir.Syntax, new: str) -> bool:
    return read.name == new and ir.name_of(read.base) == ir.name_of(getattr(old, "base", None))


def _given(source: ir.Syntax) -> ir.Syntax | None:
    """The value of a binding or a return. A member of a tuple is its own."""
    if isinstance(source.parent, ir.Items):
        return source
    return source.value if isinstance(source, ir.Bind | ir.Exit | ir.Parameter) else None


def _alternative(attempt: ir.Try) -> list[ir.Syntax]:
    """All that runs only when its body fails."""
    block = nav.block_of(attempt)
    after = block[block.index(attempt) + 1 :] if nav.always_exits(attempt.body) else ()
    return list(nav.walk(*attempt.handlers, *after))


def _only_refuses(test: ir.Syntax, node: ir.Syntax) -> bool:
    """A program that stops on a release does not serve it."""
    branch = nav.enclosing(test, ir.Branch)
    if not branch or nav.is_within(node, branch) or not nav.is_within(test, branch.test):
        return False
    return getattr(branch.then[-1], "kind", "") == "raise"


def _joined(values: Sequence[object], deciding: bool) -> object:
    known = [each for each in values if not isinstance(each, _Unknown)]
    if any(bool(each) is deciding for each in known):
        return deciding
    return VAGUE if VAGUE in values else UNRELATED if UNRELATED in values else not deciding


def _compared(left: object, relation: str, right: object) -> object:
    if isinstance(left, _Unknown):
        return left
    if relation in ("==", "!="):
        return (left == right) is (relation == "==")
    if isinstance(left, int) and isinstance(right, int):
        return {"<": left < right, "<=": left <= right, ">": left > right}.get(
            relation, left >= right
        )
    return VAGUE
