"""A server's answer to the modern probe, as the outcome of each test that a client makes of it."""

from collections.abc import Collection
from http import HTTPStatus

from msgspec import Struct

from auditor.base.words import says, words_of
from auditor.facts.context import Topic
from auditor.graph.run.conditions import holds
from auditor.graph.trace import Trace
from auditor.graph.values import Atom, Closure, Symbol, Value
from auditor.spec.model.codes import JSON_RPC_ERRORS, Error

_STATUSES = range(100, 600)


class Answer(Struct, frozen=True, eq=False):
    topic: Topic
    rejection: Error
    marks: Collection[str]
    """The fields that only a success has."""
    raising: Collection[Value | None]
    """The calls that turn an error into an exception, out of our sight."""
    times: range
    """Earlier and later tests are of other answers."""
    code: int | None = None
    """None for a success."""
    status: int = HTTPStatus.OK

    def __call__(self, trace: Trace, atom: Atom) -> bool | None:
        return self.outcome(atom)

    def outcome(self, atom: Atom) -> bool | None:
        if atom.relation == "raises":
            return self._raises(atom.subject)
        if not atom.subject or atom.time not in self.times:
            return None
        library, is_error = self.topic.graph.library, self.code is not None
        if is_code_test(atom):
            named = -abs(int(str(atom.constant)))
            relation = "==" if atom.relation in ("holds", "starts with") else atom.relation
            return is_error and holds(self.code, relation, named)
        if atom.subject.name in library.statuses and atom.constant in _STATUSES:
            return holds(self.status, atom.relation, atom.constant)
        if atom.relation == "is a" and says(_name_of(atom.other), self.rejection.words):
            return self.code == self.rejection.code
        if atom.relation == "is a" and is_thrown(atom.subject):
            return self._is_a(atom.other)
        key, when_present = atom.presence
        if key in ("error", "result", *self.marks):
            return ((key == "error") == is_error) == when_present
        if key in (*library.successes, *library.failures):
            return (key in library.successes) == (self.status == HTTPStatus.OK)
        if atom.relation == "true" and says(key, self.rejection.words):
            return self.code == self.rejection.code
        codes = self.codes_told_by(atom)
        return self.code in codes if codes else None

    def codes_told_by(self, atom: Atom) -> list[int | None]:
        """The errors whose usual message would pass this test of a text."""
        if not isinstance(text := atom.constant, str):
            return []
        if says(text, self.rejection.words) and (" " in text or atom.relation == "=="):
            return [self.rejection.code]
        words, standard = set(words_of(text)), self.topic.spec.codes.standard
        return [
            code
            for title, code in standard.items()
            if len(words) > 1 and words <= set(words_of(title))
        ]

    def _raises(self, call: Symbol | None) -> bool:
        if call and call.name in self.topic.graph.library.raising:
            return self.status != HTTPStatus.OK
        return self.code is not None and call in self.raising

    def _is_a(self, kind: Value | None) -> bool:
        name = _name_of(kind)
        is_own = isinstance(kind, Closure) or (
            isinstance(kind, Symbol) and self.topic.names.is_sdk_symbol(kind.node)
        )
        return not self.topic.words.silence.occur_in(name) and (
            is_own or name in self.topic.graph.library.refusals
        )


def is_code_test(atom: Atom) -> bool:
    text = str(atom.constant)
    if not text.removeprefix("-").isdecimal():
        return False
    is_named = atom.subject is not None and atom.subject.name == "code" and text[0] == "-"
    return is_named or -abs(int(text[:9])) in JSON_RPC_ERRORS


def is_thrown(symbol: Symbol) -> bool:
    """Whether it is the error that a call raised."""
    return hasattr(symbol.node, "handlers")


def _name_of(kind: Value | None) -> str:
    return kind.node.name if isinstance(kind, Closure) else getattr(kind, "name", "")
