"""The constants that stand under a key of the protocol, and are not allowed there."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import says, snake_case, words_of
from auditor.facts.context import Topic
from auditor.facts.messages.fields import Reader
from auditor.graph import places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.spec.model import Values
from auditor.workspace.modules import Part


class Misfit(Struct, frozen=True):
    node: Node
    value: object
    is_read: bool = False
    key: str = ""
    """Where the value is allowed, but not under this."""


class KeyedValues(Topic):
    def invalid(self, key: str, rule: Values) -> Iterator[Misfit]:
        drafts = {was for each in self.spec.provisional.values() for was in each.was}
        for node, is_read in self._under(key) if self.era.modern else ():
            origins = self.graph.origins(node)
            is_vetted = not origins.is_complete and places.is_compared_in_scope(node)
            for value in () if is_vetted or self.intent.is_bad_on_purpose(node) else origins.known:
                is_a_name = isinstance(value, str) and _may_name_a_field(value, key, rule)
                if value not in (None, *drafts) and not is_a_name and not rule.allows(value):
                    yield Misfit(node, value, is_read)

    def misplaced(self, key: str, rule: Values) -> Iterator[Misfit]:
        """A value with members of its own, under another key, in code that has those members."""
        for value, members in rule.needs.items() if self.era.modern else ():
            for site in self.names.sites(value):
                texts = places.words_in(places.scope_of(site.node))[1]
                other, file = self._key_of(site), self.modules.of(site.node).source
                has_key = any(says(each, [words_of(key)]) for each in texts)
                is_others = (
                    other in rule.elsewhere and rule.elsewhere[other].encode() in file.lowered
                )
                if other and not texts.isdisjoint(members) and not has_key and not is_others:
                    yield Misfit(site.node, value, site.is_read, other)

    def bare(self, key: str, rule: Values) -> Iterator[Misfit]:
        """A closed record with such a value, and none of the members that go with it."""
        for value, members in rule.needs.items():
            stores = (each for name in members for each in self.names.writes(name))
            if any(not places.record_around(each.end) for each in stores):
                continue
            for site in self.names.writes(key):
                record = places.record_around(site.end)
                if record and self.graph.origins(site.keyed_value).only == value:
                    found = self.graph.about(record, lambda t, v: [Reader(t, int).fields(v)])
                    is_bare = all(
                        not f.opening and f.entries.keys().isdisjoint(members) for f in found
                    )
                    if is_bare and not self._is_a_part(record):
                        yield Misfit(record, value)

    def _is_a_part(self, record: Node) -> bool:
        return any(places.is_spread(each.end) for each in self.graph.uses(record))

    def _under(self, key: str) -> Iterator[tuple[Node, bool]]:
        """What is written under the key, and what its value is tested against."""
        for site in filter(self._is_protocols, self.names.keys(key)):
            if self.graph.origins(site.end).only != key:
                continue  # one of several, in a loop
            if value := site.keyed_value:
                yield value, False
            elif site.role is Role.LOOKED_UP:
                tests = (s for s in self.graph.uses(site.consumer) if s.role is Role.COMPARED)
                equal = (s for s in tests if places.is_equality(s.consumer))
                yield from ((each, True) for s in equal for each in places.other_operands(s))
        for entry in self.names.near_sdk(snake_case(key), Part.PRODUCTION):
            given = getattr(entry, "value", None)
            call = places.call_taking(given) if given else None
            if given and call and self.names.is_sdk_symbol(call.callee):
                yield given, False

    def _is_protocols(self, site: Site) -> bool:
        """Other services use the same keys, so its file must show the revision, or a second key."""
        module, spec = self.modules.of(site.node), self.spec
        signs = [spec.revision, *spec.modern.strings, *spec.values]
        signs += (name for each in spec.values.values() for n in each.needs.values() for name in n)
        shown = sum(each.lower() in module.strings or each in module.names for each in signs)
        return shown > 1 and not self.protocols.is_foreign(site.node)

    def _key_of(self, site: Site) -> str:
        if site.role is Role.COMPARED:
            names = (
                n for each in places.other_operands(site) for n in self.graph.names_behind(each)
            )
            texts = places.words_in(places.scope_of(site.node))[1]
            return next((each for each in names if each in texts), "")
        return self.graph.key_above(site.end) if places.record_around(site.end) else ""


def _may_name_a_field(text: str, key: str, rule: Values) -> bool:
    """As in a table from the wire's keys to the project's own."""
    return snake_case(text) == snake_case(key) or (not rule.allowed and text.isidentifier())
