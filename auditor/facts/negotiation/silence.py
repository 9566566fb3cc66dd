"""Whether a client on stdio has an answer to a probe that gets none."""

from auditor.facts.context import Context, Topic
from auditor.facts.duties.roles import Roles
from auditor.facts.negotiation.steps import Step
from auditor.graph import mentions, places
from auditor.graph.places import Node, Scope

_MOST_CALLS_DOWN = 3


class Silence(Topic):
    def __init__(self, context: Context, roles: Roles) -> None:
        super().__init__(context)
        self._roles = roles

    def is_ignored(self, probe: Step) -> bool:
        """It waits for ever on a process, or its deadline raises and nothing goes on from there."""
        transports = self._roles.transports("client", probe.node)
        if probe.may_raise is not None or transports == {"http"}:
            return False  # it is posted, or an SDK sends it
        chain, library = (*probe.chain, probe.call.node), self.graph.library
        scopes = self._waiting(chain)
        words = set[object]().union(*map(mentions.vocabulary, scopes))
        if not words.isdisjoint(library.watching):
            return False
        if not words.isdisjoint(library.deadlines):
            return not self._is_outlived(chain, scopes) and not self._may_give_nothing(chain, words)
        if transports != {"stdio"}:
            return False
        if words.isdisjoint(library.stdio_replies):  # the wait itself is out of sight
            texts = (each.lowered for each in self._roles.files_around(probe.node))
            return not any(word.encode() in text for text in texts for word in self.words.silence)
        callers = self.graph.climb(places.functions_of(chain), 1)
        words.update(*map(mentions.vocabulary, callers))
        return not any(map(self._is_expiry, words))

    def _waiting(self, chain: tuple[Node, ...]) -> list[Scope]:
        """The functions that send the probe, and those that they call."""
        found = dict.fromkeys(map(places.scope_of, chain))
        for _ in range(_MOST_CALLS_DOWN):
            calls = [call for scope in found for call in places.calls_in(scope)]
            found |= dict.fromkeys(f for c in calls for f in self.graph.functions_at(c.callee))
        return list(found)

    def _is_outlived(self, chain: tuple[Node, ...], scopes: list[Scope]) -> bool:
        """Whether a handler may take the deadline's error, or one raised for it, and go on."""
        library = self.graph.library
        around = [handler for each in chain for _, handler in mentions.handlers_around(each)]
        callers = self.graph.climb(places.functions_of(chain), 1)
        handlers = [each for scope in (*scopes, *callers) for each in places.handlers_in(scope)]
        going_on = [each for each in handlers if not places.always_raises(each.body)]
        for handler in handlers:
            kinds = set(map(places.name_of, handler.caught))
            is_wide = not kinds or not kinds.isdisjoint(library.catching_all)
            is_own = any(self._is_expiry(each) or each in library.expiries for each in kinds)
            is_own |= any(each.isupper() for each in kinds)  # a list of errors, kept elsewhere
            tried = mentions.vocabulary(handler.parent or handler)
            is_in_reach = handler in around or not tried.isdisjoint(library.deadlines)
            if is_own or (is_wide and is_in_reach):
                raised = places.words_in(handler.body[-1])[0] if handler.body else set()
                catching = (c for h in going_on for c in h.caught)
                is_translated = any(places.name_of(each) in raised for each in catching)
                if handler in going_on or is_translated or set(around) & set(going_on):
                    return True
        return False

    def _may_give_nothing(self, chain: tuple[Node, ...], words: set[object]) -> bool:
        """A callee that cannot be read may take a timeout, and raise nothing when it runs out."""
        library = self.graph.library
        raising = {*library.deadlines, *library.expiries} - set(self.words.silence)
        is_out_of_sight = words.isdisjoint((*raising, *library.stdio_replies))
        return is_out_of_sight and any(map(places.tests_for_nothing, map(places.scope_of, chain)))

    def _is_expiry(self, word: object) -> bool:
        return isinstance(word, str) and self.words.silence.occur_in(word)
