"""What the searches for each kind of rule share: the tables, the types and the choice of files."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.base.source import Source
from auditor.graph import Graph
from auditor.graph.mentions import Access
from auditor.graph.places import Node
from auditor.graph.types import Types
from auditor.spec.sdk.catalog import Catalog, Rule
from auditor.spec.sdk.model import Kind
from auditor.workspace.module import Module
from auditor.workspace.modules import Filter, Part


class Use(Struct, frozen=True, eq=False):
    rule: Rule
    node: Node
    path: str = ""
    """What an import or a dotted name must become, if the SDK still has it."""
    later: tuple[Rule, ...] = ()
    """The other rules that such a path meets."""
    access: Access | None = None
    value: Node | None = None
    """What is passed or unpacked, where that is at fault."""
    name: str = ""
    """Where the rule has none."""
    doubt: str = ""
    way: tuple[Node, ...] = ()
    """What takes an argument that is written elsewhere to its call."""

    @property
    def is_silent(self) -> bool:
        return bool(self.access and self.access.is_optional)


class Search:
    def __init__(self, graph: Graph, catalog: Catalog) -> None:
        self.graph, self.modules, self.catalog = graph, graph.modules, catalog
        self.types = Types(graph.linker, catalog)
        outside = [each for each in catalog.packages if not self.modules.inventory.provides(each)]
        self.importers = self.modules.importing(outside)

    def by_name(self, *kinds: Kind) -> dict[str, list[Rule]]:
        found = defaultdict(list)
        for rule in self.catalog.of_kind(*kinds):
            found[rule.name].append(rule)
        return found

    def files(
        self, needs: Iterable[tuple[Rule, Iterable[str]]], may_use: Filter = bool
    ) -> list[Module]:
        """Those that may get hold of some rule's symbol, and have all the words beside it."""
        likely: set[Source] = set()
        for rule, words in needs:
            wanted = set(filter(None, words))
            holding = (self._holding(each) for each in wanted)
            if all(found := sorted(holding, key=len)):
                likely |= self._near(rule.owner).intersection(*found)
        return self.where(set(filter(may_use, likely)).__contains__)

    def where(self, is_wanted: Callable[[Source], bool]) -> list[Module]:
        return self.modules.where(is_wanted, Part.ALL, near=is_wanted)

    def rules_for(self, kind: Kind, owners: list[str], name: str | None = None) -> list[Rule]:
        """None where the object may as well be another library's."""
        rules = self.catalog.find(kind, owners, name)
        classes = (each for each in owners if each.rpartition(".")[2][:1].isupper())
        ruled = {each.owner.partition(".")[0] for each in rules}
        rivals = {each.partition(".")[0] for each in classes} & set(self.catalog.packages)
        return rules if rivals <= ruled or all(each.row.is_rename for each in rules) else []

    def _near(self, symbol: str) -> frozenset[Source]:
        return self._around(self.catalog.entrances(symbol))

    @memoized(frozenset())
    def _holding(self, word: str) -> frozenset[Source]:
        return frozenset(self.modules.holding(word))

    @memoized(frozenset())
    def _around(self, entrances: frozenset[str]) -> frozenset[Source]:
        words = {each.encode() for each in entrances}
        direct = frozenset(each for each in self.importers if words & each.identifiers)
        return direct.union(*map(self._mentioning, direct))

    @memoized(frozenset())
    def _mentioning(self, source: Source) -> frozenset[Source]:
        return frozenset(self.modules.mentioning([source]))
