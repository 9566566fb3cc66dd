"""Where the protocol's strings and the SDK's symbols are used."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property

from auditor.base.memo import memoized
from auditor.base.source import Source
from auditor.base.words import says, words_of
from auditor.facts.context.protocols import Protocols
from auditor.graph import Graph, arguments, places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.spec.model import Spec
from auditor.workspace.modules import Part


class Names:
    def __init__(self, graph: Graph, spec: Spec, protocols: Protocols) -> None:
        self._graph, self._protocols = graph, protocols
        self._modules = graph.modules
        self._spec = spec
        self._headers = {name.lower() for name in spec.header_names}
        self._sdks = [
            each for each in spec.identity.imports if not graph.modules.inventory.provides(each)
        ]

    def normal(self, text: str) -> str:
        """Header names ignore case, and nothing else does."""
        return text.lower() if text.lower() in self._headers else text

    @memoized(())
    def literals(self, text: str, part: Part = Part.PRODUCTION) -> tuple[Node, ...]:
        """Where the text is spelled out or put together."""
        is_plain = self._spec.version and text in self._spec.versions
        near = self._may_state_version if is_plain else None
        found = [*self._modules.strings(text, part, near), *self.assembled(text, part)]
        spelled = (node for node in dict.fromkeys(found) if self.is_spelled(node, text))
        return tuple(filter(self.is_version, spelled) if text in self._spec.versions else spelled)

    def is_version(self, origin: Node) -> bool:
        """A plain number is the protocol's version only under a name that says so."""
        if not (rules := self._spec.version):
            return True
        for site in self._graph.uses(origin):
            names = self.labels(site)
            if any(says(name, rules.words) for name in names):
                return True
            is_tested = site.is_read and any("version" in words_of(name) for name in names)
            is_row = site.role is Role.KEYED and not self._spec.renamed_methods.keys().isdisjoint(
                self._graph.values_below(filter(None, [site.container]))
            )
            if is_row or (is_tested and self._is_nearby(site.node)):
                return True
        return False

    def labels(self, site: Site) -> list[str]:
        """The names that a value goes by, is given under, or is compared with."""
        others = (
            places.other_operands(site) if site.is_read or hasattr(site.consumer, "target") else []
        )
        table = site.container if site.role is Role.KEYED else None
        others += self._graph.keys_into(table) if table else ()
        if (member := site.origin_name) and getattr(member.parent, "is_enum", False):
            others += self._graph.constructor_arguments(places.class_of(member))
        names = [self._graph.key_above(site.end), *map(places.name_of, (*site.trail, *others))]
        return names + [name for each in others for name in self._graph.names_behind(each)]

    def _may_state_version(self, source: Source) -> bool:
        """A bare number is in many files that have nothing to do with the protocol."""
        shown = self._protocols.shown_by(source)
        return self._spec.title in shown or (not shown and b"protocol" in source.lowered)

    def _is_nearby(self, node: Node) -> bool:
        return self._spec.title in self._protocols.shown_by(self._modules.of(node).source)

    def assembled(self, text: str, part: Part) -> list[Node]:
        is_prefixed = self._spec.meta and text.startswith(self._spec.meta.prefix)
        return [
            node
            for node in (self.prefixed(part) if is_prefixed else ())
            if self.is_spelled(node, text)
        ]

    def is_spelled(self, node: Node, text: str) -> bool:
        return self.normal(text) in map(self.normal, self.spellings(node))

    def spellings(self, node: Node) -> list[str]:
        """Several, where a loop puts it together."""
        origins = self._graph.origins(node)
        return [each for each in origins.known if isinstance(each, str) and origins.is_complete]

    @memoized(())
    def imported(self, value: int | str, part: Part) -> tuple[Node, ...]:
        """Where an SDK's constant with this value is named."""
        wanted = self.normal(value) if isinstance(value, str) else value
        return tuple(
            node
            for name, known in self._spec.constants.items()
            if wanted in (known if isinstance(known, tuple) else (known,))
            for node in self.sdk_mentions(name, part)
        )

    @memoized([])
    def sites(self, text: str, part: Part = Part.PRODUCTION) -> list[Site]:
        """Every use in production, or in tests, where it may come from a production constant."""
        uses = self._graph.uses
        found = [
            s
            for origin in (*self.literals(text, part), *self.imported(text, part))
            for s in uses(origin)
        ]
        if part is Part.TESTS:
            borrowed = (site for origin in self.literals(text) for site in uses(origin, Part.ALL))
            found += [site for site in borrowed if self._modules.is_test(site.node)]
        return found

    @memoized([])
    def keys(
        self, text: str, part: Part = Part.PRODUCTION, near: frozenset[Source] | None = None
    ) -> list[Site]:
        """Like `sites`, and also where it is a key without quotes, in the files that are `near`."""
        is_bare = self._modules.is_spoken and text.isidentifier()
        named = (
            self._modules.named(text, part, near.__contains__ if near else None) if is_bare else ()
        )
        bare = filter(None, (getattr(each, "key", None) for each in named))
        return [
            *self.sites(text, part),
            *(site for each in bare for site in self._graph.uses(each)),
        ]

    @cached_property
    def modern_paths(self) -> set[str]:
        """The production files that use the revision's version, or a string that only it has."""
        signs = (self._spec.revision, *self._spec.modern.strings)
        return {places.path_of(site.node) for text in signs for site in self.sites(text)}

    def writes(self, text: str, part: Part = Part.PRODUCTION) -> list[Site]:
        """Where code may put the text into a message as a key."""
        return [site for site in self.keys(text, part) if site.role in (Role.KEYED, Role.SENT)]

    def is_sdk_symbol(self, node: Node) -> bool:
        return self.is_sdk_path(self._graph.outside_symbol(node))

    def is_sdk_path(self, dotted: str) -> bool:
        return dotted.partition(".")[0] in self._spec.identity.imports

    def near_sdk(self, dotted: str, part: Part, *, is_anywhere: bool = False) -> list[Node]:
        """All that has the last name, in the files that import an SDK and hold the other names.

        With `is_anywhere`, one such file is enough: it may hand the SDK's object to any other.
        """
        *owners, name = dotted.split(".")
        importers = self._modules.importing(self._sdks)
        near = {s for s in importers if all(s.has_word(each.encode()) for each in owners)}
        return (
            self._modules.named(name, part, None if is_anywhere else near.__contains__)
            if near
            else []
        )

    def sdk_options(self, name: str, part: Part) -> list[tuple[Node, Node]]:
        """Where an SDK's call is given an option of that name, each with its value."""
        importers = self._modules.importing(self._sdks)
        named = self._modules.keyed(name, part, importers.__contains__) if importers else []
        return [
            (option, value)
            for option in named
            if (value := getattr(option, "value", None))
            if any(self.is_sdk_symbol(c.callee) for c in arguments.calls_given(value, self._graph))
        ]

    def sdk_mentions(self, dotted: str, part: Part, *, is_anywhere: bool = False) -> list[Node]:
        """Where something that an SDK defines is named, through any alias."""
        found = []
        for node in self.near_sdk(dotted, part, is_anywhere=is_anywhere):
            if member := getattr(node, "member", ""):
                alias = places.name_of(node)
                readers = self._modules.of(node).names.get(alias, ()) if alias != member else ()
                found += [
                    each for each in readers if self._graph.outside_symbol(each).endswith(member)
                ]
            else:
                found.append(node)
        return list(filter(self.is_sdk_symbol, found))

    def is_second_choice(self, origin: Node, released: str) -> bool:
        """Whether each use of an old spelling stands beside one of the released spelling."""
        uses = self._graph.uses(origin)
        return bool(uses) and all(self.is_beside(site, released) for site in uses)

    def is_beside(self, site: Site, released: str) -> bool:
        """In one collection, in one function, or in two that one function calls."""
        if not site.is_single and released in self._graph.origins(site.operand).known:
            return True
        part = self._modules.part_of(site.node)
        others = [each.node for each in self.sites(released, part)]
        return site.role is not Role.SENT and self.are_near([site.node], others)

    def are_near(self, some: Iterable[Node], others: Iterable[Node]) -> bool:
        ours, theirs = set(map(places.scope_of, some)), set(map(places.scope_of, others))
        if not theirs or not ours.isdisjoint(theirs):
            return bool(theirs)
        around = set[places.Scope]().union(*map(self._with_callers, ours))
        return any(not around.isdisjoint(self._with_callers(each)) for each in theirs)

    @memoized(frozenset())
    def _with_callers(self, scope: places.Scope) -> frozenset[places.Scope]:
        start = [scope] if isinstance(scope, places.Function) else []
        return frozenset((scope, *self._graph.climb(start, 2, places.is_wrapper)))

    @memoized(())
    def prefixed(self, part: Part) -> tuple[Node, ...]:
        """The strings that hold the distinctive word of the keys' prefix, however misspelled.

        A test file that has that word only within well-spelled keys is passed over.
        """
        if not (meta := self._spec.meta):
            return ()
        mark = meta.mark

        def has_others(source: Source) -> bool:
            spelled_well = sum(source.searchable.count(key.encode()) for key in meta.keys)
            return source.lowered.count(mark.encode()) > spelled_well

        found = self._modules.strings_holding(
            mark, part, has_others if part is Part.TESTS else None
        )
        return tuple(self._graph.with_computed(found))

    def intended_key(self, text: str, *, is_in_meta: bool = False) -> str:
        """The defined key that the text is a near miss of, or ""."""
        meta = self._spec.meta
        if not meta or text in meta.keys or " " in text or "://" in text:
            return ""
        words, prefix = words_of(text), set(words_of(meta.prefix))
        name = [word for word in words if word not in prefix]
        is_prefixed = len(name) < len(words)
        if not name or not (is_prefixed or (is_in_meta and "/" not in text)):
            return ""
        known = {"".join(words_of(key.removeprefix(meta.prefix))): key for key in meta.keys}
        spelled = "".join(name)
        if not is_prefixed:
            return known.get(spelled, "")
        shortened = [each for each in known if each.endswith(spelled) and len(spelled) > 6]
        nearest = shortened or get_close_matches(spelled, known, n=1, cutoff=0.87)
        return known[nearest[0]] if nearest else ""
