"""A project's trees as one program: what a name refers to, and where a value goes."""

from collections.abc import Iterable, Iterator
from types import NoneType

from auditor.base.source import Source
from auditor.graph.flow import Role, Site, trace
from auditor.graph.memo import memoized
from auditor.graph.resolver import Namespace, Resolver
from auditor.graph.shapes import Shapes
from auditor.graph.values import Evaluator, Outside
from auditor.syntax import ir
from auditor.workspace.modules import Modules, Part


class Program(Evaluator):
    def __init__(self, modules: Modules, outside: Outside) -> None:
        super().__init__(Resolver(modules), outside)
        self.modules = modules
        self._sdks = [each for each in outside.packages if not modules.locate(each, "")]
        self.shapes = Shapes(self)

    def is_test(self, node: ir.Syntax) -> bool:
        return self.modules.is_test(node)

    @memoized(())
    def sites(self, origin: ir.Syntax, part: Part | None = None) -> tuple[Site, ...]:
        """By default, those in the origin's own part of the project."""
        return tuple(trace(origin, self, part))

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

    def outside_named(self, dotted: str, part: Part) -> list[ir.Syntax]:
        """All that has the last name, in the files that import an SDK and hold the other names."""
        *owners, name = dotted.split(".")
        importers = self.modules.importing(self._sdks)

        def is_near(source: Source) -> bool:
            return source in importers and all(source.has_word(each.encode()) for each in owners)

        return self.modules.named(name, part, is_near) if importers else []

    def outside_mentions(self, dotted: str, part: Part) -> list[ir.Syntax]:
        """Where something that an SDK defines is named, through any alias."""
        name = dotted.rpartition(".")[2]
        found = []
        for node in self.outside_named(dotted, part):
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
