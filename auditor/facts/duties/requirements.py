"""What the revision requires and the project provably lacks."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import starmap

from msgspec import Struct

from auditor.base.source import Source, folders
from auditor.facts.context import Context, Topic
from auditor.facts.context.versions import Lane
from auditor.facts.duties.headers import HeaderHandling
from auditor.facts.duties.roles import Transports
from auditor.facts.duties.serving import Serving
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.fields import Reader
from auditor.facts.messages.results import Results
from auditor.facts.messages.sendings import Sendings
from auditor.graph import places
from auditor.graph.places import Node
from auditor.graph.trace import Trace
from auditor.graph.uses import Role, Site
from auditor.graph.values import Event, Focus, Record
from auditor.spec.model.duties import Requirement
from auditor.workspace.modules import Filter, Part

_FOREIGN = "it may belong to another service"


class Lack(Struct, frozen=True):
    node: Node
    doubt: str = ""
    senders: tuple[Node, ...] = ()
    """Where what was read is sent on."""
    names: tuple[str, ...] = ()
    """What is lacking, where the rule needs several."""


class Requirements(Topic):
    def __init__(
        self,
        context: Context,
        dispatch: Dispatch,
        results: Results,
        serving: Serving,
        headers: HeaderHandling | None,
    ) -> None:
        super().__init__(context)
        self._sendings, self._transports = Sendings(context), Transports(context)
        self._dispatch, self._results = dispatch, results
        self._serving, self._headers = serving, headers

    def lacks(self, rule: Requirement) -> list[Lack]:
        finders: dict[str, Callable[[Requirement], Iterable[Lack]]] = {
            "served": lambda rule: list(self._unserved(rule)) or self._never_named(rule),
            "read": self._unread,
            "entry": self._unwritten,
            "heeded": lambda rule: starmap(Lack, self._serving.unheeded(rule)),
            "sent": lambda rule: starmap(Lack, self._serving.unheeded(rule)),
            "answered": lambda rule: map(Lack, self._serving.exits(rule)),
            "decoded": self._undecoded,
            "listed": self._unlisted,
        }
        find = finders[rule.kind]
        found = find(rule) if self.era.name != "none" else ()
        surest = {each.node: each for each in sorted(found, key=lambda each: not each.doubt)}
        return [each for each in surest.values() if self.protocols.is_own(each.node)]

    def _undecoded(self, rule: Requirement) -> Iterator[Lack]:
        for name in rule.when:
            yield from map(
                Lack, self._headers.compared_while_wrapped(name) if self._headers else ()
            )

    def _unlisted(self, rule: Requirement) -> Iterator[Lack]:
        if self._headers and self.era.can_be_modern:
            for each in self._headers.omitted_from_lists(rule.under, rule.when):
                yield Lack(each.node, names=tuple(each.names))

    def _unserved(self, rule: Requirement) -> Iterator[Lack]:
        """A server that answers by hand and claims the revision never names the method."""
        named = {
            places.path_of(site.node)
            for site in (*self.names.sites(rule.needs), *self._dispatch.served(rule.needs))
            if site.role is not Role.IDLE
        }
        serving = self._dispatch.served(rule.needs)
        is_sent_only = not serving and all(
            site.role is Role.SENT for site in self.names.sites(rule.needs)
        )
        reported: set[str] = set()
        for method in rule.when:
            for result in self._results.of(method) if method in self.spec.results else ():
                server = self._results.servers[result.root]
                paths = set(map(places.path_of, server))
                sites = (
                    s
                    for s in self._dispatch.served(method)
                    if {*self._dispatch.deciders(s), *self._dispatch.handlers(s)} & server
                )
                site = next(
                    (each for each in sites if self.lanes.of(each.node) is not Lane.LEGACY), None
                )
                if (
                    not site
                    or result.fields.is_callers  # it passes on what another server answered
                    or places.path_of(site.node) in reported
                    or not self._results.claims_modern(result.root)
                ):
                    continue
                paths.add(places.path_of(site.node))
                is_apart = paths.isdisjoint(named) and (
                    is_sent_only or self._stands_alone(paths, named, result.is_enveloped)
                )
                if is_apart and server.isdisjoint(self._leading_to(serving)):
                    reported.add(places.path_of(site.node))
                    is_left_to_sdk = self.era.has_modern_sdk and not result.is_enveloped
                    yield Lack(site.node, self._doubt(rule.needs, may_be_sdks=is_left_to_sdk))

    def _never_named(self, rule: Requirement) -> list[Lack]:
        """For a server whose results were not followed, but that completes them by hand."""
        kind, meta = self.spec.result_kind, self.spec.meta
        if not kind or not meta or not self.names.literals(self.spec.revision):
            return []
        if self.names.sites(rule.needs) or self._dispatch.served(rule.needs):
            return []
        is_server = (
            any(each.keyed_value for each in self.names.writes(kind.field))
            and any(each.is_read for each in self.names.sites(meta.version))
            and not any(map(self._results.of, rule.when))
        )
        served = (site.node for each in rule.when for site in self._dispatch.served(each))
        modern = (each for each in served if self.lanes.of(each) is not Lane.LEGACY)
        if not is_server or not (first := next(modern, None)):
            return []
        return [Lack(first, self._doubt(rule.needs, may_be_sdks=self.era.has_modern_sdk))]

    def _leading_to(self, sites: Iterable[Site]) -> Iterable[places.Function]:
        """The functions that have them, and those that may call one, be it through a base."""
        functions = places.functions_of(each.node for each in sites)
        named = (
            node
            for each in functions
            if each.name and places.class_of(each)
            for node in self.modules.named(each.name, Part.PRODUCTION)
        )
        return self.graph.climb(
            [*functions, *places.functions_of(filter(places.call_of, named))], 1
        )

    def _doubt(self, method: str, *, may_be_sdks: bool) -> str:
        """Why the method may be served though it is never named, or ""."""
        if may_be_sdks:
            return "an SDK may answer it"
        made = self._results.marked(method, Part.PRODUCTION) if method in self.spec.results else ()
        is_filed = any(map(self.graph.linker.lookups_for, places.functions_of(made)))
        return "its name may be put together where a handler is registered" * is_filed

    def _stands_alone(self, paths: set[str], others: set[str], is_enveloped: bool) -> bool:
        """Whether it writes its own responses, and no file that names the method uses it."""
        users = {each.path for path in paths for each in self.modules.users_of(path)}
        return is_enveloped and users.isdisjoint(others)

    def _unread(self, rule: Requirement) -> Iterator[Lack]:
        """The first text is sent and one function reads the others, but nothing reads the key."""
        sent, *read = rule.when
        by_hand = [
            s
            for s in self.names.sites(sent)
            if s.role is Role.SENT and s.is_single and self.graph.key_above(s.operand)
        ]
        senders = [site.node for site in by_hand if not self._goes_to_fixed_address(site)]
        senders += [
            each
            for name in rule.symbols
            for each in self.names.sdk_mentions(name, Part.PRODUCTION)
            if self.era.has_modern_sdk
        ]
        if not senders or not read:
            return
        wanted = {text.encode() for text in read}

        def may_hold(source: Source) -> bool:
            return wanted <= source.strings or source.path in set(map(places.path_of, senders))

        reads = [self._reads(text, may_hold) for text in read]
        found = (
            node
            for node in reads[0]
            if all(self.names.are_near([node], each) for each in reads[1:])
        )
        for path, callback in {
            places.path_of(each): each for each in reversed(list(found))
        }.items():
            module = self.modules.of(callback)
            if not module.strings.get(rule.needs) and not module.names.get(rule.needs):
                sending = {posixpath.dirname(places.path_of(each)) for each in senders}
                is_near = posixpath.dirname(path) in sending and self._serves_protocol(
                    callback, rule
                )
                doubt = "other code may read it" if self.names.literals(rule.needs) else ""
                related = tuple(each for each in senders if is_near)
                yield Lack(callback, doubt or _FOREIGN * (not is_near), related)

    def _serves_protocol(self, node: Node, rule: Requirement) -> bool:
        """By a sign in its package, or because it or a file that uses it talks to a peer."""
        path = places.path_of(node)
        if self._is_only_server:
            return False
        if any(self._is_in_package(sign, path) for sign in rule.signs):
            return True
        facades = [each.source.path for each in self.modules.facades_of(path)]
        importers = (m for each in (path, *facades) for m in self.modules.importers_of(each))
        users = [each.source.path for each in importers if each.source.path not in facades]
        sites = (site for method in self.spec.methods for site in self.names.sites(method))
        talking = {places.path_of(each.node) for each in sites if each.role is Role.SENT}
        headers = (site for name in self.spec.header_names for site in self.names.writes(name))
        talking.update(places.path_of(each.node) for each in headers if each.keyed_value)
        talking.update(each.path for each in self.modules.importing(self.spec.identity.imports))
        is_used_so = (
            not users or self.protocols.is_named_in(path) or not talking.isdisjoint((path, *users))
        )
        return is_used_so and self.protocols.is_own_nearby(node, 1)

    @cached_property
    def _is_only_server(self) -> bool:
        """Whatever such a project signs in to is no server of the protocol."""
        methods, roles = self.spec.methods, self._transports.sdk_roles
        sites = (site for method in methods for site in self.names.sites(method))
        sent = (each for each in sites if each.role is Role.SENT and each.is_single)
        is_client = "client" in roles or not all(map(self._dispatch.handlers, sent))
        return not is_client and ("server" in roles or any(map(self._dispatch.served, methods)))

    def _is_in_package(self, text: str, path: str) -> bool:
        """In a production file of its folder, or of the one above."""
        near = [*folders(path), ""][:2]
        holding = self.modules.strings_holding(text, Part.PRODUCTION)
        return any(posixpath.dirname(places.path_of(each)) in near for each in holding)

    def _reads(self, text: str, near: Filter) -> list[Node]:
        sites = (
            site
            for each in self.modules.strings(text, Part.PRODUCTION, near)
            for site in self.graph.uses(each)
        )
        return [site.node for site in sites if site.is_read and site.container]

    def _goes_to_fixed_address(self, site: Site) -> bool:
        """A peer's authorization server is found at run time, so this is some other service's."""

        def addresses(trace: Trace) -> Iterator[str]:
            for call, _ in self._postings(trace):
                yield from (trace.origins(each).text for each in call.arguments[:1])

        focus = Focus(frozenset(self.graph.origins(site.node).known), frozenset([site.node]))
        found = self.graph.ask(places.scope_of(site.node), focus, addresses)
        return bool(found) and all("://" in each for each in found or ())

    def _postings(self, trace: Trace) -> Iterator[tuple[Event, Record]]:
        for call in self._sendings.outgoing(trace):
            if self._sendings.is_posting(trace, call):
                yield from (
                    (call, record)
                    for each in trace.given_to(call)
                    for _, record in trace.carried(each)
                )

    def _unwritten(self, rule: Requirement) -> Iterator[Lack]:
        """A closed record with all the telling keys is posted without this one."""

        def lacks(trace: Trace) -> Iterator[Lack]:
            for call, record in self._postings(trace):
                fields = Reader(trace, partial(trace.both, call.guard), call.time).fields(record)
                if set(rule.when) <= fields.entries.keys() and rule.needs not in fields.entries:
                    is_added = fields.is_shared and self.names.writes(rule.needs)
                    key = fields.entries[rule.when[0]].node
                    yield Lack(
                        places.record_around(key) or key,
                        fields.opening
                        or "other code may add it" * bool(is_added)
                        or _FOREIGN * (not self._serves_protocol(key, rule)),
                    )

        keys = [site.node for site in self.names.keys(rule.when[0]) if site.role is Role.KEYED]
        builders = self.graph.climb(places.functions_of(keys), 2, places.is_wrapper)
        focus = Focus(frozenset(rule.when), frozenset(keys), frozenset(builders))
        for root in dict.fromkeys((*builders, *map(places.scope_of, keys))):
            yield from self.graph.ask(root, focus, lacks) or ()
