"""Whether a client on stdio has an answer to a probe that gets none."""

from auditor.facts.context import Context, Topic
from auditor.facts.duties.roles import Roles
from auditor.facts.negotiation.steps import Step
from auditor.graph import mentions, places


class Silence(Topic):
    def __init__(self, context: Context, roles: Roles) -> None:
        super().__init__(context)
        self._roles = roles

    def is_ignored(self, probe: Step) -> bool:
        """It waits for ever on a process, or its deadline raises and nothing catches that."""
        transports = self._roles.transports("client", probe.node)
        if probe.may_raise is not None or transports == {"http"}:
            return False  # it is posted, or an SDK sends it
        chain, library = (*probe.chain, probe.call.node), self.graph.library
        scopes = (
            *map(places.scope_of, chain),
            *self.graph.functions_at(getattr(probe.call.node, "callee", None)),
        )
        words = set[object]().union(*map(mentions.vocabulary, scopes))
        if words.isdisjoint(library.deadlines):
            texts = (each.lowered for each in self._roles.files_around(probe.node))
            is_timed = any(word.encode() in text for text in texts for word in self.words.silence)
            return transports == {"stdio"} and not is_timed
        handlers = [handler for each in chain for _, handler in mentions.handlers_around(each)]
        kinds = {places.name_of(kind) for each in handlers for kind in each.caught}
        is_caught = not all(each.caught for each in handlers) or kinds & set(library.catching_all)
        named = (name for each in map(self.modules.of, scopes) for name in each.names)
        return not is_caught and not any(
            name[:1].isupper() and not name.isupper() and self.words.silence.occur_in(name)
            for name in named
        )
