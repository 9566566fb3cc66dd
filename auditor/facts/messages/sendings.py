"""The calls by which a request leaves the project, however many helpers built it."""

from collections.abc import Collection, Iterator

from msgspec import Struct

from auditor.base.words import words_of
from auditor.facts.context import Topic
from auditor.graph import places
from auditor.graph.guards import NEVER, Guard
from auditor.graph.trace import Trace
from auditor.graph.values import Closure, Constant, Event, Record, Symbol, Value

_ENVELOPE = ("jsonrpc", "id", "params")


class Sending(Struct, frozen=True):
    method: Constant
    guard: Guard
    call: Event | None
    """None where the request is built, and then kept or returned."""
    body: Record | None
    """None where the callee is given only the method and its parameters."""
    is_posted: bool = False


class Sendings(Topic):
    def find(self, trace: Trace, methods: Collection[str]) -> list[Sending]:
        """A record counts for the calls that post it, or else for the last one that takes it."""
        by_record: dict[Constant, list[Sending]] = {}
        found: list[Sending] = []
        for call in self.outgoing(trace):
            taken = list(self._taken(trace, call, methods))
            for each in taken:
                by_record.setdefault(each.method, []).append(each)
            found += [] if taken else self._spelled_out(trace, call, methods)
        for sendings in by_record.values():
            last = {each.body: each for each in sendings}.values()
            found += [each for each in sendings if each.is_posted] or last
        for guard, record in trace.records[::-1]:  # a copy may be the completed one
            for option, method in self._methods_of(trace, record, methods):
                if method not in by_record:
                    by_record[method] = []
                    found.append(Sending(method, trace.both(guard, option), None, record))
        inspecting = self.words.inspecting
        found = [each for each in found if trace.given(each.guard, Trace.known) != NEVER]
        return [
            s for s in found if not s.call or not inspecting.occur_in(places.name_of(s.call.node))
        ]

    def outgoing(self, trace: Trace) -> list[Event]:
        """The calls that take something marked out of sight."""
        calls = (each for each in trace.calls if not each.is_entered)
        sending = (
            each for each in calls if places.name_of(each.node) not in self.graph.library.observing
        )
        return [each for each in sending if any(value.is_marked for value in each.given)]

    def is_posting(self, trace: Trace, call: Event) -> bool:
        library = self.graph.library
        is_named = places.name_of(call.node) in library.posting
        if not is_named and not library.takes_options:
            return False
        named = trace.record(call.named).entries if call.named else {}
        verbs = (*call.given, *(each.value for each in named.get("method", ())))
        has_verb = any(getattr(each, "value", None) == "POST" for each in verbs)
        has_body = any(each in named for each in library.bodies)
        is_known = bool(self.graph.outside_symbol(getattr(call.node, "callee", call.node)))
        return (has_verb or is_known or has_body) if is_named else (has_verb and has_body)

    def _taken(self, trace: Trace, call: Event, methods: Collection[str]) -> Iterator[Sending]:
        for value in (*trace.given_to(call), *filter(None, [call.named])):
            for guard, record in trace.carried(value):
                for option, method in self._methods_of(trace, record, methods):
                    within = trace.both(call.guard, trace.both(guard, option))
                    if within != NEVER:
                        yield Sending(method, within, call, record, self.is_posting(trace, call))

    def _methods_of(
        self, trace: Trace, record: Record, methods: Collection[str]
    ) -> Iterator[tuple[Guard, Constant]]:
        shape = trace.record(record, is_far=False) if record.is_marked else None
        if shape and any(key in shape.entries for key in _ENVELOPE):
            for entry in shape.entries.get("method", ()):
                for guard, each in trace.options(entry.value):
                    if isinstance(each, Constant) and each.value in methods:
                        yield trace.both(entry.guard, guard), each

    def _spelled_out(
        self, trace: Trace, call: Event, methods: Collection[str]
    ) -> Iterator[Sending]:
        """Such as `send("tools/list", params)`, where the callee cannot be read."""
        named = (
            trace.under(trace.record(call.named, is_far=False), "method") if call.named else None
        )
        for value in (*call.arguments[:3], *filter(None, [named])):
            for guard, each in trace.options(value) if value.is_marked else ():
                if (
                    isinstance(each, Constant)
                    and each.value in methods
                    and self._sends(trace, call, value)
                ):
                    yield Sending(each, trace.both(call.guard, guard), call, None)

    def _sends(self, trace: Trace, call: Event, method: Value) -> bool:
        name, callee = places.name_of(call.node), call.value
        others = [
            v for each in call.arguments if each is not method for _, v in trace.options(each)
        ]
        if self.words.serving.occur_in(name) or any(isinstance(each, Closure) for each in others):
            return False
        if self.words.asking.intersection(words_of(name)[:1]):
            return False
        if self.words.sending.occur_in(name):
            return True
        if method not in call.arguments[:1] or self.graph.outside_symbol(
            getattr(call.node, "callee", call.node)
        ):
            return False
        is_handed_in = isinstance(callee, Symbol) and getattr(callee.node, "kind", "") == "plain"
        return is_handed_in or any(
            isinstance(each, Record) and not each.kind for each in others[:1]
        )
