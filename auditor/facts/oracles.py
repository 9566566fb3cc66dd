"""What the tests know about a wire value by themselves, and what they take from production."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from auditor.facts.codes import Code, Codes
from auditor.facts.names import Names
from auditor.facts.protocols import Protocols
from auditor.facts.wire import WireValue
from auditor.graph import Program
from auditor.graph.flow import Role, Site
from auditor.graph.memo import memoized
from auditor.spec.model import Spec
from auditor.syntax import ir
from auditor.workspace.modules import Part

_CAPTIONS = ("id", "ids", "reason")
_MOST_HELPERS_UP = 2


class Oracles(Struct, frozen=True, eq=False, dict=True):
    program: Program
    spec: Spec
    protocols: Protocols
    codes: Codes
    names: Names

    @memoized([])
    def leaning(self, origin: ir.Syntax) -> list[ir.Syntax]:
        """The places in tests that take the value from its production constant."""
        direct = [site.node for site in self.program.sites(origin, Part.ALL) if self._leans(site)]
        return list(dict.fromkeys(each for node in direct for each in self._with_users(node, 0)))

    def is_pinned(self, wire: WireValue) -> bool:
        """Whether some test would notice another value."""
        if self.has_pin(wire.value, wire.rule):
            return True
        return any(map(self._is_held_to_literal, self.program.sites(wire.node, Part.ALL)))

    @memoized(False)
    def has_pin(self, value: int | str, rule: str = "") -> bool:
        return any(self.pins(value, rule))

    def pins(self, value: int | str, rule: str = "") -> Iterator[ir.Syntax]:
        """Where tests hold the value; for a number with many meanings, where it has the rule's."""
        written: Iterable[ir.Syntax] = self.program.modules.in_tests(value)
        if isinstance(value, str):
            written = (node for node in written if self.names.is_spelled(node, value))
        elif rule:
            written = (
                code.node for code in self.codes.numbered(value) if self._may_mean(code, rule)
            )
        yield from (
            node for node in written if self.is_held(node) and not self.protocols.is_foreign(node)
        )
        if isinstance(value, str):
            yield from filter(self.is_held, self.names.assembled(value, Part.TESTS))
        if not rule or value not in self.spec.codes.standard.values():
            yield from self.names.imported(value, Part.TESTS)

    def _may_mean(self, code: Code, rule: str) -> bool:
        uses = (code.definition, *code.uses)
        if code.is_bound or not code.is_test:
            return False
        if any(use.rule == rule for use in uses) or self.spec.reserves(code.value):
            return True
        if code.value not in self.spec.codes.watched or any(use.own_meaning for use in uses):
            return False
        # A test that does not say what it means, means what the code under test does.
        meanings = {
            use.rule or use.own_meaning
            for each in self.codes.numbered(code.value)
            for use in (each.definition, *each.uses)
            if not use.is_test and not use.is_beside_released
        }
        return meanings - {""} == {rule}

    def _leans(self, site: Site) -> bool:
        is_test = self.program.is_test
        taken = [each for each in site.trail if not is_test(each)]
        is_constant = bool(taken) and isinstance(taken[-1], ir.Bind)
        return is_constant and is_test(site.node) and _is_evidence(site)

    def is_held(self, origin: ir.Syntax) -> bool:
        return any(
            _is_evidence(site) and not _is_denied(site) for site in self.program.sites(origin)
        )

    def _is_held_to_literal(self, site: Site) -> bool:
        """`assert CODE == -1` notices a change of CODE, whichever of the two is right."""
        if (
            site.role is not Role.COMPARED
            or not self.program.is_test(site.node)
            or _is_denied(site)
        ):
            return False
        others = [each for each in site.consumer.children() if each is not site.operand]
        return site.is_single and any(
            isinstance(each, ir.Literal) and not isinstance(each.value, bool | None)
            for each in others
        )

    def _with_users(self, node: ir.Syntax, depth: int) -> Iterator[ir.Syntax]:
        """The node, and the tests that get it through a helper or a fixture."""
        yield node
        helper = ir.enclosing(node, ir.Function)
        if (
            not helper
            or not helper.name
            or helper.name.startswith("test")
            or depth == _MOST_HELPERS_UP
        ):
            return
        users = self.program.resolver.references(helper)
        if _is_fixture(helper):
            folder = ir.path_of(helper).removesuffix("conftest.py")
            users = tuple(
                each
                for each in self.program.modules.named(helper.name, Part.TESTS)
                if isinstance(each, ir.Name) and ir.path_of(each).startswith(folder)
                if any(isinstance(d, ir.Parameter) for d in self.program.resolver.definitions(each))
            )
        for user in filter(self.program.is_test, users):
            yield from self._with_users(user, depth + 1)


def _is_fixture(definition: ir.Syntax) -> bool:
    return "fixture" in map(ir.name_of, getattr(definition, "decorators", ()))


def _is_evidence(site: Site) -> bool:
    """An expectation or an input, and neither a caption nor a name that nothing reads."""
    if site.role is Role.IDLE:
        return _is_fixture(site.trail[-1])
    for child, parent in ir.ancestry(site.node):
        if isinstance(parent, ir.Assert):
            return child is parent.test
        if isinstance(parent, ir.Entry) and parent.is_bare and parent.name in _CAPTIONS:
            return False
    return True


def _is_denied(site: Site) -> bool:
    """`assert code != OLD` and `assert not takes(OLD)` say what the value is not."""
    match ir.enclosing(site.node, ir.Assert):
        case ir.Assert(test=ir.Compare(relations=["!=" | "not in"]) as test):
            return site.consumer is test
        case ir.Assert(test=ir.Logic(operator="not")):
            return True
    return False
