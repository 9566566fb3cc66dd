"""The parts that a project plays by hand, and the transports that it plays them over."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from auditor.base.memo import memoized
from auditor.base.source import Source
from auditor.base.words import words_of
from auditor.facts.context import Context, Topic
from auditor.facts.messages.dispatch import Dispatch
from auditor.facts.messages.requests import Requests
from auditor.graph import branches, places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.spec.model.duties import RoleName, Transport
from auditor.workspace.modules import Part as Portion

_MOST_IMPORTERS_UP = 2


class Part(Struct, frozen=True, eq=False):
    role: RoleName
    node: Node
    """Where it first shows."""
    transports: frozenset[Transport]


class Transports(Topic):
    def transports(self, role: RoleName, node: Node) -> frozenset[Transport]:
        return self._transports(role, places.path_of(node))

    @cached_property
    def sdk_roles(self) -> set[str]:
        """Those that production imports something of an SDK for."""
        packages = self.spec.identity.imports
        is_importing = self.modules.importing(packages).__contains__
        modules = self.modules.where(is_importing, Portion.PRODUCTION, is_importing)
        imports = (e for module in modules for e in module.imports if e.module.startswith(packages))
        words = {word for each in imports for word in words_of(f"{each.module} {each.member}")}
        return words & {"client", "server"}

    def files_around(self, node: Node) -> list[Source]:
        """Its file, those that it imports, and those that use it."""
        return self._files_around(places.path_of(node))

    @memoized([])
    def _files_around(self, path: str) -> list[Source]:
        level = [self.modules.sources[path]]
        found = dict.fromkeys([*level, *self.modules.read_with(level)])
        for _ in range(_MOST_IMPORTERS_UP):
            level = list({user for each in level for user in self.modules.users_of(each.path)})
            found |= dict.fromkeys(level)
        return list(found)

    @memoized(frozenset())
    def _transports(self, role: RoleName, path: str) -> frozenset[Transport]:
        library, files = self.graph.library, self._files_around(path)
        signs: dict[Transport, Iterable[str]] = {
            "http": library.http_servers if role == "server" else library.http_clients,
            "stdio": library.stdio_servers if role == "server" else library.stdio_clients,
        }
        return frozenset(
            name
            for name, words in signs.items()
            if any(self._shows(file, word) for word in words for file in files)
            or (name == "http" and role == "server" and self._reads_version_header(path))
        )

    def _reads_version_header(self, path: str) -> bool:
        """As a handler does that is given the headers, whatever framework calls it."""
        sites = self.names.sites(self.spec.headers.version) if self.spec.headers else ()
        return any(s.role is Role.LOOKED_UP and places.path_of(s.node) == path for s in sites)

    def _shows(self, file: Source, word: str) -> bool:
        """A module of the project's own may be named after a framework."""
        if "." in word:
            return word.encode() in file.searchable
        return file.has_word(word.encode()) and (
            word in file.imported or not self.modules.locate(word, file.path, 1)
        )


class Roles(Transports):
    def __init__(self, context: Context, requests: Requests, dispatch: Dispatch) -> None:
        super().__init__(context)
        self._requests, self._dispatch = requests, dispatch
        handshake = [self.spec.negotiation.handshake] if self.spec.negotiation else []
        self._methods = [*handshake, *self.spec.methods]

    @cached_property
    def played(self) -> list[Part]:
        served = [site.node for each in self._methods for site in self._dispatch.served(each)]
        sent = [site.node for each in self._methods for site in self._sent(each)]
        relayed = [site.node for site in self.relayed]
        found: list[tuple[RoleName, list[Node]]] = [
            ("server", served),
            ("client", sent),
            ("proxy", relayed),
        ]
        return [
            Part(role, own[0], frozenset().union(*(self.transports(role, n) for n in own)))
            for role, nodes in found
            if (own := list(filter(self.protocols.is_own, nodes)))
        ]

    @cached_property
    def relayed(self) -> list[Site]:
        """Where one of the protocol's headers is taken from one request for another."""
        sites = (site for name in self.spec.header_names for site in self.names.sites(name))
        return [each for each in sites if self._is_copied(each) or self._is_let_through(each)]

    def _sent(self, method: str) -> Iterator[Site]:
        if self._requests.of(method) or not self.era.modern:
            served = self._dispatch.served(method)
            sites = (each for each in self.names.sites(method) if each.role is Role.SENT)
            yield from (each for each in sites if each.is_single and each not in served)

    def _is_copied(self, site: Site) -> bool:
        name = self.graph.origins(site.end).text.lower()
        value = site.keyed_value
        is_version = self.spec.headers and name == self.spec.headers.version.lower()
        sources = self.graph.names_behind(value) if value and is_version else ()
        return name in map(str.lower, sources) and self._is_posted_near(site.node)

    def _is_let_through(self, site: Site) -> bool:
        """It is one of a list of names, by which headers are picked."""
        is_picked = site.role is Role.KEYED or (
            site.role is Role.COMPARED
            and branches.admits(site.consumer)
            and not places.always_raises(branches.on_match(site.consumer))
        )
        return not site.is_single and is_picked and self._is_posted_near(site.node)

    def _is_posted_near(self, node: Node) -> bool:
        functions = self.graph.climb(places.functions_of([node]), 2)
        calls = (each for function in functions for each in places.calls_in(function))
        return any(places.name_of(each) in self.graph.library.posting for each in calls)
