"""What a hand-written server of the revision never reads, and where it stops serving."""

from collections.abc import Iterator
from functools import cached_property

from auditor.base.words import snake_case
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.duties.roles import Roles
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.results import Results
from auditor.graph import branches, mentions, places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.graph.values import Focus
from auditor.spec.model.duties import Requirement
from auditor.workspace.modules import Part


class Serving(Topic):
    def __init__(
        self, context: Context, dispatch: Dispatch, results: Results, roles: Roles
    ) -> None:
        super().__init__(context)
        self._dispatch, self._results, self._roles = dispatch, results, roles

    def unheeded(self, rule: Requirement) -> Iterator[tuple[Node, str]]:
        """Where the need first arises, and any doubt, if no production code heeds or sends it."""
        is_met = self.names.keys if rule.kind == "sent" else self._is_heeded
        if not self.era.can_be_modern or any(map(is_met, (rule.needs, *rule.symbols))):
            return
        is_begun = self._is_named if rule.role == "client" else self._is_heeded
        if rule.after and not is_begun(rule.after):
            return
        doubts = ((node, self._doubt(node, rule)) for node in self._occasions(rule))
        found = [(node, doubt) for node, doubt in doubts if doubt is not None]
        yield from sorted(found, key=lambda pair: bool(pair[1]))[:1]

    def exits(self, rule: Requirement) -> Iterator[Node]:
        """The ends of the process that the needed method gets to, and the first of `when` not."""
        focus = Focus(frozenset([rule.needs, *rule.when]), matters=self._results.matters)
        served = self._dispatch.served(rule.when[0])
        for site in (each for each in served if self.protocols.is_own(each.node)):
            if rule.transport not in self._roles.transports("server", site.node):
                continue
            scope = places.scope_of(site.node)
            for end in self._ends(scope):
                probed, greeted = (
                    self.graph.reaches(end, focus, self._dispatch.given(each))
                    for each in (rule.needs, rule.when[0])
                )
                if probed and greeted is False and not self._is_on_other_method(end):
                    yield end

    def _ends(self, scope: places.Scope) -> Iterator[Node]:
        inputs, is_repeated = {*self.graph.library.stdio_servers, "readline"}, False
        if isinstance(scope, places.Function):
            helpers = self.graph.helpers(scope)
            inputs |= {each.name for each in helpers if inputs & mentions.vocabulary(each)}
            calls = (c for f in self.graph.climb([scope], 1) for c in self.graph.invocations(f))
            is_repeated = any(map(places.is_in_loop, calls))
        return places.ends_of_reading(scope, inputs, is_repeated=is_repeated)

    def _is_on_other_method(self, end: Node) -> bool:
        """Such as a server's own request to stop, or the end of its input."""
        test, is_true = next(branches.conditions(end), (None, False))
        return (
            test is not None
            and is_true
            and branches.is_equality(test)
            and not branches.is_negative(test)
        )

    def _occasions(self, rule: Requirement) -> Iterator[Node]:
        for text in rule.when:
            if text not in self.spec.methods:
                sites = self.names.sites(text)
                wanted = (Role.SENT, Role.KEYED) if rule.role == "server" else (Role.LOOKED_UP,)
                nodes = [each.node for each in sites if each.role in wanted and each.is_single]
            else:
                nodes = [each.node for each in self._dispatch.served(text)]
            for node in filter(self.protocols.is_own, nodes):
                is_in_role = rule.role != "server" or places.path_of(node) in self._servers
                if is_in_role and self.lanes.of(node) is not Lane.LEGACY:
                    yield node

    @cached_property
    def _servers(self) -> set[str]:
        """The files of the servers that answer modern requests by hand."""
        modern = (each for each in self._results.all if each.method in self.spec.results)
        roots = {each.root for each in modern if self._results.claims_modern(each.root)}
        found = {places.path_of(f) for root in roots for f in self._results.servers[root]}
        rules = self.spec.negotiation
        if rules and rules.probe in self.spec.results and not self.era.has_modern_sdk:
            offers = self.names.writes(self.spec.results[rules.probe].mark)
            served = {places.path_of(each.node) for each in self._dispatch.served(rules.probe)}
            found |= served & {places.path_of(each.node) for each in offers}
        return found

    def _doubt(self, node: Node, rule: Requirement) -> str | None:
        """None where the rule is for another transport."""
        transports = self._roles.transports(rule.role or "server", node)
        if rule.transport and rule.transport not in transports:
            return None
        if self.era.has_modern_sdk:
            return "an SDK may do it"
        is_whole = transports or rule.role != "server"
        return "" if is_whole else "whatever calls this code may do it"

    def _is_named(self, key: str) -> bool:
        return bool(self.names.keys(key) or self.modules.named(snake_case(key), Part.PRODUCTION))

    def _is_heeded(self, key: str) -> bool:
        """Read for more than a log, or named in a way that is not followed."""
        if sites := self.names.keys(key):
            is_header = key in self.spec.header_names
            return any(
                self._may_heed(s) and not (is_header and self._is_presence(s)) for s in sites
            )
        plain = snake_case(key) if "-" in key else key
        spellings = (plain, f"HTTP_{plain.upper()}")  # a framework's parameter, or its variable
        named = (self.modules.named, self.modules.strings)
        return any(find(each, Part.PRODUCTION) for each in spellings for find in named)

    def _may_heed(self, site: Site) -> bool:
        if site.role is Role.LOOKED_UP:
            return not mentions.is_only_observed(site.consumer, self.graph)
        if site.role is Role.SENT:
            is_listed = not site.is_single and getattr(site.consumer, "operator", "") == "merge"
            return is_listed or (site.is_single and not places.record_around(site.end))
        if table := places.record_around(site.end):
            return any(places.is_iterated(each.end) for each in self.graph.uses(table))
        if site.role is Role.KEYED and (named := site.container) and not places.field_at(site.end):
            return any(map(places.is_iterated, self.modules.of(named).named_like(named)))
        return site.role not in (Role.KEYED, Role.IDLE) or bool(places.field_at(site.end))

    def _is_presence(self, site: Site) -> bool:
        """Whether all that is asked of the key is that it is there."""
        if site.role is not Role.LOOKED_UP:
            return site.role is Role.COMPARED and site.is_single and site.container is not None
        return all(
            each.role is Role.TESTED
            or (each.role is Role.COMPARED and self._is_against_nothing(each))
            for each in self.graph.uses(site.consumer)
        )

    def _is_against_nothing(self, test: Site) -> bool:
        others = map(self.graph.origins, places.other_operands(test))
        return all(each.is_complete and not any(each.known) for each in others)
