"""Requests against the one header that states their version."""

from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from auditor.facts.context import Context, Topic
from auditor.facts.messages.request import Request
from auditor.facts.messages.requests import Requests
from auditor.graph import branches, places
from auditor.graph.places import Node
from auditor.graph.uses import Role, Site
from auditor.workspace.modules import Part


class Unversioned(Struct, frozen=True):
    node: Node
    method: str
    stated: str = ""
    """The old version that it has in the header, if it has one."""
    headers: Node | None = None


class VersionHeader(Topic):
    def __init__(self, context: Context, requests: Requests) -> None:
        super().__init__(context)
        self._requests = requests
        self._name = self.spec.version.header if self.spec.version else ""

    def lacking(self) -> list[Unversioned]:
        """The modern requests that a server will take for old ones."""
        if not self._name or not self.era.modern:
            return []
        requests = self._requests.of(*self.spec.methods)
        served = {each.node for each in requests if self.stated(each) in self.spec.modern_versions}
        found = [*filter(None, map(self._lack, requests)), *self._posted_paths()]
        meant = (each for each in found if not self.intent.is_meant_to_fail(each.node))
        unique = {each.node: each for each in meant if each.node not in served}
        return sorted(unique.values(), key=lambda each: places.position(each.node))

    def stated(self, request: Request) -> str:
        return request.value(request.headers, self._name.lower()).text if request.headers else ""

    def is_stated_modern(self, node: Node, method: str) -> bool:
        """Whether the request that is begun there always goes out as a modern one."""
        ways = [each for each in self._requests.of(method) if each.node is node]
        if ways and all(self._always_has_header(each) for each in ways):
            return all(self.stated(each) in self.spec.modern_versions for each in ways)
        return (
            bool(ways) and self._is_always_modern and not any(self.forms.of_requests(is_new=True))
        )

    def may_be_stated(self, node: Node, method: str) -> bool:
        """Whether anything could give that request a modern version."""
        ways = [each for each in self._requests.of(method) if each.node is node]
        return bool(self._writes) and not (ways and all(map(self._provably_lacks, ways)))

    def _always_has_header(self, request: Request) -> bool:
        field = request.headers.entries.get(self._name.lower()) if request.headers else None
        return field is not None and not any(branches.conditions(field.node))

    @cached_property
    def _is_always_modern(self) -> bool:
        """For a client that is made in one place and used in another."""
        return bool(self._writes) and all(
            self.graph.origins(each.keyed_value).only in self.spec.modern_versions
            and not any(branches.conditions(each.node))
            and not self.names.sites(self._name)[len(self._writes) :]
            for each in self._writes
        )

    @cached_property
    def _writes(self) -> list[Site]:
        """A list of names, such as those that a browser may send, puts none on a request."""
        found = self.names.writes(self._name)
        return [
            each
            for each in found
            if each.role is Role.KEYED or each.is_single or self._is_pair(each)
        ]

    def _is_pair(self, site: Site) -> bool:
        return site.node.parent is not None and len(site.node.parent.children()) == 2

    @cached_property
    def _is_in_address(self) -> bool:
        return bool(self.modules.strings_holding(f"{self._name.lower()}=", Part.PRODUCTION))

    @property
    def _is_never_sent(self) -> bool:
        return not self._writes and not self._is_in_address

    def _lack(self, request: Request) -> Unversioned | None:
        if (stated := self.stated(request)) in self.spec.legacy.versions:
            return Unversioned(request.node, request.method, stated)
        is_by_hand = request.is_posted or (
            "jsonrpc" in request.body.entries and self._posts(request.body.node)
        )
        if (self._is_never_sent and is_by_hand) or self._provably_lacks(request):
            return Unversioned(
                request.node, request.method, "", request.headers.node if request.headers else None
            )
        return None

    def _provably_lacks(self, request: Request) -> bool:
        given = request.headers
        if not request.is_posted or not given or self._name.lower() in given.entries:
            return False
        loose = {each.end for each in self._writes} - self._held - request.passed_over
        return not (given.opening or loose or self._is_in_address)

    @cached_property
    def _held(self) -> set[Node]:
        """The writes that belong to some request, and so complete no other."""
        requests = self._requests.of(*self.spec.methods, *self.spec.renamed_methods)
        return {field.node for r in requests if r.headers for field in r.headers.entries.values()}

    def _posts(self, node: Node | None) -> bool:
        """Whether its file has a client of HTTP. No other transport has headers."""
        words = self.modules.of(node).source.identifiers if node else frozenset()
        return any(each.encode() in words for each in self.graph.library.http_clients)

    def _posted_paths(self) -> Iterator[Unversioned]:
        posting = self.graph.library.posting
        for form in self.forms.of_requests(is_new=True) if self._is_never_sent else ():
            function = places.function_of(form.node)
            calls = map(places.name_of, places.calls_in(function)) if function else ()
            is_route = places.decorated_by(places.call_taking(form.node))
            is_address = form.text.startswith("/") and form.action == "written" and not is_route
            if is_address and self._posts(form.node) and any(each in posting for each in calls):
                yield Unversioned(form.node, form.text)
