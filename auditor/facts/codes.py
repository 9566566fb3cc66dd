"""Every error-code literal, with what each of its uses does and means."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import words_of
from auditor.facts.lanes import Lane, Lanes
from auditor.facts.meanings import Meanings, Wording
from auditor.facts.protocols import Protocols
from auditor.graph import Program
from auditor.graph.flow import Role, Site
from auditor.graph.memo import memoized
from auditor.spec.model import Error, Spec
from auditor.syntax import ir
from auditor.workspace.module import scope_of
from auditor.workspace.modules import Part

_BOUND_WORDS = {"min", "max", "start", "end", "first", "last", "low", "high", "base", "range"}


class CodeUse(Struct, frozen=True):
    site: Site
    protocol: str | None
    rule: str | None
    """Which of the errors that ever had this number it stands for."""
    is_stated: bool
    """Its own name, message or data says so, and not just the code around it."""
    own_meaning: str
    """What it is said to mean, when that is none of them."""
    is_test: bool
    is_beside_released: bool
    """The code that replaced it is handled too, in the same expression or function."""

    @property
    def node(self) -> ir.Syntax:
        return self.site.node

    @property
    def is_emitted(self) -> bool:
        return self.site.role in (Role.SENT, Role.DECLARED)

    @property
    def is_accepted(self) -> bool:
        return self.site.role in (Role.COMPARED, Role.KEYED, Role.LOOKED_UP)


class Code(Struct, frozen=True):
    node: ir.Syntax
    value: int
    is_test: bool
    is_bound: bool
    """It marks one end of a range, and is no code."""
    definition: CodeUse
    """The literal as it is written, judged by its own name and surroundings."""
    uses: tuple[CodeUse, ...]
    """Where it ends up. For a literal with no name, that is `definition` alone."""


class Codes:
    def __init__(self, program: Program, spec: Spec, protocols: Protocols, lanes: Lanes) -> None:
        self._program = program
        self._spec = spec
        self._protocols = protocols
        self._lanes = lanes
        self._meanings = Meanings(program, spec.identity.words)

    @memoized(())
    def watched(self) -> tuple[Code, ...]:
        span = self._spec.codes.watched
        origins = self._program.with_computed(self._program.modules.numbers(span.members, Part.ALL))
        found = ((origin, self._number(origin)) for origin in origins)
        return tuple(self._code(origin, value) for origin, value in found if value in span)

    def borrowed(self) -> Iterator[Code]:
        """Codes that a draft borrowed from JSON-RPC, where production lacks the released one."""
        modules = self._program.modules

        def holding(code: int) -> list[ir.Literal]:
            return modules.numbers(range(code, code + 1), Part.PRODUCTION)

        if not modules.is_spoken:
            return
        for error in self._spec.errors.values():
            olds = [each.code for each in error.was if each.code not in self._spec.codes.watched]
            if olds and error.code and not holding(error.code):
                yield from (self._code(node, old) for old in olds for node in holding(old))

    def numbered(self, value: int) -> Iterator[Code]:
        """Of a number outside the watched range, only those in tests."""
        if value in self._spec.codes.watched:
            return (code for code in self.watched() if code.value == value)
        return (self._code(each, value) for each in self._program.modules.in_tests(value))

    def lane(self, use: CodeUse) -> Lane | None:
        return self._lanes.of(use.node)

    def is_renumbered(self, code: Code, use: CodeUse) -> bool:
        """Whether the project turns this number into the released one on its way out."""
        path = ir.path_of(use.node)
        return any(path in self._reach(exit_) for exit_ in self._translations(code.value))

    def is_translation(self, code: Code, use: CodeUse) -> bool:
        return use.node in self._translations(code.value)

    @memoized(())
    def _translations(self, value: int) -> tuple[ir.Syntax, ...]:
        released = {error.code for error in self._spec.errors_numbered(value).values()} - {None}
        return tuple(
            use.node
            for code in self.numbered(value)
            for use in code.uses
            if not use.is_test and released.intersection(self._replacements(use.site))
        )

    def _replacements(self, site: Site) -> Iterator[ir.Scalar]:
        """The values that take the code's place, where a table or a test maps it to another."""
        if site.role is Role.KEYED and isinstance(site.consumer, ir.Entry):
            yield self._program.value(site.consumer.value)
        elif site.role is Role.COMPARED and (branch := ir.enclosing(site.node, ir.Branch)):
            for each in branch.then if ir.is_within(site.node, branch.test) else ():
                yield self._program.value(each.value if isinstance(each, ir.Exit) else each)

    @memoized(frozenset())
    def _reach(self, translation: ir.Syntax) -> frozenset[str]:
        """The files whose errors may leave through it: its own, its imports and its users."""
        modules, resolver = self._program.modules, self._program.resolver
        path = ir.path_of(translation)
        paths = {path}
        for each in modules.of(translation).imports:
            for dotted in (each.module, f"{each.module}.{each.member}".lstrip(".")):
                paths.add(modules.locate(dotted, path, each.level) or path)
        holder = ir.enclosing(translation, ir.Function) or ir.enclosing(translation, ir.Bind)
        paths.update(map(ir.path_of, resolver.references(holder) if holder else ()))
        return frozenset(paths)

    def _number(self, origin: ir.Syntax) -> int:
        value = self._program.value(origin)
        return int(str(value)) if str(value).removeprefix("-").isdecimal() else 0

    @memoized(None)
    def _code(self, origin: ir.Syntax, value: int) -> Code:
        sites = self._program.sites(origin)
        # Digits in a string can be tested for, but an error's code is always sent as a number.
        unused = (Role.IDLE, Role.SENT) if self._program.text(origin) else (Role.IDLE,)
        uses = tuple(self._use(site, value) for site in sites if site.role not in unused)
        first = next((use.site for use in uses if use.node is origin), None)
        if first is None:
            trail = sites[0].trail[:1] if sites else ()
            first = Site(origin, origin, Role.IDLE, trail)
        definition = next((use for use in uses if use.site is first), None)
        names = {word for each in first.trail for word in words_of(each.name)}
        is_bound = bool(uses) and all(use.site.role is Role.BOUND for use in uses)
        is_edge = value in self._spec.codes.edges
        is_bound |= is_edge and bool(names & _BOUND_WORDS)
        is_test = self._program.is_test(origin)
        return Code(origin, value, is_test, is_bound, definition or self._use(first, value), uses)

    def _use(self, site: Site, value: int) -> CodeUse:
        wording = self._meanings.around(site)
        candidates = self._spec.errors_numbered(value)
        rule = next((rule for rule, error in candidates.items() if wording.means(error)), None)
        rule = rule or self._by_company(site, value)
        error = candidates[rule] if rule else None
        return CodeUse(
            site=site,
            protocol=self._protocols.of(site.node),
            rule=rule,
            is_stated=error is not None and wording.states(error),
            own_meaning="" if rule else self._own_meaning(wording, value),
            is_test=self._program.is_test(site.node),
            is_beside_released=error is not None and self._is_beside(site, error),
        )

    def _own_meaning(self, wording: Wording, value: int) -> str:
        current = (
            e for e in self._spec.errors.values() if e.code == value and self._spec.reserves(value)
        )
        return "" if any(map(wording.touches, current)) else wording.own_meaning

    def _by_company(self, site: Site, value: int) -> str | None:
        """Several of a draft's numbers in one test, and no others, are that draft's errors."""
        watched = self._spec.codes.watched
        company = [each for each in self._program.values(site.operand).known if each in watched]
        drafts = {
            former.code: rule
            for rule, error in self._spec.errors.items()
            for former in error.was
            if former.is_draft and former.code in watched
        }
        return drafts.get(value) if len(drafts) > 1 and set(company) == set(drafts) else None

    def _is_beside(self, site: Site, error: Error) -> bool:
        if error.code is None:
            return False
        if error.code in self._program.values(site.operand).known:
            return True
        if site.role in (Role.SENT, Role.DECLARED):
            return False
        scope = scope_of(site.node)
        if site.role is Role.IDLE or not isinstance(scope, ir.Function):
            return self._is_defined_nearby(site, error)
        return error.code in self._handled_in(scope)

    def _is_defined_nearby(self, site: Site, error: Error) -> bool:
        module = self._program.modules.of(site.node)
        return error.code in module.numbers or any(
            error.code in self._program.values(each).known
            for name, value in self._spec.constants.items()
            if value == error.code
            for each in module.names.get(name, ())
        )

    @memoized(frozenset())
    def _handled_in(self, function: ir.Function) -> frozenset[ir.Scalar]:
        """The codes that it tests for, singly or by range, or that its messages speak of."""
        found: set[ir.Scalar] = set()
        for node in ir.walk(function):
            if isinstance(node, ir.Compare):
                values = [v for each in node.operands for v in self._program.values(each).known]
                found.update(values)
                ends = [each for each in values if isinstance(each, int)]
                if len(node.relations) == len(ends) == 2:
                    found.update(
                        each
                        for each in self._spec.codes.watched.members
                        if min(ends) <= each <= max(ends)
                    )
            elif isinstance(node, ir.Literal) and isinstance(node.value, str):
                found.update(-int(word) for word in words_of(node.value[:500]) if word.isdecimal())
        return frozenset(found)
