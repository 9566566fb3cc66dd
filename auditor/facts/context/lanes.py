"""Which era's peers can reach a place."""

from collections.abc import Iterable
from functools import cached_property
from itertools import chain, filterfalse

from auditor.base.memo import memoized
from auditor.base.words import words_of
from auditor.facts.context.names import Names
from auditor.facts.context.older import OlderServers
from auditor.facts.context.versions import Lane, VersionTests, agreed, has_name
from auditor.graph import Graph, places
from auditor.graph.places import Class, Definition, Function, Node
from auditor.graph.slots import keys_above
from auditor.graph.uses import Site
from auditor.spec.model import Spec

_MOST_CALLERS_UP = 4


class Lanes(VersionTests):
    def __init__(self, graph: Graph, spec: Spec, names: Names, *, is_dual: bool) -> None:
        super().__init__(graph, spec, names)
        self._older = OlderServers(graph, spec, names) if is_dual else None

    def of(self, node: Node) -> Lane | None:
        lane = self._lane(node, _MOST_CALLERS_UP)
        return lane or (Lane.LEGACY if self._older and self._older.holds(node) else None)

    def at(self, site: Site) -> Lane | None:
        """Of a use of a value, which may have been chosen for one era on its way there."""
        return self.guarded(site.node) or self._on_way(site) or self.of(site.node)

    def _on_way(self, site: Site) -> Lane | None:
        fields = (each for each in site.trail if isinstance(each.parent, Class))
        if any(
            self._lane(each, 1) is Lane.LEGACY for each in fields if isinstance(each, Definition)
        ):
            return Lane.LEGACY
        return next(filter(None, (self.guarded(e) or self._keyed(e) for e in site.way)), None)

    def reaches_legacy(self, origin: Node) -> bool:
        """Whether some use of the value lies on the legacy lane."""
        return any(self.at(site) is Lane.LEGACY for site in self._graph.uses(origin))

    def is_kept_for_older(self, node: Node) -> bool:
        """On the legacy lane, or filed under an old version, or in a definition that names one."""
        if lane := self.guarded(node):
            return lane is Lane.LEGACY
        keys = [self._graph.origins(each).text for each in keys_above(node)]
        owners = (each.name for each in places.definitions_around(node))
        legacy, source = self._spec.legacy, self._graph.modules.of(node).source
        path = f"{source.path}/{source.path_at(node.start)}"
        is_named = any(
            set(legacy.words) & set(words) or has_name(words, legacy.names)
            for words in map(words_of, (*keys, *owners, *path.split("/")))
        )
        return is_named or self.of(node) is Lane.LEGACY

    def guarded(self, node: Node) -> Lane | None:
        """The lane that the tests on the way to the node leave, within its function."""
        spec, reaches = self._spec, self._graph.reaches
        if not self.may_decide(places.scope_of(node)):
            return None
        modern = reaches(node, self.focus, self.given(spec.revision))
        legacy = any(reaches(node, self.focus, self.given(each)) for each in spec.legacy.versions)
        return None if modern in (legacy, None) else Lane.MODERN if modern else Lane.LEGACY

    def of_class(self, kind: Class) -> Lane | None:
        """By the revision that a class says it is for. An heir may list several."""
        values = [each.value for each in places.fields_of(kind)]
        is_variant = len(self._graph.linker.lineage(kind)) > 1
        listed = (each for v in values if is_variant for each in self._graph.origins(v).known)
        stated = self._of_stated(values) or agreed(filter(None, map(self.of_version, listed)))
        if stated is Lane.LEGACY and kind in self._modern_classes:
            stated = None  # only the version that it starts from
        return stated or self.of_name(kind.name)

    @cached_property
    def _modern_classes(self) -> set[Class | None]:
        return {places.class_of(each.node) for each in self._names.sites(self._spec.revision)}

    def _lane(self, node: Node, callers_up: int) -> Lane | None:
        if lane := self.guarded(node) or self._filed(node):
            return lane
        if (is_overridden := self._is_overridden(node)) is not None:
            return Lane.LEGACY if is_overridden else None
        scopes = places.scopes_around(node)
        names = [*(each.name for each in scopes), *reversed(places.path_of(node).split("/"))]
        classes = (self.of_class(each) for each in scopes if isinstance(each, Class))
        if lane := next(filter(None, (*map(self.of_name, names), *classes)), None):
            return lane
        outer = places.function_of(node) or next(iter(places.definitions_around(node)), None)
        kind = places.class_of(node) if self._older else None
        users = (
            self._of_users(each, callers_up - 1) for each in (outer, kind) if each and callers_up
        )
        return next(filter(None, users), None)

    def _is_overridden(self, node: Node) -> bool | None:
        """Whether each modern heir of its class replaces the member. None where there is none."""
        linker, member = self._graph.linker, places.member_around(node)
        kind = places.class_of(member) if member and self._older else None
        heirs = (
            [e for e in linker.subclasses(kind) if self.of_class(e) is Lane.MODERN] if kind else []
        )
        if not member or not kind or not heirs or self.of_class(kind) is Lane.MODERN:
            return None
        found = [each for heir in heirs for each in linker.member(heir, member.name)]
        return member not in found and not any(map(places.extends_base, found))

    def _filed(self, node: Node) -> Lane | None:
        """By the version that a table has it under, or that its row is for."""
        row = () if places.function_of(node) else places.values_beside(node)
        return self._keyed(node) or self._of_stated(row)

    def _keyed(self, node: Node) -> Lane | None:
        return self._of_stated(keys_above(node))

    def _of_stated(self, nodes: Iterable[Node | None]) -> Lane | None:
        stated = (self._graph.origins(each).only for each in nodes)
        return agreed(filter(None, map(self.of_version, stated)))

    @memoized(None)
    def _of_users(self, definition: Definition | Function | Class, callers_up: int) -> Lane | None:
        if not isinstance(definition, Function):
            users = filterfalse(places.is_annotation, self._graph.linker.references(definition))
            return agreed(self._lane(each, callers_up) for each in users)
        sites = self._graph.invoking(definition)
        operands = {each.operand for each in sites}
        others = (each for each in self._graph.invocations(definition) if each not in operands)
        named = (self._on_way(each) or self._lane(each.operand, callers_up) for each in sites)
        return agreed(chain(named, (self._lane(each, callers_up) for each in others)))
