"""The constants that stand under a key of the protocol, and are not allowed there."""

from collections.abc import Iterator

from msgspec import Struct

from auditor.base.words import says, snake_case, words_of
from auditor.facts.context import Topic
from auditor.facts.messages.fields import Reader
from auditor.graph import branches, mentions, places
from auditor.graph.places import Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Symbol, Value
from auditor.spec.model.messages import Values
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
            if not origins.is_complete and not is_read and not hasattr(node, "base"):
                passed = self.graph.about(node, lambda t, v: [t.origins(v, is_far=True)])
                origins = next((each for each in passed if each.is_complete), origins)
            for value in () if is_vetted or self.intent.is_bad_on_purpose(node) else origins.known:
                is_a_name = isinstance(value, str) and _may_name_a_field(value, key, rule)
                is_spared = value in (None, *drafts) or (is_read and value == "")
                if not is_spared and not is_a_name and not rule.allows(value):
                    yield Misfit(node, value, is_read)

    def misplaced(self, key: str, rule: Values) -> Iterator[Misfit]:
        """A value with members of its own, under another key, in code that has those members."""
        for value, members in rule.needs.items() if self.era.modern else ():
            for site in self.names.sites(value):
                if (other := self._key_of(site)) and self._is_for_key(site, key, members):
                    word = rule.elsewhere.get(other)
                    if word and self._may_be_about(word, site.node):
                        continue
                    yield Misfit(site.node, value, site.is_read, other)

    def _is_for_key(self, site: Site, key: str, members: tuple[str, ...]) -> bool:
        """Whether the code deals with the protocol's results, and does without the key."""
        texts = places.words_in(places.scope_of(site.node))[1]
        if any(says(each, [words_of(key)]) for each in texts):
            return False
        if not texts.isdisjoint(members):
            return True
        if not site.is_read or self.names.keys(key) or not self.protocols.is_own(site.node):
            return False
        file = self.modules.of(site.node)
        operands = places.other_operands(site)
        return any(each.lower() in file.strings for each in members) or any(
            is_top for each in operands for is_top in self.graph.about(each, self._are_of_results)
        )

    def _are_of_results(self, trace: Trace, value: Value) -> Iterator[bool]:
        """Whether it is read from the top of a result, and not from a tool's own output."""
        for _, field in trace.options(value):
            if isinstance(base := getattr(field, "base", None), Symbol):
                asked = (getattr(each, "value", None) for each in base.parts)
                yield base.name == "result" or any(each in self.spec.methods for each in asked)

    def _may_be_about(self, word: str, node: Node) -> bool:
        """A function that names its method speaks for itself. For any other, its file does."""
        scope = places.scope_of(node)
        words = mentions.vocabulary(scope) | {places.name_of(scope)}
        if words.isdisjoint(self.spec.methods):
            return word.encode() in self.modules.of(node).source.lowered
        return any(word in str(each).lower() for each in words)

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
        for field in filter(None, map(places.field_at, self.modules.named(key, Part.PRODUCTION))):
            if self.graph.origins(field.value).only and field.value and self._is_protocols(field):
                yield field.value, False
        for site in (each for each in self.names.keys(key) if self._is_protocols(each.node)):
            if self.graph.origins(site.end).only != key:
                continue  # one of several, in a loop
            if value := site.keyed_value:
                yield value, False
            elif site.role is Role.LOOKED_UP:
                tests = (s for s in self.graph.uses(site.consumer) if s.role is Role.COMPARED)
                equal = (s for s in tests if branches.is_equality(s.consumer))
                yield from ((each, True) for s in equal for each in places.other_operands(s))
        for entry in self.names.near_sdk(snake_case(key), Part.PRODUCTION):
            given = getattr(entry, "value", None)
            call = places.call_taking(given) if given else None
            if given and call and self.names.is_sdk_symbol(call.callee):
                yield given, False

    def _is_protocols(self, node: Node) -> bool:
        """Other services use the same keys, so its file must show the revision, or a second key."""
        module, spec = self.modules.of(node), self.spec
        signs = [spec.revision, *spec.modern.strings, *spec.values]
        signs += (name for each in spec.values.values() for n in each.needs.values() for name in n)
        shown = sum(each.lower() in module.strings or each in module.names for each in signs)
        return shown > 1 and not self.protocols.is_foreign(node)

    def _key_of(self, site: Site) -> str:
        if site.role is Role.COMPARED:
            others = places.other_operands(site)
            values = {value for each in others for value in self.graph.origins(each).known}
            names = (n for each in others for n in self.graph.names_behind(each) if n not in values)
            texts = places.words_in(places.scope_of(site.node))[1]
            return next((each for each in names if each in texts), "")
        if places.record_around(site.end):
            return self.graph.key_above(site.end)
        return places.key_stored_under(site.end)


def _may_name_a_field(text: str, key: str, rule: Values) -> bool:
    """As in a table from the wire's keys to the project's own."""
    return snake_case(text) == snake_case(key) or (not rule.allowed and text.isidentifier())
