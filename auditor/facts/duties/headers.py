"""How the routing headers are handled: listed, passed on, wrapped and unwrapped, and heeded."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.base.words import says, words_of
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.duties.mirrors import Mirrors
from auditor.facts.duties.roles import Roles
from auditor.facts.messages.dispatch import Dispatch
from auditor.graph import branches, mentions, places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.spec.model.messages import Headers
from auditor.spec.model.table import Phrases
from auditor.workspace.modules import Part


class Omission(Struct, frozen=True):
    node: Node
    names: list[str]


class HeaderHandling(Topic):
    def __init__(self, context: Context, rules: Headers, roles: Roles, dispatch: Dispatch) -> None:
        super().__init__(context)
        self.rules, self._roles = rules, roles
        self._mirrors, self._dispatch = Mirrors(context), dispatch

    def omitted_from_lists(self, under: Phrases, needed: Sequence[str]) -> Iterator[Omission]:
        """Lists that name one of the protocol's headers, and go under a name with those words."""
        version = self.rules.version.lower()
        for name in self.spec.header_names:
            texts = self.modules.strings_with(name.lower(), Part.PRODUCTION)
            for text, site in ((t, site) for t in texts for site in self.graph.uses(t)):
                # An endpoint that takes the version header alone serves only metadata.
                is_alone = (
                    self.graph.origins(site.operand).known == self.graph.origins(site.node).known
                )
                is_metadata = is_alone and self.graph.origins(site.node).text.lower() == version
                if not is_metadata and any(says(each, under) for each in self._labels(text, site)):
                    is_final = any(says(each, under) for each in self._labels_at(site.end))
                    yield from self._omission(site, needed, is_final=is_final)

    def dropped_by_proxy(self) -> Iterator[Omission]:
        for site in self._roles.relayed if self.era.can_be_modern else ():
            near = {each.path for each in self._roles.files_around(site.node)}
            names = (self.rules.method, self.rules.name)
            needed = [each for each in names if near.isdisjoint(self._files_setting(each))]
            if needed and self.lanes.of(site.node) is not Lane.LEGACY:
                yield from self._omission(site, needed)

    def _files_setting(self, name: str) -> Iterator[str]:
        return (places.path_of(each.node) for each in self.names.writes(name) if each.is_single)

    def compared_while_wrapped(self, name: str) -> Iterator[Node]:
        found: list[Node] = []
        for lookup in self._lookups(name):
            if not self._knows_wrapper(lookup):
                tests = (each for each in self.graph.uses(lookup) if each.role is Role.COMPARED)
                unknown = (each for each in tests if not self._against(each) and not each.container)
                found += [s.consumer for s in unknown if not self._knows_wrapper(s.end)][:1]
        if not found and self._codecs() is not None and self.names.sites(name):
            found = [e for e in self._mirrors.comparisons(name) if not self._knows_wrapper(e)][:1]
        yield from found

    def sent_unwrapped(self) -> Iterator[Node]:
        """A value that may be any text. One that a proxy passes on is wrapped already."""
        name, relayed = self.rules.name, self._roles.relayed
        reading = {
            places.scope_of(s.node) for s in self.names.sites(self.rules.method) if s.is_read
        }
        for site in self.names.writes(name) if self.rules.encoded else ():
            if not (value := site.keyed_value) or site in relayed or not site.is_single:
                continue
            given = self.graph.about(value, lambda t, v: [t.origins(v, is_far=True)])
            is_plain = all(o.is_complete and all(map(_is_plain, o.known)) for o in given)
            is_excused = self.intent.is_meant_to_fail(value) or self._knows_wrapper(value)
            is_passed_on = name.lower() in map(str.lower, self.graph.names_behind(value))
            is_inbound = places.scope_of(value) in reading or self._only_responds(value)
            if not (is_plain or is_excused or is_passed_on or is_inbound):
                compared = map(places.scope_of, self._mirrors.comparisons(name))
                yield from [] if places.scope_of(value) in compared else [value]

    def _only_responds(self, node: Node) -> bool:
        called = set(map(places.name_of, places.calls_in(places.scope_of(node))))
        library = self.graph.library
        return called.isdisjoint(library.posting) and not called.isdisjoint(library.responses)

    def sends_only_plain_names(self) -> bool:
        """Whether all the names that it sends are of a kind that peers should keep plain."""
        sites = ((method, site) for method in self.rules.named for site in self.names.sites(method))
        sent = {method for method, site in sites if site.role is Role.SENT and site.is_single}
        return bool(sent) and sent <= set(self.rules.plain)

    def lane_chosen_by_body(self) -> Node | None:
        """Where a server over HTTP picks the lane from the body alone."""
        meta, lookups = self.spec.meta, self._lookups(self.rules.version)
        if not meta or self.era.name != "dual" or self.era.has_modern_sdk:
            return None
        signs = (*lookups, *self._lookups(self.rules.method))
        if any(self._may_decide(site) for each in signs for site in self.graph.uses(each)):
            return None
        paths = set(map(places.path_of, lookups or self._mirrors.comparisons(self.rules.version)))
        for read in (each for each in self.names.sites(meta.version) if each.is_read):
            tests = (s for s in self.graph.uses(read.consumer) if s.role in _DECIDING)
            is_on_http = places.path_of(read.node) in paths or self._is_blind_to_header(read.node)
            for test in tests if is_on_http else ():
                if self._forks(test):
                    return test.consumer if test.role is Role.COMPARED else test.node
        return None

    def _is_blind_to_header(self, node: Node) -> bool:
        """Whether it is in a server over HTTP, for both eras, that at most lists the header."""
        rules, header = self.spec.negotiation, self.rules.version
        return (
            rules is not None
            and bool(self._dispatch.served(rules.handshake))
            and all(s.role is Role.SENT and not s.is_single for s in self.names.sites(header))
            and not self._mirrors.framed(header)
            and self._roles.transports("server", node) == {"http"}
        )

    def _forks(self, test: Site) -> bool:
        """Whether neither outcome is a refusal."""
        node = test.consumer if test.role is Role.COMPARED else test.end
        blocks = [branches.consequences(node, is_true=each) for each in (True, False)]
        return any(blocks) and not any(map(self._only_refuses, filter(None, blocks)))

    def _only_refuses(self, block: list[Node]) -> bool:
        """A lane may end in an error too, after the methods that it serves."""
        served = (site.node for each in self.spec.methods for site in self._dispatch.served(each))
        is_serving = any(places.is_within(each, part) for each in served for part in block)
        is_last = len(block) == 1 or places.always_exits(block)
        return is_last and not is_serving and self.intent.is_refusal(block)

    def _may_decide(self, site: Site) -> bool:
        """Whether the header's value may tell the eras apart before the body has."""
        # A predicate is named after the lane that it tests for, and does not lie on it.
        is_predicate = site.role is Role.COMPARED and not any(
            branches.consequences(site.consumer, is_true=each) for each in (True, False)
        )
        lane = self.lanes.guarded(site.end) if is_predicate else self.lanes.of(site.end)
        if site.role is Role.IDLE or lane is Lane.MODERN:
            return False
        if site.role is Role.SENT:
            return not self.graph.key_above(site.end) or bool(places.call_taking(site.end))
        against = self._against(site) if site.role is Role.COMPARED else ()
        is_mixed = set(map(self.lanes.of_version, against)) >= set(Lane)
        return site.role is not Role.COMPUTED and not is_mixed and against != (None,)

    def _against(self, test: Site) -> tuple[object, ...]:
        """The constants that it is held against, if that is all."""
        found = [self.graph.origins(each) for each in places.other_operands(test)]
        return tuple(v for each in found if each.is_complete for v in each.known)

    def _lookups(self, name: str) -> list[Node]:
        sites = (each for each in self.names.sites(name) if each.role is Role.LOOKED_UP)
        return [each.consumer for each in sites if each.is_single]

    def _knows_wrapper(self, node: Node) -> bool:
        """Whether its function, or one that calls that, has to do with a codec of the wrapper."""
        if not (codecs := self._codecs()):
            return codecs is None
        functions = self.graph.climb(places.functions_of([node]), 2)
        near = (*functions, *(each for f in functions for each in self.graph.helpers(f)))
        return not near or any(
            each.name in codecs or not codecs.isdisjoint(mentions.vocabulary(each)) for each in near
        )

    @memoized(None)
    def _codecs(self) -> set[str] | None:
        """The functions that use the wrapper's mark. None where not every use can be placed."""
        tests = self.modules.inventory.tests
        own = (each for each in self.modules.sources.values() if each.path not in tests)
        texts = [each.lowered.replace(b"\\", b"") for each in own]
        if any(name.lower().encode() in text for name in self.rules.codecs for text in texts):
            return None
        found: set[str] = set()
        for mark in map(str.lower, self.rules.encoded):
            literals = self.modules.strings_with(mark, Part.PRODUCTION)
            if len(literals) < sum(text.count(mark.encode()) for text in texts):
                return None
            for site in (site for each in literals for site in self.graph.uses(each)):
                if not (function := places.function_of(site.node)) or places.class_of(site.node):
                    return None
                found.update(each.name for each in self.graph.climb([function], 1))
        return found

    def _labels(self, text: Node, site: Site) -> Iterator[str]:
        """What a list of headers is given as in the end tells more than the names on the way."""
        yield from (last := list(self._labels_at(site.end)))
        if not any(says(each, [["header"]]) and words_of(each)[1:] for each in last):
            yield from map(places.name_of, site.trail)
        yield from (self.graph.origins(each).text for each in places.labels_of(text))

    def _labels_at(self, end: Node) -> Iterator[str]:
        for node in (end, places.joined_by(end)):
            yield self.graph.key_above(node)
            yield from (self.graph.origins(each).text for each in places.labels_of(node))

    def _omission(
        self, site: Site, needed: Sequence[str], *, is_final: bool = False
    ) -> Iterator[Omission]:
        """Code nearby may add to the list, unless it `is_final` and all its members are known."""
        is_closed = is_final and self.graph.origins(site.operand).is_complete
        around = places.statement_around(site.end) if is_closed else places.scope_of(site.node)
        whole = site.operand if site.role is not Role.KEYED else around
        texts = [str(each).lower() for each in self.graph.values_below([whole])]
        texts += map(str.lower, places.words_in(around)[1])
        texts += (str(each).lower() for each in self.graph.origins(site.operand).known)
        if "*" in self.graph.origins(site.operand).known:
            return
        missing = [
            name
            for name in needed
            if not any(name.lower() in t or (t[3:] and name.lower().startswith(t)) for t in texts)
        ]
        if missing:
            yield Omission(places.list_around(site), missing)


_DECIDING = (Role.COMPARED, Role.TESTED)


def _is_plain(value: object) -> bool:
    text = str(value)
    return text.isascii() and text.isprintable() and text == text.strip()
