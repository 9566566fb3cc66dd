"""The servers of a dual-era project that write their own responses and know only the old era."""

from functools import cached_property
from itertools import chain

from auditor.facts.context.names import Names
from auditor.graph import Graph, places
from auditor.graph.places import Node
from auditor.graph.uses import Role
from auditor.spec.model import Spec

_MOST_CALLERS_UP = 4


class OlderServers:
    def __init__(self, graph: Graph, spec: Spec, names: Names) -> None:
        self._graph, self._spec, self._names = graph, spec, names

    def holds(self, node: Node) -> bool:
        """Whether it lies in one, which nothing modern is a part of or leads to."""
        function, modules = places.function_of(node), self._graph.modules
        if not function or places.path_of(node) not in self._plain_servers:
            return False
        callers = self._graph.climb([function], _MOST_CALLERS_UP)
        calls = (call for each in callers for call in places.calls_in(each))
        callees = (each for call in calls for each in self._graph.functions_at(call.callee))
        unit = places.scopes_around(node)[-1].name.encode()
        users = (s.path for s in modules.users_of(places.path_of(node)) if s.has_word(unit))
        near = chain(map(places.path_of, callers), users, map(places.path_of, callees))
        return self._names.modern_paths.isdisjoint(near)

    @cached_property
    def _plain_servers(self) -> set[str]:
        """The files that pick by the method and answer in JSON-RPC, with no modern sign."""
        sites = (site for each in self._spec.methods for site in self._names.sites(each))
        tested = {places.path_of(each.node) for each in sites if each.role is Role.COMPARED}
        sources, modern = self._graph.modules.sources, self._names.modern_paths
        plain = tested - modern if modern else ()
        return {path for path in plain if {b"jsonrpc", b"result"} <= sources[path].strings}
