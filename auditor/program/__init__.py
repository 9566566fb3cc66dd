"""A project's trees as one program: what a name refers to, and where a value goes."""

from collections.abc import Iterable, Iterator
from types import NoneType

from auditor import ir
from auditor.program.flow import Role, Site, trace
from auditor.program.memo import memoized
from auditor.program.modules import Modules
from auditor.program.resolver import Namespace, Resolver
from auditor.program.shapes import Shapes
from auditor.program.values import Evaluator, Outside


class Program(Evaluator):
    def __init__(self, modules: Modules, outside: Outside) -> None:
        super().__init__(Resolver(modules), outside)
        self.modules = modules
        self.shapes = Shapes(self)

    def is_test(self, node: ir.Syntax) -> bool:
        return self.modules.is_test(node)

    @memoized(())
    def sites(self, origin: ir.Syntax) -> tuple[Site, ...]:
        return tuple(trace(origin, self))

    def with_computed(self, origins: list[ir.Literal]) -> list[ir.Syntax]:
        """The origins, and every constant that is added up or formatted from one of them."""
        found: dict[ir.Syntax, None] = dict.fromkeys(origins)
        pending: list[ir.Syntax] = list(origins)
        while pending:
            for site in self.sites(pending.pop()):
                total = site.consumer
                is_sum = site.role is Role.COMPUTED and isinstance(total, ir.Operation)
                kind = type(self.value(site.node))
                if (
                    is_sum
                    and total not in found
                    and type(self.value(total)) is kind is not NoneType
                ):
                    found[total] = None
                    pending.append(total)
        return list(found)

    def outside_mentions(self, name: str, *, tests: bool = True) -> list[ir.Syntax]:
        """Where the name is written for something that an SDK defines, through any alias."""
        packages = self._outside.packages
        found = []
        for node in self.modules.named(name, packages, tests=tests):
            if isinstance(node, ir.Import):
                aliases = (
                    self.modules.of(node).names.get(node.name, ()) if node.name != name else ()
                )
                found += [each for each in aliases if self.outside_symbol(each).endswith(name)]
            elif self.outside_symbol(node):
                found.append(node)
        return found

    def outside_symbol(self, node: ir.Syntax) -> str:
        """The dotted path of what the expression names in an SDK, or ""."""
        for each in self.resolver.definitions(node):
            if isinstance(each, Namespace) and each.is_outside_in(self._outside.packages):
                return each.dotted
        return ""

    def values_below(self, roots: Iterable[ir.Syntax]) -> Iterator[ir.Scalar]:
        """The literals written, and the values of the constants named."""
        for node in ir.walk(*roots):
            if isinstance(node, ir.Literal):
                yield node.value
            elif ir.name_of(node).isupper() or getattr(node, "operator", "") == "+":
                yield from self.values(node).known
