"""A project's trees as one program: what a name refers to, and where a value goes."""

from types import NoneType

from auditor import ir
from auditor.program.flow import Role, Site, trace
from auditor.program.memo import memoized
from auditor.program.modules import Modules
from auditor.program.resolver import Namespace, Resolver
from auditor.program.values import Evaluator, Outside


class Program(Evaluator):
    def __init__(self, modules: Modules, outside: Outside) -> None:
        super().__init__(Resolver(modules), outside)
        self.modules = modules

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

    def symbols(self, node: ir.Syntax) -> list[Namespace]:
        """What the name refers to, where that is a module or lies outside the project."""
        return [each for each in self.resolver.definitions(node) if isinstance(each, Namespace)]
